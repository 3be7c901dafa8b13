"""The standard observations. Each runs beside the learner's code, and is given the answer itself."""

import inspect
from typing import Any

import numpy as np

from .._engine.choosing import is_batched
from .._engine.copying import copier
from ..bandits import Bandit
from ..policies import as_policy
from ..simulation import simulate
from ..tally import Tally
from .plain import encode


def itself(answer: Any) -> Any:
    return answer


def call(function: Any, arguments: tuple[Any, ...]) -> tuple[Any, bool]:
    """What the function returns, and whether it changed its inputs."""
    before = repr(encode(arguments))
    value = function(*arguments)
    return list(value) if inspect.isgenerator(value) else value, repr(encode(arguments)) != before


def repeat(function: Any, draws: int, arguments: tuple[Any, ...]) -> tuple[list[Any], bool]:
    first, changed = call(function, arguments)
    return [first] if changed else [first, *(function(*arguments) for _ in range(draws - 1))], changed


def choices(policy: Any, past: Any, arms: int, draws: int, rng: np.random.Generator) -> Any:
    """The next choice of `draws` copies of a policy. `past` is (pulls, means), or a list of pulls made."""
    policy = copier(as_policy(policy))()
    runs = draws if is_batched(policy) else None
    tally = Tally.of(past[0], past[1], runs) if isinstance(past, tuple) else Tally(arms, runs)
    policy.start(tally)
    if not isinstance(past, tuple):
        for pull in past:
            policy.choose(tally, rng)  # a policy may work out in `choose` something that its `observe` needs
            arm, reward = (np.full(runs, value) for value in pull) if runs else pull
            tally.record(arm, reward)
            policy.observe(arm, reward)
    if runs:
        return policy.choose(tally, rng)
    fresh = copier(policy)
    return [fresh().choose(tally, rng) for _ in range(draws)]


def play(policy: Any, bandit: Bandit, horizon: int, runs: int, seed: int, history: bool) -> dict[str, Any]:
    result = simulate(policy, bandit, horizon, runs, seed, history=history)
    outcome = {"regret": result.regret, "pulls": result.pulls}
    return outcome | ({"arms": result.history.arms, "rewards": result.history.rewards} if history else {})
