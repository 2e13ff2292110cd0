// The editor's page: it loads one video's draft and joins the parts.

import { get } from "./api.js";
import { commands } from "./commands.js";
import { byId } from "./dom.js";
import { hasUnsentText, sendAllText } from "./fields.js";
import { inspector } from "./inspector.js";
import { bind } from "./keys.js";
import { Player } from "./player.js";
import { saving } from "./saving.js";
import { sceneList } from "./scene-list.js";
import { searchPanel } from "./search-panel.js";
import { status } from "./status.js";
import { Store } from "./store.js";
import { tabs } from "./tabs.js";
import { textPanel } from "./text-panel.js";
import { Timeline } from "./timeline.js";
import { hideToast, toast } from "./toast.js";

function showTrouble(message) {
  Object.assign(byId("trouble"), { hidden: !message, textContent: message });
}

function start(video, draft) {
  const store = new Store(video, draft), player = new Player(store), timeline = new Timeline(store, player);
  store.isTyping = hasUnsentText;
  store.on("trouble", showTrouble);
  store.on("failure", toast);
  for (const part of [status, sceneList, inspector, textPanel, searchPanel, saving]) part(store, player, timeline);
  tabs();
  bind(commands(store, player, timeline));

  player.video.onclick = () => byId("play").click();
  byId("toast-close").onclick = hideToast;
  byId("choose-form").onsubmit = event => {
    event.preventDefault();
    store.start("choose", { length: byId("choose-length").value, query: byId("choose-query").value });
  };
  addEventListener("beforeunload", event => {
    sendAllText();
    if (store.waiting > 1) event.preventDefault(); // Only the first would still be sent.
  });
  addEventListener("pagehide", sendAllText);
  if (video.warnings.length) toast(video.warnings.join(" "));
  player.goTo(store.clips[0] ?? store.scenes[0]);
}

Promise.all([get("video"), get("draft")]).then(views => start(...views), error => {
  showTrouble(error.message);
  document.querySelector("main").hidden = true;
});
