"""Set 07: comparing policies, and the open challenge."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

import bandit_lessons as bl
from bandit_lessons.checks import (
    WRONG_KIND,
    Answer,
    Mistake,
    Numbers,
    Wrong,
    close,
    exercise,
    part,
    shown,
    written,
)
from bandit_lessons.checks.common import DDOF, SDS_ADD, Key, mark_each, narrow, unambiguous

NO_POWER = Mistake(
    "leaves out the power",
    "With that many runs the interval only just reaches zero on average, so half of such studies fail. "
    "Where does the 80% come in?",
    cost=0.5,
)
UNPAIRED = Mistake(
    "ignores the pairing",
    "That is the answer for two policies with separate luck. What happens to the luck that they share?",
)
ONE_COVARIANCE = Mistake(
    "subtracts the covariance only once", "Expand (x − y)² and count how many times xy appears.", cost=0.5
)


def _another_pilot(rng: Generator) -> dict[str, Any]:
    sds, correlation = rng.integers([30, 15], [70, 45]), rng.integers(8, 18) / 20
    return {"sds": sds, "correlation": correlation, "difference": round(10 ** rng.uniform(-0.3, 0.8), 1)}


def _runs_keys(sds: Any, correlation: float, difference: float) -> list[Key]:
    separate, covariance = np.dot(sds, sds), correlation * np.prod(sds)
    shared, factor, halved = separate - 2 * covariance, (2.8 / difference) ** 2, (1.96 / difference) ** 2
    unpaired = {NO_POWER: halved * separate, SDS_ADD: factor * sum(sds) ** 2}
    paired = {
        NO_POWER: halved * shared,
        UNPAIRED: factor * separate,
        ONE_COVARIANCE: factor * (separate - covariance),
    }
    return [
        Key(factor * separate, unpaired, 0.01 * factor * separate),
        Key(factor * shared, paired, max(1, 0.01 * factor * shared)),
    ]


@exercise(
    "How many runs?",
    points=2,
    answers=["runs_unpaired", "runs_paired"],
    hints=[
        "Find the variance of one run's difference first. With separate seeds the covariance is 0.",
        "A covariance is the correlation times both standard deviations.",
    ],
    numbers=Numbers(
        "The standard deviations are {sds[0]} and {sds[1]}, the correlation is {correlation}, and the true "
        "difference is {difference}.",
        {"sds": [40, 30], "correlation": 0.6, "difference": 2},
        unambiguous(_another_pilot, _runs_keys),
    ),
)
def how_many_runs(unpaired: Answer, paired: Answer, rng: Generator, **numbers: Any) -> None:
    mark_each(_runs_keys(**numbers), unpaired, paired)


SD_FOR_SE = Mistake(
    "gives the sd for the standard error",
    "That width describes one run's difference. An interval for the *mean* narrows as runs are added.",
    lesson=1,
    cost=0.5,
)
DIVIDES_BY_RUNS = Mistake(
    "divides the sd by the number of runs",
    "It is the *variance* of a mean that falls like 1/M.",
    lesson=1,
    cost=0.5,
)
BACKWARDS = Mistake("subtracts the wrong way round", "That interval is for `second` minus `first`.", cost=0.5)


@exercise(
    "An interval for a difference",
    points=2,
    forbid=[bl.estimate, bl.difference],
    hints=["Subtract first, so that you have one number for each run.", "Then it is an interval for a mean."],
)
def paired_interval(answer: Answer, rng: Generator) -> None:
    for runs in [4, 9, 50]:
        second = 10.0 * rng.permutation(runs)
        first = second + rng.permutation(runs) + rng.integers(1, 9)
        mean, sd, sides = np.mean(first - second), np.std(first - second, ddof=1), np.array([-1.96, 1.96])
        widths = {
            SD_FOR_SE: sd,
            DIVIDES_BY_RUNS: sd / runs,
            DDOF: np.std(first - second) / runs**0.5,
            UNPAIRED: np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / runs),
        }
        known = {mistake: mean + sides * width for mistake, width in widths.items()}
        reach = sides * sd / runs**0.5
        answer(first, second).expect(mean + reach, known | {BACKWARDS: reach - mean}, within=1e-3)


BEST_RUNS = Mistake("averages the best runs", "Those are the runs with the *least* regret.")
PERCENTILE = Mistake(
    "gives a percentile for the tail's mean",
    "That is where the tail begins, and says nothing about how bad things are beyond it.",
)
TIES_INCLUDED = Mistake(
    "takes every run tied at the threshold",
    "Several runs share the regret at which the tail begins, and you have counted too many or too few of "
    "them. Take exactly the stated number of runs.",
)


@exercise(
    "How bad is the bad tail?",
    points=2,
    hints=[
        "`np.sort` returns a sorted copy, with the largest values last.",
        "Work out how many runs are in the tail with `round`, since `0.58 * 50` is just under 29.",
    ],
)
def tail_regret(answer: Answer, rng: Generator) -> None:
    distinct = rng.permutation(50) ** 2.0
    tied = rng.permutation([4.0] * 6 + [20.0] * 3 + [float(rng.integers(100, 130))])

    def compare(regrets: np.ndarray, share: float) -> None:
        count, ordered = round(share * len(regrets)), np.sort(regrets)
        edge = np.quantile(regrets, 1 - share)
        known = {BEST_RUNS: ordered[:count].mean(), PERCENTILE: edge}
        seen, right = answer(regrets, share), ordered[-count:].mean()
        if regrets is tied and any(close(seen.value, tied[tail].mean()) for tail in (tied >= 20, tied > 20)):
            raise seen.wrong(TIES_INCLUDED)
        seen.expect(right, known, otherwise=f"The tail here holds {count} runs.")

    compare(distinct[:10], 0.3)
    compare(distinct[:5], 1.0)
    with part(0.25):
        compare(tied, 0.2)
    with part(0.15):
        compare(distinct, 0.58)


SEPARATE_LUCK = Mistake(
    "gives each setting different luck", "A setting can then win just by drawing an easy seed. Pair them."
)
WINNERS_CURSE = Mistake(
    "reports the score that won the selection",
    "That score was picked for being low, luck and all. Measure the winner again on a fresh seed.",
)


def _tune(tune: Callable[..., Any], settings: list[float], costs: list[float]) -> dict[str, Any]:
    calls = []

    def evaluate(setting: float, seed: int) -> float:
        score = round(costs[settings.index(setting)] + 5 * np.random.default_rng(seed).random(), 6)
        calls.append((setting, seed, score))
        return score

    return {"returned": tune(evaluate, list(settings)), "calls": calls}


@exercise(
    "A tuner that flatters itself",
    points=2,
    hints=[
        "Would you compare two policies on different seeds?",
        "Suppose that every setting were equally good. Would the reported regret be right on average?",
    ],
)
def tune(answer: Answer, rng: Generator) -> None:
    tunings = []
    for best in [1, 3, 0]:
        settings = np.sort(rng.choice(np.arange(1, 30) / 10, 4, replace=False)).tolist()
        costs = (20.0 + np.roll([0, *(10 * rng.permutation(3) + 10)], best)).tolist()
        tried = f"With settings {shown(settings)}, `tune`"
        seen = answer.probe(tried, _tune, settings, costs).value
        returned, calls = seen["returned"], seen["calls"]
        if not isinstance(returned, tuple | list) or len(returned) != 2:
            raise Wrong(f"{tried} returned {shown(returned)}, and not a pair (setting, regret).", WRONG_KIND)
        choosing = calls[:4]
        if sorted(setting for setting, _, _ in choosing) != settings:
            raise Wrong(f"{tried} did not begin by evaluating each setting once.")
        if not close(returned[0], settings[best]):
            scores = {setting: score for setting, _, score in choosing}
            raise Wrong(f"{tried} saw the regrets {shown(scores)} and chose {shown(returned[0])}.")
        tunings.append((tried, choosing, [call for call in calls if call[0] == settings[best]], returned[1]))
    with part(0.5):
        for tried, choosing, _, _ in tunings:
            if len(set(seeds := [seed for _, seed, _ in choosing])) > 1:
                raise Wrong(f"{tried} compared them on the seeds {shown(seeds)}.", SEPARATE_LUCK)
    with part(0.5):
        for tried, _, ((_, first_seed, winning), *later), reported in tunings:
            fresh = [score for _, seed, score in later if seed != first_seed]
            if not fresh or not close(reported, np.mean(fresh)):
                said = f"{tried} reported {shown(reported)}, which is not the winner's regret on a new seed."
                raise Wrong(said, WINNERS_CURSE if close(reported, winning) else None)


TOO_QUIET = Mistake(
    "picks a problem that suits the tuned policy",
    "A small bonus is enough when the noise is as small as the testbed's. When would it be too small?",
)
CHEAP_MISTAKE = Mistake(
    "makes the wrong arm too cheap",
    "The tuned policy often settles on the wrong arm here, but what does that cost?",
)
OBVIOUS_GAP = Mistake(
    "makes the best arm too obvious", "A mistake would be expensive here, but how often is one made?"
)


def _other_noise(rng: Generator) -> dict[str, Any]:
    sds = narrow(rng, 3, 5, 0.01)
    return {"sds": sds, "margin": round(22 * sds[0])}


@exercise(
    "Embarrass the testbed's champion",
    points=2,
    answers=["trap_gap", "trap_sd"],
    hints=[
        "A policy with too small a bonus fails as greedy does. What has to happen on the first pulls?",
        "Make the noise as large as you may. Then the damage is the chance of a wrong choice times the gap.",
    ],
    numbers=Numbers(
        "`trap_sd` must be from {sds[0]} to {sds[1]}, and the extra regret must be at least {margin}.",
        {"sds": [0, 3], "margin": 50},
        _other_noise,
    ),
)
def embarrass_the_champion(gap: Answer, sd: Answer, rng: Generator, sds: list[float], margin: int) -> str:
    lead, noise = gap.read().number(0, 20), sd.read().number(*sds)
    # The statement gives this very experiment, seed and all, so nothing is left to chance.
    bandit = bl.GaussianBandit([0, lead], noise)
    tuned, cautious = (
        bl.simulate(bl.UCB(scale), bandit, 500, 2000, seed=0).regret.mean() for scale in (0.5, 2)
    )
    said = f"With scale 0.5 the regret is {tuned:.1f}, and with scale 2 it is {cautious:.1f}."
    if tuned - cautious < margin:
        mistake = TOO_QUIET if noise < 2.6 else CHEAP_MISTAKE if lead < noise / 2 else OBVIOUS_GAP
        raise Wrong(f"{said} The first must be larger by {margin} or more.", mistake)
    return f"{said} A tuned setting is a claim about the problems on which it was tuned."


winners_curse = written(
    "Prove the winner's curse",
    rubric=[
        (1, "Notes that the minimum is at most each score, and takes expectations to prove (a)."),
        (1, "Conditions on the choice, and uses the independence of the fresh runs to prove (b)."),
        (1, "Combines them for (c), using that the chosen setting's true regret is at least the smallest."),
    ],
    hints=[
        "For (a), compare the minimum with the score of the one setting that is truly best.",
        "For (b), split the expectation into one term for each value that J can take.",
    ],
)

PROBLEMS, ROUNDS = 1500, 200
# By Bernstein's inequality, a loss in [0, 1] with mean at most 0.08 and sd at most 0.075 averages more
# than this over 1,500 problems with probability under exp(−1500 × 0.015² / (2 × 0.075² + 0.01)) < 2e-7.
# A fixed warm-up followed by greedy wastes 11% or more, whatever its length.
PASS_MARK, HALF_MARK = 0.095, 0.125
FIELD = {
    "greedy": bl.EpsilonGreedy(0),
    "ε-greedy with ε = 2/t": bl.EpsilonGreedy(lambda t: min(1, 2 / t)),
    "explore-then-commit with 5 pulls": bl.ExploreThenCommit(5),
    "UCB with scale 1": bl.UCB(1),
    "Thompson with sd 1": bl.GaussianThompson(1),
}
FIXED_UNITS = Mistake(
    "assumes the size of the rewards",
    "A bonus or a standard deviation that is a fixed number can suit only one of these. Can the policy "
    "measure the noise for itself?",
    lesson=4,
)
LOCKS_IN = Mistake(
    "explores too little", "It gives up on an arm after too little evidence, as greedy does.", lesson=2
)
NEVER_SETTLES = Mistake(
    "explores too much", "It seldom gets stuck, but it keeps paying for arms that it could have ruled out."
)


def unseen_problems(rng: Generator, problems: int = PROBLEMS) -> bl.GaussianBandit:
    sd = 10 ** rng.uniform(-2, 2, (problems, 1))
    # Hopeless arms make a long warm-up dear, and a close runner-up makes a short one risky.
    gaps = rng.permuted(rng.uniform([0, 0.6, 2, 2, 2, 2], [0, 1.2, 5, 5, 5, 5], (problems, 6)), axis=1)
    return bl.GaussianBandit(sd * (rng.uniform(-20, 20, (problems, 1)) - gaps), sd.repeat(6, axis=1))


def _wasted(pulls: Any, problems: bl.GaussianBandit) -> np.ndarray:
    return (pulls * (problems.gaps > 0)).sum(axis=1) / ROUNDS


_BOARDS: dict[int, str] = {}  # by the seed, which is drawn with the problems and is one for a whole class


def _board(problems: bl.GaussianBandit, seed: int) -> str:
    if seed not in _BOARDS:
        field = {
            name: _wasted(bl.simulate(policy, problems, ROUNDS, PROBLEMS, seed).pulls, problems).mean()
            for name, policy in FIELD.items()
        }
        _BOARDS[seed] = "; ".join(
            f"{name}, {field[name]:.1%}" for name in sorted(field, key=field.__getitem__)
        )
    return _BOARDS[seed]


@exercise(
    "Open challenge: beat the course",
    points=4,
    slow=True,
    forbid=[bl.Policy],
    hints=[
        "Multiplying every reward by 100, or adding 100 to it, should not change what your policy does.",
        "A class with an `observe` method can keep enough to estimate the noise from each arm's own scatter.",
        "Pull each arm twice. Then add to each mean a bonus of about two standard errors.",
    ],
)
def challenger(answer: Answer, rng: Generator) -> str:
    problems, seed = unseen_problems(rng), int(rng.integers(2**32))
    losses = _wasted(answer.simulate(problems, ROUNDS, PROBLEMS, seed=seed).pulls, problems)
    board = _board(problems, seed)
    said = f"Your policy wasted {losses.mean():.2%} of its pulls. On the same problems: {board}."
    if 0 <= losses.mean() <= PASS_MARK:
        return said
    said += f" The pass mark is {PASS_MARK:.1%} or less."
    small, large = (losses[size].mean() for size in (problems.sds[:, 0] < 0.3, problems.sds[:, 0] > 3))
    stuck, mistake = losses > 0.8, NEVER_SETTLES
    if abs(small - large) > 0.1:
        said, mistake = (
            f"{said} It wasted {small:.0%} with small rewards and {large:.0%} with large ones.",
            FIXED_UNITS,
        )
    elif np.mean(losses * stuck) > losses.mean() / 3:
        said, mistake = f"{said} In {stuck.mean():.0%} of problems it was stuck on a wrong arm.", LOCKS_IN
    raise Wrong(said, mistake, credit=0.5 * bool(0 <= losses.mean() <= HALF_MARK))
