// The dialogs for saving, and the progress of work that the user has to wait for.

import { get, post } from "./api.js";
import { byId, element, setProgress, soft, warnings } from "./dom.js";
import { sendAllText } from "./fields.js";
import { duration } from "./times.js";
import { toast } from "./toast.js";

const TITLES = { save: "Saving", choose: "Choosing the scenes again" };
const FORMATS = {
  srt: "Subtitles (SRT)", transcript: "Transcript", csv: "Table of scenes (CSV)",
  chapters: "YouTube chapters", keyframes: "A picture of each scene", clips: "Each clip as a file",
  otio: "Timeline (OpenTimelineIO)", edl: "Timeline (EDL)",
};

export async function askToSave(store) {
  sendAllText();
  const view = await get("files").catch(error => toast(error.message));
  if (!view) return;
  byId("formats").replaceChildren(byId("formats").firstElementChild, ...Object.entries(view.formats).map(
    // What was exported before is always written again, so that it does not go stale.
    ([value, isWritten]) => element("label", {},
      element("input", { type: "checkbox", value, checked: isWritten, disabled: isWritten }), ` ${FORMATS[value] ?? value}`)));
  byId("save-empty").hidden = store.clips.length > 0;
  byId("save-dialog").showModal();
}

async function showFiles(notices) {
  const { folder, files } = await get("files");
  const hasCut = files.some(file => file.name === "summary.mp4");
  const size = bytes => bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
  const rank = ({ name }) => ["report.html", "summary.mp4"].includes(name) ? 0 : 1 + name.includes("/");
  byId("folder").textContent = `The files are in ${folder}`;
  byId("save-notices").replaceChildren(...warnings(notices));
  byId("files").replaceChildren(...files.sort((one, other) => rank(one) - rank(other)).map(({ name, bytes }) => {
    // Without a cut, the report links to the source by its place on the disk.
    const download = name === "report.html" && !hasCut ? { download: name } : {};
    const link = element("a", { href: `files/${name}`, target: "_blank", ...download }, name);
    return element("li", { className: "row" }, link, soft(size(bytes)));
  }));
  byId("files-dialog").showModal();
}

export function saving(store) {
  const dialog = byId("progress-dialog");
  byId("save-cancel").onclick = () => byId("save-dialog").close();
  byId("save-dialog").querySelector("form").onsubmit = () => store.start("save", {
    export: [...byId("formats").querySelectorAll(":checked")].map(box => box.value),
    resolution: +byId("resolution").value,
  });
  dialog.oncancel = event => event.preventDefault();
  store.on("tasks", ended => {
    const running = store.tasks.find(task => task.running && task.kind in TITLES);
    if (running) {
      byId("progress-title").textContent = TITLES[running.kind];
      byId("progress-stage").textContent = `${running.stage}…`;
      byId("progress-stop").onclick = () => post(`cancel/${running.id}`);
      setProgress(byId("progress"), running.share);
      if (!dialog.open) dialog.showModal();
    } else {
      dialog.close();
    }
    for (const { kind, error, result } of ended.filter(task => task.kind !== "search")) {
      if (error) toast(error);
      else if (kind === "save") showFiles(result);
      else if (result.length) toast(result.join(" "));
      else if (kind === "choose") toast(`The new cut lasts ${duration(store.cutLength)}.`, { brief: true });
    }
  });
}
