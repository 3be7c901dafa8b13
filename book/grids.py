"""Choose the settings at which to record an explorer, and record them.

A grid starts with the opening settings, the suggestions and each control's ends, in every combination. It
then gains one stop at a time, until it is whole or the budget is spent. Where even that first grid is too
costly, each control moves from the opening alone, and combines with others only on the way to a suggestion.
"""

import itertools
import math
import random
import time
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import ipywidgets as widgets

from bandit_lessons.widgets import Again, Animation, Explorer, Presses, positions
from bandit_lessons.widgets.game import NIGHTS, DinnerGame

from .scenes import packed

State = tuple[int, ...]  # the place of each control's setting among all of its settings
Recording = tuple[dict[str, Any], list[bytes]]  # what player.js needs to know, and each state's scenes

SECONDS_FOR_A_FIRST_GRID = 5  # it may take this long, whatever the budget
FIRST_SEEDS, MAX_SEEDS = 5, 12  # there are more than the first only if every other control is whole
SPARE_PRESSES = 5  # beyond the longest suggestion
GAME_LUCKS, GAME_CITIES = 6, 8


class Budget:
    """Records scenes, and counts the processor time and the bytes that they take."""

    def __init__(self, explorer: Explorer, seconds: float, size: float) -> None:
        self.explorer, self.seconds, self.size = explorer, seconds, size
        self.known: dict[str, bytes] = {}  # scenes that need not be drawn again, by their settings
        self.start, self.count, self.bytes = time.process_time(), 0, 0.0
        self.compressor = zlib.compressobj(4)

    def keep(self, scenes: bytes) -> bytes:
        self.count += 1
        self.bytes += len(self.compressor.compress(scenes)) * 4 / 3  # as base64
        return scenes

    def scenes_at(self, settings: dict[str, Any]) -> bytes:
        return self.known.get(repr(settings)) or packed(self.explorer.scenes_at(**settings))

    @property
    def spent(self) -> float:
        return time.process_time() - self.start

    def allows(self, states: int = 0, seconds: float = 0) -> bool:
        """Whether this many more would fit, at the average cost so far."""
        growth = 1 + states / max(self.count, 1)
        return self.spent * growth <= max(self.seconds, seconds) and self.bytes * growth <= self.size


@dataclass
class Axis:
    """One control. Its stops are places in `settings`."""

    name: str
    kind: str  # "slider", "box", "list", "again" or "presses"
    settings: list[Any]
    labels: list[str]
    opening: int
    stops: set[int]
    about: dict[str, Any] = field(default_factory=dict)

    def place(self, suggestion: dict[str, Any]) -> int:
        setting = suggestion.get(self.name)
        if self.kind == "presses" and setting is not None:
            return _follow(self.about["next"], setting)
        return self.settings.index(setting) if setting in self.settings else self.opening

    def between(self, suggestion: dict[str, Any]) -> Iterable[int]:
        """The stops that a reader passes on the way to a suggestion."""
        place = self.place(suggestion)
        if self.kind == "again":
            return range(max(place, self.opening) + 1)
        return self.stops if self.kind == "presses" and place != self.opening else {self.opening, place}

    def next_stop(self) -> int | None:
        """The roundest setting in the middle of the widest gap. A gap near the opening counts as wider."""
        count = len(self.settings)
        if self.kind == "again":
            return len(self.stops) if len(self.stops) < count else None
        if self.kind == "box":  # its ends are far beyond anything likely, so it grows outwards
            unused = set(range(count)) - self.stops
            return min(unused, key=lambda stop: abs(stop - self.opening - 0.25), default=None)
        gaps = [(a, b) for a, b in itertools.pairwise([-1, *sorted(self.stops), count]) if b - a > 1]
        if not gaps:
            return None
        a, b = max(gaps, key=lambda g: (g[1] - g[0]) / (1 + abs(sum(g) - 2 * self.opening) / count))
        middle = range(a + max(1, (b - a) // 3), b - max(1, (b - a) // 3) + 1)
        return min(middle, key=lambda stop: (_digits(self.labels[stop]), abs(2 * stop - a - b)))

    def ensure_a_choice(self) -> None:
        if len(self.stops) == 1 and (second := self.next_stop()) is not None:
            self.stops.add(second)

    @property
    def priority(self) -> float:
        """The lowest gains a stop first. A box spans several powers of ten, so it needs more of them."""
        if self.kind == "again" and len(self.stops) >= FIRST_SEEDS:
            return math.inf
        return len(self.stops) / (2 if self.kind == "box" else 1)


def _digits(label: str) -> float:
    digits = label.replace(",", "").replace(".", "").strip("0")
    return len(digits) - digits.endswith("5") / 2


def _round_numbers(control: Any, anchors: list[float]) -> list[float]:
    """1, 2, 5, 10 and so on, from a tenth of the smallest number in the text to ten times the largest."""
    sizes = [abs(anchor) for anchor in anchors if anchor] or [1]
    series = [float(f"{digit}e{power}") for power in range(-12, 13) for digit in (1, 2, 5, -1, -2, -5)]
    near = [n for n in series if min(sizes) / 10 <= abs(n) <= max(sizes) * 10]
    near = [n for n in near if not any(math.isclose(n, anchor, rel_tol=0.15) for anchor in anchors)]
    return [n for n in near if control.min <= n <= control.max and type(control.value)(n) == n]


def _axis(name: str, control: Any, budget: Budget) -> Axis:
    explorer = budget.explorer
    opening = explorer.opening[name]
    suggested = [suggestion[name] for suggestion in explorer.suggestions if name in suggestion]
    about = {"label": getattr(control, "description", "") or name}
    settings: list[Any]
    if isinstance(control, Presses):
        caution = 1 if control.most else 0  # a limit on the presses makes their number matter
        settings, following = _presses(name, control, [opening, *suggested], budget, caution)
        about = {"buttons": [button.description for button in control.children], "next": following}
        stops = set(range(len(settings)))
        return Axis(name, "presses", settings, [""] * len(stops), _follow(following, opening), stops, about)
    if isinstance(control, Again):
        last = max([opening + 1, *suggested]) - opening
        settings = list(range(opening, opening + max(last + 1, MAX_SEEDS)))
        settings[last + 1 : last + 1] = earlier = sorted({seed for seed in suggested if seed < opening})
        about, stops = {"label": control.children[0].description}, set(range(last + 1 + len(earlier)))
        return Axis(name, "again", settings, [""] * len(settings), 0, stops, about)

    if isinstance(control, widgets.Dropdown):
        kind, settings, opening = "list", positions(control), control.label
        labels = list(map(str, settings))
    elif hasattr(control, "options"):
        kind = "slider" if isinstance(control, widgets.SelectionSlider) else "list"
        options = control.options.items() if isinstance(control.options, dict) else control.options
        pairs = [option if isinstance(option, tuple) else (option, option) for option in options]
        labels, settings = [str(label) for label, _ in pairs], [value for _, value in pairs]
    elif hasattr(control, "max"):
        kind = "box" if isinstance(control, widgets.BoundedFloatText | widgets.BoundedIntText) else "slider"
        others = _round_numbers(control, [opening, *suggested]) if kind == "box" else positions(control)
        settings = sorted(map(type(opening), {*others, opening, *suggested}))
        labels = [f"{setting:,.10g}" for setting in settings]
    else:
        kind, settings = "list", positions(control)
        labels = [("no", "yes")[s] if isinstance(s, bool) else str(s) for s in settings]
    ends = {"list": range(len(settings)), "slider": [0, len(settings) - 1], "box": []}[kind]
    stops = {*ends, *(settings.index(setting) for setting in [opening, *suggested] if setting in settings)}
    axis = Axis(name, kind, settings, labels, settings.index(opening), stops, about)
    axis.ensure_a_choice()
    return axis


def _follow(following: list[list[int | None]], presses: Iterable[int]) -> Any:
    place: Any = 0
    for button in presses:
        place = None if place is None else following[place][button]
    return place


def _presses(
    name: str, control: Presses, wanted: list[Any], budget: Budget, caution: int
) -> tuple[list[tuple[int, ...]], list[list[int | None]]]:
    """Sequences of presses, and the place among them to which each button leads from each.

    Sequences that draw the same picture count as one, if random sequences bear that out. With more `caution`
    they must be of one length too, and with yet more none are merged.
    """
    explorer, buttons = budget.explorer, range(len(control.buttons))
    # Each sequence will be recorded again at every setting of any other controls.
    share = 1 if len(explorer.controls) == 1 else 1 / 30
    own = Budget(explorer, max(budget.seconds, SECONDS_FOR_A_FIRST_GRID) * share, 2 * budget.size * share)
    longest = control.most or max(map(len, wanted)) + SPARE_PRESSES
    sequences: list[tuple[int, ...]] = []
    following: list[list[int | None]] = []
    places: dict[Any, int] = {}

    def place_of(presses: tuple[int, ...]) -> int:
        picture = own.keep(own.scenes_at({name: presses}))
        key = [picture, (len(presses), picture), presses][caution]
        if key not in places:
            places[key] = len(sequences)
            sequences.append(presses)
            budget.known[repr({name: presses})] = picture
            following.append([None for _ in buttons])
        return places[key]

    def press(place: int, button: int) -> Any:
        if following[place][button] is None:
            following[place][button] = place_of((*sequences[place], button))
        return following[place][button]

    place_of(())
    for presses in wanted:
        place = 0
        for button in presses:
            place = press(place, button)
    for length in range(longest):
        level = [place for place, presses in enumerate(sequences) if len(presses) == length]
        if length > 1 and not own.allows(len(level) * len(buttons)):
            break
        for place, button in itertools.product(level, buttons):
            press(place, button)

    rng = random.Random(0)
    trials = [tuple(rng.choices(buttons, k=rng.randint(1, max(1, length)))) for _ in range(60)]
    for presses in [*wanted, *trials] if caution < 2 else []:
        elsewhere = rng.choice([{}, *explorer.suggestions])
        alike = [] if (place := _follow(following, presses)) is None else [presses, sequences[place]]
        if len({own.scenes_at(elsewhere | {name: each}) for each in alike}) > 1:
            return _presses(name, control, wanted, budget, caution + 1)
    return sequences, following


def _hidden(explorer: Explorer, axes: list[Axis]) -> dict[tuple[int, int], list[int]]:
    """For each control that hides or reveals others, which are hidden at each of its settings."""
    controls, build = list(explorer.controls.values()), explorer.build
    found: dict[tuple[int, int], list[int]] = {}
    explorer.build = lambda **_: explorer.scenes[:1]  # the controls are about to move, and nobody is looking
    for number, (axis, control) in enumerate(zip(axes, controls)):
        if axis.kind in ("slider", "list") and len(axis.settings) <= 20:
            seen = []
            for setting in [*axis.settings, axis.settings[axis.opening]]:
                control.value = explorer.values_at(**{axis.name: setting})[axis.name]
                seen.append([other for other, each in enumerate(controls) if _is_hidden(each)])
            if any(hidden != seen[0] for hidden in seen):
                found |= {(number, stop): hidden for stop, hidden in enumerate(seen[:-1])}
    explorer.build = build
    explorer.rebuild()
    return found


def _is_hidden(control: Any) -> bool:
    return bool(control.layout.visibility == "hidden" or control.layout.display == "none")


def _with(state: State, axis: int, stop: int) -> State:
    return (*state[:axis], stop, *state[axis + 1 :])


class Grid:
    def __init__(self, explorer: Explorer, seconds: float, size: float) -> None:
        self.explorer, planning = explorer, Budget(explorer, seconds, size)
        self.axes = [_axis(name, control, planning) for name, control in explorer.controls.items()]
        self.hidden = _hidden(explorer, self.axes)
        self.budget = Budget(explorer, seconds - planning.spent, size)
        self.budget.known = planning.known
        self.opening = tuple(axis.opening for axis in self.axes)
        self.scenes: dict[State, bytes] = {}

    def record(self, states: Iterable[State], must: bool = False) -> None:
        """A lesson may refuse some settings, but not those that it suggests."""
        for state in states:
            if state not in self.scenes:
                settings = {axis.name: axis.settings[stop] for axis, stop in zip(self.axes, state)}
                try:
                    self.scenes[state] = self.budget.keep(self.budget.scenes_at(settings))
                except Exception:
                    if must:
                        raise

    def state_of(self, suggestion: dict[str, Any]) -> State:
        return tuple(axis.place(suggestion) for axis in self.axes)

    def base(self, number: int) -> State:
        """The opening, or the nearest state to it in which this control is on show."""
        revealing = [key for key, hidden in self.hidden.items() if number not in hidden]
        if not revealing or not _is_hidden(self.explorer.controls[self.axes[number].name]):
            return self.opening
        other, stop = min(revealing, key=lambda key: abs(key[1] - self.opening[key[0]]))
        self.axes[other].stops.add(stop)
        return _with(self.opening, other, stop)

    def slab(self, number: int, stop: int, is_whole: bool) -> list[State]:
        """The states that one more stop adds."""
        if not is_whole:
            return [self.base(number), _with(self.base(number), number, stop)]
        return list(itertools.product(*({stop} if n == number else a.stops for n, a in enumerate(self.axes))))

    def fill(self) -> None:
        self.record([self.opening], must=True)
        for suggestion in self.explorer.suggestions:
            self.record([self.state_of(suggestion)], must=True)
            self.record(itertools.product(*(axis.between(suggestion) for axis in self.axes)))
        for number, axis in enumerate(self.axes):
            if axis.kind == "slider" and not self.can_be_whole():  # so its ends must wait their turn
                axis.stops = {state[number] for state in self.scenes}
                axis.ensure_a_choice()
            for stop in sorted(axis.stops):
                self.record(self.slab(number, stop, is_whole=False))
        if is_whole := self.can_be_whole():
            self.record(itertools.product(*(axis.stops for axis in self.axes)))
        growing = list(range(len(self.axes)))
        while growing:
            number = min(growing, key=lambda n: self.axes[n].priority)
            is_spare = self.axes[number].priority == math.inf
            is_coarse = any(axis.kind != "again" and axis.next_stop() is not None for axis in self.axes)
            if (is_spare and is_coarse) or not self.grow(number, is_whole):
                growing.remove(number)

    def can_be_whole(self) -> bool:
        """Whether every combination of the present stops is affordable."""
        missing = math.prod(len(axis.stops) for axis in self.axes) - len(self.scenes)
        return self.budget.allows(missing, SECONDS_FOR_A_FIRST_GRID)

    def grow(self, number: int, is_whole: bool) -> bool:
        if (stop := self.axes[number].next_stop()) is None:
            return False
        slab = [state for state in self.slab(number, stop, is_whole) if state not in self.scenes]
        if not self.budget.allows(len(slab)):
            return False
        for state in slab:
            if not self.budget.allows(seconds=1.1 * self.budget.seconds):  # dearer than those before it
                self.scenes = {state: scenes for state, scenes in self.scenes.items() if state not in slab}
                return False
            self.record([state])
        self.axes[number].stops.add(stop)
        return True

    def _controls(self, stops: list[list[int]]) -> Iterator[dict[str, Any]]:
        for number, (axis, own) in enumerate(zip(self.axes, stops)):
            about = axis.about | {"kind": axis.kind, "stops": [axis.labels[stop] for stop in own]}
            if axis.kind == "presses":
                places = {stop: place for place, stop in enumerate(own)}
                about["next"] = [[places.get(to) for to in axis.about["next"][stop]] for stop in own]
            if (number, 0) in self.hidden:
                about["hides"] = [self.hidden[number, stop] for stop in own]
            never_shown = all(number in hidden for hidden in self.hidden.values())
            yield about | {"hidden": never_shown and _is_hidden(self.explorer.controls[axis.name])}

    def recording(self) -> Recording:
        stops = [sorted({state[number] for state in self.scenes}) for number in range(len(self.axes))]
        places = [{stop: place for place, stop in enumerate(own)} for own in stops]
        # The finest control varies fastest, so that dragging it stays within one file.
        order = sorted(range(len(stops)), key=lambda number: len(stops[number]))
        states = sorted(self.scenes, key=lambda state: (state != self.opening, [state[n] for n in order]))
        about = {
            "controls": list(self._controls(stops)),
            "states": [[own[stop] for own, stop in zip(places, state)] for state in states],
            "suggestions": [states.index(self.state_of(each)) for each in self.explorer.suggestions],
        }
        if isinstance(self.explorer, Animation):
            about |= {"still": self.explorer.still, "interval": self.explorer.play.interval}
        return about, [self.scenes[state] for state in states]


def _game(game: DinnerGame, budget: Budget) -> Recording:
    """There are too many ways to play, so this records eating at one restaurant only, for game.js to mix."""
    arms = range(len(game.presses.buttons))
    plays = [(arm,) * nights for arm in arms for nights in range(NIGHTS + 1)]
    deals: list[dict[str, Any]] = []
    scenes = []
    firsts, later = [(seed, 1) for seed in range(GAME_LUCKS)], [(0, 2 + n) for n in range(GAME_CITIES)]
    for seed, city in filter(None, itertools.chain(*itertools.zip_longest(firsts, later))):
        if len(deals) >= 2 and not budget.allows(1):
            break
        town, scores = (dealt := DinnerGame(seed)).deal(city)
        deals.append({"seed": seed, "city": city, "means": town.means.tolist(), "scores": scores.tolist()})
        scenes.append(budget.keep(packed(dealt.scenes_at(choices=play, city=city)[0] for play in plays)))
    return {"deals": deals, "buttons": [button.description for button in game.presses.children]}, scenes


def record(explorer: Explorer, seconds: float, size: float) -> Recording:
    """The suggestions are recorded whatever they cost. The rest fits in `seconds` and `size` bytes."""
    if isinstance(explorer, DinnerGame):
        return _game(explorer, Budget(explorer, seconds, size))
    grid = Grid(explorer, seconds, size)
    grid.fill()
    return grid.recording()
