"""`bandit-lessons mark`. The grading extra is imported only when it runs."""

from __future__ import annotations

import argparse
import getpass
import re
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from bandit_lessons._engine.validation import whole


def add_mark(commands: Any) -> None:
    command = commands.add_parser("mark", help="mark written answers and held marks in your browser")
    add = command.add_argument
    add("out", type=Path, metavar="FOLDER", help="the --out of an earlier grade")
    add("--marker", metavar="NAME", help="your name in the sheet (default: your login)")
    add("--share", default="1/1", metavar="K/N", help="mark the Kth of N equal piles, as in 2/3")
    add("--hide-names", action="store_true", help="start with students' names hidden")
    add("--solutions", type=Path, metavar="NOTEBOOK", help="take statements and model answers from this")
    add("--port", type=int, metavar="N", help="the port on 127.0.0.1 (default: any that is free)")
    add("--no-browser", action="store_true", help="only print the page's address")
    command.set_defaults(run=_mark)


def _mark(arguments: argparse.Namespace) -> int:
    from ..grading.results import marks
    from ..grading.submissions import printable
    from .api import Api
    from .server import Server
    from .session import MarkingSession

    share = re.fullmatch(r"(\d{1,4})/(\d{1,4})", arguments.share)
    if not share or not 1 <= int(share[1]) <= int(share[2]):
        raise ValueError(
            f"--share should be like 2/3, for the second of three piles, not {arguments.share!r}."
        )
    port = 0 if arguments.port is None else whole("--port", arguments.port, most=65535)
    marker = printable((arguments.marker or getpass.getuser()).strip())
    api = Api(MarkingSession(arguments.out, marker, (int(share[1]), int(share[2]))), arguments.solutions)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Server(api, port, arguments.hide_names) as server, suppress(KeyboardInterrupt):
        print(f"Marking as {marker} at {server.url}")
        print("Every mark is saved at once. Press Ctrl-C to stop, and update the grades.", flush=True)
        if not arguments.no_browser:
            server.open_browser()
        server.serve_forever()
    with server.lock:
        if not api.is_published:
            print("", *marks(arguments.out), sep="\n")
    return 0
