"""Finding, finishing and labelling the axes that a figure is drawn on."""

import re
from typing import Any

import numpy as np


def axes_or_new(ax: Any, height: float = 3.4) -> Any:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(7.2, height), layout="constrained")[1]


def finished(ax: Any, settings: dict[str, Any], **defaults: Any) -> Any:
    ax.set(**(defaults | settings))
    return ax


def as_text(ax: Any, name: str) -> str:
    """`name`, with its prices safe from matplotlib, which takes "$5 off $50" for a formula."""
    return re.sub(r"\$(?=\d)", r"\\$", name) if hasattr(ax, "figure") else name


def label_lines(ax: Any) -> None:
    """Write each labelled line's name at its right-hand end, in place of a legend.

    Call it last, once the limits and scales are settled. In an explorer it gives a legend.
    """
    if not hasattr(ax, "figure"):
        ax.legend()
        return
    lines = [line for line in ax.get_lines() if not line.get_label().startswith("_")]
    ax.autoscale_view()
    ends = []
    for line in lines:
        points = (line.get_transform() - ax.transAxes).transform(line.get_xydata())
        points = points[np.isfinite(points).all(axis=1) & (points[:, 0] <= 1.001)]
        ends.append(np.clip(points[-1, 1], 0, 1) if len(points) else 0.0)
    line_height = 13 / (ax.get_position().height * ax.figure.bbox.height * 72 / ax.figure.dpi)
    # Move the heights apart until neighbours are a line apart, and keep them below the top.
    steps = line_height * np.arange(len(ends))
    heights = np.minimum(np.maximum.accumulate(np.sort(ends) - steps), 1 - steps.max(initial=0)) + steps
    words = {"xycoords": "axes fraction", "va": "center", "fontsize": 9.5, "annotation_clip": False}
    leader = {"arrowstyle": "-", "linewidth": 0.6, "relpos": (0, 0.5), "shrinkA": 0, "shrinkB": 1}
    for index, height in zip(np.argsort(ends), heights):
        name, color = lines[index].get_label(), {"color": lines[index].get_color()}
        ax.annotate(name, (1, ends[index]), (1.03, height), arrowprops=leader | color, **words, **color)
