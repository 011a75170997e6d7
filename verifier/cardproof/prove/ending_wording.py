"""Puts what is known of the chance of ending into a card player's words."""

from fractions import Fraction

from cardproof.prove.kernel.ending.in_practice import InPractice
from cardproof.prove.odds_wording import percentage


def only_by_luck(step: str, known: InPractice) -> str:
    """For a step that can go on for ever, in a game that needs the same luck again and again."""
    low, high = known.low, known.high
    claim = "`chance ends`" if step == "main" else f"`chance ends {step}`"
    if low == 1:
        verdict = f"In practice it ends, whatever the players do: {claim} is proved to be 1."
    elif high == 0:
        return f"But it takes no luck: the players can always keep it going. {claim} is proved to be 0."
    elif low == high:
        return f"Nor is it only a matter of endless luck: {claim} is proved to be {_figure(low)}."
    elif high < 1:
        return f"Nor is it only a matter of endless luck: {claim} is at most {_figure(high)}."
    else:
        verdict = f"To ask whether it ends in practice, use --claim '{claim.strip('`')}'."
    return f"This game needs endless luck. {verdict}"


def bounds_in_words(low: Fraction, high: Fraction, has_a_loop: bool) -> list[str]:
    """Of a chance that is not known exactly. The loop, if there is one, has no luck in it."""
    if low > 0 or high < 1:
        return [f"The chance is from {low} to {high}."]
    return ["The chance is below 1: some game can go on for ever with no luck at all."] if has_a_loop else []


def _figure(chance: Fraction) -> str:
    return f"{chance} ({percentage(chance)})"
