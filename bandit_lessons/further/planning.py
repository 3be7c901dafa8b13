"""Exactly optimal play, found by reasoning backwards from the last pull (lesson 08)."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from .._engine.choosing import argmax, batched
from .._engine.validation import (
    Floats,
    Ints,
    number,
    numbers,
    positive_number,
    require_wins_and_losses,
    whole,
)
from ..policies import Policy
from ..tally import Tally

MAX_ROUNDS = 200  # 69 million states, at one byte each
MAX_DISCOUNT = 0.999
MAX_STEPS = 10**9  # known chances × depth², which is a few seconds' work


class _Plan(NamedTuple):
    successes: float
    preferences: NDArray[np.int8]  # 1 where arm 0 is the better pull, −1 where arm 1 is, 0 for a tie
    starts: Ints  # by the two arms' pulls: where their table, wins by wins, starts in `preferences`


@functools.lru_cache(maxsize=2)
def _plan(horizon: int) -> _Plan:
    preferences = np.empty(math.comb(horizon + 3, 4), np.int8)
    starts, filled = np.zeros((horizon, horizon), np.intp), 0
    chances = [np.arange(1, n + 2) / (n + 2) for n in range(horizon)]
    # later[n][wins of arm 0, wins of arm 1] is the wins to come once arm 0 has had n of the pulls.
    later = [np.zeros((n + 1, horizon - n + 1)) for n in range(horizon + 1)]
    for done in reversed(range(horizon)):
        now = []
        for n in range(done + 1):
            first = later[n + 1][:-1] + chances[n][:, None] * (1 + later[n + 1][1:] - later[n + 1][:-1])
            second = later[n][:, :-1] + chances[done - n] * (1 + later[n][:, 1:] - later[n][:, :-1])
            now.append(np.maximum(first, second))
            lead = (first - second).ravel()
            preferences[filled : filled + lead.size] = (lead > 1e-11).view(np.int8) - (lead < -1e-11)
            starts[n, done - n], filled = filled, filled + lead.size
        later = now
    return _Plan(float(later[0][0, 0]), preferences, starts)


def bayes_optimal_successes(horizon: int) -> float:
    """The most wins that any policy can expect from two coins with uniform priors, in up to 200 pulls.

    >>> round(bayes_optimal_successes(10), 4)
    6.0218
    """
    return _plan(whole("horizon", horizon, most=MAX_ROUNDS)).successes


@batched
class BayesOptimal(Policy):
    """The policy that earns `bayes_optimal_successes(horizon)`: it looks each choice up (lesson 08).

    >>> BayesOptimal(horizon=10).choose(Tally.of(pulls=[1, 1], means=[0, 1]), rng)
    1
    """

    label = "Bayes-optimal"

    def __init__(self, horizon: int) -> None:
        self.horizon = whole("horizon", horizon, most=MAX_ROUNDS)

    def start(self, tally: Tally) -> None:
        if tally.arms != 2:
            raise ValueError(f"BayesOptimal plans for exactly two arms, but this bandit has {tally.arms}.")

    def choose(self, tally: Tally, rng: Generator) -> Any:
        if tally.t > self.horizon:
            raise ValueError(
                f"This plan ends after {self.horizon} pulls: give BayesOptimal the horizon that it will play."
            )
        plan = _plan(self.horizon)
        pulls, wins = tally.pulls.T.astype(np.intp), tally.totals.T.round().astype(np.intp)
        preference = plan.preferences[plan.starts[pulls[0], pulls[1]] + wins[0] * (pulls[1] + 1) + wins[1]]
        return argmax(np.array([preference, -preference]).T, rng)

    def check_reward(self, reward: Any) -> None:
        require_wins_and_losses("BayesOptimal", reward, "play it on a bl.BernoulliBandit")


def gain_from_trying(a: float, b: float, discount: float, known: ArrayLike) -> Floats:
    """The discounted wins gained by trying a Beta(a, b) coin, against taking a `known` chance for ever.

    Trying means one pull, and then as many more as are worth making before switching to the known coin.

    >>> gain_from_trying(1, 1, discount=0.9, known=[0.6, 0.8]) > 0
    array([ True, False])
    """
    a, b = positive_number("a", a), positive_number("b", b)
    discount = number("discount", discount, 0, MAX_DISCOUNT)
    rival = numbers("known", known, 0, 1)[..., None]
    # Learning stops at this depth, where little is left to learn and the future weighs under 1e-4.
    depth = math.ceil(9.3 / (1 - discount))
    whole("At this discount, the number of known chances", rival.size, most=MAX_STEPS // depth**2)
    gain = ((a + np.arange(depth + 1)) / (a + b + depth) - rival) / (1 - discount)
    for pulls in reversed(range(depth)):
        chance, later = (a + np.arange(pulls + 1)) / (a + b + pulls), np.maximum(gain, 0)
        gain = chance - rival + discount * (chance * later[..., 1:] + (1 - chance) * later[..., :-1])
    return gain[..., 0][()]


def gittins_index(a: float, b: float, discount: float) -> float:
    """The known chance that is exactly as attractive as a Beta(a, b) coin, for a discount up to 0.999.

    >>> round(gittins_index(1, 1, discount=0.9), 4)
    0.7029
    """
    from scipy.optimize import brentq

    return float(brentq(lambda known: gain_from_trying(a, b, discount, known), 0, 1, xtol=1e-8))
