"""Run a lesson to record what a saved notebook lacks: its explorers' scenes, and its figures for a phone."""

import contextlib
import functools
import shutil
import sys
import tempfile
import time
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib.figure
import nbformat
from IPython.core.getipython import get_ipython
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

import bandit_lessons
from bandit_lessons.widgets import Explorer
from bandit_lessons.widgets.game import DinnerGame
from bandit_tools.notebooks import execute

from . import cache, grids, narrow, scenes, tools
from .cells import Figure, is_claim
from .course import Page

SECONDS = 12.0  # of processor time for a lesson's explorers
MAX_SECONDS = 300  # well within the time that a cell is allowed
BYTES = 6_000_000  # for their files
KEPT_IN_CACHE = 4  # recordings of one lesson


def listen(folder: str, explorers: int, seconds: float, for_phones: bool) -> None:
    """Run in the lesson's kernel. What a cell displays goes to `folder/cell/kind/number`.

    An explorer is recorded at once, since later cells may change the variables that it uses.
    """
    shell: Any = get_ipython()
    shown: Counter[Path] = Counter()
    cell, room = 0, float(BYTES)

    def count_cell(_: Any) -> None:
        nonlocal cell
        cell += 1

    def place(kind: str) -> Path:
        shown[parent := Path(folder, str(cell), kind)] += 1
        return parent / str(shown[parent])

    def record_explorer(explorer: Explorer) -> None:
        nonlocal explorers, seconds, room
        # More than an even share, since most explorers leave some of theirs to the next.
        share, start = 1.5 / (max(explorers, 1) + 0.5), time.process_time()
        files = scenes.files(*grids.record(explorer, share * seconds, share * room))
        target = place("explorer")
        for number, script in enumerate(files):
            tools.write(target / str(number), script)
        if isinstance(explorer, DinnerGame):
            tools.write(target.with_suffix(".game"), "")
        explorers, room = explorers - 1, room - sum(map(len, files))
        seconds -= time.process_time() - start

    def record_figure(figure: matplotlib.figure.Figure) -> None:
        if for_phones:
            with contextlib.suppress(Exception):  # the saved figure will do, and the build says so
                tools.write(place("figure"), narrow.png(figure))

    shell.events.register("pre_run_cell", count_cell)
    shell.display_formatter.ipython_display_formatter.for_type(Explorer, record_explorer)
    shell.display_formatter.ipython_display_formatter.for_type(matplotlib.figure.Figure, record_figure)


def _run(
    lesson: Page, root: Path, sources: list[str], needed: int, options: tuple[Any, ...], to: Path
) -> None:
    """The first `needed` cells must run. A failure after those costs only a figure's layout for phones."""
    print(f"Recording {lesson.source}", flush=True)
    start = (
        f"__import__('sys').path.append({str(Path(__file__).parents[1])!r})\n"
        f"__import__('importlib').import_module({__name__!r}).listen{(str(to), *options)!r}"
    )
    cells = [nbformat.v4.new_code_cell(source) for source in [start, *sources]]
    for cell in cells[1 + needed :]:
        cell.metadata["tags"] = ["raises-exception"]
    # A lesson may read the files beside it, and write others, so it runs in a copy of its folder.
    with tempfile.TemporaryDirectory() as scratch:
        try:
            copy = shutil.copytree(root / lesson.folder, Path(scratch, lesson.folder))
            execute(nbformat.v4.new_notebook(cells=cells), copy)
        except CellExecutionError:
            pass  # if it came while something was being displayed, only the cell's output says what it was
        except (CellTimeoutError, DeadKernelError) as error:
            raise ValueError(f"{lesson.source} stopped: {error}") from None
    for output in (output for cell in cells[: 1 + needed] for output in cell.outputs):
        if output.output_type == "error":
            raise ValueError(f"{lesson.source} stopped with {output.ename}: {output.evalue}")


@functools.cache
def _software() -> list[str]:
    """All that a recording depends on, besides the lesson and the files beside it."""
    ours = [Path(str(module.__file__)) for module in (sys.modules[__name__], grids, narrow, scenes)]
    ours += tools.files_in(Path(bandit_lessons.__file__).parent)
    return [tools.digest(path.read_bytes()) for path in ours] + [
        *map(version, ["numpy", "scipy", "matplotlib"])
    ]


def _in_order(folder: Path) -> list[Path]:
    return sorted((path for path in folder.glob("*") if path.name.isdigit()), key=lambda path: int(path.name))


def record(lesson: Page, root: Path, seconds: float = SECONDS, for_phones: bool = True) -> None:
    """Give each of the lesson's explorers its scenes and, `for_phones`, each other figure a narrow layout."""
    cells = [
        c for c in lesson.notebook.cells if c.cell_type == "code" and c.source.strip() and not is_claim(c)
    ]
    figures = iter(lesson.figures)
    shown: list[list[Figure]] = [
        [next(figures) for output in cell.outputs if "image/png" in output.get("data", {})] for cell in cells
    ]
    needed = max((n for n, own in enumerate(shown, 1) if any(figure.explorer for figure in own)), default=0)
    last = max((n for n, own in enumerate(shown, 1) if own), default=0) if for_phones else needed
    if not last:
        return
    sources = [cell.source for cell in cells[:last]]
    options = sum(bool(figure.explorer) for figure in lesson.figures), seconds, for_phones
    beside = [path for path in tools.files_in(root / lesson.folder) if path.suffix != ".ipynb"]
    data = [tools.digest(path.read_bytes()) for path in beside]
    run = functools.partial(_run, lesson, root, sources, needed, options)
    folder = cache.cached(f"recorded-{lesson.stem}", (sources, options, data, _software()), run)

    for number, own in enumerate(shown[:last], 1):
        explorers, plain = [f for f in own if f.explorer], [f for f in own if not f.explorer]
        recorded, redrawn = (_in_order(folder / str(number) / kind) for kind in ["explorer", "figure"])
        if len(recorded) != len(explorers):
            raise ValueError(
                f"The saved outputs are out of date. Run: bandit-lessons refresh {lesson.source}"
            )
        for figure, files in zip(explorers, recorded):
            figure.scenes = [path.read_bytes() for path in _in_order(files)]
            figure.is_game = files.with_suffix(".game").exists()
        for figure, path in zip(plain, redrawn if len(redrawn) == len(plain) else []):
            figure.narrow = path.read_bytes()
    cache.forget_older(folder, KEPT_IN_CACHE)
