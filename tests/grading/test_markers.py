"""Several markers, spreadsheets and copies of the sheet: nothing is lost, and a disagreement is held."""

import itertools
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_lessons.checks.sets import load
from bandit_tools.cli import main
from bandit_tools.grading.hand_marks import HandMarks
from bandit_tools.grading.mark_rows import Row
from bandit_tools.grading.questions import find_solutions, questions
from bandit_tools.grading.records import Extra, Record, Writing
from bandit_tools.grading.results import marks
from bandit_tools.grading.sheets import Sheet
from bandit_tools.marking_page.names import without_name
from tests.classes import PRIVATE, ROOT, grades, rows
from tests.marking import CODE, PROOF, Marker, graded, record

RELEASED = Path(__file__).with_name("released") / "marks"


@pytest.fixture
def out(tmp_path):
    return graded(tmp_path / "out", ["cy", "di", "ed"])


def proofs(out, *copies):
    marks(out, None, [copy / "hand-marks.csv" for copy in copies])
    return {name: row[PROOF] for name, row in grades(out).items()}


def edit(out, student, sheet=None, **cells):
    """As in a spreadsheet, which may have opened `sheet` long ago."""
    sheet = sheet or opened(out)
    line = next(line for line in sheet.rows if line[0] == student)
    for name, text in cells.items():
        if name not in sheet.headings:
            sheet.rows[0].append(name)
            sheet.body()
        line[sheet.headings.index(name)] = text
    sheet.write(out / "hand-marks.csv")


def opened(out):
    return Sheet.read(out / "hand-marks.csv", lambda _: 0, "")


def test_a_mark_is_in_its_own_row_at_once(out):
    edit(out, "cy", mine="ask about this")
    ann = Marker(out)
    for mark in [1, 4, 3]:
        ann.give("cy", mark, "Good.", items=[3, 1, 2])
    (row,) = [row for row in rows(out / "hand-marks.csv") if row["student"] == "cy"]
    expected = {"mark": "3", "comment": "Good.", "marker": "ann", "rubric": "1+2+3", "mine": "ask about this"}
    assert expected.items() <= row.items()


@pytest.mark.parametrize(
    "comment",
    ["=1+1", "- a\n- b", "5", 'Say "why",\nand\ngap_free_bound, too', "Zoë; 王", "```\na\n\nb\n```"],
)
def test_any_comment_comes_back_as_it_was_typed(out, comment):
    Marker(out).give("cy", 2, comment)
    shutil.rmtree(out / "marking")
    assert Marker(out).look("cy")["comments"] == [comment]
    assert not rows(out / "hand-marks.csv")[0]["comment"].startswith(("=", "-"))


def test_a_spreadsheet_that_was_open_all_along_loses_nothing(out):
    stale, ann = opened(out), Marker(out)
    ann.give("cy", 3)
    ann.give("di", 2)
    stale.delimiter = ";"
    edit(out, "ed", stale, mark="1,5")
    edit(out, "di", stale, mark="4")
    assert proofs(out) == {"cy": "3", "di": "", "ed": "1.5"}
    assert "4 from the sheet and 2 from ann" in grades(out)["di"]["notes"]
    ann.give("di", 2.5)
    assert proofs(out)["di"] == "2.5" and "di;gap_free_bound;2,5;" in (out / "hand-marks.csv").read_text()


@pytest.mark.parametrize("typed", ["3.5", ""])
def test_a_hand_edit_of_the_pages_row_stands(out, typed):
    ann = Marker(out)
    ann.give("cy", 3)
    edit(out, "cy", mark=typed)
    ann.give("di", 1)
    assert proofs(out) == {"cy": typed, "di": "1", "ed": ""}


def test_marking_goes_on_while_the_sheet_is_broken_or_the_folder_busy(out):
    ann = Marker(out)
    edit(out, "ed", mark="9")
    broken = (out / "hand-marks.csv").read_bytes()
    assert "row 4" in ann.give("cy", 3)["problem"] and (out / "hand-marks.csv").read_bytes() == broken
    edit(out, "ed", mark="0.5")
    with FileLock(out / ".lock"):
        assert "Another command" in ann.give("di", 2)["problem"]
    assert not ann.ask("retry")["problem"]
    assert [row["mark"] for row in rows(out / "hand-marks.csv")] == ["3", "2", "0.5"]


def test_a_journal_that_was_cut_short_keeps_its_whole_lines(out):
    ann = Marker(out)
    ann.give("cy", 3)
    ann.give("di", 2)
    (journal,) = out.glob("marking/*")
    journal.write_bytes(journal.read_bytes()[:-9])
    (out / "hand-marks.csv").unlink()
    assert proofs(out) == {"cy": "3", "di": "", "ed": ""}


def test_a_mark_that_one_has_not_seen_is_never_replaced(out):
    ann, bo = Marker(out), Marker(out, "bo")
    ann.look("cy")
    bo.give("cy", 4, "Fine.")
    for mark in [4, 3, 2]:  # she types on, and has not looked up
        ann.ask("save", mark=mark, comments=["Poor."])
    assert proofs(out)["cy"] == "" and "Poor" not in (out / "feedback/cy.html").read_text(encoding="utf-8")
    third = Marker(out, "jo")
    seen = third.look("cy")
    assert [(rival["marker"], rival["mark"]) for rival in seen["rivals"]] == [("bo", 4), ("ann", 2)]
    third.ask("save", mark=3)
    assert proofs(out)["cy"] == "3" and bo.look("cy")["comments"] == ["Fine.", "Poor."]


def test_piles_cover_the_class_once(out):
    piles = [Marker(out, share=(k, 2)).api.session.to_mark(PROOF) for k in [1, 2]]
    assert sorted(map(len, piles)) == [1, 2] and len({*piles[0], *piles[1]}) == 3


def test_copies_merge_again_and_again(out, tmp_path):
    Marker(out).give("cy", 1)
    copy = shutil.copytree(out, tmp_path / "bo")
    bo = Marker(copy, "bo")
    bo.give("cy", 2)  # on purpose, having seen the 1
    bo.give("di", 3, "Neat.")
    edit(copy, "ed", mark="4", mine="copied?")
    Marker(out).give("ed", 0)
    for _ in range(2):
        assert proofs(out, copy) == {"cy": "2", "di": "3", "ed": ""}
    Marker(out).give("ed", 1)
    bo.give("di", 3.5, "Neat.")
    assert proofs(out, copy) == {"cy": "2", "di": "3.5", "ed": "1"}
    assert [row["mine"] for row in rows(out / "hand-marks.csv")] == ["", "", "copied?"]


def test_merged_marks_outlast_an_old_sheet_and_can_be_edited(out, tmp_path):
    stale, copy = opened(out), shutil.copytree(out, tmp_path / "bo")
    edit(copy, "cy", mark="4")
    proofs(out, copy)
    edit(out, "di", stale, mark="1")
    assert proofs(out) == {"cy": "4", "di": "1", "ed": ""}
    edit(out, "cy", mark="3")
    assert proofs(out, copy)["cy"] == "3"


def test_a_copy_without_the_comments_column_deletes_no_comment(out, tmp_path):
    Marker(out).give("cy", 3, "Good.")
    sheet = opened(out)
    Sheet([line[:4] + line[5:] for line in sheet.rows]).write(tmp_path / "hand-marks.csv")
    assert proofs(out, tmp_path)["cy"] == "3" and Marker(out).look("cy")["comments"] == ["Good."]


@pytest.mark.parametrize("content", [None, "student,exercise,mark\ncy,gap_free_bound,2\ndi,greedy,1\n"])
def test_a_bad_copy_changes_nothing(out, tmp_path, content, capsys):
    before = (out / "hand-marks.csv").read_bytes()
    if content:
        (tmp_path / "bo.csv").write_text(content)
    assert main(["marks", str(out), "--merge", str(tmp_path / "bo.csv")]) == 1
    assert "bo.csv" in capsys.readouterr().err and (out / "hand-marks.csv").read_bytes() == before


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 4), st.sets(st.integers(0, 3))), min_size=1, max_size=4))
def test_rows_merge_alike_in_any_order(plan):
    written, replaced = [], set()
    for number, (mark, seen) in enumerate(plan):
        seen = [written[each] for each in seen if each < number]
        replaced.update(seen)
        written.append(Row(mark, marker=str(number)).after(f for row in seen for f in row.lineage))
    for order in itertools.permutations(written):
        hand = HandMarks(ROOT / "no such folder" / "sheet.csv", {PROOF: 4}, ["cy"])
        for row in order:
            hand.add("cy", PROOF, row)
        assert set(hand.rows("cy", PROOF)) == set(written) - replaced
        assert len(hand.sheet.body()) == len(set(written) - replaced)


def test_a_mark_for_work_that_changed_meanwhile_does_not_count(out):
    ann = Marker(out)
    ann.look("cy")
    graded(out, [record("cy", "Another proof.")])
    reply = ann.ask("save", mark=4)
    assert "has changed" in reply["notice"] and "Another proof" in reply["work"] and proofs(out)["cy"] == ""


def test_a_comment_is_reworded_for_everyone(out):
    Marker(out, "bo").give("cy", 1, "Wy?", "Also this.")
    ann = Marker(out)
    ann.give("di", 2, "Wy?")
    ann.ask("reword", old="Wy?", new="Why?")
    assert [row["comment"] for row in rows(out / "hand-marks.csv")] == ["Why?\n\nAlso this.", "Why?", ""]
    assert proofs(out) == {"cy": "1", "di": "2", "ed": ""}


def test_a_released_folder_can_be_marked(tmp_path):
    out = shutil.copytree(RELEASED, tmp_path / "out")
    ann = Marker(out)
    seen = ann.look("leeann (11)", "why_greedy_sticks")
    assert (seen["mark"], seen["comments"]) == (1.5, ["Why for ever?"]) and "--solutions" in seen["question"]
    ann.ask("save", mark=2)
    marks(out)
    assert [grades(out)[name]["score"] for name in ["leeann (11)", "wujose (12)"]] == ["5", "1.5"]


@pytest.mark.parametrize("path", [*sorted(ROOT.glob("solutions/[0-9]*.ipynb")), *PRIVATE.glob("solutions/*")])
def test_every_exercise_has_a_statement_and_a_model_answer(path):
    lesson, checks = int(path.name[:2]), PRIVATE / "checks" if PRIVATE in path.parents else None
    found = questions(find_solutions(lesson, checks), exercises := load(lesson, checks))
    assert found.keys() == exercises.keys()
    for name, question in found.items():
        assert len(question["statement"]["text"]) > 50 and len(question["model"]["text"]) > 20, name
        assert "SOLUTION" not in str(question)


def test_hidden_names_never_reach_the_page(tmp_path):
    extras = [Extra("file", "leeann_11_902_scan.heic"), Extra("text", "at the top", Writing("Lee, Ann"))]
    ann = record("leeann (11)", "By Ann Lee <al@uni.edu>", 0, id="canvas:11", extras=extras, notes=["Lee"])
    marker = Marker(graded(tmp_path, [ann]))
    for exercise in [PROOF, CODE]:
        assert "Lee" in marker.look(ann.student, exercise, hide=False)["work"]
        sent = str(marker.look(ann.student, exercise, hide=True) | {"question": "", "marker": ""}).lower()
        assert "lee" not in sent and "uni.edu" not in sent and "[hidden].heic" in sent


def test_hiding_a_name_leaves_the_mathematics():
    text = r"$\max_i$ and max(x@self.mu, a@b.T, a@b.sum())"
    assert without_name(text, Record("max")) == without_name(text, Record("Jo Max")) == text


def test_a_group_is_marked_once_with_all_its_files(tmp_path):
    scan = Record(
        "di", reason="It is no notebook.", code={}, extras=[Extra("file", "di.txt", Writing("QED"))]
    )
    out = graded(tmp_path, [record("cy", numbers={CODE: "Take c = 7."}), scan])
    (out / "students.csv").write_text("student,group\ncy,owls\ndi,owls\n")
    ann = Marker(out)
    assert ann.look("cy")["place"] == "1 of 1" and "c = 7" in ann.look("cy", CODE)["work"]
    work = ann.look("cy", hide=True)["work"]
    assert "QED" in work and "di.txt" not in work
    ann.give("cy", 3)
    assert proofs(out) == {"cy": "3", "di": "3"}
