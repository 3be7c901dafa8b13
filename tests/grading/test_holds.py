"""Doubt goes to a person: no 0 stands while any work is unaccounted for, and no stale mark."""

import json

import pytest

from bandit_lessons.checks.layout import TEXT_STUB
from bandit_tools.cli import main
from bandit_tools.grading.autograde import Assignment, mark
from bandit_tools.grading.sheets import Sheet
from tests.classes import (
    FIRST_TIE,
    GREEDY,
    LABEL,
    PNG,
    PRIVATE,
    REGRET,
    ROOT,
    SET_UP,
    answers,
    grade,
    grades,
    need_sandbox,
    notebook,
    rows,
    submissions,
    text,
    write,
    zipped,
)

PROOF = "It never looks back."
QUESTION = "## Exercise 3. Why greedy sticks (2 points)\n\n"
QUESTION += "Explain how a greedy policy can miss the best arm for ever."
SOLUTIONS = (PRIVATE / "solutions/20_quiz.ipynb").read_bytes()
STUB = "def greedy(tally, rng):\n    raise NotImplementedError"


def handout(*, top="", regret=REGRET, greedy=GREEDY, question="", above="", end=""):
    cells = [top, SET_UP, regret, greedy, 'check("greedy")', text(QUESTION + question), above]
    return notebook(*cells, text(LABEL + TEXT_STUB), text("## Your progress"), "check.progress()", end)


PICTURE = text("![](attachment:a%20b.png)", attachments={"a b.png": {"image/png": PNG.partition(",")[2]}})
# For each student: their files, the exercise that must be held, and what the marker must be shown.
HELD = {
    "above": (handout(above=text(PROOF)), "why_greedy_sticks", PROOF),
    "foot": (handout(question=f" {PROOF}"), "why_greedy_sticks", PROOF),
    "last": (handout(end=text(PROOF)), "why_greedy_sticks", PROOF),
    "raw": (handout(top={"cell_type": "raw", "source": PROOF}), "why_greedy_sticks", PROOF),
    "comment": (handout(greedy=f"{GREEDY}\n# {PROOF}"), "why_greedy_sticks", PROOF),
    "docstring": (handout(greedy=GREEDY.replace("\n", f'\n    """{PROOF}"""\n')), "why_greedy_sticks", PROOF),
    "printed": (handout(end=f"check.progress()\nprint({PROOF!r})"), "why_greedy_sticks", PROOF),
    "attached": (handout(top=PICTURE), "why_greedy_sticks", PNG),
    "colab": (handout(top=text(f"![]({PNG})")), "why_greedy_sticks", PNG),
    "pdf": ({"a.ipynb": handout(), "scan.pdf": b"%PDF"}, "why_greedy_sticks", '.pdf">pdf/scan.pdf'),
    "zipped": ({"a.ipynb": handout(), "b.zip": zipped({"c.JPG": b"x"})}, "why_greedy_sticks", '.jpg" alt'),
    "page": ({"a.ipynb": handout(), "b.html": PROOF.encode()}, "why_greedy_sticks", '.txt">page/b.html'),
    "second": ({"a.ipynb": handout(), "b.ipynb": notebook(text(PROOF))}, "why_greedy_sticks", PROOF),
    "misnamed": (handout(greedy=f"{STUB}\n{GREEDY.replace('greedy', 'gredy')}"), "greedy", "def gredy"),
    "markdown": (handout(greedy=text(GREEDY)), "greedy", "def greedy"),
    "below-the-stub": (handout(greedy=f"{STUB}\n    return 0"), "greedy", "return 0"),
    "wrong-and-more": (handout(greedy=FIRST_TIE, end=text("I meant bl.argmax.")), "greedy", "I meant"),
    "removed": (notebook(SET_UP, GREEDY), "regret_of_turns", "does not have this exercise"),
}
OTHERS = {
    "blank": handout(top="import math\ncheck.hint('greedy')"),
    "wrong": handout(greedy=FIRST_TIE),
    "refers": answers(written="See above.", after="# Its estimate is stuck."),
    "helped": {
        "work/a.ipynb": handout(regret="from tools import cost\nregret_of_turns = cost()"),
        "work/tools.py": b"from lib.sums import total\ndef cost(): return total(open('n.txt').read())",
        "work/lib/sums.py": b"total = int",
        "work/n.txt": b"150",
    },
    "copy": {
        "exercises/20_quiz.ipynb": handout(regret="regret_of_turns = ...", greedy=STUB),
        "newer-versions/solutions-20_quiz-0a1b2c.ipynb": SOLUTIONS,
    },
    "only-solutions": {"solutions/20_quiz.ipynb": SOLUTIONS},
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for student, files in ({name: case[0] for name, case in HELD.items()} | OTHERS).items():
        write(folder / "in" / student, files if isinstance(files, dict) else {"a.ipynb": files})
    grade(folder / "in", folder / "out")
    return folder / "out"


@pytest.mark.parametrize("student", HELD)
def test_a_zero_is_held_and_the_marker_sees_why(out, student):
    _, exercise, shown = HELD[student]
    row = grades(out)[student]
    assert (row["status"], row[exercise]) == ("awaiting hand marks", "") and f"Held {exercise}" in row[
        "notes"
    ]
    assert (student, exercise) in {
        (each["student"], each["exercise"]) for each in rows(out / "hand-marks.csv")
    }
    page = (out / "written.html").read_text(encoding="utf-8")
    assert shown in "".join(part for part in page.split("<h3>") if part.startswith(f"{student} <"))
    feedback = (out / row["feedback"]).read_text(encoding="utf-8")
    assert "Still to be marked" in feedback and "Not attempted" not in feedback


@pytest.mark.parametrize(
    ("student", "score"), [("blank", "3"), ("wrong", "1"), ("copy", "0"), ("only-solutions", "")]
)
def test_what_leaves_no_doubt_is_final(out, student, score):
    assert (grades(out)[student]["status"], grades(out)[student]["score"]) == (
        "graded" if score else "not graded",
        score,
    )


def test_files_that_are_handed_in_can_be_imported_read_and_opened(out):
    assert grades(out)["helped"]["regret_of_turns"] == "1"
    assert b"%PDF" in [path.read_bytes() for path in out.glob("files/*.pdf")]


def test_the_marker_sees_comments_that_an_answer_may_refer_to(out):
    assert "Its estimate is stuck." in (out / "written.html").read_text(encoding="utf-8")


def test_the_report_gives_no_mean_until_everything_is_marked(out):
    assert "<small>mean" not in (out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("release", ["this", "0.1.0"])
def test_the_courses_own_files_are_never_a_students_work(tmp_path, release):
    need_sandbox()
    name = "00_start_here.ipynb"
    blank = (ROOT / "exercises" / name).read_bytes()
    if release != "this":
        blank = (ROOT / "tests/grading/released/00_start_here.json").read_bytes()
    answered = json.loads(blank)
    answered["cells"].insert(-2, {"cell_type": "code", "source": "chance_of_head_chef = 2"})
    files = {"ann/exercises/mine.ipynb": json.dumps(answered).encode(), f"ann/exercises/{name}": blank}
    files |= {f"ann/{part}/{name}": (ROOT / part / name).read_bytes() for part in ["solutions", "notebooks"]}
    (submission,) = submissions(write(tmp_path, files), assignment := Assignment(0))
    record = mark(submission, assignment)
    assert (record.file, record.extras, record.repeated) == ("ann/exercises/mine.ipynb", [], False)


def test_a_blank_that_was_saved_later_does_not_displace_the_answers(tmp_path):
    need_sandbox()
    blank = json.loads((ROOT / "exercises/04_upper_confidence_bound.ipynb").read_bytes())
    named = json.dumps(blank | {"cells": [text("By Ann"), *blank["cells"]]}).encode()
    blank["cells"].append({"cell_type": "code", "source": "cafe_indices = [1, 2, 3]"})
    source = write(tmp_path, {"ann.zip": zipped({"old.ipynb": json.dumps(blank), "new.ipynb": named})})
    assignment = Assignment(4)
    assert mark(submissions(source, assignment)[0], assignment).file == "ann.zip/old.ipynb"


def enter(out, exercise, mark):
    """Fill in the answer's last row, or add one, as in a spreadsheet."""
    sheet = Sheet.read(out / "hand-marks.csv", lambda _: 0, "")
    if not (found := [row for row in sheet.rows if row[1] == exercise]):
        sheet.rows.append(row := ["ann", exercise, ""])
        found = [row]
    found[-1][2] = mark
    sheet.write(out / "hand-marks.csv")
    assert main(["marks", str(out)]) == 0


def test_a_mark_that_new_work_has_made_stale_is_held_until_it_is_given_again(tmp_path):
    def hand_in(**files):
        row = grade(write(tmp_path / "class", {f"ann/a.{kind}": data for kind, data in files.items()}), out)[
            "ann"
        ]
        return row["greedy"], row["why_greedy_sticks"]

    out = tmp_path / "out"
    hand_in(ipynb=answers(greedy=FIRST_TIE))
    enter(out, "why_greedy_sticks", "1")
    enter(out, "greedy", "0.5")
    assert hand_in(ipynb=answers(greedy=FIRST_TIE, regret="regret_of_turns = 150")) == ("0.5", "1")
    assert hand_in(ipynb=answers()) == ("", "1")
    enter(out, "greedy", "0.5")
    assert hand_in(ipynb=answers(written="Better.")) == ("0.5", "")
    enter(out, "why_greedy_sticks", "2")
    assert grades(out)["ann"]["score"] == "3.5"
    assert hand_in(pdf=b"%PDF") == ("", "")


def test_a_file_that_is_sent_after_the_notebook_holds_its_zeros(tmp_path):
    out, first = tmp_path / "out", write(tmp_path / "first", {"ho_4_77_a.ipynb": answers(written="")})
    assert grade(first, out)["ho (4)"]["status"] == "graded"
    for source in [write(tmp_path / "second", {"ho_4_78_proof.pdf": b"%PDF"}), first, tmp_path / "second"]:
        row = grade(source, out)["ho (4)"]
        assert (row["status"], row["score"]) == ("awaiting hand marks", "3")


def test_a_file_that_is_sent_before_the_notebook_holds_its_zeros(tmp_path):
    out, later = tmp_path / "out", write(tmp_path / "later", {"ho_4_78_a.ipynb": answers(written="")})
    grade(write(tmp_path / "first", {"ho_4_77_proof.pdf": b"%PDF"}), out)
    for _ in range(2):
        row = grade(later, out)["ho (4)"]
        assert (row["status"], row["score"]) == ("awaiting hand marks", "3") and "proof.pdf" in row["notes"]


def test_hand_marks_follow_a_student_once_canvas_shows_names(tmp_path):
    out = tmp_path / "out"
    grade(write(tmp_path / "hidden", {"LATE_anon_x7_77_a.ipynb": answers()}), out)
    enter(out, "why_greedy_sticks", "2")
    export = write(tmp_path, {"export.csv": b'Student,ID,Section,Quiz (7)\n"Ho, Di",4,A,\n'}) / "export.csv"
    shown = write(tmp_path / "shown", {"hodi_LATE_4_77_a.ipynb": answers()})
    assert len(grade(shown, out, "--gradebook", export, "--column", "Quiz")) == 1
    assert [row["Quiz (7)"] for row in rows(out / "gradebook.csv")] == ["5"]


def test_files_with_no_name_in_them_are_not_taken_for_one_students(tmp_path):
    for content in [answers(), answers(greedy=FIRST_TIE), answers()]:
        after = grade(write(tmp_path, {"20_quiz.ipynb": content}) / "20_quiz.ipynb", tmp_path / "out")
    assert {name: row["score"] for name, row in after.items()} == {"20_quiz": "3", "20_quiz (2)": "1"}
