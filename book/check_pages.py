"""What can be wrong with the site and the slides, as a real browser shows them."""

import functools
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urldefrag

from playwright.sync_api import Browser, Error, Page, Route, ViewportSize

from . import lite
from .debris import DEBRIS, TEX
from .tools import ASSETS

FEWEST_SLIDES, MAX_SLIDES = 15, 30  # after the title slide
PHONE: ViewportSize = {"width": 360, "height": 740}
PROJECTOR: ViewportSize = {"width": 1280, "height": 720}
SEARCHED_TEX = (
    r"\\(?![nt])[A-Za-z]{2,}|\\t(ext|heta|imes)|\^\{"  # code is searched too, and has its own escapes
)
INSPECT = (ASSETS / "inspect.js").read_text(encoding="utf-8")


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """The folder's address on this computer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _visit(page: Page, base: str, name: str, options: dict[str, Any]) -> dict[str, Any]:
    """What inspect.js finds, with the faults that only show while the page loads."""
    faults = []

    def refuse(route: Route) -> None:
        faults.append(["", f"outside request: {route.request.url}"])
        route.abort()

    page.route(lambda url: not url.startswith(base), refuse)
    page.on("pageerror", lambda error: faults.append(["", f"script error: {error.message}"]))
    page.on("response", lambda r: faults.append(["", f"missing file: {r.url}"]) if r.status >= 400 else None)
    try:
        page.goto(base + name)
        found = page.evaluate(INSPECT, options)
    except Error as error:
        found = {"faults": [["", f"did not load: {error.message}"]], "links": [], "ids": []}
    return found | {"faults": faults + found["faults"]}


def faults(browser: Browser, out: Path) -> Iterator[str]:
    """The site is served and seen on a phone. The slides are opened from the disk, as in a lecture room."""
    found: dict[Path, dict[str, Any]] = {}
    # site/slides is a copy of slides, and is not looked at twice. check_lite.py tries site/lite.
    apart = ["slides", "lite"]
    pages = [p for p in sorted(out.glob("site/**/*.html")) if p.relative_to(out).parts[1] not in apart]
    decks = sorted(out.glob("slides/*.html"))
    with serve(out) as served:
        # The site is one folder down, as on GitHub Pages, and must need nothing above it.
        folders = {f"{served}site/": out / "site", f"{out.as_uri()}/": out}
        for (base, folder), viewport, paths in zip(folders.items(), [PHONE, PROJECTOR], [pages, decks]):
            with browser.new_context(viewport=viewport) as context:
                for path in paths:
                    unwanted = {} if path.parent.name == "docs" else DEBRIS  # a doc may quote a claim cell
                    options = {"tex": TEX, "debris": unwanted, "fewest": FEWEST_SLIDES, "most": MAX_SLIDES}
                    with context.new_page() as page:
                        found[path] = _visit(page, base, quote(path.relative_to(folder).as_posix()), options)

    def leads_somewhere(link: str) -> bool:
        address, anchor = map(unquote, urldefrag(link.replace(f"{lite.PAGE}?path=", "lite/files/")))
        for base, folder in folders.items():
            if address.startswith(unquote(base)):
                path = folder / address.removeprefix(unquote(base))
                path = path / "index.html" if path.is_dir() else path
                return path.is_file() and (not anchor or anchor in found.get(path, {}).get("ids", []))
        return not link.startswith((served, "file:"))  # other people's sites are not asked

    index = out / "site/search.json"
    for entry in json.loads(index.read_bytes()) if index.exists() else []:
        # A guide may quote LaTeX, as code.
        if not entry["href"].startswith("docs/") and (
            tex := re.search(f"(?:{SEARCHED_TEX}).{{0,40}}", entry["text"])
        ):
            yield f"site/{entry['href']}: raw LaTeX in search results: {tex[0]}"

    for path, seen in found.items():
        links = [(where, link) for where, link in seen["links"] if not leads_somewhere(link)]
        broken = [[where, f"broken link: {'/'.join(link.split('/')[-2:])}"] for where, link in links]
        for where, fault in dict.fromkeys(map(tuple, seen["faults"] + broken)):
            yield f"{path.relative_to(out).as_posix()}{', ' * bool(where)}{where}: {fault}"
