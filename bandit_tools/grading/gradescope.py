"""Build a Gradescope autograder and, as `python -m`, be the program that it runs."""

from __future__ import annotations

import hashlib
import json
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from bandit_lessons.checks.feedback import Verdict
from bandit_lessons.checks.sets import checks_file

from ..files import replacing
from . import folder
from .autograde import Assignment
from .batch import mark_all, result
from .bundle import package_files, requirements
from .costs import Costs
from .hidden import hidden_file, hidden_summary
from .isolation import unenforced
from .likeness import Likeness
from .records import Record
from .roster import Roster, doubt
from .sandbox import Limits, why_no_sandbox
from .scores import hold_reason
from .submissions import Submission
from .uploads import list_files

TIME_SHARE = 0.85  # of Gradescope's timeout, past which it gives 0 for everything. Starting up takes some too

SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
apt-get update
apt-get install -y python3-venv
python3 -m venv /opt/uv
/opt/uv/bin/pip install uv
mkdir -p /opt/python  # uv leaves it empty if the image has this Python already
UV_PYTHON_INSTALL_DIR=/opt/python /opt/uv/bin/uv venv --python {python} environment
/opt/uv/bin/uv pip install --python environment --compile-bytecode -r requirements.txt
# Students' code runs as another user, who may read the package but none of the judges.
chmod -R a+rX . /opt/python
chmod -R go-rwx private
"""
RUN = """\
#!/usr/bin/env bash
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
cd "$root/source"
exec environment/bin/python -m {module} "$root"
"""


def _seal(archive: zipfile.ZipFile) -> bytes:
    """The zip's comment, which no longer fits once anything in it is changed."""
    members = repr([(member.filename, member.CRC) for member in archive.infolist()])
    return f"bandit-lessons autograder {hashlib.sha256(members.encode()).hexdigest()}".encode()


def _require_replaceable(target: Path) -> None:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(target) as archive:
        if archive.comment == _seal(archive):
            return
    if target.exists():
        raise ValueError(
            f"{target} was not written by this command, or has been changed: choose another --out."
        )


def build(
    assignment: Assignment,
    target: Path,
    minutes: float = 10,
    costs: Path | None = None,
    own_numbers: bool = False,
) -> None:
    """Write a zip that holds this very package, so that Gradescope marks as `grade` does."""
    _require_replaceable(target)
    limits = {
        "seconds": assignment.limits.seconds,
        "megabytes": assignment.limits.megabytes,
        "total_seconds": TIME_SHARE * 60 * minutes,
    }
    settings: dict[str, Any] = {"lesson": assignment.lesson, "seed": assignment.seed, "limits": limits}
    settings |= {"solutions": assignment.solutions, "own_numbers": own_numbers}
    files = {
        "setup.sh": SETUP.format(python="{}.{}".format(*sys.version_info)).encode(),
        "run_autograder": RUN.format(module=f"{__package__}.gradescope").encode(),
        "requirements.txt": "".join(f"{line}\n" for line in requirements()).encode(),
        "private/settings.json": json.dumps(settings).encode(),
        "private/supplied.json": assignment.supplied.as_json().encode(),
    }
    judges = checks_file(assignment.lesson, assignment.checks)
    files[f"private/checks/{judges.name}"] = judges.read_bytes()
    if assignment.hidden:
        hidden = hidden_file(assignment.lesson, assignment.checks)
        files[f"private/hidden/{judges.name}"] = hidden.read_bytes()
    if costs:
        Costs(costs, list(assignment.exercises))  # so that a fault shows here
        files[f"private/{folder.COSTS}"] = costs.read_bytes()
    files |= package_files()
    with replacing(target) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name_in_zip, content in files.items():
            member = zipfile.ZipInfo(name_in_zip)
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
        archive.comment = _seal(archive)


def results(root: Path) -> dict[str, Any]:
    private = root / "source" / "private"
    settings = folder.read_json(private / "settings.json")
    # Gradescope gives each submission a container of its own, in which bubblewrap may not be allowed.
    limits = Limits(**settings["limits"], isolation="another user" if why_no_sandbox() else "bubblewrap")
    print(*unenforced(limits))  # only staff see what is printed
    assignment = Assignment(settings["lesson"], private / "checks", settings["seed"], limits)
    assignment.supplied.add_json((private / "supplied.json").read_text())
    files = [file for file in list_files(root / "submission") if not file.name.endswith("/")]
    with tempfile.TemporaryDirectory() as scratch:
        mark_all([Submission("you", files=files)], assignment, Path(scratch), 1)
        record = folder.read_record(result(Path(scratch), 0))
    if record.reason:  # Gradescope has no way to leave a score empty
        return {"score": 0, "output": f"Not graded. {record.reason} Please submit your notebook again."}
    written = {name: not exercise.judge for name, exercise in assignment.exercises.items()}
    (likeness := Likeness(written, settings["solutions"], 1)).add(record.student, record.sketches)
    print(*likeness.remarks(1))
    costs = Costs(private / folder.COSTS, list(assignment.exercises))
    whose = _whose(record, root / "submission_metadata.json", settings["own_numbers"])
    tests = list(_tests(record, assignment, costs, whose))
    output = " ".join([f"Graded {record.file}.", *record.notes])
    return {"tests": tests, "output": output, "stdout_visibility": "hidden"}


def _whose(record: Record, metadata: Path, required: bool) -> str:
    """Why the notebook's numbers may not be those of anyone who handed it in."""
    users = folder.read_json(metadata).get("users", []) if metadata.exists() else []
    names = [str(user[key]) for user in users for key in ["name", "email", "sid"] if user.get(key)]
    owners = Roster({record.student: names}, [record.identity]).owners(record.identity)
    return doubt(record.identity, {record.student}, owners, set(), required or bool(record.identity))


def _tests(record: Record, assignment: Assignment, costs: Costs, whose: str) -> Iterator[dict[str, Any]]:
    def test(name: str, verdict: Verdict, output: str, visibility: str) -> dict[str, Any]:
        scores = {"score": verdict.score, "max_score": verdict.points}
        return {"name": name, **scores, "output": output, "output_format": "text", "visibility": visibility}

    for number, (name, exercise) in enumerate(assignment.exercises.items(), 1):
        title = f"{number}. {exercise.title}"
        if name in record.verdicts:
            verdict = costs.apply(name, record.verdicts[name])
            output = f"{verdict.headline}. {verdict.message}".strip()
            if why := whose * bool(exercise.numbers) or hold_reason(record, name):
                output += (
                    f"\n\nThis mark is in doubt: {why}. Mend that and submit again, or ask for a regrade."
                )
            yield test(title, verdict, output, "visible")
        if name in record.hidden:
            verdict = costs.apply(name, record.hidden[name])
            print(f"{title}, hidden check: {verdict.headline}. {verdict.message}")
            yield test(f"{title} (hidden check)", verdict, hidden_summary(verdict), "after_published")


if __name__ == "__main__":
    folder.save_json(Path(sys.argv[1], "results", "results.json"), results(Path(sys.argv[1])))
