"""A class from download to gradebook, and the other ways in: a private set, Gradescope and nbgrader."""

import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile

import nbformat
import pytest

from bandit_tools import notebooks
from bandit_tools.cli import main
from bandit_tools.exercises import lesson_number
from bandit_tools.grading import batch, uploads
from bandit_tools.grading.autograde import Assignment, mark
from tests.classes import (
    FIRST_TIE,
    PRIVATE,
    ROOT,
    answers,
    contents,
    grade,
    grades,
    need_sandbox,
    quiz,
    quiz_command,
    rows,
    submissions,
    write,
    zipped,
)
from tests.needs import need_authoring_extra

ANN, BO, CY = "leeann (11)", "wubo (12)", "=<i>cy (13)"
DOWNLOAD = {
    "leeann_11_99_quiz.ipynb": answers(regret="regret_of_turns = 5"),
    "leeann_11_100_quiz-1.ipynb": answers(written=r"Since $\hat\mu_1 < \mu_0$ for <script>ever</script>."),
    "wubo_LATE_12_101_quiz.ipynb": answers(greedy=FIRST_TIE, written=""),
    "=<i>cy_13_102_quiz.ipynb": answers(regret="regret_of_turns = '`<i>'", greedy=FIRST_TIE),
    "ngdi_14_103_quiz.pdf": b"%PDF",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    with zipfile.ZipFile(folder / "submissions.zip", "w") as archive:
        for name, content in DOWNLOAD.items():
            archive.writestr(name, content)
    grade(folder / "submissions.zip", folder / "out")
    return folder / "out"


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


def give(out, marks):
    (out / "hand-marks.csv").write_text(f"student,exercise,mark,comment\n{marks}\n", encoding="utf-8")


def test_one_row_a_student(out):
    columns = ["status", "score", "max_score", "late", "repeated"]
    assert {name: [row[column] for column in columns] for name, row in grades(out).items()} == {
        ANN: ["awaiting hand marks", "3", "5", "", "yes"],
        BO: ["graded", "1", "5", "yes", ""],
        CY: ["awaiting hand marks", "0", "5", "", ""],
        "ngdi (14)": ["not graded", "", "5", "", ""],
    }


def test_pages_name_mistakes_and_keep_secrets(out):
    report, written = ((out / name).read_text(encoding="utf-8") for name in ["report.html", "written.html"])
    assert 'ties go to the first arm</td><td class="number">2<' in report and "02_epsilon_greedy" in report
    assert "<math" in written and "unlucky reward" in written
    feedback = (out / grades(out)[BO]["feedback"]).read_text(encoding="utf-8")
    assert "Equal arms deserve equal chances." in feedback
    assert not any(secret in feedback for secret in ["unlucky reward", "flatnonzero", "leeann"])


def test_students_text_stays_text(out):
    for page in out.rglob("*.html"):
        assert not any(tag in page.read_text(encoding="utf-8") for tag in ["<i>", "<script"])
    for sheet in out.glob("*.csv"):
        assert not any(cell.startswith("=") for row in rows(sheet) for cell in row.values())


def test_hand_marks_reach_the_totals_feedback_and_gradebook(out, tmp_path):
    give(out, f"{ANN},why_greedy_sticks,1.5,Why for ever?\n{BO},greedy,1,")
    (tmp_path / "export.csv").write_text("Student,ID,Quiz (7)\nAnn,11,\nBo,12,\nDi,14,\n")
    assert main(["marks", str(out), "--gradebook", str(tmp_path / "export.csv"), "--column", "Quiz"]) == 0
    assert [row["Quiz (7)"] for row in rows(out / "gradebook.csv")] == ["4.5", "2"]
    assert grades(out)[ANN]["status"] == "graded"
    assert "Why for ever?" in (out / grades(out)[ANN]["feedback"]).read_text(encoding="utf-8")


def test_marks_that_have_gone_nowhere_are_pointed_out(out, capsys):
    give(out, "ngdi (14),why_greedy_sticks,2,")
    (out / "gradebook.csv").write_text("from an earlier run")
    assert main(["marks", str(out)]) == 0
    news = capsys.readouterr().out
    assert "gradebook.csv was not updated" in news and "once every exercise has one" in news
    assert "notes on 2 graded submissions" in news
    give(
        out, "\n".join(f"ngdi (14),{name},1," for name in ["regret_of_turns", "greedy", "why_greedy_sticks"])
    )
    assert main(["marks", str(out)]) == 0
    assert grades(out)["ngdi (14)"]["score"] == "3"


def test_an_overruled_check_is_no_mistake_and_comments_are_typeset(out):
    give(out, f"{BO},greedy,2,Fine if $K = 1$ <i>")
    assert main(["marks", str(out)]) == 0
    assert 'first arm</td><td class="number">1<' in (out / "report.html").read_text(encoding="utf-8")
    feedback = (out / grades(out)[BO]["feedback"]).read_text(encoding="utf-8")
    assert "<math" in feedback and "<i>" not in feedback


def test_a_pass_that_is_marked_down_is_not_reported_as_a_mistake_called_correct(out):
    give(out, f"{ANN},greedy,0,")
    assert main(["marks", str(out)]) == 0
    report = (out / "report.html").read_text(encoding="utf-8")
    assert "marked down by hand" in report and "<td>correct" not in report


def test_grading_again_loses_nothing(out, tmp_path, capsys):
    give(out, f"{ANN},why_greedy_sticks,2,")
    late = {"leeann_11_200_a.ipynb": answers(greedy=FIRST_TIE), "wubo_12_201_a.ipynb": b""}
    after = grade(write(tmp_path / "late", late), out)
    assert len(after) == 4 and (after[ANN]["score"], after[BO]["score"]) == ("1", "1")
    assert "is for an earlier version" in after[ANN]["notes"] and "earlier result" in after[BO]["notes"]
    assert "gave 3 before, and now give 1." in capsys.readouterr().out


def test_an_older_download_does_not_undo_a_later_file(out, tmp_path):
    late = write(tmp_path / "late", {"wubo_LATE_12_201_quiz.ipynb": answers(written="")})
    assert grade(late, out)[BO]["score"] == "3"
    first = write(tmp_path / "first", DOWNLOAD)
    after = grade(first, out)
    assert (after[BO]["score"], after[BO]["file"]) == ("3", "wubo_LATE_12_201_quiz.ipynb")
    assert "older file, wubo_LATE_12_101_quiz.ipynb" in after[BO]["notes"]
    assert "older file" not in after[ANN]["notes"] and grade(late, out)[BO]["notes"] == ""

    (out / re.search(r"delete (\S+)", after[BO]["notes"])[1]).unlink()
    assert grade(first, out)[BO]["score"] == "1"


@pytest.mark.parametrize("number", ["", "_0"])
def test_moodle_groups_with_no_number_keep_their_own_rows(tmp_path, number):
    for turn, greedy in enumerate([FIRST_TIE, FIRST_TIE, "greedy = 0"]):
        files = {"Team A": answers(after=f"# {turn // 2}"), "Team B": answers(greedy=greedy)}
        source = write(
            tmp_path / "in", {f"{k}{number}_assignsubmission_file/a.ipynb": v for k, v in files.items()}
        )
        found = grade(source, tmp_path / "out")
        assert len(found) == 2 and all(row["file"].startswith(name[:6]) for name, row in found.items())


def test_a_students_own_zip_is_opened(tmp_path):
    right, wrong = answers(), answers(greedy=FIRST_TIE)
    handed_in = {
        "ann.zip": zipped({"draft.ipynb": wrong, "work/final.ipynb": right, "__MACOSX/._a.ipynb": b"\0"}),
        "bo.ZIP": zipped({"course/exercises/quiz.ipynb": wrong, "course/solutions/quiz.ipynb": right}),
        "cy.zip": zipped({"inner.zip": zipped({"quiz.ipynb": right})}),
        "di.zip": zipped({"quiz.ipynb": right})[:-30],
        "ed.zip": zipped({f"{number}.ipynb": b"" for number in range(100)} | {"x.pdf": b""}),
    }
    (tmp_path / "class.zip").write_bytes(zipped(handed_in))
    for source in [tmp_path / "class.zip", write(tmp_path / "class", handed_in)]:
        after = grade(source, tmp_path / f"out{source.suffix}")
        assert [row["score"] for row in after.values()] == ["3", "1", "", "", ""]
        assert after["ann"]["file"] == "ann.zip/work/final.ipynb"
        assert after["ann"]["notes"] == "Passed over ann.zip/draft.ipynb."
        assert "not a notebook" in after["cy"]["notes"] and "not a whole zip" in after["di"]["notes"]
        assert "ed.zip/0.ipynb is empty" in after["ed"]["notes"] and "Another 97" in after["ed"]["notes"]


@pytest.mark.parametrize("limit, most", [("MAX_ZIPPED_NOTEBOOKS", 1), ("MAX_FILE_BYTES", 5000)])
def test_a_students_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit, most):
    with zipfile.ZipFile(tmp_path / "ann.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ["a.ipynb", "b.ipynb"]:
            archive.writestr(name, " " * 3000)
    monkeypatch.setattr(uploads, limit, most)
    record = mark(submissions(tmp_path)[0], quiz())
    assert record.reason.startswith("ann.zip holds over") and not record.verdicts


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_students_zip_that_cannot_be_unpacked_within_limits_is_refused(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "ann.zip", "w", method) as archive:
        archive.writestr("a.ipynb", answers())
    assert "unusual way" in mark(submissions(tmp_path)[0], quiz()).reason


def test_a_refused_or_interrupted_run_changes_nothing(out, tmp_path, monkeypatch, capsys):
    source, before = write(tmp_path / "class", {"ed.ipynb": answers()}), contents(out)
    assert main(["grade", str(source), "--lesson", "00", "--out", str(out)]) == 1
    assert main(quiz_command(source, out, "--gradebook", source / "ed.ipynb")) == 1
    monkeypatch.setattr(batch, "wait", lambda *_, **__: signal.default_int_handler(signal.SIGINT, None))
    assert main(quiz_command(source, out)) == 130
    assert contents(out) == before and "Stopped. Nothing in" in capsys.readouterr().err


def test_a_worker_that_dies_takes_no_one_with_it(tmp_path, monkeypatch):
    monkeypatch.setattr(
        batch, "mark", lambda who, *rest: os._exit(1) if who.student == "ann" else mark(who, *rest)
    )
    source = write(tmp_path / "class", {"ann.ipynb": answers(), "bo.ipynb": answers()})
    after = grade(source, tmp_path / "out", "--workers", 1)
    assert (after["ann"]["status"], after["bo"]["score"]) == ("not graded", "3")


def test_a_private_set_is_generated_and_runs_without_its_checks(tmp_path):
    need_authoring_extra()
    course = shutil.copytree(PRIVATE, tmp_path / "course")
    assert main(["exercises", str(course / "solutions"), "--checks", str(course / "checks")]) == 0
    solutions, blank = (course / folder / "20_quiz.ipynb" for folder in ["solutions", "exercises"])
    assert solutions.read_bytes() == (PRIVATE / "solutions/20_quiz.ipynb").read_bytes()
    after = grade(
        write(tmp_path / "class", {"a.ipynb": solutions.read_bytes(), "b.ipynb": blank.read_bytes()}),
        tmp_path / "out",
    )
    assert [(row["status"], row["score"]) for row in after.values()] == [
        ("awaiting hand marks", "3"),
        ("graded", "0"),
    ]
    notebooks.execute(handed_out := notebooks.read(blank), tmp_path / "class")
    assert "after you hand it in" in handed_out.cells[-1].outputs[0].data["text/markdown"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("solutions/*.ipynb")), ids=lambda path: path.stem)
def test_solutions_get_full_marks_and_blanks_none(path):
    need_sandbox()
    assignment = Assignment(lesson_number(path))
    for folder, status in [("solutions", "correct"), ("exercises", "not attempted")]:
        record = mark(submissions(ROOT / folder / path.name, assignment)[0], assignment)
        assert {verdict.status for verdict in record.verdicts.values()} == {status}, record
        for written in record.written.values():
            assert bool(written.text) == (folder == "solutions") and not written.remark
        assert not record.extras and not record.doubts


def test_nbgrader_takes_the_solutions_as_its_source(tmp_path, monkeypatch):
    need_authoring_extra()
    from nbgrader.api import Gradebook

    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)  # it runs alembic
    name = "00_start_here.ipynb"
    solutions, blank = ((ROOT / folder / name).read_bytes() for folder in ["solutions", "exercises"])
    files = {"source/set": solutions, "submitted/solved/set": solutions, "submitted/blank/set": blank}
    write(tmp_path, {f"{folder}/{name}": content for folder, content in files.items()})
    for step in ["generate_assignment", "autograde"]:
        subprocess.run([sys.executable, "-m", "nbgrader", step, "set"], cwd=tmp_path, check=True)
    released = nbformat.writes(notebooks.read(tmp_path / "release/set" / name))
    assert "Worked solution" not in released and "half_repaired" not in released
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        solved, blank = (book.find_submission("set", student) for student in ["solved", "blank"])
        assert (solved.score, blank.score) == (solved.max_score, 0) and solved.max_score == 11
