"""Reading a notebook, without running it."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_lessons.checks.layout import TEXT_STUB
from bandit_tools.grading.notebook import Notebook
from bandit_tools.grading.program import needed, statements
from bandit_tools.grading.uploads import list_files
from tests.classes import LABEL, QUIZ, SET_UP, notebook, quiz, text, write


def test_only_what_an_answer_depends_on_is_run():
    cell = """
import numpy as np
import matplotlib.pyplot as plt
BONUS = 2
rng = np.random.default_rng(0)
table = {}
table[0] = 1
@batched
def policy(tally, rng): return table[0] + BONUS
plt.plot(rng.random(BONUS))
"""
    sources = [statement.source for statement in needed(statements(cell), ["policy"])]
    assert sources == ["BONUS = 2", "table = {}", "table[0] = 1", cell[cell.index("@") : cell.index("\nplt")]]


STEPS = [
    "X = [1]",
    "X = Y",
    "X = [Y]",
    "X = 2",
    "X[0] = 3",
    "X += [4]",
    "X.append(5)",
    "X[0].append(6)",
    "del X",
    "def f(): X.append(7)",
    "def f():\n    global X\n    X = [8]",
    "def f(x=X): x.append(9)",
    "f()",
    "X = f",
    "X()",
    "for Y in X: Y.append(10)",
    "def d(g): X.append(11)",
    "@d\ndef g(): pass",
    "exec('X = [12]')",
    "class C: held = X",
    "C.held.append(13)",
    "[(X := [14]) for _ in 'a']",
    "X, Y = [15], [16]",
]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.permutations("abc")), min_size=4, max_size=12))
def test_leaving_statements_out_never_changes_an_answer(steps):
    def answer(program):
        namespace = {}
        for statement in program:
            with suppress(Exception):
                exec(statement.source, namespace)
        return re.sub("0x\\w+", "", repr(namespace.get("a")))

    cells = ["a = [[]]; b = [[]]", *(step.replace("X", x).replace("Y", y) for step, (x, y, _) in steps)]
    program = statements("\n".join(cells))
    assert answer(needed(program, ["a"])) == answer(program)


@given(st.text(alphabet="x=%!?()\"'\\\n\r\x0c\0 :;é", max_size=30))
def test_any_cell_can_be_read(cell):
    assert all(statement.source or statement.error for statement in statements(cell))


@pytest.mark.parametrize(
    ("cells", "says", "remark"),
    [
        ([text(LABEL + TEXT_STUB)], "", ""),
        ([text(LABEL + "One."), text("Two."), 'check.hint("greedy")'], "One.\n\nTwo.", ""),
        ([text(LABEL + TEXT_STUB), "x = 1", text("## Your progress"), text("No.")], "~~~~\nx = 1\n~~~~", ""),
        ([text("## Exercise 3. Why greedy sticks"), text("Mine.")], "Mine.", "label is missing"),
        ([], "", "label is missing"),
    ],
)
def test_written_answers_are_found(tmp_path, cells, says, remark):
    (file,) = list_files(write(tmp_path, {"ann.ipynb": notebook(SET_UP, *cells)}))
    found = Notebook(file, 20, QUIZ, quiz().supplied).written(QUIZ["why_greedy_sticks"])
    assert found.text.endswith(says) and bool(found.text) == bool(says)
    assert remark in found.remark and bool(found.remark) == bool(remark)
