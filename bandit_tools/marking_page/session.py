"""One marker's session: who is still to be marked, and saving each mark beside other people's."""

from __future__ import annotations

import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..grading import folder
from ..grading.cohort import Cohort
from ..grading.folder import Folder
from ..grading.hand_marks import HandMarks, paragraphs
from ..grading.mark_rows import JournalEntry, Row, append, journals, new_journal
from ..grading.records import Record
from ..grading.scores import NOT_GRADED, Student

KEPT = "Your marks are safe in your journal, and go into the sheet as soon as they can."
_GRADED = [folder.SET, folder.RECORDS, folder.RULES, folder.COSTS, folder.STUDENTS, folder.ROSTER]


@dataclass(frozen=True)
class Progress:
    """What is remembered of each student, so that a large class's work need not be."""

    name: str
    to_mark: frozenset[str]  # exercises
    rows: tuple[list[Row], ...]  # in the sheet, when the rest was worked out


def key_of(student: str) -> str:
    """Stands for a student in the page. Its order is the order of marking, which is not the alphabet's."""
    return hashlib.sha256(student.encode()).hexdigest()[:12]


def _stamps(paths: list[Path]) -> dict[Path, tuple[int, ...]]:
    found = {path: path.stat() for path in paths if path.exists()}
    return {path: (stat.st_mtime_ns, stat.st_size, stat.st_ino) for path, stat in found.items()}


class MarkingSession:
    """`share=(2, 3)` is the second of three equal piles. Call `refresh` before each use."""

    def __init__(self, path: Path, marker: str, share: tuple[int, int] = (1, 1)) -> None:
        self.path, self.marker, self.share = path, marker, share
        self.journal = new_journal(path, folder.file_name(marker))
        self.sheet = path / folder.HAND_MARKS
        self._graded: object = None
        self._marked: dict[Path, tuple[int, ...]] = {}
        self._comments: dict[str, list[str]] = {}
        self._unreadable = self._unwritten = ""
        self.refresh()

    @property
    def problem(self) -> str:
        """Why the sheet is behind, if it is."""
        return f"{why} {KEPT}" if (why := self._unreadable or self._unwritten) else ""

    def refresh(self) -> None:
        """Take in what `grade`, other markers and spreadsheets have changed."""
        graded = _stamps([self.path / name for name in _GRADED])
        marked = _stamps([self.sheet, *journals(self.path)])
        if graded != self._graded:
            self.out = Folder.existing(self.path)
            self.exercises: dict[str, Any] = {each["name"]: each for each in self.out.about["exercises"]}
            self._read({record.student for record in self.out.records()})
            self.cohort = Cohort(self.out, self.hand)
            self.progress: dict[str, Progress] = {}
            authors = [name for name in self.hand.students if self.cohort.author(name) == name]
            self._update(sorted(authors, key=key_of))
        elif marked != self._marked:
            self._read(self.hand.students)
            self._update([student.name for student in self.progress.values()])
        self._graded, self._marked = graded, marked
        if self._unwritten or self.hand.restored:
            self._write()

    def _read(self, names: set[str]) -> None:
        points = {name: exercise["points"] for name, exercise in self.exercises.items()}
        try:
            self.hand, self._unreadable, self._unwritten = HandMarks(self.sheet, points, names), "", ""
        except (ValueError, OSError) as error:
            if self._graded is None:
                raise
            self._unreadable = str(error)  # carry on with the sheet as it last was
            self.hand.restore()

    def _update(self, names: list[str]) -> None:
        for name in names:
            rows = tuple(self.hand.rows(name, exercise) for exercise in self.exercises)
            if (old := self.progress.get(key_of(name))) and old.rows == rows:
                continue
            if record := self.out.record(name):
                student = self._student(record)
                has_work = student.status != NOT_GRADED or record.extras
                unscored = [each for each in student.counted if student.scores[each] is None]
                to_mark = frozenset(each for each in unscored if has_work or each in student.held)
                self.progress[key_of(name)] = Progress(name, to_mark, rows)

    def _write(self) -> None:
        if self._unreadable:
            return
        try:
            with FileLock(self.path / folder.LOCK, timeout=0.2):
                self.hand.save()
                self._marked |= _stamps([self.sheet])
            self._unwritten, self.hand.restored = "", 0
        except Timeout:
            self._unwritten = "Another command is using the folder."
        except ValueError:
            self._unwritten = f"{folder.HAND_MARKS} has just been saved by someone else."
            self._marked = {}  # so that it is read again
        except OSError as error:
            self._unwritten = (
                f"{folder.HAND_MARKS} cannot be written ({error.strerror}). Is it open elsewhere?"
            )

    def student(self, key: str) -> Student:
        if key not in self.progress or not (record := self.out.record(self.progress[key].name)):
            raise ValueError("This student is no longer in the folder. Reload the page.")
        return self._student(record)

    def _student(self, record: Record) -> Student:
        return Student(self.cohort.judged(record), self.hand, self.cohort.rules.not_counted)

    def to_mark(self, exercise: str) -> list[str]:
        """The keys of those in this marker's pile whose answer has no score yet."""
        mine = list(self.progress.items())[self.share[0] - 1 :: self.share[1]]
        return [key for key, student in mine if exercise in student.to_mark]

    def comments(self, exercise: str) -> list[str]:
        """Anyone's remarks on this exercise, commonest first. Each keeps its place for the session."""
        column = list(self.exercises).index(exercise)
        texts = Counter(row.comment for student in self.progress.values() for row in student.rows[column])
        used = Counter[str]()
        for text, count in texts.items():
            used.update(dict.fromkeys(paragraphs(text), count))
        known = self._comments.setdefault(exercise, [])
        known[:] = dict.fromkeys([*known, *(text for text, _ in used.most_common())])
        return known

    def save(self, key: str, exercise: str, row: Row, seen: list[str]) -> Row:
        """Save `row` in place of those that the marker has `seen`. Any other stays beside it."""
        row = replace(row, marker=self.marker).after(seen)
        self._save([(self.student(key).name, exercise, row)])
        return row

    def reword(self, exercise: str, old: str, new: str) -> None:
        """Change a remark for everyone who has it."""
        changed = []
        for student in self.progress.values():
            for row in self.hand.rows(student.name, exercise):
                if old in (parts := paragraphs(row.comment)):
                    comment = "\n\n".join(new if part == old else part for part in parts)
                    changed.append((student.name, exercise, replace(row, comment=comment).after(row.lineage)))
        self._comments[exercise] = [new if text == old else text for text in self.comments(exercise)]
        self._save(changed)

    def _save(self, entries: list[JournalEntry]) -> None:
        append(self.journal, entries)
        self._marked |= _stamps([self.journal])
        for entry in entries:
            self.hand.add(*entry)
        self._update([name for name, _, _ in entries])
        self._write()
        if not self._marked:
            self.refresh()
