"""Make any policy forget, by showing it a tally of the recent past (lesson 12)."""

from abc import abstractmethod
from collections import deque
from typing import Any

import numpy as np
from numpy.random import Generator

from .._engine.choosing import is_batched
from .._engine.delays import takes_notes
from .._engine.validation import Floats, positive_number, whole
from ..policies import Policy, as_policy
from ..tally import Tally

FAINTEST = 1e-100  # a count fades no further than this, so that dividing by it cannot overflow


class RecentTally(Tally):
    """A tally that can forget. Its `t` is one more than the number of pulls that it remembers."""

    t: Any
    looks = 0  # at what has been forgotten: the rewards, or an arm that has become untried

    @property
    def all_tried(self) -> bool:
        self.looks += not (tried := super().all_tried)
        return tried

    @property
    def totals(self) -> Floats:
        self.looks += 1
        return super().totals

    @property
    def means(self) -> Floats:
        self.looks += 1
        return super().means

    def fade(self, gamma: float) -> None:
        """Multiply every arm's count and total by `gamma`, which leaves the means as they were."""
        self.discount(gamma if self.pulls.min() > FAINTEST else np.where(self.pulls > FAINTEST, gamma, 1))
        self.t = gamma * (self.t - 1) + 1

    def record(self, arm: Any, reward: Any) -> None:
        if np.ndim(arm) > len(self.shape):  # a round that pulled a set of arms (lesson 13)
            self.add(arm, reward)
            self.t += 1
        else:
            super().record(arm, reward)


class WindowTally(RecentTally):
    """A tally from which old rounds can be taken back."""

    lowest, highest = np.inf, -np.inf  # of the rewards so far

    def record(self, arm: Any, reward: Any) -> None:
        super().record(arm, reward)
        low, high = (reward, reward) if isinstance(reward, float) else (np.min(reward), np.max(reward))
        self.lowest, self.highest = min(self.lowest, low), max(self.highest, high)

    def drop(self, arm: Any, reward: Any) -> None:
        """Take back one recorded round in each run."""
        if np.ndim(arm) > len(self.shape):
            self.add(-arm, -reward)
        else:
            pulled = np.equal.outer(arm, np.arange(self.arms))
            # Rounding must not leave a mean outside the rewards' range, as 0.2 + 0.4 − 0.2 − 0.4 would.
            left, totals = self.pulls - pulled, self.totals
            least, most = self.lowest * left - totals, self.highest * left - totals
            self.add(-1.0 * pulled, (-np.expand_dims(reward, -1)).clip(least, most) * pulled)
        self.t -= 1


class Forgetful(Policy):
    """Another policy, choosing from `self.recent`. What that policy stores on itself is not forgotten."""

    tally_type = RecentTally

    def __init__(self, policy: Any) -> None:
        if isinstance(policy, Forgetful):
            raise TypeError(f"{policy.label} forgets already: use either a discount or a window.")
        self.policy, self.batched = as_policy(policy), is_batched(policy)

    @abstractmethod
    def remember(self, arm: Any, reward: Any) -> None:
        """Bring `self.recent` up to date."""

    def start(self, tally: Tally) -> None:
        self.recent, self.has_looked = self.tally_type(tally.arms, *tally.shape), False
        self.recent.propensities = tally.propensities
        self.policy.start(self.recent)

    def choose(self, tally: Tally, rng: Generator) -> Any:
        self.recent.context, self.recent.pending = tally.context, tally.pending
        looks, choice = self.recent.looks, self.policy.choose(self.recent, rng)
        was_opening = tally.t == tally.arms + 1  # looks at untried arms so far prove nothing
        self.has_looked = (self.has_looked and not was_opening) or self.recent.looks > looks
        return choice

    def observe(self, arm: Any, reward: Any) -> None:
        self.remember(arm, reward)
        self.policy.observe(arm, reward)

    def after_run(self) -> None:
        """Refuse to pass off a policy that learns only from its own notes as one that forgot."""
        if takes_notes(self.policy) and not self.has_looked:
            raise ValueError(
                f"{type(self).__name__} can only make the tally forget, but {self.policy.label} never reads "
                f"tally.means or tally.totals: use those, or do the forgetting in its observe method."
            )


class Discounted(Forgetful):
    """`policy`, with a reward that is k rounds old counting as `gamma`ᵏ of a pull (lesson 12).

    >>> Discounted(bl.GaussianThompson(sd=2), gamma=0.99)
    <Gaussian Thompson (sd 2), discount 0.99>
    """

    def __init__(self, policy: Any, gamma: float) -> None:
        super().__init__(policy)
        self.gamma = positive_number("gamma", gamma, most=1)

    def remember(self, arm: Any, reward: Any) -> None:
        self.recent.fade(self.gamma)
        self.recent.record(arm, reward)

    @property
    def label(self) -> str:
        return f"{self.policy.label}, discount {self.gamma:g}"


class SlidingWindow(Forgetful):
    """`policy`, seeing only the last `window` rounds (lesson 12).

    >>> SlidingWindow(bl.UCB(scale=4), window=50)
    <UCB (scale 4), window 50>
    """

    tally_type = WindowTally
    recent: WindowTally

    def __init__(self, policy: Any, window: int) -> None:
        super().__init__(policy)
        self.window = whole("window", window)

    def start(self, tally: Tally) -> None:
        super().start(tally)
        self.rounds: deque[tuple[Any, Any]] = deque()

    def remember(self, arm: Any, reward: Any) -> None:
        self.recent.record(arm, reward)
        self.rounds.append((np.copy(arm), np.copy(reward)))
        if len(self.rounds) > self.window:
            self.recent.drop(*self.rounds.popleft())

    @property
    def label(self) -> str:
        return f"{self.policy.label}, window {self.window:,}"
