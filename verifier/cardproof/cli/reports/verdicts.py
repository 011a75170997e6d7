"""Shows the verifier's results, in a card player's words or as JSON."""

import re
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from cardproof.check.ruleset import Ruleset
from cardproof.cli.reports.game import say_deal, table_name
from cardproof.cli.terminal import Styled, quoted, say, tell
from cardproof.cli.verify_files import Files
from cardproof.engine.narration.phrases import counted, spaced
from cardproof.ir.lower import lower
from cardproof.ir.setup import Setup
from cardproof.prove.exhibits import told
from cardproof.prove.odds_wording import estimate_in_words, odds_in_words
from cardproof.prove.results import Exhibit, IdleRule, Lack, Method, Result, Verdict
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span

if TYPE_CHECKING:
    from cardproof.engine.simulation.estimates import Estimate

_INDENT = 12
# How many lines of a game to tell: of a surprise, and of one that the file expects.
_WHOLE_STORY, _BRIEF_STORY = 40, 4


def show_table(setup: Setup, results: Sequence[Result], files: Sequence[Files], verbose: bool) -> None:
    say(Styled(table_name(setup), "bold"))
    say_deal(results[0].deal)
    gaps = Counter(gap for result in results for gap in result.gaps)
    shared = {gap.warning(): gap for gap, count in gaps.items() if count > 1}
    program = cache(lambda: lower(setup))
    for result, own in zip(results, files, strict=True):
        _show_result(result, verbose)
        for warning in result.warnings:
            if warning not in shared:
                _say_wrapped(f"warning: {warning}", "yellow")
        is_in_full = verbose or not result.as_expected
        if result.exhibit and (verbose or (result.verdict == "refuted" and not result.reason)):
            shown = result.exhibit if result.exhibit.lines is not None else told(program(), result.exhibit)
            _show_game(shown, _WHOLE_STORY if is_in_full else _BRIEF_STORY)
            if own.game and is_in_full:
                command = f"cardproof replay {quoted(own.game)}"
                say(Styled(f"To see it all: {command}", "dim"), indent=_INDENT)
    for gap in shared.values():
        _say_wrapped(gap.warning("Each proof above"), "yellow", label=Styled("warning", "yellow"))
    say()


def _say_wrapped(text: str, style: str = "", note: str = "", label: Styled | None = None) -> None:
    """On a screen, long lines are broken so that the column of verdicts stays clear."""
    width = (
        shutil.get_terminal_size().columns - _INDENT if sys.stdout and sys.stdout.isatty() else sys.maxsize
    )
    lines = textwrap.wrap(" ".join(text.split()), max(width, 30), break_on_hyphens=False) or [""]
    margin = Styled(f"  {label.text}".ljust(_INDENT), label.style) if label else " " * _INDENT
    gap = "   " if len(lines[-1]) + len(note) + 3 <= width else "\n"
    body, ending = (part.replace("\n", "\n" + " " * _INDENT) for part in ("\n".join(lines), gap + note))
    say(margin, Styled(body, style), Styled(ending if note else "", "dim"))


def _show_result(result: Result, verbose: bool) -> None:
    colour = "green" if result.as_expected else "yellow" if result.verdict == "unknown" else "bold red"
    notes = []
    if result.expected != "true":
        notes.append("expected" if result.as_expected else f"the file calls it {result.expected}")
    if result.value is not None and str(result.value) not in re.findall(r"-?\d+", result.words):
        notes.append(f"it is {result.value}")
    if verbose:
        name = f"{result.claim}: " if result.claim.strip() != result.words else ""
        notes.append(f"{name}{result.method}, {result.seconds:.1f} s")
    else:
        notes += [m.value for m in result.methods if m in (Method.BY_CONSTRUCTION, Method.STORED_GAME)]
    note = f"({'; '.join(notes)})" if notes else ""
    _say_wrapped(result.words, note=note, label=Styled(result.verdict, colour))
    ends = [f"at {side} {n}" for side, n in (("least", result.low), ("most", result.high)) if n is not None]
    if result.verdict == "unknown" and ends:
        _say_wrapped(f"It is {' and '.join(ends)}.")
    if result.fraction is not None:
        _say_wrapped(f"The chance is {odds_in_words(result.fraction)}.")
    if result.reason:
        _say_wrapped(result.reason)
    if result.estimate:
        _say_wrapped(estimate_in_words(result.estimate))
        _say_wrapped("For more games or other bots, see `cardproof simulate --measure`.", "dim")
    if verbose and result.lack and result.lack.at:
        _say_wrapped(f"Tried: {', '.join(result.lack.tried)}.", "dim")


def _show_game(exhibit: Exhibit, most: int) -> None:
    lines = exhibit.lines or ()
    if not lines and exhibit.loop is None:
        say("Nothing has happened yet.", indent=_INDENT)
    elif exhibit.loop is None and most == _BRIEF_STORY and len(lines) > most + 2:
        # The end is what shows it.
        margin = min(line.depth for line in lines[-most:])
        say(Styled("…", "dim"), indent=_INDENT)
        tell(lines[-most:], _INDENT - 2 * margin)
    elif exhibit.loop is None:
        tell(lines, _INDENT, most)
    else:
        tell([line for line in lines if line.event < exhibit.cycle_start], _INDENT, most // 2)
        # Of steps that run equally often, the one written last is usually the one around the others.
        steps = {n: step for step, n in exhibit.loop.period.items() if n}
        counts = [counted(n, spaced(step)) for n, step in steps.items()]
        cycle = f": {', '.join(counts[:3])}" if counts else ""
        _say_wrapped(f"From here on it repeats{cycle}.", "bold")
        tell([line for line in lines if line.event >= exhibit.cycle_start], _INDENT, most // 2)
    _say_wrapped(exhibit.closing, note=_place(exhibit.at))


def show_warnings(idle: Sequence[IdleRule], scope: Sequence[str], unchecked: Sequence[tree.Claim]) -> None:
    """`scope` lists what narrows the tables at which the rules were watched."""
    where = f" with {' and '.join(scope)}" if scope else ""
    for rule in idle:
        proved, unseen = f"can never apply{where} (proved)", f"was never seen to apply{where} (not proved)"
        _warn(f"{rule.description} {proved if rule.proved_unreachable else unseen}", rule.at)
    for claim in unchecked:
        _warn(f"`{claim.name.text}` was not checked: its `when` holds at none of these tables", claim.span)
    if idle or unchecked:
        say()


def _warn(text: str, at: Span) -> None:
    say(Styled(f"warning: {text}", "yellow"), Styled(f"   {_place(at)}", "dim"))


def show_summary(results: Sequence[Result], seconds: float) -> None:
    counts = Counter(result.verdict for result in results)
    tally = ", ".join(f"{counts[name]} {name}" for name in get_args(Verdict) if counts[name])
    surprises = [result.verdict for result in results if not result.as_expected]
    if contradicted := len(surprises) - surprises.count("unknown"):
        ending = f"{contradicted} not as claimed"
    else:
        ending = "nothing contradicted, but not all settled" if surprises else "all as claimed"
    say(Styled(f"{tally}; {ending}." if results else "No claim applies here.", "bold"), f" {seconds:.1f} s")


def _place(span: Span) -> str:
    return f"{Path(span.source.name).name}:{span.line}"


def result_json(ruleset: Ruleset, result: Result, files: Files) -> dict[str, Any]:
    optional = {
        "deal": result.deal,
        "value": result.value,
        "fraction": None if result.fraction is None else str(result.fraction),
        "estimate": result.estimate and _estimate_json(result.estimate),
        "low": result.low if result.value is None else None,
        "high": result.high if result.value is None else None,
        "reason": result.reason or None,
        **(_lack_json(result.lack) if result.lack else {}),
        "shows": result.exhibit.closing if result.exhibit else None,
        "saved_game": str(files.game) if files.game else None,
        "certificate": str(files.certificate) if files.certificate else None,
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


def _estimate_json(estimate: "Estimate") -> dict[str, Any]:
    return {
        "share": estimate.share,
        "interval": list(estimate.interval),
        "games": estimate.reached,
        "bot": estimate.bot,
    }


def _lack_json(lack: Lack) -> dict[str, Any]:
    return {
        "tried": list(lack.tried),
        "timed_out": lack.is_out_of_time,
        "fails_at": lack.at and str(lack.at),
        "loop": lack.loop and str(lack.loop),
        "missing": list(lack.missing) or None,
        "position": list(lack.position) or None,
        "outcome": list(lack.outcome) or None,
    }


def idle_json(ruleset: Ruleset, rule: IdleRule) -> dict[str, Any]:
    return {
        "game": ruleset.name,
        "rule": rule.description,
        "at": str(rule.at),
        "proved_unreachable": rule.proved_unreachable,
    }


def unchecked_json(ruleset: Ruleset, claim: tree.Claim) -> dict[str, Any]:
    return {"game": ruleset.name, "claim": claim.name.text, "at": str(claim.span)}
