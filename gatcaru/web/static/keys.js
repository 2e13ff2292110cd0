// Binding commands to their buttons and keys, and listing the keys in the help.

import { byId, element } from "./dom.js";
import { hideToast } from "./toast.js";

const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Backspace: "Delete", "=": "+" };
const ALIASES = { "Ctrl+Y": "Ctrl+Shift+Z", Enter: "X" };
const REPEATING = /[←→↑↓+-]$|Z$/;

/** Such as `Ctrl+Shift+Z`. The Command key counts as Ctrl. */
function nameOf(event) {
  const key = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const isShifted = event.shiftKey && /^[A-Z←→↑↓]$/.test(key);
  const name = `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${isShifted ? "Shift+" : ""}${key}`;
  return ALIASES[name] ?? name;
}

export function bind(commands) {
  let keyList;
  for (const { button, key, help, unlisted, run } of commands) {
    if (button) byId(button).onclick = run;
    if (help) byId("keys").append(keyList = element("dt"), element("dd", {}, help));
    if (key && !unlisted) keyList.append(element("kbd", {}, key));
  }
  // A clicked button gives up the focus, so that Space plays and does not press it again.
  addEventListener("click", event => event.detail && event.target.closest("button")?.blur());
  addEventListener("keydown", event => {
    if (event.altKey || !event.key || document.querySelector("dialog[open]")) return;
    const name = nameOf(event), { target } = event;
    if (name === "Escape") {
      hideToast();
      return target.blur();
    }
    if (target.matches("input, textarea, select") && name !== "Ctrl+S") return;
    if (target.matches("button, a") && [" ", "Enter"].includes(event.key)) return;
    const command = commands.find(command => command.key === name);
    if (!command) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.test(name)) command.run();
  });
}
