// Text fields that are sent while the user types. One visit to a field is one step of undo.

import { toast } from "./toast.js";

const PAUSE_MS = 500;
const unsent = new Set();

export const hasUnsentText = () => unsent.size > 0;

export function sendAllText() {
  for (const field of unsent) field.send();
}

export class LiveField {
  #timer;
  #hasTyped = false;
  #hasSent = false;

  /** `toEdit` makes an edit of the text, or gives null for a text that is not worth sending. */
  constructor(input, store, toEdit) {
    Object.assign(this, { input, store, toEdit });
    input.addEventListener("input", () => {
      this.#hasTyped = true;
      unsent.add(this);
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.send(), PAUSE_MS);
    });
    input.addEventListener("blur", () => {
      this.send();
      this.#hasTyped = this.#hasSent = false;
    });
    input.addEventListener("keydown", event => {
      if (event.key === "Enter" && input.tagName === "INPUT" && !event.isComposing) input.blur();
    });
  }

  /** Shows the server's text, unless the user is writing and nobody else has changed it. */
  show(text) {
    if (unsent.has(this) || (this.#hasTyped && !this.store.isForeign)) return;
    this.#hasTyped = this.#hasSent = false;
    if (this.input.value !== text) this.input.value = text;
  }

  async send() {
    if (!unsent.delete(this)) return;
    const text = this.input.value, edit = this.toEdit(text), merge = this.#hasSent;
    if (!edit) return;
    this.#hasSent = true;
    if (!await this.store.edit(edit, { merge })) {
      this.#hasSent = false;
      toast(`Your text was not kept: “${text}”`, { append: true });
    }
  }
}
