"""Puts a probability into a card player's words."""

from decimal import Context
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cardproof.engine.simulation.estimates import Estimate

_DIGITS = 3


def odds_in_words(chance: Fraction) -> str:
    """Such as `1369/4807 = 28.5%, or 1 in 3.51`."""
    if chance.denominator == 1:
        return "1, a certainty" if chance else "0, it never happens"
    return f"{chance} = {percentage(chance)}, or {one_in(chance)}"


def odds_for_a_page(chance: Fraction) -> str:
    """Such as `1 in 3.51 (28.5%, exactly 1369/4807)`."""
    if chance.denominator == 1:
        return "100%" if chance else "nil"
    return f"{one_in(chance)} ({percentage(chance)}, exactly {chance})"


def percentage(chance: Fraction) -> str:
    return f"{_rounded(100 * chance, 100)}%"


def one_in(chance: Fraction) -> str:
    odds = 1 / chance
    return f"1 in {round(odds):,}" if odds >= 10**_DIGITS else f"1 in {_rounded(odds, 1)}"


def estimate_in_words(estimate: "Estimate") -> str:
    low, high, share = (percentage(Fraction(x)) for x in (*estimate.interval, estimate.share))
    games = f"{estimate.reached:,} {'game' if estimate.reached == 1 else 'games'}"
    found = f"{share} in {games} by {estimate.bot} bots"
    return f"An estimate, and no verdict: {found} (95% interval {low} to {high})."


def _rounded(number: Fraction, certainty: int) -> str:
    """With as many more digits as it takes not to read as `certainty`."""
    digits = _DIGITS
    while (near := Context(prec=digits).divide(*number.as_integer_ratio())) == certainty != number:
        digits += 1
    return f"{near:f}"
