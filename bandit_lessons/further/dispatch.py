"""Bandits in which a choice is a whole plan: a route, or a driver for every zone (lesson 13)."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from .._engine.delays import SetBandit
from .._engine.noise import generator
from .._engine.validation import Floats, Ints, number, numbers, positive, whole
from .city import City

SHAPE = 9  # a Gamma variable of this shape has an sd of a third of its mean
MAX_CITIES = 10_000
TRIPS_A_DAY, RUSH_TRIPS = 12, 4


def _scatter(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    return rng.gamma(SHAPE, 1 / SHAPE, shape)


def _drawn(guess: Floats, cities: int | None, seed: int) -> Floats:
    rows = () if cities is None else (whole("cities", cities, most=MAX_CITIES),)
    return guess * _scatter(generator(whole("seed", seed, least=0), 2), (*rows, len(guess)))


class Dispatch(SetBandit):
    """Each arm in the plan takes a random time, and its reward is minus that many minutes.

    guess    the map's time for each arm, which a policy may use
    minutes  the true mean times, which it may not: one row for each of `cities` runs, if that is given

    True means scatter about the guess, and single times about the true mean, with an sd of a third.
    """

    def __init__(self, guess: Floats, minutes: ArrayLike, slowdown: Any = 1.0) -> None:
        self.guess, self.minutes = guess, positive("minutes", minutes)
        if self.minutes.shape[-1:] != guess.shape:
            raise ValueError(f"minutes must give a mean time for each of the {len(guess)} arms.")
        super().__init__(-self.minutes)
        self.rush_minutes = self.minutes * slowdown
        self.best_plan, self.best_rush_plan = self.solve(self.minutes), self.solve(self.rush_minutes)

    @abstractmethod
    def solve(self, minutes: ArrayLike) -> Ints:
        """The best plan if the arms took these times: 1 for each arm in it. The last axis is the arms."""

    @staticmethod
    def is_rush(t: Any) -> Any:
        """Whether round `t` is one of the last four of its day's twelve."""
        return (t - 1) % TRIPS_A_DAY >= TRIPS_A_DAY - RUSH_TRIPS

    def _at(self, t: Any, quiet: Any, rush: Any) -> Any:
        return np.where(np.expand_dims(self.is_rush(t), -1), rush, quiet)

    def luck(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return _scatter(rng, (*shape, self.arms))

    def reward(self, pulls: Any, luck: Any, t: int) -> Floats:
        return -pulls * self._at(t, self.minutes, self.rush_minutes) * luck

    def gap(self, pulls: Any, luck: Any, t: Any) -> Floats:
        extra = pulls - self._at(t, self.best_plan, self.best_rush_plan)
        return (extra * self._at(t, self.minutes, self.rush_minutes)).sum(axis=-1)


class Deliveries(Dispatch):
    """A courier's trips across the city. The arms are its roads.

    In the rush hour, the central roads take `rush` times as long as usual. Pass `minutes` to set the true
    means yourself, instead of drawing them.

    >>> job = Deliveries()
    >>> print(job.allows(job.solve(job.guess)))
    True
    """

    rule = "roads that make one unbroken route from the kitchen to the customer"

    def __init__(
        self, cities: int | None = None, seed: int = 0, rush: float = 1, minutes: ArrayLike | None = None
    ) -> None:
        self.city = City()
        slowdown = np.where(self.city.central, number("rush", rush, 1, 100), 1)
        guess = self.city.map_minutes
        super().__init__(guess, _drawn(guess, cities, seed) if minutes is None else minutes, slowdown)

    def solve(self, minutes: ArrayLike) -> Ints:
        return self.city.shortest_route(minutes)

    def allows(self, pulls: Any) -> Any:
        return self.city.is_route(pulls)


class Pickups(Dispatch):
    """Six drivers for six zones. Arm 6 × driver + zone is that pair, and its time is a passenger's wait.

    >>> job = Pickups()
    >>> job.solve(job.guess).reshape(6, 6).sum(axis=0)
    array([1, 1, 1, 1, 1, 1])
    """

    rule = "one zone for each driver and one driver for each zone"

    def __init__(self, cities: int | None = None, seed: int = 0) -> None:
        self.city = City()
        self.drivers = len(self.city.stands)
        guess = self.city.map_waits().ravel()
        super().__init__(guess, _drawn(guess, cities, seed))

    def solve(self, minutes: ArrayLike) -> Ints:
        waits = numbers("minutes", minutes)
        if waits.shape[-1:] != (self.drivers**2,):
            raise ValueError(f"minutes must give a wait for each of the {self.drivers**2} pairs.")
        tables = np.ascontiguousarray(waits).reshape(-1, self.drivers, self.drivers)
        zones = np.concatenate([linear_sum_assignment(table)[1] for table in tables])
        return np.eye(self.drivers, dtype=np.intp)[zones].reshape(waits.shape)

    def allows(self, pulls: Any) -> Any:
        tables = pulls.reshape(-1, self.drivers, self.drivers)  # einsum is quicker than sum on short axes
        return ((np.einsum("rdz->rd", tables) == 1) & (np.einsum("rdz->rz", tables) == 1)).all(axis=1)
