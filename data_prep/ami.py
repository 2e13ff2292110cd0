"""Write a manifest of the AMI meetings (Carletta et al. 2005) that have extractive summaries.

FOLDER holds, at any depth, either the authors' manual annotations (words, dialogueActs and
extractive) or a .json.gz file for each meeting. Each meeting's transcript is written as subtitles
beside the manifest, and the utterances that its annotators chose are its highlights.
"""

import argparse
import gzip
import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import gatcaru

SPLITS = dict.fromkeys(("ES2003", "ES2011", "IS1008", "TS3004", "TS3006"), "validation")
SPLITS |= dict.fromkeys(("ES2004", "ES2014", "IS1009", "TS3003", "TS3007"), "test")
"""The usual split for summarisation, by series of meetings. All other series are for training."""

_NITE = "{http://nite.sourceforge.net/}"


@dataclass(frozen=True)
class Utterance:
    """One dialogue act, and whether it is in the meeting's extractive summary."""

    start_s: float
    end_s: float
    text: str
    chosen: bool


def read_meetings(folder: Path) -> Iterator[tuple[str, list[Utterance]]]:
    """Each meeting's name and its utterances."""
    if paths := sorted(folder.rglob("*.json.gz")):
        for path in paths:
            meeting = json.loads(gzip.decompress(path.read_bytes()))
            rows = meeting["utterances"]
            yield (
                meeting["id"],
                [Utterance(u["start_s"], u["end_s"], u["text"], u["chosen"]) for u in rows],
            )
    elif paths := sorted(folder.rglob("*.extsumm.xml")):
        for path in paths:
            yield path.name.partition(".")[0], list(_read_nite(path))
    else:
        raise SystemExit(f"{folder}: holds no AMI annotations. Unpack ami_public_manual there.")


def _read_nite(summary: Path) -> Iterator[Utterance]:
    """The summary points at ranges of dialogue acts, and each act at a range of words."""
    corpus, meeting = summary.parents[1], summary.name.partition(".")[0]

    @cache
    def elements(path: Path) -> tuple[list[ElementTree.Element], dict[str | None, int]]:
        found = list(ElementTree.parse(path).getroot())
        return found, {element.get(f"{_NITE}id"): place for place, element in enumerate(found)}

    def children(parent: ElementTree.Element, folder: str) -> Iterator[ElementTree.Element]:
        for child in parent.iter(f"{_NITE}child"):
            name, _, pointer = child.attrib["href"].partition("#")
            found, places = elements(corpus / folder / name)
            ids = re.findall(r"id\((.*?)\)", pointer)
            yield from found[places[ids[0]] : places[ids[-1]] + 1]

    chosen = set(children(ElementTree.parse(summary).getroot(), "dialogueActs"))
    for path in sorted((corpus / "dialogueActs").glob(f"{meeting}.*.dialog-act.xml")):
        for act in elements(path)[0]:
            words = [word for word in children(act, "words") if word.tag == "w" and word.text]
            times_s = [float(t) for w in words for k in ("starttime", "endtime") if (t := w.get(k))]
            text = "".join(("" if w.get("punc") else " ") + str(w.text) for w in words).strip()
            if times_s:
                yield Utterance(min(times_s), max(times_s), text, act in chosen)


def as_subtitles(utterances: list[Utterance]) -> str:
    """WebVTT with a cue for each utterance."""

    def clock(time_s: float) -> str:
        minutes, milliseconds = divmod(round(time_s * 1000), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"

    cues = [
        f"{clock(u.start_s)} --> {clock(u.end_s)}\n{html.escape(u.text, quote=False)}\n"
        for u in sorted(utterances, key=lambda utterance: utterance.start_s)
        if u.end_s > u.start_s
    ]
    return "\n".join(["WEBVTT\n", *cues])


def rows(folder: Path, transcripts: Path) -> Iterator[dict[str, Any]]:
    """The manifest's rows. The subtitles are written into `transcripts`."""
    transcripts.mkdir(parents=True, exist_ok=True)
    for name, utterances in read_meetings(folder):
        path, content = transcripts / f"{name}.vtt", as_subtitles(utterances).encode()
        if not (path.exists() and path.read_bytes() == content):  # Then `prepare` skips it.
            path.write_bytes(content)
        yield {
            "id": name,
            "dataset": "ami",
            "split": SPLITS.get(name[:6], "train"),
            "transcript": path,
            "duration_s": max(utterance.end_s for utterance in utterances),
            "highlights": sorted(
                [u.start_s, u.end_s] for u in utterances if u.chosen and u.end_s > u.start_s
            ),
            "measure": "chosen_share",
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path("stores/ami.jsonl"))
    given = parser.parse_args()
    beside = given.output.with_name(f"{given.output.stem}-transcripts")
    print(gatcaru.write_manifest(given.output, rows(given.folder, beside)))
