"""What the course gave to students, in this release or an earlier one. Anything else is their own.

`releases/` has the digests of each earlier release, as printed by this module with that release's folder:

    python -m bandit_tools.grading.supplied FOLDER > bandit_tools/grading/releases/VERSION.json
"""

from __future__ import annotations

import hashlib
import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from bandit_lessons._engine.paths import COURSE
from bandit_lessons.checks.layout import CODE_STUB, TEXT_STUB, WRITTEN_CELL

from ..mentions import sentences

RELEASES = Path(__file__).with_name("releases")
PARTS = ["notebooks", "exercises", "solutions", "docs", "checks"]

_HIDDEN = re.compile(r"BEGIN (SOLUTION|MARK SCHEME|HIDDEN TESTS).*?(END \1|\Z)", re.DOTALL)
_LINK = re.compile(r"\[([^\]]*)\]\(\.[^)]*\)")
# Lines that cannot hold an answer, whoever typed them.
_ROUTINE = re.compile(
    r"""check(\.\w+)?\((["']\w+["'](, ?[\w=.]+)?)?\)|"""
    r"""(\w+ *= *)?[\w.]*\blesson *\(.{0,200}|\w+ *= *check\.numbers\([^()]*\)|[%!]pip install [^#]*|"""
    r"(from [\w.]+ )?import [\w.]+( as \w+)?(, ?\w+)*|"
    r"raise NotImplementedError|pass|\w+ = \.\.\.|# Your working and your answer go here\."
)


def _digest(text: str) -> str:
    """Editors change spacing and line ends, so those do not count."""
    return hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def _sources(content: bytes) -> list[str] | None:
    """The text of each cell, if this is a notebook."""
    try:
        return ["".join(cell["source"]) for cell in json.loads(content)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _file_digest(content: bytes) -> str:
    """Running or saving a notebook does not change its digest."""
    sources = _sources(content)
    return _digest(content.decode("latin-1") if sources is None else "".join(sources))


@dataclass
class Supplied:
    files: set[str] = field(default_factory=set)  # digests of whole files
    lines: set[str] = field(default_factory=set)  # digests of the lines of blank exercise sets
    names: set[str] = field(default_factory=set)  # of notebooks, without the suffix

    def has_file(self, content: bytes) -> bool:
        return _file_digest(content) in self.files

    def has_line(self, line: str) -> bool:
        line = WRITTEN_CELL.sub("", line).strip()
        routine = line in ("", CODE_STUB, TEXT_STUB) or _ROUTINE.fullmatch(line)
        # A student edition may have dropped some of a line's sentences.
        return (
            bool(routine) or _digest(line) in self.lines or self.lines >= set(map(_digest, sentences(line)))
        )

    def add_file(self, path: Path) -> None:
        self.files.add(_file_digest(path.read_bytes()))
        if path.suffix == ".ipynb":
            self.names.add(path.stem)

    def add_handout(self, path: Path) -> None:
        """Add a blank set. Given its solutions, it takes the lines that the blank set would have."""
        if (sources := _sources(path.read_bytes())) is None:
            raise ValueError(f"{path} is not a notebook.")
        self.add_file(path)
        for source in sources:
            for line in _HIDDEN.sub("", source).splitlines():
                unlinked = _LINK.sub(r"\1", line)  # as on a website that lacks the link's page
                self.lines.update(map(_digest, [line, *sentences(line), *sentences(unlinked)]))

    def add_course(self, course: Path) -> None:
        for part in PARTS:
            for path in (course / part).rglob("*"):
                if path.is_file() and not any(
                    p.startswith((".", "__")) for p in path.relative_to(course).parts
                ):
                    self.add_file(path)
        for path in course.glob("exercises/*.ipynb"):
            self.add_handout(path)

    def add_json(self, text: str) -> None:
        for kind, digests in json.loads(text).items():
            getattr(self, kind).update(digests)

    def as_json(self) -> str:
        return json.dumps({kind: sorted(digests) for kind, digests in vars(self).items()})


def notebooks_of(lesson: int, checks: Path | None, part: str) -> list[Path]:
    """A set's notebooks in the folder `part` of the course, or beside a private set's `checks` folder."""
    home = checks.resolve().parent if checks else COURSE
    return [path for path in sorted(home.glob(f"{part}/*.ipynb")) if re.match(rf"0*{lesson}\D", path.name)]


def supplied(lesson: int, checks: Path | None = None, handout: Path | None = None) -> Supplied:
    """The course, its earlier releases, and the notebooks beside a private set's `checks` folder."""
    found = Supplied()
    found.add_course(COURSE)
    for release in RELEASES.glob("*.json"):
        found.add_json(release.read_text())
    for part in ["exercises", "solutions"] if checks else []:
        for path in notebooks_of(lesson, checks, part):
            found.add_handout(path)
    if handout:
        found.add_handout(handout)
    return found


if __name__ == "__main__":
    (release := Supplied()).add_course(Path(sys.argv[1]))
    print(release.as_json())
