// The timeline's view and its pointer: seeking, zooming, and dragging a scene's ends.

import { byId } from "./dom.js";
import { paint } from "./timeline-paint.js";
import { clamp } from "./times.js";

const FIRST_SPAN_S = 180;
const SHORTEST_SPAN_S = 2;

export class Timeline {
  /** The search's hits, which are marked. */
  hits = [];
  #drag = null;
  #isDue = false;

  constructor(store, player) {
    Object.assign(this, { store, player, duration: store.video.duration_s, start: 0 });
    this.span = Math.min(this.duration, FIRST_SPAN_S);
    const [detail, overview] = [byId("detail"), byId("overview")];
    store.on("change", () => this.draw());
    player.addEventListener("time", () => this.#keepInView());
    new ResizeObserver(() => this.draw()).observe(detail);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());

    detail.onpointerdown = event => {
      if (event.button) return;
      detail.setPointerCapture(event.pointerId);
      this.#drag = { edge: this.#edgeAt(event), scene: player.scene, from: event.clientX };
      if (!this.#drag.edge) this.#dragTo(event);
    };
    detail.onpointermove = event => {
      if (this.#drag) this.#dragTo(event);
      else detail.style.cursor = this.#edgeAt(event) ? "ew-resize" : "";
    };
    detail.onpointerup = event => this.#drop(event);
    detail.onpointercancel = () => this.#endDrag();
    detail.addEventListener("wheel", event => {
      event.preventDefault();
      const step = Math.abs(event.deltaX) > Math.abs(event.deltaY) ? event.deltaX : event.deltaY;
      if (event.ctrlKey || event.metaKey) this.zoom(1.005 ** step, this.#timeAt(event));
      else this.#show(this.start + step * this.span / detail.clientWidth);
    }, { passive: false });
    overview.onpointerdown = overview.onpointermove = event => {
      if (event.buttons !== 1) return;
      overview.setPointerCapture(event.pointerId);
      this.#scrub(shareAt(overview, event) * this.duration);
      this.#show(player.time - this.span / 2);
    };
  }

  zoom(factor, around = this.player.time) {
    const span = clamp(this.span * factor, Math.min(SHORTEST_SPAN_S, this.duration), this.duration);
    const start = around - (around - this.start) * span / this.span;
    this.span = span;
    this.#show(start);
  }

  draw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      const { store, player, hits, start, span } = this, drag = this.#drag;
      const current = drag?.time === undefined ? player.scene : { ...drag.scene, [drag.edge]: drag.time };
      const shared = { store, hits, playhead: player.time };
      paint(byId("detail"), { ...shared, start, span, current });
      paint(byId("overview"), { ...shared, start: 0, span: this.duration, window: { start, span } });
    });
  }

  #show(start) {
    this.start = clamp(start, 0, this.duration - this.span);
    this.draw();
  }

  #keepInView() {
    const { time } = this.player;
    const isOutside = time < this.start || time > this.start + this.span;
    this.#show(isOutside && !this.#drag ? time - this.span / 4 : this.start);
  }

  #timeAt(event) { return this.start + shareAt(byId("detail"), event) * this.span; }

  /** Which end of the current scene is under the pointer, if either. */
  #edgeAt(event) {
    const { scene } = this.player, time = this.#timeAt(event);
    const reach = (event.pointerType === "touch" ? 14 : 6) * this.span / byId("detail").clientWidth;
    const edge = time < (scene.start_s + scene.end_s) / 2 ? "start_s" : "end_s";
    return Math.abs(scene[edge] - time) <= reach ? edge : null;
  }

  #scrub(time) {
    this.player.isPreviewing = false;
    this.player.seek(time);
  }

  #dragTo(event) {
    const drag = this.#drag, { frame_s } = this.store.video.playback;
    if (!drag.edge) return this.#scrub(this.#timeAt(event));
    if (drag.time === undefined && Math.abs(event.clientX - drag.from) < 3) return;
    const time = Math.round(this.#timeAt(event) / frame_s) * frame_s, { start_s, end_s } = drag.scene;
    const isStart = drag.edge === "start_s";
    drag.time = isStart ? Math.min(time, end_s - 0.1) : clamp(time, start_s + 0.1, this.duration);
    this.player.play(0);
    this.#scrub(drag.time + (isStart ? 0.002 : -0.004)); // Show the scene's first or last frame.
  }

  async #drop(event) {
    const drag = this.#drag;
    this.#endDrag();
    if (drag?.time !== undefined) {
      const at_s = (drag.scene.start_s + drag.scene.end_s) / 2;
      await this.store.edit({ kind: "move", at_s, [drag.edge]: drag.time });
    } else if (drag?.edge) {
      this.#scrub(this.#timeAt(event));
    }
  }

  #endDrag() {
    this.#drag = null;
    this.draw();
  }
}

function shareAt(canvas, event) {
  const box = canvas.getBoundingClientRect();
  return clamp((event.clientX - box.left) / box.width, 0, 1);
}
