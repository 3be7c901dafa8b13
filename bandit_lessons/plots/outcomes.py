"""How runs ended: their means, their pulls and their spread."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..results import Estimate, Results, by_name, estimate
from .axes import as_text, axes_or_new, finished
from .style import INK, arm_color, policy_style, styles


def _rows(ax: Any, names: list[str]) -> None:
    ax.set_yticks(range(len(names)), [as_text(ax, str(name)) for name in names])
    ax.set(ylim=(len(names) - 0.4, -0.6))


def intervals(estimates: Mapping[str, Estimate], ax: Any = None, **settings: Any) -> Any:
    """One row for each estimate: a dot at the mean and a bar across its 95% interval.

    >>> ax = intervals({"Italian": bl.estimate([8, 7, 9]), "Mexican": bl.estimate([9, 11, 8])})
    """
    ax = axes_or_new(ax, height=1.2 + 0.32 * len(estimates))
    for row, (name, value) in enumerate(estimates.items()):
        reach = [[value.mean - value.low], [value.high - value.mean]]
        ax.errorbar([value.mean], [row], xerr=reach, capsize=4, **policy_style(name))
    _rows(ax, list(estimates))
    return finished(ax, settings, xlabel="mean, with its 95% interval")


def pulls(results: Results, ax: Any = None, **settings: Any) -> Any:
    """Each arm's share of the pulls with its 95% interval: one group of bars for each result.

    >>> ax = pulls(bl.simulate(bl.UCB(1), bl.casino(), horizon=50))
    """
    named = by_name(results)
    arms = max(result.bandit.arms for result in named.values())
    ax = axes_or_new(ax, height=min(9, 1.2 + (0.1 + 0.15 * arms) * len(named)))
    for row, result in enumerate(named.values()):
        share = estimate(result.pulls / result.pulls.sum(axis=1, keepdims=True))
        reach = share.high - share.mean
        at = row + 0.84 * ((np.arange(result.bandit.arms) + 0.5) / arms - 0.5)
        for arm, name in enumerate(result.bandit.names):
            ax.barh([at[arm]], [share.mean[arm]], height=0.76 / arms, color=arm_color(arm))
            if arms <= 8 or share.mean[arm] >= 0.05:
                end = np.fmax(share.mean[arm], share.high[arm])
                label = f"{as_text(ax, name)}: {share.mean[arm]:.0%}"
                ax.text(end + 0.01, at[arm], label, va="center", fontsize=8.5)
        ax.errorbar(share.mean, at, xerr=reach, color=INK, linestyle="none", linewidth=1, capsize=2)
    _rows(ax, list(named))
    ax.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
    return finished(ax, settings, xlabel="share of pulls", xlim=(0, 1.2))


def spread(results: Results, ax: Any = None, **settings: Any) -> Any:
    """A histogram, for each result, of its runs' average rewards. It is called as `pulls` is."""
    named = by_name(results)
    ax = axes_or_new(ax)
    # Rounded, because runs that differ only by rounding error leave no room for the bins.
    values = {name: result.average_reward.round(9) for name, result in named.items()}
    edges = np.histogram_bin_edges(np.concatenate(list(values.values())), 50)
    for name, style in styles(named).items():
        share = np.histogram(values[name], edges)[0] / len(values[name])
        x, y = edges.repeat(2), np.pad(share.repeat(2), 1)
        ax.fill_between(x, y, color=style["color"], alpha=0.15, linewidth=0)
        ax.plot(
            x, y, label=as_text(ax, name), markevery=[2 * int(share.argmax()) + 1], linewidth=1.4, **style
        )
    ax.legend()
    return finished(ax, settings, xlabel="one run's average reward", ylabel="share of runs")
