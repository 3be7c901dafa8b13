"""What a simulation found (start at `Result`), and how sure we can be of it."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ._engine.intervals import is_constant, margin
from ._engine.tables import Table, with_error
from ._engine.validation import Floats, Ints, brief, numbers
from .bandits import Bandit

FEW_RUNS = 30


class _MeanAndError(NamedTuple):
    mean: Any
    se: Any


class Estimate(_MeanAndError):
    """A mean over runs and its standard error: two numbers, or two arrays along a curve.

    The 95% confidence interval, from `low` to `high`, reaches 1.96 standard errors each way if the runs are
    many, and further if they are few. Even so, few runs may all have missed a rare disaster.
    """

    runs: float = math.inf  # kept beside the pair, so that `mean, se = estimate` still works

    def __new__(cls, mean: Any, se: Any, runs: float = math.inf) -> Self:
        self = super().__new__(cls, mean, se)
        self.runs = runs
        return self

    @property
    def low(self) -> Any:
        return self.mean - margin(self.mean, self.se, self.runs)

    @property
    def high(self) -> Any:
        return self.mean + margin(self.mean, self.se, self.runs)

    def __repr__(self) -> str:
        if np.ndim(self.mean):
            return f"<{np.size(self.mean)} means with their standard errors>"
        if self.runs < math.inf and is_constant(self.mean, self.se):
            return f"{self.mean:,.6g} in all {self.runs:,} runs"
        return with_error(self.mean, self.se) + (
            f" from {self.runs} runs" if 1 < self.runs < FEW_RUNS else ""
        )


def estimate(values: ArrayLike) -> Estimate:
    """The mean of `values` over runs (the first axis) with its standard error, shown as mean ± se.

    >>> scores = estimate([7, 8, 9, 12])
    >>> scores
    9.0 ± 1.1 from 4 runs
    >>> print(f"{scores.low:.1f} to {scores.high:.1f}")
    5.6 to 12.4
    """
    array = numbers("values", values)
    if array.ndim == 0 or len(array) == 0:
        raise ValueError(f"An estimate needs one value from each run, not {brief(values)}.")
    return Estimate(array.mean(axis=0), _spread(array) / np.sqrt(len(array)), len(array))


def _spread(values: Floats) -> Any:
    return values.std(axis=0, ddof=1) if len(values) > 1 else values[0] * np.nan


@dataclass(frozen=True, repr=False)
class History:
    """Every round of every run. Each array has shape (runs, horizon)."""

    arms: Ints  # where a round pulls several arms, a last axis holds the pulls of each
    rewards: Floats
    regret: Floats  # pseudo-regret so far
    propensities: Floats | None = None  # what the policy passed to tally.log, if it did (lesson 14)


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The outcome of `simulate`: final figures for each run, and curves averaged over the runs."""

    name: str
    policy: Any
    bandit: Bandit
    horizon: int
    runs: int
    seed: int
    total_reward: Floats  # (runs,)
    regret: Floats  # (runs,) final pseudo-regret
    pulls: Ints  # (runs, arms)
    totals: Floats  # (runs, arms) the sum of each arm's rewards
    rounds: Ints  # where the three curves are measured: every round or, past 200, about 240 spread out
    regret_curve: Estimate  # pseudo-regret so far
    reward_curve: Estimate  # the reward in that round
    best_arm_curve: Estimate  # the share of runs that pulled a best arm in that round
    kept_history: History | None

    @property
    def average_reward(self) -> Floats:
        """Each run's reward per round."""
        return self.total_reward / self.horizon

    @property
    def history(self) -> History:
        if self.kept_history is None:
            raise AttributeError("This result kept no history: pass history=True to bl.simulate.")
        return self.kept_history

    def __repr__(self) -> str:
        return repr(compare(self))

    def _repr_markdown_(self) -> str:
        return compare(self)._repr_markdown_()


Results = Result | Iterable[Result] | Mapping[str, Result]


def by_name(results: Results) -> dict[str, Result]:
    """One result, a list of them or a dict of them, as a dict with a distinct name for each."""
    listed: list[Any] = list(results) if isinstance(results, Iterable) else [results]
    if isinstance(results, Mapping):
        listed = list(results.values())
    if not listed or not all(isinstance(result, Result) for result in listed):
        raise TypeError(f"Pass a result of bl.simulate, or a list or dict of them, not {brief(results)}.")
    if isinstance(results, Mapping):
        return dict(zip(map(str, results), listed))
    seen: Counter[str] = Counter()
    named = {}
    for result in listed:
        seen[result.name] += 1
        named[result.name + (f" #{seen[result.name]}" if seen[result.name] > 1 else "")] = result
    return named


def compare(results: Results) -> Table:
    """A table with one row for each result.

    >>> results = [bl.simulate(policy, bl.casino(), 100) for policy in [bl.UCB(1), bl.BetaThompson()]]
    >>> compare(results)["policy"]
    ['UCB (scale 1)', 'Beta Thompson']
    """
    named = by_name(results)
    rows = named.values()
    sizes = dict.fromkeys(f"{r.runs:,} run{'s' * (r.runs > 1)} of {r.horizon:,} rounds" for r in rows)
    note = f"{'; '.join(sizes)}. The se is the standard error of a mean; the sd is how much runs differ."
    if min(r.runs for r in rows) <= FEW_RUNS:
        note += " So few runs can miss a rare bad outcome, and then the se is too small."
    return Table(
        {
            "policy": named,
            "reward a round ± se": [estimate(r.average_reward) for r in rows],
            "sd across runs": [f"{_spread(r.average_reward):.2g}" if r.runs > 1 else "–" for r in rows],
            "regret ± se": [estimate(r.regret) for r in rows],
        },
        note=note,
    )


def difference(first: Result, second: Result, of: str = "regret") -> Estimate:
    """The mean of `first` minus `second`, paired run by run, so that their shared luck cancels.

    `of` is "regret", "average_reward" or "total_reward".

    >>> equal, ucb = (bl.simulate(policy, bl.casino(), 100) for policy in [bl.EqualExploration(), bl.UCB(1)])
    >>> print(difference(equal, ucb).low > 0)
    True
    """
    by_name([first, second])
    if of not in ("regret", "average_reward", "total_reward"):
        raise ValueError(f'of must be "regret", "average_reward" or "total_reward", not {brief(of)}.')
    if (first.runs, first.horizon) != (second.runs, second.horizon):
        raise ValueError("A paired difference needs two results with the same runs and horizon.")
    return estimate(getattr(first, of) - getattr(second, of))
