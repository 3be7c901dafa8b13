"""Mistakes and tests that several sets have in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from .. import Tally, argmax, batched
from .answer import Answer
from .feedback import Mistake, Wrong
from .parts import part
from .seen import Known, close

LOG_10 = Mistake(
    "uses log base 10",
    "That comes from a logarithm to base 10. Ours is the natural one, `np.log`.",
    cost=0.25,
)
TRUNCATED = Mistake(
    "stores fractions in an integer array", "The fractions have been cut off. What is the array's `dtype`?"
)
ROUNDS_DOWN = Mistake("rounds down", "That falls just short. Which way should you round?", cost=0.25)
UNROUNDED = Mistake("does not round", "It should be a whole number.", cost=0.25)
DDOF = Mistake(
    "divides by n for n − 1 in a variance",
    "Nearly: `np.std` and `np.var` divide by the number of values unless you pass `ddof=1`.",
    lesson=1,
    cost=0.25,
)
SDS_ADD = Mistake(
    "adds standard deviations", "For independent quantities it is the variances that add.", cost=0.5
)
FIRST_TIE = Mistake(
    "ties go to the first arm",
    "Arms that are level deserve equal chances, and `np.argmax` always takes the first.",
    lesson=2,
)
NO_RANGE = Mistake(
    "ignores the reward range",
    "That would be right for rewards between 0 and 1. What should change when they are on a wider scale?",
    lesson=3,
    cost=0.5,
)
TOP_FOR_RANGE = Mistake(
    "uses the top of the range for its width",
    "That uses the highest reward as the scale. Would adding a constant to every reward change the errors?",
    lesson=3,
    cost=0.5,
)
SD_FOR_SCALE = Mistake(
    "uses the sd as the scale",
    "That makes the radius half of what it should be. What is the scale c of a normal reward?",
    lesson=3,
    cost=0.5,
)
SWAPPED_AB = Mistake(
    "swaps a and b",
    "That has a and b the wrong way round. Which of them counts the wins?",
    lesson=5,
    cost=0.5,
)
PULLS_FOR_LOSSES = Mistake(
    "counts pulls where losses belong",
    "The Beta's second parameter has grown with every pull. Which pulls should it count?",
    lesson=5,
    cost=0.5,
)
ARM_ZERO = Mistake(
    "takes arm 0 for no arm",
    "Only arm 0 goes wrong. Python counts 0 as false, so `if arm:` and `arms.any()` take it for no arm.",
    cost=0.25,
)
FEW_DRAWS = Mistake("uses too few draws", "With so few, it would be close enough only by luck.")


class Key(NamedTuple):
    """The answer key for one constant: the arguments of `Seen.expect`."""

    right: Any
    known: Known
    within: float
    otherwise: str = ""


def mark_each(keys: list[Key], *answers: Answer) -> None:
    """Mark each constant against its key, for an equal share of the points."""
    for (right, known, within, otherwise), answer in zip(keys, answers):
        with part(1 / len(keys)):
            seen = answer.read()
            if any(close(seen.value, guess) for guess in (0, 0.5, 1, 2)):  # these show no working
                known = {replace(mistake, cost=1): value for mistake, value in known.items()}
            seen.expect(right, known, within=within, otherwise=otherwise)


def unambiguous(draw: Callable[[Generator], Any], keys: Callable[..., list[Key]]) -> Callable[..., Any]:
    """`draw`, repeated until its `keys` tell the right answer and every known mistake from each other."""

    def clash(key: Key) -> bool:
        return any(close(a, b, 3 * key.within) for a, b in combinations([key.right, *key.known.values()], 2))

    return lambda rng: next(n for n in (draw(rng) for _ in range(999)) if not any(map(clash, keys(**n))))


def narrow(rng: Generator, least: float, most: float, step: float) -> np.ndarray:
    """One of many ranges that do not meet, to hold one number of a design to a student's own value."""
    return (least + step * (rng.integers(round((most - least) / step)) + np.array([0, 0.5]))).round(9)


@contextmanager
def blaming(mistake: Mistake) -> Iterator[None]:
    """Put any failure down to `mistake`: for a case that differs only in that from one that passed."""
    try:
        yield
    except Wrong as wrong:
        raise Wrong(wrong.message, mistake) from None


def shares_of_largest(draws: np.ndarray) -> np.ndarray:
    """How often each column is the largest. With 50,000 rows this is good to about 0.005."""
    return np.bincount(draws.argmax(axis=1), minlength=draws.shape[1]) / len(draws)


def _count_draws(function: Any, arguments: tuple[Any, ...], rng: Generator) -> int:
    sizes = []

    class Counting(Generator):
        def beta(self, *parameters: Any, **options: Any) -> Any:
            sizes.append(np.size(drawn := super().beta(*parameters, **options)))
            return drawn

    function(*arguments, Counting(rng.bit_generator))
    return sum(sizes)


def require_draws(answer: Answer, least: int, *arguments: Any, credit: float = 0) -> None:
    """If `answer(*arguments, rng)` estimates by drawing from Betas, it must draw `least` values or more."""
    drawn = answer.probe(f"`{answer.label}`", _count_draws, arguments, answer.rng).whole()
    if 0 < drawn < least:
        raise Wrong(f"`{answer.label}` drew only {drawn:,} values, and needs {least:,}.", FEW_DRAWS, credit)


@batched
def greedy_on_beliefs(tally: Tally, rng: Generator) -> Any:
    return argmax((1 + tally.totals) / (2 + tally.pulls), rng)
