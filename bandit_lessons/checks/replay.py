"""Whether an answer takes its random numbers from the generator that it is given."""

from dataclasses import replace
from typing import Any

import numpy as np

from . import probes
from .bench import Ask, Reply, Request
from .feedback import Mistake, Wrong
from .plain import decode
from .seen import close

OTHER_GENERATOR = Mistake(
    "does not draw from the generator it is given",
    "Some of its draws come from elsewhere, such as `np.random`, `random` or another generator, so a seed "
    "cannot make an experiment repeatable. Draw everything from the `rng` that is passed in: write "
    "`rng.choice` for `np.random.choice`, and give SciPy's `rvs` the argument `random_state=rng`.",
)


class Replay:
    """Passes requests on, and remembers those that handed the answer a generator."""

    def __init__(self, ask: Ask) -> None:
        self._ask, self._random = ask, list[tuple[Request, Reply]]()

    def __call__(self, request: Request) -> Reply:
        reply = self._ask(request)
        # A policy is played as a copy, but any other kept object may have moved on by the time of the replay.
        repeatable = isinstance(request.target, str) and not request.keep and _holds_rng(request.arguments)
        if "value" in reply and (repeatable or request.probe in (probes.choices, probes.play)):
            self._random.append((request, reply))
        return reply

    def require_same_results(self) -> None:
        """An answer draws from a copy of the request's generator, so asking again repeats its draws."""
        for request, reply in self._random:
            again = self._ask(replace(request, forbidden=frozenset()))  # watching is slow, and was done
            if "value" in again and not close(decode(again["value"]), decode(reply["value"])):
                said = "Your answer gave different results from the same seed."
                raise Wrong(said, OTHER_GENERATOR, credit=0.5)


def _holds_rng(value: Any) -> bool:
    return any(map(_holds_rng, value)) if isinstance(value, tuple) else isinstance(value, np.random.Generator)
