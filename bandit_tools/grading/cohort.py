"""A class as a whole: what follows for each student from the instructor's sheets and from their classmates.

Nothing here is kept in a record, so a change to a sheet takes effect without grading again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from bandit_lessons.checks.feedback import UNREADABLE

from . import folder, roster
from .arrangements import Arrangement, Arrangements
from .costs import Costs
from .folder import Folder
from .gradebook import Gradebook, Total
from .hand_marks import HandMarks
from .hidden import combine
from .identity import canvas_attachment
from .likeness import Likeness
from .records import Record
from .rules import Adjustment, Rules
from .scores import Student

NOT_THEIR_OWN = "its numbers are not shown to be the student's own"


def read_forms(out: Folder, points: dict[str, float]) -> tuple[Rules, Costs, Arrangements]:
    rules = Rules(out.path / folder.RULES, points)
    costs = Costs(out.path / folder.COSTS, list(points))
    return rules, costs, Arrangements(out.path / folder.STUDENTS, rules)


class Cohort:
    def __init__(self, out: Folder, hand: HandMarks, book: Gradebook | None = None) -> None:
        self.out, self.hand, exercises = out, hand, out.about["exercises"]
        self.rules, self.costs, self.arrangements = read_forms(out, hand.points)
        self.personal = [exercise["name"] for exercise in exercises if exercise.get("numbers")]
        self.hidden = {exercise["name"] for exercise in exercises if exercise.get("hidden")}
        written = {exercise["name"]: bool(exercise["rubric"]) for exercise in exercises}
        likeness = Likeness(written, out.about.get("solutions", {}), out.size())
        self.rows: dict[str, Total] = {}
        self.users, self.teams = defaultdict[str, set[str]](set), dict[str, set[str]]()
        versions, uploads = {}, defaultdict[str, set[str]](set)
        for record in out.records():
            name = record.student
            self.rows[name] = Total(name, record.id, None, has_notebook=not record.reason)
            versions[name] = "".join(record.versions[-1:])[-12:]
            likeness.add(name, record.sketches)
            if record.identity:
                self.users[record.identity].add(name)
            if record.id.startswith("canvas") and (attachment := canvas_attachment(record.file)):
                (team := uploads[attachment]).add(name)  # Canvas gives each member a copy of one upload
                self.teams[name] = team
        self.listed = self._from_gradebook(book, versions)
        self._find_people()
        self.remarks = {
            name: remarks
            for row, name in enumerate(self.rows, 1)
            if (remarks := list(likeness.remarks(row, self.team(name))))
        }
        self.notebooks = sum(row.has_notebook for row in self.rows.values())
        self.named = sum(map(len, self.users.values()))
        required = self.rules.own_numbers
        self.required = self.named >= max(1, self.notebooks / 3) if required is None else required
        self.untimed, self.unconfirmed = set[str](), set[str]()

    def _from_gradebook(self, book: Gradebook | None, versions: dict[str, str]) -> dict[str, Any]:
        """What a gradebook, given now or earlier, says of each student. A time is for one submission only."""
        listed = self.out.stored(folder.ROSTER)
        for name, entry in book.people(list(self.rows.values())).items() if book else []:
            listed[name] = entry | {"version": versions[name]}
        for name, entry in listed.items():
            if entry["version"] != versions.get(name):
                entry["submitted"] = ""
        return listed

    def _find_people(self) -> None:
        names, alone = {}, {}
        for name, row in self.rows.items():
            known, entry = roster.download_names(name, row.id), self.listed.get(name, {})
            names[name] = known + entry.get("names", [])
            # A group's row does not answer to its members' names, or one member's bonus would go to all.
            alone[name] = known if entry.get("members", 1) > 1 else names[name]
        self.arranged = self.arrangements.by_student(list(self.rows), roster.Roster(alone).find)
        self.groups = defaultdict[str, set[str]](set)
        for name, arrangement in self.arranged.items():
            names.setdefault(name, [name]).append(arrangement.id)
            if arrangement.group:
                self.groups[arrangement.group] |= self.team(name)
                self.teams[name] = self.groups[arrangement.group]
        self.roster = roster.Roster(names, self.users)

    def team(self, name: str) -> set[str]:
        return self.teams.get(name, {name})

    def author(self, name: str) -> str:
        """Whose notebook counts for this student: their own, or else their group's if it has just one."""
        authors = self._with_notebooks(self.team(name))
        return authors[0] if len(authors) == 1 else name

    def members(self, name: str) -> list[Record]:
        """What was handed in by the others for whom this student's notebook counts."""
        others = [each for each in sorted(self.team(name) - {name}) if self.author(each) == name]
        return [record for each in others if (record := self.out.record(each))]

    def judged(self, record: Record) -> Record:
        """The record at this class's costs, with its hidden checks, and with what its classmates show."""
        name, verdicts, doubts = record.student, {}, dict(record.doubts)
        for exercise, verdict in record.verdicts.items():
            verdicts[exercise] = self.costs.apply(exercise, verdict)
            if secret := record.hidden.get(exercise):
                verdicts[exercise] = combine(verdicts[exercise], self.costs.apply(exercise, secret))
                if secret.mistake == UNREADABLE.name:
                    doubts.setdefault(exercise, "the hidden check could not read the answer")
        for exercise in self.hidden & verdicts.keys() - record.hidden.keys():
            if verdicts[exercise].status != "not attempted":
                doubts[exercise] = "it was graded before it had a hidden check"
        notes, team = record.notes + self.remarks.get(name, []), self.team(name)
        owners, users = self.roster.owners(record.identity), self.users.get(record.identity, set())
        if why := roster.doubt(record.identity, team, owners, users, self.required):
            answered = [e for e in self.personal if e in verdicts and verdicts[e].status != "not attempted"]
            doubts |= dict.fromkeys(answered, NOT_THEIR_OWN)  # which names nobody, for blind marking
            notes += [f"{why[0].upper()}{why[1:]}."] * bool(self.personal and verdicts)
            self.unconfirmed |= {name} if answered else set()
        elif others := sorted(users - team):
            notes.append(f"This student's numbers were also used by {', '.join(others[:3])}.")
        extras = record.extras + [extra for member in self.members(name) for extra in member.extras]
        return replace(record, verdicts=verdicts, doubts=doubts, notes=notes, extras=extras)

    def _lateness(self, work: Record, arrangement: Arrangement, earned: float) -> Adjustment | None:
        rules, typed = self.rules, self.arranged.get(work.student, Arrangement())
        due = arrangement.extension or typed.extension or rules.deadline
        members = [
            name
            for name in self.team(work.student) & self.arranged.keys()
            if self.author(name) == work.student
        ]
        submitted = max(filter(None, (self.arranged[name].submitted for name in members)), default=None)
        if not rules.deadline or not due or due == "waived":
            return None
        if not submitted:
            with suppress(ValueError):  # Moodle writes "-", or a date in the instructor's language
                submitted = rules.clock.time(self.listed.get(work.student, {}).get("submitted", ""))
        if submitted:
            return rules.lateness(submitted, due, earned)
        if rules.penalty and (work.late or work.id.startswith("moodle:")):
            why = "Canvas says that it was late" if work.late else "Moodle's worksheet is needed"
            return Adjustment("late penalty", f"{why}, and {folder.STUDENTS} has no time for it", None)
        self.untimed |= set() if work.id else {work.student}
        return None

    def student(self, record: Record) -> Student:
        name, arrangement = record.student, self.arranged.get(record.student, Arrangement())
        work = record if (author := self.author(name)) == name else self.out.record(author) or record
        student = Student(self.judged(work), self.hand, self.rules.not_counted)
        if student.score is not None:
            late = self._lateness(work, arrangement, student.score)
            bonus = Adjustment("bonus", arrangement.reason, arrangement.bonus) if arrangement.bonus else None
            student.adjust([each for each in [late, bonus] if each])
        if work is not record:
            student.share_with(record)
        elif len(authors := self._with_notebooks(self.groups.get(arrangement.group, ()))) > 1:
            student.record.notes.append(f"The group has several notebooks, from {', '.join(authors)}.")
        return student

    def _with_notebooks(self, names: Iterable[str]) -> list[str]:
        return sorted(name for name in names if name in self.rows and self.rows[name].has_notebook)

    def students(self) -> Iterator[Student]:
        """Everyone who handed something in, and then the members of groups who did not."""
        yield from map(self.student, self.out.records())
        for name in self.arranged:
            if name not in self.rows:
                yield self.student(
                    Record(name, reason="Their group has no one notebook that counts.", code={})
                )

    def authors(self) -> Iterator[Student]:
        """Each piece of work once."""
        return (student for student in self.students() if student.author == student.name)

    def save(self) -> list[str]:
        """Add the new rows to the sheets, once every student has been seen. Returns the news."""
        for form in [self.rules.form, self.costs.form, self.arrangements.form]:
            form.save()
        students, news = self.arrangements.form.path, self.costs.news()
        if unmatched := self.arrangements.unmatched:
            news.append(f"In {students}, these match no student and were not used: {'; '.join(unmatched)}.")
        if added := [name for name in self.arranged if name not in self.rows]:
            news.append(f"These handed in nothing, and are listed as members of groups: {'; '.join(added)}.")
        if self.untimed:
            news.append(f"Taken as on time, with no time in {students}: {len(self.untimed)} of the class.")
        if self.unconfirmed:
            news.append(
                f"Numbers that are not shown to be the student's own: {len(self.unconfirmed)} of the class. "
                f"Give --gradebook, or the ids that you accept in {students}, or mark those answers by hand."
            )
        if self.personal and self.named and not self.required and self.rules.own_numbers is None:
            news.append(
                f"Only {self.named} of {self.notebooks} notebooks give student=, so it is taken as optional. "
                f"If it is required, say so in {self.rules.form.path}."
            )
        if self.remarks:
            news.append(
                f"Nearly the same as the solutions or a classmate's work: {len(self.remarks)} of the class. "
                "The report lists them, and their marks are unchanged."
            )
        return news
