"""Predictions and proofs, which a notebook folds with <details>, unfolded for the slides and for paper."""

import re
from collections.abc import Callable, Iterator

_FOLD = re.compile(r"<details>\s*<summary>(.*?)</summary>(.*?)</details>", re.DOTALL)
_STEP = re.compile(r"\*([^*\n]+?)[.:]\*\s")
LINES_A_SLIDE, LETTERS_A_LINE = 15, 85


def folds(text: str) -> list[tuple[str, str]]:
    """Each fold's label and what it hides."""
    return [(re.sub(r"</?b>", "", label).strip(), body.strip()) for label, body in _FOLD.findall(text)]


def question(poll: str) -> str:
    """A poll with its options as a numbered list, and no answers."""
    return "\n".join([_FOLD.sub("", poll).strip(), "", *(label for label, _ in folds(poll))]).strip()


def answers(poll: str) -> str:
    """What a poll says to each option, as a list with the same numbers."""
    return "\n".join(f"{n}. {' '.join(reply.split())}" for n, (_, reply) in enumerate(folds(poll), 1))


def refolded(text: str, html: Callable[[str], str]) -> str:
    """The folds with their tags passed through `html`, so that Pandoc reads only the words as Markdown."""

    def fold(found: re.Match[str]) -> str:
        label = re.sub(r"^(\d+)\.", r"\1\\.", found[1])
        parts = [html("<details><summary>"), label, html("</summary>"), found[2].strip(), html("</details>")]
        return "\n\n".join(["", *parts, ""])

    return _FOLD.sub(fold, text)


def unfolded(text: str) -> str:
    return _FOLD.sub(lambda found: "**{}.** {}".format(*folds(found[0])[0]), text)


def steps(proof: str) -> Iterator[tuple[str, list[str]]]:
    """A folded proof as slides, each with a title and the paragraphs to reveal one by one.

    A paragraph that opens with words in italics starts a new slide, under those words.
    """
    ((title, body),) = folds(proof)
    shown: list[str] = []
    for paragraph in _paragraphs(body):
        step = _STEP.match(paragraph)
        if shown and (step or sum(map(_lines, [*shown, paragraph])) > LINES_A_SLIDE):
            yield title, shown
            shown = []
        if step:
            title, paragraph = step[1], paragraph[step.end() :]
        shown.append(paragraph)
    yield title, shown


def _paragraphs(text: str) -> list[str]:
    """A displayed formula or a list stays with the words that lead into it."""
    return re.split(r"\n{2,}(?!\$\$|[-*] |\d+\. |\n)", text)


def _lines(paragraph: str) -> float:
    """Roughly how many lines of a slide it fills."""
    pieces = paragraph.split("$$")
    words = re.sub(r"\\[A-Za-z]+|[${}_^]", "", " ".join(pieces[::2]))
    formulas = sum(
        0.6 + (1.3 + ("frac" in tex or "sum" in tex)) * (1 + tex.count(r"\\")) for tex in pieces[1::2]
    )
    return 1 + len(words) / LETTERS_A_LINE + formulas
