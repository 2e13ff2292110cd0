// Making elements. Strings always become text, never markup.

export const byId = id => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const soft = text => element("span", { className: "soft" }, text);

export const warnings = lines => lines.map(line => element("p", { className: "warning" }, line));

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function setIcon(button, name) {
  const use = button.querySelector("use");
  use.setAttribute("href", use.getAttribute("href").replace(/#.*/, `#${name}`));
}

export function setProgress(bar, share) {
  if (share === null) bar.removeAttribute("value");
  else bar.value = share;
}
