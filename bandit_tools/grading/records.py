"""All that is kept about one student, and what becomes of it when they hand in again."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from bandit_lessons.checks.feedback import UNFINISHED, Verdict

from .formulas import DEFINITION
from .sheets import short_digest


@dataclass
class Writing:
    text: str = ""  # Markdown
    pictures: list[str] = field(default_factory=list)  # data URLs
    remark: str = ""  # for the marker, when this may not be all of it

    def __bool__(self) -> bool:
        return bool(self.text or self.pictures or self.remark)


@dataclass
class Extra:
    """Something of the student's that is not part of any answer that was found."""

    kind: Literal["text", "code", "file"]
    where: str  # a place in the notebook, or a file's name
    writing: Writing = field(default_factory=Writing)
    copy: str = ""  # a file's copy in the grading folder, which is named after its content


@dataclass
class Record:
    """A field that format 1 lacked has a default, which is all that its records need to be read."""

    student: str
    id: str = ""
    late: bool = False
    repeated: bool = False
    file: str = ""
    reason: str = ""  # why it was not graded
    notes: list[str] = field(default_factory=list)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    written: dict[str, Writing] = field(default_factory=dict)
    versions: list[str] = field(default_factory=list)  # digests of the submissions that counted, oldest first

    code: dict[str, str] | None = None  # each checked answer. None in format 1, which had no extras either
    extras: list[Extra] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)  # why a check's mark should not stand by itself
    nearby: list[str] = field(default_factory=list)  # files of other rows that could be this student's
    identity: str = ""  # the notebook's `student=`
    numbers: dict[str, str] = field(default_factory=dict)  # as stated for that identity, for the marker
    hidden: dict[str, Verdict] = field(default_factory=dict)  # `verdicts` then has only the visible share
    sketches: dict[str, tuple[int, str]] = field(default_factory=dict)  # to tell which answers are alike
    outdated: dict[str, list[float]] = field(default_factory=dict)  # hand marks typed for earlier answers

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Record:
        record = cls(**data)
        record.verdicts = {name: Verdict(**fields) for name, fields in data["verdicts"].items()}
        record.hidden = {name: Verdict(**fields) for name, fields in data.get("hidden", {}).items()}
        record.written = {name: Writing(**fields) for name, fields in data["written"].items()}
        record.extras = [Extra(**e | {"writing": Writing(**e["writing"])}) for e in data.get("extras", [])]
        if record.code is None and record.student.startswith(("anon (", "LATE_anon (")):
            record.id = record.id.replace("canvas:", "canvas-anonymous:")
        return record

    @property
    def points(self) -> float:
        return sum(verdict.score for verdict in [*self.verdicts.values(), *self.hidden.values()])

    @property
    def macros(self) -> str:
        """The Markdown in which the student defines LaTeX commands, which JupyterLab knows in every cell."""
        texts = [
            writing.text for writing in [*(extra.writing for extra in self.extras), *self.written.values()]
        ]
        return "\n\n".join(text for text in texts if DEFINITION.search(text))

    def is_blank(self, exercise: str) -> bool:
        """Whether the answer, or one of its parts, was not found."""
        if verdict := self.verdicts.get(exercise):
            return verdict.status == "not attempted" or verdict.mistake == UNFINISHED.name
        return not self.written.get(exercise)

    def extras_for(self, exercise: str) -> list[Extra]:
        """What could be an answer to this exercise. Spare code could only if no answer was found."""
        return [extra for extra in self.extras if extra.kind != "code" or self.is_blank(exercise)]

    def version(self, exercise: str) -> str:
        """A digest of all that a person would read to mark this exercise."""
        if self.code is None and not self.extras:
            return ""
        extras = sorted(e.copy or json.dumps(asdict(e.writing)) for e in self.extras_for(exercise))
        work = (self.code or {}).get(exercise), asdict(self.written.get(exercise, Writing())), extras
        whose = self.identity * (exercise in self.verdicts)
        return short_digest(json.dumps(work) + whose)


def merge(old: Record, new: Record, marks: dict[str, list[float]], path: str) -> tuple[Record, list[str]]:
    """The record that takes the place of `old`, and the news. `marks` are hand marks with no version."""
    notebook = [version.partition("+")[0] for version in new.versions]
    versions = notebook if old.code is None else new.versions  # format 1 knew of the notebook alone
    if set(versions) & set(old.versions[:-1]) or (new.reason and not old.reason and not new.extras):
        older = f"was given an older file, {new.file or 'seen before'}. To go back to that, delete {path}"
        why = f"could not grade it: {new.reason}" if not new.versions else f"{older} and grade it again."
        note = f"This is the earlier result, since a later run {why}"
        return replace(old, notes=list(dict.fromkeys([*old.notes, note]))), [note]

    news = []
    if new.reason and not old.reason:  # such as a photo of the proof, sent after the notebook
        news.append(f"This is the earlier result, since a later run could not grade it: {new.reason}")
        extras = old.extras + [extra for extra in new.extras if extra not in old.extras]
        notes = list(dict.fromkeys(old.notes + news))
        new = replace(old, late=old.late or new.late, notes=notes, extras=extras, versions=new.versions)
    elif old.versions[-1:] != versions and new.versions:
        news.append(f"{new.file or 'A new submission'} takes the place of {old.file or 'the earlier one'}.")
    if not new.reason and (old.reason or old.versions[-1:] == versions):
        # A proof that was sent before the notebook is still the student's work.
        copies = {extra.copy for extra in new.extras}
        papers = [
            e for e in old.extras if e.kind == "file" and not e.where.lower().endswith((".ipynb", ".zip"))
        ]
        new = replace(new, extras=new.extras + [extra for extra in papers if extra.copy not in copies])
    if new.points < old.points:
        news.append(f"The checks gave {old.points:g} before, and now give {new.points:g}.")

    same_notebook = old.versions[-1:] == notebook
    changed = {name: given for name, given in marks.items() if _has_changed(old, new, name, same_notebook)}
    history = list(dict.fromkeys(old.versions + new.versions))
    if old.code is None and same_notebook:
        history = old.versions[:-1] + new.versions
    is_hidden = new.id.startswith("canvas-anonymous:")  # an earlier download may have shown the name
    return replace(
        new, id=old.id if is_hidden else new.id, versions=history, outdated=old.outdated | changed
    ), news


def _has_changed(old: Record, new: Record, exercise: str, same_notebook: bool) -> bool:
    if old.code is not None or new.code is None:
        return old.version(exercise) != new.version(exercise)
    # Format 1 kept no code and showed the marker no extras, so only the same text or notebook is the same.
    same = same_notebook or (exercise in old.written and old.written[exercise] == new.written.get(exercise))
    return not same or (old.is_blank(exercise) and bool(new.extras_for(exercise)))
