"""Account for every file of a submission: the notebook to grade, the course's own files, and the rest."""

from __future__ import annotations

import hashlib
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from bandit_lessons.checks.exercise import Exercise

from ..files import replacing
from .folder import COPIES
from .notebook import MAX_WRITTEN, Cell, Notebook, as_writing, read_cells
from .prose import fenced
from .records import Extra, Writing
from .submissions import printable
from .supplied import Supplied
from .uploads import MAX_FILE_BYTES, File, NotGraded, leads_outside, unzipped

MAX_COPIES = 30  # for one student
MAX_HELPER_BYTES = 16 * 2**20

_TEXT = {".txt", ".md", ".tex", ".py", ".html", ".htm"}
# Copies of other kinds of file get a suffix that no browser or desktop will run.
_HARMLESS = re.compile(r"\.(pdf|jpe?g|png|gif|webp|heic|tiff?|docx?|odt|rtf|pages|ipynb|zip|txt|md|tex)")


class Inventory:
    """One student's files. `notebook` is the one that counts, if any answers this set."""

    def __init__(
        self, files: list[File], lesson: int, exercises: dict[str, Exercise], supplied: Supplied
    ) -> None:
        self.files, self.problems = unzipped(files)
        self.course_names, self.notebooks = supplied.names, dict[str, Notebook]()
        self.supplied = {file.name for file in self.files if _is_supplied(file, supplied)}
        # With no notebook in sight, a browser may have saved it as .json or .txt.
        ipynb = [file for file in self.files if file.is_notebook]
        for file in ipynb or [file for file in self.files if file.name not in self.problems]:
            try:
                self.notebooks[file.name] = Notebook(file, lesson, exercises, supplied)
            except NotGraded as problem:
                if file.name not in self.supplied or len(self.files) == 1:
                    self.problems[file.name] = str(problem)
        self.notebook = max(self.notebooks.values(), key=_preference, default=None)
        name = self.notebook.file.name if self.notebook else ""
        if self.notebook and self.notebook.is_solutions and self._is_part_of_a_course(name):
            self.problems = {name: f"{name} is the course's own solutions."} | self.problems
            self.notebook = None
        self.helpers = self._helpers(self.notebook) if self.notebook else {}

    def _is_part_of_a_course(self, name: str) -> bool:
        return bool(self.supplied - {name}) or bool({"solutions", "newer-versions"} & set(name.split("/")))

    def remarks(self) -> list[str]:
        """What is wrong with each file that could not be graded."""
        problems = list(self.problems.values())
        if len(problems) > 4:
            problems[3:] = [f"Another {len(problems) - 3} files could not be graded either."]
        if not problems and not self.notebook:
            return ["It holds only the course's own files." if self.files else "Nothing was handed in."]
        return problems

    def others(self) -> list[File]:
        """The student's own files, apart from the notebook that counts."""
        counted = self.notebook.file if self.notebook else None
        return [file for file in self.files if file is not counted and file.name not in self.supplied]

    def _helpers(self, notebook: Notebook) -> dict[str, tuple[File, bytes]]:
        """The modules and data that the notebook's code names, by their paths from the notebook."""
        home = PurePosixPath(notebook.file.path).parent
        code = "\n".join(cell.source for cell in notebook.cells if cell.kind == "code")
        waiting, room = [file for file in self.others() if not file.is_notebook], MAX_HELPER_BYTES
        waiting.sort(key=lambda file: file.order, reverse=True)  # of two with one name, the later counts
        found: dict[str, tuple[File, bytes]] = {}
        while True:
            named, size = set(re.findall(r"\w+", code)), len(found)
            for file in waiting:
                path = PurePosixPath(file.path)
                path = path.relative_to(home) if path.is_relative_to(home) else PurePosixPath(path.name)
                is_module = path.suffix == ".py"
                wanted = path.parts[0].removesuffix(".py") in named if is_module else path.name in code
                if wanted and str(path) not in found and file.size <= room and not leads_outside(str(path)):
                    with suppress(NotGraded):
                        found[str(path)], room = (file, content := file.read()), room - file.size
                        code += f"\n{content.decode(errors='replace')}" * is_module
            if len(found) == size:
                return found

    def modules(self) -> dict[str, str]:
        """The source of each helper module."""
        return {
            path: data.decode(errors="replace")
            for path, (_, data) in self.helpers.items()
            if path.endswith(".py")
        }

    def extras(self, found: list[Exercise], folder: Path | None) -> list[Extra]:
        """All that is the student's, other than their answers to `found`. Files are copied to `folder`."""
        extras = []
        if self.notebook and not self.notebook.is_supplied:
            cells: dict[tuple[bool, str], list[Cell]] = {}
            for place, cell in self.notebook.own_cells(found):
                cells.setdefault((cell.kind == "code", place), []).append(cell)
            for (is_code, place), together in cells.items():
                extras.append(Extra("code" if is_code else "text", place, as_writing(together)))
        modules = {file.name for path, (file, _) in self.helpers.items() if path.endswith(".py")}
        others, room = self.others(), MAX_FILE_BYTES
        others.sort(
            key=lambda file: (file.name not in self.notebooks, not _HARMLESS.search(file.name.lower()))
        )
        for file in others[:MAX_COPIES]:
            extra = Extra("code" if file.name in modules else "file", printable(file.name))
            try:
                if file.size > room:
                    raise NotGraded(f"{file.name} is too large to copy.")
                extra.copy, room = _copy(file, content := file.read(), folder), room - file.size
                extra.writing = self._preview(file, content)
            except NotGraded as problem:
                extra.writing = Writing(remark=printable(f"{problem} Look in the download itself."))
            if file.size and not self._repeats_the_notebook(file):
                extras.append(extra)
        if rest := others[MAX_COPIES:]:
            extras.append(
                Extra("file", f"{len(rest)} more files", Writing(remark="Look in the download itself."))
            )
        return extras

    def _repeats_the_notebook(self, file: File) -> bool:
        other = self.notebooks.get(file.name)
        return bool(other and self.notebook and _sources(other) == _sources(self.notebook))

    def _preview(self, file: File, content: bytes) -> Writing:
        if other := self.notebooks.get(file.name):
            if other.is_solutions:
                return Writing(remark="It is the course's solutions, with changes.")
            return as_writing([cell for _, cell in other.own_cells([])])
        if file.is_notebook and PurePosixPath(file.name).stem not in self.course_names:
            with suppress(NotGraded):
                return as_writing(read_cells(file, content))
        if PurePosixPath(file.name).suffix.lower() in _TEXT:
            text = content.decode(errors="replace")
            return Writing(
                fenced(text[:MAX_WRITTEN]), remark="This is only the start." * (len(text) > MAX_WRITTEN)
            )
        return Writing()


def _sources(notebook: Notebook) -> list[tuple[str, dict[str, str]]]:
    return [(cell.source, cell.pictures if cell.kind != "code" else {}) for cell in notebook.cells]


def _is_supplied(file: File, supplied: Supplied) -> bool:
    most = MAX_FILE_BYTES if file.is_notebook else 2**21  # the course has no larger file of another kind
    with suppress(NotGraded):
        return 0 < file.size <= most and supplied.has_file(file.read())
    return False


def _preference(notebook: Notebook) -> tuple[object, ...]:
    """The latest notebook with an answer of the student's own, or else a blank. The solutions come last."""
    in_solutions = "solutions" in notebook.file.name.split("/")
    own = (notebook.attempted > 0, not notebook.is_supplied, not in_solutions)
    return not notebook.is_solutions, own, notebook.file.order, notebook.attempted


def _copy(file: File, content: bytes, folder: Path | None) -> str:
    suffix = suffix if _HARMLESS.fullmatch(suffix := PurePosixPath(file.name).suffix.lower()) else ".txt"
    name = f"{COPIES}/{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
    if folder and content:
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
    return name
