"""What Canvas's gradebook and Moodle's grading worksheet look like, and what each will import."""

from __future__ import annotations

import re

from .gradebook import Export, Gradebook, Total
from .sheets import Sheet, heading, row_with
from .submissions import letters, printable, words

_PARTICIPANT = re.compile(r"(\D+?)(\d+)")  # "Participant 12", in any language
_CANVAS_IDENTITY = {"student", "lastname", "firstname", "id", "sis user id", "sis login id", "section"}
_CANVAS_IDENTITY |= {"integration id", "root account"}
_MOODLE_DATE = re.compile(r"-|.*\d{4}.*\d[:.h]\d\d.*")


def _is_canvas(row: list[str]) -> bool:
    headings = set(map(heading, row))
    return {"student", "id"} <= headings or {"lastname", "firstname", "id"} <= headings


def _find_top(rows: list[list[str]]) -> int | None:
    top = next(
        (n for n, row in enumerate(rows[:20]) if _is_canvas(row)), row_with("identifier", "grade")(rows)
    )
    # Moodle's headings are translated, so its worksheet is also known by the first column's entries.
    filled = [n for n, row in enumerate(rows) if sum(map(bool, row)) > 3]
    participants = [n for n in filled if _PARTICIPANT.fullmatch(rows[n][0].strip())]
    return filled[0] if top is None and participants and participants == filled[1:] else top


def read_gradebook(export: Export, lesson: int, max_score: float) -> Gradebook:
    """Reading it checks everything that does not depend on the marks."""
    expected = "a Canvas gradebook, with Student and ID columns, or a Moodle grading worksheet"
    sheet = Sheet.read(export.path, _find_top, expected)
    return (Canvas if _is_canvas(sheet.rows[sheet.top]) else Moodle)(sheet, export, lesson, max_score)


class Canvas(Gradebook):
    system = "canvas"
    steps = "Upload it in Canvas under Grades, Import."

    def number(self, row: list[str]) -> str:
        return found[1] if (found := re.fullmatch(r"(\d+)(?:[.,]0+)?", self.cell(row, "id"))) else ""

    def name(self, row: list[str]) -> str:
        return self.cell(row, "student") or f"{self.cell(row, 'lastname')}, {self.cell(row, 'firstname')}"

    def _points_possible(self) -> list[list[str]]:
        return [row for row in self.preamble if "points possible" in map(heading, row)]

    def default_column(self, lesson: int, max_score: float) -> str:
        if not self.columns(name := f"Bandit Lessons {lesson:02}"):
            for _, row in self.sheet.body():
                row.insert(len(self.sheet.headings), f"{max_score:g}" * (row in self._points_possible()))
            self.sheet.rows[self.sheet.top].append(name)
            self.news.append(f"Added the column {name!r}, which Canvas will import as a new assignment.")
        return name

    def maximum(self) -> str:
        if self.sheet.headings[self.column] in _CANVAS_IDENTITY:
            raise ValueError(f"{self.export.column!r} is not an assignment: give another --column.")
        return next((row[self.column] for row in self._points_possible()), "")

    def match(self, total: Total, number: str) -> list[str]:
        if number not in self.rows:
            return []
        name, member = letters(total.name), self.name(self.rows[number])
        if name not in ("anon", letters(member)):
            if any(name == letters(self.name(row)) for row in self.rows.values()):
                return []  # the name is one student's and the number another's
            self.news.append(
                f"{total.student} has the number of {printable(member)}. "
                "If it is a group, Canvas gives that row's mark to every member."
            )
        return [number]

    def upload(self, rows: list[list[str]]) -> list[list[str]]:
        kept = [n for n, text in enumerate(self.sheet.headings) if text in _CANVAS_IDENTITY] + [self.column]
        return [
            [row[n] for n in kept]
            for row in [self.sheet.rows[self.sheet.top], *self._points_possible(), *rows]
        ]


class Moodle(Gradebook):
    system = "moodle"
    steps = (
        'Upload it in Moodle under "Upload grading worksheet", and tick "Allow updating records that have '
        'been modified more recently", or Moodle skips everyone graded since you downloaded the worksheet.'
    )

    def _participant(self, row: list[str]) -> re.Match[str] | None:
        return _PARTICIPANT.fullmatch(self.cell(row, "identifier") or row[0].strip())

    def number(self, row: list[str]) -> str:
        return found[2] if (found := self._participant(row)) else ""

    def name(self, row: list[str]) -> str:
        return self.cell(row, "full name") or self.cell(row, "identifier") or " ".join(row[:2])

    def default_column(self, lesson: int, max_score: float) -> str:
        return "Grade"

    def maximum(self) -> str:
        beside = (self.columns("Maximum grade") or [self.column + 1])[0]
        return max(("".join(row[beside : beside + 1]) for row in self.rows.values()), key=bool)

    def match(self, total: Total, number: str) -> list[str]:
        """A group's folder is named just as a student's is, so the number counts only if the name agrees."""
        name, row = letters(total.name), self.rows.get(number)
        if "group" in self.sheet.headings:
            if row and name == letters(self.cell(row, "group") + self.name(row)) != letters(self.name(row)):
                return [number]  # older versions of Moodle give each member a folder
            groups = {key: self.cell(row, "group") for key, row in self.rows.items()}
            members = [key for key, group in groups.items() if letters(group) == name]
            return members * (len({groups[key] for key in members}) == 1)
        if row and (participant := self._participant(row)):
            is_blind = "identifier" in self.sheet.headings and "full name" not in self.sheet.headings
            full_name = set(words(self.cell(row, "full name") or row[1]))
            if (
                is_blind
                or name == letters(participant[1])
                or (full_name and full_name <= set(words(total.name)))
            ):
                return [number]
        # The Group column of a translated worksheet is known only by its entries.
        translated = "identifier" not in self.sheet.headings
        between = slice(2, self.column)
        return [key for key, row in self.rows.items() if translated and name in map(letters, row[between])]

    def upload(self, rows: list[list[str]]) -> list[list[str]]:
        """Moodle needs the last column of dates. The comments after it would replace newer ones."""
        after = range(self.column + 1, len(self.sheet.headings))
        dates = [
            n for n in after if all(_MOODLE_DATE.fullmatch(row[n].strip()) for row in self.rows.values())
        ]
        last = max(self.columns("Last modified (grade)") or dates, default=len(self.sheet.headings))
        return [row[: max(last, self.column) + 1] for row in [self.sheet.rows[self.sheet.top], *rows]]
