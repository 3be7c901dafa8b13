"""A scene as a PNG, for wherever there is no kernel."""

import base64
import io
import textwrap
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ..plots.axes import as_text
from ..plots.style import STYLE_FILE

WIDTH = 8.0  # inches
DPI = 180


def still(scene: dict[str, Any]) -> tuple[str, dict[str, int]]:
    """For one of `to_json`'s scenes, the PNG in base64 and the size to show it at: half, to be sharp."""
    caption, widths = textwrap.wrap(scene["caption"], 105), scene["widths"]
    height = scene["height"] / 90 + 0.4 + 0.2 * len(caption)
    entries: dict[str, Any] = {}
    with matplotlib.style.context(["default", STYLE_FILE]):
        figure = Figure(figsize=(WIDTH, height))
        (row,) = figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)
        for panel, ax, width in zip(scene["axes"], row, widths):
            draw_panel(panel, ax, WIDTH * width / sum(widths))
            if panel["settings"].get("legend"):
                entries |= {
                    as_text(ax, label): handle for handle, label in zip(*ax.get_legend_handles_labels())
                }
        if entries:
            columns = max(1, 100 // (max(map(len, entries)) + 8))
            figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
        if caption:
            figure.suptitle("\n".join(caption), x=0.01, ha="left", size=10, weight="normal", parse_math=False)
        figure.savefig(png := io.BytesIO(), format="png", dpi=DPI)
    size = {"width": round(WIDTH * DPI / 2), "height": round(height * DPI / 2)}
    return base64.b64encode(png.getvalue()).decode(), size


def draw_panel(panel: dict[str, Any], ax: Any, inches: float) -> None:
    for mark in panel["marks"]:
        style = {name: value for name, value in mark.items() if name != "clip_on"}
        x, y = (np.frombuffer(base64.b64decode(style.pop(axis)), "<f4") for axis in "xy")
        kind, across = style.pop("kind"), style.pop("across", None)
        if across:
            (ax.axhline if across == "x" else ax.axvline)((y if across == "x" else x)[0], **style)
        elif kind == "line":
            ax.plot(x, y, clip_on=style["linestyle"] != "none", in_layout=False, **style)
        elif kind == "text":
            words = _shortened(style.pop("s"), int(125 * inches / style["fontsize"]))
            ax.text(x[0], y[0], words, parse_math=False, **style)
        else:
            _fill(ax, x, y, {"linewidth": 0} | style)
    settings = {name: value for name, value in panel["settings"].items() if name != "legend"}
    ax.set(xscale=settings.pop("xscale", "linear"), yscale=settings.pop("yscale", "linear"))
    for name, axis in [("xticks", ax.xaxis), ("yticks", ax.yaxis)]:
        if (pairs := settings.pop(name, None)) is not None:
            labels = [_shortened(label, int(7 * inches)) for _, label in pairs]
            axis.set_ticks([at for at, _ in pairs], labels, parse_math=False)
            axis.set_ticks([], minor=True)
    ax.set(**settings | {"title": textwrap.fill(settings.get("title", ""), max(8, int(10 * inches - 3)))})


def _shortened(text: str, room: int) -> str:
    """The middle goes, since a label often ends in its number."""
    return text if len(text) <= room else f"{text[: room // 2]}…{text[len(text) - room // 2 :]}"


def _fill(ax: Any, x: Any, y: Any, style: dict[str, Any]) -> None:
    """Fill each run of points between NaNs."""
    present = np.isfinite(x) & np.isfinite(y)
    if present.any():
        starts = present & ~np.concatenate([[False], present[:-1]])
        codes = np.where(starts, Path.MOVETO, Path.LINETO)[present]
        ax.add_patch(PathPatch(Path(np.column_stack([x, y])[present], codes), **style))
