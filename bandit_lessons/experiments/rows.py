"""Notes, totals, running totals and groups, each known by how it relates to the other rows."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .._engine.validation import Floats
from . import cells
from .sheet import DataError, folded, tidy
from .wording import listed, quoted, row_name

COUNTS = ["pulls", "total"]
_MISSING = r"(?i)\W*|[(<][\w ]*[)>]|#\S+[!?]|#?n/?a|\\n|nan|null|none|un(defined|known|assigned)"
_TOTAL = r"(?i)(grand |sub-?)?total( ?[:(–-].*)?"
MAX_NOTES = 20  # below one table. More such rows are data with something missing.


def without_padding(
    table: pd.DataFrame, arm: str, measures: list[str], outcomes: set[str], notes: list[str]
) -> pd.DataFrame:
    """Leave out empty rows, repeats of the header, and the notes below each file's table.

    A note shares its arm with no other row, and has neither a figure nor one of the `outcomes`.
    """
    codes, labels = cells.distinct(table[arm], folded)
    if (repeats := np.isin(labels, [folded(arm)])[codes]).any():  # an arm may be named like its column
        kinds, texts = cells.distinct(table[measures[0]][repeats], folded)
        repeats[repeats] = np.isin(texts, [folded(measures[0])])[kinds]
    odd = np.flatnonzero(((np.bincount(codes) == 1) | np.isin(labels, [""]))[codes] | repeats)[::-1]
    sizes = table.groupby(level=0, sort=False).size() if table.index.nlevels > 1 else [len(table)]
    room, kept = dict.fromkeys(np.cumsum(sizes) - 1, MAX_NOTES), ~repeats  # for notes, from each place up
    for place, row, found in zip(odd, table.iloc[odd].to_numpy(), table[measures].iloc[odd].to_numpy()):
        kept[place] &= any(map(tidy, row))
        is_data = any(x in outcomes or re.fullmatch(r"\W*\d[\d\s.,'’]*\W*", x) for x in cells.words(found))
        if room.get(place) and not (kept[place] and is_data):
            notes += [f"{row_name(table.index[place])} is taken for a note"] * int(kept[place])
            room.setdefault(place - 1, room[place] - kept[place])
            kept[place] = False
    return table if kept.all() else table[kept]


def _doubt(rows: pd.DataFrame, names: list[str], why: str) -> DataError:
    return DataError(
        f"{row_name((rows['arm'] == names[0]).idxmax())} has the arm {quoted(names[0])}, which {why}: leave "
        f"it out with names={dict.fromkeys(names)}, or keep it with names={dict(zip(names, names))}."
    )


def refuse_odd_names(rows: pd.DataFrame, confirmed: list[Any]) -> None:
    """Only the file's owner knows whether "None" is an arm, or "Control" and "control" are one."""
    names, first = list(rows["arm"].unique()), dict[str, str]()
    for pattern, kind in [(_MISSING, "a missing value or a merged cell"), (_TOTAL, "a total")]:
        if odd := [name for name in names if re.fullmatch(pattern, name) and name not in confirmed]:
            raise _doubt(rows, odd, f"looks like {kind}")
    for name in names:
        other = first.setdefault(re.sub(r"[\s_]|^0+(?=\d)|\.0*$", "", name.casefold()), name)
        if other != name and name not in confirmed:
            raise _doubt(rows, [name], f"looks like {quoted(other)} (names={ {name: other} } joins them)")


def without_totals(rows: pd.DataFrame, confirmed: list[Any], notes: list[str]) -> pd.DataFrame:
    """Leave out each "arm" that is exactly a sum of others, and ask about one that nearly is."""
    sums, doubts = rows.groupby("arm", sort=False, observed=True)[COUNTS].sum(), []
    if len(sums) > 2 and sums.index[-1] not in confirmed and _ends_in_a_difference(sums.to_numpy()):
        raise _doubt(rows, [sums.index[-1]], "has the difference between two other rows' counts")
    closes, opens = _sums_of_runs(rows), _sums_of_runs(rows[::-1])
    for place, (name, own) in enumerate(zip(sums.index, sums.to_numpy())):
        if name in confirmed or len(others := np.delete(sums.to_numpy(), place, axis=0)) < 2:
            continue
        rest, last, typed = others.sum(axis=0), place == len(others), np.ptp(others[:, 0]) <= 1
        parts = [others] * bool(place or not typed)
        parts += [sums.loc[[twin]] for twin in sums.index if twin != name and f" {twin} " in f" {name} "]
        # Lists of 5,000, 5,000 and 10,000 add up by design, and now and then so do their clicks.
        is_lookalike = typed and len({re.sub(r"\b\w\b", "", each) for each in sums.index}) == 1
        if not is_lookalike and (closes[name] or any(np.allclose(own, x.sum(axis=0), 1e-9) for x in parts)):
            notes.append(f"without {quoted(name)}, which is a sum of other rows")
            return without_totals(rows[rows["arm"] != name], confirmed, notes)
        # A total counts once someone who is in two arms, so it falls a little short. A control with half
        # of the traffic is as often above the rest as below, and its pulls differ only by luck.
        short = (own <= rest).all() and own[1] >= 0.97 * rest[1]
        odd = last or short or abs(own[0] - rest[0]) > 5 * rest[0] ** 0.5
        slack = 0.35 if last and np.ptp(others[:, 0]) < 0.1 * others[:, 0].max() else 0.1
        if opens[name] or (np.allclose(own, rest, slack) and odd and _half_throughout(rows, name)):
            doubts.append(_doubt(rows, [name], "has about the counts of other rows added up"))
        elif last and not typed and np.allclose(own, others.mean(axis=0), 0, 0.5):
            doubts.append(_doubt(rows, [name], "has the average counts of the others"))
    if doubts:
        raise doubts[-1]
    return rows


def _ends_in_a_difference(sums: Floats) -> bool:
    """A, B and B − A add up just as a total and its parts do.

    The last row is a part if it is the size of the other part, or has a like rate below a leading total.
    """
    *others, last = sums
    for whole, part in np.argwhere((sums[:-1, None] - others == last).all(axis=-1) & last.all()):
        size, total = last / np.where(sums[part], sums[part], 1)
        if not (0.8 < size < 1.25 or (whole == 0 and 0.5 < total / size < 2)):
            return True
    return False


def _sums_of_runs(rows: pd.DataFrame) -> pd.Series:
    """For each arm, whether every row of it is the sum of the two or more rows just above."""
    counts = rows["pulls"] + 1j * rows["total"]  # two sums in one number
    above = counts.cumsum() - counts
    closes = (above - counts).isin(above) & (counts != counts.shift()) & (rows["pulls"] > 20)
    return closes.groupby(rows["arm"], observed=True).all()


def _half_throughout(rows: pd.DataFrame, name: str) -> bool:
    """A total matches the rest at every time, and errs to one side. A bandit's favourite does neither."""
    own, rest = (part.groupby("time")[COUNTS].sum() for _, part in rows.groupby(rows["arm"] != name))
    gap = ((own - rest) / rest).dropna()
    return len(gap) < 2 or (gap["pulls"].abs().max() < 0.15 and gap.min().min() * gap.max().max() >= 0)


def without_subtotals(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Each way of breaking down an "all devices" row adds one more copy of it to its arm's sum."""
    groups = rows.groupby(["arm", "time"], observed=True)
    largest, size = groups["pulls"].idxmax(), groups.size().to_numpy()
    top, whole = rows.loc[largest, COUNTS].to_numpy()[size > 2], groups[COUNTS].sum().to_numpy()[size > 2]
    copies = np.round(whole[:, 0] / np.maximum(top[:, 0], 1))
    if len(top) and ((copies > 1) & (copies < size[size > 2])).all():
        if np.allclose(whole, copies[:, None] * top, 1e-9):
            notes.append("with each arm's overall row in place of its parts")
            return rows[rows.index.isin(largest)]
        if np.allclose(whole.sum(axis=0), 2 * top.sum(axis=0), 0.05):
            row, fix = row_name(largest[size > 2].iloc[0]), "list those to use with where={column: [values]}"
            raise DataError(f"{row} is about the sum of its arm's other rows, as a subtotal is: {fix}.")
    return rows


def refuse_running_totals(rows: pd.DataFrame) -> None:
    """Running totals rise at nearly every step. A refund or a correction can make one fall."""
    groups = rows.sort_values("time", kind="stable").groupby("arm", observed=True)[COUNTS]
    steps, growth = groups.diff().dropna(), groups.last()["pulls"] / groups.first()["pulls"]
    rising = ((steps >= 0).mean() >= [0.9, 0.7]).all() and (steps["pulls"] > 0).mean() > 0.5
    if rising and (len(steps) >= 4 * len(growth) or growth.min() > 1.4):
        fix = 'name the time column, and pass repeats="running" if they are or repeats="add" if not'
        raise DataError(f"The counts hardly ever fall, so they may be running totals: {fix}.")


def from_running_totals(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.sort_values("time")
    settled = rows[::-1].groupby("arm", observed=True)[[*COUNTS, "square"]].cummin()[::-1]  # after refunds
    return rows.assign(**settled.groupby(rows["arm"], observed=True).diff().fillna(settled))


def refuse_overlap(rows: pd.DataFrame, user: pd.Series | None) -> None:
    """Exports that overlap agree, throughout a stretch of time, on their rows' number and contents."""
    keys = [rows["time"].to_numpy(), rows.index.codes[0]]
    first, last = np.sort(rows["time"].groupby(keys[1]).agg(["min", "max"]).to_numpy().T)
    if (first[1:] > last[:-1]).all():
        return
    who = 0 if user is None else pd.factorize(user)[0]
    said = pd.DataFrame({"size": 1, "arm": rows["arm"].cat.codes, "total": rows["total"], "who": who})
    moments = said.groupby(keys).sum().round(6).reset_index(names=["time", "file"])
    twice = moments.drop(columns="file").duplicated(keep=False)
    stretch = (moments["size"] * twice).groupby((~twice).cumsum()).transform("sum") * twice
    if stretch.max() >= (100 if user is None else 10):  # without ids, a few rows can agree by chance
        files = listed(rows.index.levels[0][moments["file"][stretch == stretch.max()].unique()])
        raise DataError(f"{files} overlap, with the same rows at the same times: keep those in only one.")


def refuse_groups(rows: pd.DataFrame, others: pd.DataFrame, is_amount: bool) -> None:
    """In a table of counts, each setting of the labels has one row for each outcome, such as 0."""
    for label in [rows["time"], *(others[name] for name in others)] * is_amount:
        if len(rows) == label.nunique() * rows["arm"].nunique() == rows.groupby(["arm", label]).ngroups:
            raise DataError(f"Each arm has one row for each {label.name}, as totals do. {cells.AMOUNTS}.")
    digits = others.replace(r"[\s.,'’]", "", regex=True).apply(pd.to_numeric, errors="coerce")
    sizes = [n for n, x in digits.items() if x.notna().all() and x.nunique() > len(x) / 4 and x.max() > 9]
    labels = [rows["arm"], rows["time"], *(others[name] for name in others if name not in sizes)]
    groups = rows.groupby(labels, observed=True, dropna=False)["total"].agg(["size", "nunique", "all"])
    sizes = [name for name in sizes if (np.diff(np.sort(digits[name])) != 1).any()]  # not a row number
    tabled = (groups["size"] == groups["nunique"]).all() and groups["all"].mean() < 0.5
    if sizes and tabled and groups["size"].mean() >= 1.4:
        fix = f"name the column that counts them, as in pulls={sizes[0]!r}, or pass independent=True"
        fix = cells.AMOUNTS if is_amount else fix
        raise DataError(f"Each arm has one row for each outcome, so a row may stand for many events: {fix}.")
