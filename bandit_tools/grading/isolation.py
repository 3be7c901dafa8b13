"""Choose a sandbox that starts on this machine, and find out by trial which limits hold in it."""

from __future__ import annotations

import compileall
import sys
from dataclasses import replace

import numpy as np

from . import container
from .bubblewrap import PACKAGE, SCRATCH_BYTES, TOOLS
from .sandbox import Isolation, Limits, Sandbox, SandboxError

SANDBOXES: tuple[Isolation, ...] = ("bubblewrap", "podman", "docker")

_CGROUP = """\
paths = [pathlib.Path("/sys/fs/cgroup", name) for name in {names!r}]
assert not any(path.exists() and path.read_text().strip().isdigit() and int(path.read_text()) <= {most}
               for path in paths)"""


def _breaches(limits: Limits) -> dict[str, tuple[str, str]]:
    """For each limit, code that must fail where it holds, and the errors that show it."""
    found = {
        "memory for a process": (f"mmap.mmap(-1, {limits.megabytes + 1 << 20})", "OSError"),
        "the number of processes": (
            "for _ in range(40):\n    os.fork() or time.sleep(5) or os._exit(0)",
            "BlockingIOError",
        ),
        "the size of a file": ("tempfile.TemporaryFile().truncate(2**27)", "OSError"),
        "the size of the scratch folder": (
            f"assert shutil.disk_usage('.').total > {SCRATCH_BYTES}",
            "AssertionError",
        ),
    }
    if limits.isolation in container.ENGINES:
        names, most = ["memory.max", "memory/memory.limit_in_bytes"], container.total_bytes(limits.megabytes)
        found["a container's total memory"] = _CGROUP.format(names=names, most=most), "AssertionError"
    return found


def _error(sandbox: Sandbox, source: str) -> str | None:
    session = sandbox.session([])
    session.allow(20)
    return session.ask(f"import mmap, numpy, os, pathlib, shutil, sys, tempfile, time\n{source}").get("error")


def unenforced(limits: Limits) -> list[str]:
    """A warning that names each limit that does not hold. Raises `SandboxError` if the sandbox is unfit."""
    if limits.isolation not in container.ENGINES and sys.platform == "win32":
        raise SandboxError("On Windows it needs Docker or Podman.")
    python, numpy = sys.version_info[:2], np.__version__.split(".")[:2]
    with Sandbox(limits) as sandbox:
        if _error(
            sandbox, f"assert (sys.version_info[:2], numpy.__version__.split('.')[:2]) == {python, numpy}"
        ):
            raise SandboxError(f"Its image needs Python {python[0]}.{python[1]} and NumPy {'.'.join(numpy)}.")
        if _error(sandbox, "tempfile.TemporaryFile(dir='.')"):
            raise SandboxError("Its scratch folder, /tmp, cannot be written.")
        lost = [name for name, (code, error) in _breaches(limits).items() if _error(sandbox, code) != error]
    return [f"Warning: no limit could be set here on {', or on '.join(lost)}."] * bool(lost)


def choose(limits: Limits, wanted: Isolation | None = None) -> tuple[Limits, list[str]]:
    """The limits with the first sandbox that works, and the news. `limits.image` is one to build upon."""
    for package in (PACKAGE, TOOLS):  # a sandbox cannot save bytecode, so each would compile them again
        compileall.compile_dir(package, quiet=2)
    reasons = []
    for kind in [wanted] if wanted else SANDBOXES[bool(limits.image) :]:
        try:
            image = container.image(kind, limits.image) if kind in container.ENGINES else None
            chosen = replace(limits, isolation=kind, image=image)
            news = [f"Each submission ran in its own {kind.title()} container."] * bool(image)
            return chosen, news + unenforced(chosen)
        except (SandboxError, container.EngineError) as error:
            reasons.append(f"  {kind}: {error}")
    raise ValueError(
        "\n".join(["Nothing was graded, because there is no sandbox for the students' code.", *reasons])
        + "\nInstall and start Docker or Podman or, on Linux, bubblewrap 0.7 or later. Or build an "
        "autograder with `bandit-lessons gradescope`, or pass --no-sandbox, which lets every submission read "
        "and change your files and use your network."
    )
