"""A notebook tells its reader to run and edit cells. A page has none, so it says where that can be done."""

import re

_CELLS = r"(?:the |this |that |its |both |each |all )(?:\w+ ){0,2}cells?\b"
# What is asked for is already on the page.
_RUN_AND = re.compile(rf"\bRun {_CELLS}(?: below)?,? (?:and|then|and then) (\w)")
_BEFORE_RUNNING = re.compile(rf"\b([Bb]efore) (?:you run|running) {_CELLS}(?: below)?")
_RUN_ME = re.compile(r"\A(#.*?) *\bRun it\b.*")
_ASIDE = re.compile(r"\(In a notebook[^)]*\)| In a notebook[^.]*\.")  # a page's reader can pass over it
_NEEDS_PYTHON = re.compile(
    rf"\b(?:(?:re-?)?run|edit|change|select|add|click on) (?:{_CELLS}|cells\b)|\b(?:edit|change|replace) `"
    r"|Shift\+Enter|\*Kernel\* menu|\brun (?:it|them) again\b|\bre-?run (?:it|them)\b",
    re.IGNORECASE,
)


def for_reading(markdown: str, note: str) -> str:
    """Without instructions that a page makes needless, and with `note` after the first that needs Python."""
    markdown = _RUN_AND.sub(lambda found: found[1].upper(), markdown)
    markdown = _BEFORE_RUNNING.sub(r"\1 you read on", markdown)
    asked = _NEEDS_PYTHON.search(_ASIDE.sub(lambda aside: " " * len(aside[0]), markdown))
    if not (note and asked):
        return markdown
    # The note must not land inside a list, a fold, a formula or a block of code.
    for end in re.finditer(r"\n\n(?![-*>| ]|\d+\. )", markdown):
        before = markdown[: end.start()]
        is_open = (
            before.count("```") % 2
            or before.count("$$") % 2
            or before.count("<details") > before.count("</details")
        )
        if end.start() >= asked.end() and not is_open:
            return f"{before}\n\n{note}{markdown[end.start() :]}"
    return f"{markdown}\n\n{note}"


def code_for_reading(code: str) -> str:
    """Without the sentence, in its opening comment, that asks for it to be run."""
    return _RUN_ME.sub(r"\1", code)
