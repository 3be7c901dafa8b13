"""What a learner's checks have found, kept beside their notebooks so that it outlasts a restart."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .._engine.tables import Table

FOLDER = ".ipynb_checkpoints"  # which Jupyter hides, and the grader passes over


@dataclass
class Entry:
    points: float
    headline: str = ""  # of its last check
    score: float = 0
    mistakes: list[str] = field(default_factory=list)  # every named one so far, with its lesson


def read(record: Path | None) -> dict[str, Entry]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return (
            {name: Entry(**entry) for name, entry in json.loads(record.read_text()).items()} if record else {}
        )
    return {}


def write(record: Path, entries: dict[str, Entry]) -> None:
    with suppress(OSError):  # the folder may be read-only
        record.parent.mkdir(exist_ok=True)
        record.write_text(json.dumps({name: asdict(entry) for name, entry in entries.items()}))


def progress(folder: str | Path = ".") -> Table:
    """How each set in a copy of the course stands, with the mistakes that are worth a second look.

    >>> progress()["set"]
    []
    """
    sets = (
        Path(folder, "exercises") if Path(folder, "exercises").is_dir() else Path(folder, "..", "exercises")
    )
    columns: dict[str, list[str]] = {
        "set": [],
        "exercises right": [],
        "points": [],
        "mistakes to revisit": [],
    }
    for notebook in sorted(sets.glob("[0-9]*.ipynb")):
        number, _, topic = notebook.stem.partition("_")
        records = sorted(sets.glob(f"{FOLDER}/progress-{number.lstrip('0') or 0}-*.json"), key=_written)
        entries = read(records[-1]).values() if records else []
        right = sum(entry.score == entry.points for entry in entries)
        points = f"{sum(entry.score for entry in entries):g} of {sum(entry.points for entry in entries):g}"
        mistakes = dict.fromkeys(mistake for entry in entries for mistake in entry.mistakes)
        row = (
            [f"{right} of {len(entries)}", points, "; ".join(mistakes)]
            if entries
            else ["not started", "", ""]
        )
        for column, text in zip(columns.values(), [f"{number} {topic.replace('_', ' ')}", *row]):
            column.append(text)
    return Table(columns, "Written answers count once you have marked them yourself.")


def _written(record: Path) -> float:
    return record.stat().st_mtime
