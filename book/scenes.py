"""Recorded scenes as the small files that assets/scenes.js loads."""

import base64
import gzip
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from bandit_lessons.widgets.scene import Scene, to_json

STEPS = 4096  # along an axis: finer than any screen shows
FAR = 2**22  # steps; whatever lies further off the chart is brought in to here
GAP = 2 * FAR  # stands for NaN, which lifts the pen
FILE_SIZE = 250_000  # bytes before compression, which leaves about a tenth


def _json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def packed(scenes: Iterable[Scene]) -> bytes:
    """One line, with a tab between scenes so that the page need read only the one that it shows.

    Each is JSON: the scene with each array's length in its place, and then all of its points.
    A point is a whole number of steps along its axis, less the point before it. That compresses well.
    """
    plain, arrays, axes = json.loads(to_json(scenes)), [], []
    for panel in (panel for scene in plain for panel in scene["axes"]):
        for axis in "xy":
            about = *panel["settings"][axis + "lim"], panel["settings"].get(axis + "scale") == "log"
            for mark in panel["marks"]:
                arrays.append(base64.b64decode(mark[axis]))
                mark[axis] = len(arrays[-1]) // 4
                axes.append(about)
    lengths = [len(array) // 4 for array in arrays]
    low, high, is_log = np.repeat(np.reshape(axes, (-1, 3)), lengths, axis=0).T
    units = np.array([np.frombuffer(b"".join(arrays), "<f4"), low, high])
    units[:, is_log > 0] = np.log10(np.maximum(units[:, is_log > 0], 1e-300))
    steps = np.clip(STEPS * (units[0] - units[1]) / (units[2] - units[1]), -FAR, FAR)
    marks = ([mark for panel in scene["axes"] for mark in panel["marks"]] for scene in plain)
    ends = np.cumsum([sum(mark["x"] + mark["y"] for mark in own) for own in marks])
    points = np.split(np.nan_to_num(steps, nan=GAP).round().astype(int), ends[:-1])
    return b"\t".join(_json([scene, np.diff(own, prepend=0).tolist()]) for scene, own in zip(plain, points))


def files(about: dict[str, Any], states: list[bytes]) -> list[bytes]:
    """Scripts, since a page that is opened from the disk may load nothing else.

    The first holds the first state and `about`, which gains the number of the state that starts each file.
    """
    starts, size = [0], FILE_SIZE
    for number, state in enumerate(states[1:], 1):
        if size + len(state) > FILE_SIZE:
            starts.append(number)
            size = 0
        size += len(state)
    groups = [states[start:end] for start, end in zip(starts, [*starts[1:], None])]
    groups[0].append(_json(about | {"starts": starts, "steps": STEPS, "gap": GAP}))
    zipped = [gzip.compress(b"\n".join(group), 6, mtime=0) for group in groups]
    return [b'recorded("%s");\n' % base64.b64encode(content) for content in zipped]
