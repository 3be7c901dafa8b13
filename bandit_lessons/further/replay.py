"""Li, Chu, Langford and Wang's rejection method: play a policy that learns on a log (lesson 14)."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from .._engine.choosing import is_batched
from .._engine.contract import checked
from .._engine.copying import copier
from .._engine.shared_state import SharedState
from .._engine.validation import Floats, whole
from ..bandits import BernoulliBandit
from ..policies import Policy, as_policy
from ..tally import Tally


def replayed(policy: Any, log: Any, horizon: int, contexts: Any, seed: int) -> Floats:
    """The rewards of the rounds in which the policy agreed with the log, in shape (runs, horizon)."""
    player, horizon, seed = as_policy(policy), whole("horizon", horizon), whole("seed", seed, least=0)
    if contexts is not None and np.shape(contexts := np.asarray(contexts))[:1] != log.arms.shape:
        raise ValueError(f"contexts must have one row for each of the log's {len(log.arms):,} rounds.")
    shared = SharedState(player)
    kept = list(_agreeing_rounds(player, log, horizon, contexts, seed))
    shared.look()
    if shared.changed and kept != list(_agreeing_rounds(player, log, horizon, contexts, seed)):
        raise shared.refusal(player.label)
    if len(kept) < horizon:
        raise ValueError(
            f"The log replays {len(kept):,} of the {horizon:,} rounds of one run, which is too few. "
            f"Replay keeps a share of it equal to its smallest propensity, {log.propensities.min():.3g}."
        )
    return log.rewards[kept[: len(kept) // horizon * horizon]].reshape(-1, horizon)


def _agreeing_rounds(policy: Policy, log: Any, horizon: int, contexts: Any, seed: int) -> Iterator[int]:
    rng = np.random.default_rng([seed, len(log.arms)])  # never the stream that a simulated log came from
    fresh, stand_in, tally = copier(policy), BernoulliBandit(np.zeros(log.arms.max() + 1)), None
    # Thinning gives every arm the same chance of being on offer, as if the log had been uniform.
    for t in np.flatnonzero(rng.random(len(log.arms)) * log.propensities <= log.propensities.min()):
        if tally is None or tally.t > horizon:
            player, tally, arm = fresh(), Tally(stand_in.arms, 1 if is_batched(policy) else None), None
            player.start(tally)
        row = [t] if tally.shape else t
        if contexts is not None:
            # Each context needs a new choice, and a rejected one must leave no trace. So a copy rehearses it.
            tally.context, state = contexts[row], rng.bit_generator.state
            rehearsed = deepcopy(player, {id(tally): tally}).choose(tally, rng)
            if checked(rehearsed, policy, stand_in, tally) != log.arms[t]:
                continue
            rng.bit_generator.state, arm = state, None
        if arm is None:
            arm = checked(player.choose(tally, rng), policy, stand_in, tally)
        if arm == log.arms[t]:
            tally.record(arm, log.rewards[row])
            player.observe(arm, log.rewards[row])
            arm = None
            yield int(t)
