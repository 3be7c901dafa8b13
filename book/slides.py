"""A reveal.js deck for each lesson, chosen by the cells' standard slideshow metadata."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from string import Template

from . import TITLE, folds, instructions, prose, tools, web
from .cells import Block, Cell, Code, Figure, Prose, Shown
from .course import Course, Page

MAX_OPENING_WORDS = 70  # a longer opening is spoken, and leaves the title slide bare


@dataclass
class Slide:
    title: str
    cells: list[Cell] = field(default_factory=list)
    notes: list[Block] = field(default_factory=list)
    kicker: str = ""
    is_step: bool = False  # of a proof


def _visible(cell: Cell) -> list[Block]:
    """A figure or a table speaks for itself, and printed output needs its code."""
    displays: list[Block] = [block for block in cell.blocks if isinstance(block, Figure | Shown)]
    first, *outputs = cell.blocks
    return displays or (outputs if outputs and isinstance(first, Code) and first.routine else cell.blocks)


def _proof(text: str) -> Iterator[Slide]:
    ((name, _),), steps = folds.folds(text), list(folds.steps(text))
    for number, (title, (first, *others)) in enumerate(steps, 1):
        cells = [Cell([Prose(first)]), *(Cell([Prose(paragraph)], "fragment") for paragraph in others)]
        yield Slide(title, cells, kicker=f"{name}, {number}/{len(steps)} · K skips", is_step=True)


def _show(slide: Slide, blocks: list[Block], cell: Cell) -> None:
    """Put a cell on a slide. A poll keeps its answers for the speaker."""
    shown: list[Block] = [Prose(cell.slide_text)] if cell.slide_text else []
    for block in blocks:
        if isinstance(block, Prose) and block.role == "poll":
            slide.kicker = "Class poll"
            slide.notes.append(Prose(folds.answers(block.text)))
            block = replace(block, text=folds.question(block.text))
        shown.append(block)
    slide.cells.append(Cell(shown, cell.slide_type))


def arrange(lesson: Page, course_title: str = TITLE) -> list[Slide]:
    """The title slide, then the others, with the prose that is not shown as their notes."""
    slides, section = [Slide(lesson.topic, kicker=f"{course_title} · Lesson {lesson.number}")], lesson.topic
    waiting: list[Block] = []  # notes that open a new section belong to its first slide
    for index, cell in enumerate(lesson.cells):
        first, kind, title = cell.blocks[0], cell.slide_type, section
        blocks = _visible(cell)
        if isinstance(first, Prose):
            if first.role == "argument" and kind in ("slide", "subslide"):
                slides += _proof(first.text)
                continue
            before, own, after = prose.split_at_heading(first.text)
            section = [section, *prose.headings(first.text)][-1]
            if index == 0 and kind != "skip":
                short = len(first.text.split()) <= MAX_OPENING_WORDS
                kind = "-" if short and kind != "notes" else "notes"
            if own and kind == "notes":
                (waiting or slides[-1].notes).append(Prose(before))
                waiting.append(Prose(after))
                continue
            if own and not before and kind in ("slide", "subslide"):
                title, blocks = own, [replace(first, text=after), *blocks[1:]]
        if kind in ("slide", "subslide"):
            slides.append(Slide(cell.slide_title or title, notes=waiting))
            waiting = []
        if kind == "notes":
            (waiting or slides[-1].notes).extend(b for b in cell.blocks if not isinstance(b, Figure))
        elif kind != "skip":
            _show(slides[-1], blocks, cell)
    slides[-1].notes += waiting
    return slides


def _deck(course: Course, lesson: Page, folder: Path, products: Collection[str]) -> Iterator[str]:
    media = folder / "media", "media"

    def route(words: str, to: Page | None, path: str, anchor: str) -> str:
        if to and "site" in products and (anchor or to.folder != "notebooks"):
            return f"[{words}](../site/{web.address(to)}{'#' * bool(anchor)}{anchor})"
        return f"[{words}]({to.stem}.html)" if to and to.folder == "notebooks" else words

    def markdown(blocks: list[Block]) -> Iterator[str]:
        for block in blocks:
            if isinstance(block, Prose):
                text = instructions.for_reading(course.relink(block.text, lesson, route, *media), "")
                block = replace(block, text=prose.replace_headings(text, lambda _, title: f"**{title}**"))
            yield web.markdown(replace(block, narrow=b"") if isinstance(block, Figure) else block, *media)

    for number, slide in enumerate(arrange(lesson, " · ".join(filter(None, [course.title, course.term])))):
        kind = "opening" if number == 0 else "step" * slide.is_step
        yield web.raw(f'<section class="{kind}"><div class="frame"><header>')
        yield f"{'##' if number else '#'} {slide.title} {{#title-{number}}}"
        yield web.raw(f'<p class="kicker">{escape(slide.kicker)}</p></header><div class="body">')
        for cell in slide.cells:
            yield web.div(
                "\n\n".join(markdown(cell.blocks)), "cell" + " fragment" * (cell.slide_type == "fragment")
            )
        yield web.raw('</div></div><aside class="notes">')
        yield from markdown(slide.notes)
        yield web.raw("</aside></section>")


def build(course: Course, out: Path, products: Collection[str]) -> None:
    """Write `out/slides`, a folder that works by itself from a memory stick."""
    folder = out / "slides"
    tools.add_assets(folder / "assets", "deck.css", "deck.js")
    tools.add_library("reveal.js", folder / "assets")
    template = Template((tools.ASSETS / "deck.html").read_text(encoding="utf-8"))

    def write(lesson: Page) -> None:
        slides = tools.pandoc("\n\n".join(_deck(course, lesson, folder, products)), "html", "--katex")
        page = template.substitute(title=escape(lesson.title), slides=slides)
        tools.write(folder / f"{lesson.stem}.html", page)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, course.lessons))
