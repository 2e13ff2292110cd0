// Plays a source that the browser cannot, from short segments that the server converts on demand.

import { fetchOk } from "./api.js";

const MOST_BUFFERED = 40;

const once = (target, type) => new Promise(resolve => target.addEventListener(type, resolve, { once: true }));

export class SegmentLoader {
  #loaded = new Set();
  #isLoading = false;

  /** `upcoming` gives the times that will play next, the soonest first. */
  constructor(video, playback, duration, upcoming, onError) {
    Object.assign(this, { video, playback, duration, upcoming, onError });
    this.source = new MediaSource();
    video.src = URL.createObjectURL(this.source);
    once(this.source, "sourceopen").then(() => {
      this.source.duration = duration;
      this.buffer = this.source.addSourceBuffer(playback.segment_type);
      this.load();
    }).catch(() => onError("This browser cannot play H.264 video. Try another browser."));
  }

  /** Fetches what is missing of the upcoming segments, one at a time. */
  async load() {
    if (!this.buffer || this.#isLoading) return;
    this.#isLoading = true;
    try {
      for (let number; (number = this.#wanted().find(n => !this.#has(n))) !== undefined;) {
        await this.#append(number);
      }
      // Only an ended stream plays its last frames. Appending opens it again.
      const isAtEnd = this.#wanted().includes(this.playback.segments - 1);
      if (isAtEnd && this.source.readyState === "open") this.source.endOfStream();
    } catch (error) {
      this.onError(error.message);
    } finally {
      this.#isLoading = false;
    }
  }

  #wanted() {
    const { segment_s, segments } = this.playback;
    return this.upcoming().map(time => Math.min(Math.floor(Math.max(0, time) / segment_s), segments - 1));
  }

  #has(number) { return this.#loaded.has(number); }

  async #append(number) {
    const bytes = await (await fetchOk(`segments/${number}.mp4`)).arrayBuffer();
    // A browser that runs out of room would drop segments without saying which.
    const wanted = this.#wanted();
    const oldest = this.#loaded.size >= MOST_BUFFERED
      ? [...this.#loaded].find(n => !wanted.includes(n) && n !== this.playback.segments - 1) : undefined;
    const { segment_s } = this.playback;
    if (oldest !== undefined) {
      this.#loaded.delete(oldest);
      this.buffer.remove(oldest * segment_s, (oldest + 1) * segment_s - 0.001);
      await once(this.buffer, "updateend");
    }
    this.buffer.timestampOffset = number * segment_s;
    this.buffer.appendBuffer(bytes);
    await once(this.buffer, "updateend");
    this.#loaded.add(number);
  }
}
