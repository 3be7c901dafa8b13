"""Hidden checks count, and show a student nothing of what they try."""

import shutil

import pytest

from bandit_tools.cli import main
from bandit_tools.grading.autograde import Assignment
from tests.classes import PRIVATE, answers, grade, grades, quiz_command, write

POSITIVE = "def greedy(tally, rng):\n    return bl.argmax(tally.means, rng) if tally.means.max() > 0 else 0"
HEADER = "from bandit_tools.grading.hidden import hidden\nfrom bandit_lessons.checks import exercise\n"


def test_it_decides_its_share_and_only_the_instructor_sees_its_inputs(tmp_path):
    tells = POSITIVE.replace("else 0", "else int(str(tally.means))")
    files = {"ann.ipynb": answers(), "bo.ipynb": answers(greedy=POSITIVE), "cy.ipynb": answers(greedy=tells)}
    found = grade(write(tmp_path / "in", files), out := tmp_path / "out")
    assert [found[name]["greedy"] for name in ["ann", "bo", "cy"]] == ["2", "1", "1"]
    pages = "".join(page.read_text(encoding="utf-8") for page in out.glob("feedback/*"))
    assert "A hidden check gave 0 of 1: takes every mean to be positive" in pages and "-9." not in pages
    assert "-9." in (out / "report.html").read_text(encoding="utf-8")
    write(out, {"costs.csv": b"mistake,cost\ntakes every mean to be positive,50%"})
    assert main(["marks", str(out)]) == 0 and grades(out)["bo"]["greedy"] == "1.5"


def test_a_set_needs_none_but_cannot_lose_them_unnoticed(tmp_path, capsys):
    source = write(tmp_path / "in", {"bo.ipynb": answers(greedy=POSITIVE)})
    plain = shutil.copytree(PRIVATE / "checks", tmp_path / "quiz/checks")
    assert grade(source, tmp_path / "plain", "--checks", plain)["bo"]["greedy"] == "2"
    grade(source, tmp_path / "out")
    assert main(quiz_command(source, tmp_path / "out", "--checks", plain)) == 1
    assert "graded with hidden checks" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("decorator", "name", "says"),
    [
        ("@hidden(0.5)", "gredy", "the name of one of"),
        ("@hidden(50)", "greedy", "share"),
        ("", "greedy", "has no judge"),
        ("@exercise('A', points=1, hints=[])", "greedy", "not as an exercise"),
    ],
)
def test_a_judge_that_would_never_run_is_refused(tmp_path, decorator, name, says):
    shutil.copytree(PRIVATE / "checks", tmp_path / "checks")
    write(tmp_path, {"hidden/lesson20.py": f"{HEADER}{decorator}\ndef {name}(answer, rng): pass".encode()})
    with pytest.raises(ValueError, match=says):
        Assignment(20, tmp_path / "checks")
