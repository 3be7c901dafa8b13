"""An interval that may be looked at after every pull (lesson 14)."""

import numpy as np
from numpy.typing import ArrayLike

from .._engine.validation import Floats, numbers, positive_number
from ..posteriors import Beta
from .divergence import kl_interval


def confidence_sequence(wins: ArrayLike, pulls: ArrayLike, delta: float = 0.05) -> tuple[Floats, Floats]:
    """The ends of an interval that, with probability 1 − δ or more, holds an arm's mean after *every* pull.

    It is the set of means at which the posterior density, from a flat prior, exceeds δ. That holds
    whichever policy chose the pulls and whenever you stop. `wins` is the total of rewards that lie
    between 0 and 1. To cover K arms at once, pass δ / K. The mean must stay fixed, and whether a pull has
    been counted yet must not depend on its outcome: count late sales only once their window has closed.

    >>> np.round(confidence_sequence(wins=14, pulls=20), 2)
    array([0.37, 0.92])
    """
    delta = positive_number("delta", delta, most=1)
    total, n = numbers("wins", wins, least=0), numbers("pulls", pulls, least=0)
    if (total > n).any():
        raise ValueError("wins cannot exceed pulls: each reward must lie between 0 and 1.")
    mean = total / np.where(n, n, 1)
    # The log density falls from its peak at the mean by n × kl(mean, θ).
    peak = Beta(1 + total, 1 + n - total).pdf(mean)
    level = np.log(peak / delta) / np.where(n, n, 1)
    return kl_interval(mean, level, n)
