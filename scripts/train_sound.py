"""Train the sound trunk on ESC-10: measure it over the five folds, or write the shipped weights.

    python scripts/train_sound.py DATA/esc10 [--ship]

The epoch count is fixed, so no test fold chooses anything.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gatcaru.features.sound import PATCH_FRAMES, TRUNK, log_mel
from gatcaru.media.sound import SAMPLE_RATE, read_sound
from gatcaru.nn import VGGreNet

WIDTH, EPOCHS, BATCH = 8, 50, 32
FLOOR = 0.01  # What `log_mel` adds before the logarithm.


def loudness(mels: Tensor) -> Tensor:
    """Weight of the patch that starts at each frame: many clips are mostly silence."""
    level = (mels.exp() - FLOOR).clamp(min=0).mean(-1)
    return F.avg_pool1d(level, PATCH_FRAMES, 1) + 1e-6


def train(mels: Tensor, classes: Tensor) -> nn.Sequential:
    """Fit VGGreNet and a linear layer on patches of random place and gain, mixed in pairs."""
    torch.manual_seed(0)
    trunk = VGGreNet(1, WIDTH)
    model = nn.Sequential(trunk, nn.Dropout(0.2), nn.Linear(trunk.channels, 10))
    model.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    steps = EPOCHS * -(-len(mels) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps)
    weights = loudness(mels)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(mels)).split(BATCH):
            frames = torch.multinomial(weights[rows], 1) + torch.arange(PATCH_FRAMES)
            magnitude = (mels[rows[:, None], frames].exp() - FLOOR).clamp(min=0)
            gain = (torch.rand(len(rows), 1, 1) * 2.4 - 1.6).exp()
            patches = (magnitude * gain + FLOOR).log()
            share = 1 - 0.5 * torch.rand(len(rows), 1) ** 4
            target = F.one_hot(classes[rows], 10).float()
            mixed = patches.roll(1, 0).lerp(patches, share[..., None])
            loss = F.cross_entropy(model(mixed[:, None]), target.roll(1, 0).lerp(target, share))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return model.eval()


@torch.no_grad()
def accuracy(model: nn.Module, mels: Tensor, classes: Tensor) -> float:
    """Share of clips that are named rightly by their patches' votes, weighted by loudness."""
    hop = PATCH_FRAMES // 2
    patches = mels.unfold(1, PATCH_FRAMES, hop).transpose(2, 3)
    votes = torch.stack([model(clip[:, None]).log_softmax(1) for clip in patches])
    guesses = (votes * loudness(mels)[:, ::hop, None]).sum(1).argmax(1)
    return float((guesses == classes).float().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ship", action="store_true", help="train on all folds and save")
    arguments = parser.parse_args()
    with (arguments.folder / "meta.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    sounds = [np.resize(read_sound(arguments.folder / r["file"]), 5 * SAMPLE_RATE) for r in rows]
    mels = log_mel(torch.from_numpy(np.stack(sounds)))
    classes, folds = (torch.tensor([int(r[key]) for r in rows]) for key in ("target", "fold"))
    if arguments.ship:
        weights = train(mels, classes)[0].state_dict()
        TRUNK.write({"width": WIDTH}, {name: value.numpy() for name, value in weights.items()})
        return
    results = []
    for fold in folds.unique():
        test = folds == fold
        results.append(accuracy(train(mels[~test], classes[~test]), mels[test], classes[test]))
        print(f"fold {fold}: {results[-1]:.1%}", flush=True)
    print(f"mean: {np.mean(results):.1%}")


if __name__ == "__main__":
    main()
