"""Markdown and formulas as JupyterLab shows them, in HTML that runs, links to and fetches nothing.

As in JupyterLab, formulas are lifted out before the Markdown is read, so that it cannot break them up.
"""

from __future__ import annotations

import html
import re
import uuid
from collections.abc import Sequence
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from .formulas import Formula, typeset

PICTURE = re.compile(r"data:image/(?:png|jpe?g|gif|webp);base64,[A-Za-z0-9+/=]+")

_WITHIN_PARAGRAPH = r"(?:(?!\n[ \t]*\n)(?:\\.|[^\\]))"
_FORMULA = re.compile(
    r"^[ ]{0,3}(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ ]{0,3}(?P=fence)|\Z)"  # code, which is skipped
    rf"|(?<!`)(?P<ticks>`+)(?!`)(?:(?!\n[ \t]*\n).)+?(?<!`)(?P=ticks)(?!`)"
    rf"|\$\$(?P<block>{_WITHIN_PARAGRAPH}{{1,8000}}?)\$\$"
    rf"|\\\\\[(?P<brackets>{_WITHIN_PARAGRAPH}{{1,8000}}?)\\\\\]"
    rf"|(?P<environment>\\begin(?P<name>\{{[a-zA-Z]+\*?\}}){_WITHIN_PARAGRAPH}{{0,8000}}?\\end(?P=name))"
    rf"|\$(?P<inline>(?>\\text\{{[^{{}}]*+\}}|{_WITHIN_PARAGRAPH})+?)\$"
    rf"|\\\\\((?P<parentheses>{_WITHIN_PARAGRAPH}{{1,8000}}?)\\\\\)"
    r"|\\[\\$`]",
    re.DOTALL | re.MULTILINE,
)

_TAGS = {"p", "br", "hr", "b", "i", "u", "s", "em", "strong", "sub", "sup", "code", "pre", "blockquote"}
_TAGS |= {"ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "div", "span", "center", "font"}
_TAGS |= {"img", *(f"h{level}" for level in range(1, 7))}


def fenced(code: str) -> str:
    """`code` as a block of Markdown inside which nothing is markup."""
    fence = "~" * max([4, *(len(run) + 1 for run in re.findall("~+", code))])
    return f"{fence}\n{code}\n{fence}"


def _markdown(tags: bool) -> MarkdownIt:
    def only_formatting(_: Any, tokens: Any, index: int, *__: Any) -> str:
        """Any other tag, and any comment, is shown as typed, so that no writing is hidden."""
        return re.sub(rf"(?i)<(?!/?({'|'.join(_TAGS)})(\s+\w+=[^<>]*|\s*/?)>)", "&lt;", tokens[index].content)

    def address(_: Any, tokens: Any, index: int, *__: Any) -> str:
        opening = next(token for token in reversed(tokens[:index]) if token.type == "link_open")
        return "" if opening.markup == "autolink" else f" ({html.escape(opening.attrs['href'])})"

    markdown = MarkdownIt("commonmark", {"html": tags}).enable(["table", "strikethrough"])
    for kind in ["html_inline", "html_block"]:
        markdown.add_render_rule(kind, only_formatting)
    markdown.add_render_rule("link_close", address)
    return markdown


_MARKDOWN = {tags: _markdown(tags) for tags in (False, True)}
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)


def python(code: str) -> Markup:
    """`code` as HTML, with its keywords, strings and comments coloured."""
    return Markup(f'<pre class="python"><code>{highlight(code, _LEXER, _FORMATTER).rstrip()}</code></pre>')


def prose(
    text: str, pictures: Sequence[str] = (), *, tags: bool = False, macros: str = "", mathml: bool = True
) -> Markup:
    """`text` as HTML. `pictures` are its attachments, and `tags` lets it use HTML's formatting tags.

    Formulas may use the commands that the Markdown in `macros` defines. Without `mathml` they stay LaTeX,
    in a `<tex>` element, for Jupyter to set.

    >>> prose("So **$x$** <script>")
    Markup('<p>So <strong><math><mi>x</mi></math></strong> &lt;script&gt;</p>\\n')
    """
    if not text and not pictures:
        return Markup()
    key, unshown = uuid.uuid4().hex, dict(enumerate(pictures))
    typed, formulas = list[str](), list[Formula]()

    def lift(found: re.Match[str]) -> str:
        block = found["block"] or found["brackets"] or found["environment"]
        if not (latex := block or found["inline"] or found["parentheses"]):
            return found[0]
        typed.append(html.escape(found[0]))
        formulas.append((latex, bool(block)))
        return f"{key}x{len(formulas) - 1}x"

    def picture(found: re.Match[str]) -> str:
        source = html.unescape(found[1] or "")
        if (number := re.fullmatch(r"attachment:(\d{1,6})", source)) and int(number[1]) < len(pictures):
            source = pictures[int(number[1])]
            unshown.pop(int(number[1]), None)
        elif source.startswith("attachment:") and pictures:
            return ""  # it is shown at the end
        return _image(source)

    _FORMULA.sub(lift, macros)
    page = _MARKDOWN[tags].render(_FORMULA.sub(lift, text))
    attributes = {"img": {"src"}, "ol": {"start"}}
    page = nh3.clean(
        page, tags=_TAGS, attributes=attributes, url_schemes={"data", "attachment", "http", "https"}
    )
    page = re.sub(r'<img(?: src="([^"]*)")?>', picture, page) + "".join(map(_image, unshown.values()))
    # A formula in a block of code or inside a tag was never one, and goes back as it was typed.
    parts = re.split(r"(<code\b.*?</code>|<[^>]*>)", page, flags=re.DOTALL)
    shown = typeset(formulas) if mathml else [f"<tex>{latex}</tex>" for latex in typed]
    parts[::2] = [re.sub(rf"{key}x(\d+)x", lambda found: shown[int(found[1])], part) for part in parts[::2]]
    return Markup(re.sub(rf"{key}x(\d+)x", lambda found: typed[int(found[1])], "".join(parts)))


def _image(source: str) -> str:
    if PICTURE.fullmatch(source):
        return f'<img src="{source}" alt="A picture in the answer">'
    return f"<em>[a picture that is not in the notebook: {html.escape(source[:200])}]</em>"
