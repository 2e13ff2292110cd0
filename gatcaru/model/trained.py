"""A checkpoint's networks in use: scores, attention maps and captions."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from gatcaru.checkpoint import Checkpoint
from gatcaru.errors import SetupError
from gatcaru.model.scoring import score_windows
from gatcaru.model.vocabulary import Vocabulary
from gatcaru.model.weights import load_arrays
from gatcaru.nn import HEADS, Head, WordDecoder
from gatcaru.nn.batch import collate
from gatcaru.nn.beam_search import beam_search, rerank
from gatcaru.nn.word_ridge import WordRidge
from gatcaru.streams import SPEECH_STREAMS, Streams, Window
from gatcaru.tensorfile import under

SCENE_STEPS = 16
"""The word decoder reads at most this many steps of a scene, evenly spread."""

_SCENES_AT_ONCE = 64


class Model:
    """A checkpoint's networks, loaded on a device.

    Args:
        checkpoint: The trained model.
        device: Where it runs.
        head: The class that it was trained with, if that was the user's own.

    Example:
        >>> model = Model(Checkpoint.load(), torch.device("cpu"))
        >>> scores = model.score(Store("stores/tvsum").streams("AwmHb44_ouw"))
    """

    def __init__(
        self, checkpoint: Checkpoint, device: torch.device, head: type[Head] | None = None
    ) -> None:
        self.checkpoint, self.device = checkpoint, device
        kind = HEADS.get(checkpoint.head, head)
        if kind is None:
            raise SetupError(
                f"The model was trained with the class {checkpoint.head}. A checkpoint holds no "
                "code, so use it from Python and pass that class as head=."
            )
        self.head = kind(checkpoint.shapes, checkpoint.config)
        try:
            load_arrays(self.head.to(device).eval(), under("head/", checkpoint.weights))
        except RuntimeError as error:
            raise SetupError(
                f"The model's weights do not fit {kind.__name__}. Use the class that trained it."
            ) from error

    def score(self, streams: Streams) -> np.ndarray:
        """Each step's importance, scaled to [0, 1] over the video. Any stream may be absent."""
        duration_s = float(streams.edges_s[-1])

        def read(start: int, stop: int) -> Window:
            return Window(streams.window(start, stop), duration_s)

        return score_windows(self.head, read, len(streams), duration_s, self.device)

    @torch.no_grad()
    def heat(self, streams: Streams) -> np.ndarray | None:
        """SAM's weights (steps, height, width), if the head has them."""
        parts = []
        for start in range(0, len(streams), 256):
            first = max(start - 1, 0)  # SAM also sees the step on each side.
            window = Window(streams.window(first, start + 257), float(streams.edges_s[-1]))
            heat = self.head.heat(collate([window], self.head.shapes, self.device))
            if heat is None:
                return None
            parts.append(heat[0, start - first :][:256].cpu().numpy())
        return np.concatenate(parts)

    def describe(self, scenes: Iterable[Streams]) -> list[str]:
        """The word decoder's caption for each scene."""
        encoded = [encode_scene(self.head, scene, self.device) for scene in scenes]
        vocabulary, captions = Vocabulary(self.checkpoint.vocabulary), []
        for start in range(0, len(encoded), _SCENES_AT_ONCE):
            captions += self._write(encoded[start : start + _SCENES_AT_ONCE]).tolist()
        return [vocabulary.decode(caption) for caption in captions]

    @torch.no_grad()
    def _write(self, scenes: list[Tensor]) -> Tensor:
        decoder, ridge, words = self._decoder, self._ridge, self.checkpoint.config.words
        memory = read_scenes(decoder, scenes)
        lift = ridge.lift(decoder.gists(scenes), words.guidance)
        beams, totals = beam_search(
            decoder, *memory, words.beams, words.max_words, lift, lift_once=words.guide_once
        )
        agreement = words.agreement * ridge.agreement(lift, beams)
        return rerank(decoder, *memory, beams, totals, words.distinct, agreement)

    @cached_property
    def _decoder(self) -> WordDecoder:
        if not self.checkpoint.vocabulary:
            raise SetupError("The model was not trained on captions. Use --captioner vlm.")
        arrays = under("words/", self.checkpoint.weights)
        words, width = arrays["embedding.weight"].shape
        decoder = WordDecoder(len(arrays["mean"]), words, width)
        load_arrays(decoder, arrays)
        return decoder.to(self.device).eval()

    @cached_property
    def _ridge(self) -> WordRidge:
        """The word ridge. A checkpoint without one gets a ridge of rank 0, which adds nothing."""
        size, words = len(self._decoder.mean), len(self._decoder.bias)
        none = {"down": np.zeros((size, 0)), "up": np.zeros((0, words)), "rarity": np.zeros(words)}
        arrays = under("word_ridge/", self.checkpoint.weights) or none
        tensors = {name: torch.tensor(a).float().to(self.device) for name, a in arrays.items()}
        return WordRidge(**tensors)


@torch.no_grad()
def encode_scene(head: Head, scene: Streams, device: torch.device) -> Tensor:
    """A scene's steps (steps, size), encoded alone so that no other scene leaks into them."""
    count, duration_s = min(len(scene), SCENE_STEPS), float(np.ptp(scene.edges_s))
    rows = np.linspace(0, len(scene) - 1, count).round().astype(int)
    # A balanced head was never trained on speech and a picture together.
    unheard = SPEECH_STREAMS if head.config.model.balance and "picture" in scene.arrays else ()
    arrays = {name: array[rows] for name, array in scene.arrays.items() if name not in unheard}
    window = Window(Streams(np.linspace(0, duration_s, count + 1), arrays), duration_s)
    return head.encode(collate([window], head.shapes, device))[0].half().cpu()


def read_scenes(decoder: WordDecoder, scenes: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Encoded scenes to the decoder's memory and its mask."""
    lengths = torch.tensor([len(scene) for scene in scenes])
    return decoder.read(pad_sequence(list(scenes), batch_first=True).to(decoder.mean), lengths)
