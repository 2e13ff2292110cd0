// Every scene, kept or not. After an edit, only the rows that changed are made again.

import { byId, element, soft } from "./dom.js";
import { ThumbnailLoader } from "./thumbnails.js";
import { clock, duration } from "./times.js";

export function showKept(button, selected) {
  button.textContent = selected ? "Kept" : "Keep";
  button.setAttribute("aria-pressed", selected);
}

export function sceneList(store, player) {
  const list = byId("scenes"), thumbnails = new ThumbnailLoader(list);
  let rows = new Map(), current, isPointerInside = false;

  function makeRow(scene) {
    const row = element("li", {},
      element("img", { alt: "" }), element("div", { className: "words" }), element("button", { className: "keep" }));
    if (!store.video.playback.error) {
      row.firstChild.dataset.src = `thumbnails/${Math.round(1000 * stillTime(scene))}.jpg`;
      thumbnails.add(row);
    }
    return row;
  }

  function fill(row, scene, isRepeat) {
    const [, words, button] = row.children;
    const about = [clock(scene.start_s), duration(scene.end_s - scene.start_s), `score ${scene.score.toFixed(2)}`];
    words.replaceChildren(
      soft([scene.match && "Hit", ...about].filter(Boolean).join(" · ")),
      ...scene.caption && !isRepeat ? [element("span", { dir: "auto" }, scene.caption)] : [],
      ...scene.speech ? [element("q", { dir: "auto" }, scene.speech)] : []);
    row.classList.toggle("kept", scene.selected);
    showKept(button, scene.selected);
    button.ariaLabel = `Keep the scene at ${about[0]}`;
    button.tabIndex = row === current ? 0 : -1;
  }

  function render() {
    const words = byId("filter").value.trim().toLowerCase(), which = byId("which").value;
    const earlier = rows;
    rows = new Map(store.scenes.map(scene => {
      const key = `${scene.start_s} ${stillTime(scene)}`;
      return [key, Object.assign(earlier.get(key) ?? makeRow(scene), { scene })];
    }));
    for (const [key, row] of earlier) {
      if (rows.has(key)) continue;
      thumbnails.remove(row);
      row.remove();
    }
    let next = list.firstChild, previous = null;
    for (const row of rows.values()) {
      const { scene } = row;
      const isShown = (which === "all" || scene.selected === (which === "kept")) &&
        (!words || `${scene.caption ?? ""} ${scene.speech ?? ""}`.toLowerCase().includes(words));
      const isRepeat = previous?.caption === scene.caption;
      const content = JSON.stringify([scene, isRepeat]);
      if (row.content !== content) fill(Object.assign(row, { content }), scene, isRepeat);
      if (row.hidden === isShown) row.hidden = !isShown;
      if (row === next) next = next.nextSibling;
      else list.insertBefore(row, next);
      if (isShown) previous = scene;
    }
    markCurrent();
  }

  function markCurrent() {
    const row = list.children[player.index];
    if (row === current) return;
    current?.removeAttribute("aria-current");
    if (current) current.lastChild.tabIndex = -1;
    row.setAttribute("aria-current", "true");
    row.lastChild.tabIndex = 0;
    if (current?.contains(document.activeElement)) row.lastChild.focus({ preventScroll: true });
    current = row;
    // The list must not move under a pointer that is about to click.
    if (!(isPointerInside && player.speed)) reveal();
  }

  function reveal() {
    if (current.hidden) return;
    const above = current.offsetTop - list.scrollTop, room = list.clientHeight - current.offsetHeight;
    if (above < 0 || above > room) list.scrollTop += above - room / 3; // Show its neighbours too.
  }

  list.onclick = event => {
    const scene = event.target.closest("li")?.scene;
    if (scene && event.target.closest("button")) store.keep(scene, !scene.selected);
    else if (scene) player.goTo(scene);
  };
  list.onpointerenter = list.onpointerleave = event => isPointerInside = event.type === "pointerenter";
  byId("filter").oninput = byId("which").onchange = render;
  byId("panel-scenes").addEventListener("shown", reveal);
  store.on("change", render);
  player.addEventListener("time", markCurrent);
  render();
}

function stillTime({ start_s, end_s, still_s }) {
  return still_s !== null && start_s <= still_s && still_s < end_s ? still_s : (start_s + end_s) / 2;
}
