// The drawing as a file. It is read off the stage, so it looks the same, and is written as plain SVG shapes that
// need no style sheet and open in any program.

const PICTURE_MARGIN = 44;
const PNG = { scale: 2, longestSide: 8000 };
const PAINT = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "stroke-opacity",
];
const FONT = ["font-size", "font-weight", "font-style", "text-decoration-line"];

const colourProbe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
const plainColours = new Map();

/** Any CSS colour as `#rrggbb`, which older programs know too. */
function plainColour(colour) {
  return remembered(plainColours, colour, () => {
    colourProbe.clearRect(0, 0, 1, 1);
    colourProbe.fillStyle = colour === "none" ? "transparent" : colour;
    colourProbe.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = colourProbe.getImageData(0, 0, 1, 1).data;
    return alpha
      ? `#${[red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("")}`
      : "none";
  });
}

function styleAttributes(element, names) {
  const style = getComputedStyle(element);
  const valueOf = (name) =>
    ["fill", "stroke"].includes(name)
      ? plainColour(style[name])
      : style.getPropertyValue(name).replaceAll("px", "");
  return Object.fromEntries(
    names.map((name) => [name.replace("-decoration-line", "-decoration"), valueOf(name)]),
  );
}

/** A copy of an SVG element, with its looks as attributes. */
function paintedCopy(element) {
  const copy = element.cloneNode();
  for (const name of ["class", "style"]) copy.removeAttribute(name);
  if (element.tagName === "text") {
    const centred = { "text-anchor": "middle", dy: "0.35em" };
    return filled(copy, { ...styleAttributes(element, ["fill", ...FONT]), ...centred }, [
      element.textContent,
    ]);
  }
  const looks = element.children.length ? {} : styleAttributes(element, PAINT);
  return filled(
    copy,
    looks,
    [...element.children].filter((child) => child.tagName !== "title").map(paintedCopy),
  );
}

/** As much of the text as the stage shows. */
function shownText(element, style) {
  const letters = [...printable(element.textContent)];
  if (element.scrollWidth <= element.clientWidth) return letters.join("");
  const isTooWide = () =>
    textWidth(`${letters.join("")}…`, `${style.fontWeight} ${style.fontSize}`) > element.clientWidth;
  letters.length = Math.min(letters.length, CARD_WIDTHS.most);
  while (letters.length && isTooWide()) letters.pop();
  return `${letters.join("")}…`;
}

/** The shapes of a card or of a part of one. `boxOf` gives an element's box in the drawing. */
function cardShapes(element, boxOf) {
  const [style, { x, y, width, height }] = [getComputedStyle(element), boxOf(element)];
  if (element.matches(".enter")) return [];
  if (element.matches(".icon")) {
    const outline = document.querySelector(element.firstChild.getAttribute("href")).firstChild.cloneNode();
    return filled(
      outline,
      { ...styleAttributes(element, PAINT), transform: `translate(${x} ${y}) scale(${width / 16})` },
      [],
    );
  }
  const box = { x, y, width, height, rx: parseFloat(style.borderTopLeftRadius) };
  const fill = plainColour(style.backgroundColor);
  const border = {
    fill: "none",
    stroke: plainColour(style.outlineColor),
    "stroke-width": parseFloat(style.outlineWidth),
  };
  const hasText = element.firstChild?.nodeType === Node.TEXT_NODE;
  const start =
    style.textAlign === "center"
      ? { x: x + width / 2, "text-anchor": "middle" }
      : { x: x + parseFloat(style.paddingLeft) };
  const text = {
    ...start,
    y: y + height / 2,
    dy: "0.35em",
    fill: plainColour(style.color),
    ...styleAttributes(element, FONT),
  };
  const shapes = [
    fill !== "none" && svg("rect", { ...box, fill }),
    hasText && svg("text", text, shownText(element, style)),
    [...element.children].filter((child) => !child.matches(".tags")).map((child) => cardShapes(child, boxOf)),
    element.matches(".card, .badge") &&
      style.outlineStyle !== "none" &&
      svg("rect", {
        ...box,
        ...border,
        "stroke-dasharray": style.outlineStyle === "dashed" ? "4 3" : undefined,
      }),
    [...element.querySelectorAll(":scope > .tags > *")].map((tag) => cardShapes(tag, boxOf)),
  ];
  return style.opacity === "1" ? shapes : svg("g", { opacity: style.opacity }, shapes);
}

/** All of the scene, also what is panned out of sight: `{text, width, height}`. */
function drawingAsSvg({ scene, camera }) {
  const bounds = extentOf(scene);
  const [x, y] = [bounds.x - PICTURE_MARGIN, bounds.y - PICTURE_MARGIN];
  const [width, height] = [bounds.width + 2 * PICTURE_MARGIN, bounds.height + 2 * PICTURE_MARGIN];
  const origin = byId("world").getBoundingClientRect();
  const unscaled = (pixels) => Math.round((10 * pixels) / camera.scale) / 10;
  const boxOf = (element) => {
    const box = element.getBoundingClientRect();
    return {
      x: unscaled(box.x - origin.x),
      y: unscaled(box.y - origin.y),
      width: unscaled(box.width),
      height: unscaled(box.height),
    };
  };
  const ground = getComputedStyle(document.querySelector("main"));
  const picture = svg(
    "svg",
    { viewBox: `${x} ${y} ${width} ${height}`, width, height, "font-family": FONT_FAMILY },
    svg("rect", { x, y, width, height, fill: plainColour(ground.backgroundColor) }),
    ["arrowheads", "links", "labels"].map(byId).map(paintedCopy),
    [...byId("cards").children].map((card) => svg("g", {}, cardShapes(card, boxOf))),
  );
  return { text: new XMLSerializer().serializeToString(picture), width, height };
}

async function drawingAsPng(stage) {
  const { text, width, height } = drawingAsSvg(stage);
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const scale = Math.min(PNG.scale, PNG.longestSide / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/png" });
}
