"""The sheet of hand marks. It belongs to the markers: only a person's later mark replaces a row."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ..files import content, rewrite
from .mark_rows import JournalEntry, Row, append, entries, journals, new_journal
from .records import Record
from .sheets import UNCLOSED_QUOTE, Sheet, as_number, as_text, heading, row_with
from .submissions import printable

COLUMNS = ["student", "exercise", "mark", "out_of", "comment", "version"]
PAGE_COLUMNS = ["marker", "rubric", "history"]  # which the marking page adds
_OURS = [heading(name) for name in COLUMNS + PAGE_COLUMNS]


@dataclass(frozen=True)
class HandMark:
    """What the sheet says about one answer."""

    rows: tuple[Row, ...] = ()
    earlier: tuple[Row, ...] = ()  # marks and comments on other versions of the answer

    @property
    def marked(self) -> list[Row]:
        return [row for row in self.rows if row.mark is not None]

    @property
    def disagreement(self) -> str:
        """Who gave what, if the marks differ. The answer then has no mark until a person settles it."""
        if len({row.mark for row in self.marked}) < 2:
            return ""
        given = [f"{row.mark:g} from {printable(row.marker) or 'the sheet'}" for row in self.marked]
        return f"the hand marks disagree, with {' and '.join(given)}"

    @property
    def mark(self) -> float | None:
        return self.marked[0].mark if self.marked and not self.disagreement else None

    @property
    def items(self) -> list[int] | None:
        """The rubric's items that were earned, if all who used it agree."""
        used = [row.items for row in self.marked if row.items is not None]
        return used[0] if used and used.count(used[0]) == len(used) and not self.disagreement else None

    @property
    def comments(self) -> list[str]:
        return list(dict.fromkeys(part for row in self.rows for part in paragraphs(row.comment)))

    @property
    def comment(self) -> str:
        """For the student, who is shown neither side of a disagreement."""
        return "" if self.disagreement else "\n\n".join(self.comments)


def paragraphs(comment: str) -> list[str]:
    """The separate remarks in a comment. One with a block of code stays whole."""
    text = comment.replace("\r\n", "\n").strip()
    parts = re.findall(r"(?s)(?:```.*?```|(?!\n[ \t]*\n).)+", text)
    return [part.strip("\n") for part in parts if part.strip()]


def _key(student: str) -> str:
    return printable(" ".join(student.removeprefix("'").split()))


def _unquoted(cell: str) -> str:
    """Undoes `as_text`."""
    return cell[1:] if cell == as_text(cell[1:]) != cell[1:] else cell


class HandMarks:
    """Reading the sheet checks all of it, and a bad row refuses the whole.

    What the marking page saved is put back if the sheet has lost it, as when a spreadsheet that was open all
    along is saved over it. A sheet that `is_copy` is read alone.
    """

    def __init__(
        self, path: Path, points: dict[str, float], students: Iterable[str], is_copy: bool = False
    ) -> None:
        self.path, self.points, self._as_read = path, points, content(path)
        self.sheet, self._changed = Sheet([list(COLUMNS)]), self._as_read is None
        if self._as_read is not None or is_copy:
            expected = "a CSV file with the columns student, exercise and mark"
            self.sheet = Sheet.read(path, row_with(*COLUMNS[:3]), expected)
        headings, self.students = self.sheet.headings, set(students)
        self.sheet.require_distinct(_OURS)
        self._spellings = defaultdict(list)
        for name in self.students:
            self._spellings[_loosely(name)].append(name)
        self._exercises = {heading(name): name for name in points}
        # For each student and exercise, its rows, each with its cells in the sheet.
        self._lines: dict[tuple[str, str], list[tuple[Row, list[str]]]] = defaultdict(list)
        self.unmatched: list[str] = []  # rows that say something about no known student
        for number, line in self.sheet.body():
            self._read(number, line, {name: cell.strip() for name, cell in zip(headings, line)})
        self._merged: list[JournalEntry] = []  # from copies, for a journal
        self.restored = 0 if is_copy else self.restore()

    def _require_one_row(self, number: int, row: list[str]) -> None:
        """Two stray quotes make valid CSV, in which one comment has swallowed the rows between them."""
        names, between = "|".join(map(re.escape, self.points)), re.escape(self.sheet.delimiter)
        if any(re.search(rf"(?i)[\r\n](.*{between})?({names}){between}", cell) for cell in row):
            raise self.sheet.error(number, UNCLOSED_QUOTE)

    def _read(self, number: int, line: list[str], cells: dict[str, str]) -> None:
        alike = self._spellings.get(_loosely(cells["student"]), [])
        students = (
            alike if len(alike) == 1 else [name for name in alike if _key(name) == _key(cells["student"])]
        )
        row = Row(
            mark=as_number(cells["mark"]),
            comment=_unquoted(cells.get("comment", "")),
            version=cells.get("version", "").lower(),
            marker=_unquoted(cells.get("marker", "")),
            rubric=cells.get("rubric", "").lower(),
            history=tuple(cells.get("history", "").lower().split()),
        )
        if not row.is_from_the_page:
            self._require_one_row(number, line)
        exercise, says = self._exercises.get(heading(cells["exercise"])), cells["mark"] or row.comment
        if len(students) != 1:
            self.unmatched += [f"row {number}, {printable(cells['student']) or 'with no name'}"] * bool(says)
        elif exercise:
            self._check_mark(number, exercise, cells, row)
            self._lines[students[0], exercise].append((row, line))
        elif says:
            raise self.sheet.error(number, f"{cells['exercise']!r} is not one of {', '.join(self.points)}")

    def _check_mark(self, number: int, exercise: str, cells: dict[str, str], row: Row) -> None:
        if not (text := cells["mark"]):
            return
        most, out_of = self.points[exercise], cells.get("out of")
        if row.mark is None or row.mark > most:
            raise self.sheet.error(number, f"the mark {text!r} should be a number from 0 to {most:g}")
        if out_of and as_number(out_of) != most:
            raise self.sheet.error(number, f"out_of is {out_of!r}, but {exercise} is out of {most:g}")
        is_split = self.sheet.delimiter == "," and text.isdecimal() and re.fullmatch(r"\d\d?", row.comment)
        if is_split and not row.is_from_the_page:
            raise self.sheet.error(
                number, "the comment is a bare number; if it is part of the mark, write it as 1.5"
            )

    def rows(self, student: str, exercise: str) -> list[Row]:
        """An answer's rows, without any that another has replaced."""
        rows = [row for row, _ in self._lines.get((student, exercise), [])]
        return [row for row in dict.fromkeys(rows) if not any(other.replaces(row) for other in rows)]

    def unversioned(self, student: str) -> dict[str, list[float]]:
        """The student's marks that do not say which version of an answer they are for."""
        marks = {
            name: [row.mark for row in self.rows(student, name) if row.mark is not None and not row.version]
            for name in self.points
        }
        return {name: given for name, given in marks.items() if given}

    def get(self, record: Record, exercise: str) -> HandMark:
        if not (rows := self.rows(record.student, exercise)):
            return HandMark()
        version, outdated = record.version(exercise), record.outdated.get(exercise, [])
        current = [
            row for row in rows if (row.version == version if row.version else row.mark not in outdated)
        ]
        earlier = [row for row in rows if row not in current and (row.mark is not None or row.comment)]
        return HandMark(tuple(current), tuple(earlier))

    def make_room(self, record: Record, exercise: str) -> None:
        """Add an empty row for this answer, unless it has one."""
        found = self.get(record, exercise)
        if not any(row.version or not found.earlier or row.mark is not None for row in found.rows):
            has_column = bool(found.earlier) or "version" in self.sheet.headings
            self._write(record.student, exercise, Row(version=record.version(exercise) * has_column))

    def add(self, student: str, exercise: str, row: Row) -> bool:
        """Put `row` in the place of those that it replaces. False if the sheet has it, or a later one."""
        lines = self._lines[student, exercise]
        if row.is_empty or any(row.fingerprint in old.lineage for old, _ in lines):
            return False
        spare = [
            (old, line)
            for old, line in lines
            if row.replaces(old) or (old.is_empty and old.version in (row.version, ""))
        ]
        lines[:] = [each for each in lines if each not in spare]
        kept = self._write(student, exercise, row, spare[0][1] if spare else None)
        for _, line in spare[1:]:
            self._keep_own_columns(self.sheet, line, kept)
            self.sheet.rows[:] = [other for other in self.sheet.rows if other is not line]
        return True

    def _column(self, name: str) -> int:
        if heading(name) not in self.sheet.headings:
            self.sheet.rows[self.sheet.top].append(name)
        return self.sheet.headings.index(heading(name))

    def _put(self, line: list[str], name: str, text: str) -> None:
        column = self._column(name)
        line += [""] * (column + 1 - len(line))
        line[column], self._changed = text, True

    def _write(self, student: str, exercise: str, row: Row, line: list[str] | None = None) -> list[str]:
        if line is None:
            self.sheet.rows.append(line := [])
        decimal = "," if self.sheet.delimiter == ";" else "."
        cells = {
            "student": as_text(student),
            "exercise": exercise,
            "mark": "" if row.mark is None else f"{row.mark:g}".replace(".", decimal),
            "comment": as_text(row.comment),
            "version": row.version,
            "marker": as_text(row.marker),
            "rubric": as_text(row.rubric),
            "history": as_text(" ".join(row.history)),
        }
        headings = self.sheet.headings
        if "out of" in headings:
            cells["out_of"] = f"{self.points[exercise]:g}".replace(".", decimal)
        for name, text in cells.items():
            if text or name in headings or (row.history and name in PAGE_COLUMNS):
                self._put(line, name, text)
        self._lines[student, exercise].append((row, line))
        return line

    def _keep_own_columns(self, sheet: Sheet, line: list[str], kept: list[str]) -> None:
        """Carry over what someone typed in columns of their own."""
        for name, text in zip(sheet.rows[sheet.top], line):
            if text.strip() and heading(name) not in _OURS:
                there = "".join(kept[(column := self._column(name)) : column + 1])
                if text not in there:
                    self._put(kept, name, f"{there}; {text}" if there else as_text(text))

    def restore(self) -> int:
        """Add whatever the marking page saved and the sheet lacks. Returns for how many answers."""
        known = (
            (student, exercise, row)
            for journal in journals(self.path.parent)
            for student, exercise, row in entries(journal)
            if student in self.students and exercise in self.points
        )
        return len({(student, name) for student, name, row in known if self.add(student, name, row)})

    def merge(self, path: Path) -> str:
        """Take in another marker's copy of the sheet. Returns the news."""
        copy, before = HandMarks(path, self.points, self.students, is_copy=True), len(self._merged)
        has_comments = "comment" in copy.sheet.headings  # leaving the column out withdraws none
        for answer, lines in copy._lines.items():
            for row, line in lines:
                row = row if has_comments or row.is_from_the_page else replace(row, history=())
                # With a history, it can be edited here and not come back at the next merge.
                if not row.is_empty and self.add(*answer, row := row if row.history else row.after([])):
                    self._merged.append((*answer, row))
                here = self._lines[answer]
                if here := [each for each in here if row.fingerprint in each[0].lineage] or here:
                    self._keep_own_columns(copy.sheet, line, here[0][1])
        count = len(self._merged) - before
        unused = f" These match no student and were not used: {'; '.join(copy.unmatched)}."
        return f"Took {count} new row{'s' * (count != 1)} from {path}." + unused * bool(copy.unmatched)

    def save(self) -> None:
        if self._changed:
            self.sheet.body()  # which gives every row a cell under a new heading
            rewrite(self.path.resolve(), self._as_read, written := self.sheet.as_bytes())
            if self._merged:
                append(new_journal(self.path.parent, "merged"), self._merged)
            self._as_read, self._changed, self._merged = written, False, []


def _loosely(student: str) -> str:
    """People vary a name's case, and a spreadsheet saves the student number 007 as 7."""
    return key.lstrip("0") if (key := _key(student).casefold()).isdecimal() else key
