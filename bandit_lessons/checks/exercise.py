"""One exercise: its points, its hints, and the judge that marks it."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._engine.delays import Delayed
from ..policies import Adapter
from .answer import Answer
from .bench import Ask, Request, from_package, is_started
from .feedback import UNFINISHED, UNREADABLE, USUAL_NUMBERS, NotAttempted, Verdict, Wrong, code
from .numbers import Numbers
from .parts import part, scoring
from .replay import Replay

NOTEBOOK_SEED, GRADER_SEED = 0, 2024
Judge = Callable[..., str | None]


@dataclass(frozen=True)
class Exercise:
    """An exercise that has a judge is autograded. One that has a rubric is marked by hand."""

    name: str
    title: str
    points: float
    hints: tuple[str, ...]
    judge: Judge | None = None
    answers: tuple[str, ...] = ()
    forbidden: frozenset[str] = frozenset()
    slow: bool = False
    rubric: tuple[tuple[float, str], ...] = ()
    numbers: Numbers | None = None

    def given(self, student: str = "") -> dict[str, Any]:
        """The numbers in this student's statement. With no student, the usual ones."""
        return self.numbers.of(student, self.name) if self.numbers else {}

    def mark(self, ask: Ask, seed: int = NOTEBOOK_SEED, student: str = "") -> Verdict:
        """Judge the answers that `ask` reaches, on the inputs that `seed` gives and the student's numbers."""
        assert self.judge
        rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        replay, praise = Replay(ask), None
        answers = [Answer(name, name, replay, rng, self.forbidden) for name in self.answers]
        with scoring() as parts, np.errstate(all="ignore"):
            praise = self.judge(*answers, rng, **self.given(student))
        failures = [(share, failure) for share, failure in parts if failure]
        if not self.slow and (passed := round(1 - sum(share for share, _ in failures), 9)):
            with scoring() as parts, part(passed):  # so that a second slip cannot escape this charge
                replay.require_same_results()
            failures += [(share, failure) for share, failure in parts if failure]
        if not failures:
            return Verdict("correct", self.points, self.points, praise or "")
        if all(isinstance(failure, NotAttempted) for _, failure in failures) and not any(
            ask(Request(name, is_started, ())).get("value") for name in self.answers
        ):
            return Verdict("not attempted", 0, self.points, str(failures[0][1]))
        verdict = self._lost([(share, _as_wrong(failure)) for share, failure in failures])
        if student and self.numbers and self.mark(ask, seed).status == "correct":
            return replace(verdict, message=USUAL_NUMBERS.advice, mistake=USUAL_NUMBERS.name, lesson=None)
        return verdict

    def _lost(self, failures: list[tuple[float, Wrong]]) -> Verdict:
        """Each part's failure is charged, and each distinct kind of failure is told once."""
        losses = [
            (self.points * share, w.cost, w.mistake.name if w.mistake else None) for share, w in failures
        ]
        told: dict[Any, str] = {}
        for _, wrong in failures:
            told.setdefault(
                wrong.mistake, f"{wrong.message} {wrong.mistake.advice if wrong.mistake else ''}".strip()
            )
        first = failures[0][1].mistake
        name, lesson = (first.name, first.lesson) if first else (None, None)
        return Verdict("wrong", 0, self.points, "\n\n".join(told.values()), name, lesson, losses).at({})

    def unreadable(self, error: Exception) -> Verdict:
        """The verdict when the judge itself fails, as it may on a value that nobody foresaw."""
        message = (
            f"The check could not make sense of your answer ({code(f'{type(error).__name__}: {error}')}). "
            f"Compare the kind of value that it gives with what the exercise asks for."
        )
        return Verdict("wrong", 0, self.points, message, UNREADABLE.name)


def _as_wrong(failure: Wrong | NotAttempted) -> Wrong:
    return failure if isinstance(failure, Wrong) else Wrong(f"You have made a start. {failure}", UNFINISHED)


def exercise(
    title: str,
    *,
    points: float,
    hints: Sequence[str],
    answers: Sequence[str] = (),
    forbid: Sequence[Any] = (),
    slow: bool = False,
    numbers: Numbers | None = None,
) -> Callable[[Judge], Exercise]:
    """Make an exercise of a judge: a function of one handle for each answer, and then a generator.

    The exercise takes the judge's name, and so does its answer unless `answers` lists others. An answer
    may not call the package's functions and classes in `forbid`, where `bl.Policy` means all its policies.
    A `slow` check may take ten seconds and not one. The judge gets the student's `numbers` as keywords.

    >>> @exercise("Doubling", points=1, hints=["Add it to itself."])
    ... def double(answer, rng):
    ...     answer(x := rng.integers(9)).expect(2 * x)
    >>> double.answers
    ('double',)
    """

    def define(judge: Judge) -> Exercise:
        name, forbidden = judge.__name__, frozenset(_names(forbid))
        names = tuple(answers) or (name,)
        return Exercise(name, title, points, tuple(hints), judge, names, forbidden, slow, numbers=numbers)

    return define


def _names(things: Sequence[Any]) -> Iterator[str]:
    for thing in filter(from_package, things):
        if thing in (Adapter, Delayed):  # these play the learner's own policy
            continue
        if thing.__name__ != "Policy":  # a learner's own policy inherits its empty methods
            yield thing.__name__
        if isinstance(thing, type):
            yield from _names(thing.__subclasses__())


def written(title: str, *, rubric: Sequence[tuple[float, str]], hints: Sequence[str]) -> Exercise:
    """An exercise marked by hand, named by its variable. The rubric lists (points, for what).

    >>> written("A proof", rubric=[(1, "Names the event."), (2, "Bounds it.")], hints=[]).points
    3
    """
    return Exercise("", title, sum(points for points, _ in rubric), tuple(hints), rubric=tuple(rubric))
