"""Made-up submissions to the private set in docs/, and a way to grade them."""

import csv
import functools
import io
import json
import os
import zipfile
from pathlib import Path

from bandit_lessons.checks.sets import load
from bandit_tools.cli import main
from bandit_tools.grading.autograde import Assignment
from bandit_tools.grading.identity import find
from bandit_tools.grading.sandbox import why_no_sandbox
from tests.needs import need

ROOT = Path(__file__).parents[1]
PRIVATE = ROOT / "docs" / "private-set"
# With ENGINE="docker", or ENGINE="podman IMAGE", the sandbox's tests use that engine.
ENGINE = os.environ.get("ENGINE", "").split()
QUIZ = load(20, PRIVATE / "checks")

SET_UP = 'import numpy as np\nimport bandit_lessons as bl\ncheck = bl.checks.lesson(20, "../checks")'
REGRET = "gaps = [4, 1, 0]\nregret_of_turns = 30 * sum(gaps)"
GREEDY = "def greedy(tally, rng):\n    return bl.argmax(tally.means, rng)"
FIRST_TIE = "def greedy(tally, rng):\n    return int(np.argmax(tally.means))"
LABEL = "**Your answer** (`why_greedy_sticks`)\n\n"
PNG = "data:image/png;base64,"
PNG += "iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAIAAAD91JpzAAAAC0lEQVR4nGNgQAYAAA4AAamRc7EAAAAASUVORK5CYII="

_why_no_sandbox = functools.cache(why_no_sandbox)


def need_sandbox():
    need(not _why_no_sandbox(), f"a sandbox: {_why_no_sandbox()}")


def text(source, **more):
    return {"cell_type": "markdown", "source": source, **more}


def notebook(*cells):
    """The barest of notebooks: no ids, no metadata. A string is a code cell."""
    cells = [{"cell_type": "code", "source": cell} if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"cells": cells, "nbformat": 4}).encode()


def answers(regret=REGRET, greedy=GREEDY, before="", between="", after="", written="It never looks again."):
    checks = 'check("regret_of_turns")', 'check("greedy")'
    return notebook(
        SET_UP, before, regret, checks[0], between, greedy, checks[1], after, text(LABEL + written)
    )


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def quiz_command(source, out, *options):
    words = ["grade", source, "--lesson", 20, "--checks", PRIVATE / "checks", "--out", out, *options]
    return [str(word) for word in words]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grade(source, out, *options):
    need_sandbox()
    assert main(quiz_command(source, out, *options)) == 0
    return grades(out)


def grades(out):
    return {row["student"].removeprefix("'"): row for row in rows(out / "grades.csv")}


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


def zipped(files):
    """A zip's bytes. Each file was saved a year later than the one before."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for year, (name, content) in enumerate(files.items(), 2000):
            archive.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), content)
    return buffer.getvalue()


@functools.cache
def quiz():
    return Assignment(20, PRIVATE / "checks")


def submissions(source, assignment=None):
    assignment = assignment or quiz()
    return find(source, assignment.lesson, assignment.exercises, assignment.supplied)
