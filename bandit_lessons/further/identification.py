"""Policies that look for the best arm, and do not mind what the search costs (lesson 11)."""

from typing import Any

import numpy as np
from numpy.random import Generator

from .._engine.choosing import argmax, batched
from .._engine.validation import Floats, positive_number, require_unit_range
from ..policies import BetaThompson, Policy
from ..tally import Tally
from .divergence import kl_interval


@batched
class SuccessiveElimination(Policy):
    """Take turns among the arms, dropping each once its interval lies below another's (lesson 11).

    With probability 1 − delta or more, no best arm is ever dropped. Rewards must lie between 0 and 1.

    >>> low, high = SuccessiveElimination().interval(Tally.of(pulls=[200, 200], means=[0.2, 0.75]))
    >>> print(high[0] < low[1])
    True
    """

    label = "successive elimination"

    def __init__(self, delta: float = 0.05) -> None:
        self.delta = positive_number("delta", delta, most=1)

    def start(self, tally: Tally) -> None:
        self.alive = np.ones(tally.pulls.shape, dtype=bool)

    def interval(self, tally: Tally) -> tuple[Floats, Floats]:
        n, mean = np.maximum(tally.pulls, 1), tally.estimates(untried=0)
        level = np.log(2 * tally.arms * n * (n + 1) / self.delta) / n
        return kl_interval(mean, level, tally.pulls)

    def choose(self, tally: Tally, rng: Generator) -> Any:
        low, high = self.interval(tally)
        self.alive &= high >= np.where(self.alive, low, 0).max(axis=-1, keepdims=True)
        return argmax(np.where(self.alive, -tally.chosen, -np.inf), rng)

    def check_reward(self, reward: Any) -> None:
        require_unit_range("Successive elimination", reward)


@batched
class TopTwoThompson(BetaThompson):
    """Toss a coin between Thompson sampling's choice and the arm most likely to beat it (lesson 11).

    >>> pulls = bl.simulate(TopTwoThompson(), bl.casino(), horizon=400).pulls
    >>> print((pulls[:, 2].mean() / 400).round(1))
    0.5
    """

    label = "top-two Thompson"

    def choose(self, tally: Tally, rng: Generator) -> Any:
        a, b = self.posterior(tally)
        leader = argmax(rng.beta(a, b), rng)
        is_leader = np.equal.outer(leader, np.arange(tally.arms))

        mean = a / (a + b)
        variance = mean * (1 - mean) / (a + b + 1)
        lead = (mean * is_leader).sum(axis=-1, keepdims=True) - mean
        sd = np.sqrt((variance * is_leader).sum(axis=-1, keepdims=True) + variance)
        challenger = argmax(np.where(is_leader, -np.inf, -lead / sd), rng)
        return np.where(rng.random(tally.shape) < 0.5, leader, challenger)[()]
