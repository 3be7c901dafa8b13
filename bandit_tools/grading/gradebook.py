"""Turn the instructor's own Canvas gradebook or Moodle worksheet into a file to upload.

An old or blank cell in an upload can undo a newer mark, so it holds only this assignment's finished ones.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .sheets import UNCLOSED_QUOTE, Sheet, as_number, heading
from .submissions import COPY, letters, printable, without_number, words

_NAMING = {"student", "id", "sis user id", "sis login id", "full name", "email address", "id number"}


@dataclass(frozen=True)
class Total:
    student: str
    id: str
    score: float | None  # None until every exercise has its mark
    has_notebook: bool = True

    @property
    def name(self) -> str:
        """As in the download, without the number."""
        return without_number(self.student) if self.id else self.student


@dataclass(frozen=True)
class Export:
    """The instructor's options."""

    path: Path
    column: str | None = None
    replace: bool = False  # whether to replace marks that came from elsewhere


class Gradebook(ABC):
    """What the two systems share. `rows` has each student's cells, by the system's number for them."""

    system: str
    steps: str  # how to upload

    def __init__(self, sheet: Sheet, export: Export, lesson: int, max_score: float) -> None:
        self.sheet, self.export, self.news = sheet, export, list[str]()
        self.rows: dict[str, list[str]] = {}
        self.preamble: list[list[str]] = []  # the rows between the headings and the students
        for number, row in sheet.body():
            if any("\n" in cell and sheet.delimiter in cell for cell in row[:3]):
                raise sheet.error(number, UNCLOSED_QUOTE)
            if (key := self.number(row)) in self.rows:
                raise sheet.error(number, f"{self.name(row)} has a row already")
            if key:
                self.rows[key] = row
            elif not self.rows:
                self.preamble.append(row)
        if not self.rows:
            raise ValueError(f"{export.path} lists no students.")
        name = export.column or self.default_column(lesson, max_score)
        if len(found := self.columns(name)) != 1:
            listed = ", ".join(map(repr, sheet.rows[sheet.top]))
            raise ValueError(f"{export.path} has no single column {name!r}: give --column one of {listed}.")
        self.column = found[0]
        most = self.maximum().strip()
        if not (out_of := as_number(most) if most else max_score):
            raise ValueError(
                f"{export.path} gives {most!r} as the maximum for {name!r}, not a number above 0."
            )
        self.out_of = out_of
        self.scale, self.decimal = out_of / max_score, "," if "," in most else "."
        if self.scale != 1:
            self.news.append(f"Scaled the marks from {max_score:g} to the gradebook's maximum of {out_of:g}.")
        elif not most:
            self.news.append(f"The gradebook states no maximum, so the marks are out of {max_score:g}.")

    @abstractmethod
    def number(self, row: list[str]) -> str: ...

    @abstractmethod
    def name(self, row: list[str]) -> str: ...

    @abstractmethod
    def default_column(self, lesson: int, max_score: float) -> str: ...

    @abstractmethod
    def maximum(self) -> str: ...

    @abstractmethod
    def match(self, total: Total, number: str) -> list[str]:
        """The students whom a submission from this system is for."""

    @abstractmethod
    def upload(self, rows: list[list[str]]) -> list[list[str]]:
        """The whole file for these students' rows."""

    def columns(self, name: str) -> list[int]:
        """Canvas follows an assignment's name with its number, which may be left out."""
        headings = enumerate(self.sheet.headings)
        return [n for n, text in headings if heading(name) in (text, re.sub(r" \(\d+\)$", "", text))]

    def cell(self, row: list[str], name: str) -> str:
        return dict(zip(self.sheet.headings, row)).get(name, "").strip()

    def _claims(self, totals: list[Total], rivals: bool = True) -> tuple[dict[str, list[Total]], list[str]]:
        """The submissions that could be each student's, and those that are nobody's."""
        index, claims, unmatched = defaultdict(set), defaultdict(list), []
        for key, row in self.rows.items():
            for text in [self.name(row), *(self.cell(row, name) for name in _NAMING)]:
                index[letters(text)].add(key)
            last, _, first = self.name(row).partition(",")
            index[letters(first + " " + last)].add(key)
        index.pop("", None)
        for total in totals:
            system, _, number = total.id.partition(":")
            if system:
                keys = self.match(total, number) if system == self.system else []
            else:
                parts = [letters(COPY.sub("", part)) for part in total.student.split("/")]
                keys = list(set().union(*(index.get(part, ()) for part in parts)))
                keys *= len(keys) == 1
            unmatched += [total] * (not keys)
            for key in keys:
                claims[key].append(total)
        for total in unmatched * rivals:  # `ann_v2` matches no one, but casts doubt on the mark of `ann`
            parts = words(total.student) * (total.has_notebook and not total.id)
            runs = {"".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}
            for key in set().union(*(index.get(run, ()) for run in runs if len(run) > 2 or run.isalpha())):
                claims[key] += [total] * bool(claims[key])
        return claims, [total.student for total in unmatched]

    def people(self, totals: list[Total]) -> dict[str, dict[str, Any]]:
        """For each submission, what the rows that it is for say of its students."""
        found: dict[str, dict[str, Any]] = {}
        for key, claims in self._claims(totals, rivals=False)[0].items():
            row = self.rows[key]
            names = [self.name(row), *(self.cell(row, name) for name in sorted(_NAMING))]
            for total in claims:
                entry = found.setdefault(total.student, {"names": [], "members": 0})
                entry["names"] += [name for name in names + [cell for cell in row if "@" in cell] if name]
                entry["members"] += 1
                entry["submitted"] = self.cell(row, "last modified (submission)")
        return found

    def fill(self, totals: list[Total], exported: dict[str, list[float]]) -> tuple[Sheet, list[str]]:
        """The sheet to upload, and the news. `exported` has the marks of earlier uploads, and gains these."""
        claims, unmatched = self._claims(totals)
        lists: dict[str, list[str]] = defaultdict(list, {"Could not match to one student": unmatched})
        filled = []
        for key, row in self.rows.items():
            name, there = printable(self.name(row)), row[self.column].strip()
            earlier = exported.setdefault(f"{self.system}:{key}", [])
            if not claims[key]:
                lists["Left out, with no submission"].append(name)
            elif len(claims[key]) > 1:
                rivals = " or ".join(total.student for total in claims[key])
                lists["Left out, with more than one submission"].append(f"{name} ({rivals})")
            elif there.upper() == "EX":
                lists["Left out, as excused"].append(name)
            elif (score := claims[key][0].score) is None:
                lists["Left out, as not fully marked"].append(
                    name + f" (who keeps {printable(there)})" * bool(there)
                )
            elif self.cell(row, "grade can be changed").casefold() == "no":
                lists["Left out, as locked in Moodle"].append(name)
            else:
                mark = round(score * self.scale, 2)
                if self.system == "moodle" and mark > self.out_of:
                    lists["Cut to the maximum, as Moodle takes no more"].append(name)
                    mark = self.out_of
                if there and as_number(there) != mark:
                    change = f"{name} ({printable(there)} to {mark:g})"
                    if as_number(there) not in earlier and not self.export.replace:
                        lists["Left out, with a mark from elsewhere (see --replace)"].append(change)
                        continue
                    lists["Changed"].append(change)
                earlier += [mark] * (mark not in earlier)
                filled.append(
                    [*row[: self.column], f"{mark:g}".replace(".", self.decimal), *row[self.column + 1 :]]
                )
        news = [f"{title}: {'; '.join(names)}." for title, names in lists.items() if names]
        if any(total.id.startswith("canvas-anonymous:") for total in totals):
            news.append(
                "Canvas imports no marks while names are hidden. Once it shows them, download the work "
                "again and grade it into this folder: hand marks carry over."
            )
        count = f"{len(filled)} of {len(self.rows)} students have a mark to upload."
        sheet = replace(self.sheet, rows=self.upload(filled), top=0)
        return sheet, [count, *dict.fromkeys(self.news), *news, *[self.steps] * bool(filled)]
