// Starts a deck, and fits each slide's contents to its 1280 by 720 pixels.

const LARGEST_TEXT = 34, SMALLEST_TEXT = 24, SMALLEST_CODE = 20; // pixels
const LARGEST_PICTURE = 1.75, SMALLEST_PICTURE = 1.25; // times its size in the notebook

for (const formula of document.querySelectorAll(".math")) {
  katex.render(formula.textContent, formula, {
    displayMode: formula.classList.contains("display"),
    throwOnError: false,
    // The speaker's window has no KaTeX fonts, but the browser can set MathML by itself.
    output: formula.closest(".notes") ? "mathml" : "htmlAndMathml",
  });
}

// A slide's pictures must be there the moment that it is shown, or printed.
for (const picture of document.images) picture.loading = "eager";

// Use the largest text that fits beside pictures of a matching size, and say whether any did.
function shrink(body) {
  const wide = [...body.querySelectorAll(".katex-display, table, pre")];
  const listings = wide.filter((element) => element.matches("pre.sourceCode"));
  for (let size = LARGEST_TEXT; size >= SMALLEST_TEXT; size--) {
    body.style.fontSize = `${size}px`;
    listings.forEach((listing) => listing.classList.remove("wrapped"));
    for (const element of wide) {
      element.style.fontSize = "";
      fitWidths([element], SMALLEST_CODE / parseFloat(getComputedStyle(element).fontSize));
    }
    listings.filter(tooWide).forEach((listing) => listing.classList.add("wrapped"));
    const least = SMALLEST_PICTURE + (0.25 * (size - SMALLEST_TEXT)) / (LARGEST_TEXT - SMALLEST_TEXT);
    for (let zoom = LARGEST_PICTURE; zoom >= least - 0.01; zoom -= 0.05) {
      body.style.setProperty("--zoom", zoom);
      if (body.scrollHeight <= body.clientHeight + 1 && ![body, ...wide].some(tooWide)) return true;
      if (!body.querySelector("img")) break;
    }
  }
  return false;
}

// Where code is too long or too wide to read beside its output, the output is the point,
// and the code joins the notes. A slide that is still too full scrolls, and the checks report it.
function fit(slide) {
  const body = slide.querySelector(".body");
  fitWidths(slide.querySelectorAll("h2"), 0.7);
  if (shrink(body) && !body.querySelector("div.sourceCode:has(.wrapped) + .output")) return;
  slide.querySelector(".notes").prepend(...body.querySelectorAll(".cell > div.sourceCode:has(+ .output)"));
  shrink(body);
}

const player = (slide = Reveal.getCurrentSlide()) => slide.querySelector(".animation")?.player;
const KEYS = {
  A: ["Play or pause the animation", () => player()?.toggle()],
  Z: ["Step the animation back", () => player()?.step(-1)],
  X: ["Step the animation on", () => player()?.step(1)],
};

function skipProof() {
  const slides = Reveal.getSlides();
  let next = Reveal.getIndices().h + 1;
  if (!slides[next - 1].matches(".step") && !slides[next]?.matches(".step")) return;
  while (slides[next]?.matches(".step")) next++;
  Reveal.slide(next, 0, -1);
}

// The speaker's window shows a second copy of the deck. reveal.js keeps the two on one slide, and this has the
// projector repeat the keys and controls that the speaker uses there.
const projector = parent === window ? null : parent.opener;
const controls = () => [...document.querySelectorAll(".body figure :is(button, input, select)")];

function share(action) {
  if (action.key) KEYS[action.key][1]();
  projector?.postMessage(JSON.stringify({ namespace: "deck", ...action }), "*");
}

for (const type of ["click", "input", "change"]) {
  addEventListener(type, ({ target }) => {
    const control = controls().indexOf(target.closest?.("button, input, select"));
    if (control >= 0 && (type === "click") === (controls()[control].tagName === "BUTTON")) {
      share({ type, control, value: target.value, checked: target.checked });
    }
  }, true);
}

addEventListener("message", ({ data, source }) => {
  if (projector || source?.parent?.opener !== window || !String(data).startsWith('{"namespace":"deck"')) return;
  const { key, type, control, value, checked } = JSON.parse(data);
  if (key) return KEYS[key][1]();
  const element = controls()[control];
  if (type === "click") return element?.click();
  if (element) Object.assign(element, { value, checked }).dispatchEvent(new Event(type, { bubbles: true }));
});

window.deckReady = new Promise((resolve) => addEventListener("load", resolve)).then(async () => {
  await Reveal.initialize({
    width: 1280, height: 720, margin: 0.02, center: false, hash: true,
    slideNumber: "c/t", transition: "none", controlsTutorial: false, scrollActivationWidth: null,
    viewDistance: 1000, mobileViewDistance: 1000, // a slide must be laid out to be measured
    pdfSeparateFragments: false, pdfMaxPagesPerSlide: 1, plugins: [RevealNotes],
  });
  for (const [key, [description]] of Object.entries(KEYS)) {
    Reveal.addKeyBinding({ keyCode: key.charCodeAt(0), key, description }, () => share({ key }));
  }
  Reveal.addKeyBinding({ keyCode: "K".charCodeAt(0), key: "K", description: "Skip the proof" }, skipProof);
  const explorers = [...document.querySelectorAll(".explorer")];
  await Promise.all([document.fonts.ready, ...explorers.map((figure) => figure.ready)]);
  Reveal.getSlides().forEach(fit);
  explorers.forEach((figure) => figure.redraw?.());
  Reveal.on("slidechanged", ({ previousSlide }) => player(previousSlide)?.pause());
});

// A control that kept the focus after the mouse had used it would swallow the keys of the lecturer's clicker.
let byMouse = false;
addEventListener("keydown", () => (byMouse = false), true);
addEventListener("pointerdown", () => (byMouse = true));
addEventListener("mouseup", () => document.querySelector(".explorer :is(button, [type=range]):focus")?.blur());
addEventListener("change", ({ target }) => (byMouse || target.type === "text") && target.blur());
