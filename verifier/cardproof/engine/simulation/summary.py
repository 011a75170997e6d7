"""A simulation as plain data, for JSON and for the public API."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cardproof.check import types
from cardproof.engine.simulation.measures import Measured, Sample, in_listing_order
from cardproof.engine.simulation.profile import Profile
from cardproof.engine.simulation.statistics import Spread, Statistics
from cardproof.engine.stepping.bots import BotName
from cardproof.engine.views import plain_value
from cardproof.ir import program as ir

# Enough to give each value of most card games' counts a bar of its own.
MEASURE_BARS = 32


@dataclass(frozen=True)
class Run:
    program: ir.Program
    statistics: Statistics
    seed: int
    bot: BotName
    max_steps: int
    seconds: float
    deal: str | None = None
    # Whether `run` plays the same game from the same seed.
    keeps_seeds: bool = True
    profile: Profile | None = None
    measures: Sequence[Measured] = ()


def summary(run: Run) -> dict[str, Any]:
    s = run.statistics
    return {
        "games": s.games,
        "finished": s.finished,
        "loops": s.loops,
        "stopped": s.stopped,
        "failed": s.failed,
        "wins": s.wins,
        "win_intervals": [s.win_interval(seat) for seat in range(len(s.wins))],
        "draws": s.draws,
        "seconds": round(run.seconds, 3),
        "seed": run.seed,
        "bot": run.bot,
        "engine": s.engine,
        "options": dict(run.program.setup.options),
        "deal": run.deal,
        "unfinished_seeds": {status: games.seed for status, games in sorted(s.unfinished.items())},
        "length": s.length,
        "moves": _figures(s.moves),
        "times": {step: _figures(spread) for step, spread in s.times.items()},
        "duties": {duty: _figures(spread) for duty, spread in s.duties.items()},
        "scores": [_figures(spread) for spread in s.scores] or None,
        "measures": [_measure(run.program, measured) for measured in run.measures],
    }


def _figures(spread: Spread) -> dict[str, object]:
    names = ("mean", "min", "max", "min_seed", "max_seed", "share", "histogram")
    if not spread.count:
        return dict.fromkeys(names)
    extremes = spread.low, spread.high, spread.low_seed, spread.high_seed
    return dict(zip(names, (spread.mean, *extremes, spread.share, spread.histogram()), strict=True))


def _measure(program: ir.Program, measured: Measured) -> dict[str, object]:
    measure, groups = measured.measure, None
    if by := measure.by_type:
        groups = [
            {"key": plain_value(program, key, by), **_sample(program, measured, measured.groups[key])}
            for key in in_listing_order(by, set(measured.groups))
        ]
    return {
        "measure": measure.text,
        "type": measure.type.name,
        "by": measure.by,
        "skipped": measured.skipped,
        **_sample(program, measured, measured.whole),
        "groups": groups,
    }


def _sample(program: ir.Program, measured: Measured, sample: Sample) -> dict[str, object]:
    type_, readings = measured.measure.type, sample.clusters.readings
    found: dict[str, object] = {"readings": readings, "games": sample.clusters.games}
    if sample.is_number:
        return found | {
            **_figures(sample.spread),
            "histogram": sample.spread.histogram(MEASURE_BARS) if readings else None,
            "interval": sample.mean_interval,
            "deviation": sample.deviation if readings else None,
        }
    if type_ == types.BOOL:
        found["share"] = sample.share(True) if readings else None
        found["interval"] = sample.share_interval(True) if readings else None
    found["values"] = [
        {
            "value": plain_value(program, value, type_),
            "count": sample.count(value),
            "share": sample.share(value),
            "interval": sample.share_interval(value),
            "seed": sample.seeds.get(value),
        }
        for value in (measured.values(sample) if readings else ())
    ]
    return found
