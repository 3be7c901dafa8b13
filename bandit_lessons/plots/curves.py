"""Averages over runs, round by round, each with its 95% confidence band."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..results import Estimate, Results, by_name
from .axes import as_text, axes_or_new, finished, label_lines
from .style import INK, styles


def band(x: ArrayLike, estimates: Estimate | Sequence[Estimate], ax: Any = None, **style: Any) -> Any:
    """A line through simulated means with a 95% band. `style` is passed to `ax.plot`.

    >>> ax = band([1, 2], [bl.estimate([3, 4, 5]), bl.estimate([6, 8, 7])], linestyle="--")
    """
    ax = axes_or_new(ax)
    ends = [(e.mean, e.low, e.high) for e in ([estimates] if isinstance(estimates, Estimate) else estimates)]
    (mean, low, high), style = np.column_stack(ends), {"color": INK} | style
    ax.fill_between(x, low, high, color=style["color"], alpha=0.2, linewidth=0)
    ax.plot(x, mean, **style)
    return ax


def _curves(results: Results, which: str, ylabel: str, ax: Any, legend: bool, settings: Any) -> Any:
    named = by_name(results)
    ax = axes_or_new(ax)
    for name, style in styles(named).items():
        rounds = named[name].rounds
        spacing = np.log(rounds) if settings.get("xscale") == "log" else rounds
        marked = spacing.searchsorted(np.linspace(spacing[0], spacing[-1], 6)[1:-1]).tolist()
        band(rounds, getattr(named[name], which), ax, label=as_text(ax, name), markevery=marked, **style)
    finished(ax, settings, xlabel="round", ylabel=ylabel)
    if legend:
        ax.legend()
    else:
        label_lines(ax)
    return ax


def regret(results: Results, ax: Any = None, legend: bool = False, **settings: Any) -> Any:
    """Pseudo-regret so far. `settings` such as `title` and `xscale` are passed to `ax.set`.

    >>> ax = regret(bl.simulate(bl.UCB(1), bl.casino(), horizon=50), title="UCB slows down")
    """
    return _curves(results, "regret_curve", "regret so far", ax, legend, settings)


def reward(results: Results, ax: Any = None, legend: bool = False, **settings: Any) -> Any:
    """The average reward in each round. It is called as `regret` is."""
    return _curves(results, "reward_curve", "average reward", ax, legend, settings)


def best_arm(results: Results, ax: Any = None, legend: bool = False, **settings: Any) -> Any:
    """The share of runs that pull a best arm in each round. It is called as `regret` is."""
    ylabel = "share of runs on the best arm"
    return _curves(results, "best_arm_curve", ylabel, ax, legend, {"ylim": (0, 1.02)} | settings)
