"""The half of a check that runs beside the learner's code, in the notebook or in the grader's sandbox."""

import copy
import inspect
import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

from ..policies import Policy
from .plain import encode

PACKAGE = __name__.partition(".")[0]
WATCHED_EVENTS = 20_000  # watching slows every call, so only the start of an observation is watched


@dataclass(frozen=True)
class Request:
    """Run `probe(target, *arguments)`. The target is an answer's name, or the number of a kept object."""

    target: str | int
    probe: Callable[..., Any]
    arguments: tuple[Any, ...]
    keep: bool = False
    forbidden: frozenset[str] = frozenset()


Reply = dict[str, Any]
Ask = Callable[[Request], Reply]


class Sink(io.TextIOBase):
    """Swallows what is printed, and remembers whether anything was."""

    used = False

    def write(self, text: str) -> int:
        self.used = self.used or bool(text.strip())
        return len(text)


def from_package(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).partition(".")[0] == PACKAGE


def _stub() -> None:
    raise NotImplementedError


def functions_of(answer: Any) -> list[CodeType]:
    """The code of a function, or of the methods of a class."""
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    return [found.__code__ for found in map(inspect.unwrap, members) if inspect.isfunction(found)]


def is_started(answer: Any) -> bool:
    """Whether an answer holds more than the stubs that it was handed out with."""
    stub, functions = _stub.__code__, functions_of(answer)
    return not functions or any((f.co_code, f.co_names) != (stub.co_code, stub.co_names) for f in functions)


@contextmanager
def _watching(forbidden: frozenset[str], used: set[str]) -> Iterator[None]:
    """Add to `used` each of the package's `forbidden` functions and classes that gets called."""
    before, left = sys.getprofile(), WATCHED_EVENTS

    def watch(frame: Any, event: str, _: Any) -> None:
        nonlocal left
        if (left := left - 1) < 0:
            sys.setprofile(before)
        elif event == "call" and frame.f_globals.get("__name__", "").startswith(f"{PACKAGE}."):
            used.update(forbidden & {frame.f_code.co_qualname.partition(".")[0]})

    if forbidden:
        sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(before)


def learners_line(frame: FrameType | None, namespace: dict[str, Any]) -> str:
    """The innermost line of the learner's own that is running, in `frame` or in what called it."""
    return _last_line(reversed(list(traceback.walk_stack(frame))), namespace)


def _last_line(frames: Iterable[tuple[FrameType, int]], namespace: dict[str, Any]) -> str:
    own = [(frame.f_code.co_filename, line) for frame, line in frames if frame.f_globals is namespace]
    return linecache.getline(own[-1][0], own[-1][1] or 0).strip()[:1000] if own else ""


def describe(error: BaseException, namespace: dict[str, Any]) -> Reply:
    """An exception, with the last line of the learner's own that it passed through."""
    line = _last_line(traceback.walk_tb(error.__traceback__), namespace)
    return {"error": type(error).__name__, "detail": str(error)[:1000], "line": line}


class Bench:
    """Answers requests about the names in `namespace`, with plain data."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.kept: list[Any] = []

    def __call__(self, request: Request) -> Reply:
        name = request.target
        target = self.kept[name] if isinstance(name, int) else self.namespace.get(name, ...)
        if target is ...:
            return {"missing": True}
        if (
            isinstance(name, str)
            and from_package(target)
            and (callable(target) or isinstance(target, Policy))
        ):
            return {"borrowed": getattr(target, "__qualname__", type(target).__name__)}

        arguments = copy.deepcopy(request.arguments)
        printed, used = Sink(), set[str]()
        try:
            with redirect_stdout(printed), redirect_stderr(Sink()), warnings.catch_warnings(action="ignore"):
                with _watching(request.forbidden, used):
                    value = request.probe(target, *arguments)
                if request.keep:
                    self.kept.append(value)
                    value = len(self.kept) - 1
                reply = {"value": encode(value), "printed": printed.used}
        except NotImplementedError as error:
            *_, (frame, _) = traceback.walk_tb(error.__traceback__)
            if frame.f_globals is not self.namespace:  # a library's own error
                return describe(error, self.namespace)
            return {"missing": True, "stub": frame.f_code.co_qualname.rpartition("<locals>.")[2]}
        except BaseException as error:  # sys.exit() and an interrupt are outcomes to report too
            return describe(error, self.namespace)
        return {"borrowed": min(used)} if used else reply
