// What the user can do, each with its buttons and its keys.

import { byId } from "./dom.js";
import { askToSave } from "./saving.js";
import { narrow, showTab } from "./tabs.js";

/** A list of `{ button, key, help, run }`. One without `help` shares the line of the one before it. */
export function commands(store, player, timeline) {
  const { frame_s } = store.video.playback;
  // Edits fall between frames: before the one that is showing.
  const frameStart = () => Math.max(player.scene.start_s, Math.floor(player.time / frame_s + 0.01) * frame_s);
  const markReviewed = reviewed => store.send("reviewed", () => ({ reviewed }));
  const resolve = keep => store.send("resolve", () => ({ keep }));
  const shuttle = sign => player.play(player.speed * sign > 0 ? sign * Math.min(2 * Math.abs(player.speed), 8) : sign);

  function step(seconds) {
    if (Math.abs(seconds) < 1) player.play(0);
    player.seek(player.time + seconds);
  }

  function goToScene(offset, isWanted = () => true) {
    const rows = byId("scenes").children;
    for (let index = player.index + offset; store.scenes[index]; index += offset) {
      if (!rows[index].hidden && isWanted(store.scenes[index])) return player.goTo(store.scenes[index]);
    }
  }

  function keepUpTo(edge) {
    const time = edge === "start_s" ? frameStart() : Math.min(frameStart() + frame_s, player.scene.end_s);
    store.edit({ kind: "move", at_s: player.time, [edge]: time, keep: true });
  }

  function focus(tab, id) {
    if (tab) showTab(tab);
    byId(id).focus();
    byId(id).select();
  }

  return [
    { button: "play", key: "Space", help: "Play or pause", run: () => player.play(player.speed ? 0 : 1) },
    { key: "J", help: "Play backwards, pause, play; again for faster", run: () => shuttle(-1) },
    { key: "K", run: () => player.play(0) },
    { key: "L", run: () => shuttle(1) },
    { key: "←", help: "One frame back or on; with Shift, a second", run: () => step(-frame_s) },
    { key: "→", run: () => step(frame_s) },
    { button: "previous", key: "↑", help: "The scene before or after; with Shift, a kept one", run: () => goToScene(-1) },
    { button: "next", key: "↓", run: () => goToScene(1) },
    { key: "Home", help: "The video's start or end", run: () => player.seek(0) },
    { key: "End", run: () => player.seek(Infinity) },
    { button: "keep", key: "X", help: "Keep or drop the scene", run: () => store.keep(player.scene, !player.scene.selected) },
    { key: "Delete", help: "Drop the scene", run: () => store.keep(player.scene, false) },
    { button: "start-here", key: "I", help: "Keep the scene from here, or up to here", run: () => keepUpTo("start_s") },
    { button: "end-here", key: "O", run: () => keepUpTo("end_s") },
    { button: "split", key: "S", help: "Split the scene here", run: () => store.edit({ kind: "split", at_s: frameStart() }) },
    { key: "C", help: "Edit the caption; Enter or Escape leaves it", run: () => focus(narrow.matches && "edit", "caption") },
    { button: "preview", key: "P", help: "Preview the cut", run: () => player.preview(!player.isPreviewing) },
    { button: "zoom-in", key: "+", help: "Zoom the timeline", run: () => timeline.zoom(1 / 2) },
    { button: "zoom-out", key: "-", run: () => timeline.zoom(2) },
    { button: "mute", key: "M", help: "Sound on or off", run: () => player.video.muted = !player.video.muted },
    { key: "/", help: "Search", run: () => focus("search", "search") },
    { button: "reviewed", key: "R", help: "Mark the video as reviewed", run: () => markReviewed(store.draft.reviewed !== "yes") },
    { key: "N", help: "The next video", run: () => store.video.next && byId("next-video").click() },
    { button: "undo", key: "Ctrl+Z", help: "Undo or redo", run: () => store.send("undo") },
    { button: "redo", key: "Ctrl+Shift+Z", run: () => store.send("redo") },
    { button: "save", key: "Ctrl+S", help: "Save", run: () => askToSave(store) },
    { button: "help", key: "?", help: "This list", run: () => byId("help-dialog").showModal() },
    { unlisted: true, key: "Shift+←", run: () => step(-1) },
    { unlisted: true, key: "Shift+→", run: () => step(1) },
    { unlisted: true, key: "Shift+↑", run: () => goToScene(-1, scene => scene.selected) },
    { unlisted: true, key: "Shift+↓", run: () => goToScene(1, scene => scene.selected) },
    { button: "drop-all", run: () => store.edit({ kind: "drop_all" }) },
    { button: "review-again", run: () => markReviewed(true) },
    { button: "unreview", run: () => markReviewed(false) },
    { button: "keep-mine", run: () => resolve("mine") },
    { button: "keep-file", run: () => resolve("file") },
  ];
}
