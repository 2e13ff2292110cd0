// The list of videos, and the commands that train on the reviewed ones.

import { get, post } from "./api.js";
import { byId, count, element, soft, warnings } from "./dom.js";
import { duration } from "./times.js";

const STATES = {
  all: () => true,
  open: video => video.reviewed === "no",
  reviewed: video => video.reviewed && video.reviewed !== "no",
  unsaved: video => video.unsaved,
};
let cards = [];

const badge = (kind, text) => element("span", { className: `badge ${kind}` }, text);

function card(video, isNameShared) {
  const cover = video.error ? element("span", { className: "cover" }) : element("img", {
    className: "cover", alt: "", loading: "lazy", src: `videos/${video.id}/poster.jpg?${video.version}`,
  });
  const about = element("div", { className: "about" },
    element("h2", { dir: "auto" }, video.name, isNameShared && soft(` in ${video.folder}`)));
  if (video.error) {
    about.append(...warnings([video.error]));
  } else {
    const cut = video.cut_s ? `cut to ${duration(video.cut_s)}` : "nothing kept";
    about.append(
      element("p", { className: "soft" }, `${duration(video.duration_s)}, ${cut} · ${count(video.scenes, "scene")}`),
      element("div", {},
        video.reviewed === "yes" && badge("good", "Reviewed"),
        video.reviewed === "outdated" && badge("caution", "Changed since review"),
        video.unsaved && badge("", "Unsaved edits")));
  }
  return element("li", {}, element("a", { className: "card", href: `videos/${video.id}/` }, cover, about));
}

function applyFilter() {
  const words = byId("filter").value.trim().toLowerCase();
  for (const { video, item } of cards) {
    item.hidden = !(video.name.toLowerCase().includes(words) && STATES[byId("state").value](video));
  }
  byId("nothing").hidden = cards.some(({ item }) => !item.hidden);
}

async function showVideos() {
  const { directory, videos } = await get("videos");
  const isShared = video => videos.some(other => other !== video && other.name === video.name);
  cards = videos.map(video => ({ video, item: card(video, !video.error && isShared(video)) }));
  byId("about").textContent = `${count(videos.length, "video")} in ${directory}`;
  byId("videos").replaceChildren(...cards.map(({ item }) => item));
  applyFilter();
}

async function showLabels() {
  const labels = await post("labels");
  byId("teach-empty").hidden = labels.videos > 0;
  byId("teach-ready").hidden = !labels.videos;
  byId("teach-count").textContent = labels.videos
    ? `${count(labels.videos, "reviewed video")}, ${count(labels.highlights, "highlight")}`
    : "No video is reviewed yet";
  if (!labels.videos) return;
  byId("teach").open = true;
  byId("sheet").textContent = labels.sheet;
  byId("commands").textContent = labels.commands.join("\n");
}

byId("filter").oninput = byId("state").onchange = applyFilter;
byId("copy").onclick = async () => {
  await navigator.clipboard.writeText(byId("commands").textContent);
  byId("copy").textContent = "Copied";
};

function show() {
  Promise.all([showVideos(), showLabels()]).catch(error => {
    Object.assign(byId("error"), { hidden: false, textContent: error.message });
  });
}

addEventListener("pageshow", event => event.persisted && show());
show();
