"""Thompson sampling for rewards whose variance is not known."""

from typing import Any

import numpy as np
from numpy.random import Generator

from .._engine.choosing import argmax, batched, untried_first
from .._engine.validation import Floats
from ..policies import Policy
from ..tally import Tally


@batched
class StudentThompson(Policy):
    """Sample each arm's mean from Student's t, scaled by the spread of its own rewards, and pull the largest.

    It needs no settings, and gives the same choices in any units. Revenue is mostly zeros, so a run of them
    must not look like certainty. Hence an arm's variance is never put below that of all the rewards together,
    and an arm whose rewards have all been alike is pulled until it has had 2√t pulls.

    >>> in_cents = bl.GaussianBandit([800, 600, 900], sds=[100, 200, 150])
    >>> print(bl.simulate(StudentThompson(), in_cents, horizon=120).pulls.mean(axis=0).argmax())
    2
    """

    label = "Student Thompson"

    def start(self, tally: Tally) -> None:
        self.origin: Any = None  # each run's first reward: measuring from it loses no digits
        self.sums, self.squares = Tally(tally.arms, *tally.shape), Tally(tally.arms, *tally.shape)

    def observe(self, arm: Any, reward: Any) -> None:
        self.origin = reward if self.origin is None else self.origin
        self.sums.record(arm, reward - self.origin)
        self.squares.record(arm, (reward - self.origin) ** 2)

    @untried_first
    def choose(self, tally: Tally, rng: Generator) -> Any:
        by_arm = self.sums.pulls, self.sums.totals, self.squares.totals
        own, overall = _variance(*by_arm), _variance(*(x.sum(axis=-1, keepdims=True) for x in by_arm))
        standard_errors = np.sqrt(np.maximum(own, overall) / tally.pulls)
        samples = tally.means + standard_errors * rng.standard_t(1 + tally.pulls)
        unknown = (own <= 1e-12 * self.squares.means) & (tally.chosen < 2 * np.sqrt(tally.t))
        return argmax(np.where(unknown, np.inf, samples), rng)


def _variance(n: Floats, sums: Floats, squares: Floats) -> Floats:
    return np.maximum(squares - sums**2 / np.maximum(n, 1), 0) / np.maximum(n - 1, 1)
