"""Bandits whose means change from round to round (lesson 12)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._engine.validation import Floats, numbers, one_per_arm, whole
from ..bandits import Bandit


class DriftingBandit(Bandit):
    """In round t the arms' means are row t − 1 of `schedule`, which has shape (rounds, arms).

    Rewards are normal with these `sds`, or wins and losses if none are given. With `sds=0` the schedule
    is the rewards themselves, as an adversary might write them in advance.

    A result's regret is measured against the best arm *of each round*. Subtract `value_of_switching` to
    measure it against the best fixed arm. `means` holds each arm's average over the schedule.

    >>> DriftingBandit([[9, 6], [9, 6], [5, 8]], sds=1).value_of_switching(horizon=3)
    3.0
    """

    def __init__(
        self, schedule: ArrayLike, sds: ArrayLike | None = None, names: Sequence[str] | None = None
    ) -> None:
        self.schedule = numbers("schedule", schedule, *((0, 1) if sds is None else ()))
        if self.schedule.ndim != 2 or self.schedule.size == 0:
            raise ValueError(
                f"schedule must have a row for each round and a column for each arm, "
                f"not shape {self.schedule.shape}."
            )
        super().__init__(self.schedule.mean(axis=0), names)
        self.sds = None
        if sds is not None:
            spread = numbers("sds", sds, least=0).squeeze()
            one_per_arm("sds", spread, self.arms)
            self.sds = np.full(self.arms, spread)
        self._best = self.schedule.max(axis=1)

    def luck(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return rng.random(shape) if self.sds is None else rng.standard_normal(shape)

    def reward(self, arm: Any, luck: Any, t: int) -> Any:
        if not 1 <= t <= len(self.schedule):
            raise ValueError(
                f"This bandit's schedule covers rounds 1 to {len(self.schedule):,}, so it cannot play round "
                f"{t:,}: shorten the horizon or lengthen the schedule."
            )
        mean = self.schedule[t - 1][arm]
        return np.float64(mean > luck) if self.sds is None else mean + self.sds[arm] * luck

    def gap(self, arm: Any, luck: Any, t: Any) -> Floats:
        return self._best[t - 1] - self.schedule[t - 1, arm]

    def value_of_switching(self, horizon: int) -> float:
        """How much more the best arm of each round pays than the best fixed arm, over these rounds."""
        horizon = whole("horizon", horizon, most=len(self.schedule))
        return float(self._best[:horizon].sum() - self.schedule[:horizon].sum(axis=0).max())

    def _columns(self) -> dict[str, Any]:
        return {"arm": self.names, "first mean": self.schedule[0], "last mean": self.schedule[-1]}
