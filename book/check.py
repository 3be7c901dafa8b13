"""Check a build of the website, the PDF book and the slides, and name each fault's page or slide."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from book import PDF_NAME, check_pages, check_pdf, tools


def faults(out: Path, browser: str = "chromium") -> Iterator[str]:
    out = out.resolve()
    has_pdf, has_pages = (out / PDF_NAME).exists(), (out / "site").is_dir() or (out / "slides").is_dir()
    if not (has_pdf or has_pages):
        raise ValueError(f"There is no build in {out}. Make one with: python book/build.py --out {out}")
    if has_pdf:
        yield from check_pdf.faults(out / PDF_NAME)
    if has_pages:
        program = tools.find(browser)
        with sync_playwright() as playwright:
            yield from check_pages.faults(playwright.chromium.launch(executable_path=program), out)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="what build.py was given as --out")
    parser.add_argument("--browser", default="chromium", help="Chromium or Chrome (default: %(default)s)")
    arguments = parser.parse_args(argv)
    try:
        found = list(faults(arguments.folder.expanduser(), arguments.browser))
    except (ValueError, OSError) as error:
        print(f"check.py: {error}", file=sys.stderr)
        return 2
    print(*found, f"{len(found)} fault{'s' * (len(found) != 1)}.", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
