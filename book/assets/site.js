addEventListener("load", async () => {
  // The search box's hidden spinner would otherwise make the browser draw a frame every second, for ever.
  document.querySelector(".aa-LoadingIndicator animateTransform")?.remove();

  // On a narrow screen, wide formulas and tables shrink a little, and only then scroll within themselves.
  await document.fonts.ready;
  const main = document.querySelector("main"), isOnShow = (element) => !element.closest("details:not([open])");
  const fit = (part) => fitWidths([...part.querySelectorAll(".katex-display, table")].filter(isOnShow), 0.7);
  let width;
  new ResizeObserver(() => {
    if (width === main.clientWidth) return;
    width = main.clientWidth;
    requestAnimationFrame(() => fit(main));
  }).observe(main);
  main.addEventListener("toggle", ({ target }) => fit(target), true);
});
