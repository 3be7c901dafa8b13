"""Set 16: click models, position bias, Laplace's approximation and the bootstrap."""

from __future__ import annotations

import itertools
import math
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator

import bandit_lessons as bl
from bandit_lessons.checks import Answer, Mistake, Numbers, Seen, exercise, expect_all, part, written
from bandit_lessons.checks.common import FIRST_TIE, blaming

ALWAYS_EXAMINED = Mistake(
    "takes every slot to be examined", "That would be right if every reader examined every slot. Who does?"
)
STOPS_AT_THE_SLOT = Mistake(
    "gives the chance of examination for that of a click",
    "That is the chance that the reader gets so far. What else must happen?",
)
ADDS_ATTRACTIONS = Mistake(
    "adds the attractions", "A reader clicks at most once, so the chances do not add. When is there no click?"
)
VALUE_FOR_REGRET = Mistake(
    "gives the page's value for its regret", "That is what the page earns. How much more could a page earn?"
)


def _a_page(rng: Generator) -> dict[str, Any]:
    attractions = rng.choice(np.arange(10, 61, 2), 5, replace=False) / 100
    ranked = np.argsort(attractions)
    return {"attractions": attractions, "page": rng.permutation(ranked[[0, 2, 4]])}


@exercise(
    "What a page is worth",
    points=2,
    answers=["bottom_click", "page_regret"],
    hints=[
        "The bottom item is clicked if the two above it fail to attract, and it succeeds.",
        "Find the chance of no click on this page, and on a page of the three most attractive items.",
    ],
    numbers=Numbers(
        "Items 0 to 4 have the attractions {attractions}. From the top, the page shows the items {page}.",
        {"attractions": [0.5, 0.1, 0.3, 0.4, 0.2], "page": [2, 1, 0]},
        _a_page,
    ),
)
def one_page(
    bottom: Answer, regret: Answer, rng: Generator, attractions: list[float], page: list[int]
) -> None:
    chosen, best = np.array(attractions)[page], np.sort(attractions)[-3:]
    reached, no_click = np.prod(1 - chosen[:2]), np.prod(1 - chosen)
    with part(0.5):
        known = {ALWAYS_EXAMINED: chosen[2], STOPS_AT_THE_SLOT: reached}
        bottom.read().expect(reached * chosen[2], known, within=0.001)
    with part(0.5):
        known = {ADDS_ATTRACTIONS: best.sum() - chosen.sum(), VALUE_FOR_REGRET: 1 - no_click}
        regret.read().expect(no_click - np.prod(1 - best), known, within=0.001)


BELOW_THE_CLICK = Mistake(
    "counts items below the click", "Those are impressions. Did the reader ever see what lay below the click?"
)
ONLY_THE_CLICK = Mistake(
    "counts only the clicked item", "What did the reader do with the items above the one that they clicked?"
)
STOPS_SHORT = Mistake(
    "leaves the clicked item unexamined", "The clicked item was examined too. Where does `page[:slot]` end?"
)
DROPS_NO_CLICK = Mistake(
    "ignores visits without a click",
    "A reader who clicked on nothing has told you about some items. Which?",
)
TOP_FOR_NONE = Mistake(
    "takes slot 0 for no click",
    "Python counts 0 as false, so `if slot:` takes a click at the top for no click.",
)


def _counts(pages: list[list[int]], slots: list[int | None], slip: Mistake | None = None) -> np.ndarray:
    looks, clicks = counts = np.zeros((2, 6), int)
    for page, slot in zip(pages, slots):
        if slot is None or (slot == 0 and slip is TOP_FOR_NONE):
            looks[page] += slip is not DROPS_NO_CLICK
            continue
        first = slot if slip is ONLY_THE_CLICK else 0
        end = len(page) if slip is BELOW_THE_CLICK else slot if slip is STOPS_SHORT else slot + 1
        looks[page[first:end]] += 1
        clicks[page[slot]] += 1
    return counts


@exercise(
    "Reading the log",
    points=3,
    hints=[
        "Loop over `zip(pages, slots)`, and first decide which part of each page was examined.",
        "Test for a visit without a click by `slot is None`.",
    ],
)
def count_looks(answer: Answer, rng: Generator) -> None:
    def attempt(slots: list[int | None], length: int, *slips: Mistake) -> None:
        pages = [rng.permutation(6)[:length].tolist() for _ in slots]
        known = {slip: _counts(pages, slots, slip) for slip in slips}
        answer(pages, slots, 6).expect(_counts(pages, slots), known)

    attempt([1, 2, 1], 4, BELOW_THE_CLICK, ONLY_THE_CLICK, STOPS_SHORT)
    attempt([2, 1, 1, 2, 2, 1], 3)
    with part(1 / 3):
        attempt([None, 1, None], 3, DROPS_NO_CLICK)
    with part(1 / 3):
        attempt([0, 1, 0], 3, TOP_FOR_NONE)


PER_IMPRESSION = Mistake(
    "divides clicks by impressions", "That credits the item with its slots. How often was it examined?"
)
PLAIN_ATTENTION = Mistake(
    "averages the attention over the slots",
    "That treats the item as if it had been in each slot equally often. Was it?",
)
INVERTED_ATTENTION = Mistake(
    "divides impressions by attention",
    "That makes an impression low on the page count for more than one examination. Should it?",
)


def _two_records(rng: Generator) -> dict[str, Any]:
    attention = np.array([1, rng.integers(10, 15) / 20, rng.integers(4, 8) / 20])
    shown = 100 * rng.integers([[20, 3, 1], [1, 3, 20]], [[40, 8, 4], [4, 8, 40]])
    clicks = (shown @ attention * rng.uniform([0.08, 0.13], [0.11, 0.16])).astype(int)
    return {"attention": attention, "old": shown[0], "new": shown[1], "clicks": clicks}


@exercise(
    "A fair comparison",
    points=2,
    answers=["old_attraction", "new_attraction"],
    hints=[
        "Of 1,000 impressions in a slot with attention 0.3, how many do you expect to be examined?",
        "Add up an item's expected examinations over the slots, and divide its clicks by that.",
    ],
    numbers=Numbers(
        "The slots have attention {attention}. The old review's impressions in them are {old}, and the new "
        "review's are {new}. Their clicks, old and then new, are {clicks}.",
        {"attention": [1, 0.6, 0.3], "old": [3000, 500, 200], "new": [100, 500, 3000], "clicks": [336, 195]},
        _two_records,
    ),
)
def two_reviews(
    first: Answer,
    second: Answer,
    rng: Generator,
    attention: list[float],
    old: list[int],
    new: list[int],
    clicks: list[int],
) -> None:
    for answer, shown, count in zip([first, second], [old, new], clicks):
        known = {
            PER_IMPRESSION: count / sum(shown),
            PLAIN_ATTENTION: count / sum(shown) / np.mean(attention),
            INVERTED_ATTENTION: count / np.divide(shown, attention).sum(),
        }
        with part(0.5):
            answer.read().expect(count / np.dot(shown, attention), known, within=0.001)


NO_BIAS = Mistake(
    "expects the better item to win", "That is what it would take on equal terms. Are the terms equal?"
)
WRONG_BLOCKER = Mistake(
    "lets the lower item decide who reaches it",
    "Whether a reader gets to the second slot depends on the item in the first. Which item is that?",
)
FIXED_ATTENTION = Mistake(
    "gives the cascade a fixed attention", "In a cascade, what decides whether the second slot is examined?"
)


@exercise(
    "How bad can the leader be?",
    points=3,
    answers=["weakest_fading", "weakest_cascade"],
    hints=[
        "Call the top item's attraction x. Write down each item's clicks per impression, and set them equal.",
        "In the cascade, the second slot is examined with chance 1 − x, so x appears on both sides.",
    ],
    numbers=Numbers(
        "The better item has attraction {best}. In the position-based model, the second slot has attention "
        "{attention}.",
        {"best": 0.6, "attention": 0.3},
        lambda rng: {"best": rng.integers(30, 61) / 100, "attention": rng.integers(15, 36) / 100},
    ),
)
def weakest_leader(fading: Answer, cascade: Answer, rng: Generator, best: float, attention: float) -> None:
    with part(1 / 3):
        fading.read().expect(attention * best, {NO_BIAS: best}, within=0.001)
    with part(2 / 3):
        known = {NO_BIAS: best, WRONG_BLOCKER: best * (1 - best), FIXED_ATTENTION: attention * best}
        cascade.read().expect(best / (1 + best), known, within=0.001)


PRIOR_AT_ZERO = Mistake(
    "centres the prior on 0", "That pulls the weight towards 0. Where did yesterday's belief put it?"
)
VARIANCE_FOR_RIDGE = Mistake(
    "uses the prior's variance as λ", "A larger variance should pull less. How is λ related to it?"
)
ONE_JUMP = Mistake(
    "takes one Newton step", "That is where the first jump lands. The loss is not a quadratic, so jump again."
)
CURVATURE = Mistake("returns the curvature", "That is V, which grows with the data. What should shrink?")
SD_FOR_VARIANCE = Mistake("returns the sd for the variance", "That is the standard deviation.", cost=0.5)
WHOLE_IMPRESSIONS = Mistake(
    "leaves out p(1 − p)", "That counts each impression as a whole observation. How much is one worth?"
)
FORGETS_PRIOR = Mistake(
    "leaves the prior out of the curvature",
    "That is the variance from today's data alone. What else is in V?",
)
OVERSHOOTS = Mistake(
    "Newton's jumps overshoot",
    "On a surprising day, jumps from yesterday's mean never settle. Where does the lesson start?",
)


def _peak(centre: float, ridge: float, shown: int, clicks: int, jumps: int = 30, start: float = 0) -> float:
    w = start
    for _ in range(jumps):
        p = 1 / (1 + math.exp(-w))
        w -= (ridge * (w - centre) + shown * p - clicks) / (ridge + shown * p * (1 - p))
    return w


@exercise(
    "Yesterday's posterior is today's prior",
    points=3,
    hints=[
        "The prior's part of the loss is now (v − mean)² / (2 × variance). Differentiate it twice.",
        "Start from 0, and subtract slope / curvature ten times. The new variance is 1 / curvature.",
    ],
)
def update_belief(answer: Answer, rng: Generator) -> None:
    peaks, variances = [], []
    for variance, shown, clicks in [(0.5, 40, 2), (2.0, 30, 0), (0.25, 60, 27)]:
        mean = round(rng.uniform(-1.6, -1.1), 2)
        seen = answer(mean, variance, shown, clicks)
        got, peak = seen.numbers(2), _peak(mean, 1 / variance, shown, clicks)
        slips = {
            PRIOR_AT_ZERO: _peak(0, 1 / variance, shown, clicks),
            VARIANCE_FOR_RIDGE: _peak(mean, variance, shown, clicks),
            ONE_JUMP: _peak(mean, 1 / variance, shown, clicks, jumps=1, start=mean),
        }
        peaks.append((Seen(got[0], f"{seen.said}, whose mean is off"), peak, slips))
        evidence = shown / (2 + 2 * math.cosh(peak))  # n p (1 − p)
        curvature = 1 / variance + evidence
        slips = {
            CURVATURE: curvature,
            SD_FOR_VARIANCE: curvature**-0.5,
            WHOLE_IMPRESSIONS: 1 / (1 / variance + shown),
            FORGETS_PRIOR: 1 / evidence,
        }
        variances.append((Seen(got[1], f"{seen.said}, whose variance is off"), 1 / curvature, slips))
    expect_all(peaks, within=0.002)
    with part(1 / 3):
        expect_all(variances, within=0.002)
    with part(1 / 6), blaming(OVERSHOOTS):
        seen = answer(-3.0, 1.0, 100, clicks := int(rng.integers(38, 45)))
        Seen(seen.numbers(2)[0], f"{seen.said}, whose mean is off").expect(
            _peak(-3, 1, 100, clicks), within=0.002
        )


NO_PADDING = Mistake(
    "resamples without padding", "An item with no clicks can then never draw one. What should be added first?"
)
PADS_AFTERWARDS = Mistake(
    "pads after resampling",
    "The imaginary click is then in every sample exactly once, and adds no doubt. When should it be added?",
)
NO_RESAMPLING = Mistake(
    "does not resample",
    "That is greedy on the padded averages. Drawing without replacement does this too: it only shuffles.",
)
COUNTS_FOR_RATES = Mistake(
    "compares clicks, not rates", "That favours whichever item has been shown most. What should be compared?"
)


@cache
def _chances(shown: tuple[int, ...], clicks: tuple[int, ...], slip: Mistake | None = None) -> np.ndarray:
    """Each item's exact chance of being chosen, from every way in which the resamples can fall."""
    before, after = slip not in (NO_PADDING, PADS_AFTERWARDS), slip is PADS_AFTERWARDS
    outcomes = []
    for n, y in zip(np.add(shown, 2 * before), np.add(clicks, before)):
        chances = [math.comb(n, k) * (y / n) ** k * (1 - y / n) ** (n - k) for k in range(n + 1)]
        scores = (np.arange(n + 1) + after) / (1 if slip is COUNTS_FOR_RATES else n + 2 * after)
        outcomes.append([(y / n, 1.0)] if slip is NO_RESAMPLING else list(zip(scores, chances)))
    shares = np.zeros(len(shown))
    for outcome in itertools.product(*outcomes):
        scores, weights = np.transpose(outcome)
        top = np.flatnonzero(scores == scores.max())[: 1 if slip is FIRST_TIE else None]
        shares[top] += weights.prod() / len(top)
    return shares


@exercise(
    "A bootstrap that can be surprised",
    points=3,
    hints=[
        "A padded item has `shown + 2` impressions and `clicks + 1` clicks. Resample by `rng.binomial`.",
        "Divide the resampled clicks by the padded impressions, and give those rates to `bl.argmax`.",
    ],
    forbid=[bl.Policy],
)
def bootstrap_choice(answer: Answer, rng: Generator) -> None:
    def case(shown: list[int], clicks: list[int], *slips: Mistake) -> tuple[Seen, Any, dict[Mistake, Any]]:
        seen = answer.repeat(np.array(shown), np.array(clicks), rng)
        record = tuple(shown), tuple(clicks)
        return seen, _chances(*record), {slip: _chances(*record, slip) for slip in slips}

    slips = NO_PADDING, PADS_AFTERWARDS, NO_RESAMPLING, COUNTS_FOR_RATES
    order = rng.permutation(2)
    records = [([3, 35], [0, 9]), ([1, 39], [1, 30]), ([9, 27], [4, 9])]
    expect_all([case(*np.array(record)[:, order].tolist(), *slips) for record in records])
    with part(0.1):
        expect_all([case([0, 0, 0], [0, 0, 0], FIRST_TIE)])


frozen_page = written(
    "A page that never changes",
    rubric=[
        (2, "Shows that swapping an out-of-order pair gains clicks, and covers items left off the page."),
        (2, "Gives two sets of values with the same click rates and different best pages, and concludes."),
        (1, "Recovers both attractions and κ₂ from the click rates of the two orders."),
    ],
    hints=[
        "For part 1, compare the expected clicks before and after swapping two items.",
        "For part 2, the log depends only on attention × attraction. Halve one, and double the other.",
    ],
)
