"""Show a policy's real source in a lesson, so that what is shown is what runs."""

import inspect
import textwrap
from typing import Any


class Source:
    def __init__(self, code: str) -> None:
        self.code = code

    def __repr__(self) -> str:
        return self.code

    def _repr_markdown_(self) -> str:
        return f"```python\n{self.code}\n```"


def source(*definitions: Any) -> Source:
    """The source of these functions, methods or classes, for display.

    >>> source(bl.EqualExploration.choose)
    def choose(self, tally: Tally, rng: Generator) -> Any:
        return argmax(-tally.chosen, rng)
    """
    return Source("\n\n".join(textwrap.dedent(inspect.getsource(item)).strip() for item in definitions))
