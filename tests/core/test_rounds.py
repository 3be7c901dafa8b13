"""Late rewards, batches and rounds that pull several arms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bandit_lessons as bl

CASINO = bl.casino()
POLICIES = [
    bl.EqualExploration(),
    bl.ExploreThenCommit(4),
    bl.EpsilonGreedy(0.1),
    bl.UCB(1),
    bl.BetaThompson(),
    bl.GaussianThompson(0.5),
    lambda tally, rng: int(rng.integers(tally.arms)),
]


def agree(first, second):
    a, b = bl.estimate(first), bl.estimate(second)
    return np.all(abs(a.mean - b.mean) <= 5 * np.hypot(a.se, b.se))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.sampled_from(POLICIES), st.sampled_from([None, 1, 7, 50]), st.integers(0, 12), st.integers(1, 5))
def test_the_accounts_add_up(policy, size, delay, runs):
    bandit = CASINO if size is None else bl.Batches(CASINO, size, buckets=3)
    result = bl.simulate(policy, bandit, 10, runs, delay=delay, history=True)
    assert (result.pulls.sum(axis=1) == 10 * (size or 1)).all()
    assert (result.totals <= result.pulls).all()
    assert np.allclose(result.totals.sum(axis=1), result.total_reward)
    assert np.allclose(result.regret, result.pulls @ CASINO.gaps)
    assert np.allclose(result.history.rewards.sum(axis=1), result.total_reward)
    if size:
        assert (result.history.arms.sum(axis=1) == result.pulls).all()
        assert np.allclose(result.best_arm_curve.mean, result.history.arms[..., 2].mean(axis=0) / size)


def test_a_reward_arrives_after_the_delay_and_is_pending_until_then():
    seen, heard = [], []

    class Witness:
        def choose(self, tally, rng):
            seen.append((tally.t, tally.pulls.sum(), tally.pending.sum(), len(heard)))
            return tally.t % 3

        def observe(self, arm, reward):
            heard.append((arm, reward))

    result = bl.simulate(Witness(), bl.restaurants(), 5, runs=1, delay=2, history=True)
    assert seen == [(1, 0, 0, 0), (2, 0, 1, 0), (3, 0, 2, 0), (4, 1, 2, 1), (5, 2, 2, 2)]
    assert heard == list(zip(result.history.arms[0, :3], result.history.rewards[0, :3]))


def test_delay_leaves_the_luck_alone():
    now, late = (bl.simulate(lambda tally, rng: 1, CASINO, 20, 3, delay=delay) for delay in (0, 5))
    assert (now.totals == late.totals).all()


def test_policies_that_take_turns_still_do():
    assert (bl.simulate(bl.EqualExploration(), CASINO, 30, 20, delay=7).pulls == 10).all()
    assert (bl.simulate(bl.EqualExploration(), bl.Batches(CASINO, 60), 3, 20, delay=1).pulls == 60).all()
    # Five answers from each arm take 15 rounds, and three more pulls go out while the last are awaited.
    arms = bl.simulate(bl.ExploreThenCommit(5), CASINO, 30, 50, delay=3, history=True).history.arms
    assert (np.sort(arms[:, :18]) == np.repeat([0, 1, 2], 6)).all()
    assert (arms[:, 18:] == arms[:, -1:]).all()


@pytest.mark.parametrize(("base", "arguments"), [(bl.EqualExploration, []), (bl.ExploreThenCommit, [100])])
def test_a_subclass_or_wrapper_takes_turns_too(base, arguments):
    class Variation(base):
        pass

    for policy in [Variation(*arguments), base(*arguments).choose, bl.SlidingWindow(base(*arguments), 500)]:
        assert (bl.simulate(policy, CASINO, 9, 4, delay=7).pulls == 3).all()
        assert (bl.simulate(policy, bl.Batches(CASINO, 6), 3, 4, delay=1).pulls == 6).all()


def test_chosen_adds_the_pending_pulls():
    tally = bl.Tally.of([2, 0, 1], [1, 0, 0])
    assert tally.chosen.tolist() == [2, 0, 1]
    tally.pending = np.array([0, 3, 1])
    assert tally.chosen.tolist() == [2, 3, 2] and tally.pulls.tolist() == [2, 0, 1]


def test_a_fixed_rule_gives_a_whole_batch_to_one_arm_and_a_random_rule_spreads_it():
    traffic = bl.Batches(bl.BernoulliBandit([0.02, 0.021]), 1000)
    ucb, thompson = (
        bl.simulate(policy, traffic, 3, 100, history=True).history.arms[:, -1].max(axis=-1)
        for policy in (bl.UCB(1), bl.BetaThompson())
    )
    assert np.mean(ucb == 1000) > 0.9 and np.mean(thompson == 1000) < 0.5


@pytest.mark.parametrize("policy", [bl.BetaThompson(), bl.UCB(1)], ids=repr)
def test_batches_of_one_are_the_ordinary_game(policy):
    ordinary, in_batches = (bl.simulate(policy, b, 40, 500) for b in (CASINO, bl.Batches(CASINO, 1)))
    assert agree(ordinary.pulls, in_batches.pulls) and agree(ordinary.totals, in_batches.totals)


def test_clicks_are_binomial_and_the_same_for_one_run_policies():
    traffic = bl.Batches(bl.BernoulliBandit([0.5, 0.02]), 500, buckets=1)
    clicks = bl.simulate(
        bl.batched(lambda tally, rng: np.ones(tally.shape, int)), traffic, 1, 4000
    ).total_reward
    assert clicks.mean() == pytest.approx(10, abs=0.25) and clicks.var() == pytest.approx(9.8, abs=1.2)
    both = [lambda tally, rng: 1, bl.batched(lambda tally, rng: np.ones(tally.shape, int))]
    one_run, at_once = (bl.simulate(policy, traffic, 6, 4).totals for policy in both)
    assert (one_run == at_once).all()


def test_each_run_can_have_its_own_rates():
    traffic = bl.Batches(bl.BernoulliBandit([[0, 1], [1, 0], [0, 0]]), 10)
    for policy in [lambda tally, rng: 0, bl.batched(lambda tally, rng: np.zeros(tally.shape, int))]:
        result = bl.simulate(policy, traffic, 2, runs=3)
        assert result.total_reward.tolist() == [0, 20, 0] and result.regret.tolist() == [20, 0, 0]


@pytest.mark.parametrize("at_once", [False, True])
def test_observe_hears_every_pull_of_a_batch(at_once):
    class Counter(bl.Policy):
        batched = at_once

        def start(self, tally):
            self.pulls, self.totals = np.zeros((2, *tally.pulls.shape))

        def choose(self, tally, rng):
            assert (self.pulls == tally.pulls).all() and (self.totals == tally.totals).all()
            return rng.integers(3, size=tally.shape)

        def observe(self, arm, reward):
            pulled = np.eye(3)[arm]
            self.pulls += pulled
            self.totals += pulled * np.asarray(reward)[..., None]

    assert bl.simulate(Counter(), bl.Batches(CASINO, 12, buckets=4), 5, 3, delay=1).pulls.sum() == 180


class PickTwo(bl.SetBandit):
    rule = "two arms"

    def allows(self, pulls):
        return pulls.sum(axis=-1) == 2

    def luck(self, rng, shape):
        return rng.standard_normal((*shape, self.arms))

    def reward(self, pulls, luck, t):
        return pulls * (self.means + luck)

    def context(self, luck, t):
        return 10 * t

    def gap(self, pulls, luck, t):
        return 5 - pulls @ self.means


def test_a_round_can_pull_a_set_of_arms():
    def ends(tally, rng):
        assert tally.context == 10 * tally.t
        return [True, False, True]

    result = bl.simulate(ends, PickTwo([1, 2, 3]), 10, 4)
    assert (result.pulls == [10, 0, 10]).all() and (result.regret == 10).all()
    assert (result.totals[:, 1] == 0).all() and (result.best_arm_curve.mean == 0).all()


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (1, "for each arm"),
        (None, "for each arm"),
        ([3, -1, 0], "0 or more"),
        ([1, 1, 1], "must choose two arms"),
    ],
)
def test_a_bad_set_is_refused(choice, message):
    with pytest.raises(ValueError, match=message):
        bl.simulate(lambda tally, rng: choice, PickTwo([1, 2, 3]), 3, 2)


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="delay must be a whole number, 0 or more"):
        bl.simulate(bl.UCB(1), CASINO, 10, delay=-1)
    with pytest.raises(ValueError, match="runs × delay can be at most"):
        bl.simulate(bl.UCB(1), CASINO, 10**6, delay=10**6)
    with pytest.raises(TypeError, match="BernoulliBandit"):
        bl.Batches(bl.DriftingBandit([[0, 1], [1, 0]]), 10)
    with pytest.raises(ValueError, match="chose 7 in round 1"):
        bl.simulate(lambda tally, rng: 7, bl.Batches(CASINO, 10), 3)


@pytest.mark.parametrize("arms, size", [(2, 1000), (4, 400), (5, 100), (2, 20)])
def test_taking_turns_by_the_clock_shares_a_batch_evenly(arms, size):
    batches = bl.Batches(bl.casino([0.5] * arms), size)
    pulls = bl.simulate(lambda tally, rng: tally.t % tally.arms, batches, horizon=3, runs=1).pulls
    assert (pulls == 3 * size // arms).all()
