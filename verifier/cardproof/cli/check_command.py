"""`cardproof check`"""

import click

from cardproof.cli import flags
from cardproof.cli.terminal import Styled, say, say_json
from cardproof.ir.setup import OptionValue
from cardproof.syntax.diagnostics import CardproofError, Diagnostic


@click.command("check")
@click.argument("games", nargs=-1, required=True, metavar="GAME...")
@flags.players
@flags.options
@flags.variants
@flags.as_json
def command(
    games: tuple[str, ...],
    players: int | None,
    options: dict[str, OptionValue],
    variants: tuple[str, ...],
    as_json: bool,
) -> None:
    """Look for errors in rulesets, without running them."""
    from cardproof.check.loader import load
    from cardproof.ir.configure import configure
    from cardproof.ir.lower import lower
    from cardproof.ir.validate import validate

    problems: list[Diagnostic] = []
    for game in games:
        try:
            ruleset = load(game, variants)
            validate(ruleset)
            if players is not None or options:
                lower(configure(ruleset, players, options))
        except CardproofError as problem:
            # Several games may use one faulty library.
            problems += [diagnostic for diagnostic in problem.diagnostics if diagnostic not in problems]
        else:
            if not as_json:
                say(Styled("ok", "green"), f"  {ruleset.title}")
    if as_json:
        say_json({"errors": list(map(_described, problems))})
    if problems:
        raise CardproofError(*problems)


def _described(diagnostic: Diagnostic) -> dict[str, object]:
    span = diagnostic.span
    return {
        "code": diagnostic.code,
        "message": diagnostic.title,
        "hint": diagnostic.hint,
        "file": span and span.source.name,
        "line": span and span.line,
        "column": span and span.column,
    }
