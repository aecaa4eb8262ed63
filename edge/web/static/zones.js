// The Zones tab: draw a polygon, and get the YAML for it.

import { $, fill, html, svg } from "./dom.js";
import { Stage } from "./stage.js";

export const EVERY_MS = 1000;
const NAME = /^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/;
const REACH_PX = 22;
let stage, camera, corners = [], dragged = null;

export async function update({ cameras }) {
  const choice = $("#zone-camera");
  if (!choice.options.length) fill(choice, cameras.map(({ name }) => html("option", {}, name)));
  const chosen = cameras.find(({ name }) => name === choice.value);
  if (!chosen) return fill($("#zone-picture"), "No camera is configured.");
  if (chosen.name !== camera?.name) newStage();
  camera = chosen;
  await stage.update(camera);
  draw();
}

function newStage() {
  stage = new Stage();
  corners = [];
  fill($("#zone-picture"), stage.element);
  stage.canvas.onpointerdown = grab;
  stage.canvas.onpointermove = drag;
  stage.canvas.onpointerup = stage.canvas.onpointercancel = () => (dragged = null);
}

function grab(event) {
  if (!stage.view) return;
  const { left, top, width, height } = stage.canvas.getBoundingClientRect();
  const near = ([x, y]) =>
    Math.hypot(left + x * width - event.clientX, top + y * height - event.clientY) < REACH_PX;
  dragged = corners.some(near) ? corners.findIndex(near) : corners.length;
  stage.canvas.setPointerCapture(event.pointerId);
  drag(event);
}

function drag(event) {
  if (dragged === null) return;
  const { left, top, width, height } = stage.canvas.getBoundingClientRect();
  const share = (part) => Number(Math.min(Math.max(part, 0), 1).toFixed(3));
  corners[dragged] = [share((event.clientX - left) / width), share((event.clientY - top) / height)];
  draw();
}

function draw() {
  if (!stage?.view) return;
  const { width, height } = stage.view;
  fill(
    stage.sketch,
    svg("polygon", { points: stage.points(corners), class: "draft" }),
    corners.map(([x, y]) => svg("circle", { cx: x * width, cy: y * height, r: 8 * stage.unit })),
  );
  const name = $("#zone-name").value.trim();
  const fault =
    (!NAME.test(name) && "A name has letters, digits, - and _, and starts with a letter or digit.") ||
    (new Set(corners.map(String)).size < 3 && "A zone needs three corners or more.");
  const replaces = Object.hasOwn(camera.zones, name) ? `This replaces the zone ${name}. ` : "";
  $("#zone-hint").textContent =
    fault || `${replaces}Merge it into the config, then run: sudo systemctl reload edge-alpr`;
  $("#zone-copy").disabled = $("#zone-yaml").hidden = Boolean(fault);
  const text = fault ? "" : yaml({ ...camera.zones, [name]: corners });
  if ($("#zone-yaml").value !== text) $("#zone-yaml").value = text; // Or a selection would be lost.
}

function yaml(zones) {
  const key = (name) => (name === "null" ? '"null"' : name);
  const lines = Object.entries(zones).map(
    ([name, points]) => `      ${key(name)}: ${JSON.stringify(points).replaceAll(",", ", ")}`,
  );
  return ["cameras:", `  ${key(camera.name)}:`, "    zones:", ...lines, ""].join("\n");
}

$("#zone-name").oninput = draw;
$("#zone-undo").onclick = () => {
  corners.pop();
  draw();
};
$("#zone-clear").onclick = () => {
  corners = [];
  draw();
};
$("#zone-copy").onclick = () => {
  $("#zone-yaml").select();
  document.execCommand("copy"); // navigator.clipboard exists only with HTTPS or on localhost.
};
