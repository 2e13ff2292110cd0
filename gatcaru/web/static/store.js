// The page's copy of the draft. Changes go to the server one at a time, which keeps them on disk.

import { get, post } from "./api.js";

const POLL_MS = { idle: 2000, busy: 300 };

/** Events: `change`, `tasks`, `failure` (of one request) and `trouble` (while it lasts). */
export class Store extends EventTarget {
  tasks = [];
  /** Whether the last `change` came from another tab or from a command. */
  isForeign = false;
  /** A function that says whether the user has typed something that is not yet sent. */
  isTyping = () => false;
  #queue = Promise.resolve();
  /** How many changes the server has yet to answer. */
  waiting = 0;
  #guesses = new Set();
  #foreignChanges = 0;
  #hasPolled = false;
  #timer;

  constructor(video, draft) {
    super();
    this.video = video;
    this.#take(draft);
    document.addEventListener("visibilitychange", () => this.#pollIn(0));
    addEventListener("focus", () => this.#pollIn(0));
    this.#pollIn(0);
  }

  get scenes() { return this.draft.scenes; }

  get isBusy() { return this.waiting > 0; }

  on(type, listener) { this.addEventListener(type, event => listener(event.detail)); }

  indexAt(time) { return Math.max(0, this.scenes.findLastIndex(scene => scene.start_s <= time)); }

  /** Sends an edit, or a function that makes one when its turn comes. Resolves to its success. */
  edit(edit, { merge = false } = {}) {
    return this.send("edit", () => ({ edit: typeof edit === "function" ? edit() : edit, merge }));
  }

  /** Keeps or drops a scene, and shows it before the server has answered. */
  async keep(scene, selected) {
    const guess = { kind: "keep", at_s: (scene.start_s + scene.end_s) / 2, selected };
    this.#guesses.add(guess);
    this.#take(this.draft);
    const done = await this.edit(guess);
    this.#guesses.delete(guess);
    if (!done) await this.#reload().catch(() => {});
  }

  /** Posts a change whose answer is the new draft. */
  send(path, values = () => ({})) {
    return this.#inTurn(async () => {
      this.#take(await post(path, { ...values(), revision: this.draft.revision }));
      this.#pollIn(POLL_MS.busy);
      return true;
    });
  }

  /** Starts a task on the server. Its progress and its outcome arrive as `tasks` events. */
  start(path, values) {
    return this.#inTurn(async () => {
      const revision = path === "search" ? undefined : this.draft.revision;
      const task = await post(path, { ...values, revision });
      this.#setTasks([...this.tasks.filter(other => other.kind !== task.kind), { ...task, running: true }]);
      this.#pollIn(POLL_MS.busy);
      return true;
    });
  }

  #inTurn(work) {
    const foreignChanges = this.#foreignChanges;
    this.waiting++;
    return this.#queue = this.#queue.then(async () => {
      try {
        // What was asked for before another tab's change was seen must not be made after it.
        return foreignChanges === this.#foreignChanges && await work();
      } catch (error) {
        this.#emit(error.gone ? "trouble" : "failure", error.message);
        await this.#reload().catch(() => {});
        return false;
      } finally {
        this.waiting--;
      }
    });
  }

  async #reload() { this.#takeUnasked(await get("draft")); }

  #takeUnasked(draft) {
    const isForeign = draft.revision !== this.draft.revision;
    this.#foreignChanges += isForeign;
    this.#take(draft, isForeign);
  }

  #take(draft, isForeign = false) {
    Object.assign(this, { draft, isForeign, clips: [] });
    for (const guess of this.#guesses) this.scenes[this.indexAt(guess.at_s)].selected = guess.selected;
    for (const { selected, start_s, end_s } of this.scenes) {
      if (selected && this.clips.at(-1)?.end_s === start_s) this.clips.at(-1).end_s = end_s;
      else if (selected) this.clips.push({ start_s, end_s });
    }
    this.cutLength = this.clips.reduce((total, clip) => total + clip.end_s - clip.start_s, 0);
    this.#emit("change");
  }

  #setTasks(tasks) {
    const wasRunning = new Set(this.tasks.filter(task => task.running).map(task => task.id));
    const known = new Set(this.tasks.map(task => task.id));
    const isNews = task => wasRunning.has(task.id) || (this.#hasPolled && !known.has(task.id));
    this.tasks = tasks;
    this.#emit("tasks", tasks.filter(task => !task.running && isNews(task)));
  }

  #pollIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#poll(), milliseconds);
  }

  async #poll() {
    try {
      const queue = this.#queue;
      const isQuiet = () => queue === this.#queue && !this.isBusy && !this.isTyping();
      if (!document.hidden && isQuiet()) {
        const { version, tasks } = await get("status");
        const draft = version !== this.draft.version && await get("draft");
        if (isQuiet()) {
          if (draft) this.#takeUnasked(draft);
          this.#setTasks(tasks);
          this.#hasPolled = true;
          this.#emit("trouble", null);
        }
      }
    } catch (error) {
      this.#emit("trouble", error.message);
      this.#setTasks([]);
    }
    this.#pollIn(this.tasks.some(task => task.running) ? POLL_MS.busy : POLL_MS.idle);
  }

  #emit(type, detail) { this.dispatchEvent(new CustomEvent(type, { detail })); }
}
