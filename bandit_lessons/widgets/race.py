"""A race between any policies, a learner's own included (lesson 07)."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from .._engine.choosing import is_batched
from .._engine.validation import brief, whole
from ..bandits import Bandit
from ..plots.style import styles
from ..policies import as_policy
from ..results import by_name
from ..simulation import simulate
from .controls import Again, choice
from .explorer import Animation, Suggestions, animate
from .scene import Scene
from .standings import interval, verdict

MAX_POLICIES = 8
MAX_ROUNDS = 100_000
FRAMES = 40
# Heats are sized by counting work and not by the clock, so that a race is the same on every machine.
WORK_IN_A_HEAT = 30_000_000  # about half a second, in units of one arm's score in one batched run
WORK_IN_A_PLAIN_PULL = 500
MIN_RUNS, MAX_RUNS = 5, 1000
MAX_PULLS_AT_ONCE = 5_000_000  # whose history is held in memory
MIN_RUNS_FOR_A_BAND = 30


def runs_in_a_heat(policies: Iterable[Any], bandit: Bandit, horizon: int) -> int:
    """As many runs as these policies can all play without keeping the reader waiting."""
    work = sum(bandit.arms + (5 if is_batched(policy) else WORK_IN_A_PLAIN_PULL) for policy in policies)
    runs = min(max(WORK_IN_A_HEAT // (work * horizon), MIN_RUNS), MAX_RUNS)
    return runs - runs % (10 if runs >= 10 else 1)


class Track:
    """The policies' regret on one bandit. It is played in heats, and no heat is played twice."""

    def __init__(self, entrants: list[tuple[Any, Any]], bandit: Bandit, horizon: int, runs: int, seed: int):
        self.entrants, self.bandit, self.horizon, self.runs, self.seed = entrants, bandit, horizon, runs, seed
        self.rounds = np.unique(np.ceil(np.arange(FRAMES + 1) * horizon / FRAMES).astype(int))
        self.regret = np.empty((0, len(entrants), len(self.rounds)))
        self.largest_gap = np.empty(0)  # of any one round, for each run

    def play(self, heats: int) -> int:
        """The runs in this many heats. Each doubles them, but adds at most 16 times the first's."""
        runs, at_once = 0, MAX_PULLS_AT_ONCE // (self.horizon * len(self.entrants))
        for _ in range(heats):
            runs += min(runs, 16 * self.runs) or self.runs
            while len(self.regret) < runs:
                self._add_runs(min(runs - len(self.regret), at_once))
        return runs

    def _add_runs(self, runs: int) -> None:
        bandit, seed = self.bandit, self.seed + len(self.regret)
        if bandit.means.ndim > 1:  # a problem for each run: take them in turn
            first = len(self.regret) % len(bandit.means)
            bandit = bandit.for_runs(slice(first, first + runs))
            runs = len(bandit.means)
        results = by_name(
            simulate(policy, bandit, self.horizon, runs, seed, history=True, name=name)
            for name, policy in self.entrants
        )
        regret = np.pad([result.history.regret for result in results.values()], [(0, 0), (0, 0), (1, 0)])
        self.styles = styles(results)
        self.regret = np.concatenate([self.regret, regret[..., self.rounds].swapaxes(0, 1)])
        self.largest_gap = np.append(self.largest_gap, np.diff(regret).max(axis=(0, 2)))

    def scenes(self, heats: int) -> Iterator[Scene]:
        runs = self.play(heats)
        regret = self.regret[:runs]
        worst = self.rounds * max(self.bandit.gaps.max(), self.largest_gap[:runs].max())
        means, (low, high) = regret.mean(axis=0), interval(regret, worst)
        # With fewer runs than this, an honest band would fill the chart.
        has_bands = runs >= MIN_RUNS_FOR_A_BAND and 3 * worst[-1] / runs <= means.max()
        limits = (0, 1.05 * (high if has_bands else means).max() or 1)
        for frame, t in enumerate(self.rounds[1:], start=1):
            standing = verdict(list(self.styles), regret[:, :, frame], worst[frame])
            scene = Scene([1.2, 1], f"Round {t:,}, over {runs:,} runs: {standing}", height=300)
            (lines, board), x = scene.axes, self.rounds[: frame + 1]
            places = means[:, frame].argsort(kind="stable").argsort()
            for row, (name, style) in enumerate(self.styles.items()):
                mean, lower, upper = (values[row, : frame + 1] for values in (means, low, high))
                color, place = style["color"], places[row]
                if has_bands:
                    lines.fill_between(x, lower, upper, color=color, alpha=0.2)
                    board.hlines(place + 0.2, lower[-1], upper[-1], color=color, marker="|", markersize=6)
                lines.plot(x, mean, markevery=[frame], **style)
                board.scatter(mean[-1], place + 0.2, color=color, marker=style["marker"])
                label = f"{name}: {mean[-1]:,.1f}"
                board.text(0.015 * limits[1], place - 0.02, label, color=color, va="bottom", fontsize=9)
            lines.set(title="The race so far", xlabel="round", ylabel="regret")
            lines.set(xlim=(0, 1.02 * self.horizon), ylim=limits)
            board.set_yticks([])
            board.set(title="Averages so far", xlim=limits, ylim=(len(places) - 0.4, -0.6))
            board.set(
                xlabel="regret, with its 95% interval" if has_bands else "regret (too few runs for bands)"
            )
            yield scene


def _entrants(policies: Any) -> list[tuple[Any, Any]]:
    """Each policy with the name it was given, or None."""
    if isinstance(policies, Mapping):
        entrants: list[tuple[Any, Any]] = [(str(name), policy) for name, policy in policies.items()]
    else:
        entrants = [(None, policy) for policy in (policies if isinstance(policies, Iterable) else [policies])]
    whole("The number of policies in a race", len(entrants), most=MAX_POLICIES)
    for _, policy in entrants:
        as_policy(policy)
    return entrants


def race(
    policies: Any,
    bandit: Bandit | Mapping[str, Bandit],
    horizon: int,
    *,
    runs: int | None = None,
    seed: int = 0,
    alt: str | None = None,
    suggestions: Suggestions = (),
) -> Animation:
    """Play, pause and scrub through a race between a list of policies, or a dict of them by name.

    Every policy faces the same luck. A dict of bandits gives a drop-down list. The race starts with
    `runs` runs, by default about half a second's worth for simple policies, and a button adds more.

    >>> race({"UCB": bl.UCB(4), "in turn": bl.EqualExploration()}, bl.restaurants(), 120).scene.caption[:45]
    'Round 120, over 1,000 runs: UCB leads in turn'
    """
    entrants = _entrants(policies)
    bandits = bandit if isinstance(bandit, Mapping) else {"": bandit}
    if not bandits or not all(isinstance(each, Bandit) for each in bandits.values()):
        raise TypeError(f"bandit must be a bandit such as bl.casino(), or a dict of them: {brief(bandit)}.")
    horizon, seed = whole("horizon", horizon, most=MAX_ROUNDS), whole("seed", seed, least=0)
    tracks = {}
    for name, each in bandits.items():
        size = runs_in_a_heat((policy for _, policy in entrants), each, horizon) if runs is None else runs
        tracks[str(name)] = Track(entrants, each, horizon, whole("runs", size, least=2), seed)

    heats = Again("Add more runs", 1)
    controls: dict[str, Any] = {"heats": heats}
    if len(tracks) > 1:
        controls = {"track": choice("problem", tracks), **controls}
        # Otherwise a new problem would have to play all of the old one's heats before showing anything.
        controls["track"].observe(lambda _: setattr(heats, "value", 1), "value")
    first = next(iter(tracks.values()))

    def scenes(heats: int, track: Track = first) -> Iterator[Scene]:
        return track.scenes(heats)

    alt = alt or "A race between policies: their regret curves, beside the final standings."
    return animate(scenes, alt=alt, suggestions=suggestions, **controls)
