"""The bounds that lessons 03 and 04 prove."""

import numpy as np
from numpy.typing import ArrayLike

from ._engine.validation import Floats, number, numbers, positive, positive_number


def hoeffding_radius(n: ArrayLike, delta: float, scale: float = 1.0) -> Floats:
    """The distance that an average of n rewards strays beyond, either way, with probability at most δ.

    `scale` is the width of the rewards' range or, for normal rewards, twice their sd (lesson 03).

    >>> print(hoeffding_radius(n=100, delta=0.05).round(3))
    0.136
    """
    delta = positive_number("delta", delta, most=1)
    return number("scale", scale, least=0) * np.sqrt(np.log(2 / delta) / (2 * positive("n", n)))


def ucb1_regret_bound(means: ArrayLike, horizon: ArrayLike, scale: float = 1.0) -> Floats:
    """8 scale² Σ ln T / Δ + (1 + π²/3) Σ Δ, over the arms with a gap Δ above zero (lesson 04).

    >>> print(ucb1_regret_bound([0.9, 0.8], horizon=10_000).round(1))
    737.3
    """
    values = numbers("means", means)
    if values.ndim != 1 or values.size == 0:
        raise ValueError("means must list one number for each arm.")
    gaps = values.max() - values[values < values.max()]
    log_t = np.log(numbers("horizon", horizon, least=1))
    return (
        8 * number("scale", scale, least=0) ** 2 * log_t * (1 / gaps).sum() + (1 + np.pi**2 / 3) * gaps.sum()
    )
