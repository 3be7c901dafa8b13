"""Mark one submission. The judges run here, and the student's code runs in the sandbox."""

from __future__ import annotations

import hashlib
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from bandit_lessons.checks.bench import Reply, Request
from bandit_lessons.checks.exercise import GRADER_SEED, Exercise
from bandit_lessons.checks.feedback import TOO_SLOW, UNREADABLE, Verdict
from bandit_lessons.checks.layout import CHECK_CELL
from bandit_lessons.checks.probes import itself
from bandit_lessons.checks.sets import load

from . import likeness
from .hidden import hidden_file, split
from .inventory import Inventory
from .notebook import MAX_WRITTEN, Notebook
from .own_numbers import named_students, typed_identity
from .program import Statement, needed
from .questions import find_solutions
from .records import Record
from .sandbox import Limits, PastDeadline, Sandbox, Session
from .submissions import Submission, printable
from .supplied import supplied

SLOW_FACTOR = 4
SOLUTIONS = "This is the solutions notebook, or was made from it."
TWO_STUDENTS = "these notebooks may be from different students"


@dataclass
class Assignment:
    lesson: int
    checks: Path | None = None  # the folder of a private set's checks
    seed: int = GRADER_SEED
    limits: Limits = field(default_factory=Limits)
    handout: Path | None = None  # the blank notebook, if it is not where the course keeps it

    def __post_init__(self) -> None:
        self.exercises = load(self.lesson, self.checks)
        self.supplied = supplied(self.lesson, self.checks, self.handout)
        self.visible, self.hidden = split(self.exercises, hidden_file(self.lesson, self.checks))

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker that is not a fork loads the judges for itself."""
        return Assignment, (self.lesson, self.checks, self.seed, self.limits, self.handout)

    @cached_property
    def solutions(self) -> dict[str, likeness.Sketch]:
        path = find_solutions(self.lesson, self.checks)
        return likeness.of_solutions(path, self.lesson, self.exercises, self.supplied)

    def numbers(self, student: str) -> dict[str, dict[str, Any]]:
        """The student's numbers, under each name that `check.numbers` takes."""
        return {
            alias.casefold(): given
            for position, exercise in enumerate(self.exercises.values(), 1)
            for given in [exercise.given(student)]
            for alias in [exercise.title, str(position), *exercise.answers, exercise.name]
        }


def ungraded(submission: Submission, reason: str) -> Record:
    record = Record(submission.student, submission.id, submission.late, reason=printable(reason), code={})
    record.notes, record.nearby = list(map(printable, submission.notes)), submission.nearby
    return record


def mark(submission: Submission, assignment: Assignment, folder: Path | None = None) -> Record:
    """Mark the student's latest notebook, and account for all else. Other files are copied to `folder`."""
    exercises = assignment.exercises
    inventory = Inventory(submission.files, assignment.lesson, exercises, assignment.supplied)
    notebook = inventory.notebook
    record = ungraded(submission, "" if notebook else " ".join(inventory.remarks()))
    if notebook:
        rivals = [
            other for other in inventory.notebooks.values() if other is not notebook and not other.is_supplied
        ]
        record.file, record.repeated = printable(notebook.file.name), bool(rivals)
        notes = [f"Passed over {other.file.name}." for other in rivals] + inventory.remarks()
        if notebook.is_solutions:
            notes.append(SOLUTIONS)
        record.notes += map(printable, notes)
        record.written = {name: notebook.written(e) for name, e in exercises.items() if not e.judge}
        record.sketches = likeness.sketches(notebook, exercises)
        _check(record, notebook, inventory, assignment)
        _note_other_identities(record, notebook, rivals, assignment.lesson)
    found = [e for name, e in exercises.items() if not (e.judge and record.is_blank(name))]
    record.extras = inventory.extras(found, folder)
    version = notebook.version if notebook else ""
    if copies := "".join(sorted(extra.copy for extra in record.extras)):
        version += f"+{hashlib.sha256(copies.encode()).hexdigest()}"
    record.versions = [version] if version else []
    return record


def _note_other_identities(record: Record, notebook: Notebook, rivals: list[Notebook], lesson: int) -> None:
    """A folder is taken for one student's by its name, and `monday/` may hold two students' notebooks."""
    own = typed_identity(notebook.program, lesson)
    for rival in rivals:
        if own and (other := typed_identity(rival.program, lesson)) not in ("", own):
            advice = "If it is another student's, give it a folder of its own and grade again."
            record.notes.append(printable(f"{rival.file.name} gives student={other!r}. {advice}"))
            if not record.id:
                record.doubts = dict.fromkeys(record.verdicts, TWO_STUDENTS) | record.doubts


def _check(record: Record, notebook: Notebook, inventory: Inventory, assignment: Assignment) -> None:
    """Add each check's verdict to `record`, with the code that it judged and any doubt about it."""
    checked = list(assignment.visible.values())
    modules = "".join(f"\n\n# {path}\n{source}" for path, source in inventory.modules().items())
    end = time.monotonic() + assignment.limits.total_seconds
    with Sandbox(assignment.limits, {path: data for path, (_, data) in inventory.helpers.items()}) as sandbox:
        # Hidden checks come last, so that nothing of them can find its way into a visible one's message.
        turns = [(exercise, record.verdicts) for exercise in checked]
        turns += [(exercise, record.hidden) for exercise in assignment.hidden.values()]
        sandbox.deadline = time.monotonic() + assignment.limits.total_seconds / (len(turns) + 1)
        record.identity, unsure = _identity(notebook.program, assignment.lesson, sandbox)
        sandbox.numbers = assignment.numbers(record.identity)
        for done, (exercise, verdicts) in enumerate(turns):
            sandbox.deadline = time.monotonic() + (end - time.monotonic()) / (len(turns) - done)
            try:
                verdict = _mark_exercise(
                    exercise, notebook.program, sandbox, assignment.seed, record.identity
                )
            except PastDeadline:
                message = f"It was still running when its share of the time ran out. {TOO_SLOW.advice}"
                verdict = Verdict("wrong", 0, exercise.points, message, TOO_SLOW.name)
            verdicts[exercise.name] = verdict
    for exercise in checked:
        if (verdict := record.verdicts[exercise.name]).mistake == TOO_SLOW.name:
            record.notes.append(f"{exercise.name}: {verdict.mistake}.")
        if doubt := _doubt(exercise, verdict, notebook, unsure):
            record.doubts[exercise.name] = printable(doubt)
    record.numbers = {e.name: e.numbers.text.format(**e.given(record.identity)) for e in checked if e.numbers}
    record.code = {
        exercise.name: (notebook.code(exercise) + modules)[:MAX_WRITTEN].strip() for exercise in checked
    }
    if checked and all(verdict.status == "not attempted" for verdict in record.verdicts.values()):
        record.notes.append("No autograded exercise was attempted: was the notebook saved?")


def _identity(program: list[Statement], lesson: int, sandbox: Sandbox) -> tuple[str, str]:
    """The last identity that the notebook gives, and why it may not be the one that the student used."""
    unsure = ""

    def evaluate(above: list[Statement], expression: str) -> str | None:
        nonlocal unsure
        with suppress(PastDeadline):
            session = _run(above, sandbox)[0]
            session.allow(sandbox.limits.seconds)
            session.ask(f"__student__ = '' if (__given__ := ({expression})) is None else str(__given__)")
            if isinstance(value := session.ask(Request("__student__", itself, ())).get("value"), str):
                return value
        unsure = "its student= could not be worked out"
        return None

    named = named_students(program, lesson, evaluate)
    if len(set(named)) > 1:
        unsure = "its set-up lines disagree about student="
    return next(filter(None, reversed(named)), ""), unsure


def _doubt(exercise: Exercise, verdict: Verdict, notebook: Notebook, unsure: str) -> str:
    """Why lost points may be the grader's doing and not the student's."""
    if verdict.status == "correct":
        return ""
    if verdict.mistake == UNREADABLE.name:
        return "the check could not read the answer"
    if library := re.search(r"No module named '([\w.]+)'", verdict.message):
        return f"it needs {library[1]}, which was not handed in and is not installed here"
    if "FileNotFoundError" in verdict.message:
        return "it needs a file that the grader does not have"
    if unsure and exercise.numbers and verdict.status == "wrong":
        return unsure
    if exercise.name in notebook.passed:
        return "it passed its check in the saved notebook, but not here"
    if verdict.status == "not attempted" and not notebook.mentions(exercise):
        return "the notebook does not have this exercise, and may be from an earlier release"
    return ""


def _mark_exercise(
    exercise: Exercise, program: list[Statement], sandbox: Sandbox, seed: int, student: str
) -> Verdict:
    """The best verdict on any fair reading of the notebook."""
    tried, verdicts = [], []
    for reading in _readings(exercise, program, sandbox):
        if reading not in tried:
            tried.append(reading)
            verdicts.append(_attempt(exercise, reading, sandbox, seed, student))
            if verdicts[-1].status == "correct":
                break
    return max(verdicts, key=lambda verdict: verdict.score)


def _readings(exercise: Exercise, program: list[Statement], sandbox: Sandbox) -> Iterator[list[Statement]]:
    yield (whole := needed(program, exercise.answers))
    # Later work may have reused a helper's name, or experimented on an answer that had passed.
    yield needed(_up_to_check(exercise, program), exercise.answers)
    if unreached := _unreached(whole, program, sandbox):
        reached = [statement for statement in program if statement not in unreached]
        yield needed(reached, exercise.answers)
        yield needed(_up_to_check(exercise, reached), exercise.answers)


def _up_to_check(exercise: Exercise, program: list[Statement]) -> list[Statement]:
    """What comes before the last check of the answer's last definition, or everything if there is none."""
    for index in reversed(range(len(program))):
        if (match := CHECK_CELL.fullmatch(program[index].source)) and match[1] == exercise.name:
            return program[:index]
        if program[index].defines.intersection(exercise.answers):
            break
    return program


def _unreached(whole: list[Statement], program: list[Statement], sandbox: Sandbox) -> set[Statement]:
    """Those of `whole` that overwrite something, but that Jupyter never ran because a line above failed."""
    bound, above = set[str](), {}
    for statement in whole:
        if statement.binds & bound and not statement.imports:
            above[statement] = {s for s in program[: program.index(statement)] if s.cell == statement.cell}
        bound |= statement.binds
    if not (suspects := set[Statement]().union(*above.values())):
        return set()
    errors = _run(needed(program, [], suspects), sandbox)[1]
    return {statement for statement, lines in above.items() if lines & errors.keys()}


def _attempt(
    exercise: Exercise, program: list[Statement], sandbox: Sandbox, seed: int, student: str
) -> Verdict:
    session, errors = _run(program, sandbox)
    causes = {name: error for statement, error in errors.items() for name in statement.binds}
    session.allow(sandbox.limits.seconds * (SLOW_FACTOR if exercise.slow else 1))

    def ask(request: Request) -> Reply:
        reply = session.ask(request)
        # An answer or a helper is not "missing" when the student wrote it and it failed.
        if "missing" in reply:
            reply = causes.get(str(request.target), reply)
        undefined = re.fullmatch(r"name '(\w+)' is not defined", str(reply.get("detail")))
        return causes.get(undefined[1], reply) if undefined else reply

    try:
        return exercise.mark(ask, seed, student)
    except Exception as error:
        return exercise.unreadable(error)


def _run(program: list[Statement], sandbox: Sandbox) -> tuple[Session, dict[Statement, Reply]]:
    """Run the statements, past any errors. One that ends or fills the process is left out from then on."""
    imports = [name for statement in program for name in statement.imports]
    # Some of the package's names, such as `bl.Beta`, import SciPy or matplotlib when they are first used.
    imports += [f"bandit_lessons.{name}" for s in program for name in re.findall(r"\bbl\.(\w+)", s.source)]
    while True:
        session = sandbox.session(imports)
        errors = {statement: statement.error for statement in program if statement.error}
        waiting = [statement for statement in program if not statement.error]
        for position, statement in enumerate(queue := list(waiting)):
            session.allow(sandbox.limits.seconds)
            errors.pop(statement, None)
            if "error" in (reply := session.ask(statement.source)):
                errors[statement] = reply
            if session.ended or reply.get("error") == "MemoryError":
                statement.error = reply
                break
            # Cells get run out of order, so what used a name too early gets a second turn at the end.
            if reply.get("error") == "NameError" and position < len(waiting):
                rebound = any(later.binds & statement.binds for later in waiting[position + 1 :])
                queue += [statement] * (not rebound)
        else:
            return session, errors
