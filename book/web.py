"""What the site and the slides share: a block as Markdown that Pandoc turns into HTML."""

import io
import posixpath
from html import escape
from pathlib import Path

from PIL import Image

from .cells import Block, Code, Figure, Printed, Prose, Shown, fenced
from .course import Page
from .folds import refolded
from .tools import write

PHONE = "screen and (max-width: 520px)"


def raw(html: str) -> str:
    return fenced(html, "{=html}")


def div(markdown: str, classes: str) -> str:
    return f'::: {{class="{classes}"}}\n\n{markdown}\n\n:::'


def address(page: Page, suffix: str = ".html") -> str:
    """Where the page is, from the top of the site. Quarto would pass over one called README."""
    return ("running" if page.source == "README.md" else posixpath.splitext(page.source)[0]) + suffix


def markdown(block: Block, media: Path, media_address: str, caption: str = "") -> str:
    """A figure's files go to `media`. `caption` is the HTML to put under an explorer."""
    match block:
        case Prose():
            return div(refolded(block.text, raw), block.role) if block.role else block.text
        case Code():
            return fenced(block.text, "python")
        case Printed():
            flowing = " flowing" * ("  " not in block.text)  # sentences may wrap, and columns may not
            return raw(f'<pre class="output{flowing}">{escape(block.text)}</pre>')
        case Shown():
            return div(block.text, "output")
        case Figure():
            return raw(_figure(block, media, media_address, caption))


def _figure(figure: Figure, media: Path, media_address: str, caption: str) -> str:
    write(media / f"{figure.name}.png", figure.png)
    stem = escape(f"{media_address}/{figure.name}")
    size = f'width="{figure.width}" height="{figure.height}"'
    picture = f'<img src="{stem}.png" alt="{escape(figure.alt)}" {size} loading="lazy">'
    kind, after = "wide", ""
    if figure.narrow:
        write(media / f"{figure.name}-narrow.png", figure.narrow)
        width, height = Image.open(io.BytesIO(figure.narrow)).size
        source = (
            f'<source media="{PHONE}" srcset="{stem}-narrow.png" width="{width // 2}" height="{height // 2}">'
        )
        kind, picture = "", f"<picture>{source}{picture}</picture>"
    if figure.explorer:
        for number, script in enumerate(figure.scenes):
            write(media / figure.name / f"{number}.js", script)
        kind = f"explorer {figure.explorer.replace('controls', '')}"
        after = (
            f"<figcaption>{caption}</figcaption>" * bool(caption)
            + f'<script async src="{stem}/0.js"></script>'
        )
    return f'<figure class="picture {kind.strip()}"><a href="{stem}.png">{picture}</a>{after}</figure>'
