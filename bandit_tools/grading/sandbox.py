"""The grader's end of a sandbox. Requests go in as pickles; only JSON comes out."""

from __future__ import annotations

import json
import math
import os
import pickle
import re
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, Literal, Self

import cloudpickle

from bandit_lessons.checks.bench import Reply, Request

from . import container
from .bubblewrap import PACKAGE, bubblewrap, libraries
from .link import PipeLink, SocketLink

START_SECONDS = 300
_WORTH_PRELOADING = ("numpy", "scipy", "pandas", "matplotlib", PACKAGE.name)
# Importing makes no garbage, and looking for it would be paid for by every submission.
_RUNNER = ["-B", "-P", "-c", f"import gc; gc.disable(); from {__package__}.runner import main; main()"]
_VARIABLES = {
    "HOME": "/tmp",
    "MPLBACKEND": "agg",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "TQDM_DISABLE": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}

Isolation = Literal["bubblewrap", "podman", "docker", "another user", "none"]
Link = SocketLink | PipeLink


class SandboxError(Exception):
    """The sandbox could not be started, which is never the student's fault."""


class PastDeadline(BaseException):
    """Not an `Exception`, so that it is never taken for a fault in a judge."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  # of CPU time, for one statement or one check
    megabytes: int = 2048
    isolation: Isolation = "bubblewrap"
    patience: float = 30  # seconds of waiting, on top of ten times the CPU limit
    total_seconds: float = math.inf  # on the clock, shared among one submission's checks
    image: str | None = None  # of a container


def _pickled(message: object) -> bytes:
    try:
        return pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, AttributeError, TypeError):  # it holds a judge's own function or class
        return bytes(cloudpickle.dumps(message))


class Session:
    """One fork of the runner, with a namespace of its own."""

    def __init__(self, link: Link, patience: float, deadline: float) -> None:
        self.link, self.patience = link, patience
        self.deadline, self.ended, self._wait = deadline, False, float(START_SECONDS)

    def allow(self, seconds: float) -> None:
        """Give the requests that follow this much CPU time between them."""
        self._seconds: float | None = seconds
        # Only code that sleeps or blocks should ever meet this limit, however busy the machine is.
        self._wait = 10 * seconds + self.patience

    def ask(self, request: Request | str | tuple[dict[str, bytes], dict[str, Any]]) -> Reply:
        """Observe an answer, run a statement, or hand over the student's files and numbers."""
        message, self._seconds = _pickled((self._seconds, request)), None
        return self.exchange(message)

    def exchange(self, message: bytes) -> Reply:
        left = self.deadline - time.monotonic()
        try:
            reply = dict(json.loads(self.link.exchange(message, max(0.001, min(self._wait, left)))))
        except TimeoutError:
            if left < self._wait:
                raise PastDeadline from None
            reply = {"error": "OutOfTime", "detail": "", "ended": True}
        except (OSError, ValueError, TypeError, RecursionError):
            reply = {
                "error": "Crash",
                "detail": "Python quit, or passed a limit on time or size",
                "ended": True,
            }
        self.ended |= "ended" in reply
        return reply


class Sandbox:
    """One submission's sandbox. Starting a session ends the one before. `files` are put in its folder."""

    def __init__(self, limits: Limits, files: dict[str, bytes] | None = None) -> None:
        self.limits, self.files, self._running = limits, files or {}, ExitStack()
        self.deadline = math.inf  # by `time.monotonic`, for the sessions that start from now on
        self.numbers: dict[str, dict[str, Any]] = {}  # what `check.numbers` gives
        self._link: Link | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()
        self._link = None

    def session(self, imports: list[str]) -> Session:
        """A fresh namespace. The large libraries among `imports` are loaded once for all the sessions."""
        preload = sorted({name for name in imports if name.partition(".")[0] in _WORTH_PRELOADING})
        for _ in range(2):  # the student's code may have killed the runner
            self._link = self._link or self._start()
            self._link.open(" ".join(["numpy", *preload]).encode()[:4000])
            session = Session(self._link, self.limits.patience, self.deadline)
            if session.exchange(b"") == {}:
                session.allow(self.limits.seconds)
                session.ask((self.files, self.numbers))
                return session
            self._errors.seek(0)
            message = self._errors.read(10_000).decode(errors="replace").strip()
            message = re.sub(r"\s*(Run|See) '\w+ run --help'.*", "", message).rpartition("\n")[2]
            self.__exit__()
        raise SandboxError(message or "It stopped without a message.")

    def _start(self) -> Link:
        self._errors = self._running.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        # Processes are counted for each user, so sandboxes that run side by side get different ones.
        user = 40_000 + os.getpid() % 20_000
        try:
            link = (
                self._in_container(user) if self.limits.isolation in container.ENGINES else self._here(user)
            )
        except FileNotFoundError as error:
            raise SandboxError(str(error)) from None
        self._running.callback(link.close)
        return link

    def _in_container(self, user: int) -> Link:
        engine, megabytes, name = self.limits.isolation, self.limits.megabytes, f"bandit-{uuid.uuid4().hex}"
        command = container.run(engine, name, str(self.limits.image), megabytes, user, _VARIABLES)
        process = subprocess.Popen(
            [*command, *_RUNNER, str(megabytes << 20), "0", "relay"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,
        )
        self._running.callback(lambda: container.remove(engine, name) if _stop(process) else None)
        return PipeLink(process)

    def _here(self, user: int) -> Link:
        keep, isolation = self._running.enter_context, self.limits.isolation
        command = bubblewrap() if isolation == "bubblewrap" else []
        home = "/tmp" if command else keep(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        user *= isolation != "none" and os.getuid() == 0
        if user and not command:
            os.chown(home, user, user)
        paths = {"PATH": os.defpath, "PYTHONPATH": os.pathsep.join(map(str, [PACKAGE.parent, *libraries()]))}
        control, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [*command, sys.executable, *_RUNNER, str(self.limits.megabytes << 20), str(user)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                cwd=home,
                env=_VARIABLES | paths | {"HOME": home, "TMPDIR": home},
                start_new_session=True,
            )
        self._running.callback(_stop, process)
        return SocketLink(control)


def _stop(process: subprocess.Popen[bytes]) -> int:
    with suppress(subprocess.TimeoutExpired):
        process.wait(5)  # the runner tidies up and leaves when its link closes
    process.kill()
    return process.wait()


def why_no_sandbox() -> str | None:
    """What stops bubblewrap from starting here, if anything does."""
    try:
        with Sandbox(Limits()) as sandbox:
            sandbox.session([])
    except SandboxError as error:
        return str(error)
    return None
