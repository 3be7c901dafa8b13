"""Policies that keep something outside themselves."""

import functools
import random

import numpy as np
import pytest

import bandit_lessons as bl

TOWN = bl.restaurants()
UCB = """
def ucb(counts, sums, t):
    if min(counts) == 0:
        return int(np.argmin(counts))
    return int(np.argmax(sums / counts + 4 * np.sqrt(2 * np.log(t) / counts)))
"""
LEAKS = {
    "the class attribute Mine.counts": """
class Mine:
    counts, sums = np.zeros(3), np.zeros(3)
    def choose(self, tally, rng):
        return ucb(self.counts, self.sums, tally.t)
    def observe(self, arm, reward):
        self.counts[arm] += 1
        self.sums[arm] += reward
policy = Mine()""",
    "the class attribute Base.scores": """
class Base(bl.Policy):
    scores = collections.defaultdict(lambda: [0])
    @bl.untried_first
    def choose(self, tally, rng):
        return max(range(3), key=lambda arm: np.mean(self.scores[arm]))
    def observe(self, arm, reward):
        self.scores[arm].append(reward)
policy = bl.WithFloor(type("Child", (Base,), {})(), 0)""",
    "the class attribute Late.favourite": """
class Late:
    @bl.untried_first
    def choose(self, tally, rng):
        if not hasattr(Late, "favourite"):
            Late.favourite = int(tally.means.argmax())
        return Late.favourite
policy = Late()""",
    "the enclosed variable steps": """
def make():
    steps = 0
    @bl.untried_first
    def policy(tally, rng):
        nonlocal steps
        steps += 1
        return rng.integers(3) if rng.random() < 10 / steps else tally.means.argmax()
    return policy
policy = make()""",
    "the global variable best": """
best = None
def commit(tally):
    global best
    best = tally.means.argmax() if best is None else best
    return best
policy = bl.untried_first(lambda tally, rng: commit(tally))""",
    "the global variable memory": """
memory = bl.Tally(3)
class Mine:
    def choose(self, tally, rng):
        return bl.UCB(4).choose(memory, rng)
    def observe(self, arm, reward):
        memory.record(arm, reward)
policy = Mine()""",
    "a default argument of policy": """
def policy(tally, rng, seen=[]):
    seen.append(1)
    return np.random.randint(3) if len(seen) < 30 else 0""",
    "an attribute of the function policy": """
def policy(tally, rng):
    policy.rounds = getattr(policy, "rounds", 0) + 1
    return policy.rounds % 3 if policy.rounds < 30 else 0""",
    "the global variable rounds": """
rounds = [0]
@bl.batched
def policy(tally, rng):
    rounds[0] += 1
    return rng.integers(3 if rounds[0] < 30 else 1, size=tally.shape)""",
}


def defined(source):
    namespace = {"__name__": "a_notebook", "np": np, "bl": bl}
    exec(f"import collections\n{UCB}{source}", namespace)
    return namespace


@pytest.mark.parametrize("cause", LEAKS)
def test_a_leak_is_named_however_often_it_is_tried(cause):
    policy = defined(LEAKS[cause])["policy"]
    for _ in range(3):
        with pytest.raises(ValueError, match=f"remembers earlier runs through .*{cause}"):
            bl.simulate(policy, TOWN, 120, runs=100)


def test_a_log_a_cache_and_a_memory_that_is_reset_are_no_leak():
    names = defined("""
log, logs = [], {}
class Mine:
    counts, sums = np.zeros(3), np.zeros(3)
    def start(self, tally):
        Mine.counts[:] = Mine.sums[:] = 0
    def choose(self, tally, rng):
        log.append(logs.setdefault(tally.t, np.log(tally.t)))
        return ucb(self.counts, self.sums, tally.t)
    def observe(self, arm, reward):
        self.counts[arm] += 1
        self.sums[arm] += reward
""")
    regret = bl.estimate(bl.simulate(names["Mine"](), TOWN, 120, runs=40).regret)
    assert abs(regret.mean - 54.6) < 4 * regret.se and len(names["log"]) == 40 * 120


def test_a_generator_from_elsewhere_is_no_leak():
    elsewhere = np.random.default_rng(0)
    for draw in [functools.partial(elsewhere.integers, 3), lambda: random.randrange(3)]:
        assert bl.simulate(lambda tally, rng, draw=draw: draw(), TOWN, 30, 30).pulls.sum(axis=0).min() > 200


@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState, random.Random])
def test_a_policys_own_generator_does_not_repeat_in_every_run(make):
    class Coin:
        def __init__(self):
            self.own = make(0)

        def choose(self, tally, rng):
            return int(self.own.random() < 0.5)

    coin = Coin()
    first, second = (bl.simulate(coin, TOWN, 1, runs=200).pulls[:, 0] for _ in range(2))
    assert 70 < first.sum() < 130 and (first == second).all()


def test_a_policy_that_cannot_be_copied_is_told_so():
    class Turns:
        def __init__(self):
            self.turns = (t % 3 for t in range(99))

        def choose(self, tally, rng):
            return next(self.turns)

    with pytest.raises(TypeError, match="make that part in start"):
        bl.simulate(Turns(), TOWN, 5)


def test_a_function_kept_on_self_follows_the_copy():
    class Mine:
        def __init__(self):
            self.seen = []
            self.note, self.rules = self.seen.append, {"next": lambda: min(len(self.seen), 2)}

        def choose(self, tally, rng):
            return self.rules["next"]()

        def observe(self, arm, reward):
            self.note(reward)

    for policy in [mine := Mine(), mine.choose]:
        assert bl.simulate(policy, TOWN, 5, runs=3).pulls.tolist() == [[1, 1, 3]] * 3
    assert mine.seen == []


def test_an_update_method_that_nothing_calls_is_pointed_out():
    class Tutorial:
        def choose(self, tally, rng):
            return 0

        def update(self, arm, reward):
            pass

    with pytest.raises(TypeError, match="name it observe"):
        bl.simulate(Tutorial(), TOWN, 5)


def test_a_memory_in_a_generator_or_a_cached_function_is_refused():
    opening = (min(n, 2) for n in range(10**6))
    notebook = functools.cache(list)

    def scripted(tally, rng):
        return next(opening)

    def keeps_notes(tally, rng):
        notebook().append(tally.t)
        return min(len(notebook()) - 1, 2)

    for policy, culprit in [(scripted, "opening"), (keeps_notes, "notebook")]:
        with pytest.raises(
            ValueError, match=f"remembers earlier runs through the enclosed variable {culprit}"
        ):
            bl.simulate(policy, bl.casino(), horizon=10, runs=20)


def test_a_cached_calculation_is_no_memory():
    arm_for = functools.cache(lambda t: t % 3)
    result = bl.simulate(lambda tally, rng: arm_for(tally.t), bl.casino(), horizon=9, runs=20)
    assert (result.pulls == 3).all()
