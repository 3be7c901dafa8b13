"""The bubblewrap command that shows a submission Python, its libraries and nothing else."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from bandit_lessons._engine.paths import PACKAGE

TOOLS = Path(__file__).parents[1]
SCRATCH_BYTES = 256 * 2**20


def libraries() -> list[Path]:
    """The folders from which packages are imported, apart from this package's own."""
    return [Path(folder) for folder in sys.path if Path(folder).name in ("site-packages", "dist-packages")]


def bubblewrap() -> list[str]:
    """The start of a command that runs its remainder in a new sandbox."""
    if sys.platform != "linux":
        raise FileNotFoundError("bubblewrap needs Linux.")
    program = shutil.which("bwrap") or shutil.which("bwrap", path=Path(sys.executable).parent)
    if program is None:
        raise FileNotFoundError("bubblewrap is not installed.")
    command = [program, "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += [f"--unshare-{what}" for what in ["net", "pid", "ipc", "uts", "cgroup-try"]]
    if os.getuid() == 0:  # the runner's first act is to give these up, by becoming an ordinary user
        command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        command += ["--unshare-user"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ["/tmp", "/dev/shm"]:
        command += ["--perms", "1777", "--size", str(SCRATCH_BYTES), "--tmpfs", scratch]

    for path in _visible():
        for parent in reversed(path.parents[:-1]):
            command += ["--dir", str(parent)]
        command += ["--ro-bind", str(path), str(path)]
    # An installed package carries a copy of the course, with its checks and solutions.
    for hidden in sorted({folder / PACKAGE.name / "course" for folder in [PACKAGE.parent, *libraries()]}):
        if hidden.is_dir():
            command += ["--tmpfs", str(hidden), "--remount-ro", str(hidden)]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", "--"]


def _visible() -> list[Path]:
    """Only named parts of each prefix, since an environment may share its folder with anything."""
    python = Path(sys.executable)
    linked = python.parent / python.readlink() if python.is_symlink() else python
    prefixes: list[str | Path] = ["/", "/usr", sys.prefix, sys.base_prefix]
    prefixes += [linked.parents[1], python.resolve().parents[1]]
    # With the system's fonts in sight, matplotlib would index them all again for every submission.
    parts = ["bin", "lib", "lib64", "pyvenv.cfg", "share/zoneinfo"]
    paths = {Path(os.path.normpath(prefix), part) for prefix in prefixes for part in parts}
    paths |= {PACKAGE, TOOLS, *libraries(), Path("/etc/ld.so.cache"), Path("/etc/alternatives")}
    return sorted(path for path in paths if path.exists() and not paths.intersection(path.parents))
