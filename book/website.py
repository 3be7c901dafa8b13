"""The website: a page for each notebook and doc, rendered by Quarto."""

import json
import posixpath
import re
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

from . import PDF_NAME, downloads, instructions, lite, prose, search, styles, tools, web
from .cells import Block, Code, Figure, Prose
from .course import Course, Page

# Quarto makes an address that starts with / relative to each page.
HEAD = """<link rel="icon" href="data:,">
<link rel="stylesheet" href="/assets/page.css"><link rel="stylesheet" href="/assets/site.css">
<script src="/assets/player.js"></script><script src="/assets/fit.js"></script>
<script src="/assets/site.js"></script><script src="/assets/downloads.js"></script>
<link rel="stylesheet" href="/assets/folds.css"><script src="/assets/folds.js"></script>"""
ASSETS = ["site.css", "site.js", "downloads.js", "folds.css", "folds.js", "light.scss", "dark.scss"]
INVITATION = (
    "You are in town for twenty nights, and there are three restaurants. One is better than the others, but "
    "every kitchen has good and bad nights. **Press a button for each dinner**, and eat as well as you can."
)
KINDS = {"notebooks": "Lesson", "exercises": "Exercises", "solutions": "Solutions"}


def build(course: Course, out: Path, scratch: Path, products: Collection[str]) -> None:
    """Write `out/site`. It takes in a copy of the other `products`, so that it can be published alone."""
    project, site = scratch / "site", out / "site"
    for page in course.pages.values():
        body = "\n\n".join(_page(course, page, project, products))
        title = "Running the course" if page.source == "README.md" else page.title
        tools.write(project / web.address(page, ".qmd"), _with_title(body, title=title))
    home = "\n\n".join(_home(course, project, products))
    tools.write(project / "index.qmd", _with_title(home, title=course.title, subtitle=course.subtitle))
    tools.write(project / "_quarto.yml", json.dumps(_settings(course), ensure_ascii=False))
    tools.add_assets(project / "assets", *ASSETS)
    tools.run("quarto", "render", folder=project)

    shutil.move(project / "_site", site)
    search.tidy_index(site)
    styles.prune(site)
    if "pdf" in products:
        shutil.copy(out / PDF_NAME, site)
    if "slides" in products:
        # The decks' pictures and scenes are the pages' own, so the site holds them once.
        shutil.copytree(out / "slides", site / "slides", ignore=shutil.ignore_patterns("media"))
        for deck in (site / "slides").glob("*.html"):
            text = deck.read_text(encoding="utf-8").replace('href="../site/', 'href="../')
            tools.write(deck, re.sub(r'\b(src|href)="media/', r'\1="../media/', text))


def _with_title(body: str, **settings: Any) -> str:
    lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in settings.items()]
    return "\n".join(["---", *lines, "---", "", body, ""])


def _settings(course: Course) -> dict[str, Any]:
    def entries(pages: list[Page]) -> list[str]:
        return [web.address(page, ".qmd") for page in pages]

    def numbered(folder: str) -> list[dict[str, str]]:
        return [
            {"text": lesson.title.replace(".", "\\.", 1), "href": web.address(page, ".qmd")}
            for lesson in course.lessons
            if (page := course.beside(lesson, folder))
        ]

    sections: dict[str, list[Any]] = {
        f"{name}: {title}": entries(pages) for name, title, pages in course.parts()
    }
    sections |= {KINDS[folder]: numbered(folder) for folder in ["exercises", "solutions"]}
    sections["Exercises"] += entries(course.lone_sets)
    sections["Guides"] = entries(course.under("") + course.under("docs"))
    home = {"text": "Home", "href": "index.qmd"}
    contents = [{"section": name, "contents": pages} for name, pages in sections.items() if pages]
    return {
        "project": {"type": "website", "resources": ["assets/**", "media/**"]},
        "lang": "en-GB",
        "website": {
            "title": course.title,
            "page-navigation": True,
            "bread-crumbs": False,
            "sidebar": {"search": True, "collapse-level": 1, "contents": [home, *contents]},
        },
        "format": {
            "html": {
                "from": tools.MARKDOWN.replace("-yaml_metadata_block", ""),
                "html-math-method": {"method": "katex", "url": "/assets/katex/dist/"},
                "include-in-header": {"text": HEAD},
                "theme": {"light": "assets/light.scss", "dark": "assets/dark.scss"},
                "respect-user-color-scheme": True,
                "toc": True,
                "toc-depth": 2,
                "tbl-colwidths": False,
            }
        },
    }


def _companions(course: Course, page: Page, products: Collection[str], top: str) -> Iterator[str]:
    """Links to a notebook's file, and to the other pages about its lesson."""
    if "lite" in products:
        yield f'<a href="{top}{lite.address(page.source)}">Run it in your browser</a>'
    for folder, name in KINDS.items():
        if folder != page.folder and (other := course.beside(page, folder)):
            yield f'<a href="{top}{escape(web.address(other))}">{name}</a>'
    if "slides" in products and course.beside(page, "notebooks"):
        yield f'<a href="{top}slides/{escape(page.stem)}.html">Slides</a>'
    yield f'<a href="{top}{escape(page.source)}" download>Download the notebook</a>'


def _home(course: Course, project: Path, products: Collection[str]) -> Iterator[str]:
    """Something to play with, then a picture from each lesson, and only then the preface."""
    explorers = [(figure, page) for page in course.lessons for figure in page.figures if figure.explorer]
    for figure, page in explorers[:1]:
        lesson = f'<a href="{escape(web.address(page))}">lesson {page.number}</a>'
        if figure.is_game:
            yield INVITATION
        yield web.markdown(figure, project / "media", "media", f"From {lesson}.")
    links = [f'<a href="{escape(web.address(course.lessons[0]))}">Start reading</a>']
    links += [f'<a href="{PDF_NAME}">The book as a PDF</a>'] * ("pdf" in products)
    links += ['<a href="running.html">Run it on your computer</a>'] * ("README.md" in course.pages)
    yield web.raw(f'<p class="buttons">{" ".join(links)}</p>')
    for name, title, lessons in course.parts():
        yield f"## {name}: {title}"
        entries = "".join(_entry(course, lesson, products) for lesson in lessons)
        yield web.raw(f'<div class="entries">{entries}</div>')
    yield "## About the course"
    yield course.preface


def _entry(course: Course, lesson: Page, products: Collection[str]) -> str:
    """The picture is the lesson's first animation, or else its first figure that is not the game."""
    shown = sorted((f for f in lesson.figures if not f.is_game), key=lambda f: f.explorer != "animation")
    picture = "".join(
        f'<img src="media/{escape(f.name)}.png" alt="{escape(f.alt)}" loading="lazy">'
        for f in shown[:1]
        if f.alt
    )
    title, others = escape(lesson.title), " · ".join(_companions(course, lesson, products, ""))
    link = f'<a href="{escape(web.address(lesson))}" aria-label="{title}">{picture}{title}</a>'
    return f'<div class="entry">{link}<p>{others}</p></div>'


def _how_to_run(course: Course, page: Page, products: Collection[str], top: str) -> str:
    if "lite" in products:
        return f'<a href="{top}{lite.address(page.source)}">run the notebook in your browser</a>'
    how = f'<a href="{top}running.html">run it</a>' if "README.md" in course.pages else "run it"
    return f'<a href="{top}{escape(page.source)}" download>download the notebook</a> and {how} in JupyterLab'


def _aside(html: str) -> str:
    return web.raw(f'<p class="elsewhere">{html}.</p>')


def _blocks(course: Course, page: Page, how: str) -> Iterator[Block]:
    """Without what a reader of the site cannot use: blanks, checks, and solutions that it lacks."""
    for is_form, cells in groupby(page.cells, lambda cell: cell.form and page.folder == "exercises"):
        if is_form:
            yield Prose(_aside(f"To have your answers checked, {how}"))
            continue
        for block in (block for cell in cells for block in cell.blocks):
            if isinstance(block, Prose) and page.notebook:
                block = replace(block, text=course.without_absent_solutions(block.text))
            yield block


def _page(course: Course, page: Page, project: Path, products: Collection[str]) -> Iterator[str]:
    top = "../" if page.folder else ""
    media = project / "media", f"{top}media"
    how = _how_to_run(course, page, products, top)
    caption = f"These scenes were recorded from the lesson’s code. For settings that they lack, {how}."
    note = _aside(f"This page cannot run or change a cell. To do that, {how}")
    seen: Counter[str] = Counter()

    def route(words: str, to: Page | None, path: str, anchor: str) -> str:
        if to is None:
            return words
        relative = posixpath.relpath(web.address(to), page.folder or ".")
        return f"[{words}]({relative}{'#' * bool(anchor)}{anchor})"

    if page.notebook:
        yield web.raw(f'<p class="buttons">{" ".join(_companions(course, page, products, top))}</p>')
    if page.folder == "exercises":
        yield _aside(f"This page is for reading. To follow its instructions, {how}")
        note = ""
    if wide := sum(not (figure.narrow or figure.explorer) for figure in page.figures):
        print(f"On a phone, {wide} of the figures in {page.source} will scroll sideways", flush=True)
    if page.source == "README.md":
        yield downloads.instructions(course)
    for folded, blocks in groupby(_blocks(course, page, how), lambda b: isinstance(b, Code) and b.routine):
        yield web.raw("<details><summary>Code</summary>") * folded
        for block in blocks:
            if isinstance(block, Prose):
                text = prose.anchor_headings(course.relink(block.text, page, route, *media), seen)
                block = replace(block, text=instructions.for_reading(text, note) if page.notebook else text)
            elif isinstance(block, Code):
                block = replace(block, text=instructions.code_for_reading(block.text))
            yield web.markdown(block, *media, "" if isinstance(block, Figure) and block.is_game else caption)
        yield web.raw("</details>") * folded
