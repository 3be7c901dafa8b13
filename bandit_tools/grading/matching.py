"""Which of a folder's rows a new submission belongs in. A file's name alone never overrules a `student=`."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator

from .folder import Folder
from .identity import canvas_attachment
from .records import Record
from .roster import Roster, download_names
from .submissions import Submission


class Matcher:
    def __init__(self, out: Folder, submissions: list[Submission]) -> None:
        self.out, self.taken = out, set[str]()
        self.by_id, self.anonymous = (
            defaultdict[str, list[str]](list),
            defaultdict[str | None, list[str]](list),
        )
        for record in out.records():
            if record.id not in ("", "moodle:0"):  # Moodle may give all its groups that number
                self.by_id[record.id].append(record.student)
            if record.id.startswith("canvas-anonymous:"):
                self.anonymous[_attachment(record)].append(record.student)
        self.names = {submission.student for submission in submissions}
        self.attachments = Counter(
            canvas_attachment(file.name) for each in submissions for file in each.files
        )
        # By itself, `stats_2_20231_ann.ipynb` cannot be told from a file that Canvas named.
        self.is_canvas = len({each.id for each in submissions if each.id.startswith("canvas:")}) > 1

    def match(self, new: Record, submission: Submission) -> tuple[str, str]:
        """The name under which this student's record and hand marks are kept, and any doubt about that."""
        name, note = self._match(new, submission)
        self.taken.add(name)
        return name, note

    def _match(self, new: Record, submission: Submission) -> tuple[str, str]:
        if new.id not in self.by_id and (name := self._while_anonymous(new)):
            return name, ""
        names = [new.student, *self.by_id.get(new.id, [])]
        numbered = itertools.takewhile(self.out.record, self._numbered(new.student))
        rows = [
            row
            for name in dict.fromkeys([*names, *numbered])
            if name not in self.taken and (row := self.out.record(name))
        ]
        for old in rows:
            if _share_a_notebook(old, new):
                return old.student, ""
        rows = rows if submission.named else []  # anyone might call their file "homework"
        for old in rows:
            if self._is_shown_to_be(old, new) and (old.student in names or new.identity):
                return old.student, ""
        for old in rows:
            if old.student in names and not _looks_like_another(old, new):
                whose = f", which gave student={old.identity!r}" * bool(old.identity)
                note = (
                    f"Going by its name, this replaced {old.file}{whose}. Check that both are one student's."
                )
                return old.student, note * bool(old.file)
        free = itertools.chain([new.student], self._numbered(new.student))
        name = next(name for name in free if name not in self.taken and not self.out.record(name))
        return name, f"Possibly repeated: see also {rows[0].student}." if rows else ""

    def _numbered(self, student: str) -> Iterator[str]:
        return (name for n in itertools.count(2) if (name := f"{student} ({n})") not in self.names)

    def _while_anonymous(self, new: Record) -> str | None:
        """Their row from when Canvas hid the names."""
        attachment = _attachment(new) if new.id.startswith("canvas:") else None
        rows = self.anonymous.get(attachment, []) if attachment else []
        # The members of a group share a file, which then does not show who was who.
        return (
            rows[0] if len(rows) == self.attachments[attachment] == 1 and rows[0] not in self.taken else None
        )

    def _is_shown_to_be(self, old: Record, new: Record) -> bool:
        if new.id and not new.id.startswith("canvas:"):
            return True
        agree = bool(new.identity) and new.identity == old.identity
        return (agree or (bool(new.id) and self.is_canvas)) and not _is_renamed(old, new)


def _attachment(record: Record) -> str | None:
    return canvas_attachment(record.file or "/".join(extra.where for extra in record.extras))


def _share_a_notebook(old: Record, new: Record) -> bool:
    digests = [{version.partition("+")[0] or version for version in each.versions} for each in (old, new)]
    return bool(digests[0] & digests[1]) or not any(digests)


def _is_renamed(old: Record, new: Record) -> bool:
    return not old.student.startswith((new.student, "anon (", "LATE_anon ("))


def _looks_like_another(old: Record, new: Record) -> bool:
    """A change of identity is taken for a correction only if the new one fits the row's name."""
    if old.identity and new.identity and old.identity != new.identity:
        roster = Roster({new.student: download_names(new.student, new.id)}, [new.identity])
        if not roster.owners(new.identity):
            return True
    return _is_renamed(old, new)
