"""Argument checks, each of which fails with one sentence naming the cause and the fix."""

import math
import reprlib
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

MAX_SIZE = 1e100  # beyond this, sums of squares could overflow


def brief(value: object) -> str:
    """A value as an error message quotes it: short, and without NumPy's wrappers."""
    return reprlib.repr(value.tolist() if isinstance(value, np.generic | np.ndarray) else value)


def _is_number(value: Any) -> bool:
    return isinstance(value, (int, float, Real)) and not isinstance(value, bool)


def whole(name: str, value: Any, least: int = 1, most: float = math.inf) -> int:
    """`value` as an int between `least` and `most`. A float such as 1e4 counts as whole."""
    value = value[()] if isinstance(value, np.ndarray) else value
    if not (_is_number(value) and least <= value < math.inf and value == int(value)):
        raise ValueError(f"{name} must be a whole number, {least} or more, not {brief(value)}.")
    if value > most:
        raise ValueError(f"{name} can be at most {most:,}, not {int(value):,}.")
    return int(value)


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    """`value` as a finite float between `least` and `most`."""
    value = value[()] if isinstance(value, np.ndarray) else value
    if _is_number(value) and MAX_SIZE < abs(value) < most == math.inf:
        raise ValueError(f"{name} must lie within ±{MAX_SIZE:g}, unlike {brief(value)}: use larger units.")
    if not (_is_number(value) and math.isfinite(value) and least <= value <= most):
        if most < math.inf:
            wanted = f"a number from {least:g} to {most:g}"
        else:
            wanted = "a finite number" + (f", {least:g} or more" if least > -math.inf else "")
        raise ValueError(f"{name} must be {wanted}, not {brief(value)}.")
    return float(value)


def numbers(name: str, values: Any, least: float = -math.inf, most: float = math.inf) -> Floats:
    """`values` as a read-only array of finite floats between `least` and `most`."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be a number or a list of numbers, not {brief(values)}.") from None
    for extreme in (array.min(), array.max()) if array.size else ():
        number(name if array.ndim == 0 else f"Each of {name}", extreme, least, most)
    array.flags.writeable = False
    return array


def positive(name: str, values: Any) -> Floats:
    """`values` as a read-only array of finite floats above zero."""
    array = numbers(name, values)
    if (array <= 0).any():
        raise ValueError(f"{name} must be above 0, not {brief(array.min())}.")
    return array


def positive_number(name: str, value: Any, most: float = math.inf) -> float:
    """`value` as one finite float, above 0 and at most `most`."""
    return float(positive(name, number(name, value, 0, most)))


def require_wins_and_losses(policy: str, reward: Any, fix: str) -> None:
    """Refuse a reward, or an array of them, other than 0 and 1."""
    neither = (reward != 0) & (reward != 1)
    if np.count_nonzero(neither):
        paid = np.extract(neither, reward)[0]
        raise ValueError(f"{policy} counts wins (1) and losses (0), but an arm paid {paid:.4g}: {fix}.")


def require_unit_range(policy: str, reward: Any) -> None:
    """Refuse a reward, or an array of them, outside the range from 0 to 1."""
    outside = (reward < 0) | (reward > 1)
    if np.count_nonzero(outside):
        raise ValueError(
            f"{policy} needs rewards between 0 and 1, but an arm paid "
            f"{np.extract(outside, reward)[0]:g}: rescale them first."
        )


def one_per_arm(name: str, values: Floats, arms: int) -> None:
    """Refuse `values` unless it is one number for all the arms, or one for each."""
    if values.ndim and values.shape[-1] != arms:
        raise ValueError(
            f"{name} has {values.shape[-1]} values for {arms} arms: give one number, or one for each arm."
        )


def same_order(names: str, *values: Any) -> None:
    """Values are matched by position, so refuse pandas Series whose labels would match them otherwise."""
    series = [each.index for each in values if hasattr(each, "iloc") and each.ndim == 1]
    for first, second in pairwise([*series, *(each for each in values if isinstance(each, range))]):
        if len(first) == len(second) and list(first) != list(second) and set(first) == set(second):
            raise ValueError(f"{names} are labelled in different orders: call .sort_index() on each Series.")
