"""A sheet that the instructor fills in. The grader adds rows to it, and never changes one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from ..files import content, rewrite
from .sheets import UNCLOSED_QUOTE, Sheet, as_number, as_text, row_with
from .submissions import printable

T = TypeVar("T")


class Entry:
    """One row, whose faults are reported with its number."""

    def __init__(self, sheet: Sheet, number: int, row: list[str]) -> None:
        self.sheet, self.number = sheet, number
        self.cells = {name: printable(" ".join(cell.split())) for name, cell in zip(sheet.headings, row)}

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "").removeprefix("'")

    def error(self, problem: str) -> ValueError:
        return self.sheet.error(self.number, problem)

    def read(self, column: str, parse: Callable[[str], T]) -> T | None:
        """None for an empty cell. `parse` raises a `ValueError` that says what the cell should be."""
        try:
            return parse(self[column]) if self[column] else None
        except ValueError as problem:
            raise self.error(f"{self[column]!r} {problem}") from None


def _top(needed: list[str]) -> Callable[[list[list[str]]], int | None]:
    """A title above the headings may be one of their words, but has no second cell."""
    find = row_with(*needed)
    return lambda rows: find([row * (sum(map(bool, row)) > 1) for row in rows])


class Form:
    """`columns` are those of a new sheet. A sheet that exists needs only the first `needed` of them."""

    def __init__(self, path: Path, columns: list[str], needed: int) -> None:
        self.path, self._as_read = path, content(path)
        self.sheet, self._changed = Sheet([list(columns)]), self._as_read is None
        if self._as_read is not None:
            expected = f"a CSV file with the columns {', '.join(columns)}"
            self.sheet = Sheet.read(path, _top(columns[:needed]), expected)
        self.sheet.require_distinct(columns)
        absent = [name for name in columns if name not in self.sheet.headings]
        for text in sorted(set(self.sheet.headings) - set(columns)):
            if meant := get_close_matches(text, absent, cutoff=0.75) or set(text.split()) & set(absent):
                raise self.sheet.error(
                    self.sheet.top + 1, f"the column {text!r} should be called {min(meant)}"
                )

    def entries(self) -> Iterator[Entry]:
        for number, row in self.sheet.body():
            if any("\n" in cell and self.sheet.delimiter in cell.partition("\n")[2] for cell in row):
                raise self.sheet.error(number, UNCLOSED_QUOTE)
            yield Entry(self.sheet, number, row)

    def add(self, **cells: str) -> None:
        self.sheet.rows.append([as_text(cells.get(name, "")) for name in self.sheet.headings])
        self._changed = True

    def save(self) -> None:
        """If it was saved meanwhile, the new rows can wait for the next command."""
        if self._changed:
            with suppress(ValueError):
                rewrite(self.path.resolve(), self._as_read, self.sheet.as_bytes())


def share(text: str) -> float:
    """A part of a whole.

    >>> share("25 %"), share("0,25")
    (0.25, 0.25)
    """
    value = as_number(text.removesuffix("%"))
    if value is None or (value := value / 100 if text.endswith("%") else value) > 1:
        raise ValueError("should be a share from 0% to 100%")
    return value
