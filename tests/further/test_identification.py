"""Successive elimination and top-two Thompson sampling."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bandit_lessons as bl


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(1, 10**7), st.floats(0, 1))
def test_an_interval_holds_its_average_and_fits_inside_hoeffdings(n, mean):
    low, high = bl.SuccessiveElimination(0.1).interval(bl.Tally.of([n, 0], [mean, 0]))
    radius = np.sqrt(np.log(2 * 2 * n * (n + 1) / 0.1) / (2 * n)) + 1e-8
    assert mean - radius <= low[0] <= mean + 1e-12 and mean - 1e-12 <= high[0] <= mean + radius
    assert (low[1], high[1]) == (0, 1)


def test_a_dropped_arm_stays_dropped_and_no_longer_drops_others():
    policy, rng = bl.SuccessiveElimination(), np.random.default_rng(0)
    policy.start(bl.Tally(3))
    assert policy.choose(bl.Tally.of([900, 901, 800], [0.8, 0.8, 0.1]), rng) == 0
    assert policy.choose(bl.Tally.of([902, 901, 800], [0.1, 0.1, 0.9]), rng) == 1
    assert policy.alive.tolist() == [True, True, False]


@pytest.mark.parametrize("delay", [0, 3])
def test_elimination_keeps_tied_best_arms_and_meets_its_deadline(delay):
    traffic = bl.Batches(bl.BernoulliBandit([0.5, 0.5, 0.3]), 600, buckets=6)
    result = bl.simulate(bl.SuccessiveElimination(0.05), traffic, 30, 100, delay=delay, history=True)
    assert (result.history.arms[:, -1, :2] > 0).all(axis=1).mean() >= 0.95
    n = np.arange(200, 10_000, 200)
    enough = n[np.log(6 * n * (n + 1) / 0.05) / (2 * n) < (0.2 / 4) ** 2][0]
    assert (result.pulls[:, 2] <= enough + 200 * delay).all()


def test_top_two_splits_between_a_sure_leader_and_its_likeliest_rival():
    # Arm 1 has the better average, but arm 2 is so little known that it is likelier to beat arm 0.
    tally = bl.Tally(3, runs=4000)
    tally.add([10_000, 10_000, 100], [6000, 5500, 40])
    choices = bl.TopTwoThompson().choose(tally, np.random.default_rng(0))
    assert np.bincount(choices) / 4000 == pytest.approx([0.5, 0, 0.5], abs=0.05)


@pytest.mark.parametrize("policy", [bl.SuccessiveElimination, bl.TopTwoThompson])
def test_they_serve_one_run_too(policy):
    one_run = type("OneRun", (policy,), {})()
    assert bl.simulate(one_run, bl.casino([0.1, 0.9, 0.1]), 150, runs=2).pulls[:, 1].min() > 50


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="delta must be above 0"):
        bl.SuccessiveElimination(0)
    with pytest.raises(ValueError, match="between 0 and 1"):
        bl.simulate(bl.SuccessiveElimination(), bl.restaurants(), 5, 2)
