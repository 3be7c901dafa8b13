"""Checks that students never get. They are in `hidden/`, beside `checks/`, since that is handed out whole."""

from __future__ import annotations

import runpy
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from bandit_lessons._engine.validation import number
from bandit_lessons.checks.exercise import Exercise, Judge
from bandit_lessons.checks.feedback import Verdict
from bandit_lessons.checks.sets import checks_file


@dataclass(frozen=True)
class Hidden:
    judge: Judge
    share: float


def hidden(share: float) -> Callable[[Judge], Hidden]:
    """Make a second judge for the exercise of the same name, which decides this share of its points.

    >>> @hidden(0.5)
    ... def double(answer, rng):
    ...     answer(-3).expect(-6)
    >>> double.share
    0.5
    """
    share = number("A hidden check's share", share, 0.01, 1)
    return lambda judge: Hidden(judge, share)


def hidden_file(lesson: int, checks: Path | None) -> Path:
    visible = checks_file(lesson, checks and checks.resolve())
    return visible.parents[1] / "hidden" / visible.name


def split(exercises: dict[str, Exercise], path: Path) -> tuple[dict[str, Exercise], dict[str, Exercise]]:
    """The visible checks and those in the file `path`, each worth its share of an exercise's points."""
    visible, secret = {name: e for name, e in exercises.items() if e.judge}, {}
    if not path.exists():
        return visible, {}
    for name, item in runpy.run_path(str(path)).items():
        if isinstance(item, Exercise):
            raise ValueError(f"In {path}, {name} should be marked @hidden(share), and not as an exercise.")
        if isinstance(item, Hidden):
            if name not in visible:
                raise ValueError(f"In {path}, {name} should have the name of one of {', '.join(visible)}.")
            whole, points = visible[name], round(visible[name].points * item.share, 2)
            visible[name] = replace(whole, points=round(whole.points - points, 2))
            secret[name] = replace(whole, points=points, judge=item.judge)
    if not secret:
        raise ValueError(f"{path} has no judge that is marked @hidden(share).")
    return visible, secret


def hidden_summary(verdict: Verdict) -> str:
    """What a student learns of a hidden check. Its message would quote its inputs, so they get only names."""
    names = dict.fromkeys(filter(None, [verdict.mistake, *(name for _, _, name in verdict.losses)]))
    why = f": {'; '.join(names)}" if names else ""
    return f"A hidden check gave {verdict.score:g} of {verdict.points:g}{why}."


def combine(visible: Verdict, secret: Verdict) -> Verdict:
    """One verdict for the whole exercise."""
    points = round(visible.points + secret.points, 2)
    if visible.status == "not attempted":
        return replace(visible, points=points)
    passed, failed = visible.status == "correct", secret.status != "correct"
    message = "It passes the visible check." if passed and failed else visible.message
    return replace(
        replace(secret, status="wrong") if passed and failed else visible,
        score=round(visible.score + secret.score, 2),
        points=points,
        message=f"{message}\n\n{hidden_summary(secret)}".strip(),
        losses=[*visible.losses, *secret.losses],
    )
