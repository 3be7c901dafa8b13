"""Pack the finished feedback pages for Canvas's "Re-Upload Submissions" or Moodle's feedback zip.

Both systems find the student from numbers in a file's name, so a page is packed only where those numbers
can lead to nobody else.
"""

from __future__ import annotations

import html
import io
import json
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import Any

from .gradebook import Gradebook, Total
from .identity import canvas_attachment
from .pages import templates
from .records import Record
from .scores import GRADED, Student
from .submissions import some

NAME = "feedback-upload.zip"  # feedback.zip may be the instructor's own zip of the pages
STEPS = {
    "canvas": 'Upload it once, on the assignment\'s page in Canvas, under "Re-Upload Submissions".',
    "moodle": 'Upload it in Moodle under "Upload multiple feedback files in a zip".',
}


class _LeftOut(Exception):
    """Why a student's page is not in the zip."""


def as_notebook(page: str) -> bytes:
    """A page whose formulas are still LaTeX, as a notebook of one Markdown cell."""
    parts = re.split(r"(?s)<tex>(.*?)</tex>", page.partition("<main>")[2].rpartition("</main>")[0])
    # One block of HTML with no blank line, in which Jupyter finds no Markdown and only the real formulas.
    entities = {ord(character): f"&#{ord(character)};" for character in "\n$`\\"}
    parts[::2] = [part.translate(entities) for part in parts[::2]]
    parts[1::2] = [
        html.unescape(part).replace("<", r"\lt ").replace(">", r"\gt ").replace("`", "")
        for part in parts[1::2]
    ]
    source = f"<div>{''.join(parts)}</div>".replace(
        '<div class="box', '<div style="margin-left: 2em" class="'
    )
    source = source.replace("<small>", "<small>· ")
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}  # or Jupyter asks for one
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": source}
    return json.dumps({"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}).encode()


def _put(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    """With no date, so that the same pages make the same zip."""
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o644 << 16
    archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def _canvas_name(record: Record) -> PurePosixPath | None:
    """The name under which Canvas gave the student's notebook or zip."""
    paths = [record.file, *(extra.where for extra in record.extras if extra.kind == "file")]
    names = (PurePosixPath(part) for path in paths for part in path.split("/") if canvas_attachment(part))
    return next((name for name in names if name.suffix.lower() in (".ipynb", ".zip")), None)


def _upload(name: PurePosixPath | None) -> tuple[str, ...]:
    """What the members of a group share: the file's number and name, without the member's own number."""
    return tuple(re.split(r"_\d+(?=_\d+_)", str(name), maxsplit=1)[1:])


def _for_canvas(
    student: Student, page: Path, values: dict[str, Any], uploads: Counter[Any]
) -> tuple[str, bytes]:
    """Canvas shows the file under the name of the one that was handed in, so it must be of that kind."""
    if not (name := _canvas_name(student.record)):
        raise _LeftOut("with no notebook or zip in Canvas to reply to")
    if _upload(name) and uploads[_upload(name)] > 1:
        raise _LeftOut("as Canvas would show each member's own page to their whole group")
    if name.suffix.lower() == ".ipynb":
        data = as_notebook(
            templates(mathml=False).get_template("feedback.html").render(student=student, **values)
        )
    else:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as inner:
            _put(inner, "feedback.html", page.read_bytes())
        data = buffer.getvalue()
    return f"{name.stem}_feedback{name.suffix}", data


def _for_moodle(student: Student, page: Path, book: Gradebook | None) -> tuple[str, bytes]:
    """Moodle goes by the number alone, and a group's number may be some other student's."""
    total, number = Total(student.name, student.record.id, None), student.record.id.partition(":")[2]
    if not book or book.system != "moodle":
        raise _LeftOut("until --gradebook gives Moodle's worksheet, which shows whose each number is")
    if "group" in book.sheet.headings or book.match(total, number) != [number]:
        raise _LeftOut("as a group, or not in the worksheet")
    name = " ".join(re.findall(r"[^\W_]+", total.name))
    return f"{name}_{number}_assignsubmission_file_/feedback.html", page.read_bytes()


def pack(
    students: Callable[[], Iterable[Student]],
    drafts: Path,
    out: Path,
    book: Gradebook | None,
    values: dict[str, Any],
) -> list[str]:
    """Draft the zip from the pages in `drafts`, if the class came from Canvas or Moodle. Returns the news."""
    records = (student.record for student in students() if student.record.id.startswith(tuple(STEPS)))
    if not (uploads := Counter(_upload(_canvas_name(record)) for record in records)):
        return []
    left_out, packed = defaultdict(list), Counter[str]()
    with zipfile.ZipFile(drafts / NAME, "w") as archive:
        for student in students():
            system, page = re.split("[-:]", student.record.id)[0], drafts / student.page
            try:
                if system not in STEPS:
                    raise _LeftOut("as not from Canvas or Moodle")
                if student.status != GRADED:
                    raise _LeftOut("as not fully marked")
                if system == "canvas":
                    _put(archive, *_for_canvas(student, page, values, uploads))
                else:
                    _put(archive, *_for_moodle(student, page, book))
                packed[system] += 1
            except _LeftOut as why:
                left_out[str(why)].append(student.name)
    lines = [f"  Left out, {why}: {some(names, 5, '; ')}." for why, names in left_out.items()]
    if packed:
        count = f"{packed.total()} student{'s' * (packed.total() > 1)}"
        return [f"Wrote {out / NAME}, for {count}.", *lines, *(f"  {STEPS[system]}" for system in packed)]
    (drafts / NAME).unlink()
    stale = f" The {NAME} that is there is from an earlier run." * (out / NAME).exists()
    return [f"No feedback was packed for upload.{stale}", *lines]
