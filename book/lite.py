"""The notebooks in JupyterLite, which runs Python in the reader's browser."""

import json
import shutil
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import quote

from packaging.utils import canonicalize_name

from . import downloads, tools
from .course import Course
from .runtime import APPS, ASSETS, KERNEL, LOCK, entry, runtime

PAGE = "lite/notebooks/"
EXTENSION = "bandit-lessons"
KERNELSPEC = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
# JupyterLite asks for its settings and notebooks by the same address in every release.
ALWAYS_FRESH = """<script>{
  const plain = fetch;
  window.fetch = (address, options) => plain(address, { cache: "no-cache", ...options });
}</script>"""
# The first shows the age of a copy that nobody made, and the second asks for icons that JupyterLite lacks.
DISABLED = [f"@jupyter-notebook/notebook-extension:{name}" for name in ["checkpoints", "tab-icon"]]
SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"defaultViewers": {"markdown": "Markdown Preview"}},
    "@jupyter-notebook/notebook-extension:scroll-output": {"autoScrollOutputs": False},
    "@jupyterlab/notebook-extension:panel": {
        "toolbar": [
            {"name": "download", "command": "docmanager:download", "label": "Download", "rank": 11},
        ]
    },
}


def address(source: str) -> str:
    """Where a notebook opens, from the top of the site."""
    return f"{PAGE}?path={quote(source)}"


def build(course: Course, edition: Path, site: Path) -> None:
    """Write `site/lite`, from the folder that `downloads.gather` made."""
    libraries: list[str] = [canonicalize_name(need.name) for need in downloads.libraries(course)]
    folder = shutil.copytree(runtime(libraries), site / "lite")
    _add_files(edition, folder, course.pages)
    python = _add_package(edition, folder, libraries, downloads.wheel_name(course))

    script = (ASSETS / "extension.js").read_bytes()
    name = f"{_digest(script)}.js"
    tools.write(folder / "extensions" / EXTENSION / name, script)
    settings = json.loads((folder / "jupyter-lite.json").read_bytes())
    config = settings["jupyter-config-data"]
    config["federated_extensions"].append({"name": EXTENSION, "load": name, "extension": "./extension"})
    config["litePluginSettings"] = {"@jupyterlite/pyodide-kernel-extension:kernel": python}
    config |= {"appName": course.title, "appUrl": "./tree", "contentsAllJsonFile": "all.json"}
    config |= {"exposeAppInBrowser": True, "settingsOverrides": SETTINGS, "disabledExtensions": DISABLED}
    config["installCell"] = downloads.install_cell(course)
    tools.write(folder / "jupyter-lite.json", json.dumps(settings))
    for page in [folder / app / "index.html" for app in APPS]:
        tools.write(page, page.read_text(encoding="utf-8").replace("<head>", f"<head>{ALWAYS_FRESH}", 1))


def _digest(content: bytes) -> str:
    return tools.digest(content)[:12]


def _add_files(edition: Path, folder: Path, pages: Collection[str]) -> None:
    """What the file browser shows, with the listing of each folder that a server would give."""
    files = folder / "files"
    for part in ["notebooks", "exercises", "solutions", "docs"]:
        if any(page.startswith(f"{part}/") for page in pages):
            shutil.copytree(edition / part, files / part)
    for path in files.rglob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        notebook["metadata"]["kernelspec"] = KERNELSPEC
        downloads.write_notebook(path, notebook)

    def model(path: Path) -> dict[str, Any]:
        kind = "directory" if path.is_dir() else "notebook" if path.suffix == ".ipynb" else "file"
        # A fixed date, or a new release would look like an edit that an open notebook must not overwrite.
        dates = dict.fromkeys(["created", "last_modified"], "2000-01-01T00:00:00Z")
        place = {"name": path.name, "path": path.relative_to(files).as_posix(), "type": kind}
        size = path.stat().st_size if path.is_file() else None
        return place | dates | {"size": size, "writable": True, "format": None, "mimetype": None}

    for path in filter(Path.is_dir, [files, *files.rglob("*")]):
        listing = json.dumps({"content": [model(child) for child in sorted(path.iterdir())]})
        tools.write(folder / "api/contents" / path.relative_to(files) / "all.json", listing)


def _wheel(top: Path, name: str, files: dict[str, bytes]) -> dict[str, Any]:
    """Write a wheel where no browser has cached another, and give its entry for the lock file."""
    project, version = name.split("-")[:2]
    about = f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n".encode()
    files = files | {f"{project}-{version}.dist-info/METADATA": about}
    (path := top / _digest(repr(files).encode()) / name).parent.mkdir()
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in files.items():
            archive.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)
    return entry(path, top)


def _add_package(edition: Path, folder: Path, libraries: list[str], wheel: str) -> dict[str, Any]:
    """Put the package and its checks among Pyodide's, and give the kernel's settings."""
    files = {
        f"{place}/{path.relative_to(edition / part).as_posix()}": path.read_bytes()
        for part, place in [("bandit_lessons", "bandit_lessons"), ("checks", "bandit_lessons/course/checks")]
        for path in tools.files_in(edition / part)
    }
    files |= {"browser_kernel.py": (ASSETS / "browser_kernel.py").read_bytes()}
    files |= {"browser_startup.py": b"__import__('browser_kernel')"}
    lock, top = json.loads((folder / LOCK).read_bytes()), (folder / LOCK).parent
    packages, python = lock["packages"], lock["info"]["python"].rpartition(".")[0]
    packages["bandit-lessons"] = _wheel(top, wheel, files)
    # The kernel insists on Jedi, which is slow to unpack. IPython completes names without it.
    packages["jedi"] = _wheel(top, "jedi-0-py3-none-any.whl", {})
    packages["matplotlib"]["depends"] += ["anywidget", "scipy"]  # a lesson then has what its explorers need
    tools.write(folder / LOCK, json.dumps(lock))
    modules = {module: name for name in libraries for module in packages[name]["imports"]}
    return {
        "pyodideUrl": "./pyodide/pyodide.mjs",
        "loadPyodideOptions": {
            "lockFileURL": f"{LOCK}?{_digest((folder / LOCK).read_bytes())}",
            "packages": [*KERNEL, "jedi", "numpy", "tqdm", "bandit-lessons"],
            "env": {
                "PYTHONSTARTUP": f"/lib/python{python}/site-packages/browser_startup.py",
                "COURSE_LIBRARIES": json.dumps(modules),
            },
        },
    }
