"""The probability that each of several independent quantities is the largest, by numerical integration."""

from collections.abc import Callable

import numpy as np
from scipy import special

from .validation import Floats

# Quantile levels, spaced evenly on a normal scale so that they reach far into both tails.
LEVELS = special.ndtr(np.linspace(-5, 5, 25))
MAX_POINTS = 300


def chance_of_largest(cdf: Callable[[Floats], Floats], quantiles: Floats) -> Floats:
    """∫ Π (other arms' cdfs) d(its cdf) for each arm. `quantiles` has a first axis for the `LEVELS`."""
    # The grid merges every arm's quantiles, so no cdf changes much within a step, even a needle's.
    by_arm = np.moveaxis(quantiles, -1, 0)
    grid = np.sort(by_arm.reshape(-1, *quantiles.shape[1:-1]), axis=0)
    if len(grid) > MAX_POINTS:  # keep to the part below which the maximum never falls
        first = (grid < by_arm[:, 0].max(axis=0)).sum(axis=0)
        rows = np.linspace(first, len(grid) - 1, MAX_POINTS).round().astype(np.intp)
        grid = np.take_along_axis(grid, rows, axis=0)
    doubled = grid.repeat(2, axis=0)
    with_midpoints = (doubled[:-1] + doubled[1:]) / 2
    log_cdf = np.log(np.maximum(cdf(with_midpoints[..., None]), 1e-300))
    # Halving the steps quarters the error, so this combination cancels most of it.
    chance = np.maximum(4 * _shares_of_maximum(log_cdf) - _shares_of_maximum(log_cdf[::2]), 0)
    return chance / chance.sum(axis=-1, keepdims=True)


def _shares_of_maximum(log_cdf: Floats) -> Floats:
    """Share the chance that the maximum lands in each step among the arms, in proportion to d(log cdf).

    The shares add up to 1, and are exact for arms that are alike.
    """
    log_cdf = np.concatenate([np.full_like(log_cdf[:1], -700), log_cdf, np.zeros_like(log_cdf[:1])])
    hazard = np.maximum(np.diff(log_cdf, axis=0), 0)
    landing = np.diff(np.exp(log_cdf.sum(axis=-1, keepdims=True)), axis=0)
    return (landing * hazard / np.maximum(hazard.sum(axis=-1, keepdims=True), 1e-300)).sum(axis=0)
