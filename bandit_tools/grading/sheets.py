"""CSV files that people open in a spreadsheet, and save again in its dialect."""

from __future__ import annotations

import codecs
import csv
import hashlib
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

MAX_BYTES = 50 * 2**20
UNCLOSED_QUOTE = (
    'a cell opens with a quote (") that does not close at its end; write a quote inside one as ""'
)


def as_text(value: str) -> str:
    """A student's text, in a form that no spreadsheet takes for a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def short_digest(text: str) -> str:
    """Six consonants, which no spreadsheet takes for a number or a date."""
    return "".join("bcdfghjkmnpqrtxz"[byte % 16] for byte in hashlib.sha256(text.encode()).digest()[:6])


def heading(text: str) -> str:
    """A column's heading, without the case and spacing that people vary."""
    return " ".join(text.replace("_", " ").split()).casefold()


def as_number(text: str) -> float | None:
    """A mark, with a decimal point or comma. 1,000 is not taken for one."""
    is_mark = re.fullmatch(r"\+?(\d+(\.\d*|,\d{1,2})?|[.,]\d+)([eE][-+]?\d\d?)?", text.strip())
    return float(text.replace(",", ".")) if is_mark else None


@dataclass
class Sheet:
    rows: list[list[str]]
    top: int = 0  # the row of headings
    delimiter: str = ","
    encoding: str = "utf-8-sig"  # the signature makes Excel read accents correctly
    path: Path | None = None  # that it was read from

    @classmethod
    def read(cls, path: Path, find_top: Callable[[list[list[str]]], int | None], expected: str) -> Sheet:
        """Read with whichever separator lets `find_top` find the headings."""
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"{path} is over {MAX_BYTES >> 20} MB, which is too large for a list of marks.")
        data = path.read_bytes()
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError(f'{path} is not UTF-8 text: save it as "CSV UTF-8".') from None
        for delimiter in ",;\t":
            rows, broken = list[list[str]](), False
            try:
                rows.extend(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
            except csv.Error:
                broken = True
            if (top := find_top(rows)) is None:
                continue
            sheet = cls(
                rows, top, delimiter, "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8", path
            )
            if broken:
                raise sheet.error(len(rows) + 1, UNCLOSED_QUOTE)
            for number, row in sheet.body():
                if "".join(row[len(rows[top]) :]).strip():
                    raise sheet.error(
                        number, "it has more cells than there are headings; put quotes round commas"
                    )
            return sheet
        raise ValueError(f"{path} should be {expected}.")

    def error(self, row: int, problem: str) -> ValueError:
        return ValueError(f"{self.path}, row {row}: {problem}. Nothing was taken from this sheet.")

    @property
    def headings(self) -> list[str]:
        return [heading(text) for text in self.rows[self.top]]

    def body(self) -> list[tuple[int, list[str]]]:
        """The rows that hold anything, each with its number in a spreadsheet and a cell for every heading."""
        numbered = enumerate(self.rows[self.top + 1 :], self.top + 2)
        filled = [(number, row) for number, row in numbered if "".join(row).strip()]
        for _, row in filled:
            row += [""] * (len(self.rows[self.top]) - len(row))
        return filled

    def require_distinct(self, columns: Iterable[str]) -> None:
        for name in columns:
            if self.headings.count(heading(name)) > 1:
                raise self.error(self.top + 1, f"two columns are called {name}")

    def as_bytes(self) -> bytes:
        csv.writer(text := io.StringIO(), delimiter=self.delimiter).writerows(self.rows)
        return text.getvalue().encode(self.encoding)

    def write(self, path: Path) -> None:
        path.write_bytes(self.as_bytes())


def row_with(*headings: str) -> Callable[[list[list[str]]], int | None]:
    def find(rows: list[list[str]]) -> int | None:
        return next((n for n, row in enumerate(rows[:20]) if set(headings) <= set(map(heading, row))), None)

    return find
