"""The pieces that policies share: a fair arg-max, a first pull of every arm, and batching."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..tally import Tally
from .kernels import NAN_SCORE, best_of_columns, best_of_rows, is_tall

T = TypeVar("T")


def argmax(scores: ArrayLike, rng: np.random.Generator) -> Any:
    """The arm with the highest score, ties broken uniformly at random. The last axis is the arms.

    >>> argmax([7.5, 9.0, 6.0], np.random.default_rng(0))
    1
    """
    values = np.asarray(scores)
    if values.ndim == 1:
        leader = values.argmax()
        (tied,) = (values == values[leader]).nonzero()
        if len(tied) == 0:
            raise ValueError(NAN_SCORE)
        return int(leader if len(tied) == 1 else tied[rng.integers(len(tied))])
    if values.ndim > 2:
        return argmax(values.reshape(-1, values.shape[-1]), rng).reshape(values.shape[:-1])
    if is_tall(*values.shape):
        return best_of_columns(np.ascontiguousarray(values.T), rng)
    return best_of_rows(np.ascontiguousarray(values), rng)


def untried_first(choose: Callable[..., Any]) -> Callable[..., Any]:
    """Make a `choose` pull each untried arm once, in random order, before its own rule takes over.

    A policy that already has a view about untried arms opts out by setting `tries_first = False`.

    >>> @untried_first
    ... def greedy(tally, rng):
    ...     return argmax(tally.means, rng)
    >>> greedy(Tally.of(pulls=[5, 0], means=[9, 0]), np.random.default_rng(0))
    1
    """

    @functools.wraps(choose)
    def wrapper(*arguments: Any, **named: Any) -> Any:
        if named:
            arguments = inspect.signature(choose).bind(*arguments, **named).args
        tally, rng = arguments[-2:]
        if not getattr(arguments[0], "tries_first", True) or tally.all_tried:
            choice = choose(*arguments)
            return choice[()] if type(choice) is np.ndarray else choice  # for one run, a plain number
        untried = tally.pulls == 0
        newcomer, waiting = argmax(untried, rng), untried.any(axis=-1)
        if waiting.all():
            return newcomer
        # Late rewards let some runs finish their first pulls before others. The rule then sees a pull
        # that paid nothing in place of each missing one, and its choices in those runs are discarded.
        padded = Tally(tally.arms, *tally.shape)
        padded.add(tally.pulls + untried, tally.totals)
        padded.t, padded.context, padded.pending = tally.t, tally.context, tally.pending
        return np.where(waiting, newcomer, choose(*arguments[:-2], padded, rng))

    return wrapper


def batched(policy: T) -> T:
    """Declare that a policy, function or class, chooses for many runs at once.

    It then gets a tally whose arrays have shape (runs, arms), and returns one arm for each run. Every
    random draw must have one entry for each run too. Subclasses do not inherit the mark: code written
    for one run would share a single coin across all of them.

    >>> @batched
    ... def at_random(tally, rng):
    ...     return rng.integers(tally.arms, size=tally.shape)
    >>> at_random(Tally(arms=3, runs=500), np.random.default_rng(0)).shape
    (500,)
    """
    policy.batched = True  # type: ignore[attr-defined]
    return policy


def is_batched(policy: object) -> bool:
    return any(getattr(owner, "__dict__", {}).get("batched") is True for owner in (policy, type(policy)))
