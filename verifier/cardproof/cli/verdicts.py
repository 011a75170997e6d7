"""Shows the verifier's results, in a card player's words or as JSON."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cardproof.check.ruleset import Ruleset
from cardproof.cli.terminal import Styled, say, tell
from cardproof.engine.narration import narrate
from cardproof.engine.phrases import counted, spaced
from cardproof.engine.record import Replay
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.ir.setup import OptionValue, Setup
from cardproof.prove.results import BY_CONSTRUCTION, STORED_GAME, Exhibit, IdleRule, Result
from cardproof.syntax.diagnostics import CardproofError, Span

_INDENT = 12
# How many lines of a game to tell: of a surprise, and of one that the file expects.
_WHOLE_STORY, _BRIEF_STORY = 60, 8


def changed_options(ruleset: Ruleset, options: dict[str, OptionValue]) -> list[str]:
    try:
        usual = configure(ruleset, int(options["players"])).options
    except CardproofError:
        usual = {}
    return [
        f"{name}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in options.items()
        if name != "players" and usual.get(name) != value
    ]


def show_table(setup: Setup, results: Sequence[Result], saved: dict[str, Path], verbose: bool) -> None:
    heading = [
        setup.ruleset.title,
        counted(setup.players, "player"),
        *changed_options(setup.ruleset, setup.options),
    ]
    say(Styled(", ".join(heading), "bold"))
    warned = [set(result.warnings) for result in results if result.warnings]
    shared = set.intersection(*warned) if len(warned) > 2 else set()
    for result in results:
        _show_result(result, verbose)
        for warning in result.warnings:
            if warning not in shared:
                say(Styled(f"warning: {warning}", "yellow"), indent=_INDENT)
        is_surprise = not result.as_expected
        if result.exhibit and (result.verdict == "refuted" or verbose):
            _show_game(setup, result.exhibit, _WHOLE_STORY if is_surprise or verbose else _BRIEF_STORY)
        if result.claim in saved and (is_surprise or verbose):
            say(Styled(f"To see it again: cardproof replay {saved[result.claim]}", "dim"), indent=_INDENT)
    for warning in sorted(shared):
        say(Styled(f"warning, for each proof above: {warning}", "yellow"), indent=2)
    say()


def _show_result(result: Result, verbose: bool) -> None:
    colour = "green" if result.as_expected else "yellow" if result.verdict == "unknown" else "bold red"
    notes = []
    if result.expected != "true":
        notes.append("expected" if result.as_expected else f"the file calls it {result.expected}")
    if result.value is not None and str(result.value) not in result.words:
        notes.append(f"it is {result.value}")
    if verbose:
        notes.append(f"{result.claim}: {result.method}, {result.seconds:.1f} s")
    else:
        notes += [method for method in (BY_CONSTRUCTION, STORED_GAME) if method in result.method]
    note = Styled(f"   ({'; '.join(notes)})" if notes else "", "dim")
    say(Styled(f"{result.verdict:<10}", colour), " ".join(result.words.split()), note, indent=2)
    if result.verdict == "unknown" and (result.low is not None or result.high is not None):
        ends = [
            f"at {side} {n}" for side, n in (("least", result.low), ("most", result.high)) if n is not None
        ]
        say(f"It is {' and '.join(ends)}.", indent=_INDENT)
    if result.reason:
        say(result.reason, indent=_INDENT)


def _show_game(setup: Setup, exhibit: Exhibit, most: int) -> None:
    program = lower(setup)
    replay = Replay(program, exhibit.record, record_events=True)
    events = replay.machine.events
    assert events is not None
    for _ in replay:
        if len(events) >= exhibit.events:
            break
    lines = narrate(program, events[: exhibit.events])
    if exhibit.loop is None:
        tell(lines, _INDENT, most)
    else:
        tell([line for line in lines if line.event < exhibit.cycle_start], _INDENT, most // 2)
        counts = [counted(n, spaced(step)) for step, n in exhibit.loop.period.items() if n]
        say(
            Styled(f"From here on it repeats{': ' * bool(counts)}{', '.join(counts[:3])}.", "bold"),
            indent=_INDENT,
        )
        tell([line for line in lines if line.event >= exhibit.cycle_start], _INDENT, most // 2)
    say(exhibit.closing, Styled(f"   {_place(exhibit.at)}", "dim"), indent=_INDENT)


def show_idle(rules: Sequence[IdleRule]) -> None:
    for rule in rules:
        how = (
            "can never apply (proved)" if rule.proved_unreachable else "was never seen to apply (not proved)"
        )
        say(Styled(f"warning: {rule.description} {how}", "yellow"), Styled(f"   {_place(rule.at)}", "dim"))
    if rules:
        say()


def show_summary(results: Sequence[Result], seconds: float) -> None:
    counts = [
        (sum(r.verdict == verdict for r in results), verdict) for verdict in ("proved", "refuted", "unknown")
    ]
    surprises = sum(not result.as_expected for result in results)
    ending = f"{surprises} not as claimed" if surprises else "all as claimed"
    tally = ", ".join(f"{count} {verdict}" for count, verdict in counts if count)
    say(
        Styled(f"{tally or 'No claim applies here'}{f'; {ending}' * bool(results)}.", "bold"),
        f" {seconds:.1f} s",
    )


def _place(span: Span) -> str:
    return f"{Path(span.source.name).name}:{span.line}"


def result_json(ruleset: Ruleset, result: Result, saved: Path | None) -> dict[str, Any]:
    optional = {
        "value": result.value,
        "low": result.low if result.value is None else None,
        "high": result.high if result.value is None else None,
        "reason": result.reason or None,
        "saved_game": str(saved) if saved else None,
    }
    return {
        "game": ruleset.name,
        "claim": result.claim,
        "options": result.options,
        "verdict": result.verdict,
        "as_expected": result.as_expected,
        "method": result.method,
        "seconds": result.seconds,
        "warnings": list(result.warnings),
        **{key: value for key, value in optional.items() if value is not None},
    }


def idle_json(ruleset: Ruleset, rule: IdleRule) -> dict[str, Any]:
    return {
        "game": ruleset.name,
        "rule": rule.description,
        "at": str(rule.at),
        "proved_unreachable": rule.proved_unreachable,
    }
