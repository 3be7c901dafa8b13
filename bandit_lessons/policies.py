"""The policies of Part I. Read each `choose` first: it is the rule as the lesson states it.

Three helpers recur:

argmax(scores, rng)  the arm with the highest score, with ties broken at random. Given a row of scores for
                     each run, as in [[1, 5], [4, 2]], it gives an arm for each: [1, 0].
@untried_first       pull each arm once before using the rule, unless the policy's `tries_first` is False
@batched             a promise that the rule also works on a tally with a row for each run, so that one copy
                     can play all the runs at once. Any other policy, even a subclass, plays one at a time.

In a batched rule, a draw of size `tally.shape` is one number for each run, and `np.where` is each run's `if`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ._engine.choosing import argmax, batched, is_batched, untried_first
from ._engine.contract import methods_of, name_of
from ._engine.validation import (
    Floats,
    number,
    one_per_arm,
    positive,
    require_wins_and_losses,
    same_order,
    whole,
)
from .tally import Tally


class Policy(ABC):
    """A rule for choosing arms. Only `choose` is required, and a plain function will do instead.

    The simulator works on a copy, so whatever a policy stores on `self` lasts for one run.

    >>> class TakeTurns(Policy):
    ...     def choose(self, tally, rng):
    ...         return tally.t % tally.arms
    >>> bl.simulate(TakeTurns(), bl.casino(), horizon=6, runs=1).pulls
    array([[2, 2, 2]])
    """

    def start(self, tally: Tally) -> None:  # noqa: B027
        """Get ready for a run. The empty tally says how many arms there are."""

    @abstractmethod
    def choose(self, tally: Tally, rng: Generator) -> Any:
        """The arm to pull in round `tally.t`."""

    def observe(self, arm: Any, reward: Any) -> None:
        """Take note of a reward. Most policies need no notes, as the tally has already counted it."""
        self.check_reward(reward)

    def check_reward(self, reward: Any) -> None:  # noqa: B027
        """Raise an error if the policy cannot make sense of such a reward."""

    @property
    def label(self) -> str:
        """What tables and figures call this policy."""
        return type(self).__name__

    def __repr__(self) -> str:
        return f"<{self.label}>"

    def __init_subclass__(cls) -> None:
        # Python calls this for each new subclass, which should not go under its parent's label.
        if "label" not in vars(cls):
            cls.label = cls.__name__  # type: ignore[assignment]


@batched
class EqualExploration(Policy):
    """Pull whichever arm has had the fewest pulls, and ignore the rewards (lesson 01).

    >>> EqualExploration().choose(Tally.of(pulls=[3, 2, 3], means=[8, 6, 9]), rng)
    1
    """

    label = "equal exploration"

    def choose(self, tally: Tally, rng: Generator) -> Any:
        return argmax(-tally.chosen, rng)


@batched
class ExploreThenCommit(Policy):
    """Pull each arm `pulls_per_arm` times, then stay with the best average for good (lesson 01).

    >>> ExploreThenCommit(3).choose(Tally.of(pulls=[3, 3, 3], means=[8, 6, 9]), rng)
    2
    """

    def __init__(self, pulls_per_arm: int) -> None:
        self.pulls_per_arm = whole("pulls_per_arm", pulls_per_arm)
        self.favourite: Any = None

    def start(self, tally: Tally) -> None:
        self.favourite = None

    def choose(self, tally: Tally, rng: Generator) -> Any:
        if self.favourite is None:
            if tally.pulls.min() < self.pulls_per_arm:
                return argmax(-tally.chosen, rng)
            self.favourite = argmax(tally.means, rng)
        return self.favourite

    @property
    def label(self) -> str:
        return f"explore-then-commit (m = {self.pulls_per_arm})"


@batched
class EpsilonGreedy(Policy):
    """With probability ε pull any arm at random, and otherwise the best average so far (lesson 02).

    `epsilon` is a number, or a function of the round t. Every arm is tried first, unless `untried`
    gives the score that an untried arm should have instead.

    >>> print(EpsilonGreedy(0).choose(Tally.of(pulls=[5, 1, 1], means=[8, 6, 7]), rng))
    0
    """

    def __init__(self, epsilon: float | Callable[[int], float], untried: float | None = None) -> None:
        self.epsilon = epsilon if callable(epsilon) else number("epsilon", epsilon, 0, 1)
        self.untried = None if untried is None else number("untried", untried)
        self.tries_first = untried is None  # False switches off @untried_first

    def epsilon_at(self, t: int) -> float:
        return number(f"epsilon({t})", self.epsilon(t), 0, 1) if callable(self.epsilon) else self.epsilon

    @untried_first
    def choose(self, tally: Tally, rng: Generator) -> Any:
        greedy = argmax(tally.estimates(self.untried), rng)
        any_arm = rng.integers(tally.arms, size=tally.shape)
        explore = rng.random(tally.shape) < self.epsilon_at(tally.t)
        return np.where(explore, any_arm, greedy)

    @property
    def label(self) -> str:
        notes = [] if self.untried is None else [f"untried = {self.untried:g}"]
        if self.epsilon == 0:
            return f"greedy ({notes[0]})" if notes else "greedy"
        epsilon = "changing ε" if callable(self.epsilon) else f"ε = {self.epsilon:g}"
        return f"ε-greedy ({', '.join([epsilon, *notes])})"


@batched
class UCB(Policy):
    """Pull the arm with the highest mean + scale × √(2 ln t / n), after trying each once (lesson 04).

    `scale` is the width of the rewards' range or, for normal rewards, twice the largest sd.

    >>> UCB(scale=1).index(Tally.of(pulls=[10, 89], means=[0.5, 0.9])).round(2)
    array([1.46, 1.22])
    """

    def __init__(self, scale: float | None = None) -> None:
        if scale is None:
            raise TypeError(
                "UCB needs the size of the rewards: pass scale=1 if they lie between 0 and 1, "
                "and otherwise their range or twice their largest standard deviation."
            )
        self.scale = number("scale", scale, least=0)

    def index(self, tally: Tally) -> Floats:
        return tally.means + self.scale * np.sqrt(2 * np.log(tally.t) / tally.pulls)

    @untried_first
    def choose(self, tally: Tally, rng: Generator) -> Any:
        return argmax(self.index(tally), rng)

    @property
    def label(self) -> str:
        return f"UCB (scale {self.scale:g})"


@batched
class BetaThompson(Policy):
    """Sample each arm's Beta posterior, and pull the arm with the largest sample (lesson 06).

    The prior is Beta(a, b), where each of a and b is one number or one for each arm.

    >>> BetaThompson().posterior(Tally.of(pulls=[10, 2], means=[0.9, 0]))
    (array([10.,  1.]), array([2., 3.]))
    """

    def __init__(self, a: ArrayLike = 1, b: ArrayLike = 1) -> None:
        same_order("a and b", a, b)
        self.a, self.b = positive("a", a), positive("b", b)

    def start(self, tally: Tally) -> None:
        one_per_arm("a", self.a, tally.arms)
        one_per_arm("b", self.b, tally.arms)

    def posterior(self, tally: Tally) -> tuple[Floats, Floats]:
        wins, losses = tally.totals, tally.pulls - tally.totals
        return self.a + wins, self.b + losses

    def choose(self, tally: Tally, rng: Generator) -> Any:
        a, b = self.posterior(tally)
        return argmax(rng.beta(a, b), rng)

    def check_reward(self, reward: Any) -> None:
        require_wins_and_losses("A Beta posterior", reward, "for scores, use bl.GaussianThompson")

    @property
    def label(self) -> str:
        if self.a.ndim or self.b.ndim:
            return "Beta Thompson (a prior for each arm)"
        return "Beta Thompson" + ("" if self.a == self.b == 1 else f" (prior {self.a:g}, {self.b:g})")


@batched
class GaussianThompson(Policy):
    """Sample each arm's Normal posterior, and pull the arm with the largest sample (lesson 06).

    `sd` is the rewards' standard deviation: one number, or one for each arm. The prior is flat, so
    every arm is tried first, unless both `prior_mean` and `prior_sd` are given.

    >>> GaussianThompson(sd=2).posterior(Tally.of(pulls=[16, 1], means=[8, 6]))
    (array([8., 6.]), array([0.5, 2. ]))
    """

    def __init__(
        self, sd: ArrayLike | None = None, prior_mean: float | None = None, prior_sd: float | None = None
    ) -> None:
        if sd is None:
            raise TypeError("GaussianThompson needs the rewards' standard deviation: pass it as, say, sd=2.")
        if (prior_mean is None) != (prior_sd is None):
            raise TypeError("Give both prior_mean and prior_sd, or neither for a flat prior.")
        self.sd = positive("sd", sd)
        self.tries_first = prior_sd is None  # False switches off @untried_first
        self.prior_mean = 0.0 if prior_mean is None else number("prior_mean", prior_mean)
        # The prior is worth this many pulls that each paid prior_mean.
        self.prior_pulls = 0.0 if prior_sd is None else (self.sd / positive("prior_sd", prior_sd)) ** 2

    def start(self, tally: Tally) -> None:
        one_per_arm("sd", self.sd, tally.arms)

    def posterior(self, tally: Tally) -> tuple[Floats, Floats]:
        pulls = self.prior_pulls + tally.pulls
        mean = (self.prior_pulls * self.prior_mean + tally.totals) / pulls
        return mean, self.sd / np.sqrt(pulls)

    @untried_first
    def choose(self, tally: Tally, rng: Generator) -> Any:
        mean, sd = self.posterior(tally)
        samples = mean + sd * rng.standard_normal(mean.shape)
        return argmax(samples, rng)

    @property
    def label(self) -> str:
        sd = "an sd for each arm" if self.sd.ndim else f"sd {self.sd:g}"
        return f"Gaussian Thompson ({sd}{'' if self.tries_first else f', prior mean {self.prior_mean:g}'})"


class Adapter(Policy):
    """A plain function or object, with a `start` and an `observe` that do nothing if it has none."""

    def __init__(self, rule: Any) -> None:
        self.rule, self.batched = rule, is_batched(rule)
        self.methods = methods_of(rule)

    def start(self, tally: Tally) -> None:
        if "start" in self.methods:
            self.methods["start"](tally)

    def choose(self, tally: Tally, rng: Generator) -> Any:
        return self.methods["choose"](tally, rng)

    def observe(self, arm: Any, reward: Any) -> None:
        if "observe" in self.methods:
            self.methods["observe"](arm, reward)

    @property
    def label(self) -> str:
        return name_of(self.rule)


def as_policy(rule: Any) -> Policy:
    """A function of (tally, rng), or any object with such a `choose` method, as a `Policy`.

    >>> def always_first(tally, rng):
    ...     return 0
    >>> as_policy(always_first)
    <always_first>
    """
    adapter = Adapter(rule)  # which refuses anything that cannot be played
    return rule if isinstance(rule, Policy) else adapter
