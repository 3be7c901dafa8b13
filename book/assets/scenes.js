// Loads and unpacks the files that book/scenes.py writes.

async function linesOf(encoded) {
  const text = await new Response(new Blob([bytesOf(encoded)]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  return text.split("\n");
}

function unpacked(text, { steps, gap }) {
  const [scene, differences] = JSON.parse(text);
  let next = 0, step = 0;
  for (const { marks, settings } of scene.axes) {
    for (const name of "xy") {
      const { log, from, to } = axisOf(settings, name);
      for (const mark of marks) {
        const points = (mark[name] = new Float64Array(mark[name]));
        for (let i = 0; i < points.length; i++) {
          step += differences[next++];
          const units = step === gap ? NaN : from + ((to - from) * step) / steps;
          points[i] = log ? 10 ** units : units;
        }
      }
    }
  }
  return scene;
}

// An explorer's recording, given the address and the lines of its first file.
function recordingOf(address, [opening, last]) {
  const about = JSON.parse(last);
  const addresses = about.starts.map((_, file) => new URL(`${file}.js`, address).href);
  const files = [Promise.resolve([opening])];
  const fileOf = (state) => about.starts.findLastIndex((start) => start <= state);
  const load = (file) => (files[file] ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: addresses[file], receive: resolve });
    script.onload = script.onerror = () => {
      script.remove();
      reject(new Error(`${script.src} did not load`)); // of no effect once the script has called `recorded`
    };
    document.head.append(script);
  }).catch((error) => {
    delete files[file]; // so that the next move tries again
    throw error;
  }));
  return {
    ...about,
    addresses,
    prepare: (states) => new Set(states.map(fileOf)).forEach((file) => load(file).catch(() => {})),
    async scenesAt(state) {
      const texts = (await load(fileOf(state)))[state - about.starts[fileOf(state)]].split("\t");
      return { length: texts.length, at: (frame) => unpacked(texts[frame], about) };
    },
  };
}

// Each file is one call of this. The page loads the first, from inside the explorer's figure.
window.recorded = (encoded) => {
  const script = document.currentScript, lines = linesOf(encoded);
  if (script.receive) return script.receive(lines);
  const figure = script.closest("figure");
  figure.ready = lines.then((first) => startExplorer(figure, recordingOf(script.src, first)));
};
