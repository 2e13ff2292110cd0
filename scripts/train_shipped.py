"""Train a shipped checkpoint on TVSum, AMI and MSR-VTT, and write it into the package.

    python -m scripts.train_shipped DATA WORK default
    python -m scripts.train_shipped DATA WORK accurate

DATA holds the folders tvsum, ami and msrvtt. The stores and the run go into WORK, and the same
command resumes. The test videos of AMI and MSR-VTT stay unseen; all of TVSum is learned from.
"""

import argparse
import shutil
from pathlib import Path

import gatcaru
from data_prep import ami, msrvtt, tvsum
from gatcaru.checkpoint import FILE_NAME, SHIPPED_MODELS

RECIPES = {"default": None, "accurate": Path(__file__).parents[1] / "configs/accurate.yaml"}
SETTINGS = ["model.event_weight=0.5", "train.epochs=8", "words.epochs=16"]


def prepare_stores(data: Path, work: Path, name: str) -> list[Path]:
    """TVSum gives the picture's scores, AMI the words' scores, and MSR-VTT the captions."""
    datasets = {
        "tvsum": (
            row | {"split": "train"} for row in tvsum.rows(data / "tvsum", [], None, titles=True)
        ),
        "ami": ami.rows(data / "ami", work / "ami-transcripts"),
        "msrvtt": msrvtt.rows(data / "msrvtt"),
    }
    stores = []
    for dataset, rows in datasets.items():
        manifest = gatcaru.write_manifest(work / f"{dataset}.jsonl", rows)
        # The meetings have no picture, so both checkpoints share their store.
        recipe = "default" if dataset == "ami" else name
        prepared = gatcaru.prepare(manifest, work / f"{dataset}-{recipe}", config=RECIPES[recipe])
        if prepared.failures:
            raise SystemExit("\n".join(prepared.failures.values()))
        stores.append(prepared.store)
    return stores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("name", choices=RECIPES)
    given = parser.parse_args()
    run = gatcaru.train(
        prepare_stores(given.data, given.work, given.name),
        given.work / f"run-{given.name}",
        config=RECIPES[given.name],
        overrides=SETTINGS,
    )
    print(shutil.copyfile(run / FILE_NAME, SHIPPED_MODELS[given.name]))
