"""A tally's three arrays, laid out in memory for speed, and read-only to a policy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .kernels import is_tall
from .validation import Floats


class Storage:
    """`pulls`, `totals` and `means` are for reading. `cells` holds the same three, flat, for writing."""

    def __init__(self, arms: int, runs: int | None, values: Floats | None = None) -> None:
        self.arms, self.runs, self._tried = arms, runs, False
        if values is None:
            values = np.zeros((3, arms * (runs or 1)))
            values[2] = np.nan
        self._values, tall = values, is_tall(runs or 1, arms)
        shape = (arms,) if runs is None else (runs, arms)
        self._arrays = [row.reshape(shape, order="F" if tall else "C") for row in values]
        self.pulls, self.totals, self.means = map(_read_only, self._arrays)
        # A memoryview reads and writes single numbers several times faster than an array does.
        self.cells: list[Any] = [row.data if runs is None else row for row in values]
        self._arm_stride = runs if runs and tall else 1
        self._run_starts = 0 if runs is None else np.arange(runs) * (1 if tall else arms)

    def cell_of(self, arm: Any) -> Any:
        """Where in `cells` each run's `arm` is."""
        return (arm if self._arm_stride == 1 else arm * self._arm_stride) + self._run_starts

    def fill(self, pulls: Floats, totals: Floats, means: Floats | None = None) -> None:
        """Replace everything. An arm with no pulls is untried, whatever it was before."""
        with np.errstate(invalid="ignore", divide="ignore"):
            means = totals / pulls if means is None else means
        self._arrays[0][:], self._arrays[1][:], self._arrays[2][:] = pulls, totals, means
        untried = self.pulls == 0
        self._tried = not untried.any()
        if not self._tried:
            self._arrays[1][untried], self._arrays[2][untried] = 0, np.nan

    def scale(self, factor: ArrayLike) -> None:
        for array in self._arrays[:2]:
            array *= factor

    def all_tried(self) -> bool:
        self._tried = self._tried or bool(self._values[0].min() > 0)
        return self._tried

    def __reduce__(self) -> Any:
        return Storage, (self.arms, self.runs, self._values)  # copied one by one, the views would part


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.setflags(write=False)
    return view
