"""Quarto's themes hold all of Bootstrap, twice: over a megabyte that a page must load before it shows."""

import re
from pathlib import Path

from fontTools import subset

from . import tools

_RULE = re.compile(r"(?<=[{}])(\s*\.[^{}@;/]*)\{[^{}]*\}")  # one whose first selector starts with a class
_PUT_TOGETHER_BY_SCRIPTS = ("aa-", "bs-", "quarto-", "search-", "sidebar-", "toc-", "headroom")


def pruned(sheet: str, words: set[str]) -> str:
    """Without the rules whose every selector needs a class that is not among `words`."""

    def can_apply(selector: str) -> bool:
        # What follows a bracket, as in :not(.a) or [href$=".b"], need not be present.
        classes = re.findall(r"\.([\w-]+)", re.split(r"[(\[]", selector)[0])
        return all(name in words or name.startswith(_PUT_TOGETHER_BY_SCRIPTS) for name in classes)

    return _RULE.sub(lambda rule: rule[0] if any(map(can_apply, rule[1].split(","))) else "", sheet)


def prune(site: Path) -> None:
    files = [*site.rglob("*.html"), *site.glob("site_libs/**/*.js"), *site.glob("assets/*.js")]
    words = {word for path in files for word in re.findall(r"[\w-]+", path.read_text(encoding="utf-8"))}
    for sheet in site.glob("site_libs/bootstrap/*.css"):
        tools.write(sheet, pruned(sheet.read_text(encoding="utf-8"), words))
    for sheet in site.glob("site_libs/bootstrap/*icons.css"):
        icons = re.findall(r'content: *"\\(\w+)"', sheet.read_text(encoding="utf-8"))
        font = str(sheet.with_suffix(".woff"))
        subset.main([font, f"--unicodes={','.join(icons)}", "--flavor=woff", f"--output-file={font}"])
