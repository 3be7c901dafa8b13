"""The instructor's own sheets: hand marks, and Canvas's and Moodle's gradebooks."""

import pytest

from bandit_tools.grading.gradebook import Export, Total
from bandit_tools.grading.hand_marks import HandMarks
from bandit_tools.grading.lms import read_gradebook
from bandit_tools.grading.records import Record


def hand_marks(tmp_path, content):
    (tmp_path / "hand.csv").write_text(content, encoding="utf-8")
    return HandMarks(tmp_path / "hand.csv", {"proof": 2}, ["José", "007", "=bo"])


def test_hand_marks_survive_a_spreadsheet(tmp_path):
    top = "\ufeffSet 4\n\nExercise; Student ;Mark;Mine\n"
    hand = hand_marks(tmp_path, top + "proof;JOSÉ;1,5;x\nproof;7;2\n;;\nproof;'=bo;0\nproof;cy;1\n;;1")
    assert [hand.get(Record(name), "proof").mark for name in ["José", "007", "=bo"]] == [1.5, 2, 0]
    assert hand.unmatched == ["row 8, cy", "row 9, with no name"]


def test_no_comment_is_lost(tmp_path):
    rows = 'José,proof,1,"One,\nand a ""half""."\nJosé,proof,,Two 5"\nJose,proof,,Three'
    hand = hand_marks(tmp_path, f"student,exercise,mark,comment\n{rows}")
    assert hand.get(Record("José"), "proof").comment == 'One,\nand a "half".\n\nTwo 5"'
    assert hand.unmatched == ["row 4, Jose"]


@pytest.mark.parametrize(
    ("row", "says"),
    [
        ("José,proof,3", "from 0 to 2"),
        ("José,proof,good", "'good'"),
        ("José,proof,nan", "'nan'"),
        ("José,prof,1", "not one of"),
        ("José,prof,,,Nice", "not one of"),
        ("José,proof,1,2,Nice,try", "more cells"),
        ("José,proof,1,5,2", "out of 2"),
        ("José,proof,1,2,2", "bare number"),
        ('José,proof,1,2,"Nice\n=bo,proof,0,2,Poor', "quote"),
        ('José,proof,1,2,"Nice\n=bo,proof,0,2,"Poor, sadly"', "quote"),
        ('José,proof,1,2,"Nice\n=bo,proof,0,2,Poor"', "quote"),
        ('José,proof,1,2,"Nice" try', "quote"),
    ],
)
def test_a_bad_row_refuses_the_sheet(tmp_path, row, says):
    with pytest.raises(ValueError, match=f"row 3.*{says}"):
        hand_marks(tmp_path, f"student,exercise,mark,out_of,comment\n007,proof,1\n{row}").get(
            Record("007"), "proof"
        )


def test_a_sheet_that_is_saved_meanwhile_is_left_alone(tmp_path):
    hand = hand_marks(tmp_path, "student,exercise,mark\n")
    hand.make_room(Record("José"), "proof")
    hand.path.write_text("student,exercise,mark\n007,proof,1\n")
    with pytest.raises(ValueError, match="left alone"):
        hand.save()
    assert "007" in hand.path.read_text()


CANVAS = """Student,ID,SIS Login ID,Section,Set 4 (88),Essay (89)
,,,,Manual Posting,
    Points Possible,,,,10.00,20.00
"Lee, Ann",11,alee,A,,017.50
"Wu, Bo",12,bwu,A,EX,3
"Ng, Cy",13,cng,A,4,
"Ho, Di",14,dho,A,,
"""
ANN, BO, CY = (
    Total(name, f"canvas:{name[-3:-1]}", 4.5) for name in ["leeann (11)", "wubo (12)", "ngcy (13)"]
)


def filled(tmp_path, export, column, totals, exported=None, replace=False):
    (tmp_path / "export.csv").write_text(export, encoding="utf-8")
    book = read_gradebook(Export(tmp_path / "export.csv", column, replace), 4, 5)
    sheet, news = book.fill(totals, {} if exported is None else exported)
    return [sheet.delimiter.join(row) for row in sheet.rows], " ".join(news)


@pytest.mark.parametrize("names", ["Student", "LastName,FirstName"])
def test_canvas_is_sent_only_this_assignments_finished_marks(tmp_path, names):
    export = CANVAS
    if names != "Student":
        export = export.replace("Student", names).replace('"', "").replace(",,,,", ",,,,,")
    rows, news = filled(
        tmp_path, export, "set 4", [ANN, BO, CY, Total("DHo", "", None), Total("x", "moodle:11", 5)]
    )
    assert rows[0] == f"{names},ID,SIS Login ID,Section,Set 4 (88)"
    assert rows[1].endswith(",,10.00") and rows[2:] == ["Lee, Ann,11,alee,A,9"]
    assert all(part in news for part in ["1 of 4", "excused: Wu", "(4 to 9)", "marked: Ho", "student: x."])


def test_a_mark_is_replaced_if_it_was_ours_or_on_request(tmp_path):
    exported = {}
    filled(tmp_path, CANVAS.replace("A,4,", "A,,"), "set 4", [Total(CY.student, CY.id, 2)], exported)
    for options in [{"exported": exported}, {"replace": True}]:
        rows, news = filled(tmp_path, CANVAS, "set 4", [BO, CY], **options)
        assert rows[2:] == ["Ng, Cy,13,cng,A,9"] and "Changed: Ng, Cy (4 to 9)" in news


@pytest.mark.parametrize(
    ("totals", "filled_in"),
    [
        ([Total("owls (11)", "canvas:11", 5)], 1),
        ([Total("hodi (11)", "canvas:11", 5)], 0),
        ([Total("anon (11)", "canvas-anonymous:11", 5)], 0),
        ([Total("monday/alee", "", 5)], 1),
        ([Total("alee", "", 5), Total("alee (1)", "", 0)], 0),
        ([Total("alee", "", 5), Total("alee_v2", "", None)], 0),
        ([Total("alee", "", 5), Total("alee_proof", "", None, has_notebook=False)], 1),
        ([Total("Ann Lee", "", 5)], 1),
        ([Total("dho/alee", "", 5)], 0),
    ],
)
def test_a_doubtful_match_gets_no_mark(tmp_path, totals, filled_in):
    assert len(filled(tmp_path, CANVAS, "set 4", totals)[0]) == 2 + filled_in


def test_a_canvas_gradebook_gains_a_column_but_not_from_a_typing_slip(tmp_path):
    rows, _ = filled(tmp_path, CANVAS, None, [ANN])
    assert [row.rpartition(",")[2] for row in rows] == ["Bandit Lessons 04", "5", "4.5"]
    with pytest.raises(ValueError, match="give --column one of"):
        filled(tmp_path, CANVAS, "Set 44", [])


@pytest.mark.parametrize(("old", "new"), [('"Wu, Bo"', '"Wu, Bo'), ('"Wu, Bo"', "Wu, Bo"), (",12,", ",11,")])
def test_a_malformed_gradebook_is_refused_with_its_row(tmp_path, old, new):
    with pytest.raises(ValueError, match="row 5"):
        filled(tmp_path, CANVAS.replace(old, new), "set 4", [ANN])


MOODLE = """Identifier;Full name;Status;Group;Grade;Maximum grade;Last modified (grade);Feedback comments
Participant 1;Ann Lee;Submitted;Owls_2;;5,00;-;Old
Participant 2;Bo Wu;Submitted;Wrens;;5,00;Friday, 1 January 2027, 9:00 AM;
Participant 3;Cy Ng;Submitted;Owls_2;;5,00;-;
"""
GERMAN = "Kennung;Vollständiger Name;Status;Gruppe;Bewertung;Bestwertung;Zuletzt geändert;Feedback\n"
GERMAN += MOODLE.partition("\n")[2].replace("Participant ", "Teilnehmer/in")


@pytest.mark.parametrize(("export", "column"), [(MOODLE, None), (GERMAN, "Bewertung")])
def test_a_moodle_groups_number_is_never_taken_for_a_students(tmp_path, export, column):
    rows, news = filled(
        tmp_path, export, column, [Total("Owls 2 (2)", "moodle:2", 4.5), Total("Jays (1)", "moodle:1", 1)]
    )
    assert [row.split(";")[1:] for row in rows[1:]] == [
        [name, "Submitted", "Owls_2", "4,5", "5,00", "-"] for name in ["Ann Lee", "Cy Ng"]
    ]
    assert "one student: Jays (1)" in news and "Allow updating records" in news


@pytest.mark.parametrize(
    ("name", "group", "filled_in"),
    [("Bo Wu", "Class", 1), ("Participant", "Class", 1), ("Jays", "Class", 0), ("Wrens-Bo Wu", "Group", 1)],
)
def test_a_moodle_participant_is_matched_by_number_and_name(tmp_path, name, group, filled_in):
    rows, _ = filled(tmp_path, MOODLE.replace("Group", group), None, [Total(f"{name} (2)", "moodle:2", 3)])
    assert [row.split(";")[1] for row in rows[1:]] == ["Bo Wu"] * filled_in
