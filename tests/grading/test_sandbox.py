"""What a submission can reach, tried on this test's own files and a loopback port."""

import socket
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from bandit_lessons.checks import Answer, exercise
from bandit_lessons.checks.exercise import GRADER_SEED, NOTEBOOK_SEED
from bandit_tools.cli import main
from bandit_tools.grading import autograde, bubblewrap, container
from bandit_tools.grading.isolation import choose, unenforced
from bandit_tools.grading.sandbox import Limits, Sandbox
from tests.classes import ENGINE, PRIVATE, ROOT, answers, need_sandbox, quiz_command, rows, submissions, write

PACKAGE = Path(container.HOME, "bandit_lessons") if ENGINE else bubblewrap.PACKAGE


@pytest.fixture(scope="module")
def limits():
    if ENGINE:
        return choose(Limits(patience=1, image="".join(ENGINE[1:])), ENGINE[0])[0]
    need_sandbox()
    return Limits(patience=1)


@pytest.fixture(scope="module")
def sandbox(limits):
    with pytest.MonkeyPatch.context() as patch, Sandbox(limits) as sandbox:
        patch.setenv("MARKING_NOTES", "for the instructor")
        sandbox.session([])
        yield sandbox


def error_of(sandbox, source, seconds=20):
    session = sandbox.session([])
    session.allow(seconds)
    return session.ask(f"import os, socket, time\n{source}").get("error")


def test_sees_no_file_of_the_instructor_or_the_course(sandbox, tmp_path):
    (tmp_path / "classmate.ipynb").write_bytes(answers())
    hidden = [tmp_path, ROOT / "solutions", ROOT / "tests", PRIVATE, ROOT / "checks"]
    for path in [*hidden, PACKAGE / "course/checks", PACKAGE / "course/solutions"]:
        assert error_of(sandbox, f"os.stat({str(path)!r})") == "FileNotFoundError", path
    assert error_of(sandbox, f"os.stat({str(PACKAGE / 'policies.py')!r})") is None


def test_sees_no_variable_or_process_of_the_instructor(sandbox):
    assert error_of(sandbox, "os.environ['MARKING_NOTES']") == "KeyError"
    assert error_of(sandbox, "assert sum(map(str.isdigit, os.listdir('/proc'))) == 3") is None


def test_has_no_network(sandbox):
    with closing(socket.create_server(("127.0.0.1", 0))) as server:
        socket.create_connection(server.getsockname()).close()
        assert (
            error_of(sandbox, f"socket.create_connection({server.getsockname()})") == "ConnectionRefusedError"
        )


def test_writes_only_to_its_own_scratch_space(sandbox, limits):
    for folder in [PACKAGE, PACKAGE / "checks", sys.prefix, "/dev"]:
        assert error_of(sandbox, f"assert not os.access({str(folder)!r}, os.W_OK)") is None
    assert error_of(sandbox, "open('mine.txt', 'w').write('hello')") is None
    with Sandbox(limits) as classmates:
        assert error_of(classmates, "open('mine.txt')") == "FileNotFoundError"


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("bytes(3 * 2**30)", "MemoryError"),
        ("open('big', 'wb').truncate(2**27)", "OSError"),
        ("for _ in range(40):\n    os.fork() or time.sleep(30) or os._exit(0)", "BlockingIOError"),
    ],
)
def test_has_limits(sandbox, source, error):
    assert error_of(sandbox, source) == error


def test_every_limit_is_found_to_hold(limits):
    assert unenforced(limits) == []


def test_waiting_is_not_cpu_time_but_has_its_own_limit(sandbox):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sandbox, "limits", replace(sandbox.limits, patience=30))
        assert error_of(sandbox, "time.sleep(0.3)", seconds=0.1) is None
    assert error_of(sandbox, "time.sleep(1000)", seconds=0.01) == "OutOfTime"


def test_the_grader_uses_other_inputs_than_the_notebook(tmp_path):
    need_sandbox()
    drawn = []

    @exercise("Echo", points=1, hints=[])
    def regret_of_turns(answer: Answer, rng):
        drawn.append(rng.random())

    assignment = autograde.Assignment(20, PRIVATE / "checks")
    assignment.exercises = assignment.visible = {"regret_of_turns": regret_of_turns}
    assignment.hidden = {}
    autograde.mark(submissions(write(tmp_path, {"ann.ipynb": answers()}))[0], assignment)
    for seed in [NOTEBOOK_SEED, GRADER_SEED]:
        regret_of_turns.mark(None, seed)
    assert drawn[0] == drawn[2] != drawn[1]


def test_without_a_sandbox_it_refuses_unless_told(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(bubblewrap.shutil, "which", lambda *_, **__: None)
    command = quiz_command(write(tmp_path / "class", {"ann.ipynb": answers()}), tmp_path / "out")
    assert main(command) == 1 and not (tmp_path / "out").exists()
    message = capsys.readouterr().err
    assert all(choice in message for choice in ["bubblewrap", "gradescope", "--no-sandbox"])
    assert main([*command, "--no-sandbox"]) == 0
    assert rows(tmp_path / "out/grades.csv")[0]["score"] == "3"
    assert "no limit could be set here on" in capsys.readouterr().out
