"""Play all the runs of a simulation: in blocks if the policy is batched, and otherwise one at a time."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..bandits import Bandit
from ..policies import Policy
from .audit import audit
from .choosing import is_batched
from .copying import copier
from .cores import block_count, layers, run_jobs
from .delays import player_and_tally
from .noise import Noise, generator, luck_size, split
from .recorder import Recorder
from .shared_state import SharedState
from .validation import Floats, Ints, brief, whole

MAX_ROUNDS = 10_000_000
MAX_RUNS = 1_000_000
MAX_TALLY_CELLS = 20_000_000  # runs × arms
MAX_PULLS = 10_000_000_000  # runs × horizon
MAX_HISTORY = 50_000_000  # runs × horizon, at 24 bytes each
STRETCH = 4096  # rounds of one run between updates of the progress bar


def checked_size(bandit: Bandit, horizon: int, runs: int, delay: int, history: bool) -> tuple[int, int, int]:
    """The horizon, runs and delay as ints. Work past the limits is refused."""
    if not isinstance(bandit, Bandit):
        raise TypeError(f"bandit must be a bandit such as bl.restaurants(), not {brief(bandit)}.")
    horizon, runs = whole("horizon", horizon, most=MAX_ROUNDS), whole("runs", runs, most=MAX_RUNS)
    whole("runs × arms", runs * bandit.arms, most=MAX_TALLY_CELLS)
    whole("runs × horizon", runs * horizon, most=MAX_PULLS)
    delay, draws = min(whole("delay", delay, least=0), horizon), luck_size(bandit)
    per_round = " × the random numbers in a round" * (draws > 1)
    whole(f"horizon{per_round}", horizon * draws, most=MAX_HISTORY)
    whole(f"runs{per_round}", runs * draws, most=MAX_HISTORY)
    per_arm, cells = (" × arms", bandit.arms) if bandit.choice_shape else ("", 1)
    whole(f"runs × delay{per_arm}", runs * delay * cells, least=0, most=MAX_HISTORY)
    if history:
        whole(f"With history=True, runs × horizon{per_arm}", runs * horizon * cells, most=MAX_HISTORY)
    if bandit.means.ndim == 2 and len(bandit.means) != runs:
        raise ValueError(
            f"This bandit holds {len(bandit.means):,} problems, one for each run, so pass "
            f"runs={len(bandit.means)} and not {runs}."
        )
    return horizon, runs, delay


class Game:
    """One copy of a policy at play, in one run or in a block of them."""

    def __init__(self, runner: Runner, policy: Policy, rng: np.random.Generator, runs: int | slice) -> None:
        self.loop, self.bandit, self.rng = runner.loop, runner.bandit.for_runs(runs), rng
        count = runs.stop - runs.start if isinstance(runs, slice) else None
        self.policy, self.tally = player_and_tally(policy, self.bandit, runner.delay, count)
        self.tally.propensities = [] if runner.recorder.history else None
        self.policy.start(self.tally)

    def play(self, luck: Any) -> tuple[Ints, Floats]:
        """Each round's choices and total rewards, for one round for each row of `luck`."""
        shape = (len(luck), *self.tally.shape, *self.bandit.choice_shape)
        arms, rewards = np.empty(shape, np.intp), np.empty(shape)
        # Plain Python numbers, and memoryviews to write them to, are quicker than NumPy's for one run.
        noise, arm_rows, reward_rows = (a.data if a.ndim == 1 else a for a in (luck, arms, rewards))
        try:
            for row, played in enumerate(self.loop(self.policy, self.bandit, self.tally, noise, self.rng)):
                arm_rows[row], reward_rows[row] = played
        except ValueError:
            if np.isnan(self.tally.totals).any():  # such a reward can trip a policy before it is recorded
                raise ValueError(
                    f"An arm paid nan before round {self.tally.t}: a bandit's rewards must be finite numbers."
                ) from None
            raise
        return arms, rewards.sum(axis=-1) if self.bandit.choice_shape else rewards


@dataclass
class Runner:
    """Feeds `loop`, which is `simulation.play`, with fresh policies and noise, and records what it does."""

    loop: Callable[..., Any]
    policy: Policy
    bandit: Bandit
    noise: Noise
    recorder: Recorder
    delay: int

    def run(self, name: str) -> None:
        audit(self.bandit, self.noise.horizon, is_batched(self.policy))
        self.fresh_policy, self.shared = copier(self.policy), SharedState(self.policy)
        groups, runs = self.noise.groups, self.noise.runs
        if is_batched(self.policy):
            blocks = min(len(groups), block_count(self.policy, self.bandit, runs))
            jobs = [self._all_at_once(groups[block]) for block in split(len(groups), blocks)]
        else:
            jobs = [self._one_at_a_time()]
        run_jobs(jobs, name, self.noise.horizon * runs)

    def _all_at_once(self, groups: list[slice]) -> Iterator[int]:
        runs = slice(groups[0].start, groups[-1].stop)
        rng = generator(self.noise.seed, 1, runs.start)
        with self._game(runs, rng, self.noise.stretches(groups)) as game:
            for luck in self.noise.stretches(groups):
                self.recorder.add(game.bandit, game.tally.t, runs, luck, *game.play(luck))
                yield luck.shape[0] * luck.shape[1]

    def _one_at_a_time(self) -> Iterator[int]:
        rng, horizon = generator(self.noise.seed, 1), self.noise.horizon
        for group in self.noise.groups:
            luck = np.concatenate(list(self.noise.draws([group])))
            rewards = np.empty(luck.shape[:2])
            arms = np.empty(rewards.shape + self.bandit.choice_shape, np.intp)
            for column, run in enumerate(range(group.start, group.stop)):
                with self._game(run, rng, [luck[:, column]]) as game:
                    for done in range(0, horizon, STRETCH):
                        cells = slice(done, done + STRETCH), column
                        arms[cells], rewards[cells] = game.play(luck[cells])
                        yield min(STRETCH, horizon - done)
            self.recorder.add(self.bandit.for_runs(group), 1, group, luck, arms, rewards)

    @contextmanager
    def _game(self, runs: int | slice, rng: np.random.Generator, noise: Iterable[Any]) -> Iterator[Game]:
        """A fresh game. Afterwards, if shared variables have changed, it is played again on `noise`."""
        policy, shared = self.fresh_policy(), self.shared
        run = runs if isinstance(runs, int) else 0
        looking = bool(shared.first) and (run.bit_count() <= 1 or run == self.noise.runs - 1)
        twin = copy.deepcopy((policy, rng)) if looking or shared.changed else None
        yield (game := Game(self, policy, rng, runs))
        self.recorder.finish(runs, game.tally)
        for wrapper in layers(game.policy)[:-1]:
            if hasattr(wrapper, "after_run"):
                wrapper.after_run()

        now = shared.look() if looking else {}
        if twin and (shared.changed or shared.opaque):
            # The first run began with the first values, so it is tried with those that it left.
            with shared.as_in(shared.first if run else now):
                again = Game(self, *twin, runs)
                for luck in noise:
                    again.play(luck)
            if np.any((game.tally.pulls != again.tally.pulls) | (game.tally.totals != again.tally.totals)):
                raise shared.refusal(policy.label)
