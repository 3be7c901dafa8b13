"""Rewards that come late, and rounds that pull several arms at once (lessons 11 and 13)."""

import copy
from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..bandits import Bandit
from ..policies import Adapter, Policy
from ..tally import Tally
from .validation import Floats


def takes_notes(policy: Policy) -> bool:
    """Whether the policy does anything of its own with what it observes."""
    if isinstance(policy, Adapter):
        return "observe" in policy.methods
    return type(policy).observe is not Policy.observe


class Delayed(Policy):
    """`policy`, hearing of each round's rewards only after `delay` more rounds have been played."""

    def __init__(self, policy: Policy, delay: int) -> None:
        self.policy, self.delay = policy, delay

    def start(self, tally: Tally) -> None:
        self.known = type(tally)(tally.arms, *tally.shape)
        self.known.propensities = tally.propensities
        self.pending: deque[tuple[Any, ...]] = deque()
        self.policy.start(self.known)

    def choose(self, tally: Tally, rng: np.random.Generator) -> Any:
        self.known.t, self.known.pending = tally.t, tally.pulls - self.known.pulls
        return self.policy.choose(self.known, rng)

    def observe(self, arm: Any, reward: Any) -> None:
        self.pending.append((copy.copy(arm), reward))  # a policy may reuse the array that it returned
        if len(self.pending) > self.delay:
            self.deliver(*self.pending.popleft())

    def deliver(self, arm: Any, reward: Any) -> None:
        self.known.record(arm, reward)
        self.policy.observe(arm, reward)

    @property
    def label(self) -> str:
        return self.policy.label


class SetTally(Tally):
    """The tally of a `SetBandit`, whose rounds give each arm a number of pulls and their total."""

    def record(self, pulls: Any, totals: Any) -> None:
        self.add(pulls, totals)
        self.t += 1


class SetBandit(Bandit):
    """A bandit that takes several pulls a round, and says what each arm paid.

    Where an ordinary bandit's methods take an arm, these take the number of pulls of every arm, along a
    last axis. `reward` gives each arm's total in the same shape, and `gap` the whole round's regret.
    """

    rule = "any number of pulls of each arm"  # completes "the policy must choose ..."

    def __init__(self, means: ArrayLike, names: Sequence[str] | None = None) -> None:
        super().__init__(means, names)
        self.choice_shape = (self.arms,)

    def allows(self, pulls: Any) -> Any:
        """Whether each run's choice keeps to the rule."""
        return True

    @abstractmethod
    def gap(self, pulls: Any, luck: Any, t: Any) -> Floats:
        """How far each choice's mean reward was below that of the best choice allowed."""

    def pull(self, arm: int, rng: np.random.Generator, t: int = 1) -> float:
        raise ValueError("This bandit takes several pulls a round, so only bl.simulate can pull it.")

    def player(self, policy: Policy, delay: int) -> Policy:
        """The policy that chooses this bandit's sets. `Batches` makes one from a policy that picks arms."""
        return _delayed(policy, self, delay)


def _delayed(policy: Policy, bandit: Bandit, delay: int) -> Policy:
    if delay and type(bandit).context is not Bandit.context:
        raise ValueError("A late reward would be matched with the wrong round's context, so use delay=0.")
    return Delayed(policy, delay) if delay else policy


def player_and_tally(policy: Policy, bandit: Bandit, delay: int, runs: int | None) -> tuple[Policy, Tally]:
    """What plays on `policy`'s behalf, and the kind of tally that counts this bandit's rounds."""
    if isinstance(bandit, SetBandit):
        return bandit.player(policy, delay), SetTally(bandit.arms, runs)
    return _delayed(policy, bandit, delay), Tally(bandit.arms, runs)
