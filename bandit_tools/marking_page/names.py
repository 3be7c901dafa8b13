"""Keep a student's name from the marker. It is a help against bias: a photo or a nickname still shows."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from ..grading.records import Record
from ..grading.submissions import letters, without_number, words

HIDDEN = "[hidden]"
_GIVEN = re.compile(
    # An email address, which a product of matrices such as x@self.mu or a@b.T is not.
    r"[\w.+-]{1,64}@(?!self\.|np\.)([\w-]{1,64}\.)+(com|edu|org|net|gov|[a-z]{2})(?![\w(])|"
    r"""((?<=student=)|(?<=student = ))("[^"\n]*"|'[^'\n]*'|\d+)|"""
    r"(?im:^[#*_ ]*(name|student|author|student id|student number)[*_]*:.{0,80}$)"
)


def without_name(text: str, record: Record) -> str:
    """`text` without the student's whole name in either order, their files' names, or any email address.

    A name of one word is left in, since `max` and `mark` are more often not names.

    >>> without_name("By Ann Lee, in al.ipynb", Record("leeann (11)", "canvas:11", file="al.ipynb"))
    'By [hidden], in [hidden].ipynb'
    """
    files = [record.file, *(extra.where for extra in record.extras if extra.copy or extra.kind == "file")]
    for file in sorted(filter(None, files + record.nearby), key=len, reverse=True):
        suffix = PurePosixPath(file).suffix
        text = re.sub(rf"(?<!\w){re.escape(file)}(?!\w)", HIDDEN + suffix * suffix[1:].isalnum(), text)
    name = letters(without_number(record.student) if record.id else record.student)
    text = _GIVEN.sub(HIDDEN, text)
    found, spans = list(re.finditer(r"[^\W_]+", text)), list[tuple[int, int]]()
    for start, first in enumerate(found):
        if letters(first[0]) not in name or (spans and first.start() < spans[-1][1]):
            continue
        for last in found[start : start + 5]:
            parts = words(text[first.start() : last.end()])
            turns = ("".join(parts[turn:] + parts[:turn]) for turn in range(len(parts)))
            if (len(parts) > 1 or len(name) > 8) and len(name) > 3 and name in turns:
                spans.append((first.start(), last.end()))
                break
    for start, end in reversed(spans):
        text = text[:start] + HIDDEN + text[end:]
    return text
