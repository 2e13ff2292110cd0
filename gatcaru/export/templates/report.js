const video = document.querySelector("video");
const curve = document.querySelector("svg");
const leftOut = document.getElementById("left-out");
const unplayable = document.getElementById("unplayable");
const scenes = [...document.querySelectorAll("button.card")].map(button => ({
  button, plays: +button.dataset.plays, start: +button.dataset.start, end: +button.dataset.end,
}));

// A page opened from the disk may not load a track file, so the cues are added here.
const cues = JSON.parse(document.getElementById("cues").textContent);
for (const [label, lines] of [["Speech", cues.speech], ["Descriptions", cues.descriptions]]) {
  if (!lines.length) continue;
  const track = video.addTextTrack("captions", label);
  for (const [start, end, text] of lines) {
    track.addCue(new VTTCue(start, end, text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")));
  }
  track.mode = video.textTracks.length === 1 ? "showing" : "hidden";
}

function explain(cause) {
  unplayable.hidden = false;
  video.controls = false;
  for (const part of unplayable.querySelectorAll("[data-cause]")) {
    part.hidden = part.dataset.cause !== cause;
  }
}

function checkVideo() {
  // A browser reports a missing file and an unknown format alike, but for its own message.
  const isFormat = /DEMUXER_ERROR|DECODE|METADATA|decoder/i.test(video.error?.message ?? "");
  if (video.error) explain(isFormat ? "format" : "missing");
  // Without the picture's codec, a browser may play the sound alone and report nothing.
  else if (video.readyState && !video.videoWidth) explain("format");
}

function play(time) {
  leftOut.hidden = true;
  if (!unplayable.hidden) return;
  video.currentTime = time + 0.002;
  video.play().catch(() => {});
}

function follow() {
  const now = scenes.findLast(scene => scene.plays <= video.currentTime) ?? scenes[0];
  for (const scene of scenes) scene.button.ariaCurrent = scene === now ? "true" : null;
  const x = now.start + video.currentTime - now.plays;
  curve.querySelector("line").setAttribute("transform", `translate(${x})`);
}

function clock(time) {
  const text = new Date(Math.round(time) * 1000).toISOString().slice(11, 19);
  return text.replace(/^00:0?|^0/, "");
}

for (const button of document.querySelectorAll("[data-plays]")) {
  button.addEventListener("click", () => play(+button.dataset.plays));
}
curve.addEventListener("click", event => {
  const box = curve.getBoundingClientRect();
  const pixel = curve.viewBox.baseVal.width / box.width;
  const time = (event.clientX - box.left) * pixel;
  const distance = scene => Math.max(scene.start - time, time - scene.end, 0);
  const nearest = scenes.reduce((best, scene) => distance(scene) < distance(best) ? scene : best);
  if (distance(nearest) > pixel) {
    leftOut.querySelector("span").textContent = clock(time);
    leftOut.hidden = false;
  } else {
    play(nearest.plays + (distance(nearest) ? 0 : time - nearest.start));
  }
});
video.addEventListener("timeupdate", follow);
video.addEventListener("error", checkVideo);
video.addEventListener("loadedmetadata", checkVideo);
checkVideo();
follow();
