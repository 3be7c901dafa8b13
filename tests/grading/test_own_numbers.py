"""Each student is marked on their own numbers, and a mark on anyone else's is not final."""

import json
import shutil

import pytest

from bandit_lessons.checks.sets import load
from bandit_tools.cli import main
from bandit_tools.grading import gradescope
from bandit_tools.grading.roster import Roster, download_names
from bandit_tools.marking_page.session import MarkingSession
from tests.classes import grades, need_sandbox, notebook, rows, write

CHECKS = """\
from bandit_lessons.checks import Mistake, Numbers, exercise, part

@exercise("Turns", points=2, hints=[], numbers=Numbers(
    "Each is pulled {pulls} times.", {"pulls": 30}, lambda rng: {"pulls": rng.integers(100, 10**6)}))
def regret(answer, rng, pulls):
    answer.read().expect(5 * pulls, within=0.1)

@exercise("Doubling", points=1, hints=[])
def double(answer, rng):
    with part(0.5):
        answer(4).expect(8, {Mistake("squares"): 16})
    answer(-3).expect(-6, {Mistake("drops the sign"): 9})
"""
IMPORTS = "import numpy as np\nimport bandit_lessons as bl\n"
DOUBLE = "def double(x):\n    return np.add(x, x)"
WORKED = 'given = check.numbers("regret")\nregret = 5 * given.pulls'


def line(student):
    return f"check = bl.checks.lesson(21, '../checks', student={student})"


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    need_sandbox()
    return write(tmp_path_factory.mktemp("quiz"), {"checks/lesson21.py": CHECKS.encode()}) / "checks"


def work(quiz, set_up, whose, double=DOUBLE):
    answer = 5 * load(21, quiz)["regret"].given(whose)["pulls"]
    return notebook(IMPORTS + set_up, 'check.numbers("regret")', f"regret = {answer}", double)


def graded(quiz, folder, files, *options):
    words = ["grade", write(folder / "in", files), "--lesson", 21, "--checks", quiz, "--out", folder / "out"]
    assert main([str(word) for word in [*words, *options]]) == 0
    return grades(folder / "out")


SET_UPS = {
    "ann": line("' Ann@Uni.edu '  # my email\n"),
    "20270001": line(20270001),
    "0042001": line("0042001"),
    "cyd": "ME = 'cyd@uni.edu'\n" + line("ME"),
    "dee": "user = 'DEE'\n" + line("f'{user}@uni.edu'.lower()"),
    "eli": line("“eli@uni.edu”"),
    "fay": line("fay@uni.edu"),
    "gus": "from bandit_lessons.checks import lesson\nmine = lesson(\n 21,\n None,\n 'gus@uni.edu',\n)",
    "hal": "check = bl.checks.lesson(21 student='hal@uni.edu')",
    "ivy": line("'ivy@uni.edu'") + "\ncheck = bl.checks.lesson(21)",
    "jon": "if True:\n    " + line("'jon@uni.edu'"),
}


def test_the_set_up_line_is_read_however_it_is_written_and_is_not_left_over(quiz, tmp_path):
    whose = {name: name if name.isdecimal() else f"{name}@uni.edu" for name in SET_UPS}
    files = {f"{name}.ipynb": work(quiz, set_up, whose[name]) for name, set_up in SET_UPS.items()}
    files["kim.ipynb"] = notebook(IMPORTS + line("'kim'"), WORKED, DOUBLE)
    files["lou.ipynb"] = notebook(IMPORTS + line("'lou'"), "regret = 5 * check.numbers(1).pulls", DOUBLE)
    blank = "double = ..."
    files["max.ipynb"] = work(quiz, "ME = 'max'\n" + line("\n    ME,\n"), "max", blank)
    found = {name: (row["status"], row["score"]) for name, row in graded(quiz, tmp_path, files).items()}
    assert found == {
        name: ("graded", "2" if name == "max" else "3") for name in [*SET_UPS, "kim", "lou", "max"]
    }


def test_a_missing_borrowed_shared_or_unknown_identity_is_held_until_it_is_shown(quiz, tmp_path):
    given = {
        "leeann_11": "ann.lee@uni.edu",
        "wubo_12": "ann.lee@uni.edu",
        "ngcy_13": "",
        "foxdi_14": "your id",
        "hoed_15": "your id",
        "kimfay_16": "s1234567",
    }
    files = {f"{name}_9{name[-2:]}_a.ipynb": work(quiz, line(repr(id)), id) for name, id in given.items()}
    found = graded(quiz, tmp_path, files)
    assert found.pop("leeann (11)")["score"] == "3"
    assert {(row["status"], row["regret"], row["double"]) for row in found.values()} == {
        ("awaiting hand marks", "", "1")
    }
    said = ["borrowed from leeann", "no student=", "shared with hoed", "shared with foxdi", "nothing shows"]
    names = ["wubo (12)", "ngcy (13)", "foxdi (14)", "hoed (15)", "kimfay (16)"]
    assert all(words in found[name]["notes"] for name, words in zip(names, said))
    assert "ann" not in (tmp_path / "out" / found["wubo (12)"]["feedback"]).read_text().replace("ann.lee", "")

    out, export = (
        tmp_path / "out",
        'Student,ID,SIS User ID,Section\n"Kim, Fay",16,S1234567,A\n"Wu, Bo",12,S2,A',
    )
    assert (
        main(["marks", str(out), "--gradebook", str(write(tmp_path, {"e.csv": export.encode()}) / "e.csv")])
        == 0
    )
    assert [row["ID"] for row in rows(out / "gradebook.csv")] == ["16"]
    write(out, {"students.csv": b"student,id,group\nhoed,your id,\nleeann,,A\nwubo (12),,A"})
    assert main(["marks", str(out)]) == 0
    final = {name for name, row in grades(out).items() if row["status"] == "graded"}
    assert final == {"leeann (11)", "wubo (12)", "hoed (15)", "kimfay (16)"}


@pytest.mark.parametrize("set_up", [line("{!r}"), "me = {!r}\n" + line("me")])
def test_two_identities_in_one_folder_are_held(quiz, tmp_path, set_up):
    owners = {"monday/hw": "ann", "monday/hw (1)": "bo", "cyd/hw": "cyd", "cyd/hw (1)": "CYD"}
    files = {f"{name}.ipynb": work(quiz, set_up.format(who), who.lower()) for name, who in owners.items()}
    found = graded(quiz, tmp_path, files)
    assert (found["cyd"]["status"], found["cyd"]["score"]) == ("graded", "3")
    assert found["monday"]["double"] == "" and "another student's" in found["monday"]["notes"]


@pytest.mark.parametrize(
    ("first", "second", "count", "note"),
    [
        (("stats_2_20231_ann", "ann"), ("stats_2_20232_bo", "bo"), 2, "Possibly repeated"),
        (("ann_2_20231_hw", ""), ("bo_2_20231_hw", ""), 2, "Possibly repeated"),
        (("ucb", "ann"), ("ucb", "bo"), 2, "Possibly repeated"),
        (("stats_2_20231_ann", ""), ("stats_2_20232_bo", ""), 1, "Check that both are one student's"),
        (("leeann_2_901_hw", "bo"), ("leeann_2_950_hw", "alee@uni.edu"), 1, "which gave student='bo'"),
        (("leeann_2_901_hw", "alee"), ("leeann_2_950_better", "alee"), 1, ""),
    ],
)
def test_latecomers_are_never_merged_in_silence(quiz, tmp_path, first, second, count, note):
    def hand_in(name, who, double):
        shutil.rmtree(tmp_path / "in", ignore_errors=True)
        return graded(quiz, tmp_path, {f"{name}.ipynb": work(quiz, line(repr(who)), who, double)})

    hand_in(*first, DOUBLE)
    found = hand_in(*second, "double = abs")
    (row,) = [row for row in found.values() if row["double"] != "1"]
    assert len(found) == count and note in row["notes"] and (note or not row["notes"])
    assert hand_in(*first, DOUBLE).keys() == hand_in(*second, "double = abs").keys() == found.keys()


def test_a_class_that_does_not_use_them_is_not_nagged(quiz, tmp_path):
    files = {f"{name}.ipynb": work(quiz, line(None), "") for name in ["ann", "bob", "cyd"]}
    files["dee.ipynb"] = work(quiz, line("'keen'"), "keen")
    found = graded(quiz, tmp_path, files)
    assert {(row["status"], row["score"], row["notes"]) for row in found.values()} == {("graded", "3", "")}
    write(tmp_path / "out", {"rules.csv": b"setting,value\nOwn numbers,required"})
    assert main(["marks", str(tmp_path / "out")]) == 0
    assert {row["regret"] for row in grades(tmp_path / "out").values()} == {""}


def test_a_classmates_answer_fails_and_an_identity_that_cannot_be_read_is_held(quiz, tmp_path):
    files = {"ann.ipynb": work(quiz, line("'ann'"), "bob"), "bob.ipynb": work(quiz, line("input()"), "bob")}
    write(tmp_path / "out", {"rules.csv": b"setting,value\nown numbers,optional"})
    found = graded(quiz, tmp_path, files)
    assert (found["ann"]["regret"], found["bob"]["regret"]) == ("0", "")


def test_the_report_counts_every_parts_mistake_and_the_marking_page_sees_the_hold(quiz, tmp_path):
    files = {"ann.ipynb": work(quiz, line("'x1'"), "x1", "def double(x):\n    return x * x")}
    graded(quiz, tmp_path, files)
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert all(f'<td>{name}</td><td class="number">1<' in report for name in ["squares", "drops the sign"])
    assert len(MarkingSession(tmp_path / "out", "marker").to_mark("regret")) == 1


@pytest.mark.parametrize(
    ("identity", "doubt"), [("A.Lee@uni.edu", ""), ("bo", "nothing shows"), ("", "no student=")]
)
def test_gradescope_compares_it_with_whoever_handed_it_in(quiz, tmp_path, identity, doubt):
    costs = write(tmp_path, {"costs.csv": b"mistake,cost\nsquares,50%"}) / "costs.csv"
    words = ["--lesson", 21, "--checks", quiz, "--out", tmp_path / "a.zip", "--own-numbers", "--costs", costs]
    assert main(["gradescope", *map(str, words)]) == 0
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "source")
    users = json.dumps({"users": [{"name": "Ann Lee", "email": "a.lee@uni.edu"}]}).encode()
    handed_in = work(quiz, line(repr(identity)), identity.lower(), "def double(x):\n    return x * x")
    write(tmp_path, {"submission/a.ipynb": handed_in, "submission_metadata.json": users})
    regret, double = gradescope.results(tmp_path)["tests"]
    assert (regret["score"], double["score"]) == (2, 0.25)
    assert doubt in regret["output"] and ("in doubt" in regret["output"]) == bool(doubt)


@pytest.mark.parametrize(
    ("identity", "owners"),
    [
        ("ann.lee@uni.edu", "A"),
        ("alee3@uni.edu", "AB"),
        ("jose.nunez", "C"),
        ("núñez, josé", "C"),
        ("11", "A"),
        ("7", ""),
        ("020271234", "D"),
        ("s9@uni.edu", ""),
    ],
)
def test_whose_an_identity_is(identity, owners):
    rows = [("leeann (11)", "canvas:11"), ("leeal (12)", "canvas:12"), ("José Núñez (7)", "moodle:7")]
    names = dict(zip("ABCD", (download_names(*row) for row in [*rows, ("hw4_20271234", "")])))
    assert Roster(names, [identity]).owners(identity) == set(owners)
