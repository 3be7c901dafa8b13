"""A decision, its evidence and its caveats, for someone who did not take the course."""

import re
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

from .._engine.tables import Table, escaped
from .._engine.validation import brief, positive_number
from .comparison import compared, direction, lift_interval, standard_errors
from .decision import contest, expected_loss, next_batch
from .experiment import Experiment
from .sanity import FAILED, Split, sanity_checks
from .wording import chance, listed, per_100k, quoted

WORST_CASE = 10  # tolerances
_CONTROLS = [  # how a control is named, likeliest first
    r"[ck]ontr\wl|ctrl|placebo",
    r"baseline|original|holdout|\b(old|current|usual)\b",
    r"^(\w+[ _-])?[a0]$",
    r"",
]


class Memo:
    """What `memo` returns. It shows as prose and a table, and holds the same findings as data.

    action, arm      "choose", "continue" or "investigate", and the name of the arm to choose, if any
    shares, losses   {arm name: its share of the next batch, should there be one}, and its expected loss
    lifts            {arm name: (lift over `control`, low end, high end)}, where 0.05 is 5%
    better, worse    the arms that are shown to be better, or worse, than `control`
    """

    def __init__(self, control: str, shares: dict[str, float]) -> None:
        self.action, self.control, self.shares = "investigate", control, shares
        self.arm: str | None = None
        self.losses, self.lifts = dict[str, float](), dict[str, tuple[float, float, float]]()
        self.better, self.worse = list[str](), list[str]()
        self.paragraphs, self.columns = dict[str, str](), dict[str, Any]()

    def _shown(self, paragraph: Callable[[str, str], str], table: Callable[[Table], str]) -> str:
        parts = [paragraph(topic, text) for topic, text in self.paragraphs.items()]
        return "\n\n".join([*parts[:2], table(Table(self.columns)), *parts[2:]])

    def __repr__(self) -> str:
        return self._shown(lambda topic, text: textwrap.fill(f"{topic}. {text}", 90), repr)

    def _repr_markdown_(self) -> str:
        return self._shown(lambda topic, text: f"**{topic}.** {escaped(text)}", Table._repr_markdown_)


def memo(
    experiment: Experiment,
    tolerance: float,
    split: Split = None,
    floor: float | None = None,
    prior: Any = None,
    better: str = "higher",
    control: str | None = None,
) -> Memo:
    """Choose the leader if the checks pass, its expected loss is within `tolerance` and its worst case is
    within ten tolerances. Otherwise plan the next batch.

    `tolerance` is a loss for each pull: 0.0001 is 10 successes in 100,000, or with amounts 0.0001 of their
    unit. `split` is as in `sanity_checks`, `floor` as in `next_batch`, and `prior` as in `fair_belief`.

    >>> cancelled = Experiment(["old", "new"], pulls=[5000, 5000], successes=[300, 150])
    >>> memo(cancelled, tolerance=0.0005, better="lower").arm
    'new'
    """
    findings, names = sanity_checks(experiment, split), experiment.names
    tolerance = positive_number("tolerance", tolerance, most=np.inf if experiment.amounts else 1)
    shares, judged = next_batch(experiment, floor, better, prior), experiment.named(~experiment.stray)
    if control is not None and str(control) not in names:
        raise ValueError(f"control must be one of {listed(names, 'or')}, not {brief(control)}.")
    likely = (name for pattern in _CONTROLS for name in judged if re.search(pattern, name, re.IGNORECASE))
    control = next(likely) if control is None else str(control)
    found = Memo(control, dict(zip(names, shares.tolist())))
    unit, say = "visitors" if experiment.crossed is None else "people", found.paragraphs
    found.columns = {"version": names, unit: experiment.pulls}
    if FAILED in findings["result"]:
        found.shares = dict.fromkeys(names, 1 / len(names))
        say["Decision"] = "Do not decide yet. A check failed: find the cause first."
    else:
        say["Decision"], say["Evidence"] = "", _compare(found, experiment, better)
        say["Decision"] = _decide(found, experiment, tolerance, better, prior)
    if found.action == "continue":
        found.columns["next batch"] = [f"{share:.1%}" for share in shares]
        say["Next batch"] = (
            "Share out new visitors at random, as in the table's last column. Keep each person on the "
            "version that they first saw, and record the time and the probability of each assignment."
        )
    rows = zip(findings["check"], findings["result"], findings["detail"])
    say["Checks"] = " ".join(f"{check.capitalize()} ({result}): {detail}" for check, result, detail in rows)
    say["Data"] = f"{experiment.pulls.sum():,} {unit}. Source: {experiment.source}."
    blind = experiment.periods == 1 and experiment.propensities is None and split in (None, "adaptive")
    say["Caveats"] = (
        "These totals cannot show if the split changed on good or bad days, which would bias them. " * blind
        + "Each visitor is taken to be a different person. " * (experiment.crossed is None)
        + "A rare amount far larger than any seen so far could change the averages. " * experiment.amounts
        + "The leader was picked for looking good, so expect a little less of it later. All this assumes "
        "random assignment, final outcomes, and a future like the days tested."
    )
    return found


def _decide(found: Memo, experiment: Experiment, tolerance: float, better: str, prior: Any) -> str:
    """Fill in the action, the losses and the chances, and give the reasons."""
    found.action, judged, strays = "continue", ~experiment.stray, listed(experiment.named(experiment.stray))
    if judged.sum() < 2:
        return f"Keep testing. Hardly anyone has seen {strays}, so there is nothing to compare."

    def cost(loss: float) -> str:
        what = "" if experiment.amounts else " successes" if better == "higher" else " extra cases"
        return f"{per_100k(loss)}{what} per 100,000 {list(found.columns)[1]}"

    belief = contest(experiment, better, prior)
    found.losses = dict(zip(experiment.named(judged), expected_loss(belief).tolist()))
    best = dict(zip(found.losses, map(chance, belief.probability_best())))
    found.columns["chance of being best"] = [best.get(name, "not judged") for name in experiment.names]
    leader, loss = np.flatnonzero(judged)[belief.mean.argmax()], min(found.losses.values())
    against, rivals = compared(experiment.sums, leader), judged & (np.arange(experiment.arms) != leader)
    gaps = direction(better) * against.lead + standard_errors(experiment, against.se) * against.se
    worst, name = gaps[rivals].max(), quoted(experiment.names[leader])
    rival = quoted(experiment.named(rivals)[gaps[rivals].argmax()])
    price = f"be expected to cost {cost(loss)}, compared with knowing the best version for sure"
    price += f". The agreed limit is {per_100k(tolerance)}."
    if experiment.thin[leader] or np.isinf(worst):
        decision = f"Keep testing. {name} is ahead, but there is too little data on it beside {rival}."
    elif loss > tolerance or worst > WORST_CASE * tolerance:
        decision = f"Keep testing. Choosing {name} now can {price}"
        decision += f" But it might yet trail {rival} by over {WORST_CASE} times that." * (loss <= tolerance)
    else:
        found.action, found.arm = "choose", experiment.names[leader]
        decision = f"Choose {name}. That can {price}"
        decision += f" It is a safe choice, but no proven winner: {rival} may be as good." * bool(worst > 0)
    return decision + f" This leaves aside {strays}, which hardly anyone has seen." * bool(strays)


def _compare(found: Memo, experiment: Experiment, better: str) -> str:
    """Fill in each arm's mean and its lift over the control, and say what they show."""
    against = compared(experiment.sums, experiment.names.index(found.control))
    z, bounds = standard_errors(experiment, against.se), (-np.inf, np.inf) if experiment.amounts else (0, 1)
    gain, radius, (low, high) = direction(better) * against.lead, z * against.se, lift_interval(against, z)
    found.better, found.worse = experiment.named(gain > radius), experiment.named(gain < -radius)
    measure, lifts = "average" if experiment.amounts else "rate", []
    for arm, name in enumerate(experiment.names):
        if np.isfinite(high[arm]):
            found.lifts[name] = against.lead[arm] / against.base[arm], max(low[arm], bounds[0] - 1), high[arm]
            lifts.append("{:+.1%} ({:+.1%} to {:+.1%})".format(*found.lifts[name]))
        elif radius[arm] < bounds[1]:
            ends = against.lead[arm] + radius[arm] * np.array([0, -1, 1])
            lifts.append("a difference of {} ({} to {})".format(*map(experiment.written, ends)))
        else:
            lifts.append("the control" if name == found.control else "too little data")
    # The means shown agree with the lifts, and average to the experiment's own.
    relative = (against.base > 0)[np.isfinite(radius)].all() and (against.mean >= 0).all()
    leads = against.lead / np.where(relative & (against.base > 0), against.base, 1)
    centre = np.average(leads, weights=experiment.pulls)
    fair = experiment.mean * (1 + leads) / (1 + centre) if relative else experiment.mean + leads - centre
    means = map(experiment.written, fair.clip(*bounds))
    found.columns[measure] = ["" if lift == "too little data" else mean for mean, lift in zip(means, lifts)]
    found.columns["lift over the control"] = lifts
    control, sides = f"the control, {quoted(found.control)}", {"better": found.better, "worse": found.worse}
    said = [f"{listed(arms)} clearly did {word} than {control}." for word, arms in sides.items() if arms]
    how = f", compared like for like within {experiment.periods:,} periods" * (experiment.periods > 1)
    return (
        f"{' '.join(said) or f'No version has been shown to differ from {control}.'} The aim is a {better} "
        f"{measure}{how}. The ranges in brackets hold together with 95% confidence, however often we look."
    )
