"""A least probability for every arm, whatever the policy (lesson 14)."""

from typing import Any

import numpy as np
from numpy.random import Generator

from .._engine.choosing import is_batched
from .._engine.validation import number
from ..policies import Policy, as_policy
from ..tally import Tally
from .adversarial import Exp3


class WithFloor(Policy):
    """Follow `policy`, except that each arm has probability `floor` of being pulled regardless (lesson 14).

    Each round it logs the propensity of the arm pulled, given the policy's proposal. `policy` should
    learn from the tally or from `observe`, since what it proposes is not always what is pulled.

    >>> logged = bl.simulate(WithFloor(bl.UCB(1), floor=0.1), bl.casino(), horizon=50, history=True)
    >>> np.unique(logged.history.propensities).round(2)
    array([0.1, 0.8])
    """

    def __init__(self, policy: Any, floor: float) -> None:
        self.policy, self.floor = as_policy(policy), number("floor", floor, 0, 1)
        if isinstance(policy, Exp3):  # which would divide its rewards by chances that no longer hold
            raise TypeError("Exp3 has its own floor, γ / K, and logs its propensities: raise gamma instead.")
        self.batched = is_batched(policy)

    def start(self, tally: Tally) -> None:
        if self.floor * tally.arms > 1:
            raise ValueError(
                f"{tally.arms} arms cannot each have probability {self.floor:g}: "
                f"the floor can be at most 1/{tally.arms}."
            )
        self.policy.start(tally)

    def propose(self, tally: Tally, rng: Generator) -> Any:
        log, tally.propensities = tally.propensities, None  # what is only proposed is not logged
        proposal, tally.propensities = self.policy.choose(tally, rng), log
        if np.ndim(proposal) > len(tally.shape):
            raise ValueError("WithFloor needs a policy that picks one arm a round, and not a set of them.")
        return proposal

    def choose(self, tally: Tally, rng: Generator) -> Any:
        proposal = self.propose(tally, rng)
        reserved = tally.arms * self.floor
        any_arm = rng.integers(tally.arms, size=tally.shape)
        arm = np.where(rng.random(tally.shape) < reserved, any_arm, proposal)
        tally.log(self.floor + (1 - reserved) * (arm == proposal))
        return arm

    def observe(self, arm: Any, reward: Any) -> None:
        self.policy.observe(arm, reward)

    @property
    def label(self) -> str:
        return f"{self.policy.label}, floor {self.floor:g}"
