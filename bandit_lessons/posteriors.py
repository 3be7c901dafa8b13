"""Beliefs about the arms' means, and the probability that each arm is the best (lessons 05 and 06).

Figures and decisions use these classes. The Thompson policies need only samples, and draw their own.
SciPy's `betainc` and `ndtr` are the Beta and standard normal cdfs, and `betaincinv` and `ndtri` undo them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ._engine.quadrature import LEVELS, chance_of_largest
from ._engine.validation import Floats, number, numbers, positive, same_order


class Posterior(ABC):
    """Independent beliefs about several means. The parameters' last axis is the arms."""

    mean: Floats
    sd: Floats

    @abstractmethod
    def pdf(self, x: Any) -> Floats:
        """The density. To draw every arm's curve, give `x` a last axis of length 1."""

    @abstractmethod
    def cdf(self, x: Any) -> Floats: ...

    @abstractmethod
    def quantile(self, level: Any) -> Floats: ...

    def _levels(self, levels: Floats) -> Floats:
        """The levels along a first axis of their own, to give a row of results for each."""
        return levels.reshape(-1, *[1] * self.mean.ndim)

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """The central credible interval."""
        tail = (1 - number("level", level, 0, 1)) / 2
        return self.quantile(tail), self.quantile(1 - tail)

    def curve(self, points: int = 81) -> tuple[Floats, Floats]:
        """x and density along the first axis, at points that follow each curve however narrow it is."""
        low, high = self.quantile(1e-5), self.quantile(1 - 1e-5)
        near_ends = [0.001, 0.004, 0.996, 0.999]  # where a Beta density can be steep
        x = low + (high - low) * self._levels(np.union1d(np.linspace(0, 1, points), near_ends))
        return x, self.pdf(x)

    def probability_best(self) -> Floats:
        """For each arm, the probability that its mean is the largest."""
        if self.mean.ndim == 0:
            raise ValueError("The probability of being best needs a list of parameters, one for each arm.")
        return chance_of_largest(self.cdf, self.quantile(self._levels(LEVELS)))


def _matched(first: Floats, second: Floats, names: str) -> tuple[Floats, ...]:
    try:
        return tuple(np.broadcast_arrays(first, second))
    except ValueError:
        raise ValueError(
            f"{names} must have the same length, not {first.shape} and {second.shape}."
        ) from None


class Beta(Posterior):
    """Beta(a, b) beliefs about chances of winning.

    >>> Beta(1, 1).updated([1, 1, 0])
    Beta(3, 2)
    >>> Beta(a=[4, 31], b=[2, 71]).probability_best().round(3)
    array([0.964, 0.036])
    """

    def __init__(self, a: ArrayLike, b: ArrayLike) -> None:
        same_order("a and b", a, b)
        self.a, self.b = _matched(positive("a", a), positive("b", b), "a and b")
        self.mean = self.a / (self.a + self.b)
        self.sd = np.sqrt(self.mean * (1 - self.mean) / (self.a + self.b + 1))

    def updated(self, rewards: ArrayLike) -> Beta:
        """The belief after these rewards, each 0 or 1, listed along the first axis."""
        seen = np.atleast_1d(numbers("rewards", rewards))
        if not np.isin(seen, (0, 1)).all():
            odd = seen[~np.isin(seen, (0, 1))][0]
            raise ValueError(f"A Beta posterior counts wins (1) and losses (0), so it cannot use {odd:g}.")
        return Beta(self.a + seen.sum(axis=0), self.b + (1 - seen).sum(axis=0))

    def pdf(self, x: Any) -> Floats:
        inside = np.clip(x, 0, 1)
        # ln of x^(a − 1) (1 − x)^(b − 1), with 0 ln 0 = 0. The closing [()] unwraps a lone number.
        log_shape = special.xlogy(self.a - 1, inside) + special.xlog1py(self.b - 1, -inside)
        return np.where(inside == x, np.exp(log_shape - special.betaln(self.a, self.b)), 0)[()]

    def cdf(self, x: Any) -> Floats:
        return special.betainc(self.a, self.b, np.clip(x, 0, 1))

    def quantile(self, level: Any) -> Floats:
        return special.betaincinv(self.a, self.b, level)

    def __repr__(self) -> str:
        return f"Beta({_listed(self.a)}, {_listed(self.b)})"


class Normal(Posterior):
    """Normal beliefs about mean rewards.

    >>> np.round(Normal(mean=8, sd=0.5).interval(0.95), 2)
    array([7.02, 8.98])
    """

    def __init__(self, mean: ArrayLike, sd: ArrayLike) -> None:
        same_order("mean and sd", mean, sd)
        self.mean, self.sd = _matched(numbers("mean", mean), positive("sd", sd), "mean and sd")

    def pdf(self, x: Any) -> Floats:
        return np.exp(-0.5 * ((x - self.mean) / self.sd) ** 2) / (self.sd * np.sqrt(2 * np.pi))

    def cdf(self, x: Any) -> Floats:
        return special.ndtr((x - self.mean) / self.sd)

    def quantile(self, level: Any) -> Floats:
        return self.mean + self.sd * special.ndtri(level)

    def __repr__(self) -> str:
        return f"Normal(mean={_listed(self.mean)}, sd={_listed(self.sd)})"


def _listed(values: Floats) -> str:
    return np.array2string(values, separator=", ", formatter={"float_kind": lambda value: f"{value:.8g}"})
