// The side panel's tabs. On a narrow screen, the scene's controls become one of them.

import { byId } from "./dom.js";

export const narrow = matchMedia("(max-width: 50rem)");

const allTabs = () => [...byId("tabs").children];

/** A panel gets the event `shown` when it appears. */
export function showTab(name) {
  for (const tab of allTabs()) {
    const isShown = tab.id === `tab-${name}`, panel = byId(tab.getAttribute("aria-controls"));
    tab.setAttribute("aria-selected", isShown);
    panel.hidden = !isShown;
    if (isShown) panel.dispatchEvent(new Event("shown"));
  }
}

export function tabs() {
  function arrange() {
    byId("tab-edit").hidden = !narrow.matches;
    if (narrow.matches) byId("panel-edit").append(byId("inspector"));
    else byId("side").before(byId("inspector"));
    showTab("scenes");
  }
  for (const tab of allTabs()) tab.onclick = () => showTab(tab.id.replace("tab-", ""));
  narrow.onchange = arrange;
  arrange();
}
