"""One row of hand marks, how it is told from the rows that it replaced, and the marking page's journals.

A row that the page writes carries a `history`: the fingerprints of every row that it took the place of, and
then its own. Editing the row by hand changes its fingerprint, so it then replaces what the page wrote. Two
rows of which neither replaces the other were written independently, and both are kept.
"""

from __future__ import annotations

import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from .sheets import short_digest

JOURNALS = "marking"  # a folder beside the sheet
NO_ITEMS = "none"  # in the rubric column: the rubric was used, and no item was earned


@dataclass(frozen=True)
class Row:
    mark: float | None = None
    comment: str = ""
    version: str = ""  # of the answer that it is about. Empty in a row that the instructor added
    marker: str = ""
    rubric: str = ""  # the items that were earned, as in 1+2+4
    history: tuple[str, ...] = ()

    @cached_property
    def fingerprint(self) -> str:
        mark = None if self.mark is None else float(self.mark)
        said = mark, self.comment.split(), self.version, self.marker, self.rubric, self.history[:-1]
        return short_digest(json.dumps(said))

    @property
    def is_empty(self) -> bool:
        return self.mark is None and not self.comment and not self.history

    @property
    def is_from_the_page(self) -> bool:
        """Whether it is still just as the page wrote it."""
        return self.history[-1:] == (self.fingerprint,)

    @property
    def items(self) -> list[int] | None:
        """The numbers of the rubric's items that were earned, or None if the rubric was not used."""
        numbers = [int(word) for word in self.rubric.replace("+", " ").split() if word.isdecimal()]
        return numbers if numbers or self.rubric == NO_ITEMS else None

    def replaces(self, other: Row) -> bool:
        return other.fingerprint in self.history and other.fingerprint != self.fingerprint

    def after(self, fingerprints: Iterable[str]) -> Row:
        """This row, as the page writes it in place of the rows with these fingerprints.

        >>> first = Row(3).after([])
        >>> Row(2).after(first.history).replaces(first), Row(2).after([]).replaces(first)
        (True, False)
        """
        earlier = tuple(dict.fromkeys(fingerprints))
        return replace(self, history=(*earlier, replace(self, history=(*earlier, "")).fingerprint))

    @property
    def lineage(self) -> tuple[str, ...]:
        """What a row that replaces this one has to list."""
        return tuple(dict.fromkeys([*self.history, self.fingerprint]))


JournalEntry = tuple[str, str, Row]  # a student, an exercise, and what was said of that answer


def journals(folder: Path) -> list[Path]:
    return sorted((folder / JOURNALS).glob("[!.]*.jsonl"))


def new_journal(folder: Path, name: str) -> Path:
    """Each session has its own, so a folder that is synchronised never has two writers of one file."""
    return folder / JOURNALS / f"{name}-{uuid.uuid4().hex[:8]}.jsonl"


def append(journal: Path, entries: list[JournalEntry]) -> None:
    journal.parent.mkdir(exist_ok=True)
    with journal.open("a", encoding="utf-8") as file:
        file.writelines(f"\n{json.dumps([student, name, asdict(row)])}" for student, name, row in entries)
        file.flush()
        os.fsync(file.fileno())


def entries(journal: Path) -> Iterator[JournalEntry]:
    """Newest first. A line that is cut short was never reported as saved, and is passed over."""
    for line in reversed(journal.read_bytes().splitlines()):
        with suppress(ValueError, TypeError, LookupError):
            student, exercise, fields = json.loads(line)
            yield student, exercise, Row(**fields | {"history": tuple(fields["history"])})
