"""Partial credit: each part of an exercise earns its share, whatever happens in the others."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .feedback import NotAttempted, Wrong

Outcomes = list[tuple[float, Wrong | NotAttempted | None]]  # each part's share, and how it failed
_outcomes: ContextVar[Outcomes] = ContextVar("outcomes")


@contextmanager
def scoring() -> Iterator[Outcomes]:
    """Collect the outcomes of a judge's parts. What the judge does outside them is the remaining share."""
    outcomes: Outcomes = []
    token, failure = _outcomes.set(outcomes), None
    try:
        yield outcomes
    except (Wrong, NotAttempted) as error:
        failure = error
    finally:
        _outcomes.reset(token)
    if (rest := round(1 - sum(share for share, _ in outcomes), 9)) < 0:
        raise ValueError("The shares of an exercise's parts add up to more than 1.")
    if rest or failure:
        outcomes.append((rest, failure))


@contextmanager
def part(share: float) -> Iterator[None]:
    """In a judge, `with part(0.25):` lets a failure inside cost at most that share, and the judge go on."""
    with scoring() as inner:
        yield
    _outcomes.get().extend((share * portion, failure) for portion, failure in inner)
