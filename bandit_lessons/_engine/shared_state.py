"""Notice when what a policy keeps elsewhere leaks between runs.

Copying a policy does not copy its class attributes, closures, default arguments or globals. Changing
those is harmless in a log or a cache, and ruins a simulation in a memory. So once one has changed, each
run is played a second time with the variable as it was at first, and the two must agree.
"""

import io
import pickle
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from types import CodeType, FunctionType, GeneratorType, ModuleType
from typing import Any

from .copying import GENERATORS
from .paths import PACKAGE

MISSING = object()
CACHED: Any = type(cache(len))
BUILT_IN = 1 << 8  # the flag of a class that is written in C, and cannot be changed


@dataclass(frozen=True)
class Variable:
    """An attribute of a class, function or closure cell, or an entry in a dict of globals."""

    owner_id: int
    name: str
    owner: Any = field(compare=False)
    description: str = field(compare=False)

    def get(self) -> Any:
        if isinstance(self.owner, dict):
            return self.owner.get(self.name, MISSING)
        with suppress(ValueError):  # an empty cell
            source = vars(self.owner).get if isinstance(self.owner, type) else self.owner.__getattribute__
            return source(self.name) if hasattr(self.owner, self.name) else MISSING
        return MISSING

    def set(self, value: Any) -> None:
        is_dict = isinstance(self.owner, dict)
        if value is not MISSING:
            (dict.__setitem__ if is_dict else setattr)(self.owner, self.name, value)
        elif self.get() is not MISSING:
            (dict.__delitem__ if is_dict else delattr)(self.owner, self.name)


@cache
def _library_folders() -> tuple[str, ...]:
    installed = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    return str(PACKAGE), sysconfig.get_path("stdlib"), *installed


def _is_users(thing: Any) -> bool:
    if isinstance(thing, type) and thing.__flags__ & BUILT_IN:
        return False
    module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
    return not str(getattr(module, "__file__", "")).startswith(_library_folders())


def _global_names(code: CodeType) -> set[str]:
    inner = (_global_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _variables(thing: Any) -> Iterator[Variable]:
    """What a user's function, class or module keeps from one run to the next."""
    places: list[tuple[Any, str, str]] = []
    if isinstance(thing, FunctionType) and _is_users(thing):
        cells = zip(thing.__code__.co_freevars, thing.__closure__ or ())
        places += [(cell, "cell_contents", f"the enclosed variable {name}") for name, cell in cells]
        names = sorted(_global_names(thing.__code__))
        places += [(thing.__globals__, name, f"the global variable {name}") for name in names]
        defaults = f"a default argument of {thing.__name__}"
        places += [(thing, "__defaults__", defaults), (thing, "__kwdefaults__", defaults)]
        places += [(thing, "__dict__", f"an attribute of the function {thing.__name__}")]
    elif isinstance(thing, type):
        for cls in filter(_is_users, thing.__mro__):
            places += [(cls, name, f"the class attribute {cls.__name__}.{name}") for name in vars(cls)]
    elif hasattr(thing, "__file__") and _is_users(thing):
        names = [name for name in vars(thing) if not name.startswith("__")]
        places += [(vars(thing), name, f"the global variable {thing.__name__}.{name}") for name in names]
    return (Variable(id(owner), name, owner, description) for owner, name, description in places)


class SharedState:
    """The variables that a policy's code can reach, as they were when the simulation began."""

    def __init__(self, policy: Any) -> None:
        self.policy = policy
        self._kept: dict[int, Any] = {}  # code and generators, which a snapshot only refers to
        self.first = self._snapshot()
        self.changed: list[Variable] = []
        # These cannot be saved or put back, so a few runs are simply played twice over.
        self.opaque = [v for v in self.first if isinstance(v.get(), GeneratorType | CACHED)]

    def _snapshot(self) -> dict[Variable, bytes]:
        found: dict[int, Any] = {}
        waiting: list[Variable] = []

        def by_reference(thing: Any) -> int | None:
            if isinstance(thing, staticmethod | classmethod | property):
                by_reference(getattr(thing, "__func__", None) or thing.fget)  # type: ignore[union-attr]
            elif isinstance(thing, FunctionType | type | ModuleType):
                if id(thing) not in found:
                    waiting.extend(_variables(thing))
            elif not (isinstance(thing, GENERATORS) or thing is MISSING):
                return None
            found[id(thing)] = thing
            return id(thing)

        class Pickler(pickle.Pickler):
            persistent_id = staticmethod(by_reference)

        def pickled(value: Any) -> bytes:
            with suppress(Exception):  # what cannot be pickled, such as an open file, is not watched
                Pickler(saved := io.BytesIO()).dump(value)
                return saved.getvalue()
            return b""

        pickled(self.policy)
        snapshot: dict[Variable, bytes] = {}
        for variable in waiting:  # which grows as more code is found
            if variable not in snapshot:
                snapshot[variable] = pickled(variable.get())
        self._kept |= found
        return snapshot

    def _value(self, saved: bytes | None) -> Any:
        class Unpickler(pickle.Unpickler):
            persistent_load = staticmethod(self._kept.get)

        return MISSING if saved is None else Unpickler(io.BytesIO(saved)).load()

    def look(self) -> dict[Variable, bytes]:
        """Note which variables have changed, and return them all as they are now."""
        now = self._snapshot()
        # A new variable counts only on a class, where it can have been made by the run.
        new = {variable: None for variable in now if isinstance(variable.owner, type)}
        before = new | self.first
        self.changed = [v for v, saved in before.items() if now.get(v) and saved not in (now[v], b"")]
        return now

    def reset(self, snapshot: dict[Variable, bytes]) -> None:
        """Point each changed variable at a new copy of its value in `snapshot`."""
        for variable in self.changed:
            variable.set(self._value(snapshot.get(variable)))

    @contextmanager
    def as_in(self, snapshot: dict[Variable, bytes]) -> Iterator[None]:
        real = [variable.get() for variable in self.changed]
        self.reset(snapshot)
        try:
            yield
        finally:
            for variable, value in zip(self.changed, real):
                variable.set(value)

    def refusal(self, name: str) -> ValueError:
        """The error for a leak. The variables are put back, so that asking again gives the same answer."""
        self.reset(self.first)
        culprits = " and ".join(
            dict.fromkeys(variable.description for variable in (self.changed or self.opaque)[:4])
        )
        return ValueError(
            f"{name} remembers earlier runs through {culprits}, which all runs share: keep its memory on "
            f"self, made in __init__ or start, and draw every random number from rng."
        )
