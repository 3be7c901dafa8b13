"""The website's explorers: from a link to a first response, and from a key press to paint beside `interact`.

This builds the site, so Quarto must be on PATH. To measure an existing one, name it in BANDIT_SITE.
"""

import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bandit_lessons as bl
from book import build, tools
from book.check_pages import serve
from book.course import Course
from tests.book.sites import ROOT, offline_chromium

from .browser import PRESSES, baselines, milliseconds
from .timing import times_faster

# Runs before the page does, and moves the first explorer's first control as soon as there is one.
FIRST_RESPONSE = """window.responded = (async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const chart = () => document.querySelector(".explorer")?.querySelector(".chart svg")?.closest(".chart");
    while (!chart()) await frame();
    const before = chart().innerHTML, control = document.querySelector(".explorer :is(input,select,button)");
    if (control.type === "range") control.value = control.value === "0" ? 1 : control.value - 1;
    if (control.matches("select")) control.selectedIndex = Number(!control.selectedIndex);
    for (const type of ["input", "change", "click"]) control.dispatchEvent(new Event(type));
    while (chart().innerHTML === before) await frame();
    await new Promise((painted) => scheduler.postTask(painted, { priority: "user-blocking" }));
    return performance.now();
})()"""
BYTES_SO_FAR = """() => ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
    .reduce((sum, file) => sum + file.transferSize, 0)"""


def _milliseconds(page: Any, slider: Any) -> float:
    """While it goes up to its last stop, down to its first, and so on."""
    start, last = int(slider.input_value()), int(slider.get_attribute("max"))
    keys = ("ArrowLeft" if (start + press) // last % 2 else "ArrowRight" for press in range(PRESSES))
    return milliseconds(page, slider.locator("xpath=ancestor::figure"), slider, keys)


def _visit(browser: Any, address: str) -> tuple[float, float, list[tuple[float, str]]]:
    """Milliseconds to the first response, megabytes once the page has loaded too, and each slider's time."""
    with browser.new_context(viewport={"width": 1300, "height": 1000}) as context:  # with an empty cache
        context.add_init_script(FIRST_RESPONSE)
        (page := context.new_page()).goto(address)
        first, size = page.evaluate("window.responded"), page.evaluate(BYTES_SO_FAR) / 1e6
        page.evaluate("document.querySelectorAll('.poll details').forEach((option) => (option.open = true))")
        page.wait_for_function(
            "[...document.querySelectorAll('.explorer')].every((e) => e.querySelector('.chart'))"
        )
        page.wait_for_timeout(500)
        sliders = (each for each in page.locator(".explorer [type=range]").all() if each.is_visible())
        times = [(_milliseconds(page, each), each.get_attribute("aria-label")) for each in sliders]
        return first, size, times


def measure() -> Iterator[bl.Table]:
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(os.environ.get("BANDIT_SITE") or Path(scratch, "site"))
        if "BANDIT_SITE" not in os.environ:
            build.build(Course(ROOT), Path(scratch))
        lessons = [p for p in sorted(site.glob("notebooks/*.html")) if b"picture explorer" in p.read_bytes()]
        with offline_chromium() as browser, serve(site) as address:
            with browser.new_page() as page:  # a browser's first page is slow to start
                page.goto(f"{address}notebooks/{lessons[0].name}")
            visits = {
                path.name.partition("_")[0]: _visit(browser, f"{address}notebooks/{path.name}")
                for path in lessons
            }
        total = sum(path.stat().st_size for path in tools.files_in(site)) / 1e6
    interact = baselines()[0]

    measures = {
        "link to first response, ms": [(first, lesson) for lesson, (first, _, _) in visits.items()],
        "fetched, uncompressed, MB": [(size, lesson) for lesson, (_, size, _) in visits.items()],
        "key press to paint, ms": [
            (time, f"{lesson}, “{label}”")
            for lesson, (_, _, times) in visits.items()
            for time, label in times
        ],
    }
    medians = [statistics.median(value for value, _ in found) for found in measures.values()]
    worst = [max(found) for found in measures.values()]
    yield bl.Table(
        {
            "on the website": [f"{name} ({len(found)})" for name, found in measures.items()],
            "median": [f"{median:,.1f}" for median in medians],
            "worst": [f"{value:,.1f}, lesson {where}" for value, where in worst],
        },
        note=f"`interact` takes {interact:.0f} ms, so the median slider is "
        f"{times_faster(interact / medians[2])} as quick, and the slowest "
        f"{times_faster(interact / worst[2][0])}. The site is {total:.0f} MB.",
    )
