"""95% confidence intervals."""

import math

Interval = tuple[float, float]
_Z_95 = 1.959964


def wilson(hits: float, trials: float) -> Interval:
    """Wilson's score interval for a share of independent trials."""
    z = _Z_95
    margin = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4) if trials else z * z / 2
    low, high = ((hits + z * z / 2 + sign * margin) / (trials + z * z) for sign in (-1, 1))
    return low if hits else 0.0, high if hits < trials else 1.0
