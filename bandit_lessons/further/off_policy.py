"""What a policy would have earned, estimated from the log of another (lesson 14)."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._engine.intervals import bounded_interval
from .._engine.tables import with_error
from .._engine.validation import Floats, numbers, positive, same_order
from ..results import Estimate, Result, estimate
from .replay import replayed


class OffPolicyEstimate(Estimate):
    """An estimate whose 95% interval may be lopsided. Its `se` is such that ± 1.96 se covers both ends."""

    ends: tuple[Any, Any]
    note: str

    @classmethod
    def between(cls, mean: Any, low: Any, high: Any, note: str = "") -> OffPolicyEstimate:
        found = cls(mean, np.maximum(high - mean, mean - low) / 1.96)
        found.ends, found.note = (np.fmin(low, mean), np.fmax(high, mean)), note
        return found

    @property
    def low(self) -> Any:
        return self.ends[0]

    @property
    def high(self) -> Any:
        return self.ends[1]

    def __repr__(self) -> str:
        if np.size(self.mean) > 1:
            return f"<{np.size(self.mean)} estimates with their intervals>"
        se, *values = np.ravel([self.se, self.mean, *self.ends])
        step = np.clip(abs(values[0]) or se, se / 100, se)  # a small mean must not show as 0
        mean, low, high = (with_error(x, step).split(" ±")[0] for x in values)
        return f"{mean} ({low} to {high}{self.note and '; '}{self.note})"


class Log:
    """For each round: the arm pulled, its reward, and the probability with which it was chosen.

    The three arrays have shape (rounds,), or (runs, rounds) for many logs at once. A `target` policy is
    its probabilities of pulling each arm: shape (arms,), or (rounds, arms) if they depend on the context.
    Intervals allow for anything in `reward_range`: by default 0 to 1, stretched to hold every logged reward.

    >>> log = Log(arms=[0, 1] * 100, rewards=[0, 1] * 100, propensities=[0.5] * 200)
    >>> log.self_normalised([1, 0])
    0.000 (0.000 to 0.036)
    >>> log.self_normalised([0.5, 0, 0.5])
    0.0 (0.0 to 0.5; the log may lack 50% of the target's choices)
    """

    def __init__(
        self, arms: ArrayLike, rewards: ArrayLike, propensities: ArrayLike, reward_range: Any = None
    ) -> None:
        pulled, self.rewards = numbers("arms", arms, least=0), numbers("rewards", rewards)
        self.propensities = positive("propensities", numbers("propensities", propensities, 0, 1))
        if not (pulled.shape == self.rewards.shape == self.propensities.shape and pulled.ndim in (1, 2)):
            raise ValueError("arms, rewards and propensities must each list one number for every round.")
        if pulled.size == 0 or (pulled != pulled.round()).any():
            raise ValueError("arms must list at least one arm, numbered 0, 1, 2 and so on.")
        self.arms, least, most = pulled.astype(np.intp), self.rewards.min(), self.rewards.max()
        ends = numbers(
            "reward_range", (min(least, 0), max(most, 1)) if reward_range is None else reward_range
        )
        if ends.shape != (2,) or ends[0] > least or ends[1] < most:
            raise ValueError(f"reward_range must be a pair that holds every reward: {least:g} to {most:g}.")
        self.reward_range = float(ends[0]), float(ends[1])

    @classmethod
    def of(cls, result: Result) -> Log:
        """The logs of all the runs of a simulation with `history=True`."""
        if result.bandit.choice_shape:
            raise ValueError("A log has one pull a round, so it cannot be made from batches or sets of arms.")
        history = result.history
        if history.propensities is None:
            raise ValueError(
                f"{result.name} logged no propensities: wrap it in bl.WithFloor, or call tally.log in it."
            )
        return cls(history.arms, history.rewards, history.propensities)

    def _of_pulled(self, name: str, table: Floats) -> Floats:
        """Each round's entry in `table` for the arm that was pulled."""
        if table.ndim == 0 or table.shape[:-1] not in [(), self.arms.shape[-1:], self.arms.shape]:
            raise ValueError(
                f"{name} must have one number for each arm, or such a row for each of the "
                f"{self.arms.shape[-1]:,} rounds, not shape {table.shape}."
            )
        if self.arms.max() >= table.shape[-1]:
            raise ValueError(f"The log pulls arm {self.arms.max()}, but {name} has no number for it.")
        full = np.broadcast_to(table, (*self.arms.shape, table.shape[-1]))
        return np.take_along_axis(full, self.arms[..., None], axis=-1)[..., 0]

    def _chances(self, target: ArrayLike) -> Floats:
        chances = numbers("target", target, 0, 1)
        same_order("target and the arms", target, range(chances.size))
        agreement = self._of_pulled("target", chances)
        if not np.allclose(chances.sum(axis=-1), 1):
            raise ValueError("target must give probabilities that add up to 1 over the arms.")
        if not agreement.any():
            raise ValueError("The log never pulls an arm that the target would, so it cannot evaluate it.")
        return chances

    def weights(self, target: ArrayLike) -> Floats:
        """How much likelier the target was than the logging policy to pull each logged arm."""
        return self._of_pulled("target", self._chances(target)) / self.propensities

    def effective_sample_size(self, target: ArrayLike) -> Any:
        """(Σ weight)² / Σ weight²: how many equally weighted rounds would be as precise."""
        weights = self.weights(target)
        return weights.sum(axis=-1) ** 2 / np.maximum((weights**2).sum(axis=-1), 1e-300)

    def replay(self, target: ArrayLike) -> OffPolicyEstimate:
        """The average reward where the target agrees with the log: biased, unless logging was uniform.

        So that the bias cannot mislead, the interval is the self-normalised one.
        """
        sound, agreement = self.self_normalised(target), self.weights(target) * self.propensities
        return OffPolicyEstimate.between(self._average(agreement), sound.low, sound.high, sound.note)

    def self_normalised(self, target: ArrayLike) -> OffPolicyEstimate:
        """Σ weight × reward / Σ weight: slightly biased, and usually steadier than the next."""
        weights, (least, most) = self.weights(target), self.reward_range
        low, high = bounded_interval(self.rewards, least, most, weights)
        missing, _, note = self._overlap(self._chances(target))
        low, high = low + missing * (least - low), high + missing * (most - high)
        return OffPolicyEstimate.between(self._average(weights), low, high, note)

    def inverse_propensity(self, target: ArrayLike) -> OffPolicyEstimate:
        """The average of weight × reward, which is unbiased."""
        return self.doubly_robust(target, np.zeros(self._chances(target).shape[-1]))

    def doubly_robust(self, target: ArrayLike, predictions: ArrayLike) -> OffPolicyEstimate:
        """What a model predicts for the target, plus the average of weight × the model's error.

        `predictions` has the same form as `target`. A round's predictions must not use its own reward
        nor, if the logging policy adapted, any later round.
        """
        return self._corrected(self._chances(target), predictions, *self.reward_range)

    def difference(self, first: ArrayLike, second: ArrayLike, predictions: Any = None) -> OffPolicyEstimate:
        """The value of `first` minus that of `second`. Rounds in which they agree add no noise.

        It is doubly robust, and with no `predictions` the model is the log's average reward.
        """
        one, other, span = self._chances(first), self._chances(second), np.ptp(self.reward_range)
        if one.shape[-1] != other.shape[-1]:
            raise ValueError("The two targets must have the same number of arms.")
        average = np.full(one.shape[-1], self.rewards.mean())
        return self._corrected(one - other, average if predictions is None else predictions, -span, span)

    def replay_policy(self, policy: Any, horizon: int, contexts: Any = None, seed: int = 0) -> Estimate:
        """The reward a round of a policy that learns, over as many runs of `horizon` rounds as the log holds.

        `contexts` has a row for each logged round, which the policy finds in `tally.context`.
        """
        if self.arms.ndim > 1:
            if len(self.arms) > 1:
                raise ValueError(f"replay_policy takes the log of one run, and not of {len(self.arms):,}.")
            only = Log(self.arms[0], self.rewards[0], self.propensities[0], self.reward_range)
            return only.replay_policy(policy, horizon, contexts, seed)
        arms = self.arms.max() + 1
        if self._overlap(np.full(arms, 1 / arms), tail=1e-4)[0]:
            raise ValueError(f"Replay needs a log in which all {arms} arms had a chance in every round.")
        rewards = replayed(policy, self, horizon, contexts, seed)
        averages, runs = rewards.mean(axis=1), len(rewards)
        low, high = bounded_interval(averages if runs < 30 else rewards.ravel(), *self.reward_range)
        if runs >= 30:  # enough to measure how runs differ, where fewer must allow for a freak one
            low, high = min(low, estimate(averages).low), max(high, estimate(averages).high)
        return OffPolicyEstimate.between(averages.mean(), low, high, f"{runs:,} run{'s' * (runs > 1)}")

    def _average(self, weights: Floats) -> Any:
        with np.errstate(invalid="ignore"):  # among many logs, one with no weight gives NaN
            return np.vecdot(weights, self.rewards) / weights.sum(axis=-1)

    def _overlap(self, chances: Floats, tail: float = 0.005) -> tuple[Any, Any, str]:
        """How much of `chances` the log may lack, how much it may count twice, and a note if either."""
        agreement = self._of_pulled("target", chances)
        logged = np.zeros((*self.arms.shape[:-1], chances.shape[-1]))
        np.put_along_axis(logged, self.arms, 1, axis=-1)
        # We know of arms that were never pulled, and of rounds in which only one arm had a chance.
        covered = np.where(self.propensities == 1, agreement, np.vecdot(chances, logged[..., None, :]))
        due, covered = np.mean(np.atleast_1d(chances.sum(axis=-1)), axis=-1), covered.mean(axis=-1)
        # Other gaps show in averages: weights average what is covered, and 1 / propensity the arms on offer.
        weights, inverse = agreement / self.propensities, 1 / self.propensities
        low, high = bounded_interval(weights, 0, weights.max(axis=-1), tail=tail)
        on_offer = bounded_interval(inverse, 0, inverse.max(axis=-1), tail=tail)[1]
        expected = np.where(self.propensities == 1, 1, logged.sum(axis=-1, keepdims=True)).mean(axis=-1)
        gaps = (high < covered - 1e-9) | (on_offer < expected - 1e-9)
        missing = (due - np.where(gaps, np.minimum(low, covered), covered)).round(9)
        surplus = np.where(low > due + 1e-9, high - due, 0)
        if missing.any():
            return missing, surplus, f"the log may lack {100 * missing.max():.3g}% of the target's choices"
        return missing, surplus, "the propensities look too small" if surplus.any() else ""

    def _corrected(self, chances: Floats, predictions: Any, least: float, most: float) -> OffPolicyEstimate:
        """The doubly robust estimate for chances of either sign, whose true value is from least to most."""
        predicted = numbers("predictions", predictions)
        same_order("predictions and the arms", predictions, range(predicted.size))
        errors = self.rewards - self._of_pulled("predictions", predicted)
        if predicted.shape[-1] != chances.shape[-1]:
            raise ValueError("target and predictions must have the same number of arms.")
        weights = self._of_pulled("target", chances) / self.propensities
        modelled = np.broadcast_to(np.vecdot(chances, predicted), weights.shape)
        under = min(self.reward_range[0] - predicted.max(), 0)
        over = max(self.reward_range[1] - predicted.min(), 0)

        terms, extremes = modelled + weights * errors, np.multiply.outer([under, over], weights)
        lowest = modelled.min(axis=-1) + extremes.min(axis=(0, -1))
        low, high = bounded_interval(terms, lowest, modelled.max(axis=-1) + extremes.max(axis=(0, -1)))
        notes = []
        for sign in [1, -1] if chances.min() < 0 else [1]:
            missing, surplus, note = self._overlap(np.maximum(sign * chances, 0))
            up, down = (missing, surplus)[::sign]
            low, high = low + up * under - down * over, high + up * over - down * under
            notes.append(note)
        ends = np.clip([low, high], least, most)
        return OffPolicyEstimate.between(terms.mean(axis=-1), ends[0], ends[1], max(notes))
