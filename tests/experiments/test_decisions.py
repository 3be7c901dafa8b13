"""Expected loss, the next batch, the sanity checks, the memo and their figures."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import stats

import bandit_lessons as bl

counts = st.tuples(st.integers(1, 10**7), st.integers(1, 10**9))
beliefs = st.lists(counts, min_size=2, max_size=5).map(lambda pairs: bl.Beta(*zip(*pairs)))


@pytest.mark.parametrize("arms", [2, 34, 300])
def test_loss_between_flat_beliefs(arms):
    loss = bl.expected_loss(bl.Beta(np.ones(arms), 1))
    assert loss == pytest.approx(arms / (arms + 1) - 1 / 2, rel=1e-5)


def test_loss_of_a_needle_against_a_flat_belief():
    assert bl.expected_loss(bl.Beta([6e8, 1], [4e8, 1])) == pytest.approx([0.4**2 / 2, 0.6**2 / 2], rel=1e-6)


@pytest.mark.parametrize("pulls", [5e6, 1e11])
@pytest.mark.parametrize("z", [0, 1, 3])
def test_huge_counts_match_the_normal_formula(pulls, z):
    wins = 0.02 * pulls + np.array([z * np.sqrt(2 * 0.02 * 0.98 * pulls), 0])
    belief = bl.Beta(wins, pulls - wins)
    sd = np.hypot(*belief.sd)
    z = (belief.mean[0] - belief.mean[1]) / sd
    loss = sd * (stats.norm.pdf(z) - z * stats.norm.sf(z))
    assert bl.expected_loss(belief)[0] == pytest.approx(loss, rel=1e-3)
    assert belief.probability_best()[0] == pytest.approx(stats.norm.cdf(z), abs=1e-4)


def test_loss_matches_sampling_with_34_uneven_arms():
    rng = np.random.default_rng(0)
    pulls = np.geomspace(300, 3e6, 34).round()
    wins = rng.binomial(pulls.astype(int), 0.02)
    belief = bl.Beta(1 + wins, 1 + pulls - wins)
    best = bl.estimate(rng.beta(belief.a, belief.b, (40_000, 34)).max(axis=1))
    assert bl.expected_loss(belief) == pytest.approx(best.mean - belief.mean, abs=5 * best.se)


@given(beliefs)
def test_loss_is_bounded_and_ignores_the_order(belief):
    loss = bl.expected_loss(belief)
    assert 0 <= loss.min() <= belief.sd.sum()
    assert bl.expected_loss(bl.Beta(belief.a[::-1], belief.b[::-1]))[::-1] == pytest.approx(loss, abs=1e-9)


@given(beliefs, st.floats(0, 0.2))
def test_the_next_batch_adds_up_and_keeps_its_floor(belief, floor):
    shares = bl.next_batch(belief, floor)
    assert shares.sum() == pytest.approx(1) and shares.min() >= floor


def test_a_floor_that_cannot_fit():
    belief = bl.Beta(np.arange(1, 35), 500)
    assert bl.next_batch(belief).min() == pytest.approx(0.2 / 34)
    with pytest.raises(ValueError, match="With 34 arms, floor"):
        bl.next_batch(belief, 0.05)


def two(pulls, successes):
    return bl.Experiment(["A", "B"], pulls, successes)


def test_the_split_is_held_to_the_plan():
    uneven = two([90_100, 9_900], [900, 100])
    assert bl.sanity_checks(uneven, "equal").split.result == "failed"
    p = stats.chisquare(uneven.pulls, [90_000, 10_000]).pvalue
    assert bl.sanity_checks(uneven, {"B": 1, "A": 9}).split == (
        "passed",
        f"The counts fit the planned split (p = {p:.2g}).",
    )
    assert bl.sanity_checks(uneven, "adaptive").split.result == "not checked"
    for split in [{"A": 1}, {"A": 1, "B": 1, "C": 1}, {"A": 1, "B": 0}, "even", [9, 1]]:
        with pytest.raises(ValueError, match="split"):
            bl.sanity_checks(uneven, split)


RAMP, STEADY = np.array([[9000, 1000], [5000, 5000]]), np.full((2, 2), 5000)


@pytest.mark.parametrize(
    "pulls, rates, result",
    [
        (RAMP, [[0.03, 0.09], [0.03, 0.09]], "passed"),  # traffic moving to the better arm is not drift
        (RAMP, [[0.03, 0.03], [0.06, 0.06]], "passed"),
        (STEADY, [[0.03, 0.03], [0.06, 0.06]], "passed"),
        (STEADY, [[0.03, 0.06], [0.06, 0.03]], "caution"),  # the overall rate never moves
        (STEADY, [[0, 0], [0, 0]], "not checked"),
        (np.diag([5000, 5000]), [[0.03, 0], [0, 0.06]], "failed"),
    ],
)
def test_drift(pulls, rates, result):
    assert bl.sanity_checks(two(pulls, (pulls * rates).round())).drift.result == result


def test_steady_experiments_seldom_raise_an_alarm():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        pulls = rng.multinomial(4000, [0.5, 0.5], size=7)
        findings = bl.sanity_checks(two(pulls, rng.binomial(pulls, [0.02, 0.04])), "equal")
        alarms += findings["result"] != ["passed"] * 3
    assert alarms <= 6


@pytest.mark.parametrize(
    "pulls, successes, action, arm",
    [
        ([5000, 5000], [150, 250], "choose", "B"),
        ([5000, 5000], [200, 201], "continue", None),
        ([5e7, 5e7], [2_000_000, 2_000_001], "choose", "B"),  # a dead heat, with nothing left to lose
        ([5000, 5600], [150, 280], "investigate", None),
        ([9, 9], [0, 9], "continue", None),
    ],
)
def test_the_memo_decides(pulls, successes, action, arm):
    memo = bl.memo(two(pulls, successes), tolerance=0.0004, split="equal")
    assert (memo.action, memo.arm) == (action, arm)
    assert ("Next batch" in memo.paragraphs) == (action == "continue")


def test_arms_that_never_ran_together_are_not_compared():
    assert bl.memo(two(np.diag([5000, 5000]), np.diag([150, 300])), 0.0004, "equal").action == "investigate"


def test_the_memo_is_frank_about_how_the_data_were_collected():
    experiment = two([5000, 5000], [150, 300])
    caveats = {
        split: bl.memo(experiment, 0.001, split).paragraphs["Caveats"]
        for split in ["equal", "adaptive", None]
    }
    assert "bias" in caveats["adaptive"] and "bias" in caveats[None] and "bias" not in caveats["equal"]
    assert "'B' clearly did better" in bl.memo(experiment, 0.001).paragraphs["Evidence"]
    close = bl.memo(two([5000, 5000], [150, 190]), 0.001)
    assert close.arm == "B" and "no proven winner" in str(close) and "better" not in str(close)


def test_the_memo_covers_every_arm_and_finds_the_control():
    experiment = bl.Experiment([*"uvwxyz", "Control"], [9000] * 7, [300, 310, 320, 330, 340, 600, 300])
    memo = bl.memo(experiment, 0.001, prior=(1, 1))
    assert memo.control == "Control" and memo.lifts["z"][0] == pytest.approx(1) and memo.better == ["z"]
    assert list(memo.shares) == list(memo.losses) == memo.columns["version"] == experiment.names
    assert memo.columns["rate"][5:] == ["6.7%", "3.3%"]
    assert len(bl.memo(experiment, 0.001, control="z").worse) == 6


def test_a_control_that_loses_money_gets_a_difference_and_no_lift():
    memo = bl.memo(bl.Experiment(["A", "B"], [10**5] * 2, [-(10**5), 10**5], squares=[10**7] * 2), 0.01)
    assert memo.arm == "B" and not memo.lifts and "a difference of 2.00" in str(memo)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda e: bl.next_batch([0.1, 0.2]), "needs an experiment"),
        (lambda e: bl.next_batch(e.posterior(), better="lower"), "go with an experiment"),
        (lambda e: bl.expected_loss(e), "needs a belief"),
        (lambda e: bl.memo(e.posterior(), 0.01), "Give an experiment"),
        (lambda e: bl.memo(e, 0), "tolerance"),
        (lambda e: bl.memo(e, 0.01, better="less"), "higher"),
        (lambda e: bl.memo(e, 0.01, control="C"), "'A' or 'B'"),
        (lambda e: bl.memo(e, 0.01, prior=3), "prior must be"),
    ],
)
def test_a_wrong_argument_gets_a_sentence(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(two([5000, 5000], [150, 190]))


@pytest.mark.filterwarnings("error")
def test_names_stay_text():
    names = [r"$\oops{ and $5", "_<b>[x](y)</b>", "界" * 50]
    experiment = bl.Experiment(names, np.full((2, 3), 1000), [[50, 48, 40]] * 2)
    for page in [experiment._repr_markdown_(), bl.memo(experiment, 1e-5)._repr_markdown_()]:
        assert "<b>" not in page and "[x]" not in page and page.count("$") == page.count(r"\$") > 0
    figure = Figure()
    left, right = figure.subplots(1, 2)
    bl.plots.rates(experiment.posterior(), names, ax=left)
    bl.plots.losses(experiment.posterior(), names, 1e-4, ax=right)
    figure.draw_without_rendering()
    assert left.get_yticklabels()[0].get_text() == "0: " + names[0]
    bl.plots.over_time(experiment)
    over_time = plt.gcf()
    over_time.draw_without_rendering()
    plt.close(over_time)
    assert [text.get_text() for text in over_time.legends[0].get_texts()] == bl.plots.arm_labels(names)


def test_needles_fill_the_picture():
    belief = two([5e7, 5e7], [1_000_000, 1_001_500]).posterior()
    ax = bl.plots.rates(belief, ["A", "B"], ax=Figure().subplots())
    assert np.ptp(ax.get_xlim()) < 15 * belief.sd[0]
    labels = [label.get_text() for label in ax.get_xticklabels()]
    assert len(set(labels)) == len(labels)


@pytest.mark.parametrize(
    "pulls, successes",
    [([9, 9], [1, 10]), ([9, 9], [0.1, 0.2]), ([9, 0], [1, 0]), ([9], [1]), ([1e30, 9], [1, 1])],
)
def test_impossible_counts(pulls, successes):
    with pytest.raises(ValueError, match="pull"):
        two(pulls, successes)


@pytest.mark.parametrize("days, unit, points", [(14, "day", 14), (70, "day", 18), (0.5, "hour", 12)])
def test_time_is_drawn_in_days_or_hours(days, unit, points):
    rng = np.random.default_rng(0)
    times = np.datetime64("2026-05-04") + rng.integers(days * 86_400, size=30_000).astype("timedelta64[s]")
    log = pd.DataFrame({"at": times, "arm": rng.integers(5, size=30_000), "won": rng.random(30_000) < 0.004})
    bl.plots.over_time(bl.read_experiment(log, arm="arm", outcome="won", time="at"))
    left, right = plt.gcf().axes
    plt.close()
    assert left.get_xlabel() == unit and left.get_ylim()[0] == 0
    assert [len(line.get_xdata()) for line in right.lines] == [points] * 5


def test_money_is_not_drawn_as_a_rate():
    with pytest.raises(ValueError, match="for rates"):
        bl.plots.rates(bl.Normal([4.5, 5.1], 0.2), ["A", "B"], ax=Figure().subplots())


@pytest.mark.parametrize("control", ["Control", "Placebo", "Usual care"])
def test_a_named_control_outranks_a_letter(control):
    experiment = bl.Experiment(["Variant A", "Variant B", control], [900] * 3, [50, 60, 70])
    assert bl.memo(experiment, 0.01).control == control
