"""Traffic that is shared out a batch at a time, as a website's is (lesson 11)."""

from __future__ import annotations

from collections import deque
from typing import Any

import numpy as np
from scipy import special, stats

from .._engine.audit import audit
from .._engine.contract import checked
from .._engine.delays import Delayed, SetBandit, takes_notes
from .._engine.validation import Floats, brief, whole
from ..bandits import Bandit, BernoulliBandit
from ..policies import Policy
from ..tally import Tally

MAX_CLICKS = 100_000_000  # pulls in a batch of a Bernoulli bandit
MAX_REWARDS = 1_000_000  # and of any other
MAX_BUCKETS = 10_000
MAX_OBSERVED = 10_000_000  # runs × size


def binomial_quantile(level: Floats, n: Any, p: Floats) -> Floats:
    """`stats.binom.ppf`, several times as quick: checking a good guess costs less than SciPy's search."""
    z = special.ndtri(level).clip(-9, 9)
    skew = (1 - 2 * p) * (z**2 - 1) / 6  # Cornish and Fisher's correction to the normal approximation
    k = np.ceil(n * p + np.sqrt(n * p * (1 - p)) * z + skew - 0.5).clip(0, n)
    room = stats.binom.cdf(k, n, p) - level
    wrong = (room < 0) | (room >= stats.binom.pmf(k, n, p))
    if wrong.any():
        k[wrong] = stats.binom.ppf(level[wrong], n[wrong], p[wrong]).clip(0)
    return k


class BatchPlayer(Delayed):
    """Fills a batch by asking an ordinary policy for one arm for each bucket."""

    def __init__(self, policy: Policy, delay: int, batches: Batches) -> None:
        super().__init__(policy, delay)
        self.batches, self.luck = batches, deque[Any]()

    def start(self, tally: Tally) -> None:
        tally.propensities = None  # a batch has many choices, and so no one propensity
        super().start(tally)

    def choose(self, tally: Tally, rng: np.random.Generator) -> Any:
        known, batch = self.known, np.zeros_like(tally.pulls, dtype=np.intp)
        first, done = (tally.t - 1) * self.batches.size + 1, 0  # so that ln t and ε(t) still count pulls
        known.pending = tally.pulls - known.pulls
        self.rng = rng
        self.luck.append(tally.context)
        for number, size in enumerate(self.batches.bucket_sizes):
            # Any of the bucket's pulls could stand for it. With this one, `t % arms` still takes turns.
            known.t = first + done + min((number - done) % tally.arms, size - 1)
            arm = checked(self.policy.choose(known, rng), self.policy, self.batches.bandit, known)
            bucket = size * np.equal.outer(np.arange(tally.arms), arm).T
            batch += bucket
            known.pending += bucket
            done += size
        return batch

    def deliver(self, pulls: Any, totals: Any) -> None:
        """Count the batch and, if the policy takes notes, hand over its rewards in random order."""
        self.known.add(pulls, totals)
        luck, notes = self.luck.popleft(), takes_notes(self.policy)
        if self.batches.clicks and not notes:
            return
        whole("For a policy with an observe method, runs × size", pulls.sum(), most=MAX_OBSERVED)
        arms, rewards = self.batches.one_by_one(pulls, totals, luck)
        self.policy.check_reward(rewards)
        if notes:
            order = self.rng.permuted(np.broadcast_to(np.arange(self.batches.size), arms.shape), axis=-1)
            for arm, reward in zip(*(np.take_along_axis(values, order, -1).T for values in (arms, rewards))):
                self.policy.observe(arm, reward)


class Batches(SetBandit):
    """`bandit` played `size` pulls a round, with nothing learnt until the round is over (lesson 11).

    Any policy can play. The batch is cut into equal `buckets`, and the policy chooses an arm for each from
    the same evidence: a random rule spreads the batch, and a fixed rule such as UCB gives it all to one
    arm. More buckets cost more time, and `buckets=size` asks afresh for every pull. `tally.t` counts pulls.

    >>> week = bl.simulate(bl.EqualExploration(), Batches(bl.casino(), size=600), horizon=7, runs=1)
    >>> print(week.pulls.sum())
    4200
    """

    def __init__(self, bandit: Bandit, size: int, buckets: int = 20) -> None:
        self.clicks = type(bandit) is BernoulliBandit  # which can be counted without drawing each one
        steady = isinstance(bandit, Bandit) and type(bandit).gap is Bandit.gap
        if not (self.clicks or (steady and bandit.means.ndim == 1)):
            raise TypeError(
                f"Batches need a bandit with one fixed mean for each arm, such as a bl.BernoulliBandit or a "
                f"bl.SampledBandit, not {brief(bandit)}."
            )
        audit(bandit, horizon=1, batched=True)
        super().__init__(bandit.means, bandit.names)
        self.bandit, self.size = bandit, whole("size", size, most=MAX_CLICKS if self.clicks else MAX_REWARDS)
        buckets = min(self.size, whole("buckets", buckets, most=MAX_BUCKETS))
        self.bucket_sizes = np.diff(np.arange(buckets + 1) * self.size // buckets).tolist()

    def player(self, policy: Policy, delay: int) -> Policy:
        return BatchPlayer(policy, delay, self)

    def luck(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Any:
        return rng.random((*shape, self.arms)) if self.clicks else self.bandit.luck(rng, (*shape, self.size))

    def context(self, luck: Any, t: int) -> Any:
        return luck  # for the BatchPlayer, which never shows it to the policy

    def reward(self, pulls: Any, luck: Any, t: int) -> Floats:
        if not self.clicks:
            cells = np.repeat(np.arange(pulls.size), pulls.ravel())
            totals: Any = np.bincount(cells, self._paid(cells % self.arms, pulls, luck), pulls.size)
            return totals.reshape(pulls.shape)
        # A quantile, and not a fresh draw, so that a lucky round is lucky for every policy.
        clicks, shown = np.zeros_like(luck), pulls > 0
        rates = np.broadcast_to(self.means, pulls.shape)
        clicks[shown] = binomial_quantile(luck[shown], pulls[shown], rates[shown])
        return clicks

    def _paid(self, arms: Any, pulls: Any, luck: Any) -> Floats:
        return self.bandit.reward(arms, luck.reshape(len(arms), *luck.shape[pulls.ndim :]), 1)

    def one_by_one(self, pulls: Any, totals: Any, luck: Any) -> tuple[Any, Floats]:
        """The arm and the reward of each visitor in a batch, along a last axis."""
        arms = np.repeat(np.arange(pulls.size) % self.arms, pulls.ravel())
        if self.clicks:
            counts = np.stack([totals, pulls - totals], axis=-1).astype(np.intp)
            rewards = np.repeat(np.tile([1.0, 0.0], pulls.size), counts.ravel())
        else:
            rewards = self._paid(arms, pulls, luck)
        return arms.reshape(*pulls.shape[:-1], -1), rewards.reshape(*pulls.shape[:-1], -1)

    def gap(self, pulls: Any, luck: Any, t: Any) -> Floats:
        return (pulls * self.gaps).sum(axis=-1)

    def share_best(self, pulls: Any, gaps: Floats) -> Floats:
        return (pulls * (self.gaps == 0)).sum(axis=-1) / self.size
