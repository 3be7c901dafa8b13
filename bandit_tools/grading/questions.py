"""Each exercise's statement and model answer, for the marker, from the set's solutions notebook."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

from bandit_lessons.checks.layout import CHECK_CELL, NUMBERS_CELL, WRITTEN_CELL

from .notebook import Cell, as_writing, read_cells
from .supplied import notebooks_of
from .uploads import NotGraded, list_files

_MARKER = re.compile(r"(?m)^[ \t]*(#+|<!--) *(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?")


def find_solutions(lesson: int, checks: Path | None = None) -> Path | None:
    return next(iter(notebooks_of(lesson, checks, "solutions")), None)


def _sections(notebook: Path) -> list[list[Cell]]:
    file = list_files(notebook, None)[0]
    try:
        cells = read_cells(file, file.read())
    except NotGraded as problem:
        raise ValueError(str(problem)) from None
    sections: list[list[Cell]] = [[]]
    for cell in cells:
        if cell.kind == "markdown" and re.match(r"\s*#{1,2} ", cell.source):
            sections.append([])
        sections[-1].append(cell)
    return sections


def _is_statement(cell: Cell) -> bool:
    return not any(pattern.search(cell.source) for pattern in [_MARKER, WRITTEN_CELL, CHECK_CELL])


def _writing(cells: list[Cell]) -> dict[str, Any]:
    for cell in cells:
        cell.source = _MARKER.sub("", cell.source).strip()
    writing = as_writing([cell for cell in cells if cell.source])
    return {"text": writing.text, "pictures": writing.pictures}


def questions(solutions: Path | None, exercises: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """For each exercise that the notebook has, its `statement` and `model`, as Markdown and pictures."""
    found: dict[str, dict[str, Any]] = {}
    for cells in _sections(solutions) if solutions else []:
        text = "\n".join(cell.source for cell in cells)
        if names := exercises.keys() & {*CHECK_CELL.findall(text), *WRITTEN_CELL.findall(text)}:
            cells[0].source = re.sub(r"\A\s*#{1,2} .*", "", cells[0].source)
            statement = [c for c in takewhile(_is_statement, cells) if not NUMBERS_CELL.search(c.source)]
            model = [cell for cell in cells if _MARKER.search(cell.source)]
            found |= {name: {"statement": _writing(statement), "model": _writing(model)} for name in names}
    return found
