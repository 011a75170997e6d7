"""Words the figures of a simulation's measures."""

import math
from collections.abc import Sequence

from cardproof.check import types
from cardproof.cli.reports.tables import percent, say_columns, say_histogram
from cardproof.cli.terminal import Styled, say
from cardproof.engine.simulation.measures import Measured, Sample, in_listing_order
from cardproof.engine.simulation.summary import MEASURE_BARS, Run
from cardproof.ir.expr import NONE
from cardproof.ir.setup import Setup
from cardproof.wording.english import counted

_MOST_ROWS = 120
_MOST_DECIMALS = 8


def tell(run: Run, measured: Measured) -> None:
    measure, whole, setup = measured.measure, measured.whole, run.program.setup
    say()
    say(Styled(f"{measure.text}, by {measure.by}" if measure.by else measure.text, "bold"))
    _tell_coverage(run, measured)
    if not whole.clusters.readings:
        return
    samples = {}
    if by := measure.by_type:
        keys = in_listing_order(by, set(measured.groups))
        samples = {_word(setup, key, by): measured.groups[key] for key in keys}
    if whole.is_number or measure.type == types.BOOL:
        _tell_means(whole, samples)
    else:
        _tell_shares(setup, measured, samples)


def _tell_coverage(run: Run, measured: Measured) -> None:
    clusters, s = measured.whole.clusters, run.statistics
    noun = "game" if s.finished == s.games else "finished game"
    if clusters.games == s.finished == clusters.readings > 0:
        say(f"Looked at once a game, in {counted(s.finished, noun)}.", indent=2)
    elif clusters.readings:
        part = "" if clusters.games == s.finished else f"{clusters.games:,} of "
        say(
            f"Looked at {counted(clusters.readings, 'time')}, in {part}{counted(s.finished, noun)}.", indent=2
        )
    elif not measured.skipped:
        say(f"No {noun} got there.", indent=2)
    if measured.skipped:
        moments = counted(measured.skipped, "time")
        say(f"Left out {moments} for want of a value, as with the top of an empty pile.", indent=2)


def _tell_means(whole: Sample, groups: dict[str, Sample]) -> None:
    """One row for each group, and one for them all."""
    header = ["average", "95% interval", "least", "most"] if whole.is_number else ["true", "95% interval"]
    if groups:
        rows = [[name, f"{x.clusters.readings:,}", *_mean(x)] for name, x in groups.items()]
        total = ["(all)", f"{whole.clusters.readings:,}", *_mean(whole)]
        _say_some(["", "times", *header], rows, total)
    elif whole.is_number:
        mean, interval, *_ = _mean(whole)
        say(
            f"{mean} on average (95% interval: {interval}), standard deviation {whole.deviation:,.2f}",
            indent=2,
        )
        x = whole.spread
        say(f"least {x.low:,} (seed {x.low_seed}), most {x.high:,} (seed {x.high_seed})", indent=2)
        say_histogram(x.histogram(MEASURE_BARS))
    else:
        share, interval = _mean(whole)
        example = f", first with seed {whole.seeds[True]}" if whole.count(True) else ""
        say(f"True {share} of the time (95% interval: {interval})", indent=2)
        say(f"That is {counted(whole.count(True), 'time')}{example}.", indent=2)


def _mean(sample: Sample) -> list[str]:
    if not sample.is_number:
        return _share(sample, True)
    x, interval = sample.spread, sample.mean_interval
    width = interval[1] - interval[0] if interval else 0
    # Two digits of the interval's width, and two decimals at least.
    decimals = min(max(2, 1 - math.floor(math.log10(width))), _MOST_DECIMALS) if width else 2
    ends = " to ".join(f"{end:,.{decimals}f}" for end in interval) if interval else "too few games"
    return [f"{x.mean:,.{decimals}f}", ends, f"{x.low:,}", f"{x.high:,}"]


def _share(sample: Sample, value: int) -> list[str]:
    return [percent(sample.share(value)), " to ".join(map(percent, sample.share_interval(value)))]


def _tell_shares(setup: Setup, measured: Measured, groups: dict[str, Sample]) -> None:
    """One row for each value, within each group."""
    rows = []
    for name, sample in groups.items() or [("", measured.whole)]:
        for value in measured.values(sample):
            word = _word(setup, value, measured.measure.type)
            rows.append(
                [f"{name}: {word}" if name else word, f"{sample.count(value):,}", *_share(sample, value)]
            )
    _say_some(["", "times", "share", "95% interval"], rows)


def _say_some(header: Sequence[str], rows: Sequence[Sequence[str]], *last: Sequence[str]) -> None:
    say_columns(header, [*rows[:_MOST_ROWS], *last])
    if len(rows) > _MOST_ROWS:
        say(f"`--json` has {counted(len(rows) - _MOST_ROWS, 'more row')}.", indent=2)


def _word(setup: Setup, value: int, type_: types.Scalar) -> str:
    return f"seat {value}" if type_.name == "player" and value != NONE else setup.write(value, type_)
