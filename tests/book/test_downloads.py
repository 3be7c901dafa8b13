"""The site's wheel, zip and notebooks: what they hold, and that they install where the course is missing."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bandit_tools.grading.supplied import supplied
from book import downloads, tools
from book.course import UNKNOWN_URL, Course
from tests.book.sites import ROOT, offline_chromium, publish
from tests.needs import need

need(shutil.which("uv") and shutil.which("npm"), "uv and npm")

from book.check_pages import serve  # noqa: E402

# From setup.py in Google's colabtools, and the libraries of Colab's runtime 2025.07.
COLAB = ["ipykernel==6.17.1", "ipython==7.34.0", "pandas==2.2.2", "ipywidgets==7.7.1", "numpy==2.0.2"]
LESSON, SET = "notebooks/00_start_here.ipynb", "exercises/00_start_here.ipynb"


def write_notebook(path, words, code=""):
    tools.write(path, nbformat.writes(new_notebook(cells=[new_markdown_cell(words), new_code_cell(code)])))


@pytest.fixture
def own_course(tmp_path):
    """An instructor's folder, in which each thing that must not be published says NOT FOR STUDENTS."""
    root = tmp_path / "course"
    links = "See [next](02_b.ipynb), [table](table.csv), [key](../key.txt)."
    links += " [Answers](../solutions/01_a.ipynb)."
    write_notebook(root / "notebooks/01_a.ipynb", f"# 01. A\n\n{links}")
    write_notebook(root / "exercises/01_a.ipynb", "# Set 01", "check = bl.checks.lesson(1, student='ada')")
    write_notebook(root / "solutions/01_a.ipynb", "# NOT FOR STUDENTS")
    write_notebook(root / "notebooks/02_b.ipynb", "# 02. NOT FOR STUDENTS")
    write_notebook(root / "notebooks/03_c.ipynb", "# 03. C")
    write_notebook(root / "exercises/03_c.ipynb", "# Quiz", "check = bl.checks.lesson(3, '../checks')")
    for name in ["checks/lesson02.py", "checks/lesson03.py", "notebooks/customers.csv", "key.txt"]:
        tools.write(root / name, "NOT FOR STUDENTS")
    for name in ["checks/lesson01.py", "notebooks/table.csv"]:
        tools.write(root / name, "'for all to see'")
    return root


def contents(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def test_the_downloads_hold_what_the_site_shows_and_no_more(own_course, tmp_path):
    course = Course(own_course, ["01", "03"])
    publish(course, site := tmp_path / "site", with_lite=False)
    wheel, zipped = (
        contents(site / "downloads" / downloads.wheel_name(course)),
        contents(site / downloads.ZIP),
    )
    for files, top in [(wheel, "bandit_lessons/course"), (zipped, "bandit-lessons")]:
        assert [name for name, content in files.items() if b"NOT FOR STUDENTS" in content] == []
        assert {f"{top}/checks/lesson01.py", f"{top}/notebooks/table.csv"} < set(files)
        assert not [name for name in files if "04_" in name or "lesson04" in name]  # from this checkout
        lesson = files[f"{top}/notebooks/01_a.ipynb"]
        assert b"See next, [table](table.csv)" in lesson and b"Answers" not in lesson
    assert {"bandit-lessons/pyproject.toml", "bandit-lessons/bandit_tools/cli.py"} < set(zipped)


@pytest.mark.parametrize("lessons", [["04"], ["04", "05"]])
def test_a_published_set_holds_nothing_that_the_grader_takes_for_a_students_writing(lessons, tmp_path):
    downloads.gather(Course(ROOT, lessons), tmp_path)
    cells = nbformat.read(next(tmp_path.glob("exercises/04_*.ipynb")), 4).cells
    lines, known = [line for cell in cells for line in cell.source.splitlines()], supplied(4)
    assert [line for line in lines if "solutions" in line or not known.has_line(line)] == []


def test_solutions_are_included_when_asked_for(own_course, tmp_path):
    downloads.gather(Course(own_course, ["01"], solutions=True), tmp_path / "edition")
    assert "NOT FOR STUDENTS" in (tmp_path / "edition/solutions/01_a.ipynb").read_text()


@pytest.mark.parametrize("url", ["example.org/course", 'https://example.org/"+x', "https://example.org/?a"])
def test_an_address_that_is_not_a_folder_is_refused(own_course, url):
    with pytest.raises(ValueError, match="not the address of a folder"):
        Course(own_course, url=url)


def environment(folder, *packages):
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, folder], check=True)
    install = ["uv", "pip", "install", "--quiet", "--no-config", "--python", folder, "pip", *packages]
    subprocess.run(install, check=True)
    return folder


def run_in(environment, notebook):
    manager = KernelManager()
    manager.kernel_spec.argv[0] = str(environment / "bin/python")
    NotebookClient(notebook, km=manager, timeout=600).execute(cwd=str(environment), cleanup_kc=True)
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_a_notebook_downloaded_from_a_page_installs_the_course_in_a_bare_environment(tmp_path):
    for name in [LESSON, SET, "checks/lesson00.py"]:
        tools.write(tmp_path / "course" / name, (ROOT / name).read_bytes())
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")  # with fewer libraries, to save a minute
    fewer = re.sub(r"(?s)\ndependencies = \[.*?\]", '\ndependencies = ["numpy", "jupyterlab"]', project)
    tools.write(tmp_path / "course/pyproject.toml", fewer)
    publish(Course(tmp_path / "course"), site := tmp_path / "host/term one", with_lite=False)
    tools.write(site / "assets/downloads.js", (tools.ASSETS / "downloads.js").read_bytes())
    tools.write(
        site / "index.html", f'<script src="assets/downloads.js"></script><a href="{SET}" download>Get</a>'
    )
    bare = environment(tmp_path / "bare", "ipykernel")

    unaddressed = nbformat.read(site / SET, 4)
    assert UNKNOWN_URL in unaddressed.cells[1].source
    with pytest.raises(CellExecutionError, match="Put the address of the course's home page"):
        run_in(bare, unaddressed)

    with serve(tmp_path / "host") as address:
        with offline_chromium() as browser:
            (page := browser.new_page()).goto(f"{address}term one/")
            with page.expect_download() as download:
                page.get_by_text("Get").click()
            notebook = nbformat.read(download.value.path(), 4)
        outputs = json.dumps(run_in(bare, notebook))
    assert "Installed." in outputs and "Not attempted" in outputs
    assert not list(bare.glob("lib/*/site-packages/jupyterlab"))
    assert "Install" not in json.dumps(run_in(bare, notebook))  # and with the site gone


def test_on_colabs_versions_nothing_is_upgraded_and_explorers_leave_their_picture(tmp_path):
    need(sys.version_info < (3, 13), "Python 3.11 or 3.12, as Colab's libraries do")
    colab = environment(tmp_path / "colab", *COLAB, "scipy", "matplotlib", "tqdm")
    with serve(tmp_path) as address:
        publish(Course(ROOT, ["00"], url=f"{address}site"), tmp_path / "site", with_lite=False)
        outputs = run_in(colab, nbformat.read(tmp_path / "site" / LESSON, 4))
    explorers = [output for output in outputs if "explorer" in output.get("metadata", {})]
    assert explorers and all("image/png" in output.data for output in explorers)
    assert "Libraries missing: none" in json.dumps(outputs)
    frozen = subprocess.run([colab / "bin/python", "-m", "pip", "freeze"], capture_output=True, text=True)
    assert set(COLAB) < set(frozen.stdout.split())
