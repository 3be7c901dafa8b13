"""`simulate` beside JAX, a plain loop and river, and how it scales."""

from __future__ import annotations

import time
import tracemalloc
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

import bandit_lessons as bl

from .peer_loops import bare_loop, plain_loop, river_loop, stripped_ucb
from .timing import seconds, times_faster

POLICIES = {
    "ε-greedy": bl.EpsilonGreedy(0.1),
    "UCB": bl.UCB(scale=1),
    "Beta Thompson": bl.BetaThompson(),
    "Gaussian Thompson": bl.GaussianThompson(sd=1),
    "KL-UCB": bl.KLUCB(),
}
SHAPES = [(3, 2500, 300), (5, 8000, 120), (10, 1000, 400), (25, 500, 600), (100, 200, 500), (200, 20, 1500)]


def problem(name: str, arms: int) -> bl.Bandit:
    means = np.random.default_rng(arms).uniform(0.1, 0.9, arms)
    return bl.GaussianBandit(means, 1) if name == "Gaussian Thompson" else bl.BernoulliBandit(means)


def _shapes(shapes: Any) -> dict[str, Any]:
    return {"arms × runs × rounds": [" × ".join(f"{size:,}" for size in shape) for shape in shapes]}


def _grid(cell: Any, names: Any, note: str) -> bl.Table:
    ratios = {name: [cell(name, *shape) for shape in SHAPES] for name in names}
    mean = np.exp(np.log(list(ratios.values())).mean())
    columns = {name: list(map(times_faster, column)) for name, column in ratios.items()}
    return bl.Table(_shapes(SHAPES) | columns, f"{note} Geometric mean: {times_faster(mean)}.")


def against_jax() -> Iterator[bl.Table]:
    from .peer_jax import simulator

    @cache
    def ratios(name: str, arms: int, runs: int, horizon: int) -> Any:
        bandit = problem(name, arms)
        ours = partial(bl.simulate, POLICIES[name], bandit, horizon, runs)
        start = time.perf_counter()
        theirs = simulator(name, bandit.means, horizon, runs)
        first = bl.estimate(theirs())
        first_call, second = time.perf_counter() - start, bl.estimate(ours().regret)
        assert abs(first.mean - second.mean) < 5 * np.hypot(first.se, second.se), (name, arms, first, second)
        warm, course = seconds(theirs, ours, repeats=1 if name == "Beta Thompson" else 7)
        return warm / course, first_call / course

    note = "Times faster than warm JAX, whose regrets agree with ours."
    yield _grid(lambda *case: ratios(*case)[0], POLICIES, note)
    yield _grid(
        lambda *case: ratios(*case)[1], POLICIES, "Times faster than JAX's first call, which compiles."
    )


def few_runs() -> bl.Table:
    from .peer_jax import simulator

    shapes, rows = [(10, 10, 20_000), (50, 30, 10_000), (200, 20, 10_000)], []
    for arms, runs, horizon in shapes:
        bandit = problem("UCB", arms)
        times = seconds(
            simulator("UCB", bandit.means, horizon, runs),
            partial(bl.simulate, POLICIES["UCB"], bandit, horizon, runs),
            partial(stripped_ucb, bandit.means, horizon, runs),
            repeats=7,
        )
        rows.append([f"{1e6 * taken / horizon:.1f}" for taken in times])
    columns = dict(zip(["warm JAX", "simulate", "stripped NumPy"], zip(*rows)))
    return bl.Table(_shapes(shapes) | columns, "Microseconds for a round of UCB.")


def against_loops() -> Iterator[bl.Table]:
    def cell(peer: Any, name: str, arms: int, runs: int, horizon: int) -> float:
        bandit = problem(name, arms)
        ours = partial(bl.simulate, POLICIES[name], bandit, horizon, runs)
        one_run, all_runs = seconds(partial(peer, name, bandit, horizon), ours)
        return one_run * runs / all_runs

    note = "Times faster than {}, which is timed on one run and scaled up."
    yield _grid(partial(cell, partial(plain_loop, runs=1)), POLICIES, note.format("the plain loop"))
    yield _grid(partial(cell, river_loop), list(POLICIES)[:4], note.format("river"))


def learners_own(tally: Any, rng: np.random.Generator) -> Any:
    if tally.t <= tally.arms:
        return tally.t - 1
    return rng.integers(tally.arms) if rng.random() < 0.1 else np.argmax(tally.means)


def particular_jobs() -> bl.Table:
    town, casino = bl.restaurants(), bl.casino()
    jobs: dict[str, tuple[Any, Any]] = {}
    for name in ["ε-greedy", "UCB"]:
        jobs[f"10,000 restaurant stays, {name}"] = (
            partial(plain_loop, name, town, 120, 10_000),
            partial(bl.simulate, POLICIES[name], town, 120, 10_000),
        )
    for name in ["ε-greedy", "UCB", "Beta Thompson"]:
        jobs[f"10 runs of 100,000 pulls, {name}"] = (
            partial(plain_loop, name, casino, 100_000, 10),
            partial(bl.simulate, POLICIES[name], casino, 100_000, 10),
        )
    for bandit, runs, horizon in [(town, 1000, 120), (casino, 10, 20_000)]:
        jobs[f"a learner's own policy, {runs:,} runs of {horizon:,}"] = (
            partial(bare_loop, learners_own, bandit, horizon, runs),
            partial(bl.simulate, learners_own, bandit, horizon, runs),
        )
    theirs = [seconds(pair[0], repeats=3 if "own" in job else 1)[0] for job, pair in jobs.items()]
    ours = [seconds(pair[1])[0] for pair in jobs.values()]
    return bl.Table(
        {
            "job": jobs,
            "loop, s": [f"{value:.3g}" for value in theirs],
            "simulate, s": [f"{value:.3g}" for value in ours],
            "times faster": map(times_faster, np.divide(theirs, ours)),
        }
    )


def scaling() -> bl.Table:
    shapes = {
        "usual": (10, 2000, 500),
        "runs": (10, 20_000, 500),
        "rounds": (10, 2000, 5000),
        "arms": (100, 2000, 500),
    }
    times, peaks = [], []
    for arms, runs, horizon in shapes.values():
        task = partial(bl.simulate, POLICIES["UCB"], problem("UCB", arms), horizon, runs)
        times += seconds(task)
        tracemalloc.start()
        task()
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    return bl.Table(
        {
            "UCB": [
                "10 arms, 2,000 runs, 500 rounds",
                *(f"ten times the {what}" for what in list(shapes)[1:]),
            ],
            "seconds": [f"{value:.3f}" for value in times],
            "peak MB": [f"{value:.0f}" for value in peaks],
        }
    )


def measure() -> Iterator[bl.Table]:
    yield from against_jax()
    yield few_runs()
    yield from against_loops()
    yield particular_jobs()
    yield scaling()
