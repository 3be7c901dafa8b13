"""Drifting bandits, forgetting and Exp3."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bandit_lessons as bl
from bandit_lessons.further.adversarial import draw_arm

histories = st.lists(st.tuples(st.integers(0, 2), st.integers(-9, 9).map(lambda x: x / 4)), min_size=1)


def after(policy, history, arms=3, runs=None):
    """The policy, once it has been led through these (arm, reward) pairs."""
    tally, rng = bl.Tally(arms, runs), np.random.default_rng(0)
    policy.start(tally)
    for pull in history:
        policy.choose(tally, rng)
        arm, reward = (np.full(runs, value) for value in pull) if runs else pull
        tally.record(arm, reward)
        policy.observe(arm, reward)
    return policy


def first_arm(tally, rng):
    return 0


@pytest.mark.parametrize("policy", [first_arm, bl.batched(lambda tally, rng: np.zeros(tally.shape, int))])
def test_regret_is_against_the_best_arm_of_each_round(policy):
    bandit = bl.DriftingBandit([[5, 1], [5, 1], [0, 3], [2, 4]], sds=0)
    result = bl.simulate(policy, bandit, 4, runs=2, history=True)
    assert result.history.rewards.tolist() == [[5, 5, 0, 2]] * 2
    assert result.history.regret.tolist() == [[0, 0, 3, 5]] * 2
    assert result.best_arm_curve.mean.tolist() == [1, 1, 0, 0]
    assert [bandit.value_of_switching(horizon) for horizon in (2, 3, 4)] == [0, 3, 5]


@pytest.mark.parametrize(("steady", "sds"), [(bl.casino(), None), (bl.restaurants(), [1, 2, 1.5])])
def test_a_constant_schedule_is_the_ordinary_bandit(steady, sds):
    drifting = bl.DriftingBandit([steady.means] * 40, sds)
    ours, usual = (bl.simulate(bl.UCB(1), bandit, 40, runs=20) for bandit in (drifting, steady))
    np.testing.assert_allclose([ours.regret, ours.total_reward], [usual.regret, usual.total_reward])


def test_every_arm_is_discounted():
    recent = after(bl.Discounted(bl.UCB(1), 0.5), [(0, 1), (1, 1), (1, 0)], arms=2).recent
    assert recent.pulls.tolist() == [0.25, 1.5]
    np.testing.assert_allclose(recent.means, [1, 1 / 3])
    assert recent.t == 2.75


@given(histories, st.sampled_from([0.3, 0.9, 1]), st.integers(1, 6), st.sampled_from([None, 2, 5]))
def test_recent_tallies_are_weighted_sums(history, gamma, window, runs):
    arms, rewards = np.array(history).T
    age, pulled = np.arange(len(history))[::-1], arms == np.arange(3)[:, None]
    for policy, weights in [
        (bl.Discounted(bl.UCB(1), gamma), gamma**age),
        (bl.SlidingWindow(bl.UCB(1), window), 1.0 * (age < window)),
    ]:
        recent = after(policy, history, runs=runs).recent
        pulls, totals = pulled @ weights, pulled @ (weights * rewards)
        means = totals / np.where(pulls > 0, pulls, np.nan)
        for got, right in [(recent.pulls, pulls), (recent.totals, totals), (recent.means, means)]:
            np.testing.assert_allclose(got, np.broadcast_to(right, got.shape), atol=1e-12)
        assert recent.t == pytest.approx(weights.sum() + 1)
        assert recent.all_tried == pulls.all()


@pytest.mark.parametrize("policy", [bl.UCB(1), bl.BetaThompson(), lambda tally, rng: int(tally.t) % 3])
def test_forgetting_nothing_changes_nothing(policy):
    plain, *forgetful = (
        bl.simulate(each, bl.casino(), 30, runs=5).pulls.tolist()
        for each in (policy, bl.Discounted(policy, 1), bl.SlidingWindow(policy, 30))
    )
    assert forgetful == [plain, plain]


def test_ucb_sees_the_faded_counts():
    policy = after(bl.Discounted(bl.UCB(1), 0.5), [(0, 1), (1, 1), (1, 0), (1, 0), (1, 1)], arms=2, runs=5)
    recent = policy.recent
    bonus = np.sqrt(2 * np.log(recent.t) / recent.pulls)
    np.testing.assert_allclose(policy.policy.index(recent), recent.means + bonus)


def test_a_window_retries_an_arm_that_it_has_forgotten():
    result = bl.simulate(bl.SlidingWindow(bl.EpsilonGreedy(0), 9), bl.GaussianBandit([0, 1], 0), 100, runs=4)
    assert result.pulls.tolist() == [[10, 90]] * 4


@pytest.mark.filterwarnings("error")
def test_a_long_neglected_arm_does_not_underflow():
    result = bl.simulate(bl.Discounted(bl.UCB(0), 0.1), bl.GaussianBandit([0, 1], 0), 400, runs=2)
    assert result.pulls.tolist() == [[1, 399]] * 2


def test_exp3_divides_by_the_propensity():
    policy = after(bl.Exp3(0.5), [(0, 1)], arms=2)
    assert policy.estimated_totals.tolist() == [2, 0]
    assert policy.probabilities()[0] == pytest.approx(0.5 / (1 + np.exp(-0.5)) + 0.25)


def test_exp3_divides_a_late_reward_by_the_propensity_of_its_own_round():
    policy, tally, rng = after(bl.Exp3(0.5), [], arms=2), bl.Tally(2), np.random.default_rng(0)
    for _ in range(2):
        policy.choose(tally, rng)
    for _ in range(2):
        policy.observe(0, 1.0)
    assert policy.estimated_totals.tolist() == [4, 0]


@pytest.mark.filterwarnings("error")
def test_exp3_does_not_overflow():
    policy, tally, rng = after(bl.Exp3(0.5), [], arms=2), bl.Tally(2), np.random.default_rng(0)
    for _ in range(10_000):
        arm = policy.choose(tally, rng)
        policy.observe(arm, 1.0 - arm)
    assert policy.probabilities().tolist() == [0.75, 0.25]


def test_arms_are_drawn_with_their_probabilities():
    arms = draw_arm(np.tile([0.1, 0.6, 0.3], (20_000, 1)), np.random.default_rng(0))
    np.testing.assert_allclose(np.bincount(arms) / 20_000, [0.1, 0.6, 0.3], atol=0.02)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: bl.DriftingBandit([0.1, 0.2]), "a row for each round"),
        (lambda: bl.DriftingBandit([[8, 6]]), "from 0 to 1"),
        (lambda: bl.DriftingBandit([[8, 6]], sds=[1, 2, 3]), "3 values for 2 arms"),
        (lambda: bl.simulate(first_arm, bl.DriftingBandit([[0, 1]]), 2), "covers rounds 1 to 1"),
        (lambda: bl.Discounted(bl.UCB(1), 0), "above 0"),
        (lambda: bl.Discounted(bl.UCB, 0.9), "is a class"),
        (lambda: bl.SlidingWindow(bl.UCB(1), 0.5), "whole number"),
        (lambda: bl.Exp3(1.5), "from 0 to 1"),
        (lambda: bl.simulate(bl.Exp3(0.1), bl.restaurants(), 2), "between 0 and 1"),
        (lambda: bl.simulate(bl.Discounted(bl.BetaThompson(), 0.9), bl.restaurants(), 2), "counts wins"),
    ],
)
def test_bad_input_gets_one_sentence(attempt, message):
    with pytest.raises((TypeError, ValueError), match=message):
        attempt()


@pytest.mark.parametrize("forget", [lambda p: bl.Discounted(p, 0.9), lambda p: bl.SlidingWindow(p, 9)])
def test_a_policy_that_learns_only_from_its_notes_cannot_be_made_to_forget(forget):
    class Counting:
        seen = 0

        def choose(self, tally, rng):
            return self.seen % 3 if self.seen < 60 else bl.argmax(tally.estimates(1), rng)

        def observe(self, arm, reward):
            self.seen += 1

    assert bl.simulate(forget(Counting()), bl.casino(), 70, runs=2).pulls.sum() == 140
    with pytest.raises(ValueError, match=r"Exp3 .* never reads tally\.means"):
        bl.simulate(forget(bl.Exp3(0.1)), bl.casino(), 70, runs=2)


@pytest.mark.parametrize("delay", [0, 2])
def test_exp3_weights_a_batch_by_the_chances_that_filled_it(delay):
    totals = []

    @bl.batched
    class Watched(bl.Exp3):
        def observe(self, arm, reward):
            super().observe(arm, reward)
            totals[:] = self.estimated_totals.mean(axis=0)

    bl.simulate(Watched(0.5), bl.Batches(bl.casino(), 30, buckets=10), 8 + delay, runs=2000, delay=delay)
    assert totals == pytest.approx(240 * bl.casino().means, rel=0.03)  # its estimates are unbiased


@given(
    st.lists(st.tuples(st.integers(0, 2), st.sampled_from([0, 0.1, 0.2, 0.7, 1])), min_size=9),
    st.integers(1, 5),
)
def test_rounding_never_takes_a_windows_mean_out_of_range(history, window):
    recent = after(bl.SlidingWindow(bl.KLUCB(), window), history).recent
    assert 0 <= np.nanmin(recent.means) <= np.nanmax(recent.means) <= 1


def test_a_window_too_short_to_try_every_arm_still_counts_as_forgetting():
    result = bl.simulate(bl.SlidingWindow(bl.StudentThompson(), 4), bl.casino([0.5] * 9), 30, runs=2)
    assert result.pulls.sum() == 60
    with pytest.raises(TypeError, match="forgets already"):
        bl.Discounted(bl.SlidingWindow(bl.UCB(1), 9), 0.9)
