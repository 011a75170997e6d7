"""Constant evaluation: lowering with no zones or variables, which must fold to a number."""

from cardproof.check.ruleset import Ruleset
from cardproof.ir.lower.budget import Budget
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.setup import Setup
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error


def evaluator(ruleset: Ruleset, players: int) -> Expressions:
    """It knows no option and no pack until its symbols are given them."""
    return Expressions(Symbols(ruleset, players, Budget(ruleset.roots[0].header)))


def constants(setup: Setup) -> Expressions:
    """Its `constant` works out any expression that depends only on the setup."""
    lowering = evaluator(setup.ruleset, setup.players)
    lowering.symbols.option_values, lowering.symbols.known_pack = setup.option_numbers, setup.pack
    return lowering


def pack_in_play(lowering: Expressions) -> tree.PackInPlay:
    listed = lowering.ruleset.packs_in_play
    used = [line for line in listed if line.when is None or lowering.constant(line.when)]
    if len(used) != 1:
        title = f"{len(used)} packs are in play with {lowering.symbols.players} players and these options"
        hint = (
            "exactly one must apply: add `when …`, or write `replace pack …`" if used else "loosen a `when`"
        )
        raise error(Code.OPTION, title, (used or listed)[-1].span, hint)
    return used[0]
