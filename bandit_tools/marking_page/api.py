"""What the page may ask for. Each request and reply is a JSON object."""

from __future__ import annotations

import re
from functools import reduce
from pathlib import Path
from typing import Any

from ..grading.hand_marks import HandMark
from ..grading.mark_rows import NO_ITEMS, Row
from ..grading.pages import templates
from ..grading.prose import prose
from ..grading.questions import find_solutions, questions
from ..grading.results import marks
from ..grading.scores import Student, automatic_score
from ..grading.submissions import letters, words
from . import pdf
from .names import without_name
from .session import MarkingSession

MAX_COMMENT = 20_000  # characters, on one answer
MAX_REUSABLE = 60

Json = dict[str, Any]


def _text(text: str) -> str:
    if len(text) > MAX_COMMENT:
        raise ValueError(f"The comments on one answer may have {MAX_COMMENT:,} characters.")
    return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]", "", text).strip()


def _as_seen(hand: HandMark) -> Json:
    """What the page sends back with a mark that takes the place of these rows."""
    seen = [fingerprint for row in hand.rows if not row.is_empty for fingerprint in row.lineage]
    return {"seen": seen, "comments": hand.comments}


def _held_alike(student: Student, name: str) -> list[str]:
    """The checks' marks that are held for the same reason as this one."""
    checked = {each: why for each, why in student.held.items() if each in student.record.verdicts}
    return [each for each, why in checked.items() if why == checked.get(name)]


class Api:
    def __init__(self, session: MarkingSession, solutions: Path | None = None) -> None:
        self.session, about = session, session.out.about
        if not (solutions or about.get("questions") or about["private"]):
            solutions = find_solutions(about["lesson"])  # release 0.1.0 kept no questions in the folder
        self.questions = questions(solutions, session.exercises)
        if solutions and not self.questions:
            raise ValueError(f"{solutions} has none of this set's exercises.")
        self.is_published = True

    def answer(self, action: str, request: Json) -> Json:
        actions = {"show": self.show, "save": self.save, "reword": self.reword, "publish": self.publish}
        self.session.refresh()
        reply = {} if action == "retry" else actions[action](request)
        return reply | {"problem": self.session.problem, "tabs": self._tabs(), "published": self.is_published}

    def _tabs(self) -> list[Json]:
        return [
            {"name": name, "title": exercise["title"], "left": len(self.session.to_mark(name))}
            for name, exercise in self.session.exercises.items()
        ]

    def _next_to_mark(self, exercise: str, key: str) -> tuple[str, str] | None:
        """The next in this question, or the first in another. One that is skipped comes round again."""
        names = sorted(self.session.exercises, key=lambda name: not self.session.exercises[name]["rubric"])
        turn = names.index(exercise) if exercise else 0
        for step, name in enumerate(names[turn:] + names[: turn + 1]):
            if waiting := [each for each in self.session.to_mark(name) if step or each > key]:
                return name, waiting[0]
        return None

    def _go(self, request: Json) -> tuple[str, str]:
        exercise, key, keys = request.get("exercise", ""), request.get("key", ""), list(self.session.progress)
        if not keys:
            raise ValueError("The folder has no students.")
        match request.get("go"):
            case "unmarked":
                found = self._next_to_mark(exercise, key)
                return found or (exercise or list(self.session.exercises)[-1], key or keys[0])
            case "first":
                return exercise, next(iter(self.session.to_mark(exercise)), key)
            case int(step):
                return exercise, keys[(keys.index(key) + step) % len(keys)]
            case "find":
                wanted, turn = words(request["text"]), keys.index(key) + 1
                for each in keys[turn:] + keys[:turn]:
                    name = "" if request.get("hide") else letters(self.session.progress[each].name)
                    if wanted == [str(keys.index(each) + 1)] or all(word in name for word in wanted):
                        return exercise, each
                raise ValueError(f"No student matches {request['text']!r}.")
        return exercise, key

    def show(self, request: Json) -> Json:
        """An answer, with all that is needed to mark it."""
        name, key = self._go(request)
        student, exercise, hide = self.session.student(key), self.session.exercises[name], request.get("hide")
        question = self.questions.get(name) or self.session.out.about.get("questions", {}).get(name)
        parts: Any = templates().get_template("answer.html").module

        members = self.session.cohort.members(student.name)

        def anonymise(text: str) -> str:
            return reduce(without_name, [student.record, *members], text) if hide else text

        number = list(self.session.progress).index(key) + 1
        return self._marks(student, name) | {
            "exercise": name,
            "key": key,
            "version": student.record.version(name),
            "who": f"Student {number}" if hide else student.name,
            "place": f"{number} of {len(self.session.progress)}",
            "points": exercise["points"],
            "alike": _held_alike(student, name),
            "rubric": [{"points": points, "html": prose(what)} for points, what in exercise["rubric"]],
            "question": parts.question(exercise, question),
            "work": parts.work(student, members, exercise, anonymise, hide, self._pdf),
        }

    def _pdf(self, copy: str) -> tuple[list[str], int]:
        path = self.session.path / copy
        return pdf.pages(path, path.stat().st_mtime) if path.is_file() else ([], 0)

    def _marks(self, student: Student, name: str, saved: Row | None = None) -> Json:
        """Once a row is `saved`, the next key changes that alone, and not one that has just come in."""
        hand = student.hand[name]
        own = HandMark((saved,)) if saved else hand
        reusable = dict.fromkeys(self.session.comments(name)[:MAX_REUSABLE] + hand.comments)
        return {
            **_as_seen(own),
            "mark": own.mark,
            "items": own.items,
            "everything": _as_seen(hand),
            "automatic": automatic_score(student.record, name),
            "score": student.scores[name],
            "markers": list(dict.fromkeys(row.marker for row in hand.marked if row.marker)),
            "rivals": [
                {"marker": row.marker or "The sheet", "mark": row.mark, "items": row.items}
                for row in hand.marked * bool(hand.disagreement)
            ],
            "reusable": [{"text": text, "html": prose(text)} for text in reusable],
        }

    def save(self, request: Json) -> Json:
        name, key, mark, items = request["exercise"], request["key"], request["mark"], request["items"]
        points = self.session.exercises[name]["points"]
        if mark is not None and not 0 <= mark <= points:
            raise ValueError(f"The mark should be a number from 0 to {points:g}.")
        row = Row(
            mark=None if mark is None else min(round(mark, 2), points),
            comment=_text("\n\n".join(request["comments"])),
            version=str(request["version"]),
            rubric="" if items is None else "+".join(f"{item:d}" for item in sorted(items)) or NO_ITEMS,
        )
        row = self.session.save(key, name, row, list(map(str, request["seen"])))
        self.is_published = False
        if (student := self.session.student(key)).record.version(name) != row.version:
            return self.show(request) | {
                "notice": "This work has been graded again, and has changed. Mark it anew."
            }
        return self._marks(student, name, row)

    def reword(self, request: Json) -> Json:
        if not (new := _text(request["new"])):
            raise ValueError("A comment cannot be reworded to nothing.")
        self.session.reword(request["exercise"], request["old"], new)
        self.is_published = False
        return self.show(request)

    def publish(self, request: Json) -> Json:
        news, self.is_published = marks(self.session.path), True
        return {"notice": "\n".join(news[:1] if request.get("hide") else news)}
