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
@click.option("--show-ir", is_flag=True, help="Print the program that the rules become at one table.")
@flags.as_json
def command(
    games: tuple[str, ...],
    players: int | None,
    options: dict[str, OptionValue],
    variants: tuple[str, ...],
    show_ir: bool,
    as_json: bool,
) -> None:
    """Look for errors in rulesets, without running them."""
    from cardproof.check.loader import load
    from cardproof.ir.configure import applies, configure
    from cardproof.ir.lower import lower
    from cardproof.ir.printer import show_program
    from cardproof.ir.validate import validate

    if show_ir and as_json:
        raise click.UsageError("--show-ir prints text, so it cannot go with --json.")
    problems: list[Diagnostic] = []
    warnings: dict[Diagnostic, None] = {}
    for game in games:
        try:
            ruleset = load(game, variants)
            validate(ruleset)
            if show_ir:
                setup = configure(ruleset, players, options)
                claims = [claim for claim in ruleset.claims.values() if applies(claim, setup)]
                say("\n".join(show_program(lower(setup, claims))), end="\n\n")
            elif players is not None or options:
                lower(configure(ruleset, players, options))
        except CardproofError as problem:
            # Several games may use one faulty library.
            problems += [diagnostic for diagnostic in problem.diagnostics if diagnostic not in problems]
        else:
            warnings |= dict.fromkeys(ruleset.warnings)
            if not as_json:
                say(Styled("ok", "green"), f"  {ruleset.title}")
    for warning in warnings:
        say(str(warning), stderr=True)
    if as_json:
        say_json({"errors": list(map(_described, problems)), "warnings": list(map(_described, warnings))})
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
