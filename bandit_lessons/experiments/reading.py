"""Read an experiment from files or a DataFrame, exactly or not at all."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import cells, rows, units
from .experiment import Experiment
from .sheet import DataError, folded, read_table, tidy
from .wording import listed, quoted

LAYOUTS = ["outcome", "amount", "pulls successes", "outcome pulls", "amount pulls sd", "amount pulls squares"]


def read_experiment(
    file: Any,
    *,
    arm: str,
    outcome: str | None = None,
    amount: str | None = None,
    pulls: str | None = None,
    successes: str | None = None,
    sd: str | None = None,
    squares: str | None = None,
    time: str | None = None,
    user: str | None = None,
    propensity: str | None = None,
    where: Mapping[str, Any] | None = None,
    names: Mapping[Any, str | None] | None = None,
    repeats: str | None = None,
    independent: bool = False,
    yes: Any = None,
    no: Any = None,
    thousands: str | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
) -> Experiment:
    """The experiment in a CSV or .xlsx file, a list of them or a DataFrame, or a `DataError` that says why.

    Name the `arm` column, and then `outcome` or `amount` (one row an event) or `pulls` and `successes`
    (rows of totals). `time`, `user` and `propensity` name columns too. docs/your-data.md has the rest.

    >>> log = pd.DataFrame({"who": [1, 1, 2, 3], "page": ["A", "A", "B", "B"], "spent": [0, 30, 0, 12]})
    >>> read_experiment(log, arm="page", amount="spent", user="who").pulls.tolist()
    [1, 2]
    """
    given = dict(outcome=outcome, amount=amount, pulls=pulls, successes=successes, sd=sd, squares=squares)
    measures, where, notes = {role: name for role, name in given.items() if name}, where or {}, list[str]()
    named = [name for name in (arm, *measures.values(), time, user, propensity) if name]
    if " ".join(measures) not in LAYOUTS or (user and pulls) or len(set(map(folded, named))) < len(named):
        raise DataError(f"Name an outcome column, or pulls and successes (with no user). {cells.AMOUNTS}.")
    if repeats not in (None, "add", "separate", "running") or thousands not in (None, ",", "."):
        raise ValueError('repeats can be "add", "separate" or "running", and thousands "," or ".".')
    if {*map(type, named)} != {str} or not (isinstance(where, Mapping) and isinstance(names or {}, Mapping)):
        raise TypeError('Give headings in quotation marks, and where and names as dicts such as {"test": 7}.')

    table = read_table(file, [*where, *named], encoding)
    outcomes = {*cells.YES, *cells.NO, *cells.words(yes), *cells.words(no)} - {""}
    table = _chosen(rows.without_padding(table, arm, list(measures.values()), outcomes, notes), where, notes)
    changes = {tidy(old): None if new is None else tidy(new) for old, new in (names or {}).items()}
    written = units.with_peoples_arms(table[arm], table[user], notes) if user else table[arm]
    arms = _arms(written, changes, repeats == "separate", notes)
    table, arms = (table[arms.notna()], arms.dropna()) if arms.hasnans else (table, arms)
    rewards = _rewards({role: table[name] for role, name in measures.items()}, yes, no, thousands)
    data = pd.DataFrame({"arm": arms, **rewards}, copy=False)
    # With no times, each of several files is a day, unless each holds just one arm.
    daily = not time and data.index.nlevels > 1 and data.groupby(level=0)["arm"].nunique().max() > 1
    data["time"] = data.index.codes[0].astype(float) if daily else 0.0
    if pulls:
        data = _dated(data, table[time], notes) if time else data
        data = rows.without_totals(data, list(changes.values()), notes)
        table = table.loc[data.index]
    if repeats != "separate":
        rows.refuse_odd_names(data, list(changes.values()))
    if propensity:
        data["propensity"] = p = cells.numbers(table[propensity], thousands)
        cells.refuse(table[propensity], (p < 1e-9) | (p > 1), ", but a propensity is over 0, and up to 1")
    if time:
        data["time"] = cells.times(table[time], time_format)
        if data.index.nlevels > 1 and not pulls:
            rows.refuse_overlap(data, table[user] if user else None)

    crossed, others = None, table.drop(columns=named)
    if user:
        data, first, crossed = units.by_person(data, table[user], bool(amount))
        others = others.iloc[first]
    elif pulls and not outcome:
        if not any(map(pd.api.types.is_list_like, where.values())):
            data = rows.without_subtotals(data, notes)
        data = _one_row_each(data, table[arm], repeats, timed=bool(time) or daily)
    elif len(data) <= 20_000 and not (pulls or independent):
        rows.refuse_groups(data, others.astype(str), bool(amount))
    if not (pulls or independent):
        units.refuse_clusters(data, others, by_visit=not user)
    if successes:
        reason = f", more than its {quoted(str(pulls))}: are the columns swapped? {cells.AMOUNTS}"
        cells.refuse(table[successes].loc[data.index], data["total"] > data["pulls"], reason)
    source = "; ".join([f"{_name(file)}, {len(table):,} rows", *notes])
    return units.tallied(data, source, bool(amount), crossed)


def _name(file: Any) -> str:
    if isinstance(file, list | tuple):
        return _name(file[0]) + f" and {len(file) - 1} more" * (len(file) > 1)
    return Path(file).name if isinstance(file, str | Path) else vars(file).get("name", "a table")


def _chosen(table: pd.DataFrame, where: Mapping[str, Any], notes: list[str]) -> pd.DataFrame:
    for heading, value in where.items():
        codes, texts = cells.distinct(table[next(name for name in table if folded(name) == folded(heading))])
        wanted = cells.words(value)
        alike = sorted({text for text in texts if cells.word(text) in wanted})
        if sorted(map(cells.word, alike)) != sorted(wanted):  # two spellings in one column may be two tests
            raise DataError(f"where needs one spelling of {listed(wanted)}, but found {listed(texts)}.")
        table = table[np.isin(texts, alike)[codes]]
        notes.append(f"only the rows where {quoted(heading)} is {listed(alike, 'or')}")
    return table


def _arms(column: pd.Series, changes: dict[str, str | None], separate: bool, notes: list[str]) -> pd.Series:
    """Each row's arm, after the changes. It is missing where they say None."""
    codes, written = cells.distinct(column)
    if unknown := changes.keys() - set(written):
        raise DataError(f"names mentions {listed(sorted(unknown))}, but no row has that arm.")
    notes += [f"without the rows for {quoted(old)}" for old, new in changes.items() if new is None]
    arms = pd.Series(pd.Categorical([changes.get(name, name) for name in written])[codes], column.index)
    if separate:
        numbered = arms.astype(str) + " (row " + arms.index.get_level_values(-1).astype(str) + ")"
        arms = arms.astype(object).mask(arms.duplicated(False) & arms.notna(), numbered).astype("category")
    if not 2 <= (found := len(arms.cat.categories)) <= 1000:
        fix = "check the column, the rows below the header, and any where or names"
        raise DataError(f"An experiment has 2 to 1,000 arms, but {quoted(column.name)} has {found:,}: {fix}.")
    return arms


def _rewards(columns: dict[str, pd.Series], yes: Any, no: Any, thousands: str | None) -> dict[str, Any]:
    """Each row's total reward and, in rows of totals, its pulls and the sum of its squared rewards."""
    mark = thousands or cells.grouping([columns[role] for role in {"pulls", "successes"} & {*columns}])
    pulls = cells.counts(columns["pulls"], mark) if "pulls" in columns else 1
    if "amount" in columns:
        total = cells.numbers(columns["amount"], thousands, None if no is None else cells.means_empty(no))
    elif "outcome" in columns:
        total = pulls * cells.outcomes(columns["outcome"], yes, no)
    else:
        total = cells.counts(columns["successes"], mark)
    if "pulls" not in columns and np.count_nonzero(total) > 5 and np.isclose(total.sum(), 2 * total[-1]):
        cells.refuse(columns.popitem()[1][-1:], True, ", which is the sum of the rows above it: delete it")
    square = cells.numbers(columns["squares"], thousands) if "squares" in columns else total
    if "sd" in columns:
        sd = cells.spreads(columns["sd"], columns["amount"], total, pulls, thousands)
        square = total**2 / np.maximum(pulls, 1) + (pulls - 1) * sd**2
    return {"total": total} | ({"pulls": pulls, "square": square} if "pulls" in columns else {})


def _dated(data: pd.DataFrame, time: pd.Series, notes: list[str]) -> pd.DataFrame:
    """Leave out the rows with a word for a date, if they are sums of the others, by arm or overall."""
    dated = time.astype(str).str.contains(r"\d", na=False)
    rest, extra = data.loc[dated, rows.COUNTS].sum(), data.loc[~dated, rows.COUNTS].sum()
    sums = not dated.all() and any(np.allclose(extra, copies * rest, 1e-9) for copies in (0.5, 1, 2))
    notes += ["without the undated rows, which are sums of the others"] * sums
    return data.assign(time=pd.factorize(time)[0])[dated | (not sums)]


def _one_row_each(data: pd.DataFrame, arm: pd.Series, repeats: str | None, timed: bool) -> pd.DataFrame:
    fix = 'name the dates with time=, pick one test with where=, or pass repeats="add" or "separate"'
    again = data.duplicated(["arm", "time"]) & (repeats != "add")
    cells.refuse(arm.loc[data.index], again, f", and an earlier row gives totals for it too: {fix}")
    if not (repeats and timed):
        rows.refuse_running_totals(data)
    return rows.from_running_totals(data) if repeats == "running" else data
