"""The outside programs and browser libraries that a build uses."""

import hashlib
import re
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")
# Pandoc's Markdown, less what Jupyter's lacks, so that a cell means the same in both.
MARKDOWN = (
    "markdown+lists_without_preceding_blankline+autolink_bare_uris"
    "-citations-fancy_lists-example_lists-implicit_figures-raw_tex-subscript-superscript-yaml_metadata_block"
)
HOW_TO_GET = {
    "quarto": "Install it with `micromamba create -n book -c conda-forge quarto=1.9` and put "
    "`micromamba run -n book` before this command (conda does the same), or get it from https://quarto.org.",
    "npm": "It comes with Node.js, and fetches what the pages need. The PDF does without: try --only pdf.",
    "chromium": "Install it with your system's package manager, or name another Chrome with --browser.",
}
PLAYER = ["scenes.js", "controls.js", "game.js", "player.js"]
LIBRARIES = {
    "katex": ("0.19.6", r"LICENSE|dist/(katex\.min\.(js|css)|fonts/.*\.woff2)"),
    "reveal.js": ("5.2.1", r"LICENSE|dist/reveal\.(js|css)|plugin/notes/notes\.js"),
    "pyodide": ("314.0.8", r"pyodide(\.mjs|\.asm\.(mjs|wasm)|-lock\.json)|python_stdlib\.zip"),
}


def find(program: str) -> str:
    if path := shutil.which(program):
        return path
    raise ValueError(f"{program} is not on PATH. {HOW_TO_GET.get(program, '')}".strip())


def require_quarto() -> None:
    """conda-forge's Quarto is found on PATH, but does not start, when its environment is not active."""
    if subprocess.run([find("quarto"), "pandoc", "--version"], capture_output=True).returncode:
        raise ValueError(f"{find('quarto')} does not start. If conda installed it, activate its environment.")


def run(program: str, *arguments: str | Path, folder: Path, text: str = "") -> str:
    done = subprocess.run(
        [find(program), *arguments], cwd=folder, input=text, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        raise ValueError(f"{Path(program).name} {arguments[0]} failed:\n{done.stderr[-3000:].rstrip()}")
    return done.stdout


def pandoc(markdown: str, to: str, *options: str) -> str:
    # With no limit on columns, a table's widths come from its contents and not from its dashes.
    fixed = ["--from", MARKDOWN, "--to", to, "--wrap=none", "--columns=100000"]
    return run("quarto", "pandoc", *fixed, *options, folder=ASSETS, text=markdown)


def write(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def files_in(folder: Path) -> Iterator[Path]:
    """Every file below it, but for hidden ones and Python's caches."""
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden:
            yield path


def add_library(name: str, folder: Path) -> None:
    """Unpack what the pages need of an npm package into `folder/name`. After once, npm's cache serves it."""
    version, wanted = LIBRARIES[name]
    with tempfile.TemporaryDirectory() as scratch:
        packed = run("npm", "pack", f"{name}@{version}", "--prefer-offline", folder=Path(scratch))
        with tarfile.open(Path(scratch, packed.split()[-1])) as archive:
            members = [m for m in archive if re.fullmatch(f"package/({wanted})", m.name)]
            archive.extractall(scratch, members, filter="data")
        shutil.copytree(Path(scratch, "package"), folder / name)


def add_assets(folder: Path, *names: str) -> None:
    """Put what every web page needs in `folder`, with these further files from assets/."""
    add_library("katex", folder)
    for name in ["page.css", "fit.js", *names]:
        shutil.copy(ASSETS / name, folder)
    # Browsers refuse to import a module from file://, so the chart joins the player in a plain script.
    module = (files("bandit_lessons") / "widgets" / "chart.js").read_text(encoding="utf-8")
    chart = re.sub(r"^export (default .*)?", "", module, flags=re.MULTILINE)
    player = "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in PLAYER)
    write(folder / "player.js", f"{{\n{chart}\n{player}}}\n")
