"""Quarto's search index holds each formula as its LaTeX, which a result would show."""

import html
import json
import re
from pathlib import Path

from . import tools

_FORMULA = re.compile(r'<span class="math (?:inline|display)">(.*?)</span>', re.DOTALL)
_IN_CODE = r"\$[^$\n]*(?:\\[A-Za-z]|[_^]\{)[^$\n]*\$"  # such as a figure's label
_SEPARATOR = "\n\nNEXTFORMULA\n\n"
_SMALL = {
    "_": dict(zip("0123456789+−=aehijklmnoprstuvx,", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,")),
    "^": dict(zip("0123456789+−abcdeijkmnstxT⊤*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵃᵇᶜᵈᵉⁱʲᵏᵐⁿˢᵗˣᵀᵀ*")),
}


def _small(script: re.Match[str]) -> str:
    """Pandoc's x_(i) as xᵢ, if Unicode has the letters."""
    letters, small = "".join(script[2].split()), _SMALL[script[1]]
    return "".join(map(small.__getitem__, letters)) if set(letters) <= small.keys() else script[0]


def in_plain_text(formulas: list[str]) -> list[str]:
    """Each formula in ordinary characters, or as an ellipsis if they cannot show it."""
    markdown = _SEPARATOR.join(f"${' '.join(formula.split())}$" for formula in formulas)
    plain = [" ".join(text.split()) for text in tools.pandoc(markdown, "plain").split(_SEPARATOR.strip())]
    plain = [re.sub(r"([_^])\(([^()]*)\)", _small, text) for text in plain]
    return ["…" if re.search(r"[\\$_^]", text) else text for text in plain]


def _formulas(page: Path) -> list[str]:
    """Those that do not read as plain text already, longest first."""
    found = {
        " ".join(html.unescape(tex).split()) for tex in _FORMULA.findall(page.read_text(encoding="utf-8"))
    }
    return sorted((tex for tex in found if re.search(r"[\\{^_]", tex)), key=len, reverse=True)


def _pattern(formula: str) -> str:
    """The index may break a formula's lines anywhere, but none starts or ends inside a word."""
    loose = r"\s+".join(map(re.escape, formula.split()))
    return r"\b" * formula[0].isalnum() + loose + r"\b" * formula.isidentifier()


def tidy_index(site: Path) -> None:
    entries = json.loads((site / "search.json").read_bytes())
    pages = [entry["href"].partition("#")[0] for entry in entries]
    formulas = {page: _formulas(site / page) for page in set(pages)}
    patterns = {page: re.compile("|".join([_IN_CODE, *map(_pattern, own)])) for page, own in formulas.items()}
    every = sorted({tex for own in formulas.values() for tex in own})
    plain = dict(zip(every, in_plain_text(every)))
    for entry, page in zip(entries, pages):
        for part in ["title", "section", "text"]:
            words = html.unescape(entry[part])
            words = patterns[page].sub(lambda tex: plain.get(" ".join(tex[0].split()), "…"), words)
            entry[part] = html.escape(words, quote=False)
    tools.write(site / "search.json", json.dumps(entries, ensure_ascii=False))
