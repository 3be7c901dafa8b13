"""Plain data: all that a check ever learns about an answer. It travels as JSON, so it cannot carry code."""

import base64
import reprlib
from collections.abc import KeysView, Mapping, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

MAX_ITEMS = 2_000_000
_DTYPES = {"b": "?", "i": "<i8", "u": "<i8", "f": "<f8"}


@dataclass(frozen=True)
class Opaque:
    """Stands in for a value that is not plain data, such as a function."""

    text: str

    def __repr__(self) -> str:
        return self.text


def encode(value: Any) -> Any:
    """`value` in a form that `json.dumps` accepts."""
    if value is None or isinstance(value, bool | np.bool_):
        return None if value is None else bool(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Integral) and abs(int(value)) < 2**1000:
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, list | tuple | range | set | frozenset | KeysView | ValuesView):
        _check_size(len(value))
        items = [item if type(item) is float else encode(item) for item in value]
        if isinstance(value, set | frozenset):
            return {"set": items}
        return {"tuple": items} if isinstance(value, tuple) else items
    if hasattr(type(value), "__array__") and not isinstance(value, np.generic):
        array = np.asarray(value)
        _check_size(array.size)
        if array.ndim == 0 or array.dtype.kind not in _DTYPES:
            return encode(array.tolist())
        data = base64.b64encode(array.astype(_DTYPES[array.dtype.kind]).tobytes()).decode()
        return {"array": [array.dtype.kind, list(array.shape), data]}
    text = reprlib.repr(value)
    return {"opaque": f"<{type(value).__name__}>" if text.startswith("<") else text}


def _check_size(items: int) -> None:
    if items > MAX_ITEMS:
        raise ValueError(f"the result holds {items:,} values, and a check can read {MAX_ITEMS:,} at most")


def decode(data: Any) -> Any:
    """The value that `encode` was given, as far as it was plain."""
    match data:
        case list():
            return [decode(item) for item in data]
        case {"tuple": items}:
            return tuple(decode(items))
        case {"set": items}:
            return set(decode(items))
        case {"dict": pairs}:
            return dict(decode(pairs))
        case {"array": [kind, shape, text]}:
            return np.frombuffer(base64.b64decode(text), _DTYPES[kind]).reshape(shape).copy()
        case {"opaque": text}:
            return Opaque(str(text))
    return data
