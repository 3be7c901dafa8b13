"""Small tables that read well in a notebook, a terminal and a book."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np


def with_error(value: float, error: float) -> str:
    """`value ± error`, with both rounded to the error's first significant digit or two."""
    if not error > 0:
        return f"{value:,.6g}" + ("" if math.isnan(error) else " ± 0")
    if not 1e-12 < error < 1e12:
        return f"{value:.6g} ± {error:.2g}"
    places = max(0, -math.floor(math.log10(error / 2.5)))
    return f"{value:,.{places}f} ± {error:,.{places}f}"


def _text(value: Any) -> str:
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return f"{value:,}"
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if abs(float(value)) >= 1000 else f"{value:.4g}"
    return str(value)


def escaped(text: str) -> str:
    """`text` with nothing left in it that Markdown, HTML or a formula renderer would act on."""
    text = re.sub(r"([\\`*_\[\]|~^@{}])", r"\\\1", " ".join(text.split()))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace("$", "\\$")
    # JupyterLab looks for formulas after Markdown has removed the escapes, but never across elements.
    return re.sub(r"\\[\\$]", r"<span>\g<0></span>", text)


class Table:
    """A table from `{heading: column of values}`, with an optional note beneath it.

    >>> Table({"arm": ["old", "new"], "visitors": [1200, 950]})
    arm  visitors
    old  1,200
    new  950
    """

    def __init__(self, columns: Mapping[str, Iterable[Any]], note: str = "") -> None:
        self.columns = {heading: list(values) for heading, values in columns.items()}
        if len({len(values) for values in self.columns.values()}) != 1:
            raise ValueError("A table needs at least one column, and the same number of values in each.")
        self.note = note

    def __getitem__(self, heading: str) -> list[Any]:
        return self.columns[heading]

    def _rows(self) -> list[tuple[str, ...]]:
        return list(zip(*([str(heading), *map(_text, values)] for heading, values in self.columns.items())))

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, self.note]).rstrip()

    def _repr_markdown_(self) -> str:
        rows = self._rows()
        lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in rows]
        # Pandoc shares a page's width between the columns in proportion to these dashes.
        dashes = [
            "-" * max(3, *map(len, cells), *map(len, heading.split())) for heading, *cells in zip(*rows)
        ]
        numeric = [all(re.match(r"[-+−–]?(\d|$|nan)", cell) for cell in cells) for _, *cells in zip(*rows)]
        rules = [f"{line}:" if right else f":{line}" for line, right in zip(dashes, [False, *numeric[1:]])]
        lines.insert(1, f"|{'|'.join(rules)}|")
        return "\n".join([*lines, "", escaped(self.note)]).rstrip()
