"""The problems: what each arm pays when it is pulled. Start at `GaussianBandit`, and then come back up."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._engine.tables import Table
from ._engine.validation import Floats, brief, numbers, one_per_arm, same_order, whole

MAX_ARMS = 100_000


class Bandit(ABC):
    """A set of arms with hidden mean rewards.

    A reward is made in two steps. First the round's noise, its `luck`, is drawn, without knowing which arm
    will be pulled. Then `reward` works out what the chosen arm pays with that luck. That is how two policies
    can face exactly the same noise. A new kind of bandit defines those two methods.

    `means` has one number for each arm, or one such row for each run to give every run its own problem.

    >>> class Dice(Bandit):
    ...     def luck(self, rng, shape):
    ...         return rng.integers(1, 7, shape)
    ...     def reward(self, arm, luck, t):
    ...         return self.of_arm(self.means, arm) + luck - 3.5
    >>> Dice([3.5, 4.5]).gaps
    array([1., 0.])
    """

    choice_shape: tuple[int, ...] = ()  # one arm a round, unless this is a SetBandit (lesson 13)

    def __init__(self, means: ArrayLike, names: Sequence[str] | None = None) -> None:
        self.means = numbers("means", means)
        if self.means.ndim not in (1, 2) or self.means.size == 0:
            raise ValueError(
                f"means must list one number for each arm, or one such row for each run, not {brief(means)}."
            )
        self.arms = whole("The number of arms", self.means.shape[-1], most=MAX_ARMS)
        if names is None:
            names = [f"arm {arm}" for arm in range(self.arms)]
        if isinstance(names, str) or len(names) != self.arms:
            raise ValueError(
                f"names must list one name for each of the {self.arms} arms, not {brief(names)}."
            )
        self.names = [str(name) for name in names]

    @property
    def gaps(self) -> Floats:
        """How far each arm's mean is below the best."""
        return self.means.max(axis=-1, keepdims=True) - self.means

    @abstractmethod
    def luck(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Any:
        """Everything random about the rounds: an array whose leading axes are `shape`."""

    @abstractmethod
    def reward(self, arm: Any, luck: Any, t: int) -> Any:
        """What `arm` pays in round `t`. Arm and luck are single values, or have one entry a run."""

    def gap(self, arm: Any, luck: Any, t: Any) -> Floats:
        """The entry of `gaps` for the arm that was pulled. A run's (pseudo-)regret is the sum of these.

        A bandit whose means change (lessons 10 and 12) defines its own. It is asked about many rounds at
        once: `arm` has shape (rounds, runs), and `t` (rounds, 1).
        """
        return self.of_arm(self.gaps, arm)

    def share_best(self, arm: Any, gaps: Floats) -> Floats:
        """1 where a best arm was pulled, and 0 elsewhere. A batch of pulls (lesson 11) gives a share."""
        return (gaps == 0).astype(float)

    def context(self, luck: Any, t: int) -> Any:
        """What the policy is shown, as `tally.context`, before it chooses in round `t` (lesson 10)."""
        return None

    def of_arm(self, values: Floats, arm: Any) -> Any:
        """`values[arm]`, where `values` may have a row for each run."""
        if values.ndim == 2:
            return values[np.arange(len(values)), arm]
        return values.item(arm) if type(arm) is int else values.take(arm)  # the quick forms of [arm]

    def for_runs(self, runs: int | slice) -> Self:
        """The bandit that one run faces, or a slice of the runs, where each has its own problem.

        Every array that is shaped like `means` keeps only the rows of those runs.
        """
        if self.means.ndim == 1:
            return self
        part = copy.copy(self)
        for name, values in vars(self).items():
            if isinstance(values, np.ndarray) and values.shape == self.means.shape:
                setattr(part, name, values[runs])
        return part

    def pull(self, arm: int, rng: np.random.Generator, t: int = 1) -> float:
        """Pull one arm once, by hand."""
        if self.means.ndim > 1:
            raise ValueError("This bandit holds one problem for each run, so only bl.simulate can pull it.")
        arm = whole("arm", arm, least=0, most=self.arms - 1)
        return float(self.reward(arm, self.luck(rng, (1,))[0], t))

    def _columns(self) -> dict[str, Any]:
        return {"arm": self.names, "mean": self.means}

    def __repr__(self) -> str:
        problems = f", {len(self.means):,} problems" if self.means.ndim > 1 else ""
        return f"<{type(self).__name__} with {self.arms} arms{problems}>"

    def _repr_markdown_(self) -> str | None:
        return Table(self._columns())._repr_markdown_() if self.means.ndim == 1 and self.arms <= 20 else None


class GaussianBandit(Bandit):
    """Each arm pays a normally distributed reward. `sds` is one number, or one for each arm.

    >>> GaussianBandit(means=[8, 6], sds=[0, 2]).pull(0, np.random.default_rng(0))
    8.0
    """

    def __init__(self, means: ArrayLike, sds: ArrayLike, names: Sequence[str] | None = None) -> None:
        super().__init__(means, names)
        same_order("means and sds", means, sds)
        spread = numbers("sds", sds, least=0)
        one_per_arm("sds", spread, self.arms)
        if spread.ndim > 1 and spread.shape != self.means.shape:
            raise ValueError(f"sds has shape {spread.shape}, but means has shape {self.means.shape}.")
        self.sds = np.full(self.arms, spread) if spread.ndim == 0 else spread

    def luck(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return rng.standard_normal(shape)

    def reward(self, arm: Any, luck: Any, t: int) -> Any:
        return self.of_arm(self.means, arm) + self.of_arm(self.sds, arm) * luck

    def _columns(self) -> dict[str, Any]:
        return super()._columns() | {"standard deviation": self.sds}


class BernoulliBandit(Bandit):
    """Each arm pays 1 with probability equal to its mean, and 0 otherwise.

    >>> BernoulliBandit([0.3, 1.0]).pull(1, np.random.default_rng(0))
    1.0
    """

    def __init__(self, means: ArrayLike, names: Sequence[str] | None = None) -> None:
        super().__init__(numbers("means", means, least=0, most=1), names)

    def luck(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return rng.random(shape)

    def reward(self, arm: Any, luck: Any, t: int) -> Any:
        return np.float64(self.of_arm(self.means, arm) > luck)


def restaurants() -> GaussianBandit:
    """The spy's three restaurants, from lesson 00. Scores are not clipped.

    >>> restaurants().means
    array([8., 6., 9.])
    """
    return GaussianBandit([8, 6, 9], [1, 2, 1.5], names=["Italian", "Chinese", "Mexican"])


def casino(means: ArrayLike = (0.2, 0.5, 0.75)) -> BernoulliBandit:
    """The slot machines of lesson 05, named machine 0, machine 1 and so on.

    >>> casino([0.4, 0.6]).names
    ['machine 0', 'machine 1']
    """
    machines = BernoulliBandit(means)
    machines.names = [f"machine {arm}" for arm in range(machines.arms)]
    return machines
