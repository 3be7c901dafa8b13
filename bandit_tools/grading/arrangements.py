"""What the instructor says of single students: their id, group, time, extension and bonus."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Literal

from . import times
from .forms import Entry, Form
from .rules import Rules
from .sheets import as_number, heading

COLUMNS = ["student", "id", "group", "submitted", "extension", "bonus", "reason"]


@dataclass
class Arrangement:
    id: str = ""  # what they may give as `student=`
    group: str = ""
    submitted: datetime | None = None
    extension: datetime | Literal["waived"] | None = None  # their own deadline
    bonus: float | None = None
    reason: str = ""  # for the bonus. The student sees it


class Arrangements:
    def __init__(self, path: Path, rules: Rules) -> None:
        self.form, self.rules = Form(path, COLUMNS, needed=1), rules
        self.unmatched: list[str] = []
        for entry in self.form.entries():
            self._read(entry)

    def _read(self, entry: Entry) -> Arrangement:
        found = Arrangement(
            entry["id"],
            heading(entry["group"]),
            entry.read("submitted", self.rules.clock.time),
            entry.read("extension", self._extension),
            entry.read("bonus", self._bonus),
            entry["reason"],
        )
        if found != Arrangement() and not entry["student"]:
            raise entry.error("it names no student")
        return found

    def _extension(self, text: str) -> datetime | Literal["waived"]:
        if text.lower() == "waived":
            return "waived"
        if not self.rules.deadline:
            raise ValueError("is an extension, but rules.csv has no deadline")
        if (length := times.duration(text)) is not None:
            return self.rules.deadline + length
        if as_number(text) is not None:
            raise ValueError("should have its unit, as in 2 days or 12 hours")
        if (due := self.rules.clock.deadline(text)) < self.rules.deadline:
            raise ValueError("is before the class's deadline")
        return due

    def _bonus(self, text: str) -> float:
        points = as_number(re.sub(r"^[-−]| ?points?$", "", text))
        if points is None or points > self.rules.max_score:
            raise ValueError(f"should be a number of points, up to {self.rules.max_score:g}")
        return -points if text.startswith(("-", "−")) else points

    def by_student(self, students: list[str], find: Callable[[str], str | None]) -> dict[str, Arrangement]:
        """Each student's rows as one. A group's member may have handed nothing in. New students get a row."""
        found, listed = dict[str, Arrangement](), set[str]()
        for entry in self.form.entries():
            arrangement, student = self._read(entry), find(entry["student"])
            listed.add(student or "")
            if arrangement == Arrangement():
                continue
            if not student and not arrangement.group:
                if arrangement != Arrangement(id=arrangement.id):  # a whole class list may give just ids
                    self.unmatched.append(f"row {entry.number}, {entry['student']}")
                continue
            whole = found.setdefault(student or entry["student"], arrangement)
            for name in (field.name for field in fields(arrangement)):
                if (value := getattr(arrangement, name)) not in ("", None):
                    if getattr(whole, name) not in ("", None, value):
                        raise entry.error(f"an earlier row gives this student a different {name}")
                    setattr(whole, name, value)
        for student in students:
            if student not in listed:
                self.form.add(student=student)
        return found
