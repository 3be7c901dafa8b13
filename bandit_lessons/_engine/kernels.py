"""An arg-max with fair ties for many runs at once, in the two layouts that suit NumPy."""

from typing import Any

import numpy as np

from .validation import Ints

NAN_SCORE = "A score is NaN, so no arm is the best: an untried arm has no mean, so try each arm first."


def is_tall(runs: int, arms: int) -> bool:
    """Whether to store each arm's runs side by side, as NumPy is quick only along long contiguous rows."""
    return runs >= min(20 * arms, 250) and arms <= 255  # the arms are then counted in a byte


def best_of_columns(scores: Any, rng: np.random.Generator) -> Ints:
    """For few arms, with a row of `scores` for each: every step then works along all the runs at once."""
    best_so_far = (scores == np.maximum.reduce(scores)).view(np.uint8)
    step = 1
    while step < len(scores):  # a cumulative sum, which NumPy would take one run at a time
        best_so_far[step:] += best_so_far[:-step].copy()
        step *= 2
    counts = best_so_far[-1]
    (tied,) = (counts != 1).nonzero()
    passed_over = np.zeros(len(counts), np.uint8)
    if len(tied):
        passed_over[tied] = _any_below(counts[tied], rng)
    return np.add.reduce((best_so_far <= passed_over).view(np.uint8), dtype=np.uint8).astype(np.intp)


def best_of_rows(scores: Any, rng: np.random.Generator) -> Ints:
    """For many arms, with a row of `scores` for each run."""
    bounds, leaders = np.arange(0, scores.size + 1, scores.shape[1]), scores.argmax(axis=1)
    starts = bounds[:-1]
    tops = scores.ravel()[starts + leaders]
    (best,) = (scores == tops[:, None]).ravel().nonzero()
    if len(best) == len(scores) == np.count_nonzero(tops == tops):
        return leaders
    firsts = best.searchsorted(bounds)
    return best[firsts[:-1] + _any_below(firsts[1:] - firsts[:-1], rng)] - starts


def _any_below(counts: Any, rng: np.random.Generator) -> Ints:
    if np.count_nonzero(counts) < len(counts):
        raise ValueError(NAN_SCORE)
    return (rng.random(len(counts)) * counts).astype(np.intp)
