"""What the cells of a column mean: outcomes, numbers or times. Whatever is doubtful is refused."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .._engine.validation import Floats
from .sheet import DataError, folded, tidy
from .wording import quoted, row_name

YES, NO = ("1", "yes", "y", "true", "t"), ("0", "no", "n", "false", "f")
AMOUNTS = "Amounts need their spread: use amount= with a row a visitor, or with pulls= and sd= or squares="
_MONTHS = (  # how they begin in English, German, Dutch, French, Spanish, Portuguese and Italian
    "jan|jän|ene|gen feb|f[eé]v mar|mär|maa|mrt apr|a[bv]r may|mai|mei|mag jun|juin|giu jul|juil|lug "
    "aug|ago|aoû sep|set oct|okt|out|ott nov dec|d[ié]c|dez"
)
_NULL = re.compile(r"|null|\\n|nan?|none|[$€£¥]? ?[-–—] ?[$€£¥]?")  # a dash is an accountant's blank
_CURRENCY = re.compile(r"[a-z]{0,2}[$€£¥₹₩₽₺]|\b(usd|eur|gbp|chf|kr)\b|zł")
# No layout tells a rate or a sum of money from a count, so here the heading has to.
_NOT_A_COUNT = re.compile(
    r"[%$€£¥]|(\b|_)(rate|ctr|cvr|percent|percentage|pct)$|revenue|turnover|earnings|umsatz|erlös|omzet"
    r"|ingresos|receita|fatt?ura[mt]|ricavi|chiffre d|oms[äæe]t|przych|выручк|売上|收入|매출"
    r"|(\b|_)(amount|spen[dt]|profit|income|gmv|value|usd|eur|gbp|montant|importe|revenus?)(\b|_)"
)
_AVERAGE = re.compile(r"(\b|_)(avg|average|mean|per|arpu|arpv|aov|rpv)(\b|_)|moyen|mittel|durchschn|promedio")
_NOT_AN_SD = re.compile(r"(\b|_)(se|sem|var|variance|(std|standard)?err(or)?)(\b|_)")


def refuse(column: pd.Series, wrong: Any, reason: str) -> None:
    """Raise for the first row where `wrong` is true, if there is one."""
    if np.any(wrong):
        row, cell = row_name(column.index[np.argmax(wrong)]), tidy(column.iloc[np.argmax(wrong)])
        reason += "" if cell else ". If cells are merged, unmerge them and fill in each row"
        raise DataError(f"{row} has {quoted(cell) if cell else 'nothing'} in {quoted(column.name)}{reason}.")


def distinct(column: pd.Series, meaning: Callable[[Any], Any] = tidy) -> tuple[Any, list[Any]]:
    """A code for each row, and what each code means. A long file has few distinct cells to interpret."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return codes, list(map(meaning, values.tolist()))


def word(cell: Any) -> str:
    return re.sub(r"^(\d+)[.,]0+$", r"\1", folded(cell))


def words(values: Any) -> set[str]:
    return set(map(word, values if pd.api.types.is_list_like(values) else [values]))


def means_empty(values: Any) -> bool:
    return any(map(_NULL.fullmatch, words(values)))


def outcomes(column: pd.Series, yes: Any, no: Any) -> Floats:
    """1 for each success and 0 for each failure. An empty cell is a no only if nothing else is."""
    codes, texts = distinct(column, word)
    wins, losses = words(YES if yes is None else yes), words(NO if no is None else no)
    if no is None and wins.intersection(texts) and not losses.intersection(texts):
        losses = set(filter(_NULL.fullmatch, texts))
    values = np.array([np.nan if (t in wins) == (t in losses) else float(t in wins) for t in texts])[codes]
    fix = 'list the words, as in yes="1", no=["0", ""], or use amount=, or pulls= and successes= for totals'
    refuse(column, np.isnan(values), f", which is not plainly a yes or a no: {fix}")
    return values


def _number(text: str, thousands: str) -> float:
    """NaN unless `text` is a number whose thousands are marked in this way, or by spaces, or not at all."""
    point, mark = ".,".replace(thousands, ""), f"[{thousands} '’]"
    text = re.sub(r"^\((.*)\)$|^[−-] ?(.*)", r"-\1\2", text.strip())
    whole = rf"[-+]?(?=[{point}]?\d)(\d*|(?!0)\d{{1,3}}({mark}\d{{2,3}})*{mark}\d{{3}})"
    fits = re.fullmatch(rf"{whole}([{point}]\d*)?(e[-+]?\d\d?)?", text)
    return float(re.sub(mark, "", text).replace(point, ".")) if fits else np.nan


def numbers(column: pd.Series, thousands: str | None, blank: bool | None = False) -> Floats:
    """An empty cell is 0 if `blank` is true or, with None, if most cells are empty and none says 0."""
    if pd.api.types.is_numeric_dtype(column):
        values, empty = column.to_numpy(float, na_value=0), column.isna().to_numpy()
    else:
        codes, texts = distinct(column, folded)
        unit = next((sign[0] for sign in map(_CURRENCY.search, texts) if sign), "")
        empty = np.array([bool(_NULL.fullmatch(text)) for text in texts])
        texts = [text.replace(unit, "") for text in np.where(empty, "0", np.array(texts, object))]
        readings = [np.array([_number(text, mark) for text in texts]) for mark in thousands or ",."]
        readings.sort(key=lambda reading: np.isnan(reading).sum())
        values, other, empty = readings[0][codes], readings[-1], empty[codes]
        if not np.isnan(other).any():
            fix = 'pass thousands="," or thousands="."'
            refuse(column, other[codes] != values, f", whose mark could be for thousands or decimals: {fix}")
    refuse(column, np.isnan(values).all(), ", which is not a plain number: convert the column to those")
    refuse(column, ~(abs(values) <= 1e15), ", which is not a number like the others, or is over 10¹⁵")
    if not (blank or (blank is None and 0.5 < empty.mean() < 1 and values[~empty].all())):
        refuse(column, empty, ": fill it in" + ', or pass no="" if it means 0' * (blank is None))
    return values


def grouping(counts: list[pd.Series]) -> str | None:
    """The mark for thousands, if the counts show it: 12,345 is no count of twelve, though 12.000 may be."""
    text = " ".join(" ".join(distinct(column)[1]) for column in counts)
    marks = set(re.findall(r"\b[1-9]\d{0,2}(,|\.(?!000))\d{3}\b", text))
    return marks.pop() if len(marks) == 1 and not re.search(r"\d{4}", text) else None


def counts(column: pd.Series, thousands: str | None) -> Floats:
    (codes, texts), name = distinct(column, folded), folded(column.name)
    odd = bool(_NOT_A_COUNT.search(name)) or np.array([bool(_NOT_A_COUNT.search(t)) for t in texts])[codes]
    refuse(column, odd, f", which seems to hold rates or money: if they are counts, rename it. {AMOUNTS}")
    rounded = np.array([bool(re.fullmatch(r"\d[.,]\d{1,2}e\+\d+", text)) for text in texts])
    refuse(column, rounded[codes], ", which may have lost its last digits: export it in full")
    values = numbers(column, thousands)
    refuse(column, (values % 1 > 0) | (values < 0), f", which is not a count. {AMOUNTS}")
    return values


def spreads(
    column: pd.Series, amount: pd.Series, totals: Floats, pulls: Any, thousands: str | None
) -> Floats:
    """The sds beside these totals. Amounts of one sign cannot have an sd above their total / √pulls."""
    refuse(column, bool(_NOT_AN_SD.search(folded(column.name))), ": give standard deviations, or rename it")
    sds, fix = numbers(column, thousands), "multiply each by its pulls or, if they are totals,"
    doubt = f", which seems to hold averages: {fix}"
    refuse(amount, bool(_AVERAGE.search(folded(amount.name))), f"{doubt} rename it")
    refuse(amount, ((totals > 0) & (totals < sds * np.sqrt(pulls) / 2)).all(), f"{doubt} give squares=")
    return sds


def times(column: pd.Series, time_format: str | None) -> Floats:
    """Each row's time in days. Day and month may come in either order, if that order is not in doubt."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    if isinstance(values, pd.DatetimeIndex):
        readings = [_days(values.tz_localize(None))]
    else:
        texts = pd.Series([str(value).strip() for value in values.tolist()])
        try:
            readings = [_days(texts, format=time_format)] if time_format else _readings(texts)
        except ValueError as error:
            raise DataError(f"Cannot read the times in {quoted(column.name)}. {error}") from None
    readings.sort(key=lambda days: (np.isnan(days).sum(), np.ptp(days)))
    days, other, fix = readings[0], readings[-1], 'pass time_format="%d/%m/%Y" or the like'
    refuse(column, np.isnan(days)[codes], f", which is not a time like the others: correct it, or {fix}")
    yearless = (days < -25_000) & (np.ptp(days) > 183)  # these fall in the year 1, or 1900
    refuse(column, yearless[codes], ", which has no year, though the dates may cross New Year: add it")
    if other is not days and not np.isnan(other).any():
        refuse(column, (other.argsort() != days.argsort())[codes], f", whose day may be its month: {fix}")
    return days[codes]


def _readings(texts: pd.Series) -> list[Floats]:
    if re.search(r":\d\d.* [A-Z]{3,4}$", texts[0]):  # a zone's name
        texts = pd.Series([text.rpartition(" ")[0] for text in texts.tolist()])
    if (label := re.fullmatch(r"([^\W\d]+ ?)\d+", texts[0])) and texts.str.startswith(label[1]).all():
        texts = texts.str.removeprefix(label[1])  # Day 1, Day 2
    if re.fullmatch(r"20\d\d(0\d|1[0-2])[0-3]\d(\d\d){0,3}", texts[0]):  # 20250131, and perhaps 1405
        return [_days(texts, format="%Y%m%d%H%M%S"[: len(texts[0]) - 2])]
    if re.fullmatch(r"\d{4}\W?W\d\d", texts[0]):
        return [_days(texts.str.replace(r"\W", "", regex=True) + "1", format="%GW%V%u")]
    if re.fullmatch(r"-?\d+(\.0+)?|\d{5,}[.,]\d+", texts[0]):  # but not 31.01
        plain = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(float)
        # Unix times count seconds, or thousandths, millionths or billionths of one.
        return [plain / 86_400 / 1000 ** (np.log10(plain[0] / 1e8) // 3) if plain[0] > 1e8 else plain]
    if re.match(r"(\w+,? )?\d\d?[-./]\d\d?[-./]\d", texts[0]):
        parts = texts.str.extract(r"\b(\d\d?[-./]\d\d?[-./])(?:19|20)?(\d\d)\b,?(.*)")
        dates = parts[0].str.replace(r"\D", "/", regex=True) + parts[1]
        clock = _days("1970-01-01 " + parts[2], format="mixed")
        return [_days(dates, format=order) + clock for order in ("%d/%m/%y", "%m/%d/%y")]
    texts = texts.str.replace(r"[年月](\d+)日?", r"-\1", regex=True) if "年" in texts[0] else texts
    if not (np.isnan(days := _days(texts, format="ISO8601")).any() and re.search(r"[^\W\d]{3}", texts[0])):
        return [days]
    english = {rf"(?i)\b({start})[^\W\d]*\.?": start[:3] for start in _MONTHS.split()} | {r"\. | de ": " "}
    return [_days(texts.where(texts.str.contains(r"\d")).replace(english, regex=True), format="mixed")]


def _days(times: Any, **how: Any) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        moments = pd.DatetimeIndex(pd.to_datetime(times, errors="coerce", utc=True, **how))
    return (moments.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")
