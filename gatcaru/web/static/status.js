// What is always in view: the cut's length, the state of the edit, and the player's clock.

import { byId, count, element, setIcon, soft } from "./dom.js";
import { clock, duration } from "./times.js";

export function status(store, player) {
  const { video } = store;

  function showDraft() {
    const { draft, scenes, cutLength } = store, kept = scenes.filter(scene => scene.selected).length;
    const share = Math.round(100 * cutLength / video.duration_s);
    byId("length").replaceChildren(
      element("b", {}, kept ? `Cut: ${duration(cutLength)}` : "Nothing kept"),
      soft(` · ${share}% of ${duration(video.duration_s)}`),
      element("span", { className: "soft wide" }, ` · ${kept} of ${count(scenes.length, "scene")}`));
    byId("save-state").textContent = draft.unsaved ? "Unsaved edits" : "";
    byId("save").classList.toggle("primary", draft.unsaved);
    byId("undo").disabled = !draft.can_undo;
    byId("redo").disabled = !draft.can_redo;
    byId("preview").disabled = !kept;
    byId("reviewed").setAttribute("aria-pressed", draft.reviewed === "yes");
    byId("reviewed").textContent = draft.reviewed === "yes" ? "Reviewed" : "Mark reviewed";
    byId("outdated").hidden = draft.reviewed !== "outdated";
    byId("conflict").hidden = !draft.conflict;
    showPlayer();
  }

  let wasPlaying;
  function showPlayer() {
    const { speed, isPreviewing } = player;
    byId("clock").replaceChildren(
      clock(player.time), element("span", { className: "soft wide" }, ` / ${clock(video.duration_s)}`),
      soft([0, 1].includes(speed) ? "" : ` ${speed}×`));
    const label = isPreviewing ? `Preview: ${clock(player.cutTime)} of ${clock(store.cutLength)} in the cut`
      : player.scene.selected ? "" : "Not in the cut";
    Object.assign(byId("screen-label"), { hidden: !label, textContent: label });
    byId("preview").setAttribute("aria-pressed", isPreviewing);
    if (wasPlaying !== (speed !== 0)) setIcon(byId("play"), (wasPlaying = speed !== 0) ? "pause" : "play");
  }

  document.title = `${video.name} · gatcaru`;
  byId("name").textContent = byId("name").title = video.name;
  if (video.next) Object.assign(byId("next-video"), { hidden: false, href: `../${video.next}/` });
  player.video.onvolumechange = () => setIcon(byId("mute"), player.video.muted ? "muted" : "sound");
  player.addEventListener("time", showPlayer);
  store.on("change", showDraft);
  showDraft();
}
