"""The grading folder. It knows which files it wrote, and replaces no other, nor one that has been edited."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..files import replacing
from .records import Record
from .submissions import some

FORMAT = 2  # release 0.1.0 wrote format 1, and no number

SET = "set.json"
RECORDS = "records"
HAND_MARKS = "hand-marks.csv"
RULES, COSTS, STUDENTS = "rules.csv", "costs.csv", "students.csv"
ROSTER = "roster.json"  # what the last gradebook said of each student
GRADES = "grades.csv"
GRADEBOOK = "gradebook.csv"
EXPORTED = "exported.json"  # the marks that have been written for the gradebook
REPORT = "report.html"
WRITTEN = "written.html"
FEEDBACK = "feedback"
COPIES = "files"  # what students handed in beside their notebooks
DIGESTS = ".digests.json"  # for each file that the grader wrote, what it may hold
LOCK = ".lock"
BACKUP = "before-upgrade"
_DRAFTS = ".unfinished-"
_UNKNOWN = "unknown"  # in place of a digest, for a file of format 1
_IN_FORMAT_1 = [SET, GRADES, GRADEBOOK, EXPORTED, REPORT, WRITTEN, f"{RECORDS}/*.json", f"{FEEDBACK}/*.html"]


def save_json(path: Path, data: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(data, indent=1))


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise ValueError(
            f"{path} is damaged: restore it from a backup, or delete it and grade again."
        ) from None


def save_record(path: Path, record: Record) -> None:
    save_json(path, asdict(record))


def read_record(path: Path) -> Record:
    try:
        return Record.from_json(read_json(path))
    except (LookupError, TypeError, AttributeError):
        raise ValueError(f"{path} is not a student's record: move it out of {path.parent}.") from None


def file_name(student: str) -> str:
    """A safe name that no other student shares, even where file names ignore case."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", student):
        return student
    words = "-".join(re.findall(r"\w+", student))[:50] or "student"
    return f"{words}.{hashlib.sha256(student.encode()).hexdigest()[:8]}"


def record_name(student: str) -> str:
    return f"{RECORDS}/{file_name(student)}.json"


def page_name(student: str) -> str:
    return f"{FEEDBACK}/{file_name(student)}.html"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Folder:
    """Reading needs no lock. To change it, write drafts inside `with folder.locked()`, and `commit` them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._read()

    @classmethod
    def existing(cls, path: Path) -> Folder:
        if not (found := cls(path)).about:
            raise ValueError(f"{path} is not a grading folder: give the --out of bandit-lessons grade.")
        return found

    def _read(self) -> None:
        self.about = self.stored(SET)
        if (self.path / SET).exists() and not {"lesson", "private", "exercises"} <= self.about.keys():
            raise ValueError(f"{self.path / SET} was not written by the grader: choose a new --out.")
        if self.about.get("format", 1) not in range(1, FORMAT + 1):
            raise ValueError(
                f"{self.path} is in format {self.about['format']}, and this release reads up to {FORMAT}: "
                "upgrade bandit-lessons."
            )
        self._digests = self.stored(DIGESTS)
        if self.about and not self._digests:  # format 1 kept none, so any of its files may have been edited
            paths = [path for pattern in _IN_FORMAT_1 for path in self.path.glob(pattern)]
            self._digests = {path.relative_to(self.path).as_posix(): [_UNKNOWN] for path in paths}

    def stored(self, name: str) -> dict[str, Any]:
        """What one of its JSON files holds, if it has that file."""
        return read_json(path) if (path := self.path / name).exists() else {}

    def records(self) -> Iterator[Record]:
        """Each student's record, read one at a time."""
        return map(read_record, self._record_paths())

    def _record_paths(self) -> list[Path]:
        return sorted((self.path / RECORDS).glob("[!.]*.json"), key=lambda path: path.name.casefold())

    def size(self) -> int:
        """How many students have a record."""
        return len(self._record_paths())

    def record(self, student: str) -> Record | None:
        return read_record(path) if (path := self.path / record_name(student)).exists() else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands out, and clear up after any that was killed."""
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / LOCK)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print(f"Waiting for another command to finish with {self.path}.", file=sys.stderr)
            lock.acquire()
        try:
            for leftover in self.path.glob(f"{_DRAFTS}*"):
                shutil.rmtree(leftover, ignore_errors=True)
            self._read()
            yield
        finally:
            lock.release()

    @contextmanager
    def drafts(self) -> Iterator[Path]:
        """An empty folder that is deleted afterwards."""
        with tempfile.TemporaryDirectory(prefix=_DRAFTS, dir=self.path, ignore_cleanup_errors=True) as drafts:
            yield Path(drafts)

    def _is_ours(self, name: str) -> bool:
        path, known = self.path / name, self._digests.get(name, [])
        if path.is_symlink() or not path.is_file():
            return not path.is_symlink() and not path.exists()
        return _UNKNOWN in known or _digest(path) in known

    def require_replaceable(self, names: Iterable[str]) -> None:
        if theirs := [name for name in names if not self._is_ours(name)]:
            raise ValueError(
                f"In {self.path}, the grader did not write or someone has edited: {some(theirs, 5)}. "
                f"So nothing was replaced. Rename or delete {'them' if theirs[1:] else 'it'}, and run the "
                f"command again. Marks and comments belong in {HAND_MARKS}."
            )

    def commit(self, drafts: Path, prune: str = "") -> list[str]:
        """Move the files in `drafts` to the same places here, all or none. Returns the news.

        Unedited files in the subfolder `prune` that have no draft are deleted.
        """
        new = {p.relative_to(drafts).as_posix(): _digest(p) for p in drafts.rglob("*") if p.is_file()}
        paths = {name: self.path / name for name in sorted(new, key=lambda name: name != SET)}
        changed = [name for name, path in paths.items() if not path.is_file() or _digest(path) != new[name]]
        self.require_replaceable(changed)
        spare = [name for name in self._digests if prune and name.startswith(f"{prune}/") and name not in new]
        spare = [name for name in spare if ".." not in name.split("/") and self._is_ours(name)]
        unknown = [
            n for n in changed + spare if _UNKNOWN in self._digests.get(n, []) and (self.path / n).exists()
        ]
        for name in unknown:
            if not (copy := self.path / BACKUP / name).exists() or _digest(copy) != _digest(self.path / name):
                while copy.exists():
                    copy = copy.with_stem(f"{copy.stem}+")
                with replacing(copy) as draft:
                    shutil.copyfile(self.path / name, draft)
        # Both the old and the new digests are saved first, so that being killed midway looks like no edit.
        both = {name: [*self._digests.get(name, []), digest] for name, digest in new.items()}
        save_json(self.path / DIGESTS, self._digests | both)
        for name in changed:
            with replacing(paths[name]) as draft:
                (drafts / name).replace(draft)
        for name in spare:
            (self.path / name).unlink(missing_ok=True)
            del self._digests[name]
        save_json(self.path / DIGESTS, self._digests | {name: [digest] for name, digest in new.items()})
        self._read()
        kept = f"In case you had edited them, the files from before the upgrade are in {self.path / BACKUP}."
        return [kept] if unknown else []
