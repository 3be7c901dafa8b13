"""Put a finished build in the user's folder, replacing only what an earlier build wrote there."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from .tools import digest

MANIFEST = ".bandit-lessons-build.json"  # each file that a build wrote, and its SHA-256


def _written(out: Path) -> dict[str, str]:
    return json.loads((out / MANIFEST).read_bytes()) if (out / MANIFEST).exists() else {}


def _in_the_way(path: Path, why: str = "was not written by this command") -> ValueError:
    return ValueError(f"{path} {why}, so nothing was changed. Move it, or choose another --out.")


def users_files(out: Path, names: Iterable[str]) -> list[Path]:
    """What the user has added inside `out/name`. Refuses if a build would overwrite any work of theirs."""
    if out.exists() and not out.is_dir():
        raise _in_the_way(out, "is not a folder")
    written = {out / name: known for name, known in _written(out).items()}
    folders = {folder for path in written for folder in path.parents}

    def added(path: Path) -> Iterator[Path]:
        if path.is_symlink():
            yield path
        elif path in folders and path.is_dir():
            for child in path.iterdir():
                yield from added(child)
        elif path not in written or not path.is_file():
            yield path
        elif digest(path.read_bytes()) != written[path]:
            raise _in_the_way(path, "has been edited since it was built")

    products = [out / name for name in names if os.path.lexists(out / name)]
    theirs = [path for product in products for path in added(product)]
    for product in products:
        if product in theirs and (product.is_symlink() or product.is_file() or any(product.iterdir())):
            raise _in_the_way(product)
    return [path for path in theirs if path not in products]


def install(built: Path, out: Path) -> None:
    """Move everything in `built` to `out`: all of it, or if anything goes wrong, none of it."""
    names = sorted(path.name for path in built.iterdir())
    theirs = users_files(out, names)
    written = {name: known for name, known in _written(out).items() if name.split("/")[0] not in names}
    files = [path for path in sorted(built.rglob("*")) if path.is_file()]
    written |= {path.relative_to(built).as_posix(): digest(path.read_bytes()) for path in files}
    (built / MANIFEST).write_text(json.dumps(written, indent=0), encoding="utf-8")
    for path in theirs:
        copy = built / path.relative_to(out)
        if copy.exists():
            raise _in_the_way(path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir() and not path.is_symlink():
            shutil.copytree(path, copy, symlinks=True)
        else:
            shutil.copy2(path, copy, follow_symlinks=False)

    out.mkdir(parents=True, exist_ok=True)
    # The slow copy between disks comes first. What follows is renaming, which can be undone.
    with tempfile.TemporaryDirectory(dir=out, prefix=".building-") as staging:
        new, old = Path(staging, "new"), Path(staging, "old")
        shutil.move(built, new)
        old.mkdir()
        moves = [(out / name, old / name) for name in [*names, MANIFEST] if (out / name).exists()]
        moves += [(new / name, out / name) for name in [*names, MANIFEST]]
        done = []
        try:
            for source, target in moves:
                source.rename(target)
                done.append((source, target))
        except BaseException:
            for source, target in reversed(done):
                target.rename(source)
            raise
