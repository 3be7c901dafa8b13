"""JupyterLite, Pyodide and the libraries that a site carries: everything in `lite/` but the course itself.

NumPy and the pure-Python libraries are bundled. The other compiled ones stay in Pyodide's own distribution.
"""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from email import message_from_bytes
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from . import cache, tools

ASSETS = tools.ASSETS / "lite"
APPS = ["notebooks", "tree", "edit"]
DISTRIBUTION = f"https://cdn.jsdelivr.net/pyodide/v{tools.LIBRARIES['pyodide'][0]}/full/"
NUMPY = "numpy==2.6.0"  # from NumPy's own wheel for Pyodide
KERNEL = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "ipython"]
IN_THE_PAGE = {"jupyterlab-widgets"}
LOCK = "pyodide/pyodide-lock.json"


def entry(wheel: Path, top: Path, imports: Sequence[str] = (), depends: Sequence[str] = ()) -> dict[str, Any]:
    """How Pyodide's lock file, which is in the folder `top`, describes a wheel."""
    name, version = wheel.name.split("-")[:2]
    return {
        "name": canonicalize_name(name),
        "version": version,
        "file_name": wheel.relative_to(top).as_posix(),
        "sha256": tools.digest(wheel.read_bytes()),
        "install_dir": "site",
        "package_type": "package",
        "imports": list(imports),
        "depends": list(depends),
    }


def _describe(wheel: Path, top: Path, python: str) -> dict[str, Any]:
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata = message_from_bytes(archive.read(next(n for n in names if n.endswith("-info/METADATA"))))
    browser = {"sys_platform": "emscripten", "platform_system": "Emscripten", "extra": ""}
    browser |= {"python_full_version": python, "python_version": python.rpartition(".")[0]}
    needs = map(Requirement, metadata.get_all("Requires-Dist", []))
    depends = {canonicalize_name(n.name) for n in needs if not n.marker or n.marker.evaluate(browser)}
    imports = {name.partition("/")[0].removesuffix(".py") for name in names}
    return entry(wheel, top, sorted(filter(str.isidentifier, imports)), sorted(depends - IN_THE_PAGE))


def _bundle(folder: Path, libraries: Sequence[str]) -> None:
    """Fetch the wheels that the kernel and `libraries` need, and point the lock file at them."""
    lock = json.loads((folder / LOCK).read_bytes())
    top, info, packages = folder / "pyodide", lock["info"], lock["packages"]
    for package in packages.values():
        package["file_name"] = DISTRIBUTION + package["file_name"]
    pins = {pin.partition("==")[0]: pin for pin in [NUMPY, *cache.WIDGETS]}
    for name, package in packages.items():
        if package["file_name"].endswith("-none-any.whl"):
            pins.setdefault(name, f"{name}=={package['version']}")
    for wheel in sorted(folder.glob("extensions/@jupyterlite/*/static/pypi/*.whl")):
        described = _describe(Path(shutil.copy(wheel, top)), top, info["python"])
        packages[described["name"]] = described | {"depends": []}
        pins.pop(described["name"], None)

    platform = [f"--platform=pyemscripten_{info['abi_version']}_wasm32", f"--python-version={info['python']}"]
    seen: set[str] = set()
    wanted = {*KERNEL, *libraries}
    while wanted:
        seen |= wanted
        # A compiled library is fetched from the distribution, and so is all that only it needs.
        local = sorted(name for name in wanted if name in pins or name not in packages)
        before = set(top.glob("*.whl"))
        if asked := [pins.get(name, name) for name in local]:
            options = ["--no-deps", "--only-binary=:all:", *platform]
            cache.run_builder("pip", "download", *options, *asked, folder=top)
        for wheel in set(top.glob("*.whl")) - before:
            described = _describe(wheel, top, info["python"])
            known = packages.get(described["name"], described)  # Pyodide knows what a browser can do without
            packages[described["name"]] = described | {
                "depends": list(map(canonicalize_name, known["depends"]))
            }
        wanted = {need for name in local for need in packages[name]["depends"]} - seen
    tools.write(folder / LOCK, json.dumps(lock))


def _make(folder: Path, libraries: Sequence[str]) -> None:
    print("Fetching JupyterLite and Pyodide, for this and later builds", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        apps = [f"--apps={app}" for app in APPS]
        options = ["--no-sourcemaps", "--no-unused-shared-packages", f"--output-dir={folder}"]
        cache.run_builder("jupyterlite_core", "build", *apps, *options, folder=Path(scratch))
    tools.add_library("pyodide", folder)
    _bundle(folder, libraries)
    tools.run("node", ASSETS / "precompile.mjs", *KERNEL, "numpy", folder=folder / "pyodide")


def runtime(libraries: Sequence[str]) -> Path:
    """The folder, for a course that needs these libraries."""
    sources = [path.read_bytes() for path in [Path(__file__), *sorted(ASSETS.glob("precompile.*"))]]
    recipe = cache.BUILDERS, tools.LIBRARIES["pyodide"], libraries, sources
    return cache.cached("lite", recipe, lambda folder: _make(folder, libraries))
