"""The KL divergence between coins, and the bound and the policy that are built on it (lesson 08)."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from .._engine.choosing import argmax, batched, untried_first
from .._engine.validation import Floats, brief, numbers, require_unit_range
from ..policies import Policy
from ..tally import Tally


def kl(p: ArrayLike, q: ArrayLike) -> Floats:
    """p ln(p / q) + (1 − p) ln((1 − p) / (1 − q)): the evidence that a pull of coin p gives against q.

    >>> print(kl(0.1, 0.9).round(4))
    1.7578
    """
    true, rival = numbers("p", p, 0, 1), numbers("q", q, 0, 1)
    with np.errstate(divide="ignore", invalid="ignore"):  # an outcome that never happens adds nothing
        win, loss = (np.where(a > 0, a * np.log(a / b), 0) for a, b in [(true, rival), (1 - true, 1 - rival)])
    return np.maximum(win + loss, 0)


def kl_upper_bound(mean: ArrayLike, level: ArrayLike) -> Floats:
    """The largest q with kl(mean, q) ≤ level, to within 1e-9.

    >>> print(kl_upper_bound(0.5, level=0.2).round(4))
    0.7871
    """
    p, room = numbers("mean", mean, 0, 1), numbers("level", level, 0, np.finfo(float).max)
    if room.min(initial=1) >= 1e-4:
        return _solved(p, room, np.float32, rough_steps=1)
    # Below this floor kl is lost in rounding, but q − p goes as the square root of the level.
    floored = np.maximum(room, 1e-12)
    return p + (_solved(p, floored, np.float64, rough_steps=2) - p) * np.sqrt(room / floored)


def _solved(mean: Floats, level: Floats, rough_type: Any, rough_steps: int) -> Floats:
    """Halley's method in y, where 1 − q = (1 − p) e⁻ʸ. Only its last step needs full precision.

    In y, kl is convex and nearly straight wherever it is not nearly a parabola, so few steps are enough.
    """
    p = mean.clip(1e-20, 1 - 1e-12)
    rest = 1 - p
    given = p, rest, np.minimum(level, 40 * rest)  # beyond that, q rounds to 1
    p, rest, level = (values.astype(rough_type) for values in given)
    target = level / rest
    y = 0.5 * target + np.sqrt(2 * p * target)
    for _ in range(rough_steps):
        y -= _halley(y, p, rest, level)[1]
    tail, step = _halley(y.astype(float), *given)
    return np.maximum(1 - tail * (1 + step * (1 + 0.5 * step)), mean)


def _halley(y: Any, p: Any, rest: Any, level: Any) -> tuple[Any, Any]:
    """1 − q at this y, and how far y lies above the root of kl(p, q) = level. `rest` is 1 − p."""
    tail = rest * np.exp(-y)
    q = 1 - tail
    ratio = p / q
    excess = rest * y + p * np.log(ratio) - level
    slope = (1 + 1e-7) - ratio  # never quite 0, even in single precision
    return tail, excess / (slope - 0.5 * excess * ratio * tail / (q * slope))


def kl_interval(mean: Floats, level: Floats, pulls: Floats) -> tuple[Floats, Floats]:
    """The ends of the set of q with kl(mean, q) ≤ level, or 0 and 1 for an arm that has had no pulls."""
    low, high = 1 - kl_upper_bound(1 - mean, level), kl_upper_bound(mean, level)
    return np.where(pulls, low, 0)[()], np.where(pulls, high, 1)[()]


def lai_robbins_constant(means: ArrayLike) -> float:
    """Σ Δ / kl(mean, best mean) over the worse coins: in the long run, the least regret per unit of ln T.

    >>> round(lai_robbins_constant([0.9, 0.8]), 4)
    2.2521
    """
    values = numbers("means", means, 0, 1)
    if values.ndim != 1 or values.size == 0:
        raise ValueError(f"means must list one number for each arm, not {brief(means)}.")
    best = values.max()
    worse = values[values < best]
    return float(((best - worse) / kl(worse, best)).sum())


@batched
class KLUCB(Policy):
    """Pull the arm with the largest q such that n × kl(mean, q) ≤ ln t, after trying each once (lesson 08).

    Rewards must lie between 0 and 1.

    >>> KLUCB().index(Tally.of(pulls=[10, 89], means=[0.5, 0.9])).round(2)
    array([0.89, 0.97])
    """

    label = "KL-UCB"

    def index(self, tally: Tally) -> Floats:
        return kl_upper_bound(tally.means, np.log(tally.t) / tally.pulls)

    @untried_first
    def choose(self, tally: Tally, rng: Generator) -> Any:
        return argmax(self.index(tally), rng)

    def check_reward(self, reward: Any) -> None:
        require_unit_range("KL-UCB", reward)
