"""From nothing to a first checked answer: by a link to the site, and by the README's install."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bandit_lessons as bl
from book import lite, tools
from book.check_pages import serve
from book.course import Course
from tests.book.sites import ROOT, offline_chromium, publish

from .timing import times_faster

SET = "exercises/00_start_here.ipynb"
REPEATS = 3
# A learner reads and types while Python starts. This one does neither.
ANSWER_AND_RUN = """async () => {
    const panel = jupyterapp.shell.currentWidget, cells = panel.content.widgets;
    await panel.sessionContext.ready;
    const check = cells.findIndex(({ model }) => model.sharedModel.source == 'check("chance_of_head_chef")');
    cells[check - 1].model.sharedModel.source = "chance_of_head_chef = 27 / 55";
    panel.content.activeCellIndex = check + 1;
    jupyterapp.commands.execute("notebook:run-all-above");
}"""


def _answer(browser: Any, address: str) -> None:
    with browser.new_context() as context:  # a new one has an empty cache
        context.set_default_timeout(600_000)
        (page := context.new_page()).goto(address)
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")
        page.evaluate(ANSWER_AND_RUN)
        page.get_by_text("✓ Correct").wait_for(state="attached")


def _by_link(browser: Any, site: str) -> float:
    start = time.perf_counter()
    _answer(browser, site + lite.address(SET))
    return time.perf_counter() - start


def _by_install(browser: Any, folder: Path) -> tuple[float, int]:
    """Seconds, and bytes installed. Python, pip and a copy of the repository are there already."""
    venv.create(folder / "python", with_pip=True)
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "course"], check=True)
    empty = {name: str(folder / name) for name in ["UV_CACHE_DIR", "PIP_CACHE_DIR", "JUPYTER_CONFIG_DIR"]}
    environment = os.environ | empty | {"UV_PYTHON": sys.executable, "JUPYTER_RUNTIME_DIR": str(folder)}
    lab = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--LabApp.expose_app_in_browser=True"]
    command = [folder / "python/bin/uv", "run", "bandit-lessons", "start", folder / "mine", "--", *lab]

    start = time.perf_counter()
    subprocess.run([folder / "python/bin/pip", "install", "--quiet", "uv"], env=environment, check=True)
    with (log := folder / "log").open("w") as output:
        server = subprocess.Popen(
            command, cwd=folder / "course", env=environment, stdout=output, stderr=output
        )
    try:
        while not (found := re.search(r"(http://127\S+?)/lab\S*(\?token=\w+)", log.read_text())):
            if server.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.1)
        _answer(browser, f"{found[1]}/lab/tree/{SET}{found[2]}")
        return time.perf_counter() - start, _size(folder / "course/.venv")
    finally:
        server.terminate()
        server.wait()


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in tools.files_in(folder))


def measure() -> Iterator[bl.Table]:
    by_link, by_install = [], []
    with tempfile.TemporaryDirectory() as scratch, offline_chromium() as browser:
        publish(Course(ROOT), site := Path(scratch, "site"))
        with serve(site) as address:
            for _ in range(REPEATS):
                by_link.append(_by_link(browser, address))
                with tempfile.TemporaryDirectory() as folder:
                    seconds, installed = _by_install(browser, Path(folder))
                by_install.append(seconds)
        sizes = [_size(site / "lite"), installed]
    yield bl.Table(
        {
            "first checked answer": ["by a link to the site", "by the README's install"],
            "seconds, each try": [", ".join(f"{s:.1f}" for s in times) for times in [by_link, by_install]],
            "MB on disk": [round(size / 1e6) for size in sizes],
        },
        note=f"At its best, the link is {times_faster(min(by_install) / min(by_link))} as quick.",
    )
