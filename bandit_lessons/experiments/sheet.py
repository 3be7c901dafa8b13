"""Files and DataFrames as one table, each row under the number that a spreadsheet would show."""

import csv
import gzip
import io
import os
import re
import unicodedata
import warnings
from collections.abc import Iterable
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd
from bs4 import UnicodeDammit

from .wording import listed, quoted

MAX_BYTES = 2_000_000_000
HEAD = 1_000_000  # bytes, from which the encoding, the header and the kinds of column are found
_FRAGILE = re.compile(r"0\d+|[1-9]\d*\.\d{3}|\d{6,}\.\d+|\d{19,}|\d\.\d+E\+\d+").fullmatch
_AS_WRITTEN = {"na_filter": False, "skip_blank_lines": False, "skipinitialspace": True}


class DataError(ValueError):
    """A file that cannot be read without guessing."""

    def _render_traceback_(self) -> list[str]:
        return [f"DataError: {self}"]  # in IPython, in place of a traceback: the fault is not in any code


def tidy(cell: Any) -> str:
    """A cell as text, without the differences that nobody can see."""
    if not isinstance(cell, str):
        cell = "" if pd.isna(cell) is True else str(cell).removesuffix(".0").removesuffix(" 00:00:00")
    return " ".join(unicodedata.normalize("NFC", cell).replace("\u200b", "").replace("\ufeff", "").split())


def folded(cell: Any) -> str:
    return tidy(cell).casefold()


def read_table(source: Any, wanted: list[str], encoding: str | None) -> pd.DataFrame:
    """Every column, with the `wanted` ones under those very names. Several files give a two-level index."""
    tables: dict[str, pd.DataFrame] = {}
    for place, item in enumerate(source if isinstance(source, list | tuple) else [source], 1):
        name = str(item) if isinstance(item, str | os.PathLike) else f"table {place}"
        try:
            table = _one_table(item, wanted, encoding)
        except (UnicodeError, LookupError):
            raise DataError(f"Cannot read {name} as text: save it as CSV UTF-8, or pass encoding=.") from None
        except csv.Error:
            raise DataError(f"{name} has a quotation mark that is not closed where its cell ends.") from None
        except (ValueError, TypeError, OSError, EOFError, BadZipFile) as error:
            raise DataError(f"Cannot read {name}. {str(error).strip()}") from None
        if twin := next((other for other in tables if tables[other].equals(table)), None):
            raise DataError(f"{name} holds the same rows as {twin}: leave one of them out.")
        tables[name] = table
    if not tables:
        raise DataError("The list of files is empty: check the folder and the pattern that made it.")
    return pd.concat(tables) if len(tables) > 1 else table


def _one_table(source: Any, wanted: list[str], encoding: str | None) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        table = source.reset_index(drop=not (set(source.index.names) - {None, *source.columns}))
        return _headed(table, *_header([(0, list(table), "")], wanted)[:2], wanted)
    if isinstance(source, io.StringIO):
        return _csv(io.BytesIO(source.getvalue().encode()), wanted, "utf-8")
    path = Path(source).expanduser().absolute()
    if path.stat().st_size > MAX_BYTES or path.suffix.lower() in (".xls", ".ods", ".parquet", ".zip"):
        raise DataError("Give a CSV or .xlsx file of up to 2 GB, or read it with pandas and pass that.")
    if path.suffix.lower() != ".xlsx":
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            return _csv(stream, wanted, encoding)
    pages = pd.read_excel(path, None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    fit = [n for n in pages if {*map(folded, wanted)} <= {*map(folded, pages[n][:100].to_numpy().flat)}]
    if len(fit) > 1:
        raise DataError(f"Sheets {listed(fit)} could each be the data: pass pd.read_excel(path, sheet).")
    return _one_table(io.StringIO(pages[[*fit, *pages][0]].to_csv(header=False, index=False)), wanted, None)


def _csv(stream: Any, wanted: list[str], encoding: str | None) -> pd.DataFrame:
    head = stream.read(HEAD) + stream.readline(HEAD)
    head += b"\n" * (2 - len(head) % 2)  # a line of UTF-16 may end in the middle of a character
    encoding = encoding or UnicodeDammit(head, user_encodings=["utf-8", "cp1252"]).original_encoding
    if "\0" in (text := head.decode(encoding).lstrip("\ufeff")):  # pandas would cut a cell short there
        raise UnicodeError

    def rows(mark: str, *span: int, strict: bool = False) -> Iterable[list[str]]:
        lines = io.StringIO(text, newline="")
        return islice(csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=strict), *span)

    above, header, mark = _header(((*row, m) for m in ",;\t|" for row in enumerate(rows(m, 100))), wanted)
    sample = [*map(set, zip_longest(*rows(mark, above, above + 5000, strict=len(head) < HEAD), fillvalue=""))]
    # In a long file pandas may work out the types, which is quicker, unless 007, 1.200 or an id suffers.
    kinds = {n: "category" for n, cells in enumerate(sample) if len(cells) < 50}
    kinds |= {n: "object" for n, x in enumerate(sample) if len(head) < HEAD or any(map(_FRAGILE, x))}
    shape = {"sep": mark, "skiprows": above + 1, "names": range(len(sample)), "dtype": kinds}
    stamps = [n for n, x in enumerate(sample) if n not in kinds and re.match(r"\d{4}-\d", sorted(x)[25])]
    shape |= {"parse_dates": stamps, "date_format": "ISO8601", "chunksize": 500_000 if stamps else MAX_BYTES}
    stream.seek(0)
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        table = pd.concat(pd.read_csv(stream, encoding=encoding, **shape, **_AS_WRITTEN))
    table = _headed(table, above, header, wanted)
    spilt = table.iloc[:, len(header) :].astype(object).ne("").any(axis=1)
    # A row with no arm may be a total, labelled on the right. Unless it adds up, it is questioned later.
    is_total = spilt.sum() == 1 and table.columns[0] in wanted and not tidy(table.iloc[spilt.argmax(), 0])
    if spilt.any() and not is_total:
        raise DataError(f"Row {spilt.idxmax()} has more cells than the header: quote values with {mark!r}.")
    return table


def _header(rows: Iterable[tuple[int, list[str], str]], wanted: list[str]) -> tuple[int, list[str], str]:
    """The first (number of rows above, cells, separator) that has all the names."""
    tried: list[tuple[int, int, list[str], list[str]]] = [(len(wanted), 0, wanted, ["nothing"])]
    for above, cells, mark in rows:
        if not (absent := [name for name in wanted if folded(name) not in map(folded, cells)]):
            return above, cells, mark
        tried.append((len(absent), -sum(tidy(c)[:1].isalpha() for c in cells), absent, [*map(tidy, cells)]))
    *_, absent, cells = min(tried, key=lambda row: row[:2])
    raise DataError(f"It has no column called {listed(absent, 'or')}, but has {listed(cells, most=12)}.")


def _headed(table: pd.DataFrame, above: int, header: list[str], wanted: list[str]) -> pd.DataFrame:
    asked = {folded(name): name for name in wanted}
    names = pd.Index([asked.get(folded(cell), tidy(cell)) for cell, _ in zip_longest(header, table)])
    if twice := [name for name in names[names.duplicated()] if name in wanted]:
        raise DataError(f"Row {above + 1} has two columns called {quoted(twice[0])}: rename one of them.")
    names = names.where(~names.duplicated(), [f"column {place + 1}" for place in range(len(names))])
    return table.set_axis(names, axis=1).set_axis(pd.RangeIndex(above + 2, above + 2 + len(table)))
