"""Write what follows from the records and the hand marks: the grades, the feedback and the class's pages."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

from bandit_lessons._engine.paths import COURSE

from . import feedback_zip, folder
from .cohort import Cohort, read_forms
from .folder import Folder
from .gradebook import Export, Gradebook, Total
from .hand_marks import HandMarks
from .lms import read_gradebook
from .pages import templates
from .scores import AWAITING, GRADED, NOT_GRADED, Student
from .sheets import Sheet, as_text

COLUMNS = ["student", "status", "score", "max_score"]
REMARKS = ["late", "repeated", "notes", "file", "feedback"]


@dataclass
class Summary:
    """What the class report needs, without keeping any student's record."""

    statuses: Counter[str] = field(default_factory=Counter)
    totals: list[Total] = field(default_factory=list)
    so_far: list[float] = field(default_factory=list)  # the totals, finished or not
    scores: dict[str, Counter[float]] = field(default_factory=lambda: defaultdict(Counter))
    waiting: Counter[str] = field(default_factory=Counter)  # for each exercise, the answers with no mark yet
    mistakes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    lessons: dict[str, int] = field(default_factory=dict)  # the one that treats each mistake
    flagged: list[tuple[str, str, str, str]] = field(default_factory=list)
    held: int = 0  # students with a mark that is held
    unsearched: int = 0  # students with a 0 from format 1, which did not account for all of their work

    def add(self, student: Student, lesson: int) -> None:
        record = student.record
        self.statuses[student.status] += 1
        final = student.score if student.status == GRADED else None
        self.totals.append(Total(student.name, record.id, final, has_notebook=not record.reason))
        self.held += bool(student.held)
        if remarks := "Late. " * record.late + student.notes:
            self.flagged.append((student.name, student.page, student.status, remarks))
        if student.score is None:
            return
        self.so_far.append(student.score)
        unmarked = [name for name, hand in student.hand.items() if hand.mark is None]
        self.unsearched += record.code is None and any(map(record.is_blank, unmarked))
        for name, score in student.scores.items():
            if score is None:
                self.waiting[name] += name in student.counted
                continue
            self.scores[name][score] += 1
            if (verdict := record.verdicts.get(name)) and (
                score < verdict.points or (verdict.losses and name in unmarked)  # a mistake may cost nothing
            ):
                unnamed = {
                    "wrong": "other wrong answers",
                    "correct": "passed the check, but marked down by hand",
                }
                for mistake in {mistake for _, _, mistake in verdict.losses} or {verdict.mistake}:
                    self.mistakes[name][mistake or unnamed.get(verdict.status, verdict.status)] += 1
                    if mistake and mistake == verdict.mistake:
                        self.lessons[mistake] = lesson if verdict.lesson is None else verdict.lesson

    def spread(self, max_score: float) -> dict[str, Any]:
        width = max(1, math.ceil(max_score / 20))
        bins = Counter(int(min(score, max_score) // width) * width for score in self.so_far)
        bars = [(low, bins[low]) for low in range(0, int(max_score) + 1, width)]
        return {"bars": bars, "width": width, "median": median(self.so_far)}


def _row(student: Student, max_score: float, kinds: list[str]) -> list[str]:
    record = student.record
    changes = {each.kind: each.points or None for each in student.adjustments}
    values = [student.score, max_score, *student.scores.values(), *map(changes.get, kinds)]
    numbers = ["" if value is None else f"{value:g}" for value in values]
    texts = map(as_text, [student.notes, record.file, student.page])
    return [
        as_text(student.name),
        student.status,
        *numbers,
        "yes" * record.late,
        "yes" * record.repeated,
        *texts,
    ]


def read_sheets(
    out: Folder, about: dict[str, Any], export: Export | None
) -> tuple[HandMarks, Gradebook | None]:
    """The instructor's sheets, once they are sound and no page that they lead to has been edited."""
    points = {exercise["name"]: exercise["points"] for exercise in about["exercises"]}
    students = [record.student for record in out.records()]
    hand = HandMarks(out.path / folder.HAND_MARKS, points, students)
    rules = read_forms(out, points)[0]
    if export and export.path.resolve() == (out.path / folder.GRADEBOOK).resolve():
        raise ValueError(
            f"{export.path} is where the file to upload goes: give an export that is kept elsewhere."
        )
    pages = [folder.GRADES, folder.REPORT, folder.WRITTEN, *map(folder.page_name, students)]
    out.require_replaceable(pages + [folder.GRADEBOOK] * bool(export))
    return hand, read_gradebook(export, about["lesson"], rules.max_score) if export else None


def _render(template: str, target: Path, **values: Any) -> None:
    target.parent.mkdir(exist_ok=True)
    templates().get_template(template).stream(**values).dump(str(target), "utf-8", errors="replace")


def marks(path: Path, export: Export | None = None, copies: Sequence[Path] = ()) -> list[str]:
    """Merge a folder's sheets, and `copies` of its hand marks, into its results. Gives the news."""
    with (out := Folder.existing(path)).locked():
        return publish(out, export, copies)


def publish(out: Folder, export: Export | None, copies: Sequence[Path] = ()) -> list[str]:
    """As `marks`, for a folder that is already locked."""
    about: dict[str, Any] = out.about | {"format": folder.FORMAT}
    hand, book = read_sheets(out, about, export)
    merged = [hand.merge(copy) for copy in copies]
    cohort = Cohort(out, hand, book)
    values, students = about | {"max_score": cohort.rules.max_score}, cohort.students
    kinds = ["late penalty"] * bool(cohort.rules.penalty)
    kinds += ["bonus"] * any(arrangement.bonus for arrangement in cohort.arranged.values())
    headings = [*COLUMNS, *hand.points, *(kind.replace(" ", "_") for kind in kinds), *REMARKS]
    grades, summary = Sheet([headings]), Summary()
    with out.drafts() as drafts:
        folder.save_json(drafts / folder.SET, about)
        for student in students():
            grades.rows.append(_row(student, values["max_score"], kinds))
            summary.add(student, about["lesson"])
            _render("feedback.html", drafts / student.page, student=student, **values)
            by_hand = student.status == NOT_GRADED and student.record.extras
            for exercise in about["exercises"] if student.author == student.name else []:
                if exercise["rubric"] or exercise["name"] in student.held or by_hand:
                    hand.make_room(student.record, exercise["name"])
        grades.write(drafts / folder.GRADES)
        lessons = {int(path.name[:2]): path.as_uri() for path in COURSE.glob("notebooks/[0-9][0-9]_*.ipynb")}
        report = {"summary": summary, "lessons": lessons, "students": cohort.authors}
        _render("report.html", drafts / folder.REPORT, **report, **values)
        _render("written.html", drafts / folder.WRITTEN, students=cohort.authors, **values)
        news = merged + _news(out.path, about["lesson"], summary, hand)
        if book:
            folder.save_json(drafts / folder.ROSTER, cohort.listed)
            exported = out.stored(folder.EXPORTED)
            upload, lines = book.fill(summary.totals, exported)
            upload.write(drafts / folder.GRADEBOOK)
            folder.save_json(drafts / folder.EXPORTED, exported)
            news += [f"Wrote {out.path / folder.GRADEBOOK}.", *(f"  {line}" for line in lines)]
        elif (out.path / folder.GRADEBOOK).exists():
            news.append(
                f"{out.path / folder.GRADEBOOK} was not updated: give --gradebook again before you upload it."
            )
        news += feedback_zip.pack(students, drafts, out.path, book, values)
        hand.save()
        return news + cohort.save() + out.commit(drafts, prune=folder.FEEDBACK)


def _news(out: Path, lesson: int, summary: Summary, hand: HandMarks) -> list[str]:
    counts = ", ".join(f"{count} {status}" for status, count in summary.statuses.most_common())
    news = [f"Set {lesson:02}: {counts}. See {out / folder.GRADES} and {out / folder.REPORT}."]
    news += [f"Not graded: {name}. {why}" for name, _, status, why in summary.flagged if status == NOT_GRADED]
    if noted := sum(status != NOT_GRADED for _, _, status, _ in summary.flagged):
        news.append(f"The report ends with notes on {noted} graded submission{'s' * (noted > 1)}.")
    if hand.unmatched:
        news.append(f"In {hand.path}, these match no student and were not used: {'; '.join(hand.unmatched)}.")
    if hand.restored:
        news.append(
            f"{hand.path} lacked what was marked in the page, or merged, for {hand.restored} "
            "of the answers, and now has it. To withdraw a mark, empty its cell and keep its row."
        )
    if summary.unsearched:
        news.append(
            f"Release 0.1.0 gave {summary.unsearched} of these students a 0 for a blank answer, without "
            "looking for it elsewhere in their work. Grade their submissions again to do so: hand marks stay."
        )
    if summary.statuses[AWAITING] or summary.held:
        held = f", {summary.held} of them with a mark that is held for you" * bool(summary.held)
        news.append(
            f"Totals that are not final: {len(summary.totals) - summary.statuses[GRADED]}{held}. "
            f"To mark them, run: bandit-lessons mark {out}"
        )
    return news
