"""The instructor's commands. The grading extra is imported only when one of them runs."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bandit_lessons._engine.validation import number, whole

if TYPE_CHECKING:
    from .autograde import Assignment
    from .gradebook import Export

GRADE_DEFAULTS = {"seed": None, "seconds": 30, "megabytes": 2048, "image": None}
# Gradescope's container has 768 MB and half a core.
GRADESCOPE_DEFAULTS = {"seed": None, "seconds": 15, "megabytes": 600}


def add_commands(commands: Any) -> None:
    grade = commands.add_parser("grade", help="grade a class's notebooks")
    grade.add_argument(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="a folder of notebooks, or a Canvas or Moodle zip",
    )
    _add_set_options(grade, GRADE_DEFAULTS)
    grade.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="where the results go")
    _add_gradebook_options(grade)
    grade.add_argument("--workers", type=int, metavar="N", help="submissions at a time (default: one a core)")
    isolate = grade.add_mutually_exclusive_group().add_argument
    isolate("--sandbox", choices=["bubblewrap", "podman", "docker"], help="default: the first that starts")
    isolate(
        "--no-sandbox",
        action="store_const",
        const="none",
        dest="sandbox",
        help="let students' code reach your files and your network",
    )
    grade.add_argument("--image", metavar="NAME", help="a container image that has Python and the libraries")
    grade.set_defaults(run=_grade)

    marks = commands.add_parser("marks", help="merge hand marks into the totals, without grading again")
    marks.add_argument("out", type=Path, metavar="FOLDER", help="the --out of an earlier grade")
    marks.add_argument(
        "--merge", type=Path, nargs="+", default=[], metavar="CSV", help="other markers' copies of the sheet"
    )
    _add_gradebook_options(marks)
    marks.set_defaults(run=_marks)

    gradescope = commands.add_parser("gradescope", help="build a Gradescope autograder for one set")
    _add_set_options(gradescope, GRADESCOPE_DEFAULTS)
    gradescope.add_argument("--out", type=Path, required=True, metavar="ZIP", help="the file to write")
    gradescope.add_argument(
        "--minutes", type=float, default=10, metavar="M", help="the assignment's timeout there (default: 10)"
    )
    gradescope.add_argument("--costs", type=Path, metavar="CSV", help="a sheet of what each mistake costs")
    gradescope.add_argument("--own-numbers", action="store_true", help="doubt a notebook with no student=")
    gradescope.set_defaults(run=_gradescope)


def _add_set_options(command: Any, defaults: dict[str, Any]) -> None:
    add = command.add_argument
    add("--lesson", type=int, required=True, metavar="NN", help="the number of the exercise set")
    add("--checks", type=Path, metavar="FOLDER", help="the folder that holds a private set's lessonNN.py")
    add("--handout", type=Path, metavar="NOTEBOOK", help="the blank notebook, if you changed or moved it")
    add("--seed", type=int, metavar="N", help="draw the checks' inputs from a seed of your own, 1 or more")
    seconds, megabytes = defaults["seconds"], defaults["megabytes"]
    add("--seconds", type=float, metavar="S", help=f"CPU time for a statement or check (default: {seconds})")
    add("--megabytes", type=int, metavar="MB", help=f"memory for a process (default: {megabytes})")


def _add_gradebook_options(command: Any) -> None:
    add = command.add_argument
    add(
        "--gradebook",
        type=Path,
        metavar="CSV",
        help="a Canvas gradebook or Moodle worksheet, to make an upload from",
    )
    add("--column", metavar="NAME", help="the gradebook's column for these marks")
    add("--replace", action="store_true", help="also replace marks that the gradebook has from elsewhere")


def _assignment(arguments: argparse.Namespace, defaults: dict[str, Any]) -> Assignment:
    from bandit_lessons.checks.exercise import GRADER_SEED

    from .autograde import Assignment
    from .sandbox import Limits

    options = defaults | {name: value for name in defaults if (value := getattr(arguments, name)) is not None}
    limits = Limits(
        number("--seconds", options["seconds"], 0.1, 3600),
        whole("--megabytes", options["megabytes"], 512, 2**20),
        image=options.get("image"),
    )
    seed = GRADER_SEED if options["seed"] is None else whole("--seed", options["seed"])
    return Assignment(arguments.lesson, arguments.checks, seed, limits, arguments.handout)


def _export(arguments: argparse.Namespace) -> Export | None:
    from .gradebook import Export

    if not arguments.gradebook and (arguments.column or arguments.replace):
        raise ValueError("--column and --replace go with --gradebook.")
    return arguments.gradebook and Export(arguments.gradebook, arguments.column, arguments.replace)


def _grade(arguments: argparse.Namespace) -> int:
    from .folder import Folder
    from .run import grade

    workers = None if arguments.workers is None else whole("--workers", arguments.workers, most=256)
    remembered = Folder(arguments.out).about.get("options", {})
    if arguments.handout is None and (handout := Path(remembered.get("handout") or "")).is_file():
        arguments.handout = handout
    assignment = _assignment(
        arguments, GRADE_DEFAULTS | {n: remembered[n] for n in GRADE_DEFAULTS.keys() & remembered}
    )
    options = {"workers": workers, "export": _export(arguments), "sandbox": arguments.sandbox}
    news = grade(arguments.submissions, assignment, arguments.out, **options)
    print(*news, sep="\n")
    return 0


def _marks(arguments: argparse.Namespace) -> int:
    from .results import marks

    print(*marks(arguments.out, _export(arguments), arguments.merge), sep="\n")
    return 0


def _gradescope(arguments: argparse.Namespace) -> int:
    from .gradescope import build

    assignment = _assignment(arguments, GRADESCOPE_DEFAULTS)
    minutes = number("--minutes", arguments.minutes, 1, 1440)
    build(assignment, arguments.out, minutes, arguments.costs, arguments.own_numbers)
    points = sum(exercise.points for exercise in assignment.exercises.values() if exercise.judge)
    print(f"Wrote {arguments.out}. Upload it to an assignment with {points:g} autograder points.")
    return 0
