"""Answers that are nearly the same as the solutions, or as a classmate's. They are only ever pointed out.

An answer is reduced to its runs of a few tokens, and those to a MinHash sketch of 64 bytes (Broder, 1997).
"""

from __future__ import annotations

import builtins
import keyword
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bandit_lessons.checks.exercise import Exercise

from .notebook import REMARKS, Notebook, as_writing
from .program import used
from .supplied import Supplied
from .uploads import NotGraded, list_files

Sketch = tuple[int, str]  # how many different runs an answer has, and their sketch in hexadecimal

RUN, BYTES = 4, 64
SAME = 0.8  # the share of the shorter answer that must be in the longer
MIN_WORDS, MIN_TOKENS = 20, 30  # a shorter answer has too few natural forms to count
ENOUGH_TOKENS = 100  # of code, over all the answers that are the same

_TOKEN = re.compile(r"\.?[^\W\d]\w*|[\d.]+|[^\s\w]")
_FIXED = {*keyword.kwlist, *dir(builtins)}
_MIXERS = np.array([zlib.crc32(bytes([n])) << 32 | zlib.crc32(bytes([n, n])) | 1 for n in range(BYTES)], "u8")


def _sketch(tokens: list[str]) -> Sketch:
    runs = {zlib.crc32(" ".join(tokens[n : n + RUN]).encode()) for n in range(len(tokens[:5000]) - RUN + 1)}
    least = (np.array([*runs] or [0], "u8")[:, None] * _MIXERS).min(axis=0)
    return len(runs), (least >> np.uint64(24)).astype("u1").tobytes().hex()


def _code_tokens(source: str, supplied: Supplied) -> list[str]:
    """The student's own lines, without comments, layout or their choice of names."""
    own = "\n".join(line for line in source.splitlines() if not supplied.has_line(line))
    tokens = _TOKEN.findall(REMARKS.sub("", own).replace("'", '"'))
    return ["name" if token.isidentifier() and token not in _FIXED else token for token in tokens]


def sketches(notebook: Notebook, exercises: dict[str, Exercise]) -> dict[str, Sketch]:
    """A sketch of each answer that is long enough. A helper counts for the first answer that uses it."""
    found, counted = {}, set[object]()
    for name, exercise in exercises.items():
        if exercise.judge:
            own = [
                statement
                for statement in used(notebook.program, exercise.answers)
                if statement not in counted
            ]
            counted.update(own)
            tokens = [
                token for statement in own for token in _code_tokens(statement.source, notebook.supplied)
            ]
        else:
            cells = notebook.written_cells(exercise)[0]
            text = as_writing(cells[:1] if notebook.is_solutions else cells).text
            tokens = re.findall(r"\w+", re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$", " ", text).casefold())
        if (sketch := _sketch(tokens))[0] >= (MIN_TOKENS if exercise.judge else MIN_WORDS):
            found[name] = sketch
    return found


def of_solutions(
    path: Path | None, lesson: int, exercises: dict[str, Exercise], supplied: Supplied
) -> dict[str, Sketch]:
    with suppress(NotGraded):
        return sketches(Notebook(list_files(path)[0], lesson, exercises, supplied), exercises) if path else {}
    return {}


class Likeness:
    """Sketches of a class. `written` says, for each exercise, whether it is answered in words."""

    def __init__(self, written: dict[str, bool], solutions: dict[str, Sketch], students: int) -> None:
        self.exercises, self.written = list(written), np.array(list(written.values()))
        self.sizes = np.zeros((students + 1, len(written)), "i4")
        self.bytes = np.zeros((*self.sizes.shape, BYTES), "u1")
        self.names: list[str] = []
        self.add("", solutions)

    def add(self, student: str, found: dict[str, Sketch]) -> None:
        for column, name in enumerate(self.exercises):
            if name in found:
                self.sizes[len(self.names), column] = found[name][0]
                self.bytes[len(self.names), column] = list(bytes.fromhex(found[name][1]))
        self.names.append(student)

    def _shared(self, row: int) -> NDArray[np.float64]:
        """How many runs each answer has in common with this row's, or 0 if they are not nearly the same."""
        jaccard = (self.bytes == self.bytes[row]).sum(axis=-1, dtype="u1") / BYTES
        shorter = np.minimum(self.sizes, self.sizes[row])
        shared = np.minimum(jaccard / (1 + jaccard) * (self.sizes + self.sizes[row]), shorter)
        return np.where((shared >= SAME * shorter) & (jaccard > 0.3), shared, 0)

    def _listed(self, shared: NDArray[np.float64]) -> str:
        return ", ".join(name for name, size in zip(self.exercises, shared) if size)

    def _telling(self, shared: NDArray[np.float64]) -> NDArray[np.bool_]:
        code = shared[:, ~self.written].sum(axis=1)
        return shared[:, self.written].any(axis=1) | (code >= ENOUGH_TOKENS)

    def remarks(self, row: int, team: Iterable[str] = ()) -> Iterator[str]:
        """What a person should know of the student who was added as number `row`, counting from 1."""
        shared = self._shared(row)
        code = shared[0, (self.sizes[0] > 0) & ~self.written]  # a small set may never have enough
        if self._telling(shared)[0] or (len(code) > 1 and code.all()):
            yield f"Nearly the same as the solutions: {self._listed(shared[0])}."
            shared[:, shared[0] > 0] = 0  # which explains why classmates have those answers too
        # Code that much of the class arrives at is the natural answer.
        natural = (shared[1:] > 0).sum(axis=0) > max(5, len(self.names) / 10)
        whole = (shared > 0).sum(axis=1) == np.count_nonzero(self.sizes[row])
        shared[np.ix_(~whole, natural & ~self.written)] = 0
        alike = [n for n in np.flatnonzero(self._telling(shared)) if n not in (0, row)]
        alike = sorted((n for n in alike if self.names[n] not in team), key=lambda n: -shared[n].sum())
        for n in alike[:3]:
            yield f"Nearly the same as {self.names[n]}: {self._listed(shared[n])}."
        if alike[3:]:
            yield f"It is also like {len(alike) - 3} more."
