// Puts a recorded explorer in place of its still. The build joins this to chart.js, scenes.js, controls.js and game.js.

// Play, pause and scrub. `show(frame)` draws a frame, and `length()` is how many the present settings have.
function transportOf(figure, { still, interval }, length, show) {
  const bar = element(`<div class="transport"><input type="range" aria-label="Step of the animation" min="0">
    <span class="readout" aria-hidden="true"></span></div>`);
  const [slider, count] = bar.children, toggle = () => (timer ? pause() : play());
  const playButton = button("Play", toggle);
  // A finger cannot move the slider by one step of a hundred.
  const stepButton = (sign, ariaLabel, by) => Object.assign(button(sign, () => stopAt(frame + by)), { ariaLabel });
  bar.prepend(playButton, stepButton("‹", "One step back", -1), stepButton("›", "One step on", 1));
  let timer = null;
  let frame = still < 0 ? null : still;
  let touched = false; // it opens on the still, which the text describes, but first plays from the start

  function go(to = frame ?? length() + still) {
    frame = Math.max(0, Math.min(to, length() - 1));
    Object.assign(slider, { max: length() - 1, value: frame });
    count.textContent = `step ${frame + 1} / ${length()}`;
    slider.setAttribute("aria-valuetext", show(frame).caption || count.textContent);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    playButton.textContent = "Play";
  }

  function play() {
    if (!touched || frame === length() - 1) go(0);
    touched = true;
    playButton.textContent = "Pause";
    timer = setInterval(() => {
      go(frame + 1);
      if (frame === length() - 1) pause();
    }, interval);
  }

  function stopAt(to) {
    touched = true;
    pause();
    go(to);
  }

  slider.oninput = () => stopAt(slider.valueAsNumber);
  figure.player = { pause, toggle, step: (by) => stopAt(touched ? frame + by : 0) }; // for a deck's keys
  return [bar, () => go()];
}

async function startExplorer(figure, recording) {
  const panel = element(`<div class="panel"></div>`), note = element(`<p class="note" role="status"></p>`);
  const chart = element(`<div class="chart" role="img"></div>`), spoken = element(`<p class="spoken" role="status"></p>`);
  const inDeck = figure.closest(".reveal"), { alt } = figure.querySelector("img");
  let scenes, latest, surround = 0, tallest = 0;

  function show(frame) {
    const scene = scenes.at(frame);
    if (inDeck) {
      // The slide gives the chart whatever room is left, and the axes take what its words do not.
      const drawAt = (height) => (draw(chart, { ...scene, height }), chart.firstChild.offsetHeight - height);
      const room = () => Math.min(1.25 * scene.height, Math.max(120, chart.clientHeight - surround));
      const words = drawAt(room());
      if (words > surround) {
        surround = words;
        drawAt(room());
      }
    } else {
      draw(chart, scene);
    }
    return scene;
  }

  const [transport, refresh] = recording.interval ? transportOf(figure, recording, () => scenes.length, show) : [[], () => show(0)];

  // Draw scenes when they come, unless the reader has moved on. Only then, or if they fail, are the controls settled.
  function present(coming, settle, message = "") {
    latest = coming;
    chart.ariaBusy = true;
    const finish = (arrived) => {
      if (latest !== coming) return;
      const isFirst = !scenes;
      chart.ariaBusy = false;
      note.textContent = arrived ? message : "That setting did not load. Check your connection, and try again.";
      settle(Boolean(arrived));
      if (!arrived) return;
      scenes = arrived;
      if (isFirst) figure.querySelector("a").replaceWith(...[panel, transport, note, chart, spoken].flat());
      refresh();
      chart.ariaLabel = (!isFirst && chart.querySelector(".bandit-caption").textContent) || alt;
      if (!isFirst) spoken.textContent = chart.ariaLabel;
    };
    const done = coming.then(finish, () => finish(null));
    if (scenes) figure.ready = done;
    return done;
  }

  figure.recording = recording;
  figure.dataset.preventSwipe = "";
  // In a deck, these keys would also change the slide.
  figure.onkeydown = (event) => {
    if (event.target.matches("select") || [" ", "Enter"].includes(event.key)) event.stopPropagation();
  };
  await (recording.deals ? gameControls : gridControls)(panel, recording, present);
  // Captions and legends differ in length. Keeping room for the tallest so far stops the page from jumping about.
  const keepRoom = () => {
    if (!inDeck) chart.style.minHeight = `${(tallest = Math.max(tallest, chart.firstChild.offsetHeight))}px`;
  };
  new ResizeObserver(keepRoom).observe(chart.firstChild);
  figure.redraw = () => {
    surround = tallest = 0;
    refresh();
    keepRoom();
  };
  onResize(chart, figure.redraw);
}
