// "Why this origin": the crop with what was found in it, and each method's evidence.

import { regionName } from "./api.js";
import { html, percent, rect, svg } from "./dom.js";

const METHODS = {
  country_code: "Country code",
  logo: "Logo",
  state_name: "Name strips",
  design: "Plate design",
  format: "Serial format",
};
// Evidence may point to these, though no passage has them as its origin.
const UNREPORTED = { BR: "Brazil (not supported)", VN: "Vietnam (not supported)", other: "An unsupported region" };
const COLOURS = 5;

export function why({ origin, image }, layout) {
  const groups = new Map();
  for (const seen of origin?.evidence ?? layout?.evidence ?? []) {
    const key = JSON.stringify([seen.method, seen.box]);
    if (!groups.has(key)) groups.set(key, { ...seen, kind: `series-${groups.size % COLOURS}`, all: [] });
    groups.get(key).all.push(seen);
  }
  const findings = [...groups.values()];
  const verdict = origin
    ? `${origin.name}, ${percent(origin.confidence)} sure.`
    : "Unknown: no method saw enough, the methods or the crops disagreed, or the region is not supported.";
  return [
    layout ? exhibit(image, layout, findings) : html("p", { class: "quiet" }, "No image is kept."),
    html("p", {}, verdict),
    findings.map((finding) => card(finding, image, layout)),
  ];
}

const photo = (href, { width, height }) => svg("image", { href, width, height });

function exhibit(image, layout, findings) {
  const viewBox = `0 0 ${layout.width} ${layout.height}`;
  return [
    svg(
      "svg",
      { viewBox, class: "exhibit", role: "img", "aria-label": "The crop" },
      photo(image, layout),
      layout.characters.map(({ box }) => rect(box, "character")),
      findings.map(({ box, kind }) => box && rect(box, `seen ${kind}`)),
    ),
    html("ol", { class: "characters", "aria-label": "Characters in this crop" },
      layout.characters.map(({ text, confidence }) =>
        html("li", {}, html("b", {}, text), html("small", { class: "quiet" }, percent(confidence))),
      ),
    ),
  ];
}

function closeUp(image, layout, [x, y, width, height]) {
  const pad = Math.max(height / 3, 2);
  const viewBox = [x - pad, y - pad, width + 2 * pad, height + 2 * pad].join(" ");
  return svg("svg", { viewBox, "aria-hidden": true }, photo(image, layout));
}

function card({ method, box, kind, all }, image, layout) {
  const details = [...new Set(all.map(({ detail }) => detail).filter(Boolean))].join(", ");
  const scores = all.map(({ region, score }) =>
    html("li", {}, UNREPORTED[region] ?? regionName(region), html("meter", { value: score }), percent(score)),
  );
  return html(
    "div",
    { class: `evidence ${kind}` },
    html(
      "div",
      {},
      html("b", {}, METHODS[method] ?? method),
      details && html("span", { class: "quiet" }, ` · ${details}`),
      html("ul", {}, scores),
    ),
    box && layout && closeUp(image, layout, box),
  );
}
