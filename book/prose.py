"""Find and rewrite the headings and links in Markdown, leaving code and formulas alone."""

import re
from collections import Counter
from collections.abc import Callable

_FENCED = r"^[ >]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)^[ >]*(?P=fence)"
_INLINE = r"\\.|(?P<ticks>`+)[^`](?s:.*?)(?P=ticks)|\$\$(?s:.*?)\$\$|\$(?=\S)[^$\n]*(?<=\S)\$(?!\d)"
_HEADING = re.compile(rf"{_FENCED}|^(?P<marks>#{{1,6}}) +(?P<title>.+?) *$", re.MULTILINE)
_LINK = re.compile(
    rf"{_FENCED}|{_INLINE}|(?P<image>!?)\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"\((?P<target>(?:[^\s()]|\([^\s()]*\))+)\)",
    re.MULTILINE,
)


def slug(title: str) -> str:
    """A heading's anchor as GitHub writes it. Jupyter's spelling of the anchor gives the same."""
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")


def headings(text: str) -> list[str]:
    return [found["title"] for found in _HEADING.finditer(text) if found["marks"]]


def replace_headings(text: str, new: Callable[[int, str], str]) -> str:
    return _HEADING.sub(lambda h: f"\n{new(len(h['marks']), h['title'])}\n" if h["marks"] else h[0], text)


def anchor_headings(text: str, seen: Counter[str], prefix: str = "", shift: int = 0) -> str:
    """Give each heading its anchor, numbered as GitHub does if `seen` has it, and keep it below the title."""

    def anchored(level: int, title: str) -> str:
        anchor = slug(title)
        again = f"-{seen[anchor]}" if seen[anchor] else ""
        seen[anchor] += 1
        return f'{"#" * (max(level, 2) + shift)} {title} {{id="{prefix}{anchor}{again}"}}'

    return replace_headings(text, anchored)


def split_at_heading(text: str) -> tuple[str, str, str]:
    """What comes before the first heading, its title, and what comes after. With none, all is before."""
    for found in _HEADING.finditer(text):
        if found["marks"]:
            return text[: found.start()].strip(), found["title"], text[found.end() :].strip()
    return text, "", ""


def replace_links(text: str, link: Callable[[str, str], str], image: Callable[[str], str]) -> str:
    """Put `link(its text, its target)` in each link's place, and `image(its address)` in each address's."""

    def new(found: re.Match[str]) -> str:
        if not found["target"]:
            return found[0]
        if found["image"]:
            # In a span, since Quarto would turn a lone picture's alt text into a caption.
            return f"[![{found['text']}]({image(found['target'])})]{{.illustration}}"
        return link(replace_links(found["text"], link, image), found["target"])

    return _LINK.sub(new, text)
