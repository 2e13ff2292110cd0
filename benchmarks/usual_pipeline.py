"""The pipeline that research code in this field uses, as the baseline for timing.

    python benchmarks/usual_pipeline.py VIDEO [CUT]

OpenCV reads every frame, GoogLeNet encodes every 15th, one at a time, KTS finds the shots, and
OpenCV reads the video again to write a silent cut. Without CUT it stops after the features.
The weights and scores are random, which takes as long.
"""

import sys

import numpy as np

from gatcaru.evaluation.knapsack import knapsack

EVERY = 15


def extract(path: str) -> tuple[np.ndarray, int]:
    """Unit features (picks, 1024), and the number of frames."""
    import cv2
    import torch
    from PIL import Image
    from torchvision import models, transforms

    model = models.googlenet(weights=None, aux_logits=False, init_weights=False).eval()
    model.fc = torch.nn.Identity()
    normalise = transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    prepare = transforms.Compose(
        [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor(), normalise]
    )
    capture, features, count = cv2.VideoCapture(path), [], 0
    while (frame := capture.read()[1]) is not None:
        if count % EVERY == 0:
            pixels = prepare(Image.fromarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)))
            with torch.no_grad():
                features.append(torch.nn.functional.normalize(model(pixels[None]))[0].numpy())
        count += 1
    return np.array(features), count


def cubic_kts(features: np.ndarray) -> list[int]:
    """The exhaustive search: the best segmentation for every number of change points."""
    count = len(features)
    gram = np.pad(features.astype(np.float64) @ features.T, ((1, 0), (1, 0)))
    squares, sums = gram.diagonal().cumsum(), gram.cumsum(0).cumsum(1)
    lengths = np.arange(count + 1)[:, None] - np.arange(count + 1)  # [end, start]
    within = sums.diagonal()[:, None] + sums.diagonal() - 2 * sums
    scatter = squares[:, None] - squares - within / np.maximum(lengths, 1)
    scatter[lengths <= 0] = np.inf
    best, starts, costs = scatter[:, 0].copy(), [], [scatter[count, 0]]
    for points in range(1, count):
        options = scatter[points:, points:] + best[points:]
        starts.append(np.pad(options.argmin(1) + points, (points, 0)))
        best[points:] = options[np.arange(len(options)), starts[-1][points:] - points]
        costs.append(best[count] + points / 2 * (np.log(count / points) + 1))
    found = [count]
    for level in reversed(starts[: int(np.argmin(costs))]):
        found.append(int(level[found[-1]]))
    return found[:0:-1]


def write_cut(path: str, cut: str, features: np.ndarray, frames: int) -> None:
    """Keep 15% of the shots, by the knapsack."""
    import cv2

    # Random weights give one look to every frame, so give KTS shots of a usual length to find.
    rng = np.random.default_rng(0)
    embeddings = rng.normal(size=features.shape)[np.arange(len(features)) // 8]
    points = cubic_kts(embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True))
    lengths = np.diff([0, *(EVERY * point for point in points), frames])
    kept = np.repeat(knapsack(rng.random(len(lengths)), lengths, int(0.15 * frames)), lengths)
    capture = cv2.VideoCapture(path)
    size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    writer = cv2.VideoWriter(
        cut, cv2.VideoWriter.fourcc(*"mp4v"), capture.get(cv2.CAP_PROP_FPS), size
    )
    for keep in kept:
        frame = capture.read()[1]
        if keep:
            writer.write(frame)
    writer.release()


if __name__ == "__main__":
    extracted = extract(sys.argv[1])
    if len(sys.argv) > 2:
        write_cut(sys.argv[1], sys.argv[2], *extracted)
