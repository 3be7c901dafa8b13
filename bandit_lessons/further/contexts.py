"""Bandits whose best arm depends on the occasion (lesson 10)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from .._engine.validation import Floats, number, numbers
from ..bandits import Bandit


class ContextualBandit(Bandit):
    """Each round, one row of a table of occasions is drawn, uniformly and with replacement.

    The policy is shown that row of `contexts`, and the arm it pulls pays its entry in that row of
    `means`, plus normal noise. Regret is measured against the best arm *for the occasion*. The
    attribute `means` holds each arm's average over the occasions, and `means_by_context` the table.

    >>> town = ContextualBandit(contexts=[[1, -1], [1, 1]], means=[[9, 6], [5, 8]], sd=1)
    >>> town.means
    array([7., 7.])
    """

    def __init__(
        self, contexts: ArrayLike, means: ArrayLike, sd: float, names: Sequence[str] | None = None
    ) -> None:
        self.contexts, table = numbers("contexts", contexts), numbers("means", means)
        if not (self.contexts.ndim == table.ndim == 2 and len(self.contexts) == len(table) > 0):
            raise ValueError(
                f"contexts and means must be tables with one row for each occasion, but their shapes are "
                f"{self.contexts.shape} and {table.shape}."
            )
        super().__init__(table.mean(axis=0), names)
        self.means_by_context, self.sd = table, number("sd", sd, least=0)
        self._gaps_by_context = table.max(axis=1, keepdims=True) - table

    def luck(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        # A single draw supplies the occasion and the noise, so a stream read in pieces gives the same luck.
        uniform = rng.random((*shape, 2))
        return np.stack([uniform[..., 0] * len(self.contexts), ndtri(uniform[..., 1])], axis=-1)

    @staticmethod
    def _occasion(luck: Floats) -> Any:
        return luck[..., 0].astype(np.intp)

    def context(self, luck: Floats, t: int) -> Floats:
        return self.contexts.take(self._occasion(luck), axis=0)

    def reward(self, arm: Any, luck: Floats, t: int) -> Any:
        return self.means_by_context[self._occasion(luck), arm] + self.sd * luck[..., 1]

    def gap(self, arm: Any, luck: Floats, t: Any) -> Floats:
        return self._gaps_by_context[self._occasion(luck), arm]
