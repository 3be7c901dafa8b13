"""Mark a class, with one worker a core. Each record goes straight to a file, so memory stays flat."""

from __future__ import annotations

import faulthandler
import multiprocessing
import os
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from tqdm import tqdm

from bandit_lessons.checks.bench import Sink

from .autograde import Assignment, mark, ungraded
from .folder import save_record
from .records import Record
from .sandbox import SandboxError
from .submissions import Submission

START_METHOD = "fork" if sys.platform == "linux" else "spawn"


class _Overdue(BaseException):
    """Not an `Exception`, so that it is never taken for a fault in one exercise."""


def _overdue(*_: Any) -> None:
    raise _Overdue


@contextmanager
def _time_limit(cpu: float, clock: float) -> Iterator[None]:
    """On reading and judging, which happen outside the sandbox."""
    if sys.platform == "win32":
        # It has no such timers, so the worker is ended and another takes its place.
        faulthandler.dump_traceback_later(clock, exit=True)
        yield
        return
    timers = {signal.ITIMER_PROF: (signal.SIGPROF, cpu), signal.ITIMER_REAL: (signal.SIGALRM, clock)}
    try:
        for timer, (number, seconds) in timers.items():
            signal.signal(number, _overdue)
            signal.setitimer(timer, seconds)
        yield
    finally:
        for timer in timers:
            signal.setitimer(timer, 0)


def _mark_within_limits(submission: Submission, assignment: Assignment, folder: Path) -> Record:
    seconds = assignment.limits.seconds
    try:
        # A judge's own progress bar would run through the class's.
        with _time_limit(10 * seconds + 60, 100 * seconds + 600), redirect_stderr(Sink()):
            return mark(submission, assignment, folder)
    except _Overdue:
        return ungraded(submission, "It took too long in all: grade it again with a larger --seconds.")
    except SandboxError as error:
        return ungraded(submission, f"Its sandbox did not start: {error}")
    except Exception as error:
        return ungraded(submission, f"The grader failed on it with {type(error).__name__}: {error}")


def _work(
    submissions: list[Submission], assignment: Assignment, folder: Path, taken: Any, parent: int
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while os.getppid() == parent:
        with taken.get_lock():
            index, taken.value = taken.value, taken.value + 1
        if index >= len(submissions):
            return
        save_record(result(folder, index), _mark_within_limits(submissions[index], assignment, folder))
    shutil.rmtree(folder, ignore_errors=True)  # the command was killed, and cannot tidy up after itself


def result(folder: Path, index: int) -> Path:
    """Where `mark_all` leaves the record of one submission."""
    return folder / f"{index}.json"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def mark_all(submissions: list[Submission], assignment: Assignment, folder: Path, workers: int) -> None:
    """Leave a record for every submission in `folder`, even if a worker dies."""
    context: Any = multiprocessing.get_context(START_METHOD)
    taken, running = context.Value("i", 0), list[Any]()
    tqdm.monitor_interval = 0  # forking is only safe without threads
    try:
        with tqdm(total=len(submissions), desc="Grading", unit=" students") as bar:
            while running or taken.value < len(submissions):
                for _ in range(min(workers - len(running), len(submissions) - taken.value)):
                    job = submissions, assignment, folder, taken, os.getpid()
                    (worker := context.Process(target=_work, args=job)).start()
                    running.append(worker)
                wait([worker.sentinel for worker in running], timeout=0.5)
                if not taken.value and any(worker.exitcode for worker in running):
                    raise OSError("The grader's workers could not start.")
                running = [worker for worker in running if worker.is_alive()]
                bar.update(sum(name.endswith(".json") for name in os.listdir(folder)) - bar.n)
    finally:
        for worker in running:
            worker.kill()
            worker.join()
    for index, submission in enumerate(submissions):
        if not (path := result(folder, index)).exists():
            save_record(path, ungraded(submission, "The grader's process was killed while marking it."))
