"""Set 04: upper confidence bounds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

import bandit_lessons as bl
from bandit_lessons.checks import Answer, Mistake, Numbers, Seen, Wrong, exercise, part, probes, written
from bandit_lessons.checks.common import (
    ARM_ZERO,
    FIRST_TIE,
    LOG_10,
    NO_RANGE,
    SD_FOR_SCALE,
    TOP_FOR_RANGE,
    Key,
    blaming,
    mark_each,
    unambiguous,
)

SWAPPED = Mistake(
    "swaps t and n",
    "The round and the arm's pull count have changed places. Which of them should make a bonus smaller?",
)
NO_LOG = Mistake(
    "drops the ln t",
    "That bonus has no logarithm in it. What would then bring a neglected arm back?",
    cost=0.5,
)
NO_ROOT = Mistake(
    "leaves out the square root",
    "That bonus shrinks like 1/n. How fast does the error of an average shrink?",
    cost=0.5,
)
SCALE_IN_ROOT = Mistake(
    "does not square the range",
    "The scale is under the square root without being squared. Ten times the rewards should give ten "
    "times the bonus.",
    cost=0.5,
)
LAST_NIGHT = Mistake(
    "does not count this round in t",
    "That takes t to be the pulls already made. Here t counts this round too.",
    cost=0.25,
)
ONE_SCALE = Mistake(
    "gives every arm the same scale",
    "Every arm got the noisiest arm's scale, but here each has its own.",
    cost=0.5,
)
SUM_FOR_MEAN = Mistake(
    "gives a sum for a mean", "The bonus was added to each arm's total, and not to its average.", lesson=2
)
UNTRIED = Mistake(
    "scores an untried arm as 0",
    "An arm with no pulls has no average. How good could it plausibly be?",
)


def _bonus(t: ArrayLike, n: ArrayLike, scale: ArrayLike) -> np.ndarray:
    return scale * np.sqrt(2 * np.log(t) / n)


def _mistaken_bonuses(t: int, n: np.ndarray, scale: float | np.ndarray) -> dict[Mistake, np.ndarray]:
    return {
        SWAPPED: _bonus(n, t, scale),
        NO_LOG: _bonus(np.e, n, scale),
        LOG_10: _bonus(t, n, scale) / np.sqrt(np.log(10)),
        NO_ROOT: scale * _bonus(t, n, 1) ** 2,
        NO_RANGE: _bonus(t, n, 1),
        SCALE_IN_ROOT: _bonus(t, n, np.sqrt(scale)),
        LAST_NIGHT: _bonus(t - 1, n, scale),
    }


def _other_cafes(rng: Generator) -> dict[str, Any]:
    top, visits = rng.integers(5, 11), rng.integers([5, 3, 1], [16, 5, 2])
    ratings = [*(rng.integers([7 * top, 5 * top], [10 * top, 7 * top]) / 10), rng.integers(1, 3)]
    return {"top": top, "visits": visits, "ratings": ratings}


def _cafe_keys(top: int, visits: Any, ratings: Any) -> list[Key]:
    t, n = sum(visits) + 1, np.array(visits, dtype=float)
    bonuses = _mistaken_bonuses(t, n, top - 1) | {TOP_FOR_RANGE: _bonus(t, n, top)}
    known = {mistake: ratings + bonus for mistake, bonus in bonuses.items()}
    return [Key(ratings + _bonus(t, n, top - 1), known, 0.011)]


@exercise(
    "Three cafés",
    points=1,
    hints=[
        "You need three things: the round t, the scale c, and each café's count n.",
        "This round is one more than all the visits so far. The scale of a bounded reward is the width "
        "of its range.",
    ],
    numbers=Numbers(
        "Ratings run from 1 to {top}. Cafés 0, 1 and 2 have had {visits} visits, and their average ratings "
        "are {ratings}.",
        {"top": 5, "visits": [7, 3, 1], "ratings": [4.0, 3.0, 1.0]},
        unambiguous(_other_cafes, _cafe_keys),
    ),
)
def cafe_indices(answer: Answer, rng: Generator, **numbers: Any) -> str:
    mark_each(keys := _cafe_keys(**numbers), answer)
    return f"UCB goes to café {np.argmax(keys[0].right)} next. A few visits prove very little."


@exercise(
    "A scale for each arm",
    points=2,
    forbid=[bl.Policy],
    hints=[
        "Work out t from the pulls. Each arm's scale comes from its own standard deviation.",
        "Start from `np.full(len(pulls), np.inf)`, and fill in only the arms that have been tried.",
    ],
)
def ucb_indices(answer: Answer, rng: Generator) -> None:
    for arms in [2, 3, 5]:
        pulls, sds = rng.choice(np.arange(2, 30), arms, replace=False), rng.permutation(arms) + 1.5
        totals = rng.integers(-40, 90, arms) + 0.5
        t, n, means = pulls.sum() + 1, pulls.astype(float), totals / pulls
        bonuses = _mistaken_bonuses(t, n, 2 * sds)
        bonuses |= {SD_FOR_SCALE: _bonus(t, n, sds), ONE_SCALE: _bonus(t, n, 2 * sds.max())}
        known = {mistake: means + bonus for mistake, bonus in bonuses.items()}
        right = _bonus(t, n, 2 * sds)
        answer(pulls, totals, sds).expect(means + right, known | {SUM_FOR_MEAN: totals + right})
    with part(0.25):
        for counts, sums in [([3, 0], [-6.0, 0.0]), ([0, 0], [0.0, 0.0])]:
            seen = answer(np.array(counts), np.array(sums), np.array([1.0, 2.0]))
            if np.shape(seen.value) == (2,) and seen.value[1] != np.inf:
                raise seen.wrong(UNTRIED)
            seen.expect([-2 + _bonus(4, 3, 2) if counts[0] else np.inf, np.inf])
        with blaming(ARM_ZERO):
            answer(np.array([0, 3]), np.array([0, -6.0]), np.array([2, 1.0])).expect(
                [np.inf, -2 + _bonus(4, 3, 2)]
            )


def _history(past: list[int], lead: float) -> list[tuple[int, float]]:
    return [(arm, 0.0 if arm else lead) for arm in past]


def _bisect_lead(policy: Any, past: list[int], low: float, high: float, rng: Generator) -> float:
    for _ in range(18):
        middle = (low + high) / 2
        (arm,) = probes.choices(policy, _history(past, middle), 2, 1, rng)
        low, high = (low, middle) if arm == 0 else (middle, high)
    return round((low + high) / 2, 4)


def _lead_needed(policy: Answer, past: list[int], scale: float) -> Seen:
    """How far ahead arm 0's average must be for the policy to choose it, after these arms were pulled."""

    def chooses_leader(lead: float) -> bool:
        return bool(policy.choices_after(_history(past, lead), 2, draws=1).shares(2)[0])

    low, high = -20 * scale, 20 * scale
    story = f"After {past.count(1)} pulls of arm 1 and then {past.count(0)} of arm 0, `{policy.label}`"
    if chooses_leader(low) or not chooses_leader(high):
        raise Wrong(f"{story} did not choose the arm whose average was better by {high:g}.")
    # Those two calls were watched for the package's own policies. Watching the search would treble its time.
    lead = (
        replace(policy, forbidden=frozenset()).probe(story, _bisect_lead, past, low, high, policy.rng).value
    )
    return Seen(lead, f"{story} chose arm 0 only once its average led by {lead:.3f}", secret=True)


def _expect_bonus(
    policy: Answer,
    scale: float,
    rng: Generator,
    bonuses: Callable[[int, np.ndarray], tuple[np.ndarray, dict[Mistake, np.ndarray]]],
) -> None:
    """Arm 0 is chosen when its lead outweighs arm 1's larger bonus, which reveals the bonuses in use."""
    for pulls in [(int(rng.integers(10, 14)), 2), (int(rng.integers(16, 22)), 3)]:
        right, mistaken = bonuses(sum(pulls) + 1, np.array(pulls, dtype=float))
        _lead_needed(policy, [1] * pulls[1] + [0] * pulls[0], scale).expect(
            right[1] - right[0],
            {mistake: bonus[1] - bonus[0] for mistake, bonus in mistaken.items()},
            within=5e-4 * scale,
            otherwise="That lead should equal the difference between the two arms' bonuses.",
        )


def _expect_fair_start(policy: Answer) -> None:
    with part(0.15):
        seen = policy.choices_after([(0, 900.0), (2, 800.0)], 3, draws=20)
        seen.expect_shares([0, 1, 0], {UNTRIED: [1, 0, 0]}, otherwise="Try every arm first.")
        with blaming(ARM_ZERO):
            policy.choices_after([(1, 900.0), (2, 800.0)], 3, draws=20).expect_shares([1, 0, 0])
    with part(0.1):
        seen = policy.choices_after([(0, 5.0), (1, 1.0), (2, 5.0)], 3, draws=400)
        seen.expect_shares([0.5, 0, 0.5], {FIRST_TIE: [1, 0, 0]})


USES_ROUND = Mistake(
    "uses the round in place of the horizon",
    "That bonus grows with the round t. This policy's δ is the same in every round.",
    cost=0.5,
)
KEEPS_THE_2 = Mistake(
    "keeps the constant of UCB1",
    "That is the bonus for δ = 1/T⁴. Put this exercise's δ into the upper confidence bound, and simplify.",
    cost=0.5,
)
TWO_SIDED = Mistake(
    "two-sided for one-sided",
    "That spends half of δ on each tail. An upper confidence bound needs only one of them.",
    lesson=3,
    cost=0.5,
)


@exercise(
    "A spy with a return ticket",
    points=3,
    forbid=[bl.Policy],
    hints=[
        "The lesson's upper confidence bound is the average plus c √(ln(1/δ) / (2n)). What is ln(1/δ) here?",
        "Define `choose(tally, rng)` inside `horizon_ucb`, and return it without calling it.",
        "`@bl.untried_first` deals with the first pulls, and `bl.argmax(scores, rng)` with ties.",
    ],
)
def horizon_ucb(answer: Answer, rng: Generator) -> None:
    for horizon, scale in [(int(rng.integers(100, 200)), 3), (int(rng.integers(2000, 9000)), 0.5)]:

        def bonuses(
            t: int, n: np.ndarray, end: int = horizon, c: float = scale
        ) -> tuple[np.ndarray, dict[Mistake, np.ndarray]]:
            right = c * np.sqrt(np.log(end) / n)
            return right, {
                USES_ROUND: c * np.sqrt(np.log(t) / n),
                KEEPS_THE_2: _bonus(end, n, c),
                TWO_SIDED: c * np.sqrt(np.log(2 * end**2) / (2 * n)),
                NO_RANGE: right / c,
                SCALE_IN_ROOT: right / np.sqrt(c),
                LOG_10: right / np.sqrt(np.log(10)),
                NO_ROOT: right**2 / c,
            }

        policy = answer.make(horizon, scale)
        _expect_bonus(policy, scale, rng, bonuses)
    _expect_fair_start(policy)


STALE = Mistake(
    "refreshes only the pulled arm's index",
    "Arm 1 still has the bonus that it had just after its last pull. What should happen to an idle arm's "
    "bonus as the rounds go by?",
    cost=0.5,
)
BOTH_BUGS = Mistake(
    "leaves both bugs in place",
    "The faulty class does exactly that. Compare its indices with `bl.UCB`'s after a few pulls.",
)


@exercise(
    "An economy too far",
    points=2,
    answers=["RepairedUCB"],
    forbid=[bl.Policy],
    hints=[
        "Give it one pull of arm 1 and then many of arm 0, printing the indices. Which should be changing?",
        "Work out by hand the index of an arm that has just been pulled. Does the class agree?",
    ],
)
def repaired_ucb(answer: Answer, rng: Generator) -> None:
    scale = int(rng.integers(3, 6))

    def bonuses(t: int, n: np.ndarray) -> tuple[np.ndarray, dict[Mistake, np.ndarray]]:
        stale = _bonus(np.array([t, n[1] + 1]), n, scale)
        known = {STALE: stale, BOTH_BUGS: stale / np.sqrt(np.log(10))}
        return _bonus(t, n, scale), known | _mistaken_bonuses(t, n, scale)

    policy = answer.make(scale)
    _expect_bonus(policy, scale, rng, bonuses)
    _expect_fair_start(policy)


QUIET_BEST = Mistake(
    "puts the noise on the wrong arm",
    "The shortcut fails when it writes off the better restaurant. Which one needs to have a terrible night?",
)


def _another_range(rng: Generator) -> dict[str, Any]:
    low, width = rng.integers([0, 10], [900, 14])
    return {"scale": [low, low + width], "most_sd": width}


@exercise(
    "A town that punishes the shortcut",
    points=2,
    answers=["trap_means", "trap_sds"],
    hints=[
        "In 1,000 nights the shortcut's bonus never exceeds 3.8. What first dinner would it never forgive?",
        "A mistake must be expensive as well as likely, and UCB with the valid scale explores less when the "
        "gap is large.",
    ],
    numbers=Numbers(
        "The means must be from {scale[0]} to {scale[1]}, and the standard deviations from 0 to {most_sd}.",
        {"scale": [0, 10], "most_sd": 10},
        _another_range,
    ),
)
def shortcut_trap(means: Answer, sds: Answer, rng: Generator, scale: list[int], most_sd: int) -> str:
    town = bl.GaussianBandit(means.read().numbers(2, *scale), sds.read().numbers(2, 0, most_sd))
    if not town.gaps.any():
        raise Wrong("The two means are equal, so no policy has any regret. Make one restaurant better.")
    # The statement names the seed, so that the learner can compute the very figures that are judged.
    shortcut, valid = (
        bl.simulate(bl.UCB(c), town, 1000, runs=1000, seed=0).regret.mean() for c in (1, 2 * town.sds.max())
    )
    said = f"The shortcut's regret is {shortcut:,.1f}, and the valid scale's is {valid:,.1f}"
    if town.sds.max() < 1:
        raise Wrong(f"{said}, but at least one standard deviation must be 1 or more.")
    if shortcut >= 2 * valid:
        return f"{said}."
    if town.sds[town.means.argmax()] < town.sds.max():
        raise Wrong(f"{said}.", QUIET_BEST)
    advice = "The first must be at least twice the second. Make a write-off both likely and costly."
    raise Wrong(f"{said}.", Mistake("does not hurt the shortcut enough", advice))


gap_free_bound = written(
    "A bound for every gap",
    rubric=[
        (1, "Splits the regret decomposition into arms with gaps up to a threshold, and the rest."),
        (1, "Bounds the small gaps' total by T times the threshold, because all the pulls add up to T."),
        (1, "Bounds each large gap's term by the lesson's bound on its pulls, with 1/Δ ≤ 1/threshold."),
        (1, "Chooses the threshold, reaches the stated bound, and says that it holds for all gaps at once."),
    ],
    hints=[
        "Pick a threshold g. Use the lesson's bound on the pulls only for the arms whose gap is above g.",
        "However the pulls are shared among the other arms, there are at most T of them in all.",
        "You should reach Tg + 8c²K ln T / g, plus a constant. Which g makes the two terms equal?",
    ],
)
