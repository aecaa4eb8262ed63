// The Live tab: each camera's picture, its rates and the aiming aid.

import { $, fill, html } from "./dom.js";
import { Stage } from "./stage.js";

export const EVERY_MS = 250;
const RATE_SPAN_S = 4;
const cards = new Map();

class Card {
  #stage = new Stage();
  #state = html("span");
  #rates = html("p", { class: "quiet rates" });
  #aim = html("div", { class: "aim" }, html("p", { class: "quiet" }, "To aim the camera, stand a car where plates should be read."));
  #samples = [];
  #lastPlate = null;

  constructor(name) {
    const heading = html("div", { class: "heading" }, html("h2", {}, name), this.#state);
    const side = html("div", {}, heading, this.#rates, this.#aim);
    this.element = html("article", { class: "card camera" }, this.#stage.element, side);
  }

  async update(camera, clock) {
    const [state] = camera.state.split(" ");
    this.#state.textContent = state;
    this.#state.className = `badge ${{ away: "bad", opening: "warn" }[state] ?? "good"}`;
    this.#showRates({ ...camera, clock });
    await this.#stage.update(camera);
    const plates = this.#stage.view?.plates ?? [];
    const widest = [...plates].sort((a, b) => b.box[2] - a.box[2])[0];
    // A car passes in a moment, so its measurements stay until the next one.
    this.#lastPlate = widest ?? this.#lastPlate;
    const inView = widest && state !== "away";
    if (this.#lastPlate) this.#showAim(inView ? "The plate in view" : "The last plate seen");
  }

  #showRates(now) {
    const recent = (old) => old.frames <= now.frames && now.clock - old.clock <= RATE_SPAN_S;
    this.#samples = [...this.#samples.filter(recent), now];
    const [then] = this.#samples;
    const span = now.clock - then.clock;
    const rate = (count) => (span > 0 ? ((now[count] - then[count]) / span).toFixed(1) : "…");
    this.#rates.textContent = `${rate("frames")} frames/s · ${rate("dropped")} dropped/s (${now.dropped} in all)`;
  }

  #showAim(title) {
    const { gauges } = this.#lastPlate;
    const tile = ({ name, value, unit, advice }) =>
      html("div", { class: advice ? "warn" : "good" }, html("dt", {}, name), html("dd", {}, `${value}${unit === "px" ? " " : ""}${unit}`));
    const advice = gauges
      .filter((gauge) => gauge.advice)
      .map(({ name, advice }) => html("p", { class: "advice" }, html("b", {}, `${name}: `), advice));
    fill(
      this.#aim,
      html("h3", {}, title),
      html("dl", { class: "gauges" }, gauges.map(tile)),
      advice.length ? advice : html("p", {}, "Well aimed. Nothing to change."),
    );
  }
}

export async function update({ cameras, clock_s }) {
  if (!cameras.length || cameras.some(({ name }) => !cards.has(name))) {
    cards.clear();
    for (const { name } of cameras) cards.set(name, new Card(name));
    const none = html("p", { class: "card" }, "No camera is configured. The API still reads uploaded pictures.");
    fill($("#view-live"), cameras.length ? [...cards.values()].map((card) => card.element) : none);
  }
  await Promise.all(cameras.map((camera) => cards.get(camera.name).update(camera, clock_s)));
}
