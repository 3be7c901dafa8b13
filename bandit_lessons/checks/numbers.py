"""Each student's own numbers for an exercise whose answer is a constant or a design."""

import hashlib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np


def identity(student: object) -> str:
    """An id or email as it is compared: `" Ann@Uni.edu"` and `"ann@uni.edu"` are one student."""
    return "" if student is None else " ".join(unicodedata.normalize("NFKC", str(student)).casefold().split())


@dataclass(frozen=True)
class Numbers:
    """`text` states the numbers, as a format string. `draw(rng)` gives a student's in place of `usual`."""

    text: str
    usual: dict[str, Any]
    draw: Callable[[np.random.Generator], dict[str, Any]]

    def of(self, student: str, exercise: str) -> dict[str, Any]:
        """Plain numbers and lists, which are the same on every computer."""
        key = hashlib.sha256(f"{exercise} {student}".encode()).digest()
        drawn = self.draw(np.random.default_rng(int.from_bytes(key))) if student else self.usual
        return {name: np.asarray(drawn[name]).tolist() for name in self.usual}


class Given(SimpleNamespace):
    """What `check.numbers` returns: the numbers as attributes, shown as their statement."""

    __slots__ = ("_statement",)

    def __init__(self, statement: str = "", /, **numbers: Any) -> None:
        super().__init__(**numbers)
        self._statement = statement

    def _repr_markdown_(self) -> str:
        return self._statement
