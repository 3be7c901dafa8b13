"""Posterior curves."""

from collections.abc import Sequence
from typing import Any

from .._engine.validation import Floats
from ..posteriors import Posterior
from .axes import as_text, axes_or_new, finished
from .style import arm_line


def posteriors(belief: Posterior, names: Sequence[str] | None = None, ax: Any = None, **settings: Any) -> Any:
    """Each arm's density, drawn in full however narrow it is. With `names`, there is a legend.

    >>> ax = posteriors(bl.Beta([4, 31], [2, 71]), ["new machine", "old machine"], xlim=(0, 1))
    """
    ax = axes_or_new(ax)
    x, density = (values.reshape(len(values), -1) for values in belief.curve())
    top = densities(ax, x, density, names)
    return finished(ax, settings, xlabel="mean reward", ylabel="density", ylim=(0, top))


def densities(ax: Any, x: Floats, density: Floats, names: Sequence[str] | None) -> float:
    """Draw one curve for each column, and return a height for the axes that shows them all."""
    # A Beta density with a or b below 1 is infinite at an end, so the very ends do not set the height.
    top = 1.15 * float(min(density.max(), 1.3 * density[3:-3].max()))
    for arm, (at, height) in enumerate(zip(x.T, density.T)):
        style, label = arm_line(arm), None if names is None else as_text(ax, str(names[arm]))
        ax.fill_between(at, height, color=style["color"], alpha=0.15, linewidth=0, clip_on=True)
        ax.plot(at, height, label=label, **style | ({"clip_on": True} if height.max() > top else {}))
    if names is not None:
        ax.legend()
    return top
