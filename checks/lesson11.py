"""Set 11: planning a test, sharing out a batch, late conversions and stopping."""

from __future__ import annotations

import itertools
from collections import defaultdict
from dataclasses import replace
from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.random import Generator

import bandit_lessons as bl
from bandit_lessons.checks import (
    Answer,
    Mistake,
    Numbers,
    Seen,
    Wrong,
    exercise,
    expect_all,
    shown,
    tolerance,
    written,
)
from bandit_lessons.checks.common import (
    ARM_ZERO,
    PULLS_FOR_LOSSES,
    SWAPPED_AB,
    Key,
    mark_each,
    narrow,
    shares_of_largest,
    unambiguous,
)

EVEN_SPLIT = Mistake(
    "uses the formula for an even split",
    "That would do if each version had half the visitors. What is the variance of each average now?",
)
SHARES_SWAPPED = Mistake(
    "gives the new version the large share",
    "Check which version's variance is divided by which share.",
    cost=0.5,
)
ONE_SIDED = Mistake(
    "one-sided for two-sided",
    "That puts all of δ in one tail, but the test looks at both signs of Z.",
    cost=0.5,
)
NO_POWER = Mistake(
    "leaves out the power",
    "With that many, Z reaches the threshold only on average, so the test succeeds half the time.",
    cost=0.5,
)
ONE_VERSION = Mistake(
    "counts one version's visitors", "That is only those who see the new version.", cost=0.5
)


def _another_launch(rng: Generator) -> dict[str, Any]:
    rate, lift, share = rng.integers([10, 10, 5], [90, 41, 26]) / [1000, 100, 100]
    return {"rate": rate, "lift": lift, "share": share}


def _launch_keys(rate: float, lift: float, share: float) -> list[Key]:
    lifted, quantile = rate * (1 + lift), NormalDist().inv_cdf

    def needed(share: float = share, tail: float = 0.025, power: float = 0.8) -> float:
        variance = rate * (1 - rate) / (1 - share) + lifted * (1 - lifted) / share
        return variance * ((quantile(1 - tail) + quantile(power)) / (lifted - rate)) ** 2

    known = {
        EVEN_SPLIT: needed(share=0.5),
        SHARES_SWAPPED: needed(share=1 - share),
        ONE_SIDED: needed(tail=0.05),
        NO_POWER: needed(power=0.5),
        ONE_VERSION: needed() * share,
    }
    advice = f"The lift takes the rate from {rate:g} to {lifted:g}. Start from the difference's variance."
    return [Key(needed(), known, 0.005 * needed(), advice)]


@exercise(
    "A cautious launch",
    points=2,
    hints=[
        "With N visitors in all and a share s, one average is over (1 − s) N of them, and one over s N.",
        "Write the variance of the difference as v / N for a new v. The rest of the derivation is unchanged.",
    ],
    numbers=Numbers(
        "The old page converts {rate:.1%}, you hope for a lift of {lift:.0%}, and {share:.0%} of the "
        "visitors "
        "will see the new one.",
        {"rate": 0.04, "lift": 0.25, "share": 0.1},
        unambiguous(_another_launch, _launch_keys),
    ),
)
def visitors_in_all(answer: Answer, rng: Generator, **numbers: Any) -> None:
    mark_each(_launch_keys(**numbers), answer)


ONE_ARM = Mistake(
    "gives the whole batch to one arm",
    "One set of samples, or the posterior means, picks one winner. Each impression needs its own samples.",
)
BY_RATE = Mistake(
    "shares in proportion to the rates",
    "Those shares follow the click rates, and would never favour a winner however sure you became.",
)


@cache
def _chances_of_best(a: tuple[int, ...], b: tuple[int, ...]) -> np.ndarray:
    return shares_of_largest(np.random.default_rng(0).beta(a, b, (50_000, len(a))))


@exercise(
    "Tomorrow's batch",
    points=2,
    forbid=[bl.Policy],
    hints=[
        "`rng.beta(a, b, size=(size, len(a)))` draws one row of samples for each impression.",
        "Count each row's winner. `np.bincount` needs `minlength`, in case the last advert never wins.",
    ],
)
def share_batch(answer: Answer, rng: Generator) -> None:
    size, order, cases = 4000, rng.permutation(3), []
    records = [
        (np.array([22, 17, 3])[order], np.array([1000, 1000, 150])[order]),
        (np.array([900, 1, 20]), np.array([1000, 1, 100])),  # high rates tell pulls from losses
    ]
    for clicks, impressions in records:
        seen = answer(clicks, impressions, size, rng)
        counts, a, b = seen.numbers(3, least=0), tuple(1 + clicks), tuple(1 + impressions - clicks)
        if (counts % 1).any() or counts.sum() != size:
            raise seen.wrong(f"The counts should be whole numbers that add up to {size}.")
        known = {
            ONE_ARM: np.eye(3)[counts.argmax()],
            BY_RATE: clicks / impressions / (clicks / impressions).sum(),
            PULLS_FOR_LOSSES: _chances_of_best(a, tuple(1 + impressions)),
            SWAPPED_AB: _chances_of_best(b, a),
        }
        known = {mistake: size * shares for mistake, shares in known.items()}
        cases.append((seen, (size * _chances_of_best(a, b)).round(), known))
    advice = "Counts near those will do. Each should follow the probability of being best."
    expect_all(cases, within=size * (tolerance(size, 3) + 0.005), otherwise=advice)


PENDING_FAIL = Mistake(
    "counts pending impressions as failures",
    "That divides by every impression in full, though the recent ones have had little time to convert.",
)
STILL_TO_COME = Mistake(
    "weights by the sales still to come",
    "That gives the newest impressions the most weight. Is exp(−age / mean wait) the share seen, or unseen?",
    cost=0.5,
)
RATE_FOR_WAIT = Mistake(
    "multiplies by the mean wait", "A longer mean wait should mean fewer sales seen.", cost=0.5
)
MEAN_OF_DAYS = Mistake(
    "averages the days' rates",
    "That trusts a small or recent day as much as a large, old one. Add up first, and divide once.",
    cost=0.5,
)


@exercise(
    "A fraction of a pull",
    points=2,
    hints=[
        "Of a day's eventual sales, what share has arrived by a given age? The lesson's window has it.",
        "Expected sales so far = rate × the sum of impressions × those shares. Solve for the rate.",
    ],
)
def conversion_rate(answer: Answer, rng: Generator) -> None:
    for days in (3, 5):
        impressions, ages = 100 * rng.integers(10, 50, days), np.arange(days, 0, -1) - 0.5
        sales, wait = rng.integers(3, 30, days), int(rng.integers(4, 9))
        arrived = 1 - np.exp(-ages / wait)
        known = {
            PENDING_FAIL: sales.sum() / impressions.sum(),
            STILL_TO_COME: sales.sum() / (impressions @ (1 - arrived)),
            RATE_FOR_WAIT: sales.sum() / (impressions @ (1 - np.exp(-ages * wait))),
            MEAN_OF_DAYS: np.mean(sales / (impressions * arrived)),
        }
        answer(sales, impressions, ages, wait).expect(sales.sum() / (impressions @ arrived), known)


OWN_UPPER_END = Mistake(
    "compares an arm with its own upper end",
    "One arm here is good enough, although its own interval is wide. Which upper ends must it match?",
    cost=0.5,
)
ONE_CANDIDATE = Mistake(
    "examines only one arm",
    "One arm here is good enough, but it does not top both lists. The rule lets any arm qualify.",
    cost=0.5,
)
BOTH_BUGS = replace(OWN_UPPER_END, name="leaves both bugs in place", cost=1)
TOO_SOON = Mistake(
    "stops too soon",
    "Put that arm at its lower end and a rival at its upper end: it is more than the slack behind.",
)
NO_SLACK = Mistake(
    "leaves out the slack", "One arm here is good enough, but only thanks to the slack.", cost=0.5
)


@exercise(
    "Good enough",
    points=2,
    hints=[
        "Try the faulty version on intervals (0.03, 0.09) and (0.01, 0.02). Which arm is surely the best?",
        "Now try (0.020, 0.022) and (0.010, 0.023) with a slack of 0.004. Loop over all the arms.",
    ],
)
def good_enough(answer: Answer, rng: Generator) -> None:
    cases = [  # lower ends, upper ends and slack, in thousandths
        ([20, 10, 5], [22, 15, 12], 4.5),
        ([15, 14, 5], [25, 24, 12], 2.5),
        ([30, 10, 5], [90, 20, 12], 1.5),
        ([20, 10, 5], [22, 23, 12], 3.5),
        ([20, 19, 5], [21, 30, 12], 2.5),
        ([20, 18, 5], [24, 23, 12], 2.5),
        ([20, 20, 20], [22, 22, 22], 2.5),
    ]
    # A yes or a no says little, so a mistake is named only if it accounts for every one of them.
    missed, stopped, stops = [], [], defaultdict(list)
    for (lows, highs, thousandths), turn in itertools.product(cases, range(3)):
        low, high = (np.roll([lows, highs], turn, axis=1) + rng.integers(10)) / 1000
        slack, rival = thousandths / 1000, np.array([np.delete(high, arm).max() for arm in range(3)])
        seen, good = answer(low, high, slack), low + slack >= rival
        if (arm := seen.whole(-1, 2)) >= 0 and not good[arm]:
            raise seen.wrong(TOO_SOON)
        missed += [seen] * bool(arm == -1 and good.any())
        stopped.append(arm >= 0)
        stops[OWN_UPPER_END, "any"].append((low + slack >= high.max()).any())
        stops[BOTH_BUGS, ""].append(low[high.argmax()] + slack >= high.max())
        stops[ONE_CANDIDATE, "high"].append(good[high.argmax()])
        stops[ONE_CANDIDATE, "low"].append(good[low.argmax()])
        stops[NO_SLACK, ""].append((low >= rival).any())
        stops[ARM_ZERO, "skipped"].append(good[1:].any())
        stops[ARM_ZERO, "found first"].append(good.any() and not good[0])
    if missed:
        named = [mistake for (mistake, _), pattern in stops.items() if pattern == stopped]
        raise missed[0].wrong(named[0] if named else "One of these arms is good enough.")


NOT_BETTER = Mistake("advert 0 is not better on both days", "The pooled figures must be the only liars.")
SAME_SHARES = Mistake(
    "keeps the same split on both days",
    "A fixed split gives both adverts the same mixture of days, so pooling is fair.",
)
SAME_DAYS = Mistake(
    "makes the two days alike", "If the rates stand still, it cannot matter when an advert was shown."
)


@exercise(
    "Better every day, worse overall",
    points=2,
    answers=["daily_rates", "shown_0"],
    hints=[
        "An advert's pooled rate is an average of its two daily rates, weighted by its impressions.",
        "Make one day much better for both adverts. Which advert should have most of that day?",
    ],
    numbers=Numbers(
        "Advert 0 must have from {first_day[0]:,} to {first_day[1]:,} impressions on the first day, and the "
        "factor is {factor}.",
        {"first_day": [1000, 9000], "factor": 1.1},
        lambda rng: {
            "first_day": narrow(rng, 7000, 9000, 4).astype(int),
            "factor": rng.integers(105, 126) / 100,
        },
    ),
)
def better_every_day(
    daily_rates: Answer, shown_0: Answer, rng: Generator, first_day: list[int], factor: float
) -> None:
    seen = daily_rates.read()
    rates, first = seen.numbers((2, 2), 0.005, 0.05), shown_0.read().numbers(2, 1000, 9000)
    Seen(first[0], f"Advert 0 has {first[0]:g} impressions on the first day").number(*first_day)
    if (rates[:, 0] < factor * rates[:, 1] - 1e-12).any():
        raise Wrong(
            f"{seen.said}: in each row, the first rate must be {factor} times the second or more.", NOT_BETTER
        )
    impressions = np.column_stack([first, 10_000 - first])
    pooled = (rates * impressions).sum(axis=0) / impressions.sum(axis=0)
    if pooled[1] < factor * pooled[0] - 1e-12:
        said = f"The pooled rates are {shown(pooled.tolist())}, so advert 1 does not lead by enough."
        if first[0] == first[1]:
            raise Wrong(said, SAME_SHARES)
        if (rates[0] == rates[1]).all():
            raise Wrong(said, SAME_DAYS)
        raise Wrong(f"{said} Which advert has most of the better day, and how much better is that day?")


why_slack_stops = written(
    "Why the slack works",
    rubric=[
        (1, "Works on the event that no interval ever misses, which has probability at least 1 − δ."),
        (1, "Chains μᵢ ≥ lower end ≥ rival's upper end − s ≥ rival's mean − s, for every rival."),
        (
            2,
            "Bounds each width by s / 2, and shows that a best arm then passes the test against every rival.",
        ),
        (1, "Explains that on the same event tied best arms are never dropped, so elimination never stops."),
    ],
    hints=[
        "Reuse the lesson's event that all the intervals are right. No new probability is needed.",
        "For (b), how far can a best arm's lower end be below μ*, and a rival's upper end above it?",
    ],
)
