"""Policies that fit a linear model of the context to each arm (lesson 10)."""

from typing import Any

import numpy as np
from numpy.random import Generator

from .._engine.choosing import argmax, batched
from .._engine.validation import Floats, number, positive, positive_number, whole
from ..policies import Policy
from ..tally import Tally

MAX_CELLS = 50_000_000  # runs × arms × d²
MAX_CONTEXT = 1e6  # beyond this, rounding swamps the updates of V⁻¹


class Ridge:
    """A ridge regression for each arm of each run, updated one observation at a time.

    weights   the estimates ŵ, of shape (*shape, arms, d)
    inverse   the matrices V⁻¹, of shape (*shape, arms, d, d)

    >>> model = Ridge(arms=1, d=2)
    >>> model.update(0, z=np.array([1.0, 0.0]), y=6.0)
    >>> model.weights
    array([[3., 0.]])
    """

    def __init__(self, arms: int, d: int, ridge: float = 1.0, shape: tuple[int, ...] = ()) -> None:
        whole("runs × arms × (length of the context)²", np.prod(shape) * arms * d * d, most=MAX_CELLS)
        self.weights = np.zeros((*shape, arms, d))
        self.inverse = np.tile(np.eye(d) / positive("ridge", ridge), (*shape, arms, 1, 1))
        self._run_starts = arms * np.arange(np.prod(shape, dtype=int)).reshape(shape)

    def predict(self, z: Floats) -> tuple[Floats, Floats]:
        """For each arm, the prediction z · ŵ and its width √(z · V⁻¹ z)."""
        variance = np.einsum("...kij,...ij->...k", self.inverse, z[..., :, None] * z[..., None, :])
        return np.einsum("...ki,...i->...k", self.weights, z), np.sqrt(np.maximum(variance, 0))

    def update(self, arm: Any, z: Floats, y: Any) -> None:
        """Add the observation (z, y) to one arm's regression, by the Sherman–Morrison formula."""
        pulled, d = self._run_starts + arm, self.weights.shape[-1]
        weights, inverses = self.weights.reshape(-1, d), self.inverse.reshape(-1, d, d)
        w, inverse = weights.take(pulled, axis=0), inverses.take(pulled, axis=0)
        direction = np.einsum("...ij,...j->...i", inverse, z)
        step = direction / (1 + np.einsum("...i,...i", z, direction))[..., None]
        weights[pulled] = w + step * (y - np.einsum("...i,...i", z, w))[..., None]
        inverses[pulled] = inverse - np.einsum("...i,...j->...ij", step, direction)


class LinearPolicy(Policy):
    """What the linear policies share: a `Ridge` that is fitted to each reward minus `baseline`."""

    model: Ridge

    def __init__(self, baseline: float | None, ridge: float) -> None:
        if baseline is None:
            raise TypeError(
                f"{type(self).__name__} needs a typical reward, which is what it expects of an untried "
                f"arm: pass it as, say, baseline=7 at the restaurants."
            )
        self.baseline, self.ridge = number("baseline", baseline), positive_number("ridge", ridge)
        self.context: Any = None  # the latest one, which the next reward belongs to

    def start(self, tally: Tally) -> None:
        self.context = None

    def predict(self, tally: Tally) -> tuple[Floats, Floats]:
        """Each arm's predicted reward in this round's context, and its width."""
        if tally.context is None:
            raise ValueError(f"{self.label} needs a context, so play it on a bl.ContextualBandit.")
        if self.context is None:
            if abs(tally.context).max() > MAX_CONTEXT * np.sqrt(self.ridge):
                raise ValueError(f"{self.label} needs smaller contexts: centre each feature, and rescale it.")
            self.model = Ridge(tally.arms, tally.context.shape[-1], self.ridge, tally.shape)
        self.context = tally.context
        above_baseline, width = self.model.predict(tally.context)
        return self.baseline + above_baseline, width

    def observe(self, arm: Any, reward: Any) -> None:
        self.model.update(arm, self.context, reward - self.baseline)


@batched
class LinUCB(LinearPolicy):
    """Pull the arm with the highest prediction + α × width (lesson 10).

    Twice the rewards' sd is a reasonable `alpha`, and 0 is greedy. `baseline` is a typical reward.

    >>> town = bl.ContextualBandit(contexts=[[1, -1], [1, 1]], means=[[9, 6], [5, 8]], sd=1)
    >>> print(bl.simulate(LinUCB(alpha=2, baseline=7), town, horizon=100).best_arm_curve.mean[-1] > 0.9)
    True
    """

    def __init__(self, alpha: float, baseline: float | None = None, ridge: float = 1.0) -> None:
        super().__init__(baseline, ridge)
        self.alpha = number("alpha", alpha, least=0)

    def choose(self, tally: Tally, rng: Generator) -> Any:
        prediction, width = self.predict(tally)
        return argmax(prediction + self.alpha * width, rng)

    @property
    def label(self) -> str:
        return f"LinUCB (α = {self.alpha:g})" if self.alpha else "linear greedy"


@batched
class LinearThompson(LinearPolicy):
    """Sample each arm's mean from N(prediction, (sd × width)²), and pull the largest (lesson 10).

    `sd` is the rewards' standard deviation, and `baseline` a typical reward.

    >>> town = bl.ContextualBandit(contexts=[[1, -1], [1, 1]], means=[[9, 6], [5, 8]], sd=1)
    >>> print(bl.simulate(LinearThompson(sd=1, baseline=7), town, horizon=100).best_arm_curve.mean[-1] > 0.9)
    True
    """

    def __init__(self, sd: float, baseline: float | None = None, ridge: float = 1.0) -> None:
        super().__init__(baseline, ridge)
        self.sd = positive_number("sd", sd)

    def choose(self, tally: Tally, rng: Generator) -> Any:
        prediction, width = self.predict(tally)
        return argmax(rng.normal(prediction, self.sd * width), rng)

    @property
    def label(self) -> str:
        return f"linear Thompson (sd {self.sd:g})"
