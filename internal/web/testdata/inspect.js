// Returns the page's brightness, and what would get in a reader's way.
(() => {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (const colour of layers) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((byte) => byte / 255)
      .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const backgrounds = (e) => (e ? [...backgrounds(e.parentElement), getComputedStyle(e).backgroundColor] : []);

  const faults = new Set();
  const name = (e) => `${e.localName}.${e.getAttribute("class") ?? ""}`;
  for (const e of document.querySelectorAll("body *")) {
    if (!e.checkVisibility() || e.matches(".unseen, .skip")) continue;
    const edge = e.parentElement.closest(".card") ?? document.documentElement;
    if (e.getBoundingClientRect().right > edge.getBoundingClientRect().right + 1) faults.add(`${name(e)} overflows`);
    if (e.matches("input, select") && !e.labels?.length && !e.ariaLabel) faults.add(`${name(e)} has no label`);
    if (e.matches("a, button") && !e.textContent.trim()) faults.add(`${name(e)} has no text`);
    if ([...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim())) {
      const behind = backgrounds(e);
      const [a, b] = [luminance(behind) + 0.05, luminance([...behind, getComputedStyle(e).color]) + 0.05];
      if (Math.max(a / b, b / a) < 4.5) faults.add(`${name(e)} has too little contrast`);
    }
  }
  if (document.querySelectorAll("h1").length !== 1) faults.add("the page needs one h1");
  return { brightness: luminance(backgrounds(document.body)), faults: [...faults] };
})();
