// Runs in a finished page or deck, with fit.js. Returns its faults and links, each as [where, what], and its anchors.
async ({ tex, debris, fewest, most }) => {
  await window.deckReady;
  await document.fonts.ready;
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  await painted();
  await painted();

  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const slides = all(".slides > section");
  const content = document.querySelector("main, .slides");
  const faults = [];
  const where = (element) => {
    const section = element.closest("section");
    const title = section?.querySelector("h1, h2, h3")?.textContent.trim();
    if (slides.includes(section)) return `slide ${slides.indexOf(section) + 1} (${title})`;
    return title ? `under "${title}"` : "";
  };
  const report = (element, what) => faults.push([where(element), what.replace(/\s+/g, " ").slice(0, 140)]);

  // Unbalanced HTML in a cell closes the page's frame early, and what follows is laid out wrongly.
  const stray = all("pre, figure, h2:not(#toc-title), .frame").find((element) => !content.contains(element));
  if (stray) report(stray, "part of the text has fallen outside the page's frame");

  // KaTeX marks a formula that it cannot parse, and sets a command that it does not know in red.
  for (const formula of all(".math", content)) {
    if (!formula.querySelector(".katex") || formula.querySelector('.katex-error, [mathcolor="#cc0000"]')) {
      report(formula, `unrendered formula: ${(formula.querySelector("annotation") ?? formula).textContent}`);
    }
  }
  const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement } = texts.currentNode;
    const at = data.search(tex);
    if (at >= 0 && !parentElement.closest(".math, code, pre, script")) report(parentElement, `unrendered formula: ${data.slice(at)}`);
  }

  for (const picture of all("img, [role=img]", content)) {
    if (!(picture.alt ?? picture.ariaLabel)?.trim()) report(picture, "a figure has no alt text");
  }
  for (const block of all("pre", content)) {
    for (const [pattern, what] of Object.entries(debris)) {
      const seen = block.textContent.match(pattern);
      if (seen) report(block, `${what}: ${seen[0]}`);
    }
  }

  const stopOf = (control) => control.selectedIndex ?? control.valueAsNumber;
  function set(control, stop) {
    const isList = control.matches("select");
    control[isList ? "selectedIndex" : "valueAsNumber"] = stop;
    control.dispatchEvent(new Event(isList ? "change" : "input"));
  }

  // Each control must change the picture by itself. Those that it reveals are tried while they are on show.
  async function tryControls(figure, tried = new Set()) {
    const picture = () => figure.querySelector(".chart").innerHTML;
    const controls = all(".panel > :not([inert]) :is(button, select, [type=range]), .transport input", figure)
      .filter((control) => !tried.has(control) && tried.add(control));
    for (const control of controls) {
      const last = control.matches("select") ? control.length - 1 : Number(control.max);
      const stops = [last, 0, last >> 1, stopOf(control)];
      const moves = control.matches("button") ? [() => control.click()] : stops.map((stop) => () => set(control, stop));
      if (control.ariaDisabled === "true") { // as a taken square is, until the game starts again
        control.parentNode.querySelector("button:last-of-type").click();
        await figure.ready;
      }
      const pictures = new Set([picture()]);
      const name = control.ariaLabel ?? (control.labels[0]?.firstChild ?? control).textContent;
      for (const move of moves) {
        move();
        await figure.ready;
        pictures.add(picture());
        await tryControls(figure, tried);
      }
      if (pictures.size < 2) report(figure, `dead control: “${name}” does not change the picture`);
    }
  }

  // Setting the sliders and lists one after another must arrive at each suggestion, even in a sparse recording.
  async function trySuggestions(figure) {
    const { controls, states, suggestions = [] } = figure.recording;
    const boxes = all(".panel > *", figure).map((box) => box.querySelector("select, [type=range]"));
    for (const wanted of [...suggestions, 0].filter(() => controls).map((state) => states[state])) {
      const missed = () => boxes.filter((box, i) => box && stopOf(box) !== wanted[i]);
      for (const box of missed()) {
        set(box, wanted[boxes.indexOf(box)]);
        await figure.ready;
      }
      if (missed().length) report(figure, `dead control: “${controls[boxes.indexOf(missed()[0])].label}” misses a suggestion`);
    }
  }

  for (const figure of all("figure.explorer")) {
    await figure.ready;
    const chart = figure.querySelector(".chart");
    if (!chart) report(figure, "dead control: an explorer is only a still");
    else await tryControls(figure).then(() => trySuggestions(figure));
    if (chart && chart.scrollHeight > chart.clientHeight + 1) report(figure, "an explorer's chart is cut off");
  }

  for (const slide of slides) {
    const body = slide.querySelector(".body");
    const excess = body.scrollHeight - body.clientHeight;
    if (excess > 1) report(slide, `overflowing slide: ${excess} pixels too tall at the smallest legible size`);
    const wide = all("h2, .body, .body :is(.katex-display, table, pre)", slide).findLast(tooWide);
    if (wide) report(slide, `overflowing slide: too wide: ${(wide.querySelector("annotation") ?? wide).textContent}`);
  }
  const count = slides.filter((slide) => !slide.matches(".step")).length - 1;
  if (slides.length && (count < fewest || count > most)) {
    faults.push(["", `slide count: ${count} besides the title and the proofs, but a deck has ${fewest} to ${most}`]);
  }

  for (const code of slides.length ? [] : all("pre.sourceCode, div.sourceCode", content)) {
    if (tooWide(code)) report(code, `code does not wrap: ${code.textContent}`);
  }

  const screen = document.documentElement;
  if (!slides.length && screen.scrollWidth > screen.clientWidth) {
    const sticksOut = (e) => e.getBoundingClientRect().right > screen.clientWidth && !e.closest("pre, table, .katex");
    const culprit = all("*", content).find(sticksOut) ?? content;
    report(culprit, `scrolls sideways on a phone: ${culprit.textContent}`);
  }

  const links = all("a[href], img[src], script[src], link[href]")
    .filter((element) => !element.closest(".slide-number"))
    .map((element) => [where(element), element.href ?? element.src]);
  for (const figure of all("figure")) {
    const files = [...(figure.recording?.addresses ?? []), ...all("source", figure).map((e) => new URL(e.srcset, location).href)];
    links.push(...files.map((address) => [where(figure), address]));
  }
  return { faults, links, ids: all("[id]").map((element) => element.id) };
}
