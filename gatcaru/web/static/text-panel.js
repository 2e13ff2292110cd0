// The summary's text and the chapters' titles. They are fetched only while the panel shows.

import { get } from "./api.js";
import { byId, element, soft, warnings } from "./dom.js";
import { LiveField } from "./fields.js";
import { clock } from "./times.js";
import { toast } from "./toast.js";

export function textPanel(store) {
  const text = new LiveField(byId("text"), store, text => ({ kind: "text", text }));
  const titles = { chapters: new Map(), cut_chapters: new Map() };
  let timer;

  function showChapters(of, chapters) {
    const starts = chapters.map(chapter => chapter.start_s);
    byId(of).parentElement.hidden = !chapters.length;
    if (String(starts) !== String([...titles[of].keys()])) {
      titles[of] = new Map(starts.map(start_s => {
        const input = element("input", { dir: "auto", maxLength: 2000, ariaLabel: `Title at ${clock(start_s, 0)}` });
        return [start_s, new LiveField(input, store, text => text.trim() ? { kind: "title", of, start_s, text } : null)];
      }));
      byId(of).replaceChildren(...[...titles[of]].map(([start, field]) => element("li", {}, soft(clock(start, 0)), field.input)));
    }
    for (const { start_s, title } of chapters) titles[of].get(start_s).show(title);
  }

  async function load() {
    if (byId("panel-text").hidden) return;
    if (store.isBusy) return loadSoon();
    const view = await get("text").catch(error => toast(error.message));
    if (view?.revision !== store.draft.revision || store.isBusy) return;
    text.show(view.text);
    byId("text").readOnly = false;
    byId("text-notices").replaceChildren(...warnings(view.notices));
    for (const of of Object.keys(titles)) showChapters(of, view[of]);
  }

  function loadSoon() {
    clearTimeout(timer);
    timer = setTimeout(load, 150);
  }

  store.on("change", () => {
    // Typing into a text that is out of date would overwrite the newer one.
    if (store.isForeign || byId("panel-text").hidden) byId("text").readOnly = true;
    loadSoon();
  });
  byId("text").readOnly = true;
  byId("panel-text").addEventListener("shown", load);
  byId("panel-text").addEventListener("focusout", loadSoon);
}
