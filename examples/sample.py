"""Summarise the videos that you name or, without any, a sample made from photographs.

The photographs ship with scikit-image. Other arguments go to `gatcaru summarize`.
"""

import sys
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from gatcaru.cli import main

FPS, RATE, SIZE, SHOT_S = 24, 48000, (640, 360), 6
NOTES = (262, 330, 392, 523, 392, 330)


def make_sample(path: Path) -> Path:
    """A slow zoom into each photograph, over a chime."""
    from skimage import data

    photographs = [data.rocket(), data.astronaut()[:340], data.coffee(), data.chelsea()]
    photographs += [data.stereo_motorcycle()[0], data.camera()[:340]]
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as output:
        video = output.add_stream("libx264", FPS, {"preset": "veryfast"})
        video.codec_context.width, video.codec_context.height = SIZE
        audio = output.add_stream("aac", RATE, layout="mono")
        time_s = np.arange(SHOT_S * RATE) / RATE
        for shot, (photograph, note) in enumerate(zip(photographs, NOTES, strict=True)):
            image = Image.fromarray(photograph).convert("RGB")
            for zoom in np.linspace(0, 0.08, SHOT_S * FPS):
                output.mux(
                    video.encode(av.VideoFrame.from_image(ImageOps.fit(image, SIZE, bleed=zoom)))
                )
            chime = 0.3 * np.sin(2 * np.pi * note * time_s) * np.exp(-2 * (time_s % 1.5))
            frame = av.AudioFrame.from_ndarray(chime[None].astype(np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts = RATE, shot * len(time_s)
            output.mux(audio.encode(frame))
        output.mux(video.encode(None) + audio.encode(None))
    return path


if __name__ == "__main__":
    arguments = sys.argv[1:]
    if not arguments or arguments[0].startswith("-"):
        arguments = [str(make_sample(Path("summaries/sample.mp4"))), "--length", "50%", *arguments]
    sys.argv[1:] = ["summarize", *arguments]
    main()
