"""How alike a video's steps look."""

import numpy as np

from gatcaru.streams import Streams


def step_embeddings(streams: Streams) -> np.ndarray:
    """A unit vector for each step, such that steps that look alike are close.

    The vectors are VGG16's whichever backbone scores, if the extractor was asked for the stream
    `likeness`. Otherwise they are the backbone's own.
    """
    import torch

    from gatcaru.nn.pooling import condition

    picture = streams.arrays["likeness" if "likeness" in streams.arrays else "picture"]
    if picture.dtype == np.uint8:  # Pixels: their layout is all there is to go by.
        stride = max(1, picture.shape[2] // 12)
        vectors = picture[:, :, ::stride, ::stride].reshape(len(picture), -1) - np.float32(128)
    else:
        vectors = picture.mean(tuple(range(2, picture.ndim)), np.float32)
    return condition(torch.from_numpy(vectors)).numpy()
