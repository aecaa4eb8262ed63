// Stacked bars of passages by hour and origin.

import { regionName } from "./api.js";
import { html } from "./dom.js";

const HOUR_MS = 3_600_000;
const MOST_NAMED = 5;
const TICKS = 4;
const sum = (counts) => counts.reduce((total, { passages }) => total + passages, 0);

/** The commonest origins by name, then the others together, then the unknown ones. */
function series(counts) {
  const of = (wanted) => counts.filter(({ region }) => wanted(region));
  const named = [...new Set(counts.map(({ region }) => region).filter(Boolean))]
    .map((code) => ({ code, name: regionName(code), counts: of((region) => region === code) }))
    .sort((a, b) => sum(b.counts) - sum(a.counts))
    .slice(0, MOST_NAMED)
    .map((one, rank) => ({ ...one, kind: `series-${rank}` }));
  const isOther = (region) => region && !named.some(({ code }) => code === region);
  return [
    ...named,
    { name: "Others", kind: "series-other", counts: of(isOther) },
    { name: regionName(null), kind: "series-unknown", counts: of((region) => !region) },
  ].filter((one) => one.counts.length);
}

export function chart(counts, hours) {
  if (!counts.length) return html("p", { class: "quiet" }, "Nothing to count.");
  const all = series(counts);
  const last = Date.parse(counts.at(-1).hour);
  const starts = Array.from({ length: hours }, (_, n) => last - (hours - 1 - n) * HOUR_MS);
  const stacks = starts.map((start) =>
    all.map((one) => sum(one.counts.filter(({ hour }) => Date.parse(hour) === start))),
  );
  const peak = Math.max(...stacks.map((stack) => stack.reduce((a, b) => a + b)));
  const time = (start) =>
    new Date(start).toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" });

  const bars = stacks.map((stack, n) => {
    const parts = all.map((one, rank) => ({ ...one, count: stack[rank] })).filter((one) => one.count);
    const title = [time(starts[n]), ...parts.map(({ name, count }) => `${name}: ${count}`)].join("\n");
    const blocks = parts.map(({ kind, count }) => {
      const block = html("span", { class: kind });
      block.style.height = `${(100 * count) / peak}%`;
      return block;
    });
    return html("div", { title }, blocks);
  });
  const ticks = starts.filter((_, n) => n % (hours / TICKS) === 0);
  const end = new Date(last + HOUR_MS).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const caption = `${sum(counts)} in the ${hours} hours to ${end}; ${peak} in the busiest hour`;
  return [
    html("p", { class: "quiet" }, caption),
    html("div", { class: "bars", role: "img", "aria-label": caption }, bars),
    html("div", { class: "ticks quiet" }, ticks.map((start) => html("span", {}, time(start)))),
    html("ul", { class: "legend" }, all.map((one) =>
      html("li", {}, html("i", { class: one.kind }), `${one.name} `, html("b", {}, sum(one.counts))),
    )),
  ];
}
