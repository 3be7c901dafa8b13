"""Grade a class: check everything that can be checked first, and touch earlier results last."""

from __future__ import annotations

import signal
import sys
from pathlib import Path
from typing import Any

from . import folder
from .autograde import SOLUTIONS, Assignment
from .batch import cores, mark_all, result
from .folder import Folder
from .gradebook import Export
from .identity import find
from .isolation import choose
from .matching import Matcher
from .questions import find_solutions, questions
from .records import merge
from .results import publish, read_sheets
from .sandbox import Isolation
from .submissions import Submission


def _about(assignment: Assignment) -> dict[str, Any]:
    """The folder's set.json."""
    exercises = [
        {"name": name, "title": exercise.title, "points": exercise.points, "rubric": exercise.rubric}
        | {"numbers": bool(exercise.numbers), "hidden": name in assignment.hidden}
        for name, exercise in assignment.exercises.items()
    ]
    limits = assignment.limits
    return {
        "format": folder.FORMAT,
        "lesson": assignment.lesson,
        "private": bool(assignment.checks),
        "exercises": exercises,
        "questions": questions(find_solutions(assignment.lesson, assignment.checks), assignment.exercises),
        "solutions": assignment.solutions,
        "options": {
            "seed": assignment.seed,
            "seconds": limits.seconds,
            "megabytes": limits.megabytes,
            "image": limits.image,
            "handout": assignment.handout and str(assignment.handout.resolve()),
        },
    }


def _require_same_set(out: Folder, about: dict[str, Any]) -> None:
    if not out.about:
        out.require_replaceable(
            name for name in [folder.RECORDS, folder.FEEDBACK] if (out.path / name).exists()
        )
    elif (out.about["lesson"], out.about["private"]) != (about["lesson"], about["private"]):
        raise ValueError(
            f"{out.path} holds the marks of another set, {out.about['lesson']:02}: choose a new --out."
        )
    elif _hidden(out.about) and not _hidden(about):
        raise ValueError(
            f"{out.path} was graded with hidden checks, and now there are none: put the folder hidden/ back "
            "beside the checks, or choose a new --out."
        )


def _hidden(about: dict[str, Any]) -> list[str]:
    return [exercise["name"] for exercise in about["exercises"] if exercise.get("hidden")]


def grade(
    source: Path,
    assignment: Assignment,
    path: Path,
    *,
    workers: int | None = None,
    export: Export | None = None,
    sandbox: Isolation | None = None,
) -> list[str]:
    """Grade `source` into the folder `path`, keeping its other students. Returns the news."""
    if path.resolve() == source.resolve():
        raise ValueError("The results would be mixed up with the submissions: choose another --out.")
    submissions = find(
        source, assignment.lesson, assignment.exercises, assignment.supplied, skip=path.resolve()
    )
    out, about = Folder(path), _about(assignment)
    _require_same_set(out, about)
    if not out.about:  # a refusal then leaves no empty folder behind
        read_sheets(out, about, export)
    assignment.limits, on_limits = choose(assignment.limits, sandbox)
    with out.locked(), out.drafts() as marked:
        _require_same_set(out, about)
        read_sheets(out, about, export)
        _mark_or_stop(submissions, assignment, marked, workers or cores())
        drafts = marked / "drafts"
        folder.save_json(drafts / folder.SET, about)
        for copy in marked.glob(f"{folder.COPIES}/[!.]*"):
            if not (path / folder.COPIES / copy.name).exists():  # the marker may have annotated it
                (drafts / folder.COPIES).mkdir(exist_ok=True)
                copy.rename(drafts / folder.COPIES / copy.name)
        earlier = out.about
        news = _adopt(submissions, marked, out, about, drafts)
        news += out.commit(drafts)
        news += [f"Hidden checks were used for {', '.join(_hidden(about))}."] * bool(assignment.hidden)
        if kept := out.size() - len(submissions):
            news.append(f"Kept the earlier results of {kept} student{'s' * (kept > 1)} not in {source}.")
            news += _on_seeds(earlier.get("options", {}).get("seed"), assignment.seed)
        return list(dict.fromkeys([*publish(out, export), *news, *on_limits]))


def _mark_or_stop(submissions: list[Submission], assignment: Assignment, marked: Path, workers: int) -> None:
    """Being told to end, as by `kill` or a closed terminal, is as tidy as Ctrl-C."""
    endings = [n for n in signal.Signals if n.name in ("SIGTERM", "SIGHUP")]  # Windows has only the first
    heeded = [n for n in endings if signal.getsignal(n) != signal.SIG_IGN]  # nohup ignores the second
    handlers = {n: signal.signal(n, signal.default_int_handler) for n in heeded}
    try:
        mark_all(submissions, assignment, marked, workers)
    except KeyboardInterrupt:
        print(f"Stopped. Nothing in {marked.parent} has changed.", file=sys.stderr)
        raise
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _on_seeds(earlier: int | None, seed: int) -> list[str]:
    if earlier is None:
        return [f"Release 0.1.0 did not record their seed. If it was not {seed}, run this again with --seed."]
    return [f"They were graded with the seed {earlier}, and these with {seed}."] * (earlier != seed)


def _adopt(
    submissions: list[Submission], marked: Path, out: Folder, about: dict[str, Any], drafts: Path
) -> list[str]:
    """Draft each student's record, from the new one in `marked` and any earlier one. Returns the news."""
    hand, matcher, news = read_sheets(out, about, None)[0], Matcher(out, submissions), []
    for index, submission in enumerate(submissions):
        new = folder.read_record(result(marked, index))
        student, doubt = matcher.match(new, submission)
        if student != new.student:
            is_known = new.id and out.record(student)
            why = "this folder knows them by that name" if is_known else "that name does not show whose it is"
            news.append(f"{new.student} is listed as {student}, since {why}.")
        new.notes += [doubt] * bool(doubt)
        new.student, name = student, folder.record_name(student)
        if old := out.record(student):
            new, changes = merge(old, new, hand.unversioned(student), name)
            news += [f"{student}: {' '.join(changes)}"] * bool(changes)
        news += [f"{student}: {note}" for note in new.notes if note in (SOLUTIONS, doubt)]
        folder.save_record(drafts / name, new)
    return news
