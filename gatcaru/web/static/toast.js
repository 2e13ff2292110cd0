// A message at the foot of the page. It stays until it is closed or the next one comes.

import { byId } from "./dom.js";

let timer;

/** A `brief` message goes by itself. With `append`, it follows the one that is showing. */
export function toast(message, { brief = false, append = false } = {}) {
  const box = byId("toast"), text = box.firstElementChild;
  text.textContent = append && !box.hidden ? `${text.textContent} ${message}` : message;
  box.hidden = false;
  clearTimeout(timer);
  if (brief) timer = setTimeout(hideToast, 4000);
}

export function hideToast() { byId("toast").hidden = true; }
