"""Find a lesson's exercises: they are whatever `lessonNN.py` defines, in order."""

import runpy
from dataclasses import replace
from pathlib import Path

from .._engine.paths import COURSE
from .._engine.validation import whole
from .exercise import Exercise


def checks_file(lesson: int, folder: Path | None = None) -> Path:
    return (folder or COURSE / "checks") / f"lesson{whole('The lesson', lesson, least=0):02}.py"


def load(lesson: int, folder: Path | None = None) -> dict[str, Exercise]:
    """The exercises of one of the course's sets, or of a private set whose checks are in `folder`."""
    path = checks_file(lesson, folder)
    if not path.is_file():
        raise ValueError(f"There is no exercise set {lesson:02}: {path} does not exist.")
    names = runpy.run_path(str(path))
    return {name: replace(item, name=name) for name, item in names.items() if isinstance(item, Exercise)}
