"""Says who seat 0 is."""

from contextlib import suppress

from cardproof.ir.configure import constants
from cardproof.ir.setup import Setup
from cardproof.publish.content import wording
from cardproof.publish.content.order import Setups
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError
from cardproof.wording import english


def seating(setups: Setups) -> str:
    if all(setup.players == 1 for setup in setups):
        return "Seat 0 is the only player."
    found = wording.cases([setup for setup in setups if setup.players > 1], _seat_0)
    if len(found) == 1:
        return f"Seat 0 is {next(iter(found))}, and the other seats are numbered clockwise from there."
    each = (f"{who} with {wording.players(sizes)}" for who, sizes in found.items())
    return f"Seats are numbered clockwise from seat 0, which is {english.listed(each)}."


def _seat_0(setup: Setup) -> str:
    """By the language's convention, unless the rules keep a `dealer` who starts elsewhere."""
    dealer, seat = setup.ruleset.values.get("dealer"), setup.players - 1
    is_a_player = isinstance(dealer, tree.Var) and not dealer.dimension and dealer.type.name.text == "player"
    if is_a_player and isinstance(dealer, tree.Var) and not isinstance(dealer.initial, tree.Nothing | None):
        with suppress(CardproofError):
            seat = constants(setup).constant(dealer.initial)
    if seat == setup.players - 1:
        return "the player on the first dealer's left"
    if seat > 1:
        return f"the player {wording.spelt_counts([seat])} seats to the first dealer's right"
    return "the player on the first dealer's right" if seat else "the first dealer"
