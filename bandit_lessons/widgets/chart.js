// Draws the scenes of scene.py as SVG. It knows lines, fills and text, and nothing about bandits.

const INK = "#222222"; // drawn in the page's own text colour, so that it shows in a dark theme
const PX = 1.3; // pixels in one of matplotlib's points
const DASHES = { "--": [3.7, 1.6], ":": [1, 1.65], "-.": [6.4, 1.6, 1, 1.6] };
const ALIGNMENTS = { left: 0, center: 0.5, right: 1 };
const BASELINES = { top: "0.8em", center: "0.35em", bottom: "-0.35em" };
// Outlines on a square from -1 to 1, as x, y pairs.
const SHAPES = {
  s: [-0.9, -0.9, 0.9, -0.9, 0.9, 0.9, -0.9, 0.9],
  "^": [0, -1.1, 1.1, 1, -1.1, 1],
  v: [0, 1.1, 1.1, -1, -1.1, -1],
  D: [0, -1.3, 1.3, 0, 0, 1.3, -1.3, 0],
  P: star([1.2, 0.5], 4, 0),
  X: star([1.4, 0.5], 4, Math.PI / 4),
  "*": star([1.5, 0.6], 5, -Math.PI / 2),
  _: [-1, -0.15, 1, -0.15, 1, 0.15, -1, 0.15],
  "|": [-0.15, -1, 0.15, -1, 0.15, 1, -0.15, 1],
};

function star(radii, arms, turn) {
  return Array.from({ length: 2 * arms }, (_, i) => {
    const angle = turn + (i * Math.PI) / arms;
    return [radii[i % 2] * Math.cos(angle), radii[i % 2] * Math.sin(angle)];
  }).flat();
}

const paint = (color) => (color === INK ? "currentColor" : color);
const withCommas = (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","); // Intl takes 20 ms to start
const numberIn = (text) => parseFloat(text.replace(/,(?=\d{3})/g, "").replace(",", ".").replace("−", "-"));
const px = (value) => Math.round(Math.max(-1e5, Math.min(1e5, value)) * 10) / 10;

function bytesOf(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

// The website has unpacked its recordings already.
const floats = (encoded) => (typeof encoded === "string" ? new Float32Array(bytesOf(encoded).buffer) : encoded);

// An element that is yet to be made. Its content is text, or a list of more of these.
const svg = (tag, attributes, content = []) => ({ space: "http://www.w3.org/2000/svg", tag, attributes, content });
const html = (tag, attributes, content) => ({ space: "http://www.w3.org/1999/xhtml", tag, attributes, content });

// Make these the children of `parent`, touching only what differs. Most of a chart is the same from one scene
// to the next, and the browser need not style it or lay it out again.
function update(parent, children) {
  children.forEach(({ space, tag, attributes, content }, i) => {
    const kind = `${tag} ${Object.keys(attributes)} ${typeof content}`, old = parent.children[i];
    const node = old?.drawn?.kind === kind ? old : document.createElementNS(space, tag);
    for (const name in attributes) {
      if (attributes[name] !== node.drawn?.attributes[name]) node.setAttribute(name, attributes[name]);
    }
    if (typeof content !== "string") update(node, content);
    else if (content !== node.drawn?.content) node.textContent = content;
    node.drawn = { kind, attributes, content };
    if (node !== old) old ? old.replaceWith(node) : parent.append(node);
  });
  while (parent.children.length > children.length) parent.lastChild.remove();
}

// One axis: its limits in drawing units (logarithms, on a log scale) and the function into those units.
function axisOf(settings, name) {
  const log = settings[name + "scale"] === "log";
  const unit = log ? (value) => Math.log10(Math.max(value, 1e-300)) : (value) => value;
  const [from, to] = settings[name + "lim"].map(unit);
  return { log, unit, from, to };
}

let ruler, typeface;
const widths = new Map();

function widthOf(words, size, weight = "normal") {
  const font = `${weight} ${size}px ${typeface}`, key = `${font} ${words}`;
  if (!widths.has(key)) {
    ruler ??= new OffscreenCanvas(1, 1).getContext("2d");
    ruler.font = font;
    widths.set(key, ruler.measureText(words).width);
  }
  return widths.get(key);
}

// Words that stay between `from` and `to`. They move, then shrink a little, and then lose their middle.
function label(words, x, [from, to], { align = "center", size = 12, weight = "normal" }, attributes) {
  const room = to - from, letters = [...words];
  size *= Math.max(0.72, Math.min(1, (0.98 * room) / widthOf(words, size, weight) || 1));
  for (let kept = Math.min(letters.length >> 1, 80); kept > 0 && widthOf(words, size, weight) > room; kept--) {
    words = `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`;
  }
  const width = widthOf(words, size, weight);
  const start = Math.max(from, Math.min(x - width * ALIGNMENTS[align], to - width));
  return svg("text", { x: px(start), "font-size": size, "font-weight": weight, ...attributes }, words);
}

function ticksOf(axis, room) {
  const low = Math.min(axis.from, axis.to), high = Math.max(axis.from, axis.to);
  const named = (value) => {
    const round = Number(value.toPrecision(8)), isPlain = !value || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e9);
    const digits = isPlain ? String(round).replace(/\d+/, withCommas) : round.toExponential().replace("+", "");
    return [value, digits.replace(/^-/, "−")];
  };
  const multiples = (from, to, step) => {
    const first = Math.ceil(from / step - 1e-6), last = Math.floor(to / step + 1e-6);
    return Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => (first + i) * step || 0);
  };
  if (axis.log && high - low >= 2) {
    return multiples(low, high, Math.ceil((high - low) / room)).map((power) => named(10 ** power));
  }
  if (axis.log && high - low >= 0.7) {
    return multiples(low - 1, high, 1).flatMap((power) => [1, 2, 5].map((m) => named(m * 10 ** power)));
  }
  const [from, to] = axis.log ? [10 ** low, 10 ** high] : [low, high];
  const rough = (to - from) / room || 1, power = 10 ** Math.floor(Math.log10(rough));
  // The finest ticks that have room, or the next finer if those are too few to read a scale from.
  const steps = [0.5, 1, 2, 5, 10].map((m) => m * power), roomy = steps.findIndex((step) => step >= rough * 0.999);
  const ticks = multiples(from, to, steps[roomy]);
  return (ticks.length < 3 ? multiples(from, to, steps[roomy - 1]) : ticks).map(named);
}

function markersOf(mark, xs, ys, indices) {
  const r = (mark.markersize * PX) / 2, shape = SHAPES[mark.marker];
  // The outline is written once, as steps from a marker's centre. A circle is a round-ended line of no length.
  const steps = shape?.map((v, j) => px(px(v * r) - px((shape[j - 2] ?? 0) * r))), outline = shape ? `m${steps}z` : "h0";
  let d = "";
  for (const i of indices) if (Number.isFinite(xs[i] + ys[i])) d += `M${xs[i]},${ys[i]}${outline}`;
  const color = paint(mark.color), alpha = mark.alpha ?? 1;
  return svg("path", shape ? { d, fill: color, "fill-opacity": alpha }
    : { d, stroke: color, "stroke-opacity": alpha, "stroke-width": 2 * r, "stroke-linecap": "round" });
}

function lineOf(mark, xs, ys) {
  let d = "", pen = "M";
  xs.forEach((x, i) => {
    const present = Number.isFinite(x + ys[i]);
    if (present) d += `${pen}${x},${ys[i]}`;
    pen = present ? "L" : "M";
  });
  const color = paint(mark.color), alpha = mark.alpha ?? 1, width = (mark.linewidth ?? 0) * PX;
  return svg("path", {
    d, fill: mark.kind === "fill" ? color : "none", "fill-opacity": alpha,
    stroke: color, "stroke-opacity": alpha, "stroke-width": width, "stroke-linejoin": "round",
    "stroke-dasharray": (DASHES[mark.linestyle] ?? []).map((length) => length * width).join(),
  });
}

const pathsOf = (mark, xs, ys, marked = mark.markevery ?? xs.keys()) => [
  mark.linestyle !== "none" && lineOf(mark, xs, ys),
  mark.marker && markersOf(mark, xs, ys, marked),
].filter(Boolean);

function legendOf(scene) {
  const entries = new Map();
  for (const { marks, settings } of scene.axes) {
    for (const mark of settings.legend ? marks : []) {
      if (!mark.label) continue;
      const [xs, ys] = mark.kind === "fill" ? [[4, 24, 24, 4], [2, 2, 12, 12]] : [[0, 14, 28], [7, 7, 7]];
      const sample = pathsOf({ ...mark, markersize: Math.min(mark.markersize, 8) }, xs, ys, [1]);
      entries.set(mark.label, html("span", { style: "margin-right:1.1em;display:inline-block" }, [
        svg("svg", { width: 28, height: 14, style: "vertical-align:-2px" }, sample),
        html("span", {}, ` ${mark.label}`),
      ]));
    }
  }
  return [...entries.values()];
}

function panelOf({ marks: encoded, settings }, width, height) {
  const marks = encoded.map((mark) => ({ ...mark, x: floats(mark.x), y: floats(mark.y) }));
  const x = axisOf(settings, "x"), y = axisOf(settings, "y");
  const within = (axis) => ([at]) => (axis.unit(at) - axis.from) / (axis.to - axis.from) > -1e-6
    && (axis.unit(at) - axis.from) / (axis.to - axis.from) < 1 + 1e-6;
  const yticks = (settings.yticks ?? ticksOf(y, height / 48)).filter(within(y));
  // Room for at least four characters, so that the frame stays put while an animation plays.
  const longest = Math.max(yticks.length ? 27 : 0, ...yticks.map(([, name]) => widthOf(name, 12)));
  const margin = settings.ylabel ? 20 : 2, left = margin + Math.min(longest + 1, 0.45 * width) + 8, top = 8;
  let w = Math.max(20, width - left - 16), h = height - top - (settings.xlabel ? 40 : 22);
  if (settings.aspect === "equal") {
    const shape = Math.abs((x.to - x.from) / (y.to - y.from));
    [w, h] = [Math.min(w, h * shape), Math.min(h, w / shape)];
  }
  const X = (value) => px(((x.unit(value) - x.from) / (x.to - x.from)) * w);
  let xticks = (settings.xticks ?? ticksOf(x, Math.max(2, w / 62))).filter(within(x)).sort(([a], [b]) => X(a) - X(b));
  // Numbers that would touch are thinned out. Names, and numbers in no order, are all kept and share the room.
  const gapAt = (i) => Math.abs(X(xticks[i][0]) - X(xticks[i - 1][0]));
  const touches = ([, name], i) => i && gapAt(i) < (widthOf(name, 12) + widthOf(xticks[i - 1][1], 12)) / 2 + 5;
  const rises = xticks.slice(1).map(([, name], i) => numberIn(name) - numberIn(xticks[i][1]));
  const areNumbers = rises.every((rise) => rise >= 0) || rises.every((rise) => rise <= 0);
  while (areNumbers && xticks.some(touches)) xticks = xticks.filter((_, i) => i % 2 === 0);
  const whole = [-left, width - left];
  const roomFor = (i) => (areNumbers ? whole : [i ? X(xticks[i][0]) - gapAt(i) / 2 + 1 : whole[0],
    i + 1 < xticks.length ? X(xticks[i][0]) + gapAt(i + 1) / 2 - 1 : whole[1]]);
  const Y = (value) => px(h - ((y.unit(value) - y.from) / (y.to - y.from)) * h);
  const drawn = (mark) => pathsOf(mark, mark.across === "x" ? [0, w] : Array.from(mark.x, X),
    mark.across === "y" ? [0, h] : Array.from(mark.y, Y));
  // Words need more contrast than lines do, so their colour leans towards the theme's own text.
  const written = (mark) => label(mark.s, X(mark.x[0]), [2, whole[1]],
    { align: mark.ha, size: mark.fontsize * PX, weight: mark.fontweight },
    { y: Y(mark.y[0]), dy: BASELINES[mark.va] ?? 0, style: `fill:color-mix(in srgb,${paint(mark.color)} 75%,currentColor)` });
  // Lines and fills stop at the frame, but a marker on its edge is drawn whole.
  const frame = { x: -2, y: -2, width: w + 4, height: h + 4, viewBox: `-2 -2 ${w + 4} ${h + 4}` }, layers = [];
  for (const mark of marks.filter(({ kind }) => kind !== "text")) {
    const style = `overflow:${mark.linestyle === "none" ? "visible" : "hidden"}`;
    if (layers.at(-1)?.attributes.style !== style) layers.push(svg("svg", { ...frame, style }));
    layers.at(-1).content.push(...drawn(mark));
  }
  const grid = xticks.map(([at]) => `M${X(at)},0V${h}`).concat(yticks.map(([at]) => `M0,${Y(at)}H${w}`));
  const rule = (d, opacity) => svg("path", { d, fill: "none", stroke: "currentColor", "stroke-opacity": opacity });
  const parts = [
    [rule(grid.join(""), 0.1), ...layers],
    [rule(`M0,0V${h}H${w}`, 0.55), ...marks.filter(({ kind }) => kind === "text").map(written)],
    xticks.map(([at, name], i) => label(name, X(at), roomFor(i), {}, { y: h + 16 })),
    yticks.map(([at, name]) => label(name, -6, [margin - left, -6], { align: "right" }, { y: Y(at) + 4 })),
    [label(settings.xlabel ?? "", w / 2, whole, { size: 13 }, { y: h + 34 }),
      label(settings.ylabel ?? "", -h / 2, [top - height, top], { size: 13 }, { y: 14 - left, transform: "rotate(-90)" })],
  ];
  return html("div", { style: `width:${width}px;display:flex;flex-direction:column;justify-content:flex-end` }, [
    html("div", { style: "font-weight:600;padding:4px 0 0 8px" }, String(settings.title ?? "")),
    svg("svg", { width, height, fill: "currentColor", "font-size": 12, style: "overflow:visible" },
      parts.map((part) => svg("g", { transform: `translate(${left},${top})` }, part))),
  ]);
}

// Asking makes the browser lay out the whole page there and then, so the answer is kept until `el` is resized.
function measure(el) {
  el.measured = { width: el.clientWidth, font: getComputedStyle(el).fontFamily };
}

// Fill `el` with one scene. Panels stand side by side, or one above another on a narrow screen.
export function draw(el, scene) {
  if (!el.measured?.width) measure(el);
  typeface = el.measured.font || "sans-serif";
  const width = Math.min(el.measured.width || 760, 1000) - 2;
  const total = scene.widths.reduce((sum, share) => sum + share);
  const shares = scene.widths.map((share) => Math.floor((width * share) / total));
  const isNarrow = width < 480 || Math.min(...shares) < 170;
  update(el, [html("div", { style: "font-size:13px;line-height:1.4;overflow-wrap:anywhere;max-width:1000px" }, [
    html("div", { class: "bandit-caption", style: `font-size:14px;min-height:${scene.caption ? 2.8 : 0}em` }, String(scene.caption)),
    html("div", { style: "display:flex;flex-wrap:wrap" },
      scene.axes.map((panel, i) => panelOf(panel, isNarrow ? width : shares[i], scene.height))),
    html("div", { style: "padding:2px 8px" }, legendOf(scene)),
  ])]);
}

// Call `redraw` whenever the element's width changes, and return a function that stops doing so.
export function onResize(el, redraw) {
  const observer = new ResizeObserver(() => {
    if (!el.clientWidth || el.clientWidth === el.measured?.width) return;
    measure(el);
    requestAnimationFrame(redraw);
  });
  observer.observe(el);
  return () => observer.disconnect();
}

// Left alone, a slider's readout goes on showing a typed number that is not in use: until Enter is pressed
// or, on a slider with fixed stops, for ever. So leaving the readout applies it, or asks for the nearest stop.
function applyTyping(explorer, model) {
  const withStops = [...explorer.querySelectorAll(".bandit-steps")];
  for (const slider of explorer.querySelectorAll(".widget-slider")) {
    const readout = slider.querySelector(".widget-readout");
    readout.onbeforeinput = () => void (readout.untyped ??= readout.textContent);
    readout.onkeydown = (event) => {
      if (!event.isTrusted || event.key !== "Enter") return;
      event.preventDefault();
      event.stopPropagation();
      slider.querySelector(".noUi-handle").focus();
    };
    readout.onblur = () => {
      if (readout.untyped == null) return;
      const typed = numberIn(readout.textContent);
      const stops = withStops.indexOf(slider);
      readout.textContent = stops < 0 ? typed : readout.untyped;
      readout.untyped = null;
      if (stops < 0) readout.dispatchEvent(new KeyboardEvent("keydown", { keyCode: 13, bubbles: true }));
      else if (Number.isFinite(typed)) model.send({ stops, typed });
    };
  }
}

// ipywidgets leaves sliders and Play unnamed, and JupyterLab takes a drop-down list's arrow keys for itself.
function assist(explorer) {
  const idOf = (node) => (node.id ||= `bandit-${Math.random()}`);
  for (const list of explorer.querySelectorAll("select")) list.dataset.lmSuppressShortcuts = "true";
  for (const slider of explorer.querySelectorAll(".widget-slider")) {
    const name = Array.from(slider.querySelectorAll(".widget-label, .widget-readout"), idOf);
    slider.querySelector(".noUi-handle")?.setAttribute("aria-labelledby", name.join(" "));
  }
  explorer.querySelectorAll(".widget-play button")
    .forEach((button, i) => button.setAttribute("aria-label", ["Play or pause", "Stop", "Repeat"][i]));
}

function render({ model, el }) {
  let scenes, waiting;
  const redraw = () => draw(el, scenes[Math.min(model.get("frame"), scenes.length - 1)]);
  const load = () => {
    scenes = JSON.parse(model.get("scenes"));
    redraw();
    // While a control is moving, Python sends only the step on show. Ask for the rest once it stops.
    clearTimeout(waiting);
    if (model.get("is_preview")) waiting = setTimeout(() => model.send({}), 200);
  };
  el.className += " bandit-chart";
  el.style.cssText = "color:var(--jp-content-font-color1,inherit);min-width:0;contain:content";
  el.setAttribute("role", "figure");
  el.setAttribute("aria-label", model.get("alt"));
  model.on("change:scenes", load);
  model.on("change:frame", redraw);
  load();
  const onFocus = ({ target }) => {
    if (!el.parentElement?.contains(target)) return;
    assist(el.parentElement);
    applyTyping(el.parentElement, model);
  };
  document.addEventListener("focusin", onFocus);
  const stopResizing = onResize(el, redraw);
  return () => {
    document.removeEventListener("focusin", onFocus);
    stopResizing();
  };
}

export default { render };
