"""A bandit made from the user's own rewards."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._engine.audit import require_declared_means
from .._engine.noise import generator
from .._engine.validation import Floats, brief, number, numbers, whole
from ..bandits import Bandit

MAX_ARMS = 1000  # every arm's reward is drawn in every round
CALLS_FOR_A_MEAN, DRAWS_A_CALL = 256, 2**14

Sampler = Callable[[np.random.Generator, int], Any]


class SampledBandit(Bandit):
    """Each arm pays draws from past data, a SciPy distribution, or a function `(rng, size) -> rewards`.

    `arms` is a list, or a dict by name. Data are resampled with replacement. Regret needs each arm's true
    mean: a function's is estimated from four million draws, unless `means` gives them all.

    >>> from scipy import stats
    >>> shop = SampledBandit({"old": [0, 0, 0, 40], "new": stats.expon(scale=12)})
    >>> shop.means
    array([10., 12.])
    """

    def __init__(self, arms: Mapping[Any, Any] | Iterable[Any], means: ArrayLike | None = None) -> None:
        if getattr(arms, "ndim", 0) == 2 and not hasattr(arms, "items"):
            raise ValueError(
                "An array does not say whether its rows or its columns are the arms: pass a list."
            )
        named = (
            dict(arms.items()) if hasattr(arms, "items") else {f"arm {n}": arm for n, arm in enumerate(arms)}
        )
        whole("The number of arms", len(named), most=MAX_ARMS)
        self.samplers = {name: _sampler(name, source) for name, source in named.items()}
        own_means = [self._mean(name, source) for name, source in named.items()] if means is None else means
        if np.shape(own_means) != (len(named),):
            raise ValueError(f"means must list one number for each of the {len(named)} arms.")
        super().__init__(own_means, list(named))
        if means is not None:
            require_declared_means(self, horizon=1)

    def _draw(self, name: Any, rng: np.random.Generator, size: int) -> Floats:
        try:
            draws = self.samplers[name](rng, size)
        except TypeError as error:
            raise TypeError(f"The sampler of {name} must be a function of (rng, size): {error}.") from error
        if np.shape(draws) != (size,):
            raise ValueError(f"The sampler of {name} must return `size` rewards, not {brief(draws)}.")
        return np.asarray(draws, dtype=float)

    def _mean(self, name: Any, source: Any) -> float:
        if _is_distribution(source):
            mean = source.mean()
        else:
            mean = (self._many_draws(name) if callable(source) else _past_rewards(name, source)).mean()
        return number(f"The mean of {name}", mean)

    def _many_draws(self, name: Any) -> Floats:
        rng = generator(0, 4)
        draws = np.array([self._draw(name, rng, DRAWS_A_CALL) for _ in range(CALLS_FOR_A_MEAN)])
        if draws.mean(axis=1).var() > 1e-12 * draws.mean() ** 2 + 10 * draws.var() / DRAWS_A_CALL:
            raise ValueError(
                f"The rewards from one call of {name}'s sampler move together: give every draw `size`."
            )
        return draws

    def luck(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        draws = [self._draw(name, rng, int(np.prod(shape))) for name in self.samplers]
        return np.stack(draws, axis=-1).reshape(*shape, self.arms)

    def reward(self, arm: Any, luck: Any, t: int) -> Any:
        return luck[arm] if luck.ndim == 1 else luck[np.arange(len(luck)), arm]


def _is_distribution(source: Any) -> bool:
    return hasattr(source, "cdf")


def _sampler(name: Any, source: Any) -> Sampler:
    if hasattr(source, "freeze"):
        raise TypeError(f"{name} needs its distribution's parameters, as in stats.poisson(3).")
    if hasattr(source, "rvs"):
        return lambda rng, size: source.rvs(size=size, random_state=rng)
    if _is_distribution(source):  # SciPy's newer random variables, such as stats.Normal
        return lambda rng, size: source.sample(size, rng=rng)
    if callable(source):
        return source
    data = _past_rewards(name, source)
    return lambda rng, size: rng.choice(data, size)


def _past_rewards(name: Any, source: Any) -> Floats:
    data = numbers(f"the past rewards of {name}", source.compressed() if np.ma.isMA(source) else source)
    if data.ndim != 1 or data.size == 0:
        raise ValueError(
            f"{name} needs a list of past rewards, a SciPy distribution or a function of (rng, size), "
            f"not {brief(source)}."
        )
    return data
