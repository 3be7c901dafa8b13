"""One colour and marker for each arm and each policy, throughout the course.

The colours are mid-tones, so they show on white and on a dark theme. The arms' follow Okabe and Ito's
palette for colour-blind readers, and policies of hues that such readers confuse differ in lightness.
Markers, dashes and labels carry the same information.
"""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._engine.contract import name_of
from ..results import Result

STYLE_FILE = Path(__file__).with_name("course.mplstyle")

INK = "#222222"  # explorers draw this in the theme's own text colour
GREY = "#8C8C8C"
ARM_COLORS = ["#1F7FC0", "#D98A00", "#009E73", "#CC6699", "#D55E00", "#4AA8DD", "#97803C", GREY]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "*"]
DASHES = ["-", "--", "-.", ":"]

# A policy takes the style of the first of these words that its name contains.
_FAMILIES = {
    "equal": (GREY, "X"),
    "even split": (GREY, "X"),
    "commit": ("#B39200", "P"),
    "ε-greedy": ("#ED6D5E", "s"),
    "greedy": ("#8F5F3A", "v"),
    "kl-ucb": ("#00788F", "D"),
    "ucb": ("#2569E9", "^"),
    "thompson": ("#A585DB", "o"),
    "exp3": ("#3F7A00", "D"),
}
_OTHERS = [(INK, "*"), ("#2E9E5B", "D"), ("#E07B1A", "X"), ("#D04FB0", "P")]


def use_style() -> None:
    """Give every matplotlib figure the course's look, at double resolution in a notebook."""
    import matplotlib.style
    from IPython.core.getipython import get_ipython

    if get_ipython() is not None:
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        set_matplotlib_formats("retina")
    matplotlib.style.use(STYLE_FILE)


def arm_color(arm: int) -> str:
    return ARM_COLORS[arm % len(ARM_COLORS)]


def arm_line(arm: int) -> dict[str, Any]:
    """`color` and `linestyle` for an arm's line."""
    return {"color": arm_color(arm), "linestyle": DASHES[arm % len(DASHES)]}


def arm_style(arm: int) -> dict[str, Any]:
    """`color` and `marker` for an arm, ready to pass to `plot` or `scatter`."""
    return {"color": arm_color(arm), "marker": MARKERS[(arm + arm // len(ARM_COLORS)) % len(MARKERS)]}


def _family(name: str) -> tuple[str, str] | None:
    return next((style for word, style in _FAMILIES.items() if word in name.lower()), None)


def policy_style(policy: Any) -> dict[str, Any]:
    """`color` and `marker` for a policy or its name, ready to pass to `plot` or `scatter`.

    >>> policy_style("my UCB")
    {'color': '#2569E9', 'marker': '^'}
    """
    color, marker = _family(policy if isinstance(policy, str) else name_of(policy)) or _OTHERS[0]
    return {"color": color, "marker": marker}


def styles(results: Mapping[str, Result]) -> dict[str, dict[str, Any]]:
    """A style for each result in one figure. Within a family the dashes differ and, if it is large, more."""
    families = {name: _family(name_of(result.policy)) or _family(name) for name, result in results.items()}
    sizes, uses, chosen = Counter(families.values()), Counter[Any](), {}
    for name, family in families.items():
        color, marker = family or _OTHERS[uses[None] % len(_OTHERS)]
        dash = uses[family] if family else uses[None] // len(_OTHERS)
        if family and sizes[family] >= len(DASHES):
            shade = 1 - 0.55 * dash / (sizes[family] - 1)
            color = "#" + bytes(round(shade * level) for level in bytes.fromhex(color[1:])).hex()
            marker = MARKERS[(MARKERS.index(marker) + dash) % len(MARKERS)]
        chosen[name] = {"color": color, "marker": marker, "linestyle": DASHES[dash % len(DASHES)]}
        uses[family] += 1
    return chosen
