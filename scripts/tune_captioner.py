"""Train the default captioner's adapter on a store's training videos, and write the shipped file.

    python -m scripts.tune_captioner STORE

The adapter teaches the style of people's captions, with the picture and, for guidance, without.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gatcaru.analysis.stills import scene_stills
from gatcaru.captions.captioner import Stills
from gatcaru.captions.smolvlm import ADAPTER, BLIND, SmolVlm
from gatcaru.data.examples import examples_of, identities
from gatcaru.data.store import Store
from gatcaru.text.embedding import Embedder
from gatcaru.words import split_words

LAYERS, RANK = ("q_proj", "v_proj", "o_proj", "down_proj"), 4
EPOCHS, BATCH, CAPTIONS, LONGEST = 2, 4, 4, 15
STRENGTH = 0.6
"""How much of the adapter is kept. With all of it, captions turn bland."""
HEARD = re.compile(r"\b(about|explain|discuss|describ|narrat|voice|commentat|tell|review)")
"""Marks a caption of what is said, which no frame shows."""


@dataclass(frozen=True)
class Scene:
    prompt: Tensor
    captions: list[Tensor]
    odds: Tensor

    def draw(self, count: int) -> list[Tensor]:
        return [self.captions[i] for i in self.odds.multinomial(min(count, len(self.odds)))]


def scene_of(vlm: SmolVlm, embed: Embedder, stills: Stills, captions: list[str]) -> Scene:
    """Short captions of what is seen, which mean what the others do, are drawn most often."""
    texts = list(dict.fromkeys(" ".join(split_words(caption)) for caption in captions))
    meanings, tokens = torch.tensor(embed(texts)), [vlm.tokens(f" {text}.") for text in texts]
    agreement = F.cosine_similarity(meanings, meanings.sum(0) - meanings)
    brevity = torch.tensor([1 if len(caption) <= LONGEST else 1e-6 for caption in tokens])
    seen = torch.tensor([0.2 if HEARD.search(text) else 1 for text in texts])
    return Scene(vlm.prompt(stills), tokens, (10 * agreement).softmax(0) * brevity * seen)


def loss(vlm: SmolVlm, prompt: Tensor, captions: list[Tensor]) -> Tensor:
    """The captions follow one copy of the prompt, and a mask hides them from each other."""
    shared, last = prompt[:-1], prompt[-1:]
    parts = [shared, *(torch.cat([last, vlm.language.embed_tokens(c[:-1])]) for c in captions)]
    owners = torch.cat([torch.full((len(part),), i) for i, part in enumerate(parts)])
    places = torch.cat([torch.arange(len(p)) + len(shared) * bool(i) for i, p in enumerate(parts)])
    mask = ((owners[:, None] == owners) | (owners == 0)).tril()
    states = vlm.language(
        inputs_embeds=torch.cat(parts)[None],
        attention_mask=mask[None, None],
        position_ids=places[None],
        use_cache=False,
    ).last_hidden_state
    return F.cross_entropy(vlm.model.lm_head(states[0, len(shared) :]), torch.cat(captions))


def train(vlm: SmolVlm, scenes: list[Scene]) -> dict[str, nn.Parameter]:
    torch.manual_seed(0)
    adapter = {}
    for name, layer in vlm.language.named_modules():
        if name.endswith(LAYERS):
            outputs, inputs = layer.weight.shape
            adapter[f"{name}/down"] = nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5)
            adapter[f"{name}/up"] = nn.Parameter(torch.zeros(outputs, RANK))
    vlm.adapt(adapter)
    blind = vlm.language.embed_tokens(vlm.tokens(BLIND))
    optimiser = torch.optim.AdamW(adapter.values(), 1e-3, betas=(0.9, 0.98))
    batches = [b for _ in range(EPOCHS) for b in torch.randperm(len(scenes)).split(BATCH)]
    for step, rows in enumerate(batches):
        optimiser.param_groups[0]["lr"] = 1e-3 * min((step + 1) / 8, 1 - step / len(batches))
        optimiser.zero_grad()
        for row in rows:
            loss(vlm, scenes[row].prompt, scenes[row].draw(CAPTIONS)).backward()
        (0.5 * loss(vlm, blind, [scenes[row].draw(1)[0] for row in rows])).backward()
        nn.utils.clip_grad_norm_(adapter.values(), 1)
        optimiser.step()
        print(f"step {step + 1} of {len(batches)}", flush=True)
    return adapter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Store)
    store = parser.parse_args().store
    examples = examples_of(store, [id for id, split in store.splits().items() if split == "train"])
    vlm, embed, scenes = SmolVlm("cpu"), Embedder(), []
    vlm.model.float()
    for example in examples:
        described = example.labels().scene_captions(example.entry.duration_s)
        stills = scene_stills(Path(example.entry.video or ""), list(described))
        scenes += [scene_of(vlm, embed, *p) for p in zip(stills, described.values(), strict=True)]
    arrays = {
        name: (value.detach() * (STRENGTH if name.endswith("/up") else 1)).half().numpy()
        for name, value in train(vlm, scenes).items()
    }
    ADAPTER.write({"trained_on": sorted(identities(examples))}, arrays)


if __name__ == "__main__":
    main()
