"""The helper package of Bandit Lessons. docs/reference.md describes it.

To read it, go in this order: bandits, tally, policies, simulation, results, and then bounds and posteriors.
Skip whatever names a lesson that you have not reached. Part II's methods are in further/ and experiments/.

You can leave _engine/ closed: it holds what makes the simulator quick, and the checks on arguments (`whole`,
`number`, `numbers` and `positive` each return their value, or raise an error that says what is wrong).
`Floats` and `Ints` are NumPy arrays. In the examples, `bl` is this package and `rng` a random generator.
"""

from importlib import import_module
from typing import Any

from ._engine.choosing import argmax, batched, untried_first
from ._engine.delays import SetBandit
from ._engine.source import source
from ._engine.tables import Table
from .bandits import Bandit, BernoulliBandit, GaussianBandit, casino, restaurants
from .bounds import hoeffding_radius, ucb1_regret_bound
from .further.adversarial import Exp3
from .further.divergence import KLUCB, kl, kl_upper_bound, lai_robbins_constant
from .further.drift import DriftingBandit
from .further.floors import WithFloor
from .further.forgetting import Discounted, SlidingWindow
from .further.identification import SuccessiveElimination, TopTwoThompson
from .further.linear import LinearThompson, LinUCB, Ridge
from .further.off_policy import Log
from .further.planning import BayesOptimal, bayes_optimal_successes, gain_from_trying, gittins_index
from .further.sampled import SampledBandit
from .further.student import StudentThompson
from .policies import (
    UCB,
    BetaThompson,
    EpsilonGreedy,
    EqualExploration,
    ExploreThenCommit,
    GaussianThompson,
    Policy,
    as_policy,
)
from .results import Estimate, Result, compare, difference, estimate
from .simulation import simulate
from .tally import Tally

# These load on first use, which keeps SciPy, pandas, matplotlib and the widgets out of the import.
_SUBPACKAGES = ["checks", "plots", "widgets"]
_LATER = {
    "Batches": "further.batches",
    "City": "further.city",
    "Deliveries": "further.dispatch",
    "Pickups": "further.dispatch",
    "Beta": "posteriors",
    "Normal": "posteriors",
    "DataError": "experiments.sheet",
    "Experiment": "experiments.experiment",
    "expected_loss": "experiments.decision",
    "fair_belief": "experiments.comparison",
    "memo": "experiments.memos",
    "next_batch": "experiments.decision",
    "read_experiment": "experiments.reading",
    "sample_log": "experiments.sample",
    "sanity_checks": "experiments.sanity",
    "ContextualBandit": "further.contexts",
    "confidence_sequence": "further.sequences",
}


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _LATER:
        return getattr(import_module(f"{__name__}.{_LATER[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_SUBPACKAGES, *_LATER})
