"""What the simulator records, kept a stretch of rounds at a time so that memory stays small."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..bandits import Bandit
from ..results import Estimate, History
from ..tally import Tally
from .validation import MAX_SIZE, Floats, Ints

CURVE_POINTS = 200


def curve_rounds(horizon: int) -> Ints:
    """Every round of a short run; for a long one, enough to draw on a linear or a logarithmic axis."""
    if horizon <= CURVE_POINTS:
        return np.arange(1, horizon + 1)
    spaced = [np.linspace(0, horizon, CURVE_POINTS + 1)[1:], np.geomspace(1, horizon, CURVE_POINTS // 4)]
    return np.unique(np.concatenate(spaced).round().astype(np.intp))


class _Curve:
    """The mean and the scatter over runs at each measured round, kept for each block of runs apart."""

    def __init__(self, points: int) -> None:
        self.points = points
        self.blocks: dict[tuple[int, int], Floats] = {}

    def add(self, runs: slice, points: slice, values: Floats) -> None:
        block = self.blocks.setdefault((runs.start, runs.stop), np.zeros((2, self.points)))
        deviations = values - values[:, :1]  # from the first run, so that a large offset costs no digits
        sums = np.einsum("ij->i", deviations)
        block[0, points] = values[:, 0] + sums / values.shape[1]
        block[1, points] = np.einsum("ij,ij->i", deviations, deviations) - sums**2 / values.shape[1]

    def estimate(self) -> Estimate:
        order = sorted(self.blocks)  # and not the order in which threads happened to finish
        sizes, runs = np.diff(order), order[-1][1]
        means, scatters = np.swapaxes([self.blocks[block] for block in order], 0, 1)
        mean = means[0] + (sizes * (means - means[0])).sum(axis=0) / runs
        scatter = np.maximum((scatters + sizes * (means - mean) ** 2).sum(axis=0), 0)
        return Estimate(mean, np.sqrt(scatter / (runs - 1 or np.nan) / runs), runs)


class Recorder:
    """Totals for each run, curves over all runs and, if asked for, the whole history."""

    def __init__(self, bandit: Bandit, horizon: int, runs: int, history: bool) -> None:
        self.rounds = curve_rounds(horizon)
        self.total_reward, self.regret = np.zeros(runs), np.zeros(runs)
        self.pulls, self.totals = np.zeros((runs, bandit.arms), np.intp), np.zeros((runs, bandit.arms))
        self.regret_curve, self.reward_curve, self.best_arm_curve = (
            _Curve(len(self.rounds)) for _ in range(3)
        )
        self.propensities: list[tuple[int | slice, Floats]] = []
        shape = (runs, horizon)
        self.history = None
        if history:
            choices = np.empty(shape + bandit.choice_shape, np.intp)
            self.history = History(choices, np.empty(shape), np.empty(shape))

    def add(self, bandit: Bandit, first: int, runs: slice, luck: Any, arms: Ints, rewards: Floats) -> None:
        """Enter consecutive rounds, starting with round `first`. The arrays are (rounds, runs)."""
        if not -MAX_SIZE <= rewards.min() <= rewards.max() <= MAX_SIZE:
            row, run = np.argwhere(~(abs(rewards) <= MAX_SIZE))[0]
            payer = "The arms" if bandit.choice_shape else bandit.names[arms[row, run]]
            raise ValueError(
                f"{payer} paid {rewards[row, run]:.3g} in round {first + row}: "
                f"a bandit's rewards must be finite numbers, within ±{MAX_SIZE:g}."
            )
        self.total_reward[runs] += rewards.sum(axis=0)
        gaps = bandit.gap(arms, luck, np.arange(first, first + len(arms))[:, None])
        regret = _running_sum(gaps, start=self.regret[runs])
        self.regret[runs] = regret[-1]

        points = slice(*self.rounds.searchsorted([first, first + len(arms)]))
        rows = self.rounds[points] - first
        measured = slice(None) if len(rows) == len(arms) else rows
        self.regret_curve.add(runs, points, regret[measured])
        self.reward_curve.add(runs, points, rewards[measured])
        self.best_arm_curve.add(runs, points, bandit.share_best(arms[measured], gaps[measured]))

        if self.history:
            cells = runs, slice(first - 1, first - 1 + len(arms))
            self.history.arms[cells] = arms.swapaxes(0, 1)
            self.history.rewards[cells] = rewards.T
            self.history.regret[cells] = regret.T

    def finish(self, runs: int | slice, tally: Tally) -> None:
        """Enter the final tally of some runs, with whatever their policy passed to `tally.log`."""
        self.pulls[runs], self.totals[runs] = tally.pulls, tally.totals
        if logged := tally.propensities:
            if len(logged) != self.rounds[-1]:
                raise ValueError(
                    f"The policy logged {len(logged):,} propensities in {self.rounds[-1]:,} rounds: "
                    f"call tally.log exactly once in every round."
                )
            self.propensities.append((runs, np.transpose(logged)))

    def findings(self) -> dict[str, Any]:
        """The fields of a `Result`."""
        history = self.history
        if history and self.propensities:
            history = replace(history, propensities=(table := np.full_like(history.rewards, np.nan)))
            for runs, logged in self.propensities:
                table[runs] = logged
        arrays = {
            name: getattr(self, name) for name in ["total_reward", "regret", "pulls", "totals", "rounds"]
        }
        curves = {name: curve.estimate() for name, curve in vars(self).items() if isinstance(curve, _Curve)}
        return arrays | curves | {"kept_history": history}


def _running_sum(rows: Floats, start: Floats) -> Floats:
    if rows.shape[1] < 200:
        return start + rows.cumsum(axis=0)
    # cumsum works down one column at a time, which for wide rows is several times slower than this.
    sums = np.empty_like(rows)
    for row, out in zip(rows, sums):
        start = np.add(start, row, out=out)
    return sums
