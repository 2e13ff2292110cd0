"""Measuring a captioner against the captions that people wrote."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gatcaru.analysis.stills import scene_stills
from gatcaru.captions.captioner import Stills
from gatcaru.captions.pretrained import PretrainedCaptioner
from gatcaru.captions.table import CaptionerChoice
from gatcaru.data.examples import Example
from gatcaru.errors import GatcaruError
from gatcaru.evaluation.captions import caption_metrics, recall_at_1
from gatcaru.evaluation.report import Metrics
from gatcaru.model.trained import Model
from gatcaru.progress import Progress
from gatcaru.streams import Streams, steps_within
from gatcaru.text.embedding import ENGLISH, Embedder


def measure_captions(
    examples: Sequence[Example], model: Model, captioner: CaptionerChoice, progress: Progress
) -> tuple[Metrics, dict[str, object]]:
    """The metrics over all described scenes, and what was written for each video."""
    scenes = [example.labels().scene_captions(example.entry.duration_s) for example in examples]

    def streams() -> Iterator[Streams]:
        for example, spans in zip(examples, scenes, strict=True):
            edges_s = example.store.edges_s(example.entry.id)
            for span in spans:
                steps = steps_within(edges_s, *span)
                yield example.window(model.head.shapes, *steps, target=False).streams

    def stills() -> Iterator[Stills]:
        for done, (example, spans) in enumerate(zip(examples, scenes, strict=True)):
            progress("Describing", done, len(examples))
            if example.entry.video is None:
                raise GatcaruError(
                    f"{example.entry.id}: has features but no video to look at. "
                    "Use --captioner bicaru, or prepare the store from videos."
                )
            yield from scene_stills(Path(example.entry.video), list(spans))

    references = [texts for spans in scenes for texts in spans.values()]
    if captioner.pretrained:
        pretrained = PretrainedCaptioner(captioner, str(model.device))
        written = list(pretrained.describe(stills(), len(references)))
    else:
        written = model.describe(streams())
    metrics = caption_metrics(written, references)
    metrics["recall_at_1"] = recall_at_1(written, references, Embedder(ENGLISH))
    texts = iter(written)
    distilled = any(c.model_labelled for example in examples for c in example.labels().captions)
    return metrics, {
        "captioner": captioner.name,
        "model_labelled_references": distilled,
        "written": {
            e.entry.id: [next(texts) for _ in s] for e, s in zip(examples, scenes, strict=True)
        },
    }
