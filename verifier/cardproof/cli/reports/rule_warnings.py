"""Words the warnings about rules that are wrong though no claim fails."""

from collections.abc import Sequence
from pathlib import Path

from cardproof.check.imports import is_bundled
from cardproof.check.ruleset import Ruleset
from cardproof.cli.reports.margins import MARGIN, place, say_wrapped
from cardproof.cli.terminal import Styled, quoted, say
from cardproof.ir.configure import changed_options, configure, render
from cardproof.prove.results import IdleRule, Override
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span
from cardproof.wording.english import counted


def show_warnings(
    ruleset: Ruleset,
    overrides: Sequence[tuple[Override, Path | None]],
    idle: Sequence[IdleRule],
    scope: Sequence[str],
    unchecked: Sequence[tree.Claim],
) -> None:
    """Each override comes with its saved game. `scope` lists what narrows the tables that were watched."""
    for found, game in overrides:
        _show_override(ruleset, found, game)
    for rule in idle:
        _show_idle(rule, scope)
    for claim in unchecked:
        _warn(f"`{claim.name.text}` was not checked: its `when` holds at none of these tables", claim.span)
    if overrides or idle or unchecked:
        say()


def _warn(text: str, at: Span) -> None:
    say_wrapped(f"warning: {text}", "yellow", place(at), margin=0)


def _show_idle(rule: IdleRule, scope: Sequence[str]) -> None:
    where = f" with {' and '.join(scope)}" if scope else ""
    if rule.proved_unreachable:
        what = f"{'never removes a move' if rule.is_duty else 'can never apply'}{where} (proved)"
    else:
        what = f"was never seen to {'remove a move' if rule.is_duty else 'apply'}{where} (not proved)"
    _warn(f"{rule.description} {what}", rule.at)
    if rule.is_duty and not is_bundled(rule.at.source):
        say_wrapped("If that is meant, give it the line `just in case`.", "dim")


def _show_override(ruleset: Ruleset, found: Override, game: Path | None) -> None:
    """It points to the duty that was written last, which is the one that its author can change."""
    setup, duty = configure(ruleset, options=found.options), ruleset.duties[found.duty]
    files = [file.source for file in ruleset.files]
    is_weak_newer = files.index(found.at.source) >= files.index(found.by_at.source)
    title = f"the duty `{found.by}` overrides `{found.duty}` (shown by a replayed game)"
    _warn(title, found.at if is_weak_newer else found.by_at)
    table = ", ".join([counted(setup.players, "player"), *changed_options(setup, " = ")])
    moves = len(found.record.decisions)
    when = f"after {counted(moves, 'move')}" if moves else "at the first choice"
    rule = f": “{render(duty.doc.prose, setup)}”" if duty.doc.prose else "."
    say_wrapped(f"With {table}, {when}, seat {found.seat} may `{found.move}`, against `{found.duty}`{rule}")
    owner, line = (
        (found.duty, f"yields to {found.by}") if is_weak_newer else (found.by, f"overrides {found.duty}")
    )
    say_wrapped(f"If that is meant, say so in the prose, and give `{owner}` the line `{line}`.", "dim")
    if game:
        # Never wrapped, so that it can be copied.
        say(Styled(f"To see it: cardproof replay {quoted(game)}", "dim"), indent=MARGIN)


def override_json(ruleset: Ruleset, found: Override, game: Path | None) -> dict[str, object]:
    return {
        "game": ruleset.name,
        "duty": found.duty,
        "at": str(found.at),
        "by": found.by,
        "by_at": str(found.by_at),
        "options": found.options,
        "seat": found.seat,
        "move": found.move,
        "saved": game and str(game),
    }
