"""What a policy has seen so far."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._engine.storage import Storage
from ._engine.validation import Floats, numbers, whole


class Tally:
    """The running counts that a policy chooses from.

    t        the number of the round being chosen, from 1
    arms     how many arms there are
    pulls    how many rewards each arm has paid so far
    totals   the sum of those rewards
    means    their average, which is NaN for an arm that has not been tried
    context  what the bandit shows before this round's choice (lesson 10), or None
    pending  each arm's pulls that still await their rewards (lesson 11), or 0
    shape    the shape of one choice: () for one run, and (runs,) for many at once

    The arrays are read-only. With many runs at once they have a row for each, so the last axis is the arms.

    >>> tally = Tally(arms=3)
    >>> tally.record(arm=0, reward=8.0)
    >>> tally.record(arm=0, reward=7.0)
    >>> tally
    Tally(t=3, pulls=[2. 0. 0.], means=[7.5 nan nan])
    """

    def __init__(self, arms: int, runs: int | None = None) -> None:
        self.t = 1
        self.arms = whole("arms", arms)
        self.shape: tuple[int, ...] = () if runs is None else (runs,)
        self.context: Any = None
        self.pending: Any = 0
        self.propensities: list[Floats] | None = None  # what `log` has noted, if a history is being kept
        self._storage = Storage(self.arms, runs)

    @classmethod
    def of(cls, pulls: ArrayLike, means: ArrayLike, runs: int | None = None) -> Tally:
        """The tally of a run in which each arm has had these pulls and averaged these rewards.

        >>> Tally.of(pulls=[4, 1], means=[8.5, 6]).totals
        array([34.,  6.])
        """
        counts, averages = numbers("pulls", pulls, least=0), numbers("means", means)
        if counts.ndim != 1 or counts.shape != averages.shape:
            raise ValueError("pulls and means must be two lists with one number for each arm.")
        tally = cls(len(counts), runs)
        tally._storage.fill(counts, counts * averages, averages)
        tally.t = round(counts.sum()) + 1
        return tally

    def record(self, arm: Any, reward: Any) -> None:
        """In each run, do `pulls[arm] += 1` and `totals[arm] += reward`, and move on to the next round."""
        pulls, totals, means = self._storage.cells  # the three arrays, flattened and open for writing
        cell = self._storage.cell_of(arm)  # `arm` itself for one run, and a place in each row for many
        pulls[cell] = count = pulls[cell] + 1.0
        totals[cell] = total = totals[cell] + reward
        means[cell] = total / count
        self.t += 1

    def add(self, pulls: ArrayLike, totals: ArrayLike) -> None:
        """Count several rewards at once: for each arm, how many there are and their sum."""
        self._storage.fill(self.pulls + np.asarray(pulls), self.totals + np.asarray(totals))

    def discount(self, factor: ArrayLike) -> None:
        """Multiply the pulls and totals by `factor`, which leaves the means as they were (lesson 12)."""
        self._storage.scale(factor)

    def log(self, propensity: ArrayLike) -> None:
        """Write down the probability with which this round's arm was chosen (lesson 14)."""
        if np.size(propensity) != 1 and np.shape(propensity) != self.shape:
            raise ValueError("tally.log takes one number a run: the probability of the arm that was chosen.")
        if self.propensities is not None:
            self.propensities.append(np.full(self.shape, propensity, dtype=float))

    @property
    def pulls(self) -> Floats:
        return self._storage.pulls

    @property
    def totals(self) -> Floats:
        return self._storage.totals

    @property
    def means(self) -> Floats:
        return self._storage.means

    @property
    def root_pulls(self) -> Floats:
        """√pulls, which is what the standard error of a mean is divided by."""
        return np.sqrt(self.pulls)

    @property
    def chosen(self) -> Floats:
        """How often each arm has been chosen, whether or not its rewards have arrived."""
        return self.pulls + self.pending

    @property
    def all_tried(self) -> bool:
        """Whether every arm has paid at least once, in every run."""
        return self._storage.all_tried()

    def estimates(self, untried: float | None) -> Floats:
        """The means, with the score `untried` for the arms that have none yet."""
        if untried is None or self.all_tried:
            return self.means
        return np.where(self.pulls == 0, untried, self.means)

    def __repr__(self) -> str:
        return f"Tally(t={self.t}, pulls={self.pulls}, means={self.means.round(3)})"
