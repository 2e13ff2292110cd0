// Painting a stretch of the timeline: the score curve, the cut, the scenes and the playhead.

import { clamp, clock } from "./times.js";

const RULER_HEIGHT = 18;
const TICKS_S = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];

/** With `current`, the scene to edit, it paints the detail; with `window`, the overview. */
export function paint(canvas, { store, hits, playhead, start, span, current, window }) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const [columns, rows] = [width, height].map(side => Math.round(side * devicePixelRatio));
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const context = canvas.getContext("2d"), style = getComputedStyle(canvas);
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);

  const top = current ? RULER_HEIGHT : 0;
  const x = time => (time - start) / span * width;
  const use = name => context.fillStyle = context.strokeStyle = style.getPropertyValue(`--${name}`);
  const visible = parts => parts.filter(part => part.end_s > start && part.start_s < start + span);
  const box = (part, y, h) => [x(part.start_s), y, Math.max(1, x(part.end_s) - x(part.start_s)), h];

  const curve = curvePath(store.video.scores, start, span, width, top + 4, height);
  const kept = new Path2D();
  for (const clip of visible(store.clips)) kept.rect(...box(clip, top, height));
  use("curve");
  context.fill(curve);
  context.save();
  context.clip(kept);
  use("tint");
  context.fill(kept);
  use("accent");
  context.fill(curve);
  context.restore();

  if (current) {
    const scenes = visible(store.scenes);
    use("card");
    if (scenes.length < width / 5) for (const scene of scenes) context.fillRect(x(scene.start_s) - 0.5, top, 1, height);
    context.font = "11px system-ui, sans-serif";
    const tick = TICKS_S.find(seconds => seconds / span * width > 70) ?? span;
    for (let time = Math.floor(start / tick) * tick; time < start + span; time += tick) {
      use("line");
      context.fillRect(x(time), 4, 1, top - 4);
      use("soft");
      context.fillText(clock(time, tick < 1 ? 1 : 0), x(time) + 4, 13);
    }
    use("ink");
    context.lineWidth = 1.5;
    context.strokeRect(...box(current, top + 1, height - top - 2));
    context.beginPath();
    for (const time of [current.start_s, current.end_s]) {
      context.roundRect(x(time) - 3.5, (top + height) / 2 - 11, 7, 22, 3);
    }
    context.fill();
  } else if (window.span < span) {
    use("ink");
    context.lineWidth = 1;
    context.strokeRect(...box({ start_s: window.start, end_s: window.start + window.span }, 0.5, height - 1));
  }
  use("warning");
  for (const hit of visible(hits)) context.fillRect(...box(hit, top, 4));
  use("playhead");
  context.fillRect(x(playhead) - 1, 0, 2, height);
}

/** The area under the score curve, with a point for every second pixel. */
function curvePath({ step_s, values }, start, span, width, top, bottom) {
  const path = new Path2D(), value = index => values[clamp(index, 0, values.length - 1)] ?? 0;
  const stepsInPoint = 2 * span / width / step_s;
  path.moveTo(0, bottom);
  for (let x = 0; x <= width + 2; x += 2) {
    const place = (start + x / width * span) / step_s - 0.5, index = Math.floor(place);
    let score = value(index) + (value(index + 1) - value(index)) * (place - index);
    if (stepsInPoint >= 2) {
      const steps = Array.from({ length: Math.round(stepsInPoint) }, (_, offset) => value(index + offset));
      score = steps.reduce((total, one) => total + one) / steps.length;
    }
    path.lineTo(x, bottom - 2 - clamp(score, 0, 1) * (bottom - top - 2));
  }
  path.lineTo(width + 2, bottom);
  return path;
}
