"""What one student wrote, found by names and headings alone: editors strip ids and metadata."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from bandit_lessons.checks.exercise import Exercise
from bandit_lessons.checks.feedback import Verdict
from bandit_lessons.checks.layout import CHECK_CELL, TEXT_STUB, WRITTEN_CELL

from .outputs import link_outputs
from .own_numbers import is_set_up, repaired, set_up, sets_named
from .program import Statement, used
from .prose import PICTURE, fenced
from .records import Writing
from .supplied import Supplied
from .uploads import File, NotGraded

MAX_CODE = 2_000_000  # characters
MAX_WRITTEN = 50_000
MAX_PICTURES = 16_000_000  # characters of base64, in one piece of writing

CORRECT = Verdict("correct", 1, 1, "").headline
_SECTION = re.compile(r"\s*#+ +(Exercise \d+|Your progress)")
_NOTHING = re.compile(r"""\s*(check(\.\w+)?\((["']\w+["'](, ?[\w=.]+)?)?\)\s*)?""")
REMARKS = re.compile(r"""#[^\n]*|("{3}|'{3}).*?\1""", re.DOTALL)
# The website adds this to a notebook that is downloaded from it: see book/assets/install.py.
_INSTALLER = re.compile(
    r"\A# Run this first\..*\nfrom importlib.*\n+def install_the_course.*\n(( .*)?\n)*if find_spec.*\n .*"
)
_PICTURE_KINDS = ["image/png", "image/jpeg", "image/gif", "image/webp"]


@dataclass(eq=False)
class Cell:
    kind: str
    source: str
    pictures: dict[str, str]  # as data URLs, by the name that the source may use for each
    shows_correct: bool
    count: int  # its number when it was last run, or 0
    has_result: bool


def _cell(data: Any) -> Cell:
    outputs = data.get("outputs") or []
    bundles = {f"output {n}": out.get("data", {}) for n, out in enumerate(outputs)}
    pictures = {
        name: f"data:{kind};base64,{''.join(''.join(bundle[kind]).split())}"
        for name, bundle in (bundles | (data.get("attachments") or {})).items()
        for kind in _PICTURE_KINDS
        if kind in bundle
    }
    source = "".join(data.get("source") or "").encode(errors="replace").decode()
    count = number if isinstance(number := data.get("execution_count"), int) else 0
    shown = ["".join(out.get("data", {}).get("text/markdown", "")) for out in outputs]
    correct = any(text.startswith(f"**{CORRECT}**") for text in shown)
    has_result = any(out.get("output_type") == "execute_result" for out in outputs)
    source = _INSTALLER.sub("", source.replace("\r\n", "\n"))
    return Cell(data["cell_type"], source, pictures, correct, count, has_result)


def read_cells(file: File, content: bytes) -> list[Cell]:
    try:
        # Read as plain JSON, since nbformat rejects notebooks whose ids or metadata are missing.
        return [_cell(cell) for cell in json.loads(content)["cells"]]
    except Exception:  # a damaged file can fail in a dozen ways
        problem = "is not a notebook" + ", or was cut short" * file.is_notebook
        raise NotGraded(f"{file.name} {problem if file.size else 'is empty'}.") from None


def as_writing(cells: list[Cell], remark: str = "") -> Writing:
    """The cells as one piece of Markdown, which refers to its pictures as attachment:0, attachment:1, ..."""
    pictures: list[str] = []

    def kept(picture: str) -> str:
        pictures.append(picture)
        return f"attachment:{len(pictures) - 1}"

    parts = []
    for cell in cells:
        text = PICTURE.sub(lambda found: kept(found[0]), cell.source)  # Colab keeps pictures in the text
        if cell.kind == "code" and not WRITTEN_CELL.search(text):
            text = fenced(text)
        for name, picture in cell.pictures.items():
            spellings = f"attachment:(?:{re.escape(name)}|{re.escape(quote(name))})(?=[)\"' >])"
            text = re.sub(spellings, kept(picture), text)
        parts.append(WRITTEN_CELL.sub("", text).replace(TEXT_STUB, ""))
    text = re.sub(r"<!-- \w+ SOLUTION -->", "", "\n\n".join(parts)).strip()
    if sum(map(len, pictures)) > MAX_PICTURES:
        pictures, remark = [], "Its pictures are too large to show."
    if len(text) > MAX_WRITTEN:
        text, remark = text[:MAX_WRITTEN], "This is only the start."
    return Writing(text, pictures, remark and f"{remark} Look in the notebook itself.")


class Notebook:
    """A notebook that answers this set. Any other file raises `NotGraded`."""

    def __init__(self, file: File, lesson: int, exercises: dict[str, Exercise], supplied: Supplied) -> None:
        self.file, self.supplied, content = file, supplied, file.read()
        self.cells = read_cells(file, content)
        self.version = hashlib.sha256(ascii(file.name.rpartition("/")[2]).encode() + content).hexdigest()

        code = [cell.source for cell in self.cells if cell.kind == "code"]
        if sum(map(len, code)) > MAX_CODE:
            raise NotGraded(f"{file.name} holds over {MAX_CODE:,} characters of code.")
        self.program: list[Statement] = []
        for position, cell in enumerate(self.cells):
            self.program += repaired(cell.source, position) if cell.kind == "code" else []
        silent = {position for position, cell in enumerate(self.cells) if cell.count and not cell.has_result}
        link_outputs(self.program, [cell.count for cell in self.cells], silent)
        bound = {name for statement in self.program for name in statement.binds}
        answered = sum(bool(bound & set(exercise.answers)) for exercise in exercises.values())
        own = [s for s in self.program if not all(map(supplied.has_line, (s.source or "?").splitlines()))]
        changed = {name for statement in own for name in statement.binds}
        self.attempted = sum(bool(changed & set(exercise.answers)) for exercise in exercises.values())
        self.is_supplied = supplied.has_file(content)
        # Only the solutions have a marker for each answer, and they keep those when they are played with.
        self.is_solutions = sum("BEGIN SOLUTION" in cell.source for cell in self.cells) >= len(exercises)
        # What the student last saw. It earns nothing, but a mark that disagrees with it deserves a look.
        self.passed = {
            n for cell in self.cells if cell.shows_correct for n in CHECK_CELL.findall(cell.source)
        }

        sets = sets_named("\n".join(code))
        enough = len(exercises) // 2 + 1 if sets else min(2, sum(bool(e.judge) for e in exercises.values()))
        if lesson not in sets and (answered < enough or self.is_supplied):
            kind = "is a file of the course, and not" if self.is_supplied else "does not look like exercise"
            kind = f"is exercise set {min(sets):02}, and not" if sets else kind
            raise NotGraded(f"{file.name} {kind} set {lesson:02}.")

    def mentions(self, exercise: Exercise) -> bool:
        """Whether it has the exercise's check, stub or answer. An older handout may have none of them."""
        names = "|".join(map(re.escape, exercise.answers))
        signs = rf"""check\(["']{exercise.name}["']|^(def |class )?({names})\b *[=(:,]"""
        return any(re.search(signs, cell.source, re.MULTILINE) for cell in self.cells)

    def code(self, exercise: Exercise) -> str:
        """The statements that define an answer, and whatever they use but the set-up and others' numbers."""
        others = re.compile(rf"""given *= *check\.numbers\((?!["']{exercise.name}["'])["']\w+["']\)""")
        program = [s for s in self.program if not (is_set_up(s) or others.fullmatch(s.source))]
        return "\n".join(s.source or self.cells[s.cell].source for s in used(program, exercise.answers))

    def written(self, exercise: Exercise) -> Writing:
        cells, labelled = self.written_cells(exercise)
        cells = [cell for cell in cells if cell.pictures or not _NOTHING.fullmatch(cell.source)]
        return as_writing(cells, "" if labelled else "The answer's label is missing.")

    def written_cells(self, exercise: Exercise) -> tuple[list[Cell], bool]:
        """The cells from the answer's label to the next exercise, or else all that follows its heading."""
        labelled = self._from(lambda text: exercise.name in WRITTEN_CELL.findall(text))
        cells = labelled or self._from(
            lambda text: bool(_SECTION.match(text)) and exercise.title in text.strip().partition("\n")[0]
        )
        return cells, bool(labelled)

    def _from(self, starts: Callable[[str], bool]) -> list[Cell]:
        cells, inside = [], False
        for cell in self.cells:
            inside = starts(cell.source) or (inside and not _SECTION.match(cell.source))
            if inside:
                cells.append(cell)
        return cells

    def own_cells(self, found: list[Exercise]) -> Iterator[tuple[str, Cell]]:
        """All that the student added, apart from their answers to `found`. Each cell comes with its place."""
        # A check reads an answer's code, but not its comments or docstrings.
        code = REMARKS.sub("", "\n".join(self.code(exercise) for exercise in found if exercise.judge))
        code += "".join(f"\n{statement.source}" for statement in set_up(self.program))
        checked = {line.strip() for line in code.splitlines()}
        in_answers = {cell for e in found if not e.judge for cell in self.written_cells(e)[0]}
        place = "at the top"
        for cell in self.cells:
            if heading := _SECTION.match(cell.source):
                place = f"under {heading[1]}"
            lines, is_code = cell.source.split("\n"), cell.kind == "code"
            own = [
                number
                for number, line in enumerate(lines)
                if not (self.supplied.has_line(line) or (is_code and line.strip() in checked))
            ]
            if cell in in_answers:
                continue
            if own and not is_code:
                yield place, replace(cell, source=_paragraphs(lines, own[0], own[-1]))
            elif own or (cell.pictures and not is_code):
                yield place, cell


def _paragraphs(lines: list[str], first: int, last: int) -> str:
    """The whole paragraphs from line `first` to line `last`, so that no formula is cut in two."""
    while first > 0 and lines[first - 1].strip():
        first -= 1
    while last + 1 < len(lines) and lines[last + 1].strip():
        last += 1
    return "\n".join(lines[first : last + 1])
