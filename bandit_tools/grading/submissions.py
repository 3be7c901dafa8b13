"""One student's files, and how students' names are written and compared."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from .uploads import File

# What a browser, Jupyter, Windows or macOS adds to the name of a second copy.
COPY = re.compile(r" ?\(\d\d?\)$|-Copy\d+$| - Copy$| copy( \d)?$")


@dataclass
class Submission:
    student: str  # unique in a class, and the same in every download
    id: str = ""  # "canvas:N", "canvas-anonymous:X" or "moodle:N"
    files: list[File] = field(default_factory=list)
    late: bool = False
    notes: list[str] = field(default_factory=list)
    nearby: list[str] = field(default_factory=list)  # files of other rows that could be this student's
    named: bool = True  # False for a name such as "homework", which anyone might use


def printable(text: str) -> str:
    """`text` in one normal form, with nothing that a terminal would act on or a file could not hold."""
    unsafe = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(unsafe, "?", unicodedata.normalize("NFC", text))


def some(things: Sequence[str], most: int = 3, separator: str = ", ") -> str:
    """The start of a list, for a message.

    >>> some(["a", "b", "c", "d", "e"])
    'a, b, c and 2 more'
    """
    return separator.join(things[:most]) + f" and {len(things) - most} more" * (len(things) > most)


def without_number(student: str) -> str:
    """`leeann` for `leeann (11)`."""
    return re.sub(r" \(\w+\)$", "", student)


def letters(name: str) -> str:
    """Downloads drop the spaces and punctuation of a name."""
    return "".join(words(name))


def words(text: str) -> list[str]:
    """The runs of letters and of digits in a name.

    >>> words("Lee, Ann_hw04")
    ['lee', 'ann', 'hw', '04']
    """
    return re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", text).casefold())
