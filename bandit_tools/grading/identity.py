"""Whose each file is. Files count as one student's only when their names leave no doubt of it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from bandit_lessons.checks.exercise import Exercise

from .own_numbers import sets_named
from .submissions import COPY, Submission, printable, without_number, words
from .supplied import Supplied
from .uploads import File, NotGraded, list_files, unzipped

_MOODLE = re.compile(r"(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]*_?/?(?P<file>.*)")
_CANVAS_FILE = r"_(?:(?P<attachment>[1-9]\d*)_|(?=(?:link|text)\.html$))(?P<file>[^/]+)"
_CANVAS = re.compile(r"(?P<name>[^/]+?)(?P<late>_LATE)?_(?P<id>[1-9]\d*)" + _CANVAS_FILE)
_CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_/]+)" + _CANVAS_FILE)
_CANVAS_GROUP = re.compile(r"(?P<name>[^/]+?_\d{1,3})(?P<late>_LATE)?_(?P<id>[1-9]\d*)" + _CANVAS_FILE)

_COURSE_FOLDERS = {"exercises", "notebooks", "solutions", "newer-versions"}
_DOCUMENT = re.compile(r".*\.(pdf|jpe?g|png|heic|webp|gif|tiff?|docx?|odt|tex|md|txt)", re.IGNORECASE)
_SCAN = re.compile(
    r"\d+|.|scan(ned)?|img|image|dsc|pxl|photo|picture|screenshot|document|page|proof|written|at"
)
# Words that say what a file is, and not whose.
_GENERIC = re.compile(
    r"(hw|homework|assignment|p?set|ps|problem|exercise|lesson|notebook|solution|answer|submission|"
    r"submitted|quiz|lab|week|untitled|class|course|download|late|latecomer|my|bandit|doc|newer|work|"
    r"copy|of|final|draft|old|new|backup|version|v)s?"
)


def canvas_attachment(name: str) -> str | None:
    """The number that Canvas gave to a file, which is the same with names hidden or shown."""
    matches = (_CANVAS_ANONYMOUS.fullmatch(part) or _CANVAS.fullmatch(part) for part in name.split("/"))
    return next((match["attachment"] for match in matches if match), None)


def _canvas_names(paths: list[str]) -> dict[str, re.Match[str]]:
    """The parts of each name that has the form of Canvas's."""
    matches = (_CANVAS_ANONYMOUS.fullmatch(path) or _CANVAS.fullmatch(path) for path in paths)
    found, ids = {match.string: match for match in matches if match}, defaultdict(set)
    for match in found.values():
        ids[match["name"]].add(match["id"])
    for path, match in found.items():
        # In team_1_11_901_a.ipynb the first number is part of a group's name.
        numbered = len(ids[match["name"]]) > 1 or match["name"].endswith(("team", "group"))
        group = _CANVAS_GROUP.fullmatch(path) if numbered and match.re is _CANVAS else None
        if group and (not group["attachment"] or int(group["attachment"]) > int(group["id"])):
            found[path] = group
    return found


def _children(files: list[File]) -> dict[str, list[File]]:
    """The files by their top folder, or by their own name if they are in none."""
    children = defaultdict(list)
    for file in files:
        top, slash, rest = file.path.partition("/")
        if file.path:
            children[top if slash else PurePosixPath(top).stem].append(
                replace(file, path=rest) if slash else file
            )
    return children


def _is_course_copy(files: list[File]) -> bool:
    return any(file.path.partition("/")[0] in _COURSE_FOLDERS for file in files if file.is_notebook)


class _Layout:
    """Tells a folder of students from one student's folder, by the notebooks in it that answer this set."""

    def __init__(self, lesson: int, exercises: dict[str, Exercise], supplied: Supplied) -> None:
        self.lesson, self.supplied = lesson, supplied
        self.answers = [answer for exercise in exercises.values() for answer in exercise.answers]
        names = "|".join(map(re.escape, sorted(supplied.names, key=len, reverse=True))) or "$^"
        self.course_name = re.compile(rf"(?:{names})(?:-[0-9a-f]{{6}}\b)?")

    def clues(self, path: str) -> frozenset[str]:
        """The words in a path that could say whose it is."""
        parts = [COPY.sub("", part) for part in re.sub(r"\.ipynb$", "", path).split("/")]
        text = re.sub(
            r"(?i)(?<![a-z])(v|version|draft)[ _]?\d\d?\b", " ", self.course_name.sub(" ", "/".join(parts))
        )
        kept = [word for word in words(text) if not _GENERIC.fullmatch(word)]
        return frozenset(word for word in kept if not (word.isdecimal() and int(word) == self.lesson))

    def is_name(self, text: str) -> bool:
        return text.isdecimal() or any(len(word) > 2 or not word.isdecimal() for word in self.clues(text))

    def is_of_this_set(self, file: File) -> bool:
        with suppress(NotGraded):
            text = file.read().decode(errors="replace")
            sets = sets_named(text)
            return self.lesson in sets if sets else any(answer in text for answer in self.answers)
        return False

    def is_work(self, file: File) -> bool:
        return self.is_of_this_set(file) and not self.supplied.has_file(file.read())

    def owners(self, files: list[File], folder: str = "") -> int:
        """How many different people the notebooks in `folder` could be from."""
        known = self.clues(folder)
        clues = {file: self.clues(file.path) - known for file in unzipped(files)[0] if file.is_notebook}
        if len(set(clues.values())) > 1:  # only then is it worth reading them
            clues = {file: found for file, found in clues.items() if self.is_of_this_set(file)}
        # A blank set that lies beside a student's own notebook is no second student.
        kinds = set(clues.values())
        spare = {found for found in kinds if any(found < other for other in kinds)}
        return len({found for file, found in clues.items() if found not in spare or self.is_work(file)})

    def holds_a_class(self, folder: str, files: list[File]) -> bool:
        if self.owners(files, folder) > 1:
            return True
        notebooks = [file for file in files if file.is_notebook]
        if self.is_name(folder) or _is_course_copy(files):
            return False
        return any(self.is_name(file.path) for file in notebooks) or sum(map(self.is_work, notebooks)) > 1

    def unwrapped(self, files: list[File]) -> list[File]:
        """Without the folders that merely wrap the whole class."""
        while True:
            tops = {"".join(f.path.partition("/")[:2]) for f in files if f.is_notebook or f.is_zip}
            if len(tops) != 1 or not (top := tops.pop()).endswith("/") or _is_course_copy(files):
                return files
            inner = [replace(f, path=f.path.removeprefix(top)) for f in files if f.path.startswith(top)]
            if _MOODLE.fullmatch(top) or not (self.holds_a_class(top[:-1], inner) or self.is_download(inner)):
                return files
            files = [file for file in files if not file.path.startswith(top)] + inner

    def canvas(self, files: list[File]) -> dict[str, re.Match[str]]:
        """The parts of each file's name, if Canvas gave it. `hw_2_20231_ann.ipynb` only looks so."""
        found = _canvas_names([file.path for file in files])
        names, attachments, own = defaultdict(set), defaultdict(set), defaultdict(list)
        for file in files:
            if match := found.get(file.path):
                names[match["id"]].add(match["name"])
                attachments[match["attachment"]].add(match["file"])
                own[match["id"]].append(replace(file, path=_uploaded_as(match)))
        attachments.pop(None, None)
        # Canvas gives a number to one name only, and an attachment's number to one file only.
        if any(len(values) > 1 for values in [*names.values(), *attachments.values()]):
            return {}
        several = sum(len(files) > 1 and self.owners(files) > 1 for files in own.values())
        one_name = len({match["name"] for match in found.values()}) == 1
        shared_prefix = several == len(own) or (one_name and 2 * several >= len(own))
        return {} if shared_prefix else {path: m for path, m in found.items() if self.is_name(m["name"])}

    def is_download(self, files: list[File]) -> bool:
        return bool(self.canvas(files)) or any(_MOODLE.fullmatch(file.path) for file in files)

    def students(self, files: list[File], prefix: str = "") -> Iterator[Submission]:
        """The submissions in a folder of students. One student may come up several times."""
        canvas, plain = self.canvas(files), []
        for file in files:
            if match := _MOODLE.fullmatch(file.path):
                student = f"{match['name']} ({match['id']})" if match["id"] else match["name"]
                yield Submission(student, f"moodle:{match['id'] or 0}", [replace(file, path=match["file"])])
            elif match := canvas.get(file.path):
                system = "canvas-anonymous" if match.re is _CANVAS_ANONYMOUS else "canvas"
                own = replace(file, path=_uploaded_as(match), order=(int(match["attachment"] or 0),))
                student = f"{match['name']} ({match['id']})"
                yield Submission(student, f"{system}:{match['id']}", [own], bool(match["late"]))
            else:
                plain.append(file)
        for name, inside in _children(plain).items():
            opened = [replace(file, path=file.path.removeprefix(f"{name}/")) for file in unzipped(inside)[0]]
            opened = [file for file in opened if file.path]
            is_loose = all(PurePosixPath(file.path).stem == name and "/" not in file.path for file in opened)
            has_moodle = any(_MOODLE.fullmatch(file.path) for file in opened)
            if not has_moodle and (is_loose or not self.holds_a_class(name, opened)):
                yield Submission(prefix + name, files=inside, named=self.is_name(prefix + name))
                continue
            for found in self.students(opened, f"{prefix}{name}/"):
                if not found.id and self.is_name(name):
                    found.notes.append(
                        f"The notebooks in {prefix}{name} could be from one student or several."
                    )
                    found.nearby.append(f"the rest of {prefix}{name}")
                yield found


def _uploaded_as(match: re.Match[str]) -> str:
    """Canvas adds -1 to the name of a file that is uploaded a second time."""
    return re.sub(r"-\d\d?(?=\.\w+$)", "", match["file"])


def find(
    source: Path, lesson: int, exercises: dict[str, Exercise], supplied: Supplied, skip: Path | None = None
) -> list[Submission]:
    """One submission for each student in a folder, a zip or a single notebook."""
    if not (files := list_files(source, skip)):
        raise ValueError(f"{source} holds no submissions.")
    layout = _Layout(lesson, exercises, supplied)
    files = layout.unwrapped(files)
    found: dict[tuple[str, str], Submission] = {}
    for new in _one_student(source, files, layout) or layout.students(files):
        student = printable(new.student)
        submission = found.setdefault((new.id, student), replace(new, student=student, files=[]))
        submission.files += [file for file in new.files if not file.name.endswith("/")]
        submission.late |= new.late
    _note_neighbours(list(found.values()), layout)
    return list(found.values())


def _one_student(source: Path, files: list[File], layout: _Layout) -> list[Submission]:
    """The submission, if `source` is one student's own folder or zip and not a class."""
    notebooks = [file for file in files if file.is_notebook]
    if not notebooks or layout.is_download(files) or any(file.is_zip for file in files):
        return []
    whose = source.resolve().stem if source.is_file() else source.resolve().name
    if len(tops := _children(files)) == 1 and layout.is_name(top := next(iter(tops))):
        # A zip of one folder with one notebook: either name could be the student's, so both are kept.
        inner = PurePosixPath(notebooks[0].path)
        if source.suffix == ".zip" and len(notebooks) == 1 and len(inner.parts) == 2:
            both = layout.is_name(inner.stem) and not layout.clues(inner.stem) <= layout.clues(top)
            return [Submission(f"{top}/{inner.stem}" if both else top, files=files)]
        return []
    works = [file for file in notebooks if layout.is_work(file)]
    if _is_course_copy(files):
        alone = all(file.path.partition("/")[0] in _COURSE_FOLDERS for file in works) or len(works) == 1
        alone = alone and layout.owners(files) < 2
    else:
        folders = {file.path.partition("/")[0] for file in files if "/" in file.path}
        alone = len(works) < 2 and not any(
            map(layout.is_name, [*folders, *(file.path for file in notebooks)])
        )
        alone = alone and (layout.is_name(whose) or len(notebooks) == 1 or bool(folders))
    if alone and not layout.is_name(whose) and len(notebooks) == 1:
        whose = PurePosixPath(notebooks[0].path).stem
    return [Submission(whose, files=files, named=layout.is_name(whose))] if alone else []


def _note_neighbours(submissions: list[Submission], layout: _Layout) -> None:
    """Flag rows that may be one student's: `ann` and `ann (1)`, or `ann` and a loose `ann_proof.pdf`."""
    plain = [submission for submission in submissions if not submission.id and submission.files]
    notebooks = [file for submission in plain for file in submission.files if file.is_notebook or file.is_zip]
    with_work = {file.name for file in notebooks if file.is_zip or layout.is_of_this_set(file)}
    alike, loose = defaultdict(list), []
    for submission in plain:
        if any(file.name in with_work for file in submission.files):
            alike[layout.clues(submission.student)].append(submission)
        else:
            loose.append(submission)
    for group in alike.values():
        for submission in group:
            if others := [other.student for other in group if other is not submission][:3]:
                submission.notes.append(f"Possibly repeated: see also {', '.join(others)}.")
                submission.nearby += others
    names = [(layout.clues(without_number(each.student)), each) for each in submissions]
    for stray in loose:
        said = layout.clues(stray.student)
        anyones = all(_SCAN.fullmatch(word) for word in said) and any(map(_is_document, stray.files))
        for name, submission in names:
            if submission is not stray and (anyones or _could_be_one_name(said, name)):
                submission.nearby += [printable(file.name) for file in stray.files[:3]]


def _is_document(file: File) -> bool:
    return bool(_DOCUMENT.fullmatch(file.name))


def _could_be_one_name(one: frozenset[str], other: frozenset[str]) -> bool:
    """As `ann` and `ann proof` could, or `Ann Smith` and `asmith`."""
    within = any(min(len(a), len(b)) > 3 and a.isalpha() and (a in b or b in a) for a in one for b in other)
    return within or bool(one and other and (one <= other or other <= one))
