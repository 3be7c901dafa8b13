"""One real build of a tiny course. Lesson 01 is sound, and lesson 08 has every fault that the checks know."""

import base64
import importlib.util
import io
import json
import random
import re
import shutil
import socket
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from bandit_lessons.widgets import dinner_game
from bandit_lessons.widgets.scene import Scene, to_json
from book import PDF_NAME, build, tools
from book.scenes import packed
from tests.lab import chromium
from tests.needs import need

SLIDE = {"slideshow": {"slide_type": "slide"}}
ANIMATION = """import bandit_lessons as bl

def scenes():
    for step in range(5):
        scene = bl.widgets.Scene(caption=f"Step {step}")
        scene.axes[0].plot([0, 1], [0, step])
        yield scene

bl.widgets.animate(scenes, alt="A line rises.", still=2, interval=30)"""
EXPLORER = """def draw(ax, slope, rate, coin, seed):
    ax.plot([0, 1], [0, slope * rate])
    return f"{slope} {rate:g} {coin} {seed}"

bl.widgets.explore(
    draw,
    alt="A slope.",
    slope=bl.widgets.slider("slope", 1, 3, 2),
    rate=bl.widgets.number_box("rate", 1, 6, 2),
    coin=bl.widgets.choice("coin", ["fair", "bent"]),
    seed=bl.widgets.Again("Another run"),
    suggestions=[{"rate": 4.5}],
)"""
DEAD = """import bandit_lessons as bl
bl.widgets.explore(lambda ax, idle: "The same.", alt="Words.", idle=bl.widgets.slider("idle", 0, 2, 1))"""
PLOT = "import matplotlib.pyplot as plt\nplt.subplots(1, 2, figsize=(7.2, 3));"
FORMULAS = r"""> **Theorem (sample).** For $\hat\mu_{i,n}$ and $10{,}000$ runs,
> $$\mathbb{P}\big\{|X| \ge u\big\} \le \exp\!\left(-\operatorname{kl}(p, q)\right).$$

**Proof.** See [the exercises](../exercises/01_sound.ipynb#Exercise-1),
[the worked answers](../solutions/01_sound.ipynb), [the next lesson](08_faulty.ipynb) and
[the notation](../docs/cheat-sheet.md#notation). ∎"""


# Plays the game, and gives each night's chart beside the one that the page draws from Python's own scene.
PLAY = """async (figure, [choices, lines]) => {
    const NUMBER = /-?[\\d.]+(e-?\\d+)?/g, chart = figure.querySelector(".chart"), pairs = [];
    const seen = (box) => [box.textContent, box.innerHTML.match(NUMBER).map(Number).filter(Number.isFinite)];
    const twin = chart.parentNode.appendChild(document.createElement("div"));
    for (const [night, arm] of choices.entries()) {
        figure.querySelectorAll("button")[arm].click();
        await figure.ready;
        draw(twin, unpacked(lines[night], figure.recording));
        pairs.push([seen(chart), seen(twin)]);
    }
    twin.remove();
    return pairs;
}"""
POLL = """**Predict.** Which?

<details><summary>1. This</summary>

**No.** It is tempting.

</details>

<details><summary>2. That $y$</summary>

**Yes.** For a reason.

</details>"""
PROOF = r"""<details><summary><b>Proof of Theorem 1.1</b></summary>

*Step 1: begin.* We have

$$x \le y. \tag{1.1}$$

That is the first half.

*Step 2: end.* Use (1.1). ∎

</details>"""


def slide(source, *tags):
    return new_markdown_cell(source, metadata=SLIDE | {"tags": list(tags)})


def figure(source, alt, size=(658, 316), **about):
    png = io.BytesIO()
    Image.new("RGB", size, "grey").save(png, "png")
    data = {"image/png": base64.b64encode(png.getvalue()).decode()}
    output = new_output("display_data", data, metadata={"image/png": {"alt": alt}} | about)
    return new_code_cell(source, outputs=[output], metadata=SLIDE)


def sample(elsewhere):
    sound = [
        slide("# 01. Sound"),
        new_code_cell("assert False, 'never run or shown'", metadata={"tags": ["claim"]}),
        figure(ANIMATION, "A line rises.", explorer="animation"),
        new_markdown_cell(
            "Only the speaker sees $x_i^2$. Not $n \\Delta$, but the mean $\\Delta \\sqrt{n}$."
        ),
        slide(POLL, "poll"),
        slide(FORMULAS),
        slide(PROOF, "proof"),
        figure(EXPLORER, "A slope.", explorer="controls"),
        new_code_cell("routine_drawing = 1 / 0", metadata={"tags": ["hide-input"]}),
        figure(PLOT, "A figure that must shrink to fit.", (658, 420)),
        slide("$$" + " + ".join(["x"] * 22) + "$$"),
        slide("| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 11),
        *(slide(f"## Point {number}\n\nWords.") for number in range(8)),
    ]
    debris = new_output("display_data", {"text/plain": "VBox(children=(IntSlider(value=0),))"})
    faulty = [
        slide("# 08. Faulty"),
        slide("## Links\n\n[file](09_missing.ipynb) and [heading](01_sound.ipynb#nowhere)"),
        slide("## Formulas\n\n$\\nosuchcommand{x}$ and $ \\spaced $"),
        slide("## Tall\n\n" + "A paragraph.\n\n" * 30),
        slide("## Wide\n\n$$\\frac{" + "x + " * 60 + "x}{2}$$"),
        slide(f'## Outside\n\n<img alt="remote" src="{elsewhere}">'),
        slide('## Sideways\n\n<p style="width: 900px">Rigid</p>'),
        slide("## Figure"),
        figure(DEAD, "Words.", explorer="controls"),
        figure("plot()", ""),
        new_code_cell("# Claims: untagged\nassert True", outputs=[debris], metadata=SLIDE),
    ]
    game = [
        slide("# 00. Game"),
        figure("import bandit_lessons as bl\nbl.widgets.dinner_game()", "The game.", explorer="controls"),
        *(slide(f"## Point {number}\n\nWords.") for number in range(14)),
    ]
    exercises = [
        new_markdown_cell("# Exercises 01\n\n## Exercise 1\n\nProve it. Use Exp3's bound."),
        new_markdown_cell("Double-click here.", metadata={"nbgrader": {"solution": True}}),
        new_code_cell('check("it")'),
        new_markdown_cell(
            "The [solutions](../solutions/01_sound.ipynb) have worked answers. Next comes a rest."
        ),
    ]
    return {
        "notebooks/01_sound.ipynb": sound,
        "notebooks/00_game.ipynb": game,
        "notebooks/08_faulty.ipynb": faulty,
        "exercises/01_sound.ipynb": exercises,
        "solutions/01_sound.ipynb": [new_markdown_cell("# Solutions 01\n\nThe secret answer.")],
    }


@pytest.fixture(scope="module")
def elsewhere():
    """A second port on this computer stands in for somebody else's server."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


@pytest.fixture(scope="module")
def out(tmp_path_factory, elsewhere):
    need(all(map(shutil.which, ["quarto", "npm", "chromium"])), "Quarto, npm and Chromium")
    need(all(map(importlib.util.find_spec, ["playwright", "pypdfium2"])), "the book extra")
    root = tmp_path_factory.mktemp("a course")
    for name, cells in sample(f"http://127.0.0.1:{elsewhere.getsockname()[1]}/a.png").items():
        tools.write(root / name, nbformat.writes(new_notebook(cells=cells)))
    table = "| symbol | meaning |\n|--|--|\n" + "| $K$ | how many arms |\n" * 60  # more than a page
    tools.write(root / "docs/reference.md", f"# The package\n\n{table}")
    shutil.copy(Path(__file__).parents[2] / "docs/cheat-sheet.md", root / "docs")
    tools.write(root / "README.md", "# Sample\n\n[A lesson](notebooks/01_sound.ipynb)\n\n![A logo](logo.png)")
    Image.new("RGB", (9, 9)).save(root / "logo.png")
    assert build.main(["--course", str(root), "--out", str(root / "built here"), "--no-lite"]) == 0
    return root / "built here"


@pytest.fixture(scope="module")
def faults(out):
    from book import check

    return list(check.faults(out))


def pages_of(pdf):
    import pypdfium2

    with pypdfium2.PdfDocument(pdf) as book:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in book]


def test_the_sound_pages_pass(faults):
    assert [fault for fault in faults if "faulty" not in fault.partition(": ")[0].lower()] == []


SITE, DECK, BOOK = "site/notebooks/08_faulty.html", "slides/08_faulty.html", r"pdf, page \d+ \(Faulty\)"


@pytest.mark.parametrize(
    "expected",
    [
        f'{SITE}, under "Links": broken link: notebooks/09_missing.ipynb',
        f'{SITE}, under "Links": broken link: .*#nowhere',
        f'{SITE}, under "Formulas": unrendered formula: .nosuchcommand',
        f'{SITE}, under "Formulas": unrendered formula: .spaced',
        f"{SITE}: outside request: http://127.0.0.1",
        f'{SITE}, under "Sideways": scrolls sideways on a phone',
        f'{SITE}, under "Figure": a figure has no alt text',
        f"{SITE}.*: dead control: “idle”",
        f"{DECK}, slide 9 .*: dead control: “idle”",
        f"{SITE}.*: claim cell",
        f"{SITE}.*: widget debris",
        rf"{DECK}, slide 2 \(Links\): broken link",
        rf"{DECK}, slide 3 \(Formulas\): unrendered formula",
        rf"{DECK}, slide 4 \(Tall\): overflowing slide: \d+ pixels too tall",
        rf"{DECK}, slide 5 \(Wide\): overflowing slide: too wide",
        f"{DECK}: outside request",
        f"{DECK}: slide count: 10",
        f"{BOOK}: broken link: 09_missing.ipynb",
        f"{BOOK}: unrendered formula",
        f"{BOOK}: something runs past the margin",
        f"{BOOK}: claim cell",
        f"{BOOK}: widget debris",
    ],
)
def test_each_fault_is_caught_and_placed(faults, expected):
    assert any(re.search(expected, fault) for fault in faults), "\n".join(faults)


def test_an_outside_request_is_stopped_as_well_as_reported(faults, elsewhere):
    with pytest.raises(BlockingIOError):
        elsewhere.accept()


def test_what_the_book_prints(out):
    text = " ".join(pages_of(out / PDF_NAME))
    for words in ["Contents", "how many arms", "Theorem (sample)", "Exercises for lesson 01", "Prove it."]:
        assert words in text
    assert "Exp3’s bound" in text
    assert re.search(r"Prediction 1\. Which\? 1\. This 2\. That.*Proof of Theorem 1\.1\. Step 1: begin", text)
    assert re.search(
        r"\(1\.1\) That is the first half.*Answers to the predictions.*2\. Yes\. For a reason", text
    )
    assert re.search(r"the exercises \(page \d+\), the worked answers, the next lesson \(page \d+\)", text)
    for words in ["never run", "routine_drawing", "widgets.explore", 'check("it")', "secret"]:
        assert words not in text


def test_the_cheat_sheet_prints_on_one_page(out):
    with chromium() as page:
        page.goto((out / "site/docs/cheat-sheet.html").as_uri())
        (printed,) = pages_of(page.pdf(format="A4", margin=dict.fromkeys(["top", "bottom"], "1cm")))
    (typeset,) = [text for text in pages_of(out / PDF_NAME) if "the chance of exploring" in text]
    for sheet in [printed, typeset]:
        assert "Notation" in sheet and "estimates one policy" in sheet


def test_the_site_follows_a_dark_preference(out):
    with chromium() as page:
        for scheme, dark in [("light", False), ("dark", True)]:
            page.emulate_media(color_scheme=scheme)
            page.goto((out / "site/notebooks/01_sound.html").as_uri())
            for part in ["body", "blockquote"]:
                colour = page.locator(part).evaluate("part => getComputedStyle(part).backgroundColor")
                assert (int(re.search(r"\d+", colour)[0]) < 128) == dark


def test_solutions_are_left_out_unless_asked_for(out, tmp_path):
    assert not [path for path in out.rglob("*.*") if path.is_file() and b"secret answer" in path.read_bytes()]
    options = ["--only", "pdf", "--lessons", "01", "--solutions"]
    assert build.main(["--course", str(out.parent), "--out", str(tmp_path), *options]) == 0
    text = " ".join(pages_of(tmp_path / PDF_NAME))
    assert "The secret answer." in text and "Faulty" not in text
    assert not (tmp_path / "site").exists()


def test_the_download_is_the_real_notebook(out):
    name = "notebooks/01_sound.ipynb"
    download, original = (nbformat.read(top / name, 4).cells for top in [out / "site", out.parent])
    code = [cell for cell in original if cell.cell_type == "code"]
    assert [cell for cell in download if cell.cell_type == "code"][1:] == code  # after the one that installs


def test_a_reader_and_a_lecturer(out):
    from playwright.sync_api import expect

    from book.check_pages import serve

    expect.set_options(timeout=30_000)
    with chromium() as page, serve(out / "site") as site:
        page.goto(site)
        page.locator(".aa-Input").fill("speaker")
        page.locator(".search-result-link").first.click()
        expect(page.locator("h1.title")).to_have_text("01. Sound")
        page.locator(".poll summary").first.click()
        expect(page.locator("figcaption").last).to_contain_text("that they lack, download the notebook")

        for name in ["site/notebooks/01_sound.html", "slides/01_sound.html#/1"]:
            page.goto(f"{out.as_uri()}/{name}")
            page.evaluate("window.deckReady")
            caption, step = (
                page.locator(".animation .bandit-caption"),
                page.get_by_label("Step of the animation"),
            )
            expect(caption).to_have_text("Step 2")
            step.press("ArrowLeft")
            expect(caption).to_have_text("Step 1")
            page.get_by_role("button", name="Play").press("Space")
            expect(caption).to_have_text("Step 4")

        assert page.evaluate("Reveal.getIndices().h") == 1
        step.click()
        expect(caption).to_have_text("Step 2")
        page.keyboard.press("a", delay=50)
        expect(caption).to_have_text("Step 4")
        for key, frame in [("x", 4), ("z", 3), ("z", 2), ("x", 3)]:
            page.keyboard.press(key)
            expect(caption).to_have_text(f"Step {frame}")
        with page.expect_popup() as speaker:
            page.keyboard.press("s", delay=50)
        expect(speaker.value.locator(".speaker-controls-notes")).to_contain_text("Only the speaker sees")
        page.keyboard.press("ArrowRight")
        expect(page.locator(".present .kicker")).to_have_text("Class poll")
        expect(page.locator(".present .poll li")).to_have_text(["This", re.compile("That")])
        expect(speaker.value.locator(".speaker-controls-notes")).to_contain_text("For a reason")


def test_a_reader_chooses_before_being_told_and_a_proof_prints_in_full(out):
    with chromium() as page:
        page.goto((out / "site/notebooks/01_sound.html").as_uri())
        theorem, reply, step = (
            page.get_by_text(words) for words in ["Theorem (s", "For a reason", "first half"]
        )
        assert theorem.evaluate("e => !!e.closest('[inert]')") and not reply.is_visible()
        page.locator(".poll summary").last.press("Enter")
        page.wait_for_selector(".poll:not(.waiting)")
        assert (
            reply.is_visible()
            and not theorem.evaluate("e => !!e.closest('[inert]')")
            and not step.is_visible()
        )
        assert "That is the first half" in " ".join(pages_of(page.pdf()))
        assert page.locator(".proof-title").count() == 0


def test_a_proof_comes_in_steps_and_can_be_skipped(out):
    with chromium() as page:
        page.goto(f"{out.as_uri()}/slides/01_sound.html#/4")
        page.evaluate("window.deckReady")
        assert page.locator(".present h2").inner_text() == "Step 1: begin"
        assert (
            page.locator(".present .katex-tag").count() == 1
            and not page.locator(".present .fragment").is_visible()
        )
        page.keyboard.press("ArrowRight")
        page.locator(".present .fragment").wait_for()
        page.keyboard.press("k")
        assert page.evaluate("Reveal.getIndices().h") == 6


@pytest.mark.parametrize("served", [False, True], ids=["from the disk", "from a server"])
def test_the_speakers_window_drives_the_projector(out, served):
    from playwright.sync_api import expect

    from book.check_pages import serve

    with chromium() as page, serve(out) as address:
        page.goto(f"{address if served else out.as_uri() + '/'}slides/01_sound.html#/1")
        page.evaluate("window.deckReady")
        with page.expect_popup() as popup:
            page.keyboard.press("s", delay=50)
        speaker, caption = popup.value, page.locator(".present .bandit-caption")
        preview = speaker.frame_locator("#current-slide iframe")
        expect(preview.locator(".present .bandit-caption")).to_have_text("Step 2", timeout=30_000)
        speaker.wait_for_timeout(500)
        assert page.evaluate("Reveal.getIndices().h") == 1
        speaker.keyboard.press("a")
        expect(caption).to_have_text("Step 4")
        speaker.keyboard.press("z")
        expect(caption).to_have_text("Step 3")
        preview.locator(".present").get_by_role("slider").fill("1")
        expect(caption).to_have_text("Step 1")
        speaker.locator(".speaker-controls-notes").click()
        speaker.keyboard.press("ArrowRight")
        expect(page.locator(".present .kicker")).to_have_text("Class poll")
        speaker.keyboard.press("ArrowRight")
        expect(page.locator(".present blockquote")).to_contain_text("Theorem")
        speaker.keyboard.press("k")
        page.wait_for_function("Reveal.getIndices().h == 6")
        preview.locator(".present").get_by_role("button", name="Another run").click()
        preview.locator(".present").get_by_label("coin").select_option("bent")
        expect(caption).to_have_text("2 2 bent 1")


@pytest.mark.parametrize("name", ["notebooks/01_sound.html", "slides/01_sound.html#/6"])
def test_controls_work_by_keyboard_and_show_only_what_is_in_use(out, name):
    from playwright.sync_api import expect

    with chromium() as page:
        page.goto(f"{out.as_uri()}/site/{name}")
        page.evaluate("window.deckReady ?? void (document.querySelector('.poll details').open = true)")
        figure = page.locator(".explorer:not(.animation)")
        caption, box = figure.locator(".bandit-caption"), figure.get_by_role("textbox")
        figure.get_by_role("slider", name="slope").press("ArrowRight")
        figure.get_by_label("coin").press("ArrowDown")
        figure.get_by_role("button").press("Space")
        expect(caption).to_have_text("3 2 bent 1")
        for typed, note in [
            ("4,4", "nearest recorded setting to 4,4 is 4.5"),
            ("<b>", "“<b>” is not a number"),
        ]:
            box.fill(typed)
            box.press("Enter")
            expect(figure.locator(".note")).to_contain_text(note)
            expect(box).to_have_value("4.5")
            expect(caption).to_have_text("3 4.5 bent 1")


def test_a_control_goes_back_if_its_scene_does_not_arrive(out):
    from playwright.sync_api import expect

    from book.check_pages import serve

    with chromium() as page, serve(out / "site") as site:
        page.route("**/media/*/1.js", lambda route: route.abort())
        page.goto(f"{site}notebooks/01_sound.html")
        page.locator(".poll summary").first.click()
        slope = page.get_by_role("slider", name="slope")
        slope.press("ArrowRight")
        expect(page.locator(".note").last).to_contain_text("did not load")
        expect(slope).to_have_value("1")
        page.unroute("**/media/*/1.js")
        slope.press("ArrowRight")
        expect(page.locator(".bandit-caption").last).to_have_text("3 2 fair 0")


def test_the_home_pages_game_is_the_notebooks_on_a_phone(out):
    with (
        chromium() as desk,
        desk.context.browser.new_context(viewport={"width": 360, "height": 740}, has_touch=True) as phone,
    ):
        (page := phone.new_page()).goto((out / "site/index.html").as_uri())
        figure, rng = page.locator(".explorer"), random.Random(0)
        figure.get_by_role("button", name="Italian").tap()
        assert figure.locator(".chart").bounding_box()["y"] < 600
        for _ in range(2):
            figure.get_by_role("button", name="Start again").tap()
            page.wait_for_selector(".chart[aria-busy=false]")
            deal = figure.evaluate("f => f.recording.deals[f.querySelector('.panel').dataset.deal]")
            choices, game = tuple(rng.choices(range(3), k=20)), dinner_game(deal["seed"])
            scenes = [game.scenes_at(choices=choices[: night + 1], city=deal["city"]) for night in range(20)]
            drawn = figure.evaluate(PLAY, [choices, [packed(scene).decode() for scene in scenes]])
            for (words, numbers), (right_words, right_numbers) in drawn:
                assert words == right_words and numbers == pytest.approx(right_numbers, abs=0.25)


def test_figures_suit_a_phone_and_a_dark_theme_and_are_held_once(out):
    with chromium() as page:
        page.set_viewport_size({"width": 360, "height": 740})
        page.emulate_media(color_scheme="dark")
        page.goto((out / "site/notebooks/01_sound.html").as_uri())
        page.locator(".poll summary").first.click()
        shown = Image.open(io.BytesIO(page.locator("picture img").screenshot())).convert("L")
    assert shown.height > shown.width > 300 and shown.resize((1, 1)).getpixel((0, 0)) < 60
    assert shown.getpixel((2, 2)) == 30  # the page's own colour, and not black
    assert not (out / "site/slides/media").exists()


@pytest.mark.parametrize(("screen", "least"), [(768, 700), (800, 740), (1024, 720), (1280, 780)])
def test_the_lesson_has_most_of_a_tablets_or_laptops_screen(out, screen, least):
    with chromium() as page:
        page.set_viewport_size({"width": screen, "height": 700})
        page.goto((out / "site/notebooks/01_sound.html").as_uri())
        assert page.locator("main").bounding_box()["width"] >= least
        assert page.evaluate("document.documentElement.scrollWidth") == screen


def test_a_chart_is_the_same_whatever_it_showed_before(out):
    scenes = [Scene(caption="<b>"), Scene(2), Scene(caption="Third")]
    scenes[0].axes[0].plot([0, 2500], [-0.5, 1e-3], marker="o", label="<i>")
    scenes[0].axes[0].legend()
    scenes[1].axes[0].scatter([1, 2], [3, 4])
    scenes[1].axes[1].bar([1, 2], [3, 4])
    scenes[2].axes[0].text(1, 1, "Words")
    with chromium() as page:
        page.goto((out / "site/index.html").as_uri())
        drawn = page.evaluate(
            """(scenes) => scenes.map((scene) => [scene, ...scenes].map((before) => {
                const chart = document.createElement("div");
                [before, scene].forEach((each) => draw(chart, each));
                return chart.innerHTML;
            }))""",
            json.loads(to_json(scenes)),
        )
    assert [len(set(pictures)) for pictures in drawn] == [1, 1, 1]
    assert all(words in drawn[0][0] for words in ["&lt;b&gt;", "&lt;i&gt;", ">2,000<", ">−0.4<"])


def test_a_narrow_chart_keeps_every_label_that_is_a_name(out):
    scene, order = Scene(), random.Random(0).sample(range(16), 16)
    scene.axes[0].plot([0, 15], [0.01, 0.05])
    scene.axes[0].set_xticks(order, range(16))
    with chromium() as page:
        page.set_viewport_size({"width": 360, "height": 740})
        page.goto((out / "site/index.html").as_uri())
        (chart := page.locator(".chart")).evaluate(
            "(el, scenes) => draw(el, scenes[0])", json.loads(to_json([scene]))
        )
        assert chart.locator("text").all_text_contents()[:16] == [str(order.index(n)) for n in range(16)]


def test_the_menu_opens_and_an_animation_steps_by_keyboard(out):
    with chromium() as page:
        page.goto((out / "site/notebooks/01_sound.html").as_uri())
        page.get_by_role("link", name="Guides").press("Enter")
        page.get_by_role("link", name="Cheat sheet").first.wait_for()
        page.get_by_role("button", name="One step back").press("Enter")
        assert page.locator(".animation .bandit-caption").inner_text() == "Step 1"


def test_an_exercise_page_offers_the_notebook_in_place_of_what_it_cannot_do(out):
    text = (out / "site/exercises/01_sound.html").read_text(encoding="utf-8")
    assert "To have your answers checked" in text and "Next comes a rest." in text
    assert "Double-click" not in text and "have worked answers" not in text


def test_search_results_spell_formulas_out(out):
    texts = " ".join(entry["text"] for entry in json.loads((out / "site/search.json").read_bytes()))
    assert "Only the speaker sees xᵢ²." in texts and "\\sqrt" not in texts
