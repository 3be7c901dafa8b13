"""DataFrames, workbooks and daily files; totals known by their structure; people and amounts."""

import io

import numpy as np
import pandas as pd
import pytest

import bandit_lessons as bl
from bandit_lessons.experiments import sheet

TOTALS = {"arm": "Variante", "pulls": "Besuche", "successes": "Käufe"}
DAILY = TOTALS | {"time": "Tag"}


@pytest.fixture
def days():
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([pd.date_range("2025-01-28", periods=9), ["alt", "neu"]])
    visits = rng.integers(800, 1200, 18)
    columns = {"Besuche": visits, "Käufe": rng.binomial(visits, 0.05)}
    return pd.DataFrame(columns, index.set_names(["Tag", "Variante"])).reset_index()


@pytest.fixture
def visits():
    rng = np.random.default_rng(0)
    who = rng.integers(1500, size=6000)
    spent = (rng.random(6000) < 0.1 * (who % 7 == 0)) * rng.lognormal(6, 1, 6000).round(2)
    columns = {"jour": rng.integers(7, size=6000), "témoin": who, "page": np.where(who % 2, "bleu", "vert")}
    return pd.DataFrame(columns | {"panier": spent, "achat": spent > 0})


def assert_whole(experiment, days):
    assert experiment.period_pulls.ravel().tolist() == days["Besuche"].tolist()
    assert experiment.period_successes.ravel().tolist() == days["Käufe"].tolist()


def as_text(frame, **options):
    return io.StringIO(frame.to_csv(index=False, **options))


def test_a_dataframe_is_read_and_left_alone(days):
    before = days.copy()
    for frame in [days, days.set_index(["Tag", "Variante"]), days.convert_dtypes(), days.set_axis([0] * 18)]:
        assert_whole(bl.read_experiment(frame, **DAILY), days)
    assert days.equals(before)


def test_a_workbook_with_a_cover_and_a_title(days, tmp_path):
    path = tmp_path / "test.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Variante": ["see the next sheet"]}).to_excel(book, sheet_name="Info")
        days.to_excel(book, sheet_name="Daten", startrow=3, startcol=1, index=False)
    assert_whole(bl.read_experiment(path, **DAILY), days)
    with pd.ExcelWriter(path, mode="a") as book:
        days[:4].to_excel(book, sheet_name="Entwurf")
    with pytest.raises(bl.DataError, match="'Daten' and 'Entwurf'"):
        bl.read_experiment(path, **DAILY)


def test_daily_files(days, tmp_path):
    paths = [tmp_path / f"{day}.csv" for day in range(9)]
    for path, (_, rows) in zip(paths, days.groupby("Tag")):
        path.write_text(rows.to_csv(index=False) + "\nEnde des Berichts\n", encoding="utf-8")
    assert_whole(bl.read_experiment(paths[::-1], **DAILY), days)
    assert_whole(bl.read_experiment(paths, **TOTALS), days)
    with pytest.raises(bl.DataError, match="same rows"):
        bl.read_experiment([*paths, paths[0]], **DAILY)
    paths[3].write_text("Käufe;Variante;Besuche\n1;alt;viele\n1;neu;9", encoding="utf-8")
    with pytest.raises(bl.DataError, match=r"Row 2 of .*3\.csv has 'viele'"):
        bl.read_experiment(paths, **TOTALS)


@pytest.mark.parametrize("by", [["Tag"], ["Variante"], [None], ["Variante", None], ["Tag", None]])
def test_rollups_are_known_by_their_sums(days, by):
    sums = [days.groupby(key or np.zeros(18))[["Besuche", "Käufe"]].sum().reset_index() for key in by]
    rolled = pd.concat([days, *sums])[days.columns].astype({"Tag": object}).fillna("Insgesamt")
    assert_whole(bl.read_experiment(as_text(rolled), **DAILY), days)


def test_subtotals_of_two_breakdowns(days):
    parts = [(days[["Besuche", "Käufe"]] * share).round() for share in (0.3, 0.6)]
    rests = [days[["Besuche", "Käufe"]] - part for part in parts]
    stacked = pd.concat([days, *(days.assign(**part) for part in parts + rests)])
    assert_whole(bl.read_experiment(stacked.sort_values("Variante"), **DAILY, repeats="add"), days)


def test_segments_that_look_like_a_subtotal_can_be_listed():
    text = (
        "g,Variante,Besuche,Käufe\n"
        + "x,A,500,50\ny,A,290,30\nz,A,200,21\nx,B,505,40\ny,B,300,19\nz,B,201,20"
    )
    with pytest.raises(bl.DataError, match="subtotal"):
        bl.read_experiment(io.StringIO(text), **TOTALS, repeats="add")
    found = bl.read_experiment(io.StringIO(text), **TOTALS, repeats="add", where={"g": ["x", "y", "z"]})
    assert found.pulls.tolist() == [990, 1006]


def test_a_control_with_half_the_traffic_is_never_dropped():
    rng, asked = np.random.default_rng(0), 0
    for _ in range(40):
        pulls = rng.multinomial(20_000, [0.5, 0.25, 0.25])
        frame = pd.DataFrame({"Variante": list("ABC"), "Besuche": pulls, "Käufe": rng.binomial(pulls, 0.05)})
        try:
            assert bl.read_experiment(frame, **TOTALS).arms == 3
        except bl.DataError:
            asked += 1
    assert asked <= 8


def test_a_bandits_favourite_is_no_total_but_a_daily_total_is():
    frame = pd.DataFrame({"Tag": [1, 1, 1, 2, 2, 2], "Variante": list("ABCABC")})
    frame = frame.assign(Besuche=[3000, 3010, 2990, 1000, 1900, 6100], Käufe=[90, 99, 101, 31, 60, 185])
    assert bl.read_experiment(frame, **DAILY).arms == 3
    frame.loc[[2, 5], ["Besuche", "Käufe"]] = [[5950, 188], [2880, 91]]
    with pytest.raises(bl.DataError, match=r"'C'.*added up"):
        bl.read_experiment(frame, **DAILY)


def test_running_totals_with_a_refund(days):
    running = days.assign(**days.groupby("Variante")[["Besuche", "Käufe"]].cumsum())
    assert_whole(bl.read_experiment(running, **DAILY, repeats="running"), days)
    running.loc[10, "Käufe"] = running.loc[8, "Käufe"] - 2
    for frame, options in [
        (running, DAILY),
        (running[8:][::-1], DAILY),
        (running, TOTALS | {"repeats": "add"}),
    ]:
        with pytest.raises(bl.DataError, match="running totals"):
            bl.read_experiment(frame, **options)
    assert bl.read_experiment(running, **DAILY, repeats="running").successes.sum() == days["Käufe"].sum()


@pytest.mark.parametrize("labels", [[], ["jour"]])
def test_grouped_rows_under_any_heading(visits, labels):
    grouped = visits.groupby([*labels, "page", "achat"]).size().rename("effectif").reset_index()
    with pytest.raises(bl.DataError, match="pulls='effectif'"):
        bl.read_experiment(as_text(grouped), arm="page", outcome="achat")
    found = bl.read_experiment(grouped, arm="page", outcome="achat", pulls="effectif")
    assert (found.pulls.sum(), found.successes.sum()) == (6000, visits["achat"].sum())


def test_dates_whose_order_is_in_doubt(days):
    days["Tag"] = np.repeat([f"0{day}/0{month}/2025" for month in (1, 2, 3) for day in (1, 2, 3)], 2)
    with pytest.raises(bl.DataError, match="day may be its month"):
        bl.read_experiment(days, **DAILY)
    assert_whole(bl.read_experiment(days, **DAILY, time_format="%d/%m/%Y"), days)


def test_a_long_file_keeps_its_text_and_loses_its_footer():
    text = "arm,day,won\n" + "007,1,TRUE\n7x,1,FALSE\n" * 200_000 + "\nExported today\n"
    found = bl.read_experiment(io.StringIO(text), arm="arm", outcome="won", time="day")
    assert (found.names, found.successes.tolist()) == (["007", "7x"], [200_000, 0])


@pytest.mark.parametrize("zone, footer", [("", ""), ("+01:00", "\n\nThe end"), (" UTC", "")])
def test_a_long_file_of_timestamps(zone, footer):
    times = np.datetime64("2025-03-03T01:00:00") + np.arange(0, 50_000 * 6, 6)
    text = "at,arm,won\n" + "\n".join(f"{time}{zone},{n % 2},{n % 5 == 0}" for n, time in enumerate(times))
    found = bl.read_experiment(io.StringIO(text + footer), arm="arm", outcome="won", time="at")
    assert found.periods == 5000 and (found.period_successes == 1).all()


def test_ids_that_look_like_decimals_keep_their_digits():
    ids = np.arange(50_000) // 2
    log = pd.DataFrame(
        {"id": [f"1234567890.{1700000000 + n}" for n in ids], "arm": ids % 2, "won": ids % 9 == 0}
    )
    assert bl.read_experiment(as_text(log), arm="arm", outcome="won", user="id").pulls.sum() == 25_000
    with pytest.raises(bl.DataError, match="user='id'"):
        bl.read_experiment(as_text(log), arm="arm", outcome="won")


def test_totals_saved_a_few_minutes_apart_share_a_period(days):
    days["Tag"] += pd.to_timedelta([10, 40] * 9, "min")
    assert_whole(bl.read_experiment(days, **DAILY), days)


def test_tables_of_money_are_not_taken_for_visitors(days):
    prices = pd.DataFrame(
        {"Variante": list("AAABBB"), "Käufe": [0, 10, 25] * 2, "n": [950, 40, 10, 930, 60, 9]}
    )
    for frame in [prices, days]:
        with pytest.raises(bl.DataError, match="Amounts need their spread"):
            bl.read_experiment(frame, arm="Variante", amount="Käufe")


def test_true_or_blank(visits):
    marked = visits.assign(achat=visits["achat"].map({True: "TRUE"}))[["page", "achat"]]
    for source in [marked, as_text(marked)]:
        assert (
            bl.read_experiment(source, arm="page", outcome="achat").successes.sum() == visits["achat"].sum()
        )


@pytest.mark.parametrize(
    "write",
    [
        "{:.2f}".format,
        "${:,.2f}".format,
        lambda x: f"{x:_.2f} €".replace(".", ",").replace("_", "."),
        lambda x: f"{x:.2f}" if x else "",
        lambda x: f"{x:.2f}" if x else "NULL",
    ],
)
@pytest.mark.parametrize("head", [sheet.HEAD, 2000], ids=["short", "long"])
def test_amounts_by_person(visits, write, head, monkeypatch):
    monkeypatch.setattr(sheet, "HEAD", head)
    source = as_text(visits.assign(panier=visits["panier"].map(write)), sep=";")
    found = bl.read_experiment(source, arm="page", amount="panier", user="témoin", time="jour")
    people = visits.groupby(["page", "témoin"])["panier"].sum()
    assert found.pulls.tolist() == [len(people[name]) for name in found.names]
    assert found.sums.squares.sum(axis=0) == pytest.approx(
        [people[name] @ people[name] for name in found.names]
    )


@pytest.mark.parametrize(
    "amounts, message",
    [
        ("1.234;0;0;0", "thousands"),
        ("$5;€5;0;0", "not a number like"),
        ("5;;0;", 'no=""'),
        ("inf;0;1;0", "not a"),
    ],
)
def test_doubtful_amounts(amounts, message):
    text = "arm;y\n" + "\n".join(map(";".join, zip("ABAB", amounts.split(";"))))
    with pytest.raises(bl.DataError, match=message):
        bl.read_experiment(io.StringIO(text), arm="arm", amount="y")


def test_a_sum_below_the_amounts_is_no_big_spender(visits):
    visits = pd.concat([visits, pd.DataFrame({"page": ["Somme"], "panier": visits["panier"].sum()})])
    with pytest.raises(bl.DataError, match=r"Row 6002 .*sum of the rows above"):
        bl.read_experiment(visits[["page", "panier"]], arm="page", amount="panier")


def test_totals_of_amounts_need_their_spread(visits):
    whole = bl.read_experiment(visits[["page", "panier"]], arm="page", amount="panier")
    sums = visits.groupby("page", sort=False)["panier"].agg(
        n="size", revenue="sum", s="std", q=lambda x: x @ x
    )
    for spread in [{"sd": "s"}, {"squares": "q"}]:
        found = bl.read_experiment(sums, arm="page", pulls="n", amount="revenue", **spread)
        assert np.allclose(found.sums, whole.sums)
    for options in [
        {"pulls": "n", "amount": "revenue"},
        {"amount": "revenue"},
        {"pulls": "n", "successes": "revenue"},
    ]:
        with pytest.raises(bl.DataError, match="Amounts need their spread"):
            bl.read_experiment(sums.assign(revenue=[400, 450]), arm="page", **options)


def test_rows_that_cluster_are_not_taken_as_independent(visits):
    options = {"arm": "page", "outcome": "achat"}
    with pytest.raises(bl.DataError, match="user='témoin'"):
        bl.read_experiment(visits, **options)
    with pytest.raises(bl.DataError, match="user='magasin'"):
        bl.read_experiment(visits.assign(magasin=visits["témoin"] % 20), **options, user="témoin")
    rng = np.random.default_rng(0)
    unlabelled = pd.DataFrame({"page": rng.choice(["A", "B"], 800), "achat": rng.random(800) < 0.1})
    with pytest.raises(bl.DataError, match="Neighbouring rows"):
        bl.read_experiment(unlabelled.loc[unlabelled.index.repeat(4)], **options)
    assert bl.read_experiment(visits, **options, independent=True).pulls.sum() == 6000
    tossed = visits.assign(page=rng.choice(["A", "B"], 6000, p=[0.9, 0.1]))
    for frame in [tossed, tossed.sort_values(["jour", "page", "achat"])]:
        assert bl.read_experiment(frame, **options).pulls.sum() == 6000


def test_a_person_stays_in_their_first_arm_and_period():
    rows = [(2, f"p{n}", "B", 1) for n in range(3)] + [(1, f"p{n}", "AB"[n // 5], 0) for n in range(10)]
    rows += [(2, f"q{n}", "AB"[n // 5], 0) for n in range(10)] + [(2, "p0", "A", 1)]
    log = pd.DataFrame(rows, columns=["day", "id", "arm", "won"])
    found = bl.read_experiment(log, arm="arm", outcome="won", time="day", user="id")
    assert found.period_pulls.tolist() == [[5, 5], [5, 5]]
    assert found.period_successes[:, found.names.index("A")].tolist() == [3, 0] and found.successes.sum() == 3
    assert "3 of 20 people saw more than one" in bl.memo(found, 0.01).paragraphs["Checks"]
    with pytest.raises(bl.DataError, match="Row 2 has nothing in 'id'"):
        bl.read_experiment(log.replace("p0", None), arm="arm", outcome="won", user="id")


def test_sorting_by_arm_does_not_hand_one_arm_the_keen_people():
    log = pd.DataFrame({"id": np.r_[:2000, 1000:3000], "arm": np.repeat(["A", "B"], 2000)})
    found = bl.read_experiment(log.assign(won=log["id"] // 1000 == 1), arm="arm", outcome="won", user="id")
    assert found.crossed == 1000 and abs(found.successes[0] - 500) < 80


@pytest.mark.parametrize(
    "column, options",
    [(["kauf", "blick"], {"outcome": "y", "yes": "kauf", "no": "blick"}), ([9.5, None], {"amount": "y"})],
)
def test_an_arm_named_like_its_column_keeps_its_rows(column, options):
    log = pd.DataFrame(
        {"gruppe": np.repeat(["alt", "Gruppe"], 300), "y": np.repeat(column * 2, [30, 270] * 2)}
    )
    found = bl.read_experiment(as_text(log), arm="gruppe", **options)
    assert found.pulls.tolist() == [300, 300] and "note" not in found.source


def test_many_last_rows_with_no_arm_are_not_notes():
    text = "id,arm,spent\n" + "".join(f"{n},{'AB'[n % 2]},{'5' * (n % 5 == 0)}\n" for n in range(99))
    with pytest.raises(bl.DataError, match="missing value"):
        bl.read_experiment(io.StringIO(text + "777,,\n" * 30), arm="arm", amount="spent", user="id")


@pytest.mark.parametrize(
    "rows, doubtful",
    [
        ("alt,8000,400;neu,8130,470;Delta,130,70", "Delta"),
        ("neu,8130,470;alt,8000,400;Delta,130,70", "Delta"),
        ("alt,8000,400;neu,8130,407;Delta,130,7", "Delta"),
        ("alt,8000,400;neu,8130,470;Total: campaigns,70000,4000", "Total: campaigns"),
    ],
)
def test_a_summary_row_never_competes_as_an_arm(rows, doubtful):
    source = io.StringIO("Variante,Besuche,Käufe\n" + rows.replace(";", "\n"))
    with pytest.raises(bl.DataError, match=f"Row 4 has the arm '{doubtful}'"):
        bl.read_experiment(source, **TOTALS)
    assert sorted(bl.read_experiment(source, **TOTALS, names={doubtful: None}).pulls) == [8000, 8130]


@pytest.mark.parametrize(
    "amount, sd, n, message",
    [
        ("dauer", "s", 5000, "averages"),
        ("mean_kg", "s", 12, "averages"),
        ("dauer", "Std. error", 9, "deviations"),
    ],
)
def test_averages_and_standard_errors_are_not_taken_for_totals_and_sds(amount, sd, n, message):
    frame = pd.DataFrame({"arm": ["A", "B"], "n": n, amount: [71.5, 69.0], sd: [9.0, 9.5]})
    with pytest.raises(bl.DataError, match=message):
        bl.read_experiment(frame, arm="arm", pulls="n", amount=amount, sd=sd)


def test_the_word_for_no_amount_may_be_named():
    source = io.StringIO("arm,y\nA,NULL\nA,5\nA,0\nB,7\nB,NULL")
    assert bl.read_experiment(source, arm="arm", amount="y", no="NULL").pulls.tolist() == [3, 2]


@pytest.mark.parametrize("guest", ["invité", -1])
def test_guests_are_not_one_big_spender(visits, guest):
    options = {"arm": "page", "amount": "panier", "user": "témoin"}
    with pytest.raises(bl.DataError, match=f"'{guest}' in 'témoin'.* one person"):
        bl.read_experiment(visits.assign(témoin=[guest] * 400 + [*visits["témoin"][400:]]), **options)
    regular = pd.concat([visits, *[visits[:1]] * 400])
    assert bl.read_experiment(regular, **options).pulls.sum() == visits["témoin"].nunique()


@pytest.mark.parametrize("user", [None, "témoin"])
def test_exports_that_overlap_are_not_counted_twice(visits, user):
    log, options = visits if user else visits.drop(columns="témoin"), {"time": "jour", "user": user}
    options |= {"arm": "page", "amount": "panier"}
    with pytest.raises(bl.DataError, match="'table 1' and 'table 2' overlap"):
        bl.read_experiment([log[log["jour"] <= 3], log[log["jour"] >= 3]], **options)
    two_shops = bl.read_experiment([log[::2], log[1::2]], **options)
    assert two_shops.totals.sum() == pytest.approx(log["panier"].sum())


@pytest.mark.parametrize("spelling", ["%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S"])
def test_a_date_and_time_without_marks_is_no_unix_time(days, spelling):
    stamps = (days["Tag"] + pd.Timedelta("14h")).dt.strftime(spelling)
    for source in [as_text(days.assign(Tag=stamps)), days.assign(Tag=stamps.astype("int64"))]:
        assert bl.read_experiment(source, **DAILY).days == pytest.approx(np.arange(9) + 14 / 24)


def test_weeks_and_dates_that_cross_new_year(days):
    weeks = pd.date_range("2025-12-01", periods=9, freq="7D").repeat(2)
    assert_whole(
        bl.read_experiment(days.assign(Tag=weeks.strftime("%G-W%V"))[::-1].sort_values("Variante"), **DAILY),
        days,
    )
    with pytest.raises(bl.DataError, match="Cannot read the times"):
        bl.read_experiment(days.assign(Tag=weeks.strftime("%G-W%V")), **DAILY, time_format="%G-W%V")
    with pytest.raises(bl.DataError, match="no year"):
        bl.read_experiment(days.assign(Tag=weeks.strftime("%d %b")), **DAILY, time_format="%d %b")


@pytest.mark.parametrize("head", [sheet.HEAD, 2000], ids=["short", "long"])
def test_ids_as_spreadsheets_spoil_them(visits, head, monkeypatch):
    monkeypatch.setattr(sheet, "HEAD", head)
    options = {"arm": "page", "outcome": "achat", "user": "témoin"}
    two_ways = [as_text(visits[:3000].astype({"témoin": float})), as_text(visits[3000:])]
    assert bl.read_experiment(two_ways, **options).pulls.sum() == visits["témoin"].nunique()
    phones = (33_600_000_000 + 997 * visits["témoin"]).map("{:.5E}".format)
    with pytest.raises(bl.DataError, match="lost digits"):
        bl.read_experiment(as_text(visits.assign(témoin=phones)), **options)


def test_a_purchase_with_no_arm_takes_its_persons(visits):
    options = {"arm": "page", "amount": "panier", "user": "témoin"}
    purchases = visits[visits["achat"]].assign(page=None)
    found = bl.read_experiment(as_text(pd.concat([visits.assign(panier=0), purchases])), **options)
    assert np.allclose(found.sums, bl.read_experiment(visits, **options).sums) and found.crossed == 0


def test_a_total_labelled_on_the_right_and_an_arm_that_only_looks_like_one():
    header = "Variante,Besuche,Käufe\n"
    found = bl.read_experiment(io.StringIO(header + ",900,70,Grand total\nA,400,30\nB,500,40"), **TOTALS)
    assert found.pulls.tolist() == [400, 500]
    with pytest.raises(bl.DataError, match="'Liste C', which has about the counts"):
        bl.read_experiment(io.StringIO(header + "Liste A,400,30\nListe B,400,40\nListe C,800,70"), **TOTALS)
