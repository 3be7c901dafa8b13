"""UCB, animated: each night's confidence intervals, and the choice that follows (lesson 04)."""

from typing import Any

import numpy as np

from .._engine.validation import brief, whole
from ..bandits import Bandit
from ..plots.style import INK, arm_color, arm_line, arm_style
from ..policies import UCB
from ..tally import Tally
from .scene import Film, Panel, Scene
from .watching import span, watch

MAX_NIGHTS = 500  # every night has a scene, and each scene holds the nights before it


def ucb_scenes(policy: UCB, bandit: Bandit, horizon: int, seed: int = 0) -> Film:
    """One run of UCB, as a scene for each night after every arm has been tried.

    >>> ucb_scenes(bl.UCB(4), bl.restaurants(), horizon=30)[0].caption[:8]
    'Night 4:'
    """

    if not hasattr(policy, "index"):
        raise TypeError(f"ucb_scenes needs a policy with an index, such as bl.UCB(4), not {brief(policy)}.")

    def look(policy: UCB, tally: Tally, _: Any) -> Any:
        return np.array([tally.pulls, tally.means, policy.index(tally)]) if tally.pulls.all() else None

    horizon = whole("horizon", horizon, least=bandit.arms + 1, most=MAX_NIGHTS)
    seen, arms, rewards = zip(*watch(policy, bandit, horizon, seed, look))
    pulls, means, indices = np.swapaxes(seen[bandit.arms :], 0, 1)
    nights = np.arange(bandit.arms + 1, horizon + 1)
    # The first intervals are enormous, and their lower ends play no part, so those may run off the bottom.
    interval_limits = span(np.median(2 * means - indices, axis=0), means, indices, bandit.means)
    index_limits = span(indices)

    def draw(row: int) -> Scene:
        t = nights[row]
        arm = arms[t - 1]
        caption = (
            f"Night {t}: {bandit.names[arm]} has the highest index, {means[row, arm]:.1f} + "
            f"{indices[row, arm] - means[row, arm]:.1f}"
            f"{', though not the best average' * int(means[row, arm] < means[row].max())}. "
            f"The dinner scores {rewards[t - 1]:.1f}."
        )
        scene = Scene([1.15, 1], caption, height=300)
        intervals, traces = scene.axes
        _draw_intervals(intervals, bandit, pulls[row], means[row], indices[row], arm)
        intervals.set(title="Tonight's intervals", ylabel="satisfaction", ylim=interval_limits)
        for each, name in enumerate(bandit.names):
            style = arm_line(each) | arm_style(each)
            traces.plot(nights[: row + 1], indices[: row + 1, each], label=name, markevery=[row], **style)
        traces.set(title="Indices so far", xlabel="night", ylabel="index")
        traces.set(xlim=(0, horizon), ylim=index_limits)
        traces.legend()
        return scene

    return Film(draw, len(nights))


def _draw_intervals(ax: Panel, bandit: Bandit, pulls: Any, means: Any, indices: Any, chosen: int) -> None:
    places = np.arange(bandit.arms)
    ax.axhline(indices[chosen], color=INK, linewidth=0.8, linestyle=":", label="highest index")
    for arm, (mean, index) in enumerate(zip(means, indices)):
        style = {"color": arm_color(arm), "alpha": 0.5 if arm == chosen else 0.18, "clip_on": True}
        ax.bar(arm, 2 * (index - mean), width=0.36, bottom=2 * mean - index, **style)
        ax.hlines(index, arm - 0.18, arm + 0.18, color=arm_color(arm), linewidth=3)
        ax.scatter(arm, mean, s=55, **arm_style(arm))
    ax.text(chosen, indices[chosen], "chosen", ha="center", va="bottom", fontweight="bold")
    ax.hlines(bandit.means, places - 0.3, places + 0.3, color=INK, linewidth=1.2, label="true mean")
    ax.set_xticks(places, [f"{name} ({count:.0f})" for name, count in zip(bandit.names, pulls)])
    ax.set(xlabel="restaurant (dinners so far)", xlim=(-0.5, bandit.arms - 0.5))
    ax.legend()
