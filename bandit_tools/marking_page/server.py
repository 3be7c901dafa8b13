"""Serve the page to this computer alone, and only under an address that holds a secret token."""

from __future__ import annotations

import json
import mimetypes
import re
import secrets
import threading
import webbrowser
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from ..grading.folder import COPIES
from ..grading.pages import templates
from .api import Api

MAX_REQUEST = 2**20  # bytes
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_HERE = Path(__file__).parent
_COPY = re.compile(rf"{COPIES}/[0-9a-f]{{16}}\.[a-z]{{2,5}}")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


class Server(ThreadingHTTPServer):
    def __init__(self, api: Api, port: int = 0, hide_names: bool = False) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.api, self.hide_names, self.lock = api, hide_names, threading.Lock()
        self.token, self.ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/{self.token}/"

    def open_browser(self) -> None:
        """Other users can read a browser's command line, so that gets an address which works only once."""
        threading.Thread(target=webbrowser.open, args=[f"{self.origin}/{self.ticket}/"], daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def log_message(self, *_: Any) -> None:
        """A request's address holds the token."""

    def _send(self, status: int, kind: str, body: bytes, more: dict[str, str] | None = None) -> None:
        with suppress(ConnectionError):
            self.send_response(status)
            headers = {"Content-Type": kind, "Content-Length": str(len(body))}
            for name, value in (HEADERS | headers | (more or {})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def _wanted(self) -> str | None:
        """What follows the token. Without that, the request is answered here."""
        token, _, rest = self.path.removeprefix("/").partition("/")
        is_local = re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", self.headers.get("Host", ""))
        if is_local and secrets.compare_digest(token.encode(), self.server.token.encode()):
            return rest
        if is_local and secrets.compare_digest(token.encode(), self.server.ticket.encode()):
            self.server.ticket = secrets.token_urlsafe(24)
            self._send(303, "text/plain", b"", {"Location": self.server.url})
        else:
            self._send(403, "text/plain", b"Open the address that bandit-lessons mark printed.")
        return None

    def do_GET(self) -> None:
        if (name := self._wanted()) is None:
            return
        session = self.server.api.session
        if not name:
            values = {
                "lesson": session.out.about["lesson"],
                "marker": session.marker,
                "hide": self.server.hide_names,
            }
            page = (
                templates()
                .get_template("marking.html")
                .render(values, style=(_HERE / "page.css").read_text("utf-8"))
            )
            self._send(200, "text/html; charset=utf-8", page.encode())
        elif name == "page.js":
            self._send(200, "text/javascript; charset=utf-8", (_HERE / name).read_bytes())
        elif _COPY.fullmatch(name) and (session.path / name).is_file():
            # A student's file is shown only if it is a picture. Any other is for saving.
            is_picture = name.endswith(_PICTURES)
            kind = (is_picture and mimetypes.guess_type(name)[0]) or "application/octet-stream"
            inert = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
            inert["Content-Disposition"] = "inline" if is_picture else "attachment"
            self._send(200, kind, (session.path / name).read_bytes(), inert)
        else:
            self._send(404, "text/plain", b"There is no such file.")

    def do_POST(self) -> None:
        if (action := self._wanted()) is None:
            return
        try:
            if not 0 <= (size := int(self.headers.get("Content-Length", 0))) <= MAX_REQUEST:
                raise ValueError("That is too much to save at once.")
            request = dict(json.loads(self.rfile.read(size)))
            with self.server.lock:
                status, reply = 200, self.server.api.answer(action, request)
        except (ValueError, OSError) as error:
            status, reply = 400, {"error": str(error)}
        except (LookupError, TypeError):
            status, reply = 400, {"error": "The page asked for something that is not there. Reload it."}
        self._send(status, "application/json", json.dumps(reply).encode())
