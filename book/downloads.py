"""What the site offers for download: the course as a zip and a wheel, and notebooks that install it."""

import json
import re
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from bandit_tools.release import SETTINGS
from bandit_tools.start import read_record

from . import cache, prose, tools
from .cells import Prose
from .course import UNKNOWN_URL, Course, Page

CHECKOUT = Path(__file__).parents[1]
ZIP = "downloads/bandit-lessons.zip"
JUPYTER = {"jupyterlab", "nbclient", "nbformat"}  # needed to start or refresh a notebook, not inside one
LINKED = re.compile(r"(notebooks|exercises|docs)/.+")
WITHHELD = re.compile(r"^\w+/\d[^/]*\.ipynb$|^docs/[^/]*\.md$|/(solutions|checks)/")  # unless it is a page
PUBLIC_SET = re.compile(r"checks\.lesson\(\s*(\d+)\s*(?:\)|,\s*student\b(?![^)]*folder))")


def _own(course: Course, name: str) -> Path:
    """The course folder's own copy of a part of the package, if it has one."""
    return course.root / name if (course.root / name).exists() else CHECKOUT / name


def _project(course: Course) -> dict[str, Any]:
    return tomllib.loads(_own(course, "pyproject.toml").read_text(encoding="utf-8"))["project"]


def wheel_name(course: Course) -> str:
    project = _project(course)
    return f"{project['name'].replace('-', '_')}-{project['version']}-py3-none-any.whl"


def libraries(course: Course) -> list[Requirement]:
    """What the notebooks need, in a Jupyter that is already running."""
    return [need for need in map(Requirement, _project(course)["dependencies"]) if need.name not in JUPYTER]


def _used_by(page: Page) -> Iterator[str]:
    """The pictures and other files that a page links to, and the public checks that it loads."""
    targets: list[str] = []

    def note(*link: str) -> str:
        targets.append(page.destination(link[-1]))
        return ""

    for block in page.blocks:
        if isinstance(block, Prose):
            prose.replace_links(block.text, note, note)
    yield from (name for name in targets if LINKED.fullmatch(name) and not WITHHELD.search(name))
    for cell in page.notebook.cells if page.notebook else []:
        yield from (f"checks/lesson{int(number):02}.py" for number in PUBLIC_SET.findall(cell.source))


def _published(course: Course) -> dict[str, Path]:
    """The package, the site's pages and what they use. All else in the course folder stays there."""
    used = [name for page in course.pages.values() for name in [page.source, *_used_by(page)]]
    released = read_record(course.root) if (course.root / SETTINGS).exists() else {}
    # However a set loads its checks, those that `release` put in an edition are for students.
    used += released.keys() & {
        f"checks/lesson{page.number.zfill(2)}.py" for page in course.under("exercises")
    }
    found = {name: course.root / name for name in used if (course.root / name).is_file()}
    for package in [_own(course, "bandit_lessons"), _own(course, "bandit_tools")]:
        found |= {path.relative_to(package.parent).as_posix(): path for path in tools.files_in(package)}
    top = ["README.md", "LICENSE", "pyproject.toml", "environment.yml"]
    if (course.root / SETTINGS).exists():
        top = [SETTINGS, *top[:-1]]
    return found | {name: _own(course, name) for name in top}


def _without_dead_links(notebook: Any, course: Course, page: Page, names: dict[str, Path]) -> None:
    def link(words: str, target: str) -> str:
        path = page.destination(target)
        return words if path.endswith((".ipynb", ".md")) and path not in names else f"[{words}]({target})"

    for cell in notebook["cells"]:
        # replace_links would rewrite a picture for Quarto.
        if cell["cell_type"] == "markdown" and "![" not in (text := "".join(cell["source"])):
            text = course.without_absent_solutions(text)
            cell["source"] = prose.replace_links(text, link, str).splitlines(keepends=True)


def write_notebook(path: Path, notebook: Any) -> None:
    tools.write(path, json.dumps(notebook, indent=1, ensure_ascii=False) + "\n")


def gather(course: Course, folder: Path) -> None:
    """Make `folder` the edition that is published: a project that pip or uv can install."""
    names = _published(course)
    for name, path in names.items():
        if name in course.pages and course.pages[name].notebook:
            _without_dead_links(notebook := json.loads(path.read_bytes()), course, course.pages[name], names)
            write_notebook(folder / name, notebook)
        else:
            tools.write(folder / name, path.read_bytes())
    project = (folder / "pyproject.toml").read_text(encoding="utf-8")
    for part in ["exercises", "solutions", "checks", "docs"]:
        if not (folder / part).exists() and f"course/{part}" in project:
            tools.write(folder / part / "README.md", f"This edition of the course has no {part}.\n")


def install_cell(course: Course) -> dict[str, Any]:
    source = (tools.ASSETS / "install.py").read_text(encoding="utf-8").strip()
    return {
        "cell_type": "code",
        "id": "install-the-course",
        "metadata": {"jupyter": {"source_hidden": True}},
        "execution_count": None,
        "outputs": [],
        "source": source.replace(UNKNOWN_URL, course.url).splitlines(keepends=True),
    }


def instructions(course: Course) -> str:
    """Markdown on how to run the course from this site's files."""
    wheel = f"downloads/{wheel_name(course)}"
    command = f'<span class="site-address">{course.url}</span>{wheel}'
    text = (tools.ASSETS / "install.md").read_text(encoding="utf-8")
    return text.format(zip=ZIP, wheel=wheel, wheel_address=command)


def build(course: Course, edition: Path, site: Path) -> None:
    """Write `site/downloads`, and each notebook beside its page, from the folder that `gather` made."""
    shutil.make_archive(str((site / ZIP).with_suffix("")), "zip", edition.parent, edition.name)
    cache.run_builder("hatchling", "build", "-t", "wheel", "-d", (site / ZIP).parent, folder=edition)
    # A running Jupyter already has the page's half of its ipywidgets. Colab's works with no other version.
    needs = [need.name if need.name == "ipywidgets" else str(need) for need in libraries(course)]
    tools.write(site / "downloads/latest.json", json.dumps({"wheel": wheel_name(course), "needs": needs}))
    for page in course.pages.values():
        if page.notebook:
            notebook = json.loads((edition / page.source).read_bytes())
            kinds = [cell["cell_type"] for cell in notebook["cells"]]
            if "code" in kinds:
                notebook["cells"].insert(kinds.index("code"), install_cell(course))
            write_notebook(site / page.source, notebook)
