"""`bandit-lessons grade` beside nbgrader's autograde, on the same generated submissions.

Each student has their own numbers.
"""

from __future__ import annotations

import copy
import csv
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat

import bandit_lessons as bl
from bandit_lessons.checks.sets import load
from bandit_tools.exercises import blank, is_worked
from bandit_tools.notebooks import read

from .timing import times_faster

SOLUTIONS = Path(__file__).parents[1] / "solutions"
CLASSES = [(4, 150), (2, 30), (11, 30), (6, 30), (15, 30)]  # set and students. The last two are the slowest.
TOOLS = Path(sys.executable).parent
BLANK, WRONG, PLOTS = 0.1, 0.25, 0.3  # the share of answers left or spoilt, and of students who experiment
SLIPS = [("np.log(", "np.log10("), ("np.sqrt(", "("), ("bl.argmax(", "(lambda x, _: np.argmax(x))(")]
EXPERIMENT = """\
import matplotlib.pyplot as plt

trial = bl.simulate(bl.UCB(scale=4), bl.restaurants(), horizon=120, runs=1000)
plt.hist(trial.regret);"""

# A process starts with its parent's peak memory, so a small one in between does the measuring.
PEAK = """\
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def write_class(course: Path, lesson: int, students: int) -> None:
    """A course folder as nbgrader lays it out, which `grade` reads as one folder a student."""
    source = read(next(SOLUTIONS.glob(f"{lesson:02}_*.ipynb")))
    source.cells = [cell for cell in source.cells if not is_worked(cell)]  # or nbgrader would run them too
    handed_out, rng = blank(source, load(lesson)), random.Random(0)
    save(source, course / "source")
    for student in range(students):
        notebook, name = copy.deepcopy(handed_out), f"student{student:04}"
        set_up = next(cell for cell in notebook.cells if re.search(r"(?m)^check = ", cell.source))
        set_up.source = re.sub(
            r"lesson\(.*", f'lesson({lesson}, student="{name}@uni.example")', set_up.source
        )
        for cell, solved in zip(notebook.cells, source.cells):
            if "BEGIN SOLUTION" in solved.source and (luck := rng.random()) > BLANK:
                cell.source = "\n".join(line for line in solved.source.split("\n") if " SOLUTION" not in line)
                slips = [slip for slip in SLIPS if slip[0] in cell.source]
                if luck < BLANK + WRONG and slips:
                    cell.source = cell.source.replace(*rng.choice(slips))
        if rng.random() < PLOTS:
            notebook.cells.insert(-2, nbformat.v4.new_code_cell(EXPERIMENT))
        save(notebook, course / "submitted" / name)


def save(notebook: Any, folder: Path) -> None:
    (folder / "set").mkdir(parents=True)
    nbformat.write(notebook, folder / "set" / "homework.ipynb")


def run(course: Path, tool: str, *words: str) -> tuple[float, float]:
    """Wall seconds, and the peak megabytes of the command's largest process."""
    environment = os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
    command = [sys.executable, "-c", PEAK, str(TOOLS / tool), *words]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr[-2000:])
    return time.perf_counter() - start, int(done.stdout) / 1024


def ours(course: Path, lesson: int) -> tuple[float, float]:
    return run(course, "bandit-lessons", "grade", "submitted", "--lesson", str(lesson), "--out", "marks")


def scores(path: Path, key: str) -> dict[str, float]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: float(row["score"]) for row in csv.DictReader(file)}


def side_by_side(lesson: int, students: int) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        write_class(course := Path(scratch), lesson, students)
        mine = ours(course, lesson)
        run(course, "nbgrader", "generate_assignment", "set")
        theirs = run(course, "nbgrader", "autograde", "set")
        run(course, "nbgrader", "export")
        marks = scores(course / "marks/grades.csv", "student"), scores(course / "grades.csv", "student_id")
    agreed = sum(score == marks[1][student] for student, score in marks[0].items())
    costs = [f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in (mine, theirs)]
    return [f"{lesson:02}", str(students), *costs, times_faster(theirs[0] / mine[0]), str(agreed)]


def measure(crowd: int = 600) -> Iterator[bl.Table]:
    """Both graders on each of `CLASSES` and, to show how its memory grows, ours on a `crowd` too."""
    rows = [side_by_side(lesson, students) for lesson, students in CLASSES]
    with tempfile.TemporaryDirectory() as scratch:
        write_class(Path(scratch), 4, crowd)
        seconds, megabytes = ours(Path(scratch), 4)
    yield bl.Table(
        dict(zip(["set", "students", "grade", "nbgrader", "times faster", "equal scores"], zip(*rows))),
        note=f"On {len(os.sched_getaffinity(0))} cores, with the sandbox and own numbers on. For {crowd} "
        f"students of set 04, grade takes {seconds:.0f} s and {megabytes:.0f} MB.",
    )
