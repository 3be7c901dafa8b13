"""Build the website, the PDF book and the slides from the notebooks."""

import argparse
import functools
import sys
import tempfile
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from book import PDF_NAME, destination, downloads, lite, pdf, recording, slides, tools, website
from book.course import Course

PRODUCTS = {"site": "site", "pdf": PDF_NAME, "slides": "slides"}
DRAFT_SECONDS = 2.0  # a deck that is built by itself is usually being edited, and is wanted soon


def build(
    course: Course,
    out: Path,
    products: Collection[str] = PRODUCTS,
    with_lite: bool = True,
    seconds: float = recording.SECONDS,
) -> None:
    on_screen = {"site", "slides"} & set(products)
    tools.require_quarto()
    if on_screen:
        tools.find("npm")
    destination.users_files(out, [PRODUCTS[product] for product in products])  # refuse before the slow work
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (built := scratch / "built").mkdir()
        if "pdf" in products:
            print("Typesetting the book", flush=True)
            pdf.build(course, built, scratch)
        if on_screen:
            pages = course.lessons + course.under("solutions") * ("site" in products)
            record = functools.partial(recording.record, root=course.root, seconds=seconds)
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(functools.partial(record, for_phones="site" in products), pages))
        if "slides" in products:
            print("Making the slides", flush=True)
            slides.build(course, built, products)
        if "site" in products:
            print("Rendering the site", flush=True)
            website.build(course, built, scratch, [*products, *["lite"] * with_lite])
            downloads.gather(course, edition := scratch / "bandit-lessons")
            downloads.build(course, edition, built / "site")
            if with_lite:
                lite.build(course, edition, built / "site")
        destination.install(built, out)
    print("Wrote", ", ".join(str(out / PRODUCTS[product]) for product in products))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="where to write them")
    parser.add_argument(
        "--only", nargs="+", choices=list(PRODUCTS), default=list(PRODUCTS), help="build only these products"
    )
    parser.add_argument("--lessons", nargs="+", default=[], metavar="NN", help="include only these lessons")
    parser.add_argument("--solutions", action="store_true", help="include the worked solutions")
    parser.add_argument("--no-lite", action="store_true", help="leave JupyterLite out of the site")
    parser.add_argument("--url", default="", help="the site's address, for what is downloaded from it")
    parser.add_argument(
        "--recording",
        type=float,
        metavar="SECONDS",
        help=f"processor time for each lesson's explorers: more gives finer controls (default: "
        f"{recording.SECONDS:g}, or {DRAFT_SECONDS:g} with --lessons and no site)",
    )
    parser.add_argument(
        "--course",
        type=Path,
        default=Path(__file__).resolve().parents[1],
        metavar="FOLDER",
        help="the folder that holds notebooks/ (default: this checkout)",
    )
    arguments = parser.parse_args(argv)
    if (seconds := arguments.recording) is None:
        seconds = DRAFT_SECONDS if arguments.lessons and "site" not in arguments.only else recording.SECONDS
    if not 0 <= seconds <= recording.MAX_SECONDS:
        parser.error(f"--recording must be from 0 to {recording.MAX_SECONDS} seconds")
    try:
        course = Course(arguments.course.expanduser(), arguments.lessons, arguments.solutions, arguments.url)
        build(course, arguments.out.expanduser(), arguments.only, not arguments.no_lite, seconds)
    except (ValueError, OSError) as error:
        print(f"build.py: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
