"""The marking page in Chromium, and the server behind it."""

import http.client
import importlib.util
import io
import json
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from matplotlib.figure import Figure

from bandit_tools.cli import main
from bandit_tools.grading.records import Extra, Writing
from bandit_tools.marking_page.session import key_of
from tests.classes import grades, rows, write
from tests.lab import chromium
from tests.marking import CODE, PROOF, TRAP, Marker, graded, record, serving
from tests.needs import need

NAMES = sorted(["cy", "di", "ed", "fay", "gus", "hal", "ida", "jo"], key=key_of)  # in the order of marking
PDF, TEXT = "files/0123456789abcdef.pdf", "files/0123456789abcdef.txt"
MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'> [a](javascript:ran=1)"


@pytest.fixture(scope="module")
def page():
    need(shutil.which("chromium") and importlib.util.find_spec("playwright"), "Chromium and Playwright")
    with chromium() as page:
        page.set_default_timeout(30_000)
        page.add_init_script("presses = 0; addEventListener('keydown', () => presses++, true)")
        yield page


@contextmanager
def marking(page, out, **options):
    """Yields a function that presses keys, as fast as it can, and waits for their effect."""

    def press(keys=""):
        for key in keys.split():
            page.keyboard.press(key)
        page.wait_for_selector("body[aria-busy=false]")

    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    with serving(out, **options) as server:
        page.goto(server.url)
        press()
        yield press
    assert not errors


def sheet(out, exercise=PROOF):
    found = [row for row in rows(out / "hand-marks.csv") if row["exercise"] == exercise]
    return {row["student"]: (row["mark"], row["comment"]) for row in found}


def test_a_proof_takes_five_key_presses_or_fewer(page, tmp_path):
    out = graded(tmp_path, NAMES)
    Marker(out, "bo").give(NAMES[-1], 2, "Why?", "Which $g$?")
    proofs = [
        ("f Enter", "4", ""),
        ("0 q Enter", "0", "Why?"),
        ("2 w Enter", "1", "Which $g$?"),
        ("1 3 q Enter", "2", "Why?"),
        ("f 4 q w Enter", "3", "Why?\n\nWhich $g$?"),
        ("f 2 + q Enter", "3.5", "Why?"),
        ("f - Enter", "3.5", ""),
    ]
    with marking(page, out) as press:
        assert all(text in page.inner_text("#question") for text in ["whatever the gaps", "Fix a threshold"])
        assert page.locator("#work math").count() == 2
        for name, (keys, *expected) in zip(NAMES, proofs):
            assert page.inner_text("#who") == name
            before = page.evaluate("presses")
            press(keys)
            assert page.evaluate("presses") - before <= 5 and sheet(out)[name] == tuple(expected)
        assert "Nothing is left" in page.inner_text("#notice")
    assert {row["status"] for row in grades(out).values()} == {"graded"}


def test_keys_typed_ahead_reach_the_right_students(page, tmp_path):
    out = graded(tmp_path, NAMES)
    with marking(page, out) as press:
        keys = ["f", "Enter", "1", "Enter", "0", "Enter", "f", "3"]
        send = "document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}))"
        page.evaluate(f"keys => keys.map(key => {send})", keys)
        press()
    assert [sheet(out)[name][0] for name in NAMES[:5]] == ["4", "1", "0", "3", ""]


def test_typing_undoing_finding_and_reloading(page, tmp_path):
    out, (first, second, *_) = graded(tmp_path, NAMES), NAMES
    with marking(page, out) as press:
        press("m 2 , 5 Enter c f i n e Enter Enter q 1")
        assert [sheet(out)[name] for name in NAMES[:2]] == [("2.5", "fine"), ("1", "fine")]
        press("Control+z Control+z Control+z")
        assert [sheet(out)[name] for name in NAMES[:2]] == [("2.5", ""), ("", "")]
        press("m 9 Enter")
        assert "from 0 to 4" in page.inner_text("#problem") and page.input_value("#mark") == "2.5"
        press(f"/ {' '.join(second)} Enter c o k")
        page.click("[data-key=Enter]")  # a comment that is left in the box stays with its student
        press("ArrowLeft n")
        page.reload()
        press()
        assert (page.inner_text("#who"), sheet(out)[second]) == ("Student 2", ("", "ok"))
        page.get_by_title("Reword").last.click()
        press("! Enter")
        assert "!" in sheet(out)[second][1] and sheet(out)[first] == ("2.5", "")
    press("c n o Enter")
    assert "Not saved" in page.inner_text("#problem") and page.input_value("#comment") == "no"
    press("c Escape")


def test_a_disagreement_is_shown_and_settled(page, tmp_path):
    out = graded(tmp_path, NAMES[:2])
    with marking(page, out) as press:
        Marker(out, "bo").give(NAMES[0], 1, "Poor.")
        press("f 4")
        assert all(
            text in page.inner_text("#rivals") for text in ["bo gave 1", "ann gave 3, for rubric 1, 2, 3"]
        )
        page.get_by_text("Take this").last.click()
        press()
    assert sheet(out)[NAMES[0]] == ("3", "Poor.") and len(rows(out / "hand-marks.csv")) == 2


def test_held_work_is_shown_inert_and_released(page, tmp_path):
    Figure().savefig(pdf := io.BytesIO(), format="pdf")
    extras = [Extra("text", "at the top", Writing(MARKUP)), Extra("file", MARKUP, copy=PDF)]
    out = write(graded(tmp_path, [record(MARKUP, "", 0, extras=extras)]), {PDF: pdf.getvalue()})
    with marking(page, out) as press:
        press("c < b > x Enter")
        assert page.inner_text("#who") == MARKUP and "<script>window.ran" in page.inner_text("#work")
        assert page.locator("#work img").evaluate("picture => picture.naturalWidth") == 1500
        press("f Enter")
        assert all(text in page.inner_text("#work") for text in ["Held", "def ucb_indices", "Another part"])
        press("Shift+K Enter")
        assert page.evaluate("window.ran") is None and not page.locator("main script, [onerror]").count()
    assert [grades(out)[MARKUP][name] for name in [PROOF, CODE, TRAP]] == ["4", "0", "0"]


def fetch(server, path, method="GET", body=None, **headers):
    connection = http.client.HTTPConnection(*server.server_address)
    connection.request(method, path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.headers, response.read()


def test_the_server_answers_only_its_own_page(tmp_path):
    with serving(write(graded(tmp_path, ["cy"]), {TEXT: MARKUP.encode()})) as server:
        home, ticket = urlsplit(server.url).path, f"/{server.ticket}/"
        assert server.socket.getsockname()[0] == "127.0.0.1" and fetch(server, home)[0] == 200
        assert {fetch(server, path)[0] for path in ["/", "/page.js", f"/{TEXT}", home[:-2]]} == {403}
        assert fetch(server, "/show", "POST")[0] == fetch(server, home, Host="example.org")[0] == 403
        assert {fetch(server, home + name)[0] for name in ["set.json", "files/../set.json", PDF]} == {404}
        assert [fetch(server, ticket)[0] for _ in range(2)] == [303, 403]
        headers = fetch(server, home + TEXT)[1]
        assert (headers["Content-Disposition"], headers["X-Content-Type-Options"]) == (
            "attachment",
            "nosniff",
        )
        assert {fetch(server, f"{home}save", "POST", body)[0] for body in ["", "[1]", "{}"]} == {400}


def test_the_command_updates_the_grades_when_it_is_stopped(tmp_path):
    out = graded(tmp_path, ["cy"])
    command = [sys.executable, "-c", "from bandit_tools.cli import main; exit(main())", "mark", out]
    with subprocess.Popen([*command, "--no-browser"], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = urlsplit(process.stdout.readline().split()[-1])
            connection = http.client.HTTPConnection(url.netloc)
            connection.request("POST", f"{url.path}save", json.dumps(Marker(out).look("cy") | {"mark": 3}))
            assert connection.getresponse().status == 200
        finally:
            process.send_signal(signal.SIGTERM)
        assert "1 graded" in process.communicate()[0]
    assert grades(out)["cy"]["score"] == "7"


@pytest.mark.parametrize(
    ("options", "says"), [([], "not a grading folder"), (["--share", "3/2"], "like 2/3")]
)
def test_bad_options_get_a_sentence(tmp_path, capsys, options, says):
    assert main(["mark", str(tmp_path), "--no-browser", *options]) == 1 and says in capsys.readouterr().err
