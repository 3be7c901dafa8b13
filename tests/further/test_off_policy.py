import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

import bandit_lessons as bl

CASINO = bl.casino()
LOG = bl.Log(arms=[0, 1, 1, 0], rewards=[1, 0, 1, 0], propensities=[0.5, 0.8, 0.2, 0.25])


def coverage(found, truth):
    return np.mean((found.low <= truth) & (truth <= found.high))


def every_estimate(log, target):
    model = np.full(np.shape(target)[-1], log.rewards.mean())
    methods = log.replay, log.inverse_propensity, log.self_normalised
    return [method(target) for method in methods] + [log.doubly_robust(target, model)]


def test_a_log_worked_by_hand():
    target = [0.2, 0.8]
    assert LOG.weights(target) == pytest.approx([0.4, 1, 4, 0.8])
    assert LOG.replay([0, 1]).mean == 0.5
    assert LOG.inverse_propensity(target).mean == pytest.approx(4.4 / 4)
    assert LOG.self_normalised(target).mean == pytest.approx(4.4 / 6.2)
    assert LOG.doubly_robust(target, [0, 1]).mean == pytest.approx(0.8 + (0.4 - 1) / 4)
    assert LOG.effective_sample_size(target) == pytest.approx(6.2**2 / 17.8)
    assert LOG.weights(np.eye(2)[[0, 0, 1, 1]]) == pytest.approx([2, 0, 5, 0])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.floats(-100, 100))
def test_identities(seed, shift):
    rng = np.random.default_rng(seed)
    log = bl.Log(rng.integers(3, size=20), rng.random(20), rng.uniform(0.01, 1, 20))
    moved, target = bl.Log(log.arms, log.rewards + shift, log.propensities), rng.dirichlet([1, 1, 1], 20)
    assert moved.self_normalised(target).mean == pytest.approx(log.self_normalised(target).mean + shift)
    assert log.doubly_robust(target, [0, 0, 0]) == pytest.approx(log.inverse_propensity(target))
    for found in [*every_estimate(moved, target), moved.difference(target, [1, 0, 0])]:
        assert found.mean - 1.96 * found.se - 1e-9 <= found.low <= found.mean <= found.high
        assert found.low < found.high <= found.mean + 1.96 * found.se + 1e-9
    forward, backward = log.difference(target, [1, 0, 0]), log.difference([1, 0, 0], target)
    assert (forward.low, forward.high) == pytest.approx((-backward.high, -backward.low))
    assert 1 <= log.effective_sample_size(target) <= 20


def test_bias_and_coverage_on_logs_that_a_bandit_collected():
    result = bl.simulate(bl.WithFloor(bl.BetaThompson(), 0.15), CASINO, 400, 1000, history=True)
    log, target, truth = bl.Log.of(result), [0.5, 0.5, 0], 0.35
    wrong_model = [0.6, 0.1, 0.3]
    estimates = log.inverse_propensity(target), log.doubly_robust(target, wrong_model)
    for found in [*estimates, log.self_normalised(target)]:
        average = bl.estimate(found.mean)
        assert average.mean == pytest.approx(truth, abs=4 * average.se)
        assert 0.93 < coverage(found, truth) < 0.99
    assert log.replay([0.5, 0, 0.5]).mean.mean() > 0.475 + 0.1


def test_replay_is_right_for_a_uniform_log():
    result = bl.simulate(bl.WithFloor(bl.BetaThompson(), 1 / 3), CASINO, 200, 1000, history=True)
    found = bl.Log.of(result).replay([0.5, 0, 0.5])
    assert found.mean.mean() == pytest.approx(0.475, abs=4 * bl.estimate(found.mean).se)
    assert 0.93 < coverage(found, 0.475) < 0.99


@pytest.mark.parametrize("wins", [0, 1, 17, 40])
def test_equal_weights_give_the_exact_binomial_interval(wins):
    found = bl.Log([0] * 40, np.arange(40) < wins, [1] * 40).self_normalised([1])
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(wins, 40).proportion_ci()))


# The share of rounds in a second context, and in each context the logging policy and the arms' means.
HARD_LOGS = {
    "ordinary": (0, [[0.4, 0.3, 0.3]] * 2, [[0.3, 0.6, 0.5]] * 2),
    "rare rewards": (0, [[0.1, 0.1, 0.8]] * 2, [[0.005, 0.01, 0.01]] * 2),
    "huge weights": (0.1, [[0.4, 0.3, 0.3], [0.004, 0.496, 0.5]], [[0.01, 0.1, 0.1], [0.9, 0.1, 0.1]]),
    "an arm never logged": (0, [[0.5, 0, 0.5]] * 2, [[0.5, 1, 0.5]] * 2),
    "a few forced rounds": (0.03, [[0.4, 0.3, 0.3], [0, 0, 1]], [[0.02] * 3, [1, 1, 0.02]]),
    "an arm barred for some": (0.06, [[1 / 3] * 3, [0, 0.5, 0.5]], [[0.02] * 3, [1, 0.02, 0.02]]),
}


@pytest.mark.parametrize("kind", HARD_LOGS)
def test_every_interval_covers_the_truth(kind):
    share, logging, means = map(np.array, HARD_LOGS[kind])
    rng, target, rival = np.random.default_rng(0), [0.8, 0.2, 0], [0, 0.3, 0.7]
    context = (np.arange(1000) < 1000 * share).astype(int)
    arms = (rng.random((400, 1000, 1)) > logging[context].cumsum(axis=1)[:, :-1]).sum(axis=-1)
    log = bl.Log(arms, rng.random(arms.shape) < means[context, arms], logging[context, arms])
    value, other = means[context].mean(axis=0) @ np.transpose([target, rival])
    assert min(coverage(found, value) for found in every_estimate(log, target)) > 0.92
    assert coverage(log.difference(target, rival), value - other) > 0.92


def test_an_arm_that_was_never_logged_may_pay_anything():
    log = bl.Log([0, 1] * 5000, [0, 0, 1, 1] * 2500, [0.5] * 10_000)
    for found in every_estimate(log, [0.3, 0.3, 0.4]):
        assert (found.low, found.high) == pytest.approx((0.3, 0.7), abs=0.01)
        assert "may lack 40%" in repr(found) and repr(pickle.loads(pickle.dumps(found))) == repr(found)


def test_a_stated_range_allows_for_larger_rewards_than_were_seen():
    usual, stated = (bl.Log([0] * 100, [0] * 100, [1] * 100, ends) for ends in (None, (0, 50)))
    assert stated.inverse_propensity([1]).high == pytest.approx(50 * usual.inverse_propensity([1]).high)


def test_pairing_separates_policies_whose_own_intervals_overlap():
    rng = np.random.default_rng(0)
    arms, special = rng.integers(2, size=4000), np.arange(4000) < 200
    log = bl.Log(arms, rng.random(4000) < 0.4 + 0.5 * special * arms, [0.5] * 4000)
    new, old = np.eye(2)[special.astype(int)], [1, 0]
    assert log.self_normalised(new).low < log.self_normalised(old).high
    assert 0 < log.difference(new, old).low < 0.025 < log.difference(new, old).high


@pytest.mark.parametrize("policy", [bl.BetaThompson(), bl.Exp3(0.3), bl.EpsilonGreedy(0)])
def test_replaying_a_learner_on_a_lopsided_log_matches_live_play(policy):
    rng, shares = np.random.default_rng(0), np.array([0.6, 0.2, 0.2])
    arms = rng.choice(3, size=20_000, p=shares)
    found = bl.Log(arms, rng.random(20_000) < CASINO.means[arms], shares[arms]).replay_policy(policy, 30)
    assert found.se < 0.02
    assert found.mean == pytest.approx(
        bl.simulate(policy, CASINO, 30).average_reward.mean(), abs=4 * found.se
    )


def test_replay_shows_contexts_and_undoes_the_logs_preferences():
    rng = np.random.default_rng(0)
    sunny = rng.random(4000) < 0.5
    arms = rng.random(4000) < np.where(sunny, 0.8, 0.5)
    log = bl.Log(arms, arms == sunny, np.where(sunny, np.where(arms, 0.8, 0.2), 0.5))
    contexts = np.eye(2)[sunny.astype(int)]
    assert log.replay_policy(bl.LinUCB(0, 0.5), 50, contexts).mean > 0.85
    always_sunny = log.replay_policy(lambda tally, rng: 1, 10, contexts)
    assert always_sunny.mean == pytest.approx(0.5, abs=0.06) and log.replay([0, 1]).mean > 0.58


@pytest.mark.parametrize("contexts", [None, np.zeros((200, 1))])
def test_a_rejected_round_leaves_no_trace_in_the_policy(contexts):
    class Counting:
        calls = 0

        def choose(self, tally, rng):
            self.calls += 1
            assert self.calls == tally.t
            return self.calls % 2

    arms = np.random.default_rng(0).integers(2, size=200)
    found = bl.Log(arms, arms, [0.5] * 200).replay_policy(Counting(), 40, contexts)
    assert found.mean == 0.5 and found.high - found.low > 0.5  # two runs prove little


def test_replay_refuses_a_policy_whose_memory_outlives_a_run():
    class Leaky:
        totals = np.zeros(2)

        def choose(self, tally, rng):
            return int(self.totals.sum() > 20)

        def observe(self, arm, reward):
            self.totals[arm] += reward

    with pytest.raises(ValueError, match=r"Leaky\.totals"):
        bl.Log([0, 1] * 100, [1] * 200, [0.5] * 200).replay_policy(Leaky(), 10)


def test_doubly_robust_needs_only_one_of_its_two_inputs_to_be_right():
    rng = np.random.default_rng(0)
    sunny = rng.random(20_000) < 0.5
    means, target = np.where(sunny[:, None], [0.2, 0.9], [0.6, 0.3]), np.eye(2)[sunny.astype(int)]
    chance = np.where(sunny, 0.2, 0.7)
    arms = rng.random(20_000) < chance
    rewards = rng.random(20_000) < np.where(arms, means[:, 1], means[:, 0])
    right, wrong = (bl.Log(arms, rewards, p) for p in (np.where(arms, chance, 1 - chance), 0.5 + 0 * chance))
    for found in right.doubly_robust(target, [0.1, 0.1]), wrong.doubly_robust(target, means):
        assert found.mean == pytest.approx(0.75, abs=4 * found.se)
    assert wrong.doubly_robust(target, [0.1, 0.1]).mean < 0.5


@pytest.mark.parametrize("delay", [0, 3])
@pytest.mark.parametrize(
    "policy", [lambda tally, rng: 2, bl.batched(lambda tally, rng: [2] * tally.shape[0])]
)
def test_a_floor_logs_the_probabilities_that_it_uses(policy, delay):
    result = bl.simulate(bl.WithFloor(policy, 0.1), CASINO, 100, 12, delay=delay, history=True)
    history = result.history
    assert history.propensities == pytest.approx(np.where(history.arms == 2, 0.8, 0.1))
    assert result.pulls.mean(axis=0) == pytest.approx([10, 10, 80], abs=5)


def test_a_floor_passes_on_the_context_and_the_rewards():
    town = bl.ContextualBandit([[1, -1], [1, 1]], [[1, 0], [0, 1]], sd=0)
    result = bl.simulate(bl.WithFloor(bl.LinUCB(0, 0.5), 0.1), town, 100, 100)
    assert result.average_reward.mean() == pytest.approx(0.89, abs=0.02)


def logs_twice(tally, rng):
    tally.log(1)
    tally.log(1)
    return 0


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: bl.Log([0], [1], [0]), "above 0"),
        (lambda: bl.Log([0], [1], [50]), "from 0 to 1"),
        (lambda: bl.Log([0.5], [1], [1]), "numbered 0, 1, 2"),
        (lambda: bl.Log([0, 1], [1], [1]), "every round"),
        (lambda: LOG.weights([0.5, 0.6]), "add up to 1"),
        (lambda: bl.Log([0], [3], [1], reward_range=(0, 1)), "holds every reward"),
        (lambda: LOG.difference([0, 1], [0, 1, 0]), "same number of arms"),
        (lambda: LOG.replay_policy(bl.UCB(1), 10), "too few"),
        (lambda: LOG.replay_policy(lambda tally, rng: 2, 1), "an int from 0 to 1"),
        (lambda: LOG.replay_policy(bl.UCB(1), 1, contexts=[[1]]), "one row for each"),
        (lambda: bl.Log([0, 1], [1, 1], [1, 1]).replay_policy(bl.UCB(1), 1), "had a chance"),
        (lambda: LOG.weights([1]), "pulls arm 1"),
        (lambda: LOG.weights([[0, 1]] * 3), "each of the 4 rounds"),
        (lambda: LOG.replay([0, 0, 1]), "never pulls"),
        (lambda: LOG.doubly_robust([0, 1], [0, 0, 0]), "same number of arms"),
        (lambda: bl.Log.of(bl.simulate(bl.UCB(1), CASINO, 5, 2, history=True)), "logged no propensities"),
        (lambda: bl.simulate(bl.WithFloor(bl.UCB(1), 0.4), CASINO, 5), "at most 1/3"),
        (lambda: bl.simulate(logs_twice, CASINO, 5, history=True), "exactly once"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


def test_a_lopsided_interval_is_drawn_from_end_to_end():
    found = bl.Log([0] * 50, [0] * 50, [0.5] * 50).self_normalised([1, 0])
    ax = bl.plots.intervals({"no clicks": found})
    ((left, _), (right, _)), *_ = ax.collections[0].get_segments()
    assert (left, right) == pytest.approx((found.low, found.high)) and found.low == found.mean < found.high


def test_one_simulated_run_is_one_log():
    policy = bl.Discounted(bl.WithFloor(bl.BetaThompson(), 0.2), 0.99)
    log = bl.Log.of(bl.simulate(policy, CASINO, 2000, runs=1, history=True))
    flat = bl.Log(log.arms[0], log.rewards[0], log.propensities[0])
    assert repr(log.self_normalised([1, 0, 0])) == repr(flat.self_normalised([1, 0, 0]))
    assert log.replay_policy(bl.UCB(1), 20).mean == flat.replay_policy(bl.UCB(1), 20).mean


def test_batches_keep_a_history_but_make_no_log():
    result = bl.simulate(bl.WithFloor(bl.UCB(1), 0.1), bl.Batches(CASINO, 50), 4, runs=2, history=True)
    with pytest.raises(ValueError, match="one pull a round"):
        bl.Log.of(result)


@pytest.mark.parametrize(
    "policy",
    [bl.Exp3(0.3), bl.WithFloor(bl.WithFloor(bl.BetaThompson(), 0.2), 0.1)],
    ids=["Exp3", "two floors"],
)
def test_logged_propensities_give_unbiased_estimates(policy):
    log = bl.Log.of(bl.simulate(policy, CASINO, 200, runs=500, history=True))
    assert log.inverse_propensity([1, 0, 0]).mean.mean() == pytest.approx(CASINO.means[0], abs=0.015)


def test_a_floor_may_not_spoil_exp3s_weights():
    with pytest.raises(TypeError, match="own floor"):
        bl.WithFloor(bl.Exp3(0.1), 0.1)


def test_series_in_different_orders_are_not_matched_by_position():
    shares, wins = pd.Series([1, 1, 1, 0]).value_counts(normalize=True), pd.Series({"old": 3, "new": 9})
    for make in [bl.Beta, bl.Normal, bl.GaussianBandit, bl.BetaThompson]:
        with pytest.raises(ValueError, match="different orders"):
            make(wins, wins[::-1])
    with pytest.raises(ValueError, match="sort_index"):
        LOG.self_normalised(shares)
    assert LOG.self_normalised(shares.sort_index()).mean == LOG.self_normalised([0.25, 0.75]).mean
