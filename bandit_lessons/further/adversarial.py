"""Exp3, which assumes nothing about where the rewards come from (lesson 12)."""

from collections import deque
from typing import Any

import numpy as np
from numpy.random import Generator

from .._engine.choosing import argmax, batched
from .._engine.validation import Floats, positive_number, require_unit_range
from ..policies import Policy
from ..tally import Tally


@batched
class Exp3(Policy):
    """Pull arm i with probability (1 − γ) wᵢ / Σw + γ / K, where wᵢ = exp(γ Ŝᵢ / K) (lesson 12).

    Ŝᵢ is the importance-weighted estimate of arm i's total reward. Rewards must lie between 0 and 1.

    >>> table = bl.DriftingBandit([[1, 0]] * 500, sds=0)
    >>> print(bl.simulate(Exp3(gamma=0.5), table, horizon=500).best_arm_curve.mean[-50:].mean().round(2))
    0.75
    """

    def __init__(self, gamma: float) -> None:
        self.gamma = positive_number("gamma", gamma, most=1)

    def start(self, tally: Tally) -> None:
        self.arms = tally.arms
        self.estimated_totals = np.zeros_like(tally.totals)
        # A reward may come late, and must be divided by the propensity of the round that earned it.
        self.propensities, self.heard = deque[tuple[int, Floats]](), tally.t - 1

    def probabilities(self) -> Floats:
        behind = self.estimated_totals - self.estimated_totals.max(axis=-1, keepdims=True)  # against overflow
        weights = np.exp(self.gamma * behind / self.arms)
        shares = weights / weights.sum(axis=-1, keepdims=True)
        return (1 - self.gamma) * shares + self.gamma / self.arms

    def choose(self, tally: Tally, rng: Generator) -> Any:
        self.propensities.append((tally.t, p := self.probabilities()))
        arm = draw_arm(p, rng)
        if tally.propensities is not None:
            tally.log(np.take_along_axis(p, np.expand_dims(arm, -1), axis=-1)[..., 0])
        return arm

    def observe(self, arm: Any, reward: Any) -> None:
        require_unit_range("Exp3", reward)
        self.heard += 1
        while len(self.propensities) > 1 and self.propensities[1][0] <= self.heard:
            self.propensities.popleft()  # and not once for each reward, since one choice may fill a bucket
        pulled = np.equal.outer(arm, np.arange(self.arms))
        self.estimated_totals += pulled * np.expand_dims(reward, -1) / self.propensities[0][1]

    @property
    def label(self) -> str:
        return f"Exp3 (γ = {self.gamma:.3g})"


def draw_arm(probabilities: Floats, rng: Generator) -> Any:
    """An arm for each run: the first to ring of exponential clocks whose rates are the probabilities."""
    return argmax(probabilities / rng.standard_exponential(probabilities.shape), rng)
