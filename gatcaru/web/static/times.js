// Times as people read and write them.

/** `1:15.5`, or `1:01:15.5` past the hour. */
export function clock(seconds, digits = 1) {
  const rounded = +Math.max(0, seconds).toFixed(digits);
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export const duration = seconds => seconds < 59.95 ? `${seconds.toFixed(1)} s` : clock(seconds, 0);

/** Reads `75.5`, `1:15,5` or `0:01:15`. Anything else gives NaN. */
export function parseClock(text) {
  const plain = text.trim().replace(",", ".");
  if (!/^(\d+:){0,2}(\d+\.?\d*|\.\d+)$/.test(plain)) return NaN;
  return plain.split(":").reduce((total, part) => 60 * total + +part, 0);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
