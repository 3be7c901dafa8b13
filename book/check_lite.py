"""Run every notebook in a built site's JupyterLite. Those that need SciPy or matplotlib need the internet."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Error, Page, sync_playwright

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from book import lite, tools
from book.check_pages import serve

NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
PATIENCE = 600_000  # milliseconds for one notebook
NOT_CORRECT = ("**✗", "**◐", "**○")


def open_notebook(context: BrowserContext, site: str, source: str) -> Page:
    page = context.new_page()
    page.goto(site + lite.address(source))
    wait_for_notebook(page)
    return page


def wait_for_notebook(page: Page) -> None:
    page.wait_for_function(f"{NOTEBOOK}?.sessionContext?.session?.kernel && {NOTEBOOK}.context.isReady")


def cells(page: Page) -> list[dict[str, Any]]:
    return page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")


def run_all(page: Page) -> list[dict[str, Any]]:
    """Run the open notebook as far as its first error, and give its outputs."""
    page.evaluate("""async () => {
        window.finished = false;
        await jupyterapp.commands.execute("notebook:clear-all-cell-outputs");
        jupyterapp.commands.execute("notebook:run-all-cells").finally(() => (finished = true));
    }""")
    page.wait_for_function("finished", polling=200)
    return [output for cell in cells(page) for output in cell.get("outputs", [])]


def problems(outputs: Sequence[dict[str, Any]], solved: bool) -> Iterator[str]:
    """Errors, and in a notebook that is `solved`, verdicts other than correct."""
    for output in outputs:
        markdown = "".join(output.get("data", {}).get("text/markdown", ""))
        if "ename" in output:
            yield f"{output['ename']}: {output['evalue']}"
        elif solved and markdown.startswith(NOT_CORRECT):
            yield markdown


def faults(context: BrowserContext, site: str, source: str) -> list[str]:
    try:
        with open_notebook(context, site, source) as page:
            found = list(problems(run_all(page), solved=source.startswith("solutions/")))
            return found + page.get_by_text("Error displaying widget").all_text_contents()
    except Error as error:
        return [error.message]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="what build.py was given as --out")
    parser.add_argument("--only", default="*/*", metavar="PATTERN", help="such as 'solutions/04*'")
    parser.add_argument("--browser", default="chromium", help="Chromium or Chrome (default: %(default)s)")
    arguments = parser.parse_args(argv)
    out = arguments.folder.expanduser()
    files, failed = out / "site/lite/files", 0
    paths = [path for path in sorted(files.glob("*/*.ipynb")) if path.match(arguments.only)]
    if not paths:
        parser.error(f"{files} has no such notebooks.")
    with serve(out) as served, sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=tools.find(arguments.browser)).new_context()
        context.set_default_timeout(PATIENCE)
        for source in (path.relative_to(files).as_posix() for path in paths):
            found = faults(context, f"{served}site/", source)
            failed += bool(found)
            print(f"{source}: {' '.join(found) or 'runs'}", flush=True)
    print(f"{len(paths) - failed} of {len(paths)} notebooks run.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
