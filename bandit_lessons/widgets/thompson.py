"""Thompson sampling, animated: the posteriors, each round's samples and what follows (lesson 06)."""

import copy
import functools
import itertools
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from .._engine.validation import Floats, brief, whole
from ..bandits import Bandit, casino
from ..plots.beliefs import densities
from ..plots.style import INK, arm_color, arm_style
from ..policies import BetaThompson
from ..posteriors import Beta, Normal
from ..tally import Tally
from .controls import Again, slider, steps
from .explorer import Animation, Suggestions, animate
from .scene import Film, Panel, Scene
from .watching import span, watch

MAX_MACHINES = 6
EVERY_ROUND_UNTIL = 60
ROUNDS_AT_ONCE = 16  # enough to share NumPy's overhead, and few enough that one scene is ready quickly


def shown_rounds(horizon: int) -> list[int]:
    """Every early round, and then about 90 more, evenly spaced on a logarithmic scale."""
    early = np.arange(1, min(horizon, EVERY_ROUND_UNTIL) + 1)
    return np.union1d(early, np.geomspace(early[-1], horizon, 90).round()).astype(int).tolist()


def thompson_scenes(policy: Any, bandit: Bandit, horizon: int, seed: int = 0) -> Film:
    """One run of `BetaThompson` or `GaussianThompson`, as a scene for each shown round.

    >>> thompson_scenes(BetaThompson(), casino(), horizon=500)[-1].caption[:9]
    'Pull 500:'
    """
    if not hasattr(policy, "posterior"):
        raise TypeError(f"thompson_scenes needs BetaThompson or GaussianThompson, not {brief(policy)}.")
    is_beta = isinstance(policy, BetaThompson)
    horizon = whole("horizon", horizon, least=bandit.arms + 1, most=100_000)
    opening = bandit.arms if getattr(policy, "tries_first", False) else 0  # a flat prior has no curve
    rounds = [t for t in shown_rounds(horizon) if t > opening]

    def look(policy: Any, tally: Tally, rng: np.random.Generator) -> Any:
        if tally.t not in rounds:
            return None
        # A copy of the generator gives the very samples that the policy is about to draw.
        twin, parameters = copy.deepcopy(rng), policy.posterior(tally)
        return np.array([*parameters, (twin.beta if is_beta else twin.normal)(*parameters), tally.pulls])

    run = (played for played in watch(policy, bandit, horizon, seed, look) if played[0] is not None)
    shown = [] if is_beta else list(run)  # a Beta's axis is known, so its run is played only as needed
    xlim = (0.0, 1.0)
    if not is_beta:
        means, sds, draws, _ = np.swapaxes([seen for seen, _, _ in shown], 0, 1)
        ends = np.vstack([means - 2.5 * sds, means + 2.5 * sds, draws - sds / 4, draws + sds / 4])
        xlim = span(ends, bandit.means)

    @functools.cache
    def worked_out(first: int) -> tuple[Floats, Floats, Floats]:
        shown.extend(itertools.islice(run, max(0, first + ROUNDS_AT_ONCE - len(shown))))
        parameters = np.swapaxes([seen[:2] for seen, _, _ in shown[first : first + ROUNDS_AT_ONCE]], 0, 1)
        belief = (Beta if is_beta else Normal)(*parameters)
        x = belief.curve()[0].clip(*xlim)
        return x, belief.pdf(x), belief.probability_best()

    def draw(step: int) -> Scene:
        t, row = rounds[step], step % ROUNDS_AT_ONCE
        x, density, chances = worked_out(step - row)
        (_, _, samples, pulls), arm, reward = shown[step]
        if samples[arm] < samples.max():
            raise ValueError("This policy does not pull the largest sample from its `posterior`.")
        outcome = ("wins" if reward else "loses") if is_beta else f"scores {reward:.1f}"
        caption = (
            f"{'Pull' if is_beta else 'Night'} {t:,}: the largest sample, {samples[arm]:.2f}, comes from "
            f"{bandit.names[arm]}, which {'is played' if is_beta else 'is chosen'} and {outcome}."
        )
        scene = Scene([2.2, 1], caption, height=290)
        curves, bars = scene.axes
        top = densities(curves, x[:, row], density[:, row], bandit.names)
        _draw_samples(curves, samples, arm, bandit.means, top)
        curves.set(title=f"Beliefs after {t - 1:,} {'pull' if is_beta else 'night'}{'s' * (t != 2)}")
        curves.set(xlabel="chance of winning" if is_beta else "mean satisfaction", xlim=xlim)
        curves.set(ylabel="posterior density", ylim=(-0.18 * top, top))
        _draw_chances(bars, chances[row], pulls.astype(int), bandit.names)
        return scene

    return Film(draw, len(rounds))


def _draw_samples(ax: Panel, samples: Floats, chosen: int, means: Floats, top: float) -> None:
    """The samples sit in a strip below the curves, and the true means hang from the top."""
    ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, top)
    # No ticks in the strip, where there is no density, and labels of one width so that the frame stays put.
    ax.set_yticks(ticks, [f"{tick:\u2007>3g}" for tick in ticks])
    ax.axhline(0, color=INK, linewidth=0.6)
    depths = top * np.linspace(-0.05, -0.13, len(samples))  # staggered, so that close samples both show
    ax.vlines(samples[chosen], depths[chosen], top, color=INK, linewidth=1, label="largest sample")
    for arm, (sample, mean) in enumerate(zip(samples, means)):
        ax.scatter(sample, depths[arm], s=110 if arm == chosen else 40, **arm_style(arm))
        ax.vlines(mean, 0.93 * top, top, color=arm_color(arm), linewidth=3)
    ax.scatter([], [], color=INK, label="samples")
    ax.scatter([], [], color=INK, marker="|", s=64, label="true means (top edge)")


def _draw_chances(ax: Panel, chances: Floats, pulls: Any, names: list[str]) -> None:
    for arm, chance in enumerate(chances):
        percent = "<1%" if chance < 0.005 else ">99%" if chance > 0.995 else f"{chance:.0%}"
        ax.barh(arm + 0.17, chance, height=0.36, color=arm_color(arm))
        label = f"{names[arm]}: {percent}, {pulls[arm]:,} pull{'s' * int(pulls[arm] != 1)}"
        ax.text(0.02, arm - 0.05, label, va="bottom", fontsize=9)
    ax.set_yticks([])
    ax.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])
    ax.set(title="Chance of being best", xlabel="probability", xlim=(0, 1), ylim=(len(names) - 0.5, -0.6))


def thompson_casino(
    means: Any = (0.2, 0.5, 0.75), horizon: int = 2000, seed: int = 0, suggestions: Suggestions = ()
) -> Animation:
    """The posterior animation, with controls for the number of machines, their odds and the prior.

    >>> list(thompson_casino([0.4, 0.6], horizon=10).controls)[:5]
    ['machines', 'a', 'b', 'odds0', 'odds1']
    """
    start = casino(means).means.tolist()
    whole("The number of machines", len(start), least=2, most=MAX_MACHINES)
    chances = [*start, 0.4, 0.65, 0.1, 0.3][:MAX_MACHINES]
    odds = {f"odds{arm}": slider(f"machine {arm} wins", 0, 1, mean, 0.01) for arm, mean in enumerate(chances)}
    machines = slider("machines", 2, MAX_MACHINES, len(start))
    priors = [0.5, 1, 2, 5, 10, 20, 50]

    def scenes(machines: int, a: float, b: float, seed: int, **odds: float) -> Film:
        return thompson_scenes(BetaThompson(a, b), casino(list(odds.values())[:machines]), horizon, seed)

    def show_machines(_: Any = None) -> None:
        for arm, control in enumerate(odds.values()):
            control.layout.visibility = None if arm < machines.value else "hidden"  # the chart stays put

    controls = {
        "machines": machines,
        "a": steps("prior a", priors, 1),
        "b": steps("prior b", priors, 1),
    } | odds
    for control in controls.values():
        control.layout.width = "280px"
    machines.observe(show_machines, "value")
    show_machines()
    alt = (
        "Thompson sampling part-way through a run: a Beta curve for each slot machine, one sample from "
        "each marked beneath, and bars for each machine's chance of being the best."
    )
    controls["seed"] = Again("Another run", seed)
    return animate(scenes, alt=alt, still=24, interval=200, suggestions=suggestions, **controls)
