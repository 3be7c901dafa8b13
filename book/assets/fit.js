const tooWide = (element) => element.scrollWidth > element.clientWidth + 1;

// Make each element's text just small enough to fit its width, but no less than `least` of its usual size.
// They shrink together, since the page is laid out again whenever a change is followed by a measurement.
function fitWidths(elements, least) {
  elements.forEach((element) => void (element.style.fontSize = ""));
  let wide = [...elements];
  const usual = new Map(wide.map((element) => [element, parseFloat(getComputedStyle(element).fontSize)]));
  for (let share = 0.97; share >= least && (wide = wide.filter(tooWide)).length; share -= 0.03) {
    wide.forEach((element) => void (element.style.fontSize = `${usual.get(element) * share}px`));
  }
}

// In Python indentation has a meaning, so what a long line wraps onto must stand further in than the line itself.
addEventListener("DOMContentLoaded", () => {
  for (const line of document.querySelectorAll("code.sourceCode > span")) {
    line.style.setProperty("--hang", `${line.textContent.search(/\S|$/) + 2}ch`);
  }
});
