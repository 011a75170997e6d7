"""95% confidence intervals. Games are independent of each other; the readings within one are not."""

import math
from dataclasses import dataclass
from fractions import Fraction

Interval = tuple[float, float]
_Z_95 = 1.959964
# With fewer games than this, how much they differ is itself too uncertain.
_FEW_GAMES = 30


def wilson(hits: float, trials: float, z: float = _Z_95) -> Interval:
    """Wilson's score interval for a share of independent trials. `z` sets the confidence."""
    margin = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4) if trials else z * z / 2
    low, high = ((hits + z * z / 2 + sign * margin) / (trials + z * z) for sign in (-1, 1))
    return low if hits else 0.0, high if hits < trials else 1.0


@dataclass
class Clusters:
    """How many readings each game gave, as sums over the games that gave any."""

    games: int = 0
    readings: int = 0
    squares: int = 0


@dataclass
class Totals:
    """Sums over games of each game's total, of its square, and of its product with the game's readings."""

    total: int = 0
    squares: int = 0
    products: int = 0

    def variance(self, clusters: Clusters) -> float:
        """Of the mean of all readings: the delta method for a ratio, with the game as the unit sampled."""
        mean = Fraction(self.total, clusters.readings)
        residuals = self.squares - 2 * mean * self.products + mean * mean * clusters.squares
        return float(residuals / clusters.readings**2)


def mean_interval(totals: Totals, clusters: Clusters) -> Interval | None:
    """None if there are too few games for the mean to be near normal."""
    if clusters.games < _FEW_GAMES:
        return None
    freedom = clusters.games - 1
    # Student's quantile, by the first term of its expansion in the degrees of freedom.
    t = _Z_95 + (_Z_95**3 + _Z_95) / (4 * freedom)
    margin = t * math.sqrt(totals.variance(clusters) * clusters.games / freedom)
    mean = totals.total / clusters.readings
    return mean - margin, mean + margin


def share_interval(totals: Totals, clusters: Clusters) -> Interval:
    """Wilson's, for the effective sample size: as many independent trials as would vary as much.

    Where the sample cannot show how alike the readings of a game are, they are taken to be all the same.
    """
    share, variance = totals.total / clusters.readings, totals.variance(clusters)
    if clusters.games < _FEW_GAMES or not variance:
        trials = clusters.readings**2 / clusters.squares
    else:
        trials = min(share * (1 - share) / variance, clusters.readings)
    return wilson(share * trials, trials)
