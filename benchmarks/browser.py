"""From key press to paint in the real JupyterLab, beside `interact` with a new figure."""

import statistics
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import nbformat

import bandit_lessons as bl
from tests.lab import chromium, jupyterlab, run_through

from .timing import times_faster

ROOT = Path(__file__).parents[1]
PRESSES = 31  # of a slider that repaints within a frame, since the wait for that frame varies so much

SET_UP = f"""
import sys; sys.path.append({str(ROOT)!r})
import matplotlib.pyplot as plt, numpy as np
from ipywidgets import interact, IntSlider
from scipy import stats
from benchmarks.peer_loops import plain_loop
import bandit_lessons as bl
"""
# The baselines draw at matplotlib's default resolution, as other courses do.
SAME_PICTURE = """
import json
from bandit_lessons.widgets.scene import to_json
from bandit_lessons.widgets.still import draw_panel
scenes = json.loads(to_json(bl.widgets.thompson_scenes(bl.BetaThompson(), bl.casino(), horizon=100)))
@interact(step=IntSlider(0, 0, len(scenes) - 1))
def _(step):
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.5), width_ratios=scenes[step]["widths"])
    for panel, ax in zip(scenes[step]["axes"], axes):
        draw_panel(panel, ax, inches=5)
    figure.suptitle(scenes[step]["caption"]); axes[0].legend(); plt.show()
"""
THREE_CURVES = """
@interact(step=IntSlider(0, 0, 100))
def _(step):
    x = np.linspace(0, 1, 200)
    for chance in [0.2, 0.5, 0.75]:
        plt.plot(x, stats.beta.pdf(x, 1 + chance * step, 1 + (1 - chance) * step), label=str(chance))
    plt.legend(); plt.show()
"""
NEW_FIGURE_AND_LOOP = """
@interact(step=IntSlider(0, 0, 100))
def _(step):
    plt.plot(plain_loop("ε-greedy", bl.restaurants(), 120, 50).mean(axis=0)); plt.title(step); plt.show()
"""

# Resolves when the picture has next changed and the browser has painted it, timed from the key press.
WATCH = """(widget) => {
    window.painted = new Promise((resolve) => {
        let pressed;
        widget.addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true });
        const picture = () => widget.querySelector(".bandit-chart, .chart")?.innerHTML
            ?? widget.querySelector("img")?.src;
        const before = picture();
        const observer = new MutationObserver(async () => {
            if (!picture() || picture() === before) return;
            observer.disconnect();
            await widget.querySelector("img")?.decode();
            const done = () => resolve(performance.now() - pressed);
            requestAnimationFrame(() => scheduler.postTask(done, { priority: "user-blocking" }));
        });
        observer.observe(widget, { childList: true, attributes: true, subtree: true });
        setTimeout(() => (observer.disconnect(), resolve(null)), 2000);
    });
}"""
LAST_CHANGE = """(widget) => {
    window.changed = performance.now();
    widget.addEventListener("keydown", (event) => (window.pressed = event.timeStamp), { capture: true });
    const chart = widget.querySelector(".bandit-chart");
    let picture;
    new MutationObserver(() => {
        if (picture !== (picture = chart.innerHTML)) window.changed = performance.now();
    }).observe(chart, { childList: true, attributes: true, subtree: true });
}"""


def _towards_room(handle: Any, presses: int) -> Iterator[str]:
    for _ in range(presses):
        now, low, high = (float(handle.get_attribute(f"aria-value{name}")) for name in ("now", "min", "max"))
        yield "ArrowRight" if now - low < high - now else "ArrowLeft"


def milliseconds(page: Any, widget: Any, handle: Any, keys: Iterable[str]) -> float:
    """The median over these key presses. One that leaves the picture as it was is not counted."""
    handle.scroll_into_view_if_needed()
    times = []
    for count, key in enumerate(keys):
        widget.evaluate(WATCH)
        handle.press(key)
        times.append(page.evaluate("window.painted"))
        # With a fixed pause, press after press would land at the same point of the screen's 17 ms cycle.
        page.wait_for_timeout(60 + 7 * count % 17)
    return statistics.median(time for time in times if time is not None)


def lag_after_a_drag(page: Any, widget: Any, handle: Any) -> float:
    """Twenty quick moves, and then the time from the last of them to the last new picture."""
    widget.evaluate(LAST_CHANGE)
    for key in ["ArrowRight"] * 10 + ["ArrowLeft"] * 10:
        handle.press(key)
    page.wait_for_function("performance.now() - Math.max(window.changed, window.pressed) > 1200")
    return max(0.0, page.evaluate("window.changed - window.pressed"))


def _open(page: Any, server: dict[str, Any], path: str) -> list[Any]:
    page.goto(f"{server['url']}lab/workspaces/{Path(path).stem}/tree/{path}?token={server['token']}")
    run_through(page)
    page.wait_for_timeout(8000)  # the page is busy typesetting for some seconds
    return page.locator(".widget-vbox:has(> .bandit-chart), .widget-interact").all()


def _sliders(page: Any, server: dict[str, Any], lesson: Path) -> Iterator[tuple[str, str, float, float]]:
    for widget in _open(page, server, f"notebooks/{lesson.name}"):
        for slider in widget.locator(".widget-slider").all():
            if not slider.is_visible():
                continue
            handle, label = slider.locator(".noUi-handle"), slider.locator(".widget-label").inner_text()
            name = f"{lesson.stem[:2]}, “{label}”"
            time = milliseconds(
                page, widget, handle, _towards_room(handle, PRESSES if label == "step" else 5)
            )
            if label == "step":
                yield "scrubbing an animation", name, time, 0.0
            else:
                is_animation = widget.locator(".widget-play").count()
                kind = "an animation's settings" if is_animation else "other sliders"
                yield kind, name, time, lag_after_a_drag(page, widget, handle)
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


def baselines() -> list[float]:
    """Milliseconds for `interact`: with lesson 06's picture, three bare curves and a plain loop."""
    with tempfile.TemporaryDirectory() as name, jupyterlab(Path(name)) as server, chromium() as page:
        cells = list(
            map(nbformat.v4.new_code_cell, [SET_UP, SAME_PICTURE, THREE_CURVES, NEW_FIGURE_AND_LOOP])
        )
        notebook = nbformat.v4.new_notebook(
            cells=cells, metadata={"kernelspec": {"name": "python3", "display_name": ""}}
        )
        nbformat.write(notebook, Path(name, "course", "baseline.ipynb"))
        return [
            milliseconds(page, widget, widget.locator(".noUi-handle"), ["ArrowRight"] * PRESSES)
            for widget in _open(page, server, "baseline.ipynb")
        ]


def measure(lessons: str = "*") -> Iterator[bl.Table]:
    figure, bare, loop = baselines()
    with tempfile.TemporaryDirectory() as name, jupyterlab(Path(name)) as server, chromium() as page:
        page.on("dialog", lambda dialog: dialog.accept())
        found = [
            row
            for path in sorted(ROOT.glob(f"notebooks/{lessons}.ipynb"))
            for row in _sliders(page, server, path)
        ]

    rows = []
    for kind in dict.fromkeys(row[0] for row in found):
        ours = sorted((row for row in found if row[0] == kind), key=lambda row: row[2])
        baseline = figure if kind.startswith("scrubbing") else loop
        median, (_, slowest, worst, _) = statistics.median(row[2] for row in ours), ours[-1]
        rows.append(
            [
                f"{kind} ({len(ours)})",
                round(baseline),
                f"{median:.0f} ({times_faster(baseline / median)})",
                f"{worst:.0f} ({times_faster(baseline / worst)}), lesson {slowest}",
                round(max(row[3] for row in ours)),
            ]
        )
    headings = [
        "sliders",
        "baseline, ms",
        "median slider, ms",
        "slowest slider, ms",
        "longest lag after a drag, ms",
    ]
    yield bl.Table(dict(zip(headings, zip(*rows))), f"A bare figure of three curves takes {bare:.0f} ms.")
    slow = [row for row in found if row[0] == "other sliders" and row[2] > loop / 2]
    if slow:
        yield bl.Table(
            {
                "under twice the baseline's speed": [row[1] for row in slow],
                "ms": [round(row[2]) for row in slow],
            }
        )
