"""What can be wrong with the PDF."""

import ctypes
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2 as pdfium

from .debris import DEBRIS, TEX

# The margins of assets/book.typ, in millimetres, less the tails of letters and the running head.
SIDE, TOP, BOTTOM = 25.5, 13, 23


def faults(path: Path) -> Iterator[str]:
    with pdfium.PdfDocument(path) as book:
        marks = [mark for mark in book.get_toc() if mark.level <= 1]
        chapters = {mark.get_dest().get_index(): mark.get_title() for mark in marks}
        chapter = "title page"
        for index, page in enumerate(book):
            chapter = chapters.get(index, chapter)
            for fault in [*_in_margins(page), *_in_text(page), *_in_links(book, page)]:
                yield f"{path.name}, page {index + 1} ({chapter}): {fault}"


def _in_margins(page: Any) -> Iterator[str]:
    per_mm = 2
    ink = np.squeeze(page.render(scale=per_mm * 25.4 / 72, grayscale=True).to_numpy()) < 235
    side, top, bottom = (int(per_mm * mm) for mm in (SIDE, TOP, BOTTOM))
    margins = {"left": ink[:, :side], "right": ink[:, -side:], "top": ink[:top], "bottom": ink[-bottom:]}
    if crossed := [name for name, margin in margins.items() if margin.any()]:
        yield f"something runs past the margin ({', '.join(crossed)})"


def _in_text(page: Any) -> Iterator[str]:
    letters = page.get_textpage()
    text = "".join(chr(pdfium.raw.FPDFText_GetUnicode(letters, i)) for i in range(letters.count_chars()))
    for found in re.finditer(TEX, text):
        font = ctypes.create_string_buffer(200)
        pdfium.raw.FPDFText_GetFontInfo(letters, found.start(), font, len(font), None)
        if b"Mono" not in font.value:  # in code, a backslash is just a backslash
            yield f"unrendered formula: {text[found.start() :][:50].splitlines()[0]}"
            break
    for pattern, what in DEBRIS.items():
        if seen := re.search(pattern, text):
            yield f"{what}: {seen[0].strip()}"


def _in_links(book: Any, page: Any) -> Iterator[str]:
    """Typst refuses a broken link within the book. A link to a file can lead nowhere."""
    position, link = ctypes.c_int(), pdfium.raw.FPDF_LINK()
    while pdfium.raw.FPDFLink_Enumerate(page, position, link):
        address = ctypes.create_string_buffer(2000)
        pdfium.raw.FPDFAction_GetURIPath(book, pdfium.raw.FPDFLink_GetAction(link), address, len(address))
        if address.value and not address.value.startswith((b"http:", b"https:", b"mailto:")):
            yield f"broken link: {address.value.decode()}"
