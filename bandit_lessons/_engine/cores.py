"""Share blocks of runs among the processor's cores. The blocks never depend on how many cores there are."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ..bandits import Bandit

# The policies that gain from threads, each with the nanoseconds for each arm of each run that NumPy
# spends in its longest calls, during which another thread can work.
COSTS = {
    "UCB": 2,
    "GaussianThompson": 10,
    "KLUCB": 3,
    "StudentThompson": 50,
    "BetaThompson": 50,
    "TopTwoThompson": 60,
}
BLOCK_COST = 50_000  # with less work than this in a round, threads spend their time waiting for each other
SECONDS_BEFORE_BAR = 2


def from_course(thing: object) -> bool:
    return type(thing).__module__.startswith("bandit_lessons.")


def layers(policy: Any) -> list[Any]:
    """The course's wrappers around a policy, from the outside in, and then that policy itself."""
    return [policy, *layers(policy.policy)] if from_course(policy) and hasattr(policy, "policy") else [policy]


def block_count(policy: Any, bandit: Bandit, runs: int) -> int:
    """How many blocks to play these runs in: a power of two.

    Only the course's own policies are split, since a learner's may keep a row of its own for every run.
    """
    policy = layers(policy)[-1]
    if not (from_course(policy) and from_course(bandit)):
        return 1
    if any(isinstance(value, np.ndarray) and value.ndim > 1 for value in vars(policy).values()):
        return 1
    cost = COSTS.get(type(policy).__name__, 0) * runs * bandit.arms
    # Blocks beyond the second are larger, as on two cores they bring only overhead.
    return 1 + (cost >= 2 * BLOCK_COST) if cost < 16 * BLOCK_COST else 4 if cost < 32 * BLOCK_COST else 8


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(jobs: list[Iterator[int]], name: str, total: int) -> None:
    """Finish each job, which yields the rounds that it has just played, with a progress bar if it is slow."""
    waiting, failures, played = iter(jobs), list[BaseException](), list[int]()
    progress = _Progress(name, total)

    def work(show: bool = False) -> None:
        try:
            for job in waiting:
                for rounds in job:
                    if failures:
                        return
                    played.append(rounds)
                    while show and played:
                        progress.add(played.pop())
        except BaseException as failure:  # an interrupt must stop the other threads too
            failures.append(failure)

    threads = [threading.Thread(target=work) for _ in range(min(cores(), len(jobs)) - 1)]
    with suppress(RuntimeError):  # a browser has no threads, and the grader limits them
        for thread in threads:
            thread.start()
    work(show=True)
    for thread in filter(threading.Thread.is_alive, threads):
        thread.join()
    progress.close()
    if failures:
        raise failures[0]


class _Progress:
    def __init__(self, name: str, total: int) -> None:
        self.name, self.total, self.done, self.started = name, total, 0, time.monotonic()
        self.bar: Any = None

    def add(self, rounds: int) -> None:
        self.done += rounds
        if self.bar is not None:
            self.bar.update(rounds)
        elif time.monotonic() > self.started + SECONDS_BEFORE_BAR:
            from tqdm import tqdm

            look: dict[str, Any] = {"unit": " rounds", "unit_scale": True, "leave": False, "file": sys.stdout}
            self.bar = tqdm(desc=self.name, total=self.total, initial=self.done, **look)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
