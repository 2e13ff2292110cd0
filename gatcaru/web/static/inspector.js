// The scene at the playhead: its ends, its caption and its speech.

import { byId, element, soft } from "./dom.js";
import { LiveField } from "./fields.js";
import { showKept } from "./scene-list.js";
import { clock, duration, parseClock } from "./times.js";
import { toast } from "./toast.js";

const NUDGE_S = 0.5;

export function inspector(store, player) {
  let shown;
  const middle = () => (shown.start_s + shown.end_s) / 2;
  const caption = new LiveField(byId("caption"), store, text => ({ kind: "caption", at_s: middle(), text }));

  function render() {
    const scene = player.scene;
    if (shown && shown.start_s !== scene.start_s) byId("caption").blur(); // Sends what was typed.
    shown = scene;
    const source = store.video.sources.findLast(source => source.start_s <= scene.start_s);
    byId("scene-name").textContent = `Scene ${player.index + 1} of ${store.scenes.length}`;
    byId("scene-about").textContent = [
      source?.name, duration(scene.end_s - scene.start_s), `score ${scene.score.toFixed(2)}`,
      scene.caption && (scene.own_caption ? "your caption" : "a model's caption"),
    ].filter(Boolean).join(" · ");
    showKept(byId("keep"), scene.selected);
    for (const edge of ["start", "end"]) {
      if (document.activeElement !== byId(edge)) byId(edge).value = clock(scene[`${edge}_s`], 2);
    }
    caption.show(scene.caption ?? "");
    showPlaceholder();
    byId("speech").replaceChildren(scene.speech ? element("q", {}, scene.speech) : soft("No speech"));
  }

  function showPlaceholder() {
    const task = store.tasks.find(task => task.kind === "caption" && task.running);
    const willCome = shown.caption === null && !store.video.caption_note;
    byId("caption").title = store.video.caption_note ?? "";
    byId("caption").placeholder = willCome && !shown.selected ? "Write a caption, or keep the scene to get one"
      : willCome && task ? `Writing a caption… (${task.stage.toLowerCase()})` : "Write a caption";
  }

  /** Moves one end to where `target` says, and the playhead to that end. */
  async function move(key, target) {
    player.play(0);
    // The other end stands still, so it names the scene even if more moves are waiting.
    const at_s = key === "start_s" ? shown.end_s - 0.01 : shown.start_s + 0.01;
    const scene = () => store.scenes[store.indexAt(at_s)];
    await store.edit(() => ({ kind: "move", at_s, [key]: target(scene()[key]) }));
    player.seek(scene()[key] + (key === "start_s" ? 0.002 : -0.004));
    render();
  }

  for (const edge of ["start", "end"]) {
    const input = byId(edge), key = `${edge}_s`;
    byId(`${edge}-earlier`).onclick = () => move(key, time => time - NUDGE_S);
    byId(`${edge}-later`).onclick = () => move(key, time => time + NUDGE_S);
    input.onkeydown = event => event.key === "Enter" && input.blur();
    input.onchange = () => {
      const time = parseClock(input.value);
      if (!Number.isNaN(time)) return move(key, () => time);
      toast(`“${input.value}” is not a time. Write it as 1:15.5 or 75.5.`, { brief: true });
      input.value = clock(shown[key], 2);
    };
  }
  // The fields belong to the scene at the playhead, which therefore has to stand still.
  for (const id of ["start", "end", "caption"]) byId(id).addEventListener("focus", () => player.play(0));
  store.on("change", render);
  store.on("tasks", showPlaceholder);
  player.addEventListener("time", () => player.scene !== shown && render());
  render();
}
