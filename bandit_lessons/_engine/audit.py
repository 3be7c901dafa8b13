"""Check that a bandit of the user's own pays what its `means` say, since regret is computed from those."""

import copy
from contextlib import suppress
from typing import Any

import numpy as np

from ..bandits import Bandit
from .cores import from_course
from .noise import generator, luck_size
from .validation import Floats

ROUNDS = 16  # spread over the horizon
# A suspicion from the small sample, in standard errors, must be confirmed by the large one.
STAGES = [(2**18, 4), (2**22, 6)]


def audit(bandit: Bandit, horizon: int, batched: bool) -> None:
    """Refuse a user's bandit that would give wrong results. One that defines `gap` answers for its means."""
    if from_course(bandit) or bandit.choice_shape:
        return
    trial, name = copy.deepcopy(bandit), type(bandit).__name__
    runs = 8 if bandit.means.ndim == 1 else len(bandit.means)
    arms, luck = np.arange(runs) % bandit.arms, trial.luck(generator(0, 3), (1, runs))[0]
    if batched and not _takes_arrays(trial, arms, luck):
        raise ValueError(
            f"This policy plays many runs at once, so {name}.reward must give a reward for each entry of the "
            f"arrays `arm` and `luck`: write np.where(arm == 0, a, b) in place of an if."
        )
    first, second = (_rewards(trial, arms, luck, 1) for _ in range(2))
    if not np.array_equal(first, second, equal_nan=True):
        raise ValueError(
            f"{name}.reward paid differently for the same arm, luck and round, so runs cannot be compared: "
            f"draw everything random in luck, and keep no memory of earlier pulls."
        )
    if type(bandit).gap is Bandit.gap:
        require_declared_means(trial, horizon)


def require_declared_means(bandit: Bandit, horizon: int) -> None:
    for stage, (draws, limit) in enumerate(STAGES):
        arm, late, declared, paid = _sample(bandit, horizon, draws, generator(stage, 3))
        # Errors could cancel over the horizon or, where each run has its own means, over the runs.
        group = 4 * arm + 2 * late + (declared > bandit.means.mean())
        error = paid - declared
        if not np.isfinite(error).all():
            return  # the simulation will name the round
        pulls, sums, squares = (np.bincount(group, weights) for weights in [None, error, error**2])
        scatter = np.sqrt(np.maximum(squares - sums**2 / np.maximum(pulls, 1), 0))
        # A large reward may be too rare to have come up, and a declared mean may have been rounded.
        unseen = 3 * limit * (np.ptp(paid) or 1)
        slack = limit * scatter + unseen + 1e-3 * np.ptp(bandit.means) * pulls
        worst = group == np.argmax(abs(sums) - slack)
        if (abs(sums) <= slack).all():
            return
    raise ValueError(
        f"{type(bandit).__name__} declares a mean of {declared[worst].mean():.4g} for "
        f"{bandit.names[arm[worst][0]]}, but that pays {paid[worst].mean():.4g} on average: correct its "
        f"means or its rewards, or define gap if its means change from round to round."
    )


def _sample(bandit: Bandit, horizon: int, draws: int, rng: np.random.Generator) -> tuple[Any, ...]:
    """Pulls of random arms: each arm, whether it came late in the horizon, its mean and its reward."""
    one_problem = bandit.means.ndim == 1
    runs = max(1, draws // ROUNDS // max(1, luck_size(bandit) // 8)) if one_problem else len(bandit.means)
    pulls = []
    for t in np.linspace(1, horizon, ROUNDS if one_problem else np.clip(draws // runs, ROUNDS, 1024)).round():
        arm, luck = rng.integers(bandit.arms, size=runs), bandit.luck(rng, (1, runs))[0]
        paid = _rewards(bandit, arm, luck, int(t))
        pulls.append((arm, np.full(runs, t > horizon / 2), bandit.of_arm(bandit.means, arm), paid))
    return tuple(map(np.concatenate, zip(*pulls)))


def _takes_arrays(bandit: Bandit, arm: Any, luck: Any) -> bool:
    with suppress(TypeError, ValueError):
        return np.shape(bandit.reward(arm, luck, 1)) == arm.shape
    return False


def _rewards(bandit: Bandit, arm: Any, luck: Any, t: int) -> Floats:
    if _takes_arrays(bandit, arm, luck):
        return np.asarray(bandit.reward(arm, luck, t), dtype=float)
    return np.array([bandit.for_runs(run).reward(int(arm[run]), luck[run], t) for run in range(len(arm))])
