"""Lay a matplotlib figure out again for a phone, so that its words stay the size that they were."""

import io
import itertools
import textwrap
from collections.abc import Iterator
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

from bandit_tools.notebooks import with_palette

WIDTHS = [3.8, 4.3]  # inches. On a screen of 360 pixels, 9-point text is then 11 or 10 pixels high.
# Inches for a note in the right margin, and for one inside the axes. Short lines may stack too high.
NOTE_WIDTHS = [(1.1, 1.9), (1.7, 2.8), (2.2, 2.8)]
DPI = 200
LETTERS_AN_INCH = 125  # of 1-point text, roughly


def _wrapped(words: str, letters: float) -> str:
    if "$" in words:  # a formula cannot be broken
        return words
    width = max(int(letters), 6)
    lines = words.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}").split("\n")
    return "\n".join(textwrap.fill(line, width, break_long_words=False) for line in lines)


def _wrap(text: Any, inches: float) -> None:
    bold = 1.13 if text.get_fontweight() == "bold" else 1
    text.set_text(_wrapped(text.get_text(), inches * LETTERS_AN_INCH / text.get_fontsize() / bold))


def _titles(ax: Any) -> list[Any]:
    titles = {ax.get_title(side) for side in ["left", "center", "right"]} - {""}
    return [
        t for t in ax.get_children() if isinstance(t, Text) and t.get_text() in titles and t not in ax.texts
    ]


def _legends(figure: Any) -> list[Any]:
    return [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]


def _stack(figure: Any) -> float:
    """Put the panels one above another, and give the height in inches that they need."""
    panels: dict[Any, list[Any]] = {}  # twin axes share a place
    for ax in figure.axes:
        if spec := ax.get_subplotspec():
            panels.setdefault((spec.rowspan.start, spec.colspan.start), []).append(ax)
    rows, height = len({row for row, _ in panels}), float(figure.get_figheight())
    if len(panels) == rows:
        return height
    columns = 2 if len(panels) > 3 and len(panels) >= 3 * rows else 1  # small multiples
    grid = figure.add_gridspec(-(-len(panels) // columns), columns)
    for number, place in enumerate(sorted(panels)):
        for ax in panels[place]:
            ax.set_subplotspec(grid[number])
        ax = panels[place][0]
        if number % columns == 0 and not ax.get_ylabel():
            sharing = [other for other in ax.get_shared_y_axes().get_siblings(ax) if other is not ax]
            ax.set_ylabel(max((other.get_ylabel() for other in sharing), default=""))
            if sharing:
                ax.tick_params(labelleft=True)
    return grid.nrows * min(max(0.85 * height / rows, 1.7), 3.2 if columns == 1 else 2)


def _gather_legends(figure: Any, width: float) -> float:
    """Move the legends beneath the panels, where they hide nothing, and give the height that this adds."""
    legends = _legends(figure)
    entries: dict[str, Any] = {}
    for legend in legends:
        entries |= {
            text.get_text(): handle for text, handle in zip(legend.get_texts(), legend.legend_handles)
        }
    # Two panels may give one colour two meanings, and a legend with a title makes sense only whole.
    if (
        not entries
        or None in entries.values()
        or any(len(each.get_texts()) < len(entries) for each in legends)
    ):
        return 0
    title = legends[0].get_title().get_text()
    for legend in legends:
        legend.remove()
    letters = width * LETTERS_AN_INCH / 9.5
    labels = [_wrapped(label, letters - 9) for label in entries]
    columns = max(1, int(letters // (max(map(len, labels)) + 8)))
    figure.legend(entries.values(), labels, loc="outside lower center", ncols=columns, title=title or None)
    return 0.21 * (-(-len(labels) // columns) + "".join(labels).count("\n") + bool(title))


def _wrap_names(axis: Any, inches: float) -> None:
    labels = [label.get_text() for label in axis.get_ticklabels()]
    wrapped = [_wrapped(label, inches * LETTERS_AN_INCH / 9) for label in labels]
    if wrapped != labels:
        axis.set_ticks(axis.get_ticklocs(), wrapped)


def _words(figure: Any) -> Iterator[Any]:
    yield from figure.texts
    for ax in figure.axes:
        yield from [*ax.texts, *_titles(ax), ax.xaxis.label, ax.yaxis.label]
        for axis in [ax.xaxis, ax.yaxis] if ax.axison else []:
            low, high = sorted(axis.get_view_interval())
            yield from (tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high)
    for legend in _legends(figure):
        yield from legend.get_texts()


def _clashes(figure: Any) -> int:
    """How many words run into others, or off the figure."""
    figure.draw_without_rendering()
    shown = [text for text in _words(figure) if text.get_visible() and text.get_text()]
    boxes = [Text.get_window_extent(text).padded(-0.02 * figure.dpi) for text in shown]
    outside = sum(box.x0 < 0 or box.x1 > figure.bbox.x1 for box in boxes)
    return outside + sum(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def png(figure: Any) -> bytes:
    """The figure, which this changes, at a phone's width. Empty if its words cannot be kept apart."""
    if figure.subfigs:
        return b""
    FigureCanvasAgg(figure)
    figure.set_layout_engine("constrained")
    allowed, width = _clashes(figure), WIDTHS[0]
    heights = {ax: ax.bbox.height / figure.dpi for ax in figure.axes}
    height = _stack(figure) + _gather_legends(figure, width)
    for text in figure.texts:
        _wrap(text, height if text.get_rotation() else width - 0.1)
        height += 0.2 * text.get_text().count("\n")
    for ax in figure.axes:
        longest = max((len(name.get_text()) for name in ax.get_yticklabels()), default=0)
        _wrap_names(ax.yaxis, 1.1 if longest <= 26 else 1.8)
        lines = [name.get_text().count("\n") + 1 for name in ax.get_yticklabels()]
        if max(lines, default=1) > 1:  # each name needs room for as many lines as the tallest
            height += max(0, 0.17 * max(lines) * len(lines) - heights[ax])
        _wrap_names(ax.xaxis, 0.8 * width / max(1, len(ax.get_xticks())))
    notes = [(t, t.get_text(), t.get_window_extent().x1 > ax.bbox.x1) for ax in figure.axes for t in ax.texts]

    def wrap_notes(in_margin: float, inside: float) -> None:
        for note, words, is_in_margin in notes:
            note.set_text(words)
            _wrap(note, in_margin if is_in_margin else inside)

    wrap_notes(*NOTE_WIDTHS[0])
    # Titles start where their axes do, which is known only once the rest is laid out.
    titles = [(ax, title, title.get_text()) for ax in figure.axes for title in [*_titles(ax), ax.xaxis.label]]
    for _, title, _ in titles:
        _wrap(title, 1.5)
    figure.set_size_inches(width, height + len(titles))
    figure.draw_without_rendering()
    for ax, title, words in titles:
        title.set_text(words)
        frame = ax.get_position(original=True)
        is_flush = title.get_horizontalalignment() == "left" and frame.width > 0.4 and frame.x0 < 0.5
        _wrap(title, (1 - frame.x0 if is_flush else frame.width) * width)
        height += 0.19 * title.get_text().count("\n")

    for width, limits in itertools.product(WIDTHS, NOTE_WIDTHS):
        wrap_notes(*limits)
        figure.set_size_inches(width, height)
        if _clashes(figure) <= allowed:
            figure.savefig(drawn := io.BytesIO(), format="png", dpi=DPI, pil_kwargs={"compress_level": 0})
            with_palette(Image.open(drawn)).save(saved := io.BytesIO(), "png")
            return saved.getvalue()
    return b""
