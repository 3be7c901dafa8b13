addEventListener("load", async () => {
  // The search box's hidden spinner would otherwise make the browser draw a frame every second, for ever.
  document.querySelector(".aa-LoadingIndicator animateTransform")?.remove();

  // Quarto's menu opens its parts only for a mouse.
  for (const part of document.querySelectorAll(".sidebar-item-text[data-bs-toggle]")) {
    Object.assign(part, { href: "#", role: "link" });
  }

  // On a narrow screen, wide formulas and tables shrink a little, then wrap, and only then scroll.
  await document.fonts.ready;
  const main = document.querySelector("main"), isOnShow = (element) => !element.closest("details:not([open])");
  function fit(part) {
    const all = [...part.querySelectorAll(".katex-display, table")].filter(isOnShow);
    all.forEach((element) => element.classList.remove("wrapped"));
    fitWidths(all, 0.7);
    const wide = all.filter(tooWide);
    wide.forEach((element) => element.classList.add("wrapped"));
    fitWidths(wide, 0.7);
  }
  let width;
  new ResizeObserver(() => {
    if (width === main.clientWidth) return;
    width = main.clientWidth;
    requestAnimationFrame(() => fit(main));
  }).observe(main);
  main.addEventListener("toggle", ({ target }) => fit(target), true);
});
