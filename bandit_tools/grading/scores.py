"""A student's scores: the checks' verdicts and the hand marks, less whatever is held for a person."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from .folder import HAND_MARKS, page_name
from .hand_marks import HandMarks
from .records import Record
from .rules import Adjustment
from .submissions import some

GRADED, AWAITING, NOT_GRADED = "graded", "awaiting hand marks", "not graded"


def automatic_score(record: Record, name: str) -> float | None:
    """An exercise's score without a person: its check's, or 0 for a blank."""
    if name in record.verdicts:
        return record.verdicts[name].score
    return 0 if name in record.written and record.is_blank(name) else None


def hold_reason(record: Record, name: str) -> str:
    """Why that score cannot stand until a person has looked, if it cannot."""
    if name in record.doubts:
        return record.doubts[name]
    if automatic_score(record, name) != 0:
        return ""
    if extras := record.extras_for(name):
        places = [e.where if e.copy or e.kind == "file" else f"{e.kind} {e.where}" for e in extras]
        return f"it would score 0, but there is also {some(places)}"
    if record.nearby and record.is_blank(name):
        return f"it would score 0, but {some(record.nearby)} could be this student's"
    return ""


class Student:
    """A score is None until there is one. `held` says why a person must look at an answer."""

    def __init__(self, record: Record, sheet: HandMarks, not_counted: Container[str] = ()) -> None:
        self.record, self.name, self.page = record, record.student, page_name(record.student)
        self.hand = {name: sheet.get(record, name) for name in sheet.points}
        self.held = {name: why for name, points in sheet.points.items() if (why := self._hold(name, points))}
        self.scores = {name: self._score(name) for name in sheet.points}
        self.author, self.adjustments = self.name, list[Adjustment]()
        self.counted = [name for name in sheet.points if name not in not_counted]
        self.held = {name: why for name, why in self.held.items() if name in self.counted}
        complete = None not in (scores := [self.scores[name] for name in self.counted])
        self.status = GRADED if complete else NOT_GRADED if record.reason else AWAITING
        self.earned = round(sum(filter(None, scores)), 2)
        self.score = None if self.status == NOT_GRADED else self.earned

    def adjust(self, adjustments: list[Adjustment]) -> None:
        self.adjustments = adjustments
        self.score = max(0, round(self.earned + sum(each.points or 0 for each in adjustments), 2))
        if any(each.points is None for each in adjustments):
            self.status = AWAITING

    def share_with(self, member: Record) -> None:
        """Make these the marks of another member of the author's group."""
        self.name, self.page = member.student, page_name(member.student)
        notes = [f"These are the marks of the group's notebook, from {self.author}."]
        self.record = replace(self.record, student=self.name, id=member.id, file="", extras=[], notes=notes)

    def _score(self, name: str) -> float | None:
        if self.hand[name].mark is not None:
            return self.hand[name].mark
        return None if name in self.held else automatic_score(self.record, name)

    def _hold(self, name: str, points: float) -> str:
        record, verdict = self.record, self.record.verdicts.get(name)
        if self.hand[name].mark is not None:
            return ""
        if self.hand[name].disagreement:
            return self.hand[name].disagreement
        if marks := [row.mark for row in self.hand[name].earlier if row.mark is not None]:
            return f"the hand mark of {marks[-1]:g} is for an earlier version of the work"
        if record.reason:
            return ""
        if verdict.points != points if verdict else name not in record.written:
            return "the set has changed since this was graded"
        return hold_reason(record, name)

    @property
    def notes(self) -> str:
        notes = [self.record.reason, *self.record.notes]
        for why in dict.fromkeys(self.held.values()):
            notes.append(f"Held {', '.join(name for name in self.held if self.held[name] == why)}: {why}.")
        notes += [
            f"The {each.kind} is unknown: {each.why}." for each in self.adjustments if each.points is None
        ]
        if self.status == NOT_GRADED and any(score is not None for score in self.scores.values()):
            notes.append(f"Hand marks will count once every exercise has one in {HAND_MARKS}.")
        files = [extra.where for extra in self.record.extras if extra.kind == "file"]
        if files := [name for name in files if not any(name in note for note in notes)]:
            notes.append(f"Also handed in: {some(files)}.")
        return " ".join(notes).strip()
