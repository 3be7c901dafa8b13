// The controls of a recorded explorer. They offer the settings that book/grids.py chose, and no others.

const escaped = (text) => String(text).replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

function element(markup) {
  const template = document.createElement("template");
  template.innerHTML = markup;
  return template.content.firstChild;
}

// A button that keeps the keyboard's focus while it can do nothing.
function button(words, act) {
  const made = element(`<button type="button">${escaped(words)}</button>`);
  made.onclick = () => made.ariaDisabled === "true" || act();
  return made;
}

// Each kind makes its element, and a function that shows a stop on it. `at()` is the latest stop asked for.
const KINDS = {
  slider({ label, stops }, move) {
    const box = element(`<label class="slider"><span>${escaped(label)}</span><span class="readout"></span>
      <input type="range" aria-label="${escaped(label)}" min="0" max="${stops.length - 1}"></label>`);
    const [, readout, slider] = box.children;
    readout.style.minWidth = `${0.9 * Math.max(...stops.map((stop) => stop.length))}ch`; // so that nothing shifts
    slider.oninput = () => move(slider.valueAsNumber);
    return [box, (stop) => {
      slider.value = stop;
      slider.setAttribute("aria-valuetext", (readout.textContent = stops[stop]));
    }];
  },

  box(control, move, at) {
    const { label, stops } = control, [slider, show] = KINDS.slider(control, move);
    const box = element(`<div class="slider box"><span>${escaped(label)}</span>
      <input type="text" inputmode="decimal" aria-label="${escaped(label)}, typed"></div>`);
    const field = box.querySelector("input"), numbers = stops.map(numberIn);
    box.append(slider.querySelector("input"));
    field.onchange = () => {
      const typed = numberIn(field.value), gaps = numbers.map((number) => Math.abs(number - typed));
      if (!Number.isFinite(typed)) return move(at(), `“${field.value}” is not a number.`);
      const stop = gaps.indexOf(Math.min(...gaps));
      move(stop, gaps[stop] ? `The nearest recorded setting to ${field.value} is ${stops[stop]}.` : "");
    };
    return [box, (stop) => {
      show(stop);
      field.value = stops[stop];
    }];
  },

  list({ label, stops }, move) {
    const options = stops.map((stop) => `<option>${escaped(stop)}</option>`).join("");
    const box = element(`<label class="list"><span>${escaped(label)}</span><select>${options}</select></label>`);
    const list = box.querySelector("select");
    list.onchange = () => move(list.selectedIndex);
    return [box, (stop) => void (list.selectedIndex = stop)];
  },

  again({ label, stops }, move, at) {
    const box = element(`<div class="again"><span class="readout"></span></div>`);
    const again = button(label, () => move((at() + 1) % stops.length));
    box.prepend(again);
    return [box, (stop) => {
      again.textContent = stop + 1 < stops.length ? label : "Back to the first";
      box.lastChild.textContent = `${stop + 1} of ${stops.length}`;
    }];
  },

  presses({ buttons, next }, move, at) {
    const box = element(`<div class="presses"><span class="readout"></span></div>`), readout = box.firstChild;
    const made = buttons.slice(0, -1).map((words, i) => button(words, () => move(next[at()][i] ?? at())));
    box.prepend(...made, button(buttons.at(-1), () => move(0)));
    return [box, (stop) => {
      made.forEach((each, i) => void (each.ariaDisabled = [null, stop].includes(next[stop][i])));
      readout.textContent = next[stop].includes(null) ? "The recording ends here." : "";
    }];
  },
};

// Fill `panel`, and give a function that shows the opening. `present` is player.js's.
function gridControls(panel, recording, present) {
  const { controls, states } = recording;
  let asked = 0, shown = 0;
  const hiddenAt = (state) => controls.map(({ hidden }, i) => hidden
    || controls.some(({ hides }, other) => hides?.[states[state][other]].includes(i)));

  // The recorded state with this control at this stop, and the least change to the others.
  function nearest(moved, stop) {
    let best, least = Infinity;
    states.forEach((state, number) => {
      if (state[moved] !== stop) return;
      let distance = 0;
      controls.forEach(({ kind, stops }, i) => {
        const gap = i === moved ? 0 : Math.abs(state[i] - states[asked][i]);
        if (gap) distance += (kind === "again" ? 0.4 : 1) * (1 + gap / stops.length);
      });
      if (distance < least) [best, least] = [number, distance];
    });
    return best;
  }

  function display(state) {
    asked = shown = state;
    const hidden = hiddenAt(state);
    made.forEach(([box, show], i) => {
      box.inert = hidden[i]; // it keeps its place, so that the others stay under the reader's hand
      show(states[state][i]);
    });
  }

  function move(moved, stop, note = "") {
    const state = (asked = nearest(moved, stop)), hidden = hiddenAt(state);
    const others = controls.flatMap(({ label, stops }, i) => {
      const name = stops[states[state][i]];
      return i !== moved && !hidden[i] && name && states[state][i] !== states[shown][i] ? `“${label}” is now ${name}` : [];
    });
    if (others.length) note += ` That combination is not recorded, so ${others.join(" and ")}.`;
    present(recording.scenesAt(state), (arrived) => display(arrived ? state : shown), note.trim())
      .then(() => requestAnimationFrame(() => setTimeout(prepare, 0, moved, 2))); // once this move is painted
  }

  // Fetch what this control is likely to ask for next.
  function prepare(moved, reach) {
    const from = states[asked][moved];
    recording.prepare([...controls[moved].stops.keys()]
      .filter((stop) => controls[moved].next?.[from].includes(stop) ?? Math.abs(stop - from) <= reach)
      .map((stop) => nearest(moved, stop)));
  }

  const made = controls.map((control, i) => KINDS[control.kind](control, (...to) => move(i, ...to), () => states[asked][i]));
  made.forEach(([box], i) => {
    box.hidden = controls[i].hidden;
    box.onpointerenter = () => prepare(i, 1);
    box.addEventListener("focusin", () => prepare(i, 1));
    panel.append(box);
  });
  // A finger gives no warning, so each control's first move is fetched when the reader has scrolled to it.
  new IntersectionObserver((seen) => {
    if (seen.at(-1).isIntersecting) made.forEach(([box], i) => box.inert || prepare(i, 1));
  }).observe(panel);
  return present(recording.scenesAt(0), () => display(0));
}
