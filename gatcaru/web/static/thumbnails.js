// Loads only the pictures that are in view, two at a time, so that edits and video never wait.

const AT_ONCE = 2;

export class ThumbnailLoader {
  #wanted = new Set();
  #loading = 0;

  constructor(list) {
    this.observer = new IntersectionObserver(entries => {
      for (const { target, isIntersecting } of entries) this.#wanted[isIntersecting ? "add" : "delete"](target);
      this.#next();
    }, { root: list, rootMargin: "200px" });
  }

  /** The row holds an image, whose address is in `data-src`. */
  add(row) { this.observer.observe(row); }

  remove(row) {
    this.observer.unobserve(row);
    this.#wanted.delete(row);
  }

  #next() {
    for (const row of this.#wanted) {
      if (this.#loading >= AT_ONCE) return;
      const image = row.querySelector("img");
      this.remove(row);
      this.#loading++;
      image.onload = image.onerror = () => {
        this.#loading--;
        this.#next();
      };
      image.src = image.dataset.src;
    }
  }
}
