"""What a policy must look like and what it may return, with one sentence for each way of going wrong."""

import inspect
from operator import index
from typing import Any

import numpy as np

from ..bandits import Bandit
from ..tally import Tally
from .validation import brief


def name_of(policy: Any) -> str:
    """What tables, figures and error messages call a policy."""
    name = str(getattr(policy, "label", None) or getattr(policy, "__name__", type(policy).__name__))
    return "your policy" if name == "<lambda>" else name


def methods_of(policy: Any) -> dict[str, Any]:
    """A policy's `choose`, and its `start` and `observe` if it has them. Anything else is refused."""
    if isinstance(policy, type):
        raise TypeError(f"{policy.__name__} is a class: make a policy from it with {policy.__name__}(...).")
    if isinstance(policy, Bandit):
        raise TypeError("The policy comes first and the bandit second: simulate(policy, bandit, horizon).")
    wanted = {"choose": "tally, rng", "start": "tally", "observe": "arm, reward"}
    if inspect.ismethod(policy) and policy.__name__ == "choose":
        policy = policy.__self__  # whose start and observe it may need
    found = {name: getattr(policy, name, policy if name == "choose" else None) for name in wanted}
    methods = {name: method for name, method in found.items() if callable(method)}
    if "choose" not in methods:
        raise TypeError(
            f"A policy is a function of (tally, rng), or an object with such a choose method, "
            f"not {brief(policy)}."
        )
    if "observe" not in methods and _has_idle_update(policy):
        raise TypeError(
            f"Nothing calls {name_of(policy)}'s update method: name it observe(self, arm, reward)."
        )
    for name, method in methods.items():
        try:
            inspect.signature(method).bind(*wanted[name].split())
        except TypeError:
            own = "self, " if inspect.ismethod(method) else ""
            raise TypeError(
                f"{name_of(policy)} cannot be played as written: define {getattr(method, '__name__', 'it')} "
                f"with the arguments ({own}{wanted[name]})."
            ) from None
    return methods


def _has_idle_update(policy: Any) -> bool:
    """Tutorials call it `update`, and a policy that is never told its rewards plays on without learning."""
    methods = dict(inspect.getmembers(type(policy), inspect.isfunction))
    called = any("update" in inspect.unwrap(method).__code__.co_names for method in methods.values())
    return "update" in methods and not called


def checked(choice: Any, policy: Any, bandit: Bandit, tally: Tally) -> Any:
    """A policy's choice, provided that the bandit can play it."""
    if type(choice) is int and 0 <= choice < tally.arms and not (tally.shape or bandit.choice_shape):
        return choice
    if bandit.choice_shape:
        return _checked_set(choice, policy, bandit, tally)
    return _checked_arms(choice, policy, tally) if tally.shape else _checked_arm(choice, policy, tally)


def _checked_arm(choice: Any, policy: Any, tally: Tally) -> int:
    try:
        arm = index(choice)
    except TypeError:
        raise _refusal(choice, policy, tally) from None
    if 0 <= arm < tally.arms and type(choice) is not bool:
        return arm
    raise _refusal(choice, policy, tally)


def _checked_arms(choice: Any, policy: Any, tally: Tally) -> Any:
    arms = np.asarray(choice)
    if arms.shape != tally.shape:
        raise ValueError(
            f"{name_of(policy)} is batched, so it must return one arm for each run, in an array of "
            f"shape {tally.shape}, but it returned shape {arms.shape}."
        )
    if arms.dtype.kind not in "iu":
        raise _refusal(arms[0], policy, tally)
    arms = arms.astype(np.intp, copy=False)
    impossible = arms.view(np.uintp)  # where a negative arm counts as a huge one
    if impossible[run := impossible.argmax()] >= tally.arms:
        raise _refusal(arms[run], policy, tally)
    return arms


def _refusal(choice: Any, policy: Any, tally: Tally) -> ValueError:
    fix = f"return the number of one arm, an int from 0 to {tally.arms - 1}"
    if choice is None:
        fix = f"every path through it must {fix}"
    elif isinstance(choice, float | np.floating):
        fix += ", and not its score"
    return ValueError(f"{name_of(policy)} chose {brief(choice)} in round {tally.t}: {fix}.")


def _checked_set(choice: Any, policy: Any, bandit: Any, tally: Tally) -> Any:
    pulls = np.asarray(choice)
    if pulls.shape != tally.pulls.shape or pulls.dtype.kind not in "biuf":
        rule = f"a number of pulls for each arm, in an array of shape {tally.pulls.shape}"
    elif not np.all(np.isfinite(pulls) & (pulls >= 0) & (pulls == np.floor(pulls))):
        rule = "a whole number of pulls, 0 or more, for each arm"
    elif not np.all(bandit.allows(pulls.astype(np.intp))):
        rule = bandit.rule
    else:
        return pulls.astype(np.intp)
    raise ValueError(f"{name_of(policy)} chose {brief(choice)} in round {tally.t}, but must choose {rule}.")
