"""Figures of a real experiment, whose arms may be many, needle-sharp and called anything (lesson 15)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._engine.validation import Floats, Ints
from ..experiments.wording import chance, figure, per_100k, shortened
from .axes import axes_or_new, finished
from .style import DASHES, INK, arm_color, arm_style

if TYPE_CHECKING:
    from ..experiments.experiment import Experiment
    from ..experiments.memos import Memo
    from ..posteriors import Posterior

MAX_ROWS = 40
MAX_LINES = 6
MAX_POINTS = 21


def arm_labels(names: Sequence[str], most: int = 30) -> list[str]:
    """Names that fit a figure and its font. If any has to change, all gain their arm's number."""
    from matplotlib import font_manager

    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    labels = ["".join(c if font.get_char_index(ord(c)) else "?" for c in shortened(n, most)) for n in names]
    return labels if labels == list(names) else [f"{arm}: {label}" for arm, label in enumerate(labels)]


def _rows(means: Any, names: Sequence[str], ax: Any) -> tuple[Any, Ints]:
    """Axes with a row for each of the highest arms, in order, and those arms."""
    order = np.argsort(-means, kind="stable")[:MAX_ROWS]
    ax = axes_or_new(ax, height=1.3 + len(order) * (0.42 if len(order) <= 8 else 0.21))
    labels = arm_labels(names)
    ax.set_yticks(range(len(order)), [labels[arm] for arm in order], parse_math=False)
    ax.set(ylim=(len(order) - 0.5, -0.9))
    if len(order) < len(names):
        ax.set(ylabel=f"the highest {len(order)} of {len(names):,} arms")
    return ax, order


def _rates(belief: Posterior) -> Floats:
    if (abs(belief.mean - 0.5) > 0.5 + belief.sd).any():
        raise ValueError("This figure is for rates, from 0 to 1: for amounts, use bl.plots.lifts(memo).")
    return belief.mean


def _margin(ax: Any, heading: str, texts: list[str]) -> None:
    for row, text in [(-0.8, heading), *enumerate(texts)]:
        ax.text(1.02, row, text, transform=ax.get_yaxis_transform(), va="center", fontsize=8.5)


def _in_percent(axis: Any) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda rate, _: f"{round(100 * rate, 10):.8g}%")


def rates(belief: Posterior, names: Sequence[str], ax: Any = None, **settings: Any) -> Any:
    """A row for each arm: its posterior, scaled to the row's height, over its 95% credible interval."""
    ax, order = _rows(_rates(belief), names, ax)
    (x, density), (low, high) = belief.curve(), belief.interval()
    for row, arm in enumerate(order):
        height = 0.7 * np.minimum(density[:, arm] / density[3:-3, arm].max(), 1)
        ax.fill_between(x[:, arm], row - height, row, color=arm_color(arm), alpha=0.35, linewidth=0)
        ax.plot([low[arm], high[arm]], [row, row], color=arm_color(arm))
        ax.plot(belief.mean[arm], row, markersize=4, **arm_style(arm))
    ends = [f"{figure(low[arm], belief.sd[arm])} to {figure(high[arm], belief.sd[arm])}" for arm in order]
    _margin(ax, "95% interval", ends)
    _in_percent(ax.xaxis)
    return finished(ax, settings, xlabel="rate of success")


def losses(belief: Posterior, names: Sequence[str], tolerance: float, ax: Any = None, **settings: Any) -> Any:
    """A bar for each arm's expected loss, against the tolerance, with its probability of being best."""
    from ..experiments.decision import expected_loss

    ax, order = _rows(_rates(belief), names, ax)
    loss, best = expected_loss(belief)[order], belief.probability_best()[order]
    bars = ax.barh(range(len(order)), 100_000 * loss, height=0.6, color=[arm_color(arm) for arm in order])
    ground = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
    ax.bar_label(bars, [per_100k(value) for value in loss], padding=3, fontsize=8.5, bbox=ground)
    ax.axvline(100_000 * tolerance, color=INK, linestyle=":", linewidth=1.2)
    ax.text(100_000 * tolerance, -0.65, f" tolerance: {per_100k(tolerance)}", va="center", fontsize=8.5)
    _margin(ax, "P(best)", [chance(value) for value in best])
    right = 125_000 * max(loss.max(), tolerance)
    return finished(ax, settings, xlabel="expected loss, in successes per 100,000 pulls", xlim=(0, right))


def lifts(memo: Memo, ax: Any = None, **settings: Any) -> Any:
    """Each arm's lift over the control, with the interval that the memo gives it."""
    names, values = list(memo.shares), np.array([memo.lifts.get(name, [np.nan] * 3) for name in memo.shares])
    values[names.index(memo.control)] = 0
    ax, order = _rows(values[:, 0], names, ax)
    for row, arm in enumerate(order):
        if np.isnan(values[arm, 0]):
            ax.text(0, row, " too little data for a lift: see the memo's table", va="center", fontsize=8.5)
        ax.plot(values[arm, 1:], [row, row], color=arm_color(arm))
        ax.plot(values[arm, 0], row, **arm_style(arm))
    ax.axvline(0, color=INK, linestyle=":", linewidth=1.2)
    _in_percent(ax.xaxis)
    return finished(ax, settings, xlabel="lift over the control, with its 95% confidence sequence")


def _points(experiment: Experiment) -> tuple[str, int, Floats, Ints]:
    """The unit of time, how many of them make a point, where each point lies, and its first period."""
    unit, times = "period", np.arange(experiment.periods, dtype=float)
    if (days := experiment.days) is not None and experiment.periods > 1:
        is_short = days[-1] < 3 and (days % 1).any()
        unit, times = ("hour", 24 * (days - days[0])) if is_short else ("day", days)
    step = int(times[-1] // MAX_POINTS) + 1
    points, starts = np.unique((times + 1e-6) // step, return_index=True)
    return unit, step, 1 + step * points, starts


def over_time(experiment: Experiment, title: str = "") -> None:
    """The means, give or take two standard errors, and the shares of the most pulled arms, over time."""
    import matplotlib.pyplot as plt

    page, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3.5), layout="constrained", sharex=True)
    shown, (pulls, totals, _) = np.sort(np.argsort(-experiment.pulls)[:MAX_LINES]), experiment.sums
    unit, step, x, starts = _points(experiment)
    # Where periods are joined, each counts by its whole traffic, and so alike for every arm.
    weight, n = experiment.period_pulls.sum(axis=1, keepdims=True) * (pulls > 0), np.maximum(pulls, 1)
    parts = (weight, weight * totals / n, weight**2.0 / n, experiment.period_pulls)
    whole, means, variances, counts = (np.add.reduceat(part, starts) for part in parts)
    whole = np.where(whole, whole, np.nan)
    for place, arm in enumerate(shown):
        style = arm_style(arm) | {"linestyle": DASHES[place % len(DASHES)], "linewidth": 1.3, "markersize": 4}
        error = 2 * experiment.sd * np.sqrt(variances[:, arm]) / whole[:, arm]
        at = x + 0.08 * (place - (len(shown) - 1) / 2) * step
        left.errorbar(at, means[:, arm] / whole[:, arm], error, elinewidth=0.6, **style)
        right.plot(at, counts[:, arm] / counts.sum(axis=1), **style)
    left.set(xlabel=unit, ylabel="average amount" if experiment.amounts else "rate")
    if (totals >= 0).all():
        left.set_ylim(bottom=max(0, left.get_ylim()[0]))
    left.locator_params(axis="x", integer=True)
    right.set(xlabel=unit, ylabel="share of the visitors", ylim=(0, 1.1 * right.get_ylim()[1]))
    for ax in [right] if experiment.amounts else [left, right]:
        _in_percent(ax.yaxis)
    heading = None if len(shown) == experiment.arms else f"the {len(shown)} most pulled arms"
    legend = page.legend(right.lines, [" "] * len(shown), loc="outside lower center", ncols=2, title=heading)
    # Set afterwards, because a legend drops a label that starts with an underscore.
    for text, arm in zip(legend.get_texts(), shown):
        text.set(text=arm_labels(experiment.names)[arm], parse_math=False)
    page.suptitle(title)
