"""Copies are pointed out and cost nothing, and answers that are merely natural are left alone."""

from bandit_tools.grading.autograde import SOLUTIONS
from tests.classes import PRIVATE, answers, grade, write

MODEL = (PRIVATE / "solutions/20_quiz.ipynb").read_bytes()
NATURAL = "def greedy(tally, rng):\n    return rng.choice(np.flatnonzero(tally.means == tally.means.max()))"
LONG = """\
def greedy(tally, rng):
    best, tied = None, []
    for arm in range(len(tally.means)):
        mean = float(tally.means[arm])
        if best is None or mean > best + 1e-12:
            best, tied = mean, [arm]
        elif abs(mean - best) <= 1e-12:
            tied.append(arm)
    assert len(tied) >= 1 and all(isinstance(arm, int) for arm in tied)
    while len(tied) > 1:
        tied.pop(int(rng.integers(0, len(tied))))
    try:
        return sorted(set(tied), reverse=True)[-1]
    except IndexError as error:
        raise ValueError("no arms") from error
"""
ESSAY = (
    "Say the finest machine pays badly on its opening pull. Greedy then prefers some rival, keeps feeding "
    "it coins, and so gathers no evidence that could rescue the reputation of the machine which it dropped."
)


def test_only_long_answers_that_are_nearly_the_same_are_flagged(tmp_path):
    disguised = (
        LONG.replace("tied", "top").replace("best", "most").replace("\n    while", "  # mine\n\n    while")
    )
    files = {
        "ann": answers(greedy=LONG),
        "bob": answers(greedy=disguised),
        "cyd": answers(written=ESSAY),
        "dee": answers(written=f"I think so. {ESSAY.replace('finest', 'best')}"),
        "eli": MODEL.replace(b"BEGIN SOLUTION", b"").replace(b"END SOLUTION", b""),
        "fay": answers(greedy=NATURAL),
        "gus": answers(greedy=NATURAL),
    }
    found = grade(write(tmp_path / "in", {f"{n}.ipynb": data for n, data in files.items()}), tmp_path / "out")
    assert {name: row["notes"] for name, row in found.items()} == {
        "ann": "Nearly the same as bob: greedy.",
        "bob": "Nearly the same as ann: greedy.",
        "cyd": "Nearly the same as dee: why_greedy_sticks.",
        "dee": "Nearly the same as cyd: why_greedy_sticks.",
        "eli": "Nearly the same as the solutions: why_greedy_sticks.",
        "fay": "",
        "gus": "",
    }
    assert {row["score"] for row in found.values()} == {"3"}
    assert not any("Nearly" in page.read_text(encoding="utf-8") for page in tmp_path.glob("out/feedback/*"))
    assert (
        SOLUTIONS in grade(write(tmp_path / "more", {"hal.ipynb": MODEL}), tmp_path / "out")["hal"]["notes"]
    )
