"""One run at a time: the plain loop that a tutorial writes, and river's bandits."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

import bandit_lessons as bl


def _kl_upper(mean: float, level: float) -> float:
    low, high = mean, 1.0
    while high - low > 1e-6:
        q = (low + high) / 2
        kl = sum(p * math.log(p / r) for p, r in [(mean, q), (1 - mean, 1 - q)] if p > 0)
        low, high = (q, high) if kl < level else (low, q)
    return low


def _choose(name: str, pulls: Any, totals: Any, t: int, rng: np.random.Generator) -> Any:
    if name == "Beta Thompson":
        return np.argmax(rng.beta(1 + totals, 1 + pulls - totals))
    if t <= len(pulls):
        return t - 1
    if name == "ε-greedy" and rng.random() < 0.1:
        return rng.integers(len(pulls))
    scores = totals / pulls
    if name == "Gaussian Thompson":
        return np.argmax(rng.normal(scores, 1 / np.sqrt(pulls)))
    if name == "UCB":
        scores = scores + np.sqrt(2 * np.log(t) / pulls)
    elif name == "KL-UCB":
        scores = np.array(
            [_kl_upper(mean, math.log(t) / n) for mean, n in zip(scores.tolist(), pulls.tolist())]
        )
    return rng.choice(np.flatnonzero(scores == scores.max()))


def _pull(bandit: bl.Bandit, arm: int, rng: np.random.Generator) -> float:
    if isinstance(bandit, bl.GaussianBandit):
        return rng.normal(bandit.means[arm], bandit.sds[arm])
    return float(rng.random() < bandit.means[arm])


def plain_loop(name: str, bandit: bl.Bandit, horizon: int, runs: int) -> Any:
    """Each run's regret curve."""
    rng, gaps = np.random.default_rng(0), np.zeros((runs, horizon))
    for run in range(runs):
        pulls, totals = np.zeros(bandit.arms), np.zeros(bandit.arms)
        for t in range(1, horizon + 1):
            arm = _choose(name, pulls, totals, t, rng)
            pulls[arm] += 1
            totals[arm] += _pull(bandit, arm, rng)
            gaps[run, t - 1] = bandit.gaps[arm]
    return gaps.cumsum(axis=1)


class _Counts:
    def __init__(self, arms: int) -> None:
        self.arms, self.t = arms, 1
        self.pulls, self.totals, self.means = np.zeros((3, arms))


def bare_loop(policy: Any, bandit: bl.Bandit, horizon: int, runs: int) -> Any:
    """A learner's own function of (tally, rng), with only the counts that it needs kept for it."""
    rng, regret = np.random.default_rng(0), np.zeros(runs)
    for run in range(runs):
        tally = _Counts(bandit.arms)
        for tally.t in range(1, horizon + 1):
            arm = policy(tally, rng)
            tally.pulls[arm] += 1
            tally.totals[arm] += _pull(bandit, arm, rng)
            tally.means[arm] = tally.totals[arm] / tally.pulls[arm]
        regret[run] = tally.pulls @ bandit.gaps
    return regret


def stripped_ucb(means: Any, horizon: int, runs: int) -> Any:
    """UCB for all the runs at once with nothing around it: fair ties, but no tally, checks or curves."""
    rng, starts = np.random.default_rng(0), np.arange(runs) * len(means)
    first = (rng.random((runs, len(means))) < means).astype(float)
    pulls, totals, averages = np.ones(first.size), first.flatten(), first.flatten()
    for t, luck in enumerate(rng.random((horizon - len(means), runs)), start=len(means) + 1):
        arm = bl.argmax((averages + np.sqrt(2 * np.log(t) / pulls)).reshape(runs, -1), rng)
        cell = starts + arm
        pulls[cell] = count = pulls[cell] + 1.0
        totals[cell] = total = totals[cell] + (luck < means[arm])
        averages[cell] = total / count
    return pulls.reshape(runs, -1) @ (means.max() - means)


def river_loop(name: str, bandit: bl.Bandit, horizon: int) -> None:
    """One run. River has no KL-UCB."""
    from river import bandit as river
    from river import proba

    policy = {
        "ε-greedy": lambda: river.EpsilonGreedy(0.1, burn_in=1, seed=0),
        "UCB": lambda: river.UCB(delta=1, burn_in=1, seed=0),
        "Beta Thompson": lambda: river.ThompsonSampling(proba.Beta(), seed=0),
        "Gaussian Thompson": lambda: river.ThompsonSampling(proba.Gaussian(), burn_in=2, seed=0),
    }[name]()
    rng, arms = np.random.default_rng(0), list(range(bandit.arms))
    for _ in range(horizon):
        arm = policy.pull(arms)
        policy.update(arm, _pull(bandit, arm, rng))
