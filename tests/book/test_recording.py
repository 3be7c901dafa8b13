"""What is recorded of explorers and figures, short of a browser."""

import base64
import gzip
import io
import itertools
import json
import math

import ipywidgets
import nbformat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

from bandit_lessons.widgets import Again, Presses, Scene, choice, explore, number_box, slider, steps
from book import grids, instructions, narrow, recording, scenes, tools
from book.course import Course


def says(_, **values):
    return repr(sorted(values.items()))


def captions(lines):
    return [json.loads(line)[0]["caption"] for line in lines]


def record(seconds=60, size=1e9, draw=says, **arguments):
    explorer = explore(draw, alt="Words.", **arguments)
    about, lines = grids.record(explorer, seconds, size)
    return explorer, about, lines


def stops(about):
    return [control["stops"] for control in about["controls"]]


def test_a_small_grid_is_whole_and_each_scene_is_of_the_settings_on_show():
    controls = {"a": slider("a", 0, 0.3, 0.1, 0.1), "b": steps("b", [10, 1000], 1000), "c": choice("c", "xy")}
    _, about, lines = record(**controls)
    assert stops(about) == [["0", "0.1", "0.2", "0.3"], ["10", "1,000"], ["x", "y"]] and len(lines) == 16
    assert about["states"][0] == [1, 1, 0]
    for state, caption in zip(about["states"], captions(lines)):
        a, b, c = (own[stop] for own, stop in zip(stops(about), state))
        assert caption == says(None, a=float(a), b=int(b.replace(",", "")), c=c)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(st.fixed_dictionaries({}, optional=dict.fromkeys("ab", st.integers(0, 999))), max_size=3))
def test_with_no_budget_a_grid_still_holds_the_suggestions_and_the_ends(suggestions):
    controls = {name: slider(name, 0, 999, 500) for name in "ab"}
    explorer, about, lines = record(seconds=0, suggestions=suggestions, **controls)
    assert len(lines) == math.prod(map(len, stops(about))) <= 36
    assert all((own[0], own[-1]) == ("0", "999") for own in stops(about))
    for suggestion, state in zip(suggestions, about["suggestions"], strict=True):
        assert captions(lines)[state] == explorer.scenes_at(**suggestion)[0].caption


def test_a_large_grid_stops_near_its_size():
    def noise(ax, a, b):
        ax.plot(range(999), np.random.default_rng([a, b]).random(999))

    _, about, lines = record(size=300_000, draw=noise, a=slider("a", 0, 999, 4), b=slider("b", 0, 999, 2))
    assert 200_000 < sum(map(len, scenes.files(about, lines))) < 350_000
    assert len(lines) == math.prod(map(len, stops(about)))


def test_where_no_grid_is_affordable_each_control_still_moves_alone(monkeypatch):
    monkeypatch.setattr(grids, "SECONDS_FOR_A_FIRST_GRID", 0)
    controls = {name: slider(name, 0, 9, 5) for name in "abcd"} | {"seed": Again("Again")}

    def reveal(_=None):
        controls["d"].layout.visibility = None if controls["a"].value > 7 else "hidden"

    controls["a"].observe(reveal, "value")
    reveal()
    _, about, lines = record(seconds=0, suggestions=[{"b": 7, "seed": 3}], **controls)
    assert len(lines) < 20 and says(None, a=5, b=7, c=5, d=5, seed=2) in captions(lines)
    on_show = [state for state in about["states"] if 3 not in about["controls"][0]["hides"][state[0]]]
    for control, states in enumerate([about["states"]] * 3 + [on_show, about["states"]]):
        differences = (
            np.flatnonzero(np.subtract(*pair)).tolist() for pair in itertools.combinations(states, 2)
        )
        assert [control] in differences


def test_a_box_offers_round_numbers_and_those_of_the_text():
    _, about, _ = record(rate=number_box("rate", 0.5, 1e9, 2), suggestions=[{"rate": 4.5}])
    assert stops(about) == [["0.5", "1", "2", "4.5", "10", "20"]]


def test_other_ipywidgets_are_recorded_too():
    _, about, lines = record(
        on=ipywidgets.Checkbox(), kind=ipywidgets.RadioButtons(options=[("one", 1), ("two", 2)])
    )
    assert stops(about) == [["no", "yes"], ["one", "two"]] and says(None, on=True, kind=2) in captions(lines)


def test_a_setting_that_the_lesson_refuses_is_left_out_unless_it_is_suggested():
    def draw(_, n):
        return str(1 / n)

    assert stops(record(draw=draw, n=slider("n", 0, 2, 1))[1]) == [["1", "2"]]
    with pytest.raises(ZeroDivisionError):
        record(draw=draw, n=slider("n", 0, 2, 1), suggestions=[{"n": 0}])


@pytest.mark.parametrize(
    ("shows", "states"),
    [(sum, 28), (lambda presses: presses[:1] if len(presses) > 3 else "", 127)],
    ids=["order does not matter", "order matters only later"],
)
def test_every_sequence_of_presses_leads_to_its_own_picture(shows, states):
    _, about, lines = record(draw=lambda _, presses: str(shows(presses)), presses=Presses("ab", [1], most=6))
    assert len(lines) == states
    shown = dict(zip((stop for (stop,) in about["states"]), captions(lines)))
    for presses in itertools.product([0, 1], repeat=6):
        stop = 0
        for count, button in enumerate(presses, 1):
            stop = about["controls"][0]["next"][stop][button]
            assert shown[stop] == str(shows(presses[:count]))


def test_presses_that_change_nothing_never_use_up_a_recording():
    _, about, lines = record(draw=lambda _, presses: str(sorted(set(presses))), presses=Presses("abc"))
    assert len(lines) == 8 and None not in itertools.chain(*about["controls"][0]["next"])


def test_a_picture_that_hides_the_number_of_presses_is_not_taken_for_the_whole_state():
    _, about, lines = record(draw=lambda _, presses: str(len(presses) > 2), presses=Presses("ab"))
    shown = dict(zip((stop for (stop,) in about["states"]), captions(lines)))
    assert list(shown.values()) == ["False"] * 3 + ["True"] * 3


@given(
    st.lists(st.floats(2**-10, 2**20, width=32), min_size=2, unique=True), st.sampled_from(["linear", "log"])
)
def test_packing_moves_no_point_visibly(values, scale):
    scene = Scene()
    scene.axes[0].plot(0, [*values, np.nan])
    scene.axes[0].set(yscale=scale)
    (script,) = scenes.files({}, [scenes.packed([scene])])
    _, differences = json.loads(gzip.decompress(base64.b64decode(script.split(b'"')[1])).splitlines()[0])
    *ys, gap = np.cumsum(differences)[len(values) + 1 :]
    unit = np.log10 if scale == "log" else np.asarray
    low, high = unit(scene.axes[0].limits("y"))
    assert gap == scenes.GAP
    assert np.divide(ys, scenes.STEPS) == pytest.approx((unit(values) - low) / (high - low), abs=2e-4)


def test_a_figure_for_a_phone_has_its_panels_stacked_and_its_words_whole():
    figure = Figure(figsize=(7.2, 3), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    left.plot([0, 1], label="a line")
    left.legend()
    left.set(ylabel="regret", title="A title that is far too long for the screen of any phone")
    assert Image.open(io.BytesIO(narrow.png(figure))).width == 760
    assert right.get_position().y1 < left.get_position().y0 and right.get_ylabel() == "regret"
    assert " ".join(left.get_title().split()).endswith("screen of any phone") and "\n" in left.get_title()


def test_a_figure_whose_words_would_collide_keeps_its_layout():
    figure = Figure(figsize=(12, 3), layout="constrained")
    figure.subplots().bar([f"category{number}" for number in range(10)], 1)
    assert narrow.png(figure) == b""


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Run the next cell, and press a button.", "Press a button."),
        ("Before you run the next cell, guess.", "Before you read on, guess."),
        (
            "Now edit `policy` and run both cells again.\n\nMore.",
            "Now edit `policy` and run both cells again.\n\nNOTE\n\nMore.",
        ),
        ("Play. (In a notebook, run the cell first.)", "Play. (In a notebook, run the cell first.)"),
        ("- Run its cell.\n\n- Wait.", "- Run its cell.\n\n- Wait.\n\nNOTE"),
        ("Press **Another run**, and change the scale.", "Press **Another run**, and change the scale."),
    ],
)
def test_a_page_asks_only_for_what_can_be_done_on_it(written, shown):
    assert instructions.for_reading(written, "NOTE") == shown


def test_folded_code_does_not_ask_to_be_run():
    code = "# Routine code. Run it like any other cell.\nx = 1  # Run it twice"
    assert instructions.code_for_reading(code) == "# Routine code.\nx = 1  # Run it twice"


def test_a_lesson_is_run_again_only_if_its_code_changes_and_a_failure_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Image.new("RGB", (9, 9)).save(png := io.BytesIO(), "png")
    data = {"image/png": base64.b64encode(png.getvalue()).decode()}
    still = nbformat.v4.new_output("display_data", data, metadata={"explorer": "controls"})

    def recorded(title, suggested):
        code = (
            "from bandit_lessons.widgets import explore, slider\n"
            f"explore(lambda _, n: str(1 / n), alt='', n=slider('n', 0, 2, 1), suggestions=[{suggested}])"
        )
        cells = [nbformat.v4.new_markdown_cell(title), nbformat.v4.new_code_cell(code, outputs=[still])]
        tools.write(tmp_path / "notebooks/01_a.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)))
        recording.record(lesson := Course(tmp_path).lessons[0], tmp_path)
        return lesson.figures[0].scenes

    assert recorded("# One", {"n": 2}) == recorded("# Another", {"n": 2}) != []
    assert capsys.readouterr().out.count("Recording") == 1
    with pytest.raises(ValueError, match=r"01_a\.ipynb stopped with ZeroDivisionError"):
        recorded("# One", {"n": 0})
