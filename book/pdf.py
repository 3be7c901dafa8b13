"""The printed book: Pandoc turns each page into Typst, and assets/book.typ lays them out."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from . import PDF_NAME, folds, prose, tools
from .cells import Cell, Code, Figure, Printed, Prose, Shown, fenced
from .course import Course, Page

CHEAT_SHEET, REFERENCE = "docs/cheat-sheet.md", "docs/reference.md"
IMPORT = '#import "/book.typ": *\n'


def _call(function: str, *arguments: str | int) -> str:
    return f"#{function}({', '.join(json.dumps(value, ensure_ascii=False) for value in arguments)})"


def _raw(typst: str) -> str:
    return fenced(typst, "{=typst}")


def _within(call: str, markdown: str) -> str:
    return "\n\n".join([_raw(f"{call}["), markdown, _raw("]")])


def _label(page: Page) -> str:
    """The label of the page's title, which also starts the labels of its headings."""
    return re.sub(r"[^\w-]", "-", f"{page.folder}-{page.stem}--")


def _route(words: str, to: Page | None, path: str, anchor: str) -> str:
    if to and (to.notebook or path in (CHEAT_SHEET, REFERENCE)):
        return f"[{words}](#{_label(to)}{anchor})"
    return words if path.startswith("solutions") or path in words else f"{words} (`{path}`)"


def _contents(course: Course) -> Iterator[tuple[str, Page | None]]:
    """In order, the Typst that opens each part or chapter, and the page that follows it."""
    yield _call("chapter", ""), Page("preface", "Preface", [Cell([Prose(course.preface)])])
    if sheet := course.pages.get(CHEAT_SHEET):
        yield "#show: sheet", sheet
    for name, title, lessons in course.parts():
        yield _call("part", name, title), None
        for lesson in lessons:
            yield _call("chapter", f"Lesson {lesson.number}"), replace(lesson, title=lesson.topic)
            if exercises := course.beside(lesson, "exercises"):
                yield _call("exercises"), replace(exercises, title=f"Exercises for lesson {lesson.number}")
    for page in course.lone_sets:
        yield _call("chapter", ""), page
    if REFERENCE in course.pages or course.under("solutions"):
        yield _call("part", "", "Appendices"), None
    if reference := course.pages.get(REFERENCE):
        yield _call("chapter", "Reference"), reference
    for lesson in course.lessons:
        if solutions := course.beside(lesson, "solutions"):
            yield _call("chapter", f"Solutions {lesson.number}"), replace(solutions, title=lesson.topic)


def _markdown(course: Course, page: Page, media: Path) -> Iterator[str]:
    # Parts are headings of level 1 and chapters of level 2. A set is a section of its chapter, and
    # single exercises are of level 4, which keeps them out of the contents.
    top, shift = {"exercises": (3, 2), "solutions": (2, 2)}.get(page.folder, (2, 1))
    top -= page in course.lone_sets
    seen: Counter[str] = Counter()
    yield f'{"#" * top} {page.title} {{id="{_label(page)}"}}'
    if page.folder == "exercises":
        yield _within("#aside", f"The cells that take and check your answers are in `{page.source}`.")
    blocks = [block for cell in page.cells if not cell.form for block in cell.blocks]
    answers: list[str] = []
    for block, following in zip_longest(blocks, blocks[1:]):
        match block:
            case Prose():
                text = course.relink(block.text, page, _route, media, "/media")
                text = prose.anchor_headings(text, seen, _label(page), shift)
                if block.role == "poll" and folds.folds(text):
                    answers.append(f"**Prediction {len(answers) + 1}**\n\n{folds.answers(text)}")
                    text = text.replace("**Predict.**", f"**Prediction {len(answers)}.**")
                yield _within("#poll", folds.question(text)) if block.role == "poll" else folds.unfolded(text)
            case Code(routine=False):
                yield _raw(_call("code", block.text, isinstance(following, Printed)))
            case Printed():
                yield _raw(_call("printed", block.text))
            case Shown():
                yield _within(_call("shown", block.text.startswith("|")), block.text)
            case Figure():
                name = f"{block.name}.png"
                tools.write(media / name, block.png)
                yield _raw(_call("picture", f"/media/{name}", block.alt, block.width, block.explorer))
    if answers:
        yield prose.anchor_headings("## Answers to the predictions", seen, _label(page), shift)
        yield from answers


def build(course: Course, out: Path, scratch: Path) -> None:
    folder = scratch / "pdf"
    main, chapters = [IMPORT, _call("show: book.with", course.title, course.subtitle, course.paper)], {}
    for opening, page in _contents(course):
        if page is None:
            main.append(opening)
        else:
            # A file for each page, so that Typst's errors name the lesson.
            name = f"{page.source}.typ"
            chapters[name] = "\n\n".join([_raw(opening), *_markdown(course, page, folder / "media")])
            main.append(f"#include {json.dumps(name, ensure_ascii=False)}")

    def write(name: str) -> None:
        # Pandoc curls the quotes, since Typst would take the apostrophe in "Exp3's" for a prime.
        typst = tools.pandoc(chapters[name], "typst-smart", "--lua-filter=typeset.lua")
        tools.write(folder / name, IMPORT + typst)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, chapters))
    tools.write(folder / "main.typ", "\n".join(main))
    shutil.copy(tools.ASSETS / "book.typ", folder)
    tools.run("quarto", "typst", "compile", "main.typ", out / PDF_NAME, folder=folder)
