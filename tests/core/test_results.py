import copy
import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy import stats

import bandit_lessons as bl

TOWN = bl.restaurants()


def test_a_table_tells_spread_from_standard_error():
    result = bl.simulate(bl.EqualExploration(), TOWN, 120, runs=400)
    table = bl.compare([result, result])
    assert table["policy"] == ["equal exploration", "equal exploration #2"]
    assert np.isclose(table["reward a round ± se"][0].se * 20, float(table["sd across runs"][0]), atol=0.005)
    assert "160 in all 400 runs" in repr(result)


def test_one_run_claims_no_standard_error():
    assert "±" not in repr(bl.simulate(bl.UCB(1), TOWN, 5, runs=1)).splitlines()[1]


def test_pairing_narrows_a_difference():
    first, second = (bl.simulate(bl.UCB(scale), TOWN, 120, runs=500) for scale in (3, 4))
    unpaired = np.hypot(*(bl.estimate(result.average_reward).se for result in (first, second)))
    assert bl.difference(first, second, of="average_reward").se < unpaired / 2


def test_names_stay_text():
    markdown = bl.Table({"arm": ["<b>$1 | *2*</b>\n[x](y)"]})._repr_markdown_()
    assert markdown.splitlines()[2] == r"| &lt;b><span>\$</span>1 \| \*2\*&lt;/b> \[x\](y) |"


def test_source_is_the_code_that_runs():
    assert "np.sqrt(2 * np.log(tally.t) / tally.pulls)" in bl.source(bl.UCB)._repr_markdown_()


@pytest.mark.parametrize("runs", [*range(2, 12), 30, 100, 5000])
def test_an_interval_is_students(runs):
    values = np.random.default_rng(runs).normal(5, 3, runs)
    found, right = bl.estimate(values), stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(right, abs=2e-3 * found.se)


def test_a_curve_and_a_copy_know_how_few_their_runs_are():
    result = bl.simulate(bl.UCB(4), TOWN, 50, runs=3)
    final = bl.estimate(result.regret)
    assert result.regret_curve.high[-1] == pytest.approx(final.mean + 4.303 * final.se)
    assert copy.deepcopy(final).high == pickle.loads(pickle.dumps(final)).high == final.high
    assert repr(final).endswith("from 3 runs") and "So few runs" in repr(result)


def test_runs_that_happen_to_agree_are_not_certain():
    lucky = bl.estimate([40.0] * 30)  # explore-then-commit, when none of 30 runs commits wrongly
    assert repr(lucky) == "40 in all 30 runs" and lucky.low < 40 < 43.6 < lucky.high
    assert bl.estimate([False] * 50).high == pytest.approx(stats.binomtest(0, 50).proportion_ci().high)
    equal = bl.simulate(bl.EqualExploration(), bl.BernoulliBandit([0.1, 0.7, 0.33]), 999, runs=50)
    assert repr(bl.estimate(equal.regret)) == "323.01 in all 50 runs"


def test_a_sweep_of_one_policy_has_lines_that_can_be_told_apart():
    sweep = [bl.simulate(bl.EpsilonGreedy(n / 10), TOWN, 9, runs=2) for n in range(1, 8)]
    lines = bl.plots.regret(sweep, Figure().subplots()).lines
    assert len({line.get_color() for line in lines}) == len({line.get_marker() for line in lines}) == 7


def test_prices_in_names_are_not_formulas():
    name = "$5 off_ ^$50"  # which as a formula cannot be drawn at all
    result = bl.simulate(bl.UCB(1), bl.BernoulliBandit([0.2, 0.5], [name, "none"]), 9, runs=2, name=name)
    for plot in [bl.plots.regret, bl.plots.pulls, bl.plots.spread]:
        ax = plot(result, Figure().subplots())
        ax.figure.draw_without_rendering()
        assert any(text.get_text().startswith(r"\$5 off") for text in ax.findobj(Text))


@pytest.mark.parametrize(
    "mistake, message",
    [
        (lambda: bl.ucb1_regret_bound([[0.9, 0.8], [0.5, 0.1]], 100), "one number for each arm"),
        (lambda: bl.simulate(bl.SuccessiveElimination(), TOWN, 9), "between 0 and 1"),
        (lambda: bl.simulate(bl.LinUCB(1, 0), bl.ContextualBandit([[1, 2e9]], [[0, 1]], 1), 9), "rescale"),
        (lambda: bl.widgets.ucb_scenes(bl.BetaThompson(), TOWN, 9), "with an index"),
        (lambda: bl.widgets.thompson_scenes(bl.UCB(1), TOWN, 9), "needs BetaThompson"),
        (lambda: bl.widgets.Scene().axes[0].set_title("Mine"), r"ax\.set\(title="),
        (lambda: bl.widgets.Scene().axes[0].bar(["a"], [1]), "set_xticks"),
    ],
)
def test_a_pairing_that_cannot_work_is_named(mistake, message):
    with pytest.raises((AttributeError, TypeError, ValueError), match=message):
        mistake()
