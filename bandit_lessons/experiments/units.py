"""The units of the analysis: a person is a pull, and pulls are added up within periods."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .._engine.validation import Floats, Ints
from .cells import distinct, refuse
from .experiment import Experiment, Sums
from .sheet import DataError, tidy

SAMPLE = 100_000  # rows, in which to look for clusters
MAX_CELLS = 200_000  # periods × arms, beyond which a period is no shorter than a day


def _people(user: pd.Series) -> tuple[Ints, pd.Index]:
    """Each row's person, or −1, and their ids. 7 in one file may be "7" or "7.0" in another."""
    kind = pd.api.types.infer_dtype(user)
    if kind.startswith("mixed") or (user.index.nlevels > 1 and kind in ("string", "categorical")):
        user = user.astype(str).str.removesuffix(".0").where(user.notna())
    return pd.factorize(user)


def with_peoples_arms(arm: pd.Series, user: pd.Series, notes: list[str]) -> pd.Series:
    """A log may give the arm when it is shown, and not on the same person's purchases."""
    codes, names = distinct(arm)
    if "" not in names:
        return arm
    known = pd.Series(names, dtype=object).replace("", None).take(codes).set_axis(arm.index)
    filled = known.fillna(known.groupby(_people(user)[0]).transform("first"))
    if count := filled.count() - known.count():
        notes.append(f"{count:,} rows with no arm take their person's")
    return filled


def by_person(visits: pd.DataFrame, user: pd.Series, is_amount: bool) -> tuple[pd.DataFrame, Ints, int]:
    """A row for each person, in the arm and period of their first visit; its place; how many changed arm."""
    person, ids = _people(user)
    nobody = [] if ids.dtype.kind in "iuf" else ["", "NULL", "null", "\\N", "None", "(not set)"]
    refuse(user, np.append(ids.isin(nobody), True)[person], ": give such rows an id, or delete them")
    shortened = [bool(re.fullmatch(r"\d[.,]\d+E\+\d+", str(each))) for each in ids[:1000]]
    refuse(
        user, np.isin(person, np.flatnonzero(shortened)), ", which has lost digits: export the ids as text"
    )
    arm, time = visits["arm"].cat.codes.to_numpy(), visits["time"].to_numpy()
    start, first = np.full(len(ids), np.inf), np.zeros(len(ids), np.intp)
    np.minimum.at(start, person, time)
    earliest = np.flatnonzero(time == start[person])
    first[person[earliest]] = earliest
    crossed = np.bincount(person, arm != arm[first][person]) > 0
    # Thousands of guests can hide behind one id, such as "anonymous" or 0.
    sizes = np.bincount(person)
    many = max(30, 10 * np.sort(sizes)[-10:][0])
    reason = ", which is in several arms and too many rows to be one person: give each an id, or delete them"
    refuse(user, (crossed & (sizes > many))[person], reason)
    # A file may be sorted by arm, so its order must not settle a tie.
    tied = np.random.default_rng(0).permutation(earliest[crossed[person[earliest]]])
    first[person[tied]] = tied
    total = np.bincount(person, visits["total"])
    return visits.iloc[first].assign(total=total if is_amount else total.clip(0, 1)), first, crossed.sum()


def refuse_clusters(rows: pd.DataFrame, others: pd.DataFrame, by_visit: bool) -> None:
    """If rows that share a label nearly always share an arm, then the label is what was randomised."""
    picked = np.random.default_rng(0).choice(len(rows), min(len(rows), SAMPLE), replace=False)
    arms = pd.Series(rows["arm"].cat.codes.to_numpy()[picked])
    apart = 1 - (arms.value_counts(normalize=True) ** 2).sum()  # how often two rows differ by chance
    fix = "or pass independent=True if each row had its own toss of the coin"
    for name in others:
        cells = others[name].iloc[picked].astype(str if others[name].dtype == object else object)
        codes, labels = pd.factorize(cells.replace("", None))
        fractions = any(re.fullmatch(r"-?\d{0,5}[.,]\d+", tidy(label)) for label in labels[:20])
        if fractions or len(labels) < 4 * arms.nunique() or np.bincount(codes + 1)[1:].max() > len(arms) / 2:
            continue
        before = arms.groupby(codes).shift().where(codes >= 0).dropna()
        many = len(before) * apart >= 8 and len(before) > 0.01 * len(arms) ** 2 / len(rows)
        if many and (before != arms[before.index]).mean() < 0.4 * apart:
            others_too = (
                "if it is a shop or a school, give a row for each with its mean; if a time, use time="
            )
            fix = f"count each person once with user={name!r} ({others_too}), {fix}"
            raise DataError(f"Rows with the same {name!r} share an arm, so they are not independent: {fix}.")
    # With no label at all, repeat visits still show as short runs of one arm with much the same outcome.
    arm, reward = rows["arm"].cat.codes.to_numpy()[:SAMPLE], rows["total"].to_numpy()[:SAMPLE] != 0
    same = arm[1:] == arm[:-1]
    surprise = reward - (np.bincount(arm, reward) / np.maximum(np.bincount(arm), 1))[arm]
    runs = by_visit and max(100, len(arm) / 40) < (~same).sum() < 0.7 * apart * len(arm)
    if runs and (surprise[1:] * surprise[:-1])[same].mean() > (0.03 + 6 / same.sum() ** 0.5) * surprise.var():
        fix = f"add a column that says whose visit each row is and name it with user=, {fix}"
        raise DataError(f"Neighbouring rows share their arm and outcome too often to be independent: {fix}.")


def periods(days: Floats, pulls: float, arms: int, weighted: bool) -> tuple[Ints, Floats]:
    """Each time's period, and the day on which each period starts.

    A period is the shortest round unit of the clock that holds five pulls an arm, on average.
    A period shorter than the split's costs almost nothing, so there is no need to find when that changed.
    Weights allow for changes within a period, and want more pulls. Days need only two an arm.
    """
    codes, moments = pd.factorize(days)
    minutes = np.floor(moments * 1440 + 1e-4)
    for length in [1, 5, 15, 60, 180, 360, 1440, *(10_080 * 2**doubling for doubling in range(40))]:
        period, starts = pd.factorize(minutes // length, sort=True)
        cells, least = len(starts) * arms, 2 if length >= 1440 else 500 if weighted else 5
        shared = length >= 1440 or (cells <= MAX_CELLS and len(days) >= 1.5 * len(starts))
        if len(starts) == 1 or (shared and pulls >= least * cells):
            break
    return period[codes], starts * length / 1440


def tallied(rows: pd.DataFrame, source: str, is_amount: bool, crossed: int | None) -> Experiment:
    """`rows` has an arm, a time and a total, and perhaps pulls, a square and a propensity."""
    if "pulls" in rows:
        unused = rows.groupby("arm", observed=True)["pulls"].transform("sum") == 0
        refuse(rows["arm"].rename("its arm"), unused, ", which was never pulled: leave it out with names=")
        rows = rows[rows["pulls"] > 0]
    (arm, names), total = pd.factorize(rows["arm"]), rows["total"].to_numpy()
    pulls, square = rows.get("pulls", np.ones(len(rows))), rows.get("square", total**2)
    period, starts = periods(rows["time"].to_numpy(), pulls.sum(), len(names), "propensity" in rows)
    cell, cells = period * len(names) + arm, (period.max() + 1) * len(names)

    def added(values: Any) -> Any:
        return np.bincount(cell, values, cells).reshape(-1, len(names))

    count, squares = added(pulls), added(square) if is_amount else None
    experiment = Experiment(list(names), count, added(total), source, squares=squares)
    experiment.crossed, experiment.days = crossed, starts - np.floor(starts[0])
    if "propensity" in rows:
        # Lesson 14's self-normalised mean and effective sample size, which a steady propensity leaves alone.
        weight = 1 / rows["propensity"].to_numpy()
        once, twice = (np.maximum(added(pulls * weight**power), 1) for power in (1, 2))
        mean, size = added(total * weight) / once, once**2 / twice * (count > 0)
        spread = (added(square * weight**2) - 2 * mean * added(total * weight**2)) / twice + mean**2
        experiment.sums = Sums(size, size * mean, size * (spread + mean**2))
        experiment.propensities = count / once
    return experiment
