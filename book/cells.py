"""A notebook's cells as the few kinds of block that the products lay out."""

import ast
import base64
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from PIL import Image

from .folds import folds

_MARKERS = re.compile(r"^ *(###|<!--) (BEGIN|END) (SOLUTION|MARK SCHEME|HIDDEN TESTS).*\n?", re.MULTILINE)
_CHECKING = re.compile(r'check(\.mark)?\("\w+"\)|check\.progress\(\)|## Your progress')


@dataclass
class Prose:
    text: str
    role: str = ""  # "poll" or "argument", since Quarto adds a heading of its own to a "proof"


@dataclass
class Code:
    text: str
    routine: bool = False  # the site folds it, and the book and the slides leave it out


@dataclass
class Printed:
    text: str


@dataclass
class Shown:
    """An output that is Markdown: a table, or a policy's source."""

    text: str


@dataclass
class Figure:
    name: str
    png: bytes
    alt: str
    width: int  # as the notebook shows it, which is half its pixels
    height: int
    explorer: str = ""  # "controls" or "animation"
    scenes: Sequence[bytes] = ()  # an explorer's files, once it is recorded
    narrow: bytes = b""  # any other figure, laid out for a phone
    is_game: bool = False


Block = Prose | Code | Printed | Shown | Figure


@dataclass
class Cell:
    blocks: list[Block]
    slide_type: str = "notes"
    form: bool = False  # a blank for an answer, or its check: of no use on paper
    slide_title: str = ""
    slide_text: str = ""  # what a figure needs, on a slide, to make sense without the prose around it


def is_claim(cell: Any) -> bool:
    return "claim" in cell.metadata.get("tags", [])


def fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def convert(cell: Any, name: str) -> Cell:
    """`name` starts the names of the cell's figures."""
    tags = cell.metadata.get("tags", [])
    slide_type = cell.metadata.get("slideshow", {}).get("slide_type")
    text = _MARKERS.sub("", cell.source).strip("\n") if "nbgrader" in cell.metadata else cell.source
    is_blank = cell.metadata.get("nbgrader", {}).get("solution") and "BEGIN SOLUTION" not in cell.source
    form = bool(is_blank or _CHECKING.fullmatch(text))
    for_slide = cell.metadata.get("slide_title", ""), cell.metadata.get("slide_text", "")
    if cell.cell_type == "markdown":
        if "proof" in tags and len(folds(text)) != 1:
            raise ValueError(
                f"A cell tagged proof must hold one <details> fold, but this does not: {text[:60]}"
            )
        blocks: list[Block] = _poll(text) if "poll" in tags else [Prose(text, "argument" * ("proof" in tags))]
        return Cell(blocks, slide_type or ("slide" if "proof" in tags else "notes"), form, *for_slide)
    outputs = list(_outputs(cell, name))
    explorer = any(isinstance(output, Figure) and output.explorer for output in outputs)
    plumbing = explorer or (
        text.startswith(("bl.source(", "check.rubric(", "check.numbers(")) and _is_one_call(text)
    )
    return Cell(
        [Code(text, "hide-input" in tags or plumbing), *outputs], slide_type or "skip", form, *for_slide
    )


def _poll(text: str) -> list[Block]:
    """A heading or an introduction before the question stays outside the poll's box."""
    before, start, rest = text.partition("**Predict")
    return [Prose(before), Prose(start + rest, "poll")] if before and start else [Prose(text, "poll")]


def _is_one_call(source: str) -> bool:
    try:
        return [type(statement) for statement in ast.parse(source).body] == [ast.Expr]
    except SyntaxError:  # IPython's own syntax
        return False


def _outputs(cell: Any, name: str) -> Iterator[Block]:
    for number, output in enumerate(cell.outputs):
        data = output.get("data", {})
        if "image/png" in data:
            png, about = base64.b64decode(data["image/png"]), output.metadata.get("image/png", {})
            width, height = Image.open(io.BytesIO(png)).size
            yield Figure(
                f"{name}-{number}",
                png,
                about.get("alt", cell.metadata.get("alt", "")),
                about.get("width", width),
                about.get("height", height),
                output.metadata.get("explorer", ""),
            )
        elif "text/markdown" in data:
            yield Shown(data["text/markdown"])
        elif output.output_type == "error":
            yield Printed(f"{output.ename}: {output.evalue}")
        elif text := output.get("text", data.get("text/plain", "")).rstrip():
            yield Printed(text)
