// The menu Export: the trace and the drawing, to the clipboard or to a file.

const LONGEST_FILE_NAME = 80;

/** `trace` gives the selection's Trace, or null, and `name` what the files are named after. */
function connectExports({ stage, trace, name }) {
  const formats = [
    {
      label: "Trace as CSV",
      suffix: "csv",
      type: "text/csv",
      ofTrace: true,
      make: () => traceAsCsv(trace()),
    },
    {
      label: "Trace as Mermaid",
      suffix: "mmd",
      type: "text/plain",
      ofTrace: true,
      make: () => traceAsMermaid(trace()),
    },
    { label: "Drawing as SVG", suffix: "svg", type: "image/svg+xml", make: () => drawingAsSvg(stage).text },
    { label: "Drawing as PNG", suffix: "png", type: "image/png", make: () => drawingAsPng(stage) },
  ];
  const status = html("p", { class: "hint", role: "status" });

  async function copy({ label, type, make }) {
    // The item is made during the click, which is the only time that a browser allows it.
    if (type === "image/png") await navigator.clipboard.write([new ClipboardItem({ [type]: make() })]);
    else await navigator.clipboard.writeText(make());
    status.textContent = `${label} copied.`;
  }

  async function download({ suffix, type, make }) {
    const content = await make();
    // Without the mark, Excel reads the file in the system's code page.
    const mark = suffix === "csv" && /\P{ASCII}/u.test(content) ? "\ufeff" : "";
    const href = URL.createObjectURL(new Blob([mark, content], { type }));
    const stem = name()
      .replace(/[^\p{L}\p{N}._-]+/gu, "_")
      .slice(0, LONGEST_FILE_NAME);
    html("a", { href, download: `${stem}.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  const button = (verb, act, format, isPossible) => {
    const click = () =>
      act(format).catch((error) => (status.textContent = `The browser refused: ${error.message}`));
    const attributes = {
      class: "action",
      "aria-label": `${verb} ${format.label}`,
      disabled: isPossible ? undefined : "",
      click,
    };
    return html("button", attributes, verb);
  };
  byId("exports").addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    const [hasTrace, hasCards] = [trace() !== null, stage.scene.cards.length > 0];
    status.textContent = hasTrace ? "" : "Select a column or a table to export its trace.";
    const line = (format) => {
      const isPossible = format.ofTrace ? hasTrace : hasCards;
      return [
        html("span", {}, format.label),
        button("Copy", copy, format, isPossible),
        button("Download", download, format, isPossible),
      ];
    };
    byId("exports").replaceChildren(...formats.flatMap(line), status);
  });
}
