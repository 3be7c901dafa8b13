"""A fresh copy of a policy for each run, where `copy.deepcopy` alone would give a wrong one."""

import copy
import gc
import random
from collections.abc import Callable
from types import BuiltinMethodType, CellType, FunctionType
from typing import Any

import numpy as np

from ..policies import Adapter

GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def copier(policy: Any) -> Callable[[], Any]:
    """A maker of copies. They share any generator of the policy's own, or all would draw the same numbers."""
    if isinstance(policy, Adapter) and isinstance(policy.rule, FunctionType):
        return lambda: policy  # a function has nothing to copy
    copies: dict[int, Any] = {}
    try:
        copy.deepcopy(policy, copies)
    except TypeError as error:
        raise TypeError(
            f"Each run needs its own copy of the policy, which failed ({error}): make that part in start."
        ) from None
    generators = {key: value for key, value in copies.items() if isinstance(value, GENERATORS)}
    # deepcopy leaves `self.rate = lambda: 1 / self.n` and `self.note = self.log.append` tied to the original.
    parts = {id(part): part for part in gc.get_referents(*copies.values())}.values()
    tied = [part for part in parts if any(id(owner) in copies for owner in _tied_to(part))]

    def fresh() -> Any:
        made = dict(generators)
        for part in tied:
            made[id(part)] = _untied(part, made)
        copied = copy.deepcopy(policy, made)
        for part in tied:
            for cell, owner in zip(getattr(made[id(part)], "__closure__", ()), _tied_to(part)):
                cell.cell_contents = made.get(id(owner), owner)
        return copied

    return fresh


def _tied_to(part: Any) -> list[Any]:
    if isinstance(part, FunctionType):
        return [cell.cell_contents for cell in part.__closure__ or ()]
    return [part.__self__] if isinstance(part, BuiltinMethodType) else []


def _untied(part: Any, made: dict[int, Any]) -> Any:
    if isinstance(part, BuiltinMethodType):
        return getattr(copy.deepcopy(part.__self__, made), part.__name__)
    cells = tuple(CellType() for _ in part.__closure__)
    function = FunctionType(part.__code__, part.__globals__, part.__name__, part.__defaults__, cells)
    function.__kwdefaults__, function.__dict__ = part.__kwdefaults__, part.__dict__
    return function
