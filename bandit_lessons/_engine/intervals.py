"""How far a 95% interval for a mean reaches."""

import math
from typing import Any

import numpy as np

from .validation import Floats

Z_95 = 1.96
_FIRST_QUANTILES = [math.nan, 12.706, 4.303, 3.182, 2.776, 2.571]


def student_t(degrees: float) -> float:
    """The 97.5% point of Student's t, to three decimals: a table, and then its series in 1 / degrees.

    Every result has an interval, so this must not need SciPy, which a browser may not have.
    """
    if degrees < len(_FIRST_QUANTILES):
        return _FIRST_QUANTILES[int(degrees)]
    return float(np.polyval([1.59, 2.556, 2.8225, 2.3723, Z_95], 1 / degrees))


def is_constant(mean: Any, se: Any) -> Any:
    """Whether the runs agreed exactly, but for rounding error."""
    return se <= 1e-14 * abs(mean)


def margin(mean: Any, se: Any, runs: float) -> Any:
    """Student's t times the standard error, unless every run gave the same value.

    Identical runs do not show that nothing else can happen, only that it is rare: in up to 3.7 / runs of
    cases. How different such a run would be is unknown, and is taken to be the size of the mean (1 for 0).
    For a share of runs, that is Clopper and Pearson's interval.
    """
    unseen = (1 - 0.025 ** (1 / runs)) * np.where(mean, abs(mean), 1)
    return np.where(is_constant(mean, se), unseen, student_t(runs - 1) * se)[()]


def bounded_interval(
    values: Floats, least: Any, most: Any, weights: Any = 1.0, tail: float = 0.025
) -> tuple[Any, Any]:
    """The ends of the interval, along the last axis, for values that must lie from `least` to `most`.

    Each end supposes one more value, at that extreme and with the largest weight, and is a quantile of the
    Beta distribution with the resulting mean and variance. For wins and losses of equal weight this is
    exactly Clopper and Pearson's interval.
    """
    from scipy.special import betaincinv

    weights, span = np.broadcast_to(weights, values.shape), np.asarray(most - least)
    heaviest = np.where(weights.any(axis=-1), weights.max(axis=-1), 1)
    weights = weights / heaviest[..., None]
    scaled = (values - np.asarray(least)[..., None]) / np.where(span, span, 1)[..., None]
    total, squares = weights.sum(axis=-1) + 1, weights**2

    def end(extreme: int, quantile: float) -> Any:
        mean = (np.vecdot(weights, scaled) + extreme) / total
        scatter = np.vecdot(squares, (scaled - mean[..., None]) ** 2) + (extreme - mean) ** 2
        variance = scatter / (total**2 + squares.sum(axis=-1) + 1)
        size = mean * (1 - mean) / np.maximum(variance, 1e-300) - 1
        found = betaincinv(mean * size, (1 - mean) * size, quantile)
        return least + span * np.where(np.isnan(found), extreme, found)  # NaN if all are at the extreme

    return end(0, tail), end(1, 1 - tail)
