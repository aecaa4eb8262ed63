// The Inside tab: the vehicles that have not left, and the finished stays.

import { json, regionName, request } from "./api.js";
import { $, fill, html, working } from "./dom.js";
import { moment, plate } from "./summary.js";

export const EVERY_MS = 3000;
// Pairing reads a month of passages, so it is asked for after each change to the store, and otherwise seldom.
const SLOW_MS = 30_000;
let shownFor, shownAt = -Infinity;

function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function leftButton(stay) {
  const button = html("button", { type: "button", "aria-label": `${stay.display} has left` }, "Has left");
  button.onclick = working(button, $("#inside-fault"), async () => {
    await request(`/v1/inside/${stay.entry_id}`, "DELETE");
    button.closest("li").remove();
  });
  return button;
}

/** A button for a passage whose gates all stayed shut. `faultPlace` must outlive it. */
export function cameInButton(passage, faultPlace) {
  const button = html("button", { type: "button" }, "It came in anyway");
  button.onclick = working(button, faultPlace, async () => {
    await request(`/v1/inside/${passage.id}`, "PUT");
    button.replaceWith(html("span", { class: "badge good", role: "status" }, "Counted as inside"));
  });
  return button;
}

function line(stay) {
  const when = stay.left ? `${moment(stay.entered)} to ${moment(stay.left)}, ${duration(stay.seconds)}` : `since ${moment(stay.entered)}`;
  const misread = stay.distance > 0 && html("span", { class: "badge warn" }, "read differently on leaving");
  return html("li", {}, html("span", { class: "facts" }, plate(stay), stay.label ?? regionName(stay.region), misread), html("span", { class: "quiet" }, when), !stay.left && leftButton(stay));
}

export async function update(status) {
  if (shownFor === status.revision && performance.now() - shownAt < SLOW_MS) return;
  const [inside, stays] = await Promise.all([json("/v1/inside"), json("/v1/stays?limit=50")]);
  [shownFor, shownAt] = [status.revision, performance.now()];
  $("#inside-count").textContent = `Inside now: ${inside.length}`;
  fill($("#vehicles-inside"), inside.map(line));
  fill($("#stays"), stays.length ? stays.map(line) : html("li", { class: "quiet" }, "None in the last 30 days."));
}
