// The source's player. It can shuttle, and preview the cut by skipping what is dropped.

import { byId } from "./dom.js";
import { SegmentLoader } from "./segments.js";
import { clamp } from "./times.js";

const INSIDE_S = 0.002; // A seek to a boundary must land on the frame after it.
const LOOK_AHEAD_S = 9;
const REDRAW_S = 0.05;
const REWIND_MS = 200;

/** Events: `time`, whenever the playhead or the way of playing changes. */
export class Player extends EventTarget {
  /** The playhead, on the source's clock. It moves at once, even while the picture loads. */
  time = 0;
  isPreviewing = false;
  /** 0 when paused, and negative when going backwards. */
  speed = 0;
  #loader;
  #rewinding;
  #frame;
  #announced = 0;
  #failedAt = null;

  constructor(store) {
    super();
    this.store = store;
    this.video = document.querySelector("video");
    const { video } = this, { playback } = store.video;
    video.addEventListener("error", () => this.#fallBack());
    video.addEventListener("loadedmetadata", () => {
      // Without the picture's codec, a browser may play the sound alone and report nothing.
      if (!video.videoWidth) return this.#fallBack();
      video.currentTime = this.time;
      this.play(this.speed);
    });
    video.addEventListener("ended", () => video.ended && this.play(0));
    video.addEventListener("pause", () => video.paused && video.readyState && !video.error && this.speed > 0 && this.play(0));
    video.addEventListener("timeupdate", () => this.#follow()); // Also in a hidden tab.
    for (const type of ["loadstart", "waiting", "seeking", "seeked", "canplay", "playing"]) {
      video.addEventListener(type, () => this.#showWaiting());
    }
    if (playback.error) this.#explain(playback.error);
    else if (playback.direct) video.src = "source";
    else this.#fallBack();
  }

  get index() { return this.store.indexAt(this.time); }

  get scene() { return this.store.scenes[this.index]; }

  /** Where the playhead is in the cut. */
  get cutTime() {
    const played = clip => clamp(this.time - clip.start_s, 0, clip.end_s - clip.start_s);
    return this.store.clips.reduce((total, clip) => total + played(clip), 0);
  }

  seek(time) {
    this.time = clamp(time, 0, this.store.video.duration_s - INSIDE_S);
    if (this.video.readyState) this.video.currentTime = this.time;
    this.#changed();
  }

  goTo({ start_s }) {
    this.isPreviewing &&= this.store.scenes[this.store.indexAt(start_s + INSIDE_S)].selected;
    this.seek(start_s + INSIDE_S);
  }

  play(speed) {
    const { video } = this;
    const wasPaused = this.speed <= 0;
    // The playhead rests on the very frame that shows, which an edit may be about to use.
    if (!wasPaused && video.readyState && !video.seeking) this.time = Math.max(this.time, video.currentTime);
    this.speed = speed;
    clearInterval(this.#rewinding);
    cancelAnimationFrame(this.#frame);
    if (speed > 0) {
      if (wasPaused && this.#isAtEnd()) this.goTo(this.isPreviewing ? this.store.clips[0] : { start_s: 0 });
      video.playbackRate = speed;
      video.play().catch(() => {});
      const tick = () => {
        this.#frame = requestAnimationFrame(tick);
        this.#follow();
      };
      tick();
    } else {
      video.pause();
    }
    if (speed < 0) {
      this.#rewinding = setInterval(() => {
        if (this.time <= 0) this.play(0);
        else if (!video.seeking) this.seek(this.time + speed * REWIND_MS / 1000);
      }, REWIND_MS);
    }
    this.#changed();
  }

  /** Starts the preview at the playhead's clip or the cut's start, or ends it. */
  preview(isOn) {
    this.isPreviewing = isOn && this.store.clips.length > 0;
    if (this.isPreviewing && !this.scene.selected) this.goTo(this.store.clips[0]);
    this.play(this.isPreviewing ? 1 : 0);
  }

  #isAtEnd() {
    const end = (this.isPreviewing && this.store.clips.at(-1)?.end_s) || this.store.video.duration_s;
    return this.video.ended || this.time > end - 0.1;
  }

  #follow() {
    const { video } = this;
    if (this.speed <= 0 || !video.readyState || video.seeking) return;
    this.time = Math.max(this.time, video.currentTime);
    if (this.isPreviewing) {
      // Leave a clip half a frame early, so that no dropped frame flashes up.
      const { clips } = this.store, soon = this.time + this.store.video.playback.frame_s / 2;
      const clip = clips.find(clip => clip.end_s > soon);
      if (!clip) {
        this.isPreviewing &&= clips.length > 0;
        this.play(0);
        if (clips.length) this.seek(clips.at(-1).end_s - 2 * INSIDE_S);
      } else if (this.time < clip.start_s) {
        this.goTo(clip);
      }
    }
    if (this.time - this.#announced >= REDRAW_S) this.#changed();
  }

  /** Times that will soon play, about a second apart. */
  #upcoming() {
    const clips = this.isPreviewing ? this.store.clips : [{ start_s: 0, end_s: Infinity }];
    const times = [this.time, this.time + 0.5];
    const most = 2 + (this.speed > 0 ? LOOK_AHEAD_S * Math.min(this.speed, 2) : 2);
    for (const { start_s, end_s } of clips.filter(clip => clip.end_s > this.time)) {
      for (let time = Math.max(start_s, this.time); time < end_s + 1 && times.length < most; time++) {
        times.push(time);
      }
    }
    return times;
  }

  #fallBack() {
    const { playback, duration_s } = this.store.video;
    if (this.#loader) return this.#explain(`The browser could not play the video. ${this.video.error?.message ?? ""}`);
    if (!window.MediaSource) return this.#explain("This browser cannot play converted video. Try another browser.");
    this.#loader = new SegmentLoader(
      this.video, playback, duration_s, () => this.#upcoming(), message => this.#explain(message));
  }

  #explain(message) {
    Object.assign(byId("screen-note"), { hidden: false, textContent: message });
    this.#failedAt = this.time;
    byId("screen").classList.remove("waiting");
  }

  #showWaiting() {
    const { video } = this;
    if (video.readyState > 2 && !video.error) byId("screen-note").hidden = true;
    byId("screen").classList.toggle("waiting", byId("screen-note").hidden && (video.seeking || video.readyState < 2));
  }

  #changed() {
    // After a segment has failed, ask again only from another place.
    if (this.#failedAt !== this.time) this.#loader?.load();
    this.#announced = this.time;
    this.dispatchEvent(new Event("time"));
  }
}
