"""What each student is called, in the download and the gradebook, and so whose an identity is."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from .submissions import COPY, letters, some, without_number, words


def _plain(text: str) -> str:
    """Logins have no accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _key(text: str) -> str:
    """People vary case and punctuation, and a spreadsheet saves the number 007 as 7."""
    return key.lstrip("0") if (key := letters(_plain(text))).isdecimal() else key


def download_names(student: str, id: str) -> list[str]:
    """The names in a row's own name. Moodle's number is one that no student knows."""
    system, _, number = id.partition(":")
    if system:
        return [without_number(student), *[number] * (system == "canvas")]
    return [*(COPY.sub("", part) for part in student.split("/")), *re.findall(r"[^\W_]*\d{4,}", student)]


def _spellings(name: str) -> Iterator[str]:
    yield _key(name)
    yield _key(name.partition("@")[0])
    last, _, first = name.partition(",")
    yield _key(f"{first} {last}")


def _logins(name: str) -> Iterator[str]:
    """What a login is often made of: ann, annlee, leeann, alee or leea. Canvas runs the names together."""
    parts = [word for word in words(_plain(name.partition("@")[0])) if not word.isdecimal()][:6]
    yield from ["".join(parts), *(part for part in parts if len(part) > 2)]
    pairs = list(itertools.combinations(parts, 2))
    if len(parts) == 1:
        pairs = [(parts[0][:cut], parts[0][cut:]) for cut in range(2, min(len(parts[0]) - 1, 30))]
    for one, other in pairs:
        for a, b in [(one, other), (other, one)]:
            yield a + b
            yield from [a, a + b[0], b[0] + a] * (len(a) > 2)


class Roster:
    """`names` has, for each student, every name, number, login and address that is known to be theirs."""

    def __init__(self, names: dict[str, list[str]], identities: Iterable[str] = ()) -> None:
        self.students, self._exact, self._likely = set(names), defaultdict(set), defaultdict(set)
        wanted = set(map(self._stem, identities)) - {""}
        for student, known in names.items():
            for key in {_key(student), *(key for name in known for key in _spellings(name))} - {""}:
                self._exact[key].add(student)
            for login in wanted.intersection(login for name in known for login in _logins(name) if wanted):
                self._likely[login].add(student)

    @staticmethod
    def _stem(identity: str) -> str:
        return re.sub(r"\d", "", _key(identity.partition("@")[0]))

    def find(self, name: str) -> str | None:
        """The one student whom the instructor means."""
        found = {name} & self.students or self._exact.get(_key(name), set())
        return next(iter(found)) if len(found) == 1 else None

    def owners(self, identity: str) -> set[str]:
        """Whose it could be. A known name or id outranks a resemblance."""
        exact = (self._exact.get(key) for key in _spellings(identity))
        return next(filter(None, exact), None) or self._likely.get(self._stem(identity), set())


def doubt(identity: str, team: set[str], owners: set[str], users: set[str], required: bool) -> str:
    """Why the numbers of `identity`, which `users` gave, are not shown to belong to one of `team`."""
    if not identity:
        return "the notebook gives no student=, so it has the usual numbers" * required
    said = f"its numbers are for {identity!r}"
    if owners and owners <= team:
        return ""
    if owners and not owners & team:
        return f"{said}, which looks borrowed from {' or '.join(sorted(owners)[:3])}"
    if others := sorted(users - team):
        return f"{said}, which is shared with {some(others, 1)}"
    return f"{said}, which nothing shows to be this student's" * required
