"""Partial credit in the course's own sets: a slip costs a little, and no work earns nothing."""

import re
import runpy
from collections import defaultdict
from pathlib import Path

import nbformat
import pytest

from bandit_lessons.checks import Mistake, probes
from bandit_lessons.checks.common import FIRST_TIE
from bandit_lessons.checks.exercise import GRADER_SEED
from bandit_lessons.checks.sets import checks_file, load
from tests.checking import SEEDS, mark

HERE = Path(__file__).parent
SOLUTIONS = {int(path.name[:2]): path for path in sorted(HERE.parents[1].glob("solutions/*.ipynb"))}
JUDGED = [(lesson, found) for lesson in SOLUTIONS for found in load(lesson).values() if found.judge]
CONSTANTS = [
    "0",
    "1",
    "2",
    "0.5",
    "100",
    "-1",
    "[0, 0]",
    "[0.5, 0.5]",
    "[1, 0, 0]",
    "[0, 1, 2]",
    "np.ones((2, 2))",
]
LUCKY = ("repeat_visitors", "2", "")  # with the usual numbers, that is its first answer
# Whatever is asked of it, and of its methods, gives the same value.
STUBBORN = """
class Stubborn:
    def __init__(self, *arguments): pass
    def __getattr__(self, name):
        if name not in "choose observe record average update parameters indices".split():
            raise AttributeError(name)
        return lambda *arguments: {0}
"""


def guesses(judged):
    asked = []
    judged.mark(lambda request: asked.append(request.probe) or {"missing": True})
    if probes.itself in asked:
        return CONSTANTS
    if judged.answers[0][0].isupper():
        return [f"Stubborn\n{STUBBORN.format(value)}" for value in CONSTANTS]
    functions = [f"lambda *given: {value}" for value in [*CONSTANTS, "given[0]", "np.zeros(len(given[0]))"]]
    policies = [f"lambda tally, rng: {arm}" for arm in ["0", "1", "rng.integers(tally.arms)"]]
    return [*functions, policies[-1], *(f"lambda *given: {policy}" for policy in policies)]


@pytest.mark.parametrize("case", JUDGED, ids=lambda case: f"{case[0]:02}_{case[1].name}")
def test_a_blank_a_guess_or_a_constant_function_earns_nothing(case):
    _, judged = case
    assert mark(judged, "").score == 0
    for guess in guesses(judged)[: 2 if judged.slow else None]:
        value, _, definitions = guess.partition("\n")
        source = f"{definitions}\n{' = '.join(judged.answers)} = {value}"
        for student in ["", "s1"] if judged.numbers else [""]:
            verdict = mark(judged, source, GRADER_SEED, student)
            assert verdict.score == 0 or (judged.name, value, student) == LUCKY, (source, verdict)


def faulty_code():
    """The code that each debugging exercise shows, under the name that its answer must have."""
    for lesson, path in SOLUTIONS.items():
        text = "\n\f".join(cell.source for cell in nbformat.read(path, 4).cells)
        for judged, statement in zip(load(lesson).values(), text.split("## Exercise ")[1:]):
            shown = re.search(
                r"```python\n(.*?)```|\f([^\f]*(?:def faulty|class Faulty)[^\f]*?)\n\n\n(?!class)",
                statement,
                re.S,
            )
            if judged.judge and shown:
                source = shown[1] or shown[2]
                defined = re.search(r"(?m)^(?:def|class) (\w+)", source)[1]
                yield pytest.param(judged, f"{source}\n{judged.answers[0]} = {defined}", id=judged.name)


@pytest.mark.parametrize(("judged", "source"), list(faulty_code()))
def test_handing_back_the_faulty_code_earns_nothing(judged, source):
    solvers = "from scipy import stats\nfrom scipy.optimize import linear_sum_assignment\n"
    for seed in SEEDS:
        verdict = mark(judged, solvers + source, seed)
        assert (verdict.status, verdict.score) == ("wrong", 0) and "NameError" not in verdict.message, verdict


def test_a_mistake_has_one_cost_in_every_set():
    costs = defaultdict(set)
    for lesson in SOLUTIONS:
        for found in runpy.run_path(checks_file(lesson)).values():
            if isinstance(found, Mistake):
                costs[found.name].add(found.cost)
    assert len(costs) > 100 and not {name: found for name, found in costs.items() if len(found) > 1}


def test_a_slip_in_breaking_ties_costs_a_fraction_of_the_exercise():
    slips = [
        (load(lesson)[name], source)
        for lesson in SOLUTIONS
        for name, source, says in runpy.run_path(HERE / "answers" / f"set{lesson:02}.py")["WRONG"]
        if says in ("first arm", "ties")
    ]
    assert len(slips) >= 5
    for judged, source in slips:
        verdict = mark(judged, source)
        assert verdict.mistake == FIRST_TIE.name and 3 / 4 <= verdict.score / judged.points < 1, verdict
        assert verdict.at({FIRST_TIE.name: 0}).score == judged.points
