"""The counts from one experiment, period by period."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._engine.tables import Table
from .._engine.validation import Floats, brief, numbers, same_order
from ..posteriors import Beta
from .wording import figure

MAX_PULLS, MAX_AMOUNT = 1e15, 1e30  # a float holds every whole number up to the first
FEW = 10  # successes


class Sums(NamedTuple):
    """How many rewards there were, their sum, and the sum of their squares. Each is (periods, arms)."""

    pulls: Floats
    totals: Floats
    squares: Floats


class Experiment:
    """Pulls and successes: one number for each arm, or one such row for each period in time order.

    For amounts, give their totals in place of successes, and the sums of their `squares`.

    >>> week = Experiment(["old", "new"], pulls=[[900, 100], [500, 500]], successes=[[27, 2], [30, 28]])
    >>> week.periods, week.pulls.tolist()
    (2, [1400, 600])

    `read_experiment` also sets `days`, when each period starts; `crossed`, the number of people who saw
    several arms; and the logged `propensities` of shape (periods, arms), by which it then weights `sums`.
    """

    def __init__(
        self,
        names: Sequence[str],
        pulls: ArrayLike,
        successes: ArrayLike,
        source: str = "counts given by hand",
        *,
        squares: ArrayLike | None = None,
    ) -> None:
        self.names, self.source, self.amounts = [str(name) for name in names], source, squares is not None
        if isinstance(names, str) or not 2 <= len(self.names) == len(set(self.names)):
            raise ValueError(f"names must list two or more different arms, not {brief(names)}.")
        same_order("The counts", pulls, successes, squares)
        tried, won = np.atleast_2d(
            numbers("pulls", pulls, 0, MAX_PULLS), numbers("successes", successes, -MAX_AMOUNT, MAX_AMOUNT)
        )
        squared = won if squares is None else np.atleast_2d(numbers("squares", squares, 0, MAX_AMOUNT**2))
        if not tried.shape == won.shape == squared.shape == (len(tried), len(self.names)):
            raise ValueError(f"pulls and successes must each give {len(self.names)} counts, one an arm.")
        if (tried % 1).any() or (not self.amounts and ((won % 1).any() or (won != won.clip(0, tried)).any())):
            raise ValueError("pulls and successes must be whole counts, with no more successes than pulls.")
        if (won**2 > 1.001 * tried * squared).any():
            raise ValueError("The squares are too small for their totals: square each amount, and then add.")
        if not (tried.sum(axis=0).all() and tried.sum(axis=1).all()):
            raise ValueError("Every arm, and every period, needs at least one pull.")
        self.sums, self.periods, self.arms = Sums(tried, won, squared), len(tried), len(self.names)
        self.period_pulls, self.totals = tried.astype(np.int64), won.sum(axis=0)
        self.period_successes = won if self.amounts else won.astype(np.int64)
        self.pulls, self.successes = self.period_pulls.sum(axis=0), self.period_successes.sum(axis=0)
        self.days: Floats | None = None
        self.crossed: int | None = None
        self.propensities: Floats | None = None

        # The scale is the size of a typical reward, against which a difference is large or small.
        size, self.mean = tried.sum(), won.sum() / tried.sum()
        variance = max(squared.sum() / size - self.mean**2, 0)
        self.sd = np.sqrt(variance) or 1 / np.sqrt(size)
        if self.amounts:
            self.scale = np.clip(abs(self.mean), self.sd / 20, self.sd)
        else:
            self.scale = max(min(self.mean, 1 - self.mean), 1 / size)
        # For a low rate, this is the number of successes that an average arm would get from so many pulls.
        self.thin = (self.pulls * (self.scale / self.sd) ** 2 < FEW) | (variance == 0)
        self.stray = self.thin & (self.pulls < self.pulls.mean() / 20)

    def posterior(self, a: ArrayLike = 1, b: ArrayLike = 1) -> Beta:
        """Lesson 05's belief about each rate, from the totals and a Beta(a, b) prior. It ignores periods."""
        if self.amounts:
            raise ValueError("A Beta posterior is for yes-or-no outcomes: use bl.fair_belief(experiment).")
        prior = Beta(a, b)
        return Beta(prior.a + self.successes, prior.b + self.pulls - self.successes)

    def named(self, which: Iterable[Any]) -> list[str]:
        """The names of the arms for which `which` is true."""
        return [name for name, wanted in zip(self.names, which) if wanted]

    def written(self, mean: float) -> str:
        """A rate or an average amount, to the precision that the data deserve."""
        return figure(mean, self.sd / np.sqrt(self.pulls.max()), percent=not self.amounts)

    def _table(self) -> Table:
        total, mean = ("total", "average") if self.amounts else ("successes", "rate")
        columns = {"arm": range(self.arms), "name": self.names, "pulls": self.pulls, total: self.successes}
        return Table(columns | {mean: map(self.written, self.totals / self.pulls)}, f"From {self.source}.")

    def __repr__(self) -> str:
        return repr(self._table())

    def _repr_markdown_(self) -> str:
        return self._table()._repr_markdown_()


def checked(experiment: object) -> Experiment:
    if not isinstance(experiment, Experiment):
        raise TypeError(f"Give an experiment, as bl.read_experiment returns, not {brief(experiment)}.")
    return experiment
