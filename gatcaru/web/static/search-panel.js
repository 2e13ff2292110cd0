// Searching the video, and keeping what is found.

import { byId, count, element, setProgress } from "./dom.js";
import { showKept } from "./scene-list.js";
import { clock } from "./times.js";

export function searchPanel(store, player, timeline) {
  const isKept = hit => store.clips.some(clip => clip.start_s <= hit.start_s + 0.3 && hit.end_s - 0.3 <= clip.end_s);

  function row(hit) {
    const { start_s, end_s, match } = hit;
    const play = () => {
      player.goTo(hit);
      player.play(1);
    };
    const keep = element("button", { className: "keep", onclick: () => store.edit({ kind: "keep_span", start_s, end_s }) });
    showKept(keep, keep.disabled = isKept(hit));
    return element("li", {},
      element("button", { title: "Play from here", onclick: play }, `${clock(start_s, 0)} to ${clock(end_s, 0)}`),
      element("span", { dir: "auto" }, match === "picture" ? "Seen in the picture" : match), keep);
  }

  const render = () => byId("hits").replaceChildren(...timeline.hits.map(row));

  byId("search-form").onsubmit = event => {
    event.preventDefault();
    store.start("search", { text: byId("search").value });
  };
  store.on("change", render);
  store.on("tasks", ended => {
    const running = store.tasks.find(task => task.kind === "search" && task.running);
    byId("search-progress").hidden = !running;
    if (running) {
      setProgress(byId("search-progress"), running.share);
      byId("search-state").textContent = `${running.stage}…`;
    }
    for (const { error, result } of ended.filter(task => task.kind === "search")) {
      timeline.hits = result ?? [];
      byId("search-state").textContent = error ?? (result.length ? `${count(result.length, "moment")}, best first` : "Nothing matches.");
      timeline.draw();
      render();
    }
  });
}
