"""The reward noise of a simulation, which is the same for every policy however its runs are played."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ..bandits import Bandit

GROUP_SIZE = 2**20  # the most random numbers that are drawn at once, or that one group of runs needs
STRETCH_SIZE = 2**15
MIN_GROUPS = 8  # so that the runs can be shared among cores


def generator(seed: int, *purpose: int) -> np.random.Generator:
    """An independent stream of random numbers for each purpose."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=purpose)))


def split(count: int, parts: int) -> list[slice]:
    """range(count), in nearly equal parts."""
    return [slice(*ends) for ends in pairwise(count * part // parts for part in range(parts + 1))]


def luck_size(bandit: Bandit) -> int:
    """How many numbers a round of one run draws."""
    return max(np.size(bandit.luck(generator(0), (1, 1))), math.prod(bandit.choice_shape))


class Noise:
    """A table of luck, rounds by runs. Each group of runs has a stream, always drawn in the same pieces."""

    def __init__(self, bandit: Bandit, horizon: int, runs: int, seed: int) -> None:
        self.bandit, self.horizon, self.runs, self.seed = bandit, horizon, runs, seed
        size = runs * luck_size(bandit)
        groups = MIN_GROUPS * math.ceil(horizon * size / GROUP_SIZE / MIN_GROUPS)
        self.groups = split(runs, min(runs, groups))
        self.rounds_a_draw = max(1, GROUP_SIZE // size)

    def draws(self, groups: list[slice]) -> Iterator[Any]:
        """The luck of these consecutive groups, as arrays of rounds by runs."""
        streams = [(generator(self.seed, 0, group.start), group.stop - group.start) for group in groups]
        for done in range(0, self.horizon, self.rounds_a_draw):
            rounds = min(self.rounds_a_draw, self.horizon - done)
            yield np.concatenate([self.bandit.luck(rng, (rounds, runs)) for rng, runs in streams], axis=1)

    def stretches(self, groups: list[slice]) -> Iterator[Any]:
        """The same luck, in pieces that fit the processor's cache and keep the progress bar moving."""
        for luck in self.draws(groups):
            rounds = min(max(1, STRETCH_SIZE // luck[0].size), 1024)
            yield from (luck[done : done + rounds] for done in range(0, len(luck), rounds))
