"""Whether any seat is favoured, in words that the games played can bear.

Each seat's share of wins gets an interval so wide that, by Bonferroni's inequality, all are right together
with the stated confidence. A seat is called better than another only if their intervals do not meet. That
holds however the seats' results hang together, as those of partners do.
"""

from collections.abc import Sequence
from math import ceil
from statistics import NormalDist

from cardproof.engine.simulation.intervals import Interval, wilson
from cardproof.wording import english

CONFIDENCE = 0.99


def intervals(wins: Sequence[int], games: int) -> list[Interval]:
    z = NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / (2 * len(wins)))
    return [wilson(won, games, z) for won in wins]


def conclusion(wins: Sequence[int], games: int) -> str:
    if not any(wins):
        return "Nobody won any of these games."
    if len(wins) == 1:
        return f"{wins[0] / games:.1%} of the games were won."
    lows, highs = zip(*intervals(wins, games), strict=True)
    seats = range(len(wins))
    ahead = [seat for seat in seats if highs[seat] >= max(lows) and lows[seat] > min(highs)]
    if not ahead:
        gap = max(highs[a] - lows[b] for a in seats for b in seats if a != b)
        gap = ceil(gap * 1000) / 1000
        return f"No seat is measurably favoured. If one is, it is by at most {_in_a_hundred(gap)}."
    least = min(lows[seat] for seat in ahead)
    behind = [seat for seat in seats if highs[seat] < least]
    over = f" over {_seats(behind)}" if len(ahead) + len(behind) < len(wins) else ""
    first, second = (_shares([wins[seat] / games for seat in group]) for group in (ahead, behind))
    verb, subject = ("is", "It wins") if len(ahead) == 1 else ("are", "They win")
    lead = (min(wins[seat] for seat in ahead) - max(wins[seat] for seat in behind)) / games
    return (
        f"{english.capitalised(_seats(ahead))} {verb} favoured{over}, by about {_in_a_hundred(lead)}. "
        f"{subject} {first} of games, against {second} for {_seats(behind)}."
    )


def _seats(seats: Sequence[int]) -> str:
    return f"{'seat' if len(seats) == 1 else 'seats'} {english.listed(seats)}"


def _shares(shares: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{share:.1%}" for share in (min(shares), max(shares))))


def _in_a_hundred(share: float) -> str:
    return f"{100 * share:.1f} games in 100"
