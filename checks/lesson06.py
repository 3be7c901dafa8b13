"""Set 06: Thompson sampling, for wins, prizes, scores and counts."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator

import bandit_lessons as bl
from bandit_lessons.checks import (
    Answer,
    Mistake,
    Numbers,
    Seen,
    Wrong,
    close,
    exercise,
    expect_all,
    part,
    tolerance,
    written,
)
from bandit_lessons.checks.common import (
    ARM_ZERO,
    PULLS_FOR_LOSSES,
    SWAPPED_AB,
    Key,
    blaming,
    greedy_on_beliefs,
    mark_each,
    narrow,
    require_draws,
    shares_of_largest,
    unambiguous,
)

NO_SAMPLE = Mistake(
    "uses the posterior mean in place of a sample",
    "That is what playing the highest posterior *mean* does: the choice never varies. Where is the draw?",
)
PROPORTIONAL = Mistake(
    "chooses in proportion to the means",
    "That is machine 0's share of the posterior means. The question is how often its sample is the largest.",
)
PAIRWISE = Mistake(
    "multiplies pairwise chances",
    "That treats the two contests as independent, but machine 0 enters both with the same sample.",
    lesson=5,
    cost=0.5,
)


def _other_priors(rng: Generator) -> dict[str, Any]:
    a, b = rng.integers(1, 6, (2, 3))
    means = (a + np.array([1, 0, 0])) / (a + b + [1, 1, 0])
    return {"a": a, "b": b} if means[0] > means[1:].max() else _other_priors(rng)


def _pull_keys(a: Any, b: Any) -> list[Key]:
    belief = bl.Beta(np.add(a, [1, 0, 0]), np.add(b, [0, 1, 0]))
    nodes, weights = np.polynomial.legendre.leggauss(20)  # exact for polynomials up to degree 39
    theta, means = (nodes[:, None] + 1) / 2, belief.mean
    first, (_, second, third) = weights / 2 * belief.pdf(theta)[:, 0], belief.cdf(theta).T
    known = {NO_SAMPLE: 1, PROPORTIONAL: means[0] / means.sum(), PAIRWISE: (first @ second) * (first @ third)}
    return [
        Key(first @ second, {NO_SAMPLE: 1, PROPORTIONAL: means[0] / means[:2].sum()}, 0.0006),
        Key(first @ (second * third), known, 0.0006),
    ]


@exercise(
    "The third pull",
    points=2,
    answers=["chance_of_two", "chance_of_three"],
    hints=[
        "A Beta(a, b) density is θ^(a − 1) (1 − θ)^(b − 1), divided by its own integral: a polynomial.",
        "Integrate machine 0's density times the chance that every other sample is below θ.",
    ],
    numbers=Numbers(
        "The priors of machines 0, 1 and 2 are Beta({a[0]}, {b[0]}), Beta({a[1]}, {b[1]}) and "
        "Beta({a[2]}, {b[2]}).",
        {"a": [1, 1, 1], "b": [1, 1, 1]},
        unambiguous(_other_priors, _pull_keys),
    ),
)
def third_pull(two: Answer, three: Answer, rng: Generator, **numbers: Any) -> None:
    mark_each(_pull_keys(**numbers), two, three)


NO_PRIZES = Mistake("ignores the prizes", "That is how often each is the likeliest to win, whatever it pays.")
FIXED_SEED = Mistake(
    "reseeds the generator",
    "The choice never varies, even between arms with the same average. Does each arm get a draw, and does "
    "it come from the `rng` that is passed in?",
    lesson=1,
)
UNTRIED_FIRST = Mistake(
    "always picks an untried arm",
    "An untried arm should sample from its prior, and win only sometimes. Do you send it first, or use its "
    "average, which is `nan`?",
    cost=0.25,
)


def _untried_first(pulls: np.ndarray) -> dict[Mistake, np.ndarray]:
    return {UNTRIED_FIRST: 1.0 * (pulls == 0)} if 0 in pulls else {}


@cache
def _prize_shares(*machines: tuple[float, ...]) -> tuple[np.ndarray, dict[Mistake, np.ndarray]]:
    """Each machine's right share, and each mistake's, from its (wins, pulls, prize)."""
    wins, pulls, prizes = np.transpose(machines)
    a, b, size = 1 + wins, 1 + pulls - wins, (50_000, len(wins))
    # A fixed stream makes these the same on every check, and the answer's tolerance dwarfs their error.
    theta, crowded = (np.random.default_rng(0).beta(a, second, size) for second in (b, 1 + pulls))
    return shares_of_largest(prizes * theta), {
        **_untried_first(pulls),
        NO_SAMPLE: shares_of_largest((prizes * a / (a + b))[None]),
        NO_PRIZES: shares_of_largest(theta),
        PULLS_FOR_LOSSES: shares_of_largest(prizes * crowded),
        SWAPPED_AB: shares_of_largest(prizes * (1 - theta)),
    }


@exercise(
    "Machines with different prizes",
    points=2,
    forbid=[bl.Policy],
    hints=[
        "If a machine's chance of winning were θ, what would a pull of it be worth on average?",
        "Define a function of `(tally, rng)` inside `prize_thompson`, and return it without calling it.",
    ],
)
def prize_thompson(answer: Answer, rng: Generator) -> None:
    cases = []
    for record in [[[9, 3, 0], [10, 10, 4], [1, 2.5, 3]], [[0, 30], [0, 40], [3, 2]]]:
        wins, pulls, prizes = rng.permutation(np.array(record), axis=1)
        seen = answer.make(prizes).choices(pulls.astype(int), wins / np.maximum(pulls, 1))
        cases.append((seen, *_prize_shares(*zip(wins, pulls, prizes))))
    expect_all(cases)


VARIANCE_AS_SD = Mistake(
    "confuses the variance with the sd",
    "Your samples have the spread that σ²/n would give as an *sd*. What does `rng.normal` expect?",
    cost=0.5,
)
ONE_DRAW = Mistake(
    "uses one draw for all the arms",
    "The arms' samples rise and fall together, as they do when one normal draw serves them all. Each arm "
    "needs its own: how many numbers does `rng.normal()` return?",
)
NEVER_NARROWS = Mistake(
    "samples a reward and not a mean",
    "Your samples are as spread out as single dinners. What happens to the doubt about a mean as n grows?",
)


@cache
def _normal_shares(*arms: tuple[float, ...]) -> tuple[np.ndarray, dict[Mistake, np.ndarray]]:
    """From each arm's (pulls, mean)."""
    n, means = np.transpose(arms)
    noise = np.random.default_rng(0).normal(size=(50_000, 3))[:, : len(n)]
    right, *mistaken = (shares_of_largest(means + sd * noise) for sd in [2 / n**0.5, 4 / n, 2])
    return right, dict(zip([VARIANCE_AS_SD, NEVER_NARROWS], mistaken))


@exercise(
    "A sampler that looks right",
    points=2,
    forbid=[bl.Policy],
    hints=[
        "Call the faulty policy ten times on the same tally. Should it always agree with itself?",
        "With σ = 2 and 100 dinners, what sd should the samples have? What sd do they have?",
    ],
)
def normal_thompson(answer: Answer, rng: Generator) -> None:
    level = float(rng.integers(5, 9))
    # With one draw for all, the largest sample is the widest arm's or the narrowest's, never the middle's.
    level_arms = answer.choices([1, 4, 16], [level] * 3, draws=300)
    if (shares := level_arms.shares(3)).max() == 1:
        raise Wrong(f"{level_arms.said} chose the same arm every time.", FIXED_SEED)
    if shares[1] == 0:  # with a draw for each, the middle arm wins over a fifth of the time
        raise Wrong(f"{level_arms.said} never chose arm 1.", ONE_DRAW)
    cases = []
    for pulls, lead in [([100, 64], [0.3, 0]), ([1, 30, 9], [0, 1.5, 1])]:
        means = level + np.array(lead)
        cases.append((answer.choices(pulls, means), *_normal_shares(*zip(pulls, means))))
    expect_all(cases)
    with part(0.2):
        answer.choices([2, 0, 5], [-level, 0, 30], draws=50).expect_shares(
            [0, 1, 0], otherwise="An untried arm has no posterior yet, so it goes first."
        )
        with blaming(ARM_ZERO):
            answer.choices([0, 2, 5], [0, -level, 30], draws=50).expect_shares([1, 0, 0])


RATE_AS_SCALE = Mistake(
    "passes a rate as a scale",
    "The most-visited sites are winning whatever their record. `rng.gamma` takes 1/b.",
    cost=0.5,
)
MEAN_FOR_TOTAL = Mistake(
    "adds the average and not the total",
    "That is what adding the *average* count to a gives. What is S?",
    cost=0.5,
)


@cache
def _poisson_shares(*sites: tuple[int, ...]) -> tuple[np.ndarray, dict[Mistake, np.ndarray]]:
    """From each site's (days, customers)."""
    days, customers = np.transpose(sites)
    means, a, b = customers / np.maximum(days, 1), 1 + customers, 1 + days
    draws = np.random.default_rng(0).gamma([a, 1 + means], size=(50_000, 2, len(a)))
    return shares_of_largest(draws[:, 0] / b), {
        **_untried_first(days),
        NO_SAMPLE: shares_of_largest((a / b)[None]),
        RATE_AS_SCALE: shares_of_largest(draws[:, 0] * b),
        MEAN_FOR_TOTAL: shares_of_largest(draws[:, 1] / b),
    }


@exercise(
    "Counting customers",
    points=3,
    forbid=[bl.Policy],
    hints=[
        "Multiply the prior by one likelihood for each day, and keep only the factors that contain θ.",
        "Collect the powers of θ and the multiples of θ in the exponent. Which Gamma has that shape?",
    ],
)
def poisson_thompson(answer: Answer, rng: Generator) -> None:
    cases, turn = [], rng.integers(6)
    for record in [[[2, 12, 6], [7, 33, 12]], [[0, 9], [0, 9]], [[20, 5], [100, 26]]]:
        days, customers = np.roll(record, turn, axis=1)
        seen = answer.choices(days, customers / np.maximum(days, 1))
        cases.append((seen, *_poisson_shares(*zip(days, customers))))
    expect_all(cases)


SAME_SAMPLE = Mistake(
    "judges a sample by itself",
    "In the casino that the policy invents, its choice is always right. Is that the one it is standing in?",
)
GREEDY_REGRET = Mistake(
    "gives greedy's regret",
    "That is the regret of playing the highest posterior mean, and not of sampling.",
    cost=0.5,
)
MEANS_ONLY = Mistake(
    "takes the best mean for the mean of the best",
    "That measures against the highest posterior mean. The best machine's chance is itself uncertain.",
)


@cache
def _next_regrets(*machines: tuple[int, ...]) -> tuple[float, dict[Mistake, float]]:
    """The right regret, and each mistake's, from each machine's (wins, losses)."""
    wins, losses = np.transpose(machines)
    theta = np.random.default_rng(0).beta(1 + wins, 1 + losses, (100_000, len(wins)))
    best, means = theta.max(axis=1).mean(), theta.mean(axis=0)  # good to about 0.001
    played, leader = shares_of_largest(theta) @ means, means.max()
    return best - played, {SAME_SAMPLE: 0.0, GREEDY_REGRET: best - leader, MEANS_ONLY: leader - played}


@exercise(
    "What will the next pull cost?",
    points=3,
    hints=[
        "You need two draws from each posterior: one for the truth, and one for the policy's sample.",
        "`truth[np.arange(n), choices]` picks one entry from each row.",
    ],
)
def next_regret(answer: Answer, rng: Generator) -> None:
    cases = []
    for record in [[[0, 2, 7], [2, 2, 6]], [[0, 0], [0, 0]], [[0, 1, 6, 0], [0, 1, 2, 0]]]:
        wins, losses = rng.permutation(np.array(record), axis=1)
        cases.append((answer(wins, losses, rng), *_next_regrets(*zip(wins, losses))))
    near = all(close(seen.value, right, 0.03) for seen, right, _ in cases)
    require_draws(answer, 100_000, np.array([2, 7]), np.array([2, 6]), credit=0.75 * near)
    expect_all(cases, within=tolerance(100_000, width=2))


def _another_casino(rng: Generator) -> dict[str, Any]:
    most = rng.integers(36, 51)
    return {"machines": [2, most], "best": narrow(rng, 0.8, 1, 0.001), "margin": round(0.3 * most)}


@exercise(
    "A casino where sampling loses",
    points=2,
    hints=[
        "Exploring pays off later. What if there is too much to explore, and not much later?",
        "How often will at least one of 30 flat posteriors give a sample above 0.9?",
    ],
    numbers=Numbers(
        "The casino may have from {machines[0]} to {machines[1]} machines, and the best one's chance must be "
        "from {best[0]} to {best[1]}. Thompson sampling's regret must be the larger by at least {margin}.",
        {"machines": [2, 40], "best": [0, 1], "margin": 12},
        _another_casino,
    ),
)
def hard_casino(answer: Answer, rng: Generator, machines: list[int], best: list[float], margin: int) -> str:
    means = answer.read().numbers(least=0, most=1)
    if not machines[0] <= len(means) <= machines[1]:
        raise Wrong(f"The casino needs from {machines[0]} to {machines[1]} machines, and has {len(means)}.")
    Seen(means.max(), f"The best machine's chance is {means.max():g}").number(*best)
    thompson, greedy = (
        bl.simulate(policy, bl.BernoulliBandit(means), horizon=100, runs=400, seed=0).regret.mean()
        for policy in (bl.BetaThompson(), greedy_on_beliefs)
    )
    found = f"Thompson sampling's regret is {thompson:.1f}, and greedy's is {greedy:.1f}."
    if thompson < greedy + margin:
        advice = f"Thompson's must be larger by {margin} or more. What makes exploring a poor investment?"
        raise Wrong(found, Mistake("Thompson sampling does not lose by enough", advice))
    return f"{found} Lesson 09 is about problems like this one."


regret_is_error = written(
    "Regret is the sampler's own error",
    rubric=[
        (1, "Argues that, given H, the largest sample is distributed as the largest true mean."),
        (1, "Notes that the largest sample is the chosen arm's, and subtracts to get the identity."),
        (1, "Uses the independence of choice and true means, given H, to bring in the posterior mean."),
        (1, "Explains that regret needs a wide posterior, and that playing an arm narrows it."),
    ],
    hints=[
        "Follow the proof of probability matching, with the largest value in place of its position.",
        "Given H, does the policy's choice tell you anything more about the true means?",
    ],
)
