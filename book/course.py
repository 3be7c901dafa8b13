"""The pages that a build includes, and where their links lead."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from nbformat import ValidationError

from bandit_tools import mentions, notebooks
from bandit_tools.files import content
from bandit_tools.release import SETTINGS

from . import SUBTITLE, TITLE, prose
from .cells import Block, Cell, Figure, Prose, convert, is_claim
from .tools import ASSETS, write

PREFACE = (ASSETS / "preface.md").read_text(encoding="utf-8")
# Static files cannot know where they are served from, so without --url the reader's browser fills this in.
UNKNOWN_URL = "ADDRESS-OF-THE-SITE/"
# Each part's first lesson, and its title.
PARTS = {
    "00": ("Part I", "The core"),
    "08": ("Part II", "Further, and for real"),
    "16": ("Part III", "Bandits inside other things"),
}


@dataclass
class Page:
    source: str  # from the top of the course, such as notebooks/04_upper_confidence_bound.ipynb
    title: str
    cells: list[Cell]
    notebook: Any = None

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.source)

    @property
    def stem(self) -> str:
        return Path(self.source).stem

    @property
    def number(self) -> str:
        return self.stem.partition("_")[0]

    @property
    def topic(self) -> str:
        """The title without its number."""
        return re.sub(r"^\d+\w?\. ", "", self.title)

    @property
    def blocks(self) -> list[Block]:
        return [block for cell in self.cells for block in cell.blocks]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    @property
    def anchors(self) -> list[str]:
        texts = [block.text for block in self.blocks if isinstance(block, Prose)]
        return [prose.slug(title) for text in texts for title in prose.headings(text)]

    def destination(self, target: str) -> str:
        """The file that a link on this page leads to, from the top of the course. Empty if it is outside."""
        address = urlsplit(target)
        path = posixpath.normpath(posixpath.join(self.folder, unquote(address.path)))
        if address.scheme or address.netloc or path.startswith(("/", "..")):
            return ""
        return path if address.path else self.source


def read_page(root: Path, path: Path) -> Page:
    source, notebook = path.relative_to(root).as_posix(), None
    if path.suffix == ".md":
        cells = [Cell([Prose(path.read_text(encoding="utf-8"))])]
    else:
        try:
            notebook = notebooks.read(path)
        except (ValueError, AttributeError, ValidationError):
            raise ValueError(f"{source} is not a notebook that Jupyter can read.") from None
        cells = [
            convert(cell, f"{path.parent.name}-{path.stem}-{index}")
            for index, cell in enumerate(notebook.cells)
            if cell.cell_type != "raw" and cell.source.strip() and not is_claim(cell)
        ]
    first = cells[0].blocks[0] if cells else None
    if not (isinstance(first, Prose) and first.text.lstrip().startswith("# ")):
        raise ValueError(f"{source} must start with its title, as a Markdown heading: # Title")
    _, title, first.text = prose.split_at_heading(first.text.lstrip())
    return Page(source, title, cells, notebook)


# Given a link's text, the page it leads to (None if the build has none), that page's path and an anchor.
Route = Callable[[str, Page | None, str, str], str]


class Course:
    """The lessons with these numbers (or all), their exercises, and the README and docs."""

    def __init__(
        self, root: Path, numbers: Sequence[str] = (), solutions: bool = False, url: str = ""
    ) -> None:
        if url and not re.fullmatch(r"https?://[\w.:%~/+-]+", url):
            raise ValueError(f"{url} is not the address of a folder, such as https://example.org/bandits/.")
        self.root, self.url = root, f"{url.rstrip('/')}/" if url else UNKNOWN_URL
        edition = json.loads(content(root / SETTINGS) or "{}")
        self.title, self.term = edition.get("title", TITLE), edition.get("term", "")
        self.subtitle = self.term or SUBTITLE
        self.paper = {"letter": "us-letter"}.get(edition.get("paper"), "a4")
        lessons = sorted(root.glob("notebooks/[0-9]*.ipynb"))
        if not lessons:
            raise ValueError(f"There are no lessons in {root / 'notebooks'}.")
        known = [path.stem.partition("_")[0] for path in lessons]
        wanted = {number.zfill(2) for number in numbers} or set(known)
        if missing := wanted - set(known):
            raise ValueError(f"There is no lesson {min(missing)}: choose from {', '.join(known)}.")
        folders = ["notebooks", "exercises", *["solutions"] * solutions]
        chosen = [path.name for path, number in zip(lessons, known) if number in wanted]
        paths = [root / folder / name for folder in folders for name in chosen]
        if edition and not numbers:  # with the instructor's own sets, which have no lesson
            paths += [path for path in sorted(root.glob("exercises/*.ipynb")) if path not in paths]
        paths += [root / "README.md", *sorted(root.glob("docs/*.md"))]
        pages = [read_page(root, path) for path in paths if path.exists()]
        self.pages = {page.source: page for page in pages}

    def without_absent_solutions(self, text: str) -> str:
        """A notebook's Markdown, less the sentences that point to solutions if those are not published."""
        if self.under("solutions"):
            return text
        return mentions.without_links(text, lambda target: "solutions/" in target, range(100))

    def under(self, folder: str) -> list[Page]:
        return [page for page in self.pages.values() if page.folder == folder]

    @property
    def lessons(self) -> list[Page]:
        return self.under("notebooks")

    @property
    def preface(self) -> str:
        """Without its sentences on the parts that this course lacks."""
        parts = {name for name, _, _ in self.parts()}
        paragraphs = map(mentions.sentences, PREFACE.split("\n\n"))
        kept = ([s for s in found if set(re.findall(r"Part\s+I+\b", s)) <= parts] for found in paragraphs)
        return "\n\n".join(map(" ".join, kept))

    @property
    def lone_sets(self) -> list[Page]:
        return [page for page in self.under("exercises") if not self.beside(page, "notebooks")]

    def beside(self, page: Page, folder: str) -> Page | None:
        """The notebook of the same name in another folder."""
        return self.pages.get(f"{folder}/{page.stem}.ipynb")

    def parts(self) -> Iterator[tuple[str, str, list[Page]]]:
        for first, (name, title) in PARTS.items():
            lessons = [p for p in self.lessons if max(n for n in PARTS if n <= p.number) == first]
            if lessons:
                yield name, title, lessons

    def relink(self, text: str, page: Page, route: Route, media: Path, media_address: str) -> str:
        """Send the links in `text`, from `page`, where `route` says, and copy its pictures to `media`.

        A link to a file or heading that does not exist is left as it is, for the checks to report.
        """

        def locate(target: str) -> str | None:
            path = page.destination(target)
            # A course that is handed out may have no solutions/ at all.
            return path if path.startswith("solutions") or (path and (self.root / path).exists()) else None

        def link(words: str, target: str) -> str:
            path, anchor = locate(target), prose.slug(unquote(urlsplit(target).fragment))
            to = self.pages.get(path or "")
            if to and anchor == prose.slug(to.title):
                anchor = ""
            if path is None or (to and anchor and anchor not in to.anchors):
                return f"[{words}]({target})"
            return route(words, to, path, anchor)

        def image(target: str) -> str:
            if (path := locate(target)) is None:
                return target
            name = path.replace("/", "-")
            write(media / name, (self.root / path).read_bytes())
            return f"{media_address}/{name}"

        return prose.replace_links(text, link, image)
