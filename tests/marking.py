"""A graded class that is made up on the spot, with no sandbox, and a marker at work on it."""

import threading
from contextlib import contextmanager

from bandit_lessons.checks.feedback import Verdict
from bandit_tools.grading import folder
from bandit_tools.grading.folder import Folder
from bandit_tools.grading.questions import find_solutions, questions
from bandit_tools.grading.records import Record, Writing
from bandit_tools.grading.results import marks
from bandit_tools.marking_page.api import Api
from bandit_tools.marking_page.server import Server
from bandit_tools.marking_page.session import MarkingSession, key_of

PROOF, CODE, TRAP = "gap_free_bound", "ucb_indices", "shortcut_trap"
RUBRIC = [(1, "Splits the arms."), (1, "Bounds the small gaps."), (1, "Bounds the rest."), (1, "Balances.")]
EXERCISES = [
    {"name": CODE, "title": "A scale for each arm", "points": 2, "rubric": []},
    {"name": TRAP, "title": "A trap", "points": 2, "rubric": []},
    {"name": PROOF, "title": "A bound for every gap", "points": 4, "rubric": RUBRIC},
]


def record(student, proof="Split at $g$, so $R_T < Tg$.", score=2, **more):
    verdict = Verdict("correct" if score == 2 else "wrong", score, 2, "One part.\n\nAnother part.")
    code = dict.fromkeys([CODE, TRAP], "def ucb_indices(pulls):\n\n    return pulls < 1  # $5 or $6")
    verdicts = dict.fromkeys(code, verdict)
    return Record(student, verdicts=verdicts, written={PROOF: Writing(proof)}, code=code, **more)


def graded(path, records, private=False):
    """Write these records as `grade` would. A name stands for an ordinary record."""
    about = {"format": folder.FORMAT, "lesson": 4, "private": private, "exercises": EXERCISES}
    about["questions"] = questions(find_solutions(4), dict.fromkeys([CODE, TRAP, PROOF]))
    out = Folder(path)
    with out.locked(), out.drafts() as drafts:
        folder.save_json(drafts / folder.SET, about)
        for each in records:
            each = record(each) if isinstance(each, str) else each
            folder.save_record(drafts / folder.record_name(each.student), each)
        out.commit(drafts)
    marks(path)
    return path


class Marker:
    """Asks what the page would."""

    def __init__(self, path, name="ann", share=(1, 1)):
        self.api, self.now = Api(MarkingSession(path, name, share)), {}

    def ask(self, action, **request):
        self.now |= self.api.answer(action, self.now | request)
        return self.now

    def look(self, student, exercise=PROOF, **more):
        return self.ask("show", key=key_of(student), exercise=exercise, **more)

    def give(self, student, mark, *comments, **more):
        self.look(student)
        return self.ask("save", mark=mark, comments=list(comments), **more)


@contextmanager
def serving(path, name="ann", **options):
    with Server(Api(MarkingSession(path, name)), **options) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
