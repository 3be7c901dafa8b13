"""Play a policy on a bandit, many times over."""

from collections.abc import Iterable, Iterator
from typing import Any

from numpy.random import Generator

from ._engine.contract import checked
from ._engine.noise import Noise
from ._engine.recorder import Recorder
from ._engine.runner import Runner, checked_size
from ._engine.validation import whole
from .bandits import Bandit
from .policies import Policy, as_policy
from .results import Result
from .tally import Tally


def play(
    policy: Policy, bandit: Bandit, tally: Tally, noise: Iterable[Any], rng: Generator
) -> Iterator[tuple[Any, Any]]:
    """Choose, pull, record: the loop behind every simulation in the course.

    It plays a round for each piece of luck in `noise`, and yields the round's arm and reward. For one run
    those are two numbers. For many runs at once they are arrays, and the very same lines serve. Late
    rewards need no change here: the policy is wrapped in one that holds back what it observes.

    `simulate` does this for every run, with a fresh policy and tally:

    >>> policy, town, tally = bl.EqualExploration(), bl.restaurants(), Tally(arms=3)
    >>> policy.start(tally)
    >>> rounds = play(policy, town, tally, town.luck(rng, (120,)), rng)
    >>> print("regret:", sum(town.gaps[arm] for arm, reward in rounds))
    regret: 160.0
    """
    for luck in noise:
        tally.context = bandit.context(luck, tally.t)
        arm = checked(policy.choose(tally, rng), policy, bandit, tally)
        reward = bandit.reward(arm, luck, tally.t)
        tally.record(arm, reward)
        policy.observe(arm, reward)
        yield arm, reward


def simulate(
    policy: Any,
    bandit: Bandit,
    horizon: int,
    runs: int = 1000,
    seed: int = 0,
    *,
    delay: int = 0,
    history: bool = False,
    name: str | None = None,
) -> Result:
    """Play `runs` independent runs of `horizon` rounds each.

    `policy` is one of the course's, a function `(tally, rng) -> arm`, or an object with such a `choose`
    method. Every run starts it afresh. The same seed, runs and horizon give every policy the same noise.

    `history=True` keeps every arm and reward, and `name` replaces the policy's label in tables and figures.
    With a `delay`, the policy hears of a reward only after that many more rounds (lesson 11).

    >>> result = bl.simulate(bl.EqualExploration(), bl.restaurants(), horizon=120, runs=2)
    >>> result.pulls
    array([[40, 40, 40],
           [40, 40, 40]])
    >>> result.regret
    array([160., 160.])
    """
    player = as_policy(policy)
    horizon, runs, delay = checked_size(bandit, horizon, runs, delay, history)
    seed, name = whole("seed", seed, least=0), name or player.label

    noise = Noise(bandit, horizon, runs, seed)  # every round's luck, which no policy can influence
    recorder = Recorder(bandit, horizon, runs, history)  # keeps the totals and the curves
    Runner(play, player, bandit, noise, recorder, delay).run(name)  # calls `play` until every run is over
    return Result(name, policy, bandit, horizon, runs, seed, **recorder.findings())
