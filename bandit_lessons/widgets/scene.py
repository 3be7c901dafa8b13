"""A picture as plain data, built with a small part of matplotlib's Axes interface.

A new matplotlib figure takes a quarter of a second to paint. A scene takes about a millisecond to
build, and the browser draws it directly.
"""

import base64
import functools
import json
from collections.abc import Callable, Iterable, Sequence, Set
from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from numpy.typing import ArrayLike

from ..plots.style import ARM_COLORS, INK

_SETTINGS = {"title", "xlabel", "ylabel", "xlim", "ylim", "xscale", "yscale", "aspect"}
_STYLES = {"color", "alpha", "label", "linewidth", "clip_on"}
_LINE: dict[str, Any] = {"linestyle": "-", "linewidth": 1.8, "marker": None, "markersize": 5, "markevery": 1}
_TEXT = {"color": INK, "ha": "left", "va": "baseline", "fontsize": 9.5, "fontweight": "normal"}
_hex = functools.cache(to_hex)


def _known(given: dict[str, Any], known: Set[str]) -> dict[str, Any]:
    if unknown := given.keys() - known:
        raise TypeError(f"An explorer's axes cannot set {min(unknown)}: only {', '.join(sorted(known))}.")
    return given


def _floats(*arrays: ArrayLike) -> Sequence[Any]:
    floats = [np.array(array, dtype=np.float32, ndmin=1) for array in arrays]
    return floats if len({array.shape for array in floats}) == 1 else np.broadcast_arrays(*floats)


def _pieces(*columns: ArrayLike) -> Any:
    """One piece of a path for each row of the columns, with NaN between the pieces."""
    rows = np.full((np.broadcast(*columns).size, len(columns) + 1), np.nan, dtype=np.float32)
    for place, column in enumerate(columns):
        rows[:, place] = column
    return rows.ravel()


class Panel:
    """One pair of axes in a scene. The methods and their arguments mean what they do in matplotlib.

    One thing differs: `xlim` and `ylim` are the least that is shown, and widen to hold whatever is drawn.
    Only a line or a fill drawn with `clip_on=True` may run off the chart.
    """

    def __init__(self) -> None:
        self.marks: list[dict[str, Any]] = []
        self.settings: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        setting = name.removeprefix("set_")
        fix = (
            f"use ax.set({setting}=...)" if setting in _SETTINGS else "docs/reference.md lists what they have"
        )
        raise AttributeError(f"An explorer's axes have no {name}: {fix}.")

    def _add(self, kind: str, x: ArrayLike, y: ArrayLike, color: Any = None, **style: Any) -> None:
        if color is None:
            color = ARM_COLORS[sum(mark["kind"] == kind for mark in self.marks) % len(ARM_COLORS)]
        xs, ys = _floats(x, y)
        given = {name: value for name, value in style.items() if value is not None}
        self.marks.append({"kind": kind, "x": xs, "y": ys, "color": _hex(color), **given})

    def plot(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        style = _LINE | _known(style, _STYLES | _LINE.keys())
        if not style["marker"]:
            style |= {"markevery": None, "markersize": None}
        elif not isinstance(style["markevery"], list):
            style["markevery"] = list(range(0, np.size(x), style["markevery"]))
        self._add("line", x, y, **style)

    def scatter(self, x: ArrayLike, y: ArrayLike, s: float = 25, marker: str = "o", **style: Any) -> None:
        self.plot(x, y, linestyle="none", marker=marker, markersize=float(s) ** 0.5, **style)

    def fill(self, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
        self._add("fill", x, y, **_known(style, _STYLES))

    def fill_between(self, x: ArrayLike, y1: ArrayLike, y2: ArrayLike = 0, **style: Any) -> None:
        xs, upper, lower = _floats(x, y1, y2)
        back = [-1, 0] if np.ndim(y2) == 0 else slice(None, None, -1)
        self.fill(np.concatenate([xs, xs[back]]), np.concatenate([upper, lower[back]]), **style)

    def bar(self, x: ArrayLike, height: ArrayLike, width: Any = 0.8, bottom: Any = 0, **style: Any) -> None:
        if np.asarray(x).dtype.kind in "OU":
            raise TypeError(
                "An explorer's bars stand at numbers: name those with ax.set_xticks or set_yticks."
            )
        left, right, top = np.subtract(x, width / 2), np.add(x, width / 2), np.add(bottom, height)
        heights = _pieces(*_floats(bottom, top, top, bottom, x)[:4])
        self.fill(_pieces(left, left, right, right), heights, **style)

    def barh(self, y: ArrayLike, width: ArrayLike, height: Any = 0.8, left: Any = 0, **style: Any) -> None:
        self.bar(y, width, height, left, **style)
        mark = self.marks[-1]
        mark["x"], mark["y"] = mark["y"], mark["x"]

    def vlines(self, x: ArrayLike, ymin: ArrayLike, ymax: ArrayLike, **style: Any) -> None:
        x, ymin, ymax = _floats(x, ymin, ymax)
        self.plot(_pieces(x, x), _pieces(ymin, ymax), **style)

    def hlines(self, y: ArrayLike, xmin: ArrayLike, xmax: ArrayLike, **style: Any) -> None:
        y, xmin, xmax = _floats(y, xmin, xmax)
        self.plot(_pieces(xmin, xmax), _pieces(y, y), **style)

    def axhline(self, y: float, **style: Any) -> None:
        self.plot([0, 1], [y, y], **style)
        self.marks[-1]["across"] = "x"

    def axvline(self, x: float, **style: Any) -> None:
        self.plot([x, x], [0, 1], **style)
        self.marks[-1]["across"] = "y"

    def errorbar(self, x: ArrayLike, y: ArrayLike, yerr: Any = None, xerr: Any = None, **style: Any) -> None:
        bars = {"color": style.pop("color", INK), "linewidth": style.pop("linewidth", 1.8)}
        capsize = style.pop("capsize", 0)
        directions: list[Any] = [(yerr, y, x, self.vlines, "_"), (xerr, x, y, self.hlines, "|")]
        for error, along, across, draw, cap in directions:
            if error is not None:
                below, above = error if np.ndim(error) == 2 else (error, error)
                draw(across, np.subtract(along, below), np.add(along, above), **bars)
                self.marks[-1] |= {"marker": cap, "markersize": 2 * capsize} if capsize else {}
        self.plot(x, y, **bars, **style)

    def text(self, x: float, y: float, s: str, **style: Any) -> None:
        self._add("text", x, y, s=str(s), **_TEXT | _known(style, _TEXT.keys()))

    def legend(self, **placement: Any) -> None:
        """Show the labelled marks in a row below the panels, wherever matplotlib would have put them."""
        self.settings["legend"] = True

    def set_xticks(self, ticks: Any, labels: Any = None) -> None:
        self.settings["xticks"] = _ticks(ticks, labels)

    def set_yticks(self, ticks: Any, labels: Any = None) -> None:
        self.settings["yticks"] = _ticks(ticks, labels)

    def set(self, **settings: Any) -> None:
        self.settings |= _known(settings, _SETTINGS)

    def limits(self, axis: str) -> tuple[float, float]:
        """The two ends of the "x" or "y" axis, as it will be drawn."""
        asked = np.array(self.settings.get(axis + "lim", (None, None)), dtype=float)  # None becomes NaN
        marks = [mark for mark in self.marks if mark.get("across") != axis]
        if np.isfinite(asked).all():
            marks = [mark for mark in marks if "marker" in mark or not mark.get("clip_on")]
        values = np.concatenate([asked, *(mark[axis] for mark in marks)])
        is_log = self.settings.get(axis + "scale") == "log"
        if is_log:
            values = np.log10(np.where(values > 0, values, np.nan))
        order = -1 if asked[0] > asked[1] else 1
        ends, values = values[:2][::order], values[np.isfinite(values)]
        needed = np.array([values.min(), values.max()] if len(values) else [0, 1])
        # The margin grows with the overshoot, so that an axis never jumps while a slider is dragged.
        margin = np.fmin(np.abs(needed - ends), 0.05 * np.ptp(needed)) if np.ptp(needed) else 0.5
        ends = (needed + np.array([-1, 1]) * margin)[::order]
        return tuple((10**ends if is_log else ends).tolist())


def _ticks(ticks: Any, labels: Any) -> list[tuple[float, str]]:
    names = [f"{tick:,g}" for tick in ticks] if labels is None else labels
    return [(float(tick), str(name)) for tick, name in zip(ticks, names, strict=True)]


class Scene:
    """Panels side by side with a caption above. `panels` is their number, or their relative widths.

    >>> scene = Scene(caption="The marker is past the limit, which gives way.")
    >>> scene.axes[0].scatter(1, 20)
    >>> scene.axes[0].set(ylim=(0, 10))
    >>> scene.axes[0].limits("y")
    (0.0, 21.0)
    """

    def __init__(self, panels: int | Sequence[float] = 1, caption: str = "", height: int = 280) -> None:
        self.widths = [1.0] * panels if isinstance(panels, int) else list(panels)
        self.axes = [Panel() for _ in self.widths]
        self.caption, self.height = caption, height


class Film(Sequence[Scene]):
    """The scenes `draw(0)`, `draw(1)` and so on, each drawn only when it is asked for."""

    def __init__(self, draw: Callable[[int], Scene], length: int) -> None:
        self.draw, self.length = draw, length

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: Any) -> Any:
        return self.draw(range(self.length)[index])


def to_json(scenes: Iterable[Scene]) -> str:
    """The scenes as chart.js and still.py read them, with each array as base64 of its 32-bit floats."""

    def plain(value: Any) -> Any:
        if isinstance(value, Panel):
            limits = {"xlim": value.limits("x"), "ylim": value.limits("y")}
            return {"marks": value.marks, "settings": value.settings | limits}
        if isinstance(value, np.ndarray) and value.dtype == np.float32:
            return base64.b64encode(value.astype("<f4").tobytes()).decode()
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else vars(value)

    return json.dumps(list(scenes), default=plain, separators=(",", ":"), allow_nan=False)
