"""What is slow to make and the same for every course is made once, in the user's cache folder."""

import glob
import os
import shutil
import sys
import tempfile
import venv
from collections.abc import Callable
from pathlib import Path

from . import tools

# Each widget library has a half in Python and a half in the page, so the browser gets these same versions.
WIDGETS = ["ipywidgets==8.1.9", "anywidget==0.11.0"]
BUILDERS = ["hatchling>=1.27", "jupyterlite-core==0.8.8", "jupyterlite-pyodide-kernel==0.8.8", *WIDGETS]


def cached(name: str, recipe: object, make: Callable[[Path], None]) -> Path:
    """The folder that `make` fills. It is made again when `recipe` changes, and is never left half made."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "bandit-lessons")
    folder = home / f"{name}-{tools.digest(repr(recipe).encode())[:12]}"
    if not folder.exists():
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            (draft := Path(scratch, name)).mkdir()
            make(draft)
            if not folder.exists():  # another build may have been quicker
                draft.rename(folder)
    return folder


def forget_older(folder: Path, kept: int) -> None:
    """Keep this folder from `cached`, and only the most recently used of those made by other recipes."""
    os.utime(folder)
    others = folder.parent.glob(glob.escape(folder.name.rpartition("-")[0]) + "-" + "?" * 12)
    for older in sorted(others, key=os.path.getmtime)[:-kept]:
        shutil.rmtree(older, ignore_errors=True)


def builders() -> Path:
    """An environment of their own, since JupyterLite publishes every extension that it finds beside it."""

    def install(folder: Path) -> None:
        venv.create(folder, with_pip=True, symlinks=os.name == "posix")
        tools.run(_python(folder), "-m", "pip", "install", "--no-compile", *BUILDERS, folder=folder)

    return cached("builders", (BUILDERS, sys.version, sys.base_prefix), install)


def run_builder(module: str, *arguments: str | Path, folder: Path) -> None:
    tools.run(_python(builders()), "-m", module, *arguments, folder=folder)


def _python(environment: Path) -> str:
    return str(environment / ("bin/python" if os.name == "posix" else "Scripts/python.exe"))
