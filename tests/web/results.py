"""Results whose scenes and words are known, made without any model, and a client for the app."""

import time
from itertools import pairwise

from gatcaru.files import digest, fingerprint
from gatcaru.jobs.save import Summary
from gatcaru.summary import Models, Scene, Scores, Video
from gatcaru.text.derive import refresh
from gatcaru.web.app import create_app
from gatcaru.web.library import Library
from gatcaru.web.models import ModelPool

TOKEN = "secret"
EDGES_S = [0, 3, 5.4, 9, 12]
CAPTIONS = ["A red heron stands.", "A green kite flies.", "A blue tram passes.", None]
SAID = "alpha bravo charlie delta echo foxtrot golf hotel india juliett kilo lima".split()
WORDS = [(second + 0.2, second + 0.7, f" {word}") for second, word in enumerate(SAID)]
HOSTILE = '=1+1 --> </script><img src=x onerror="document.title=1"> & <b>{\\an8}'


def said_in(start_s, end_s):
    return " ".join(w for s, w in enumerate(SAID) if start_s <= s + 0.45 < end_s) or None


def summary_of(video, kept=(0, 2), edges_s=EDGES_S, captioner="none"):
    """Of `made.film`. A word is said in each second."""
    scenes = [
        Scene(
            start_s=start_s,
            end_s=end_s,
            score=0.5,
            selected=index in kept,
            caption=CAPTIONS[index % 4],
            speech=said_in(start_s, end_s),
            still_s=start_s + 0.2,
            heat="09 90",
        )
        for index, (start_s, end_s) in enumerate(pairwise(edges_s))
    ]
    known = fingerprint(video) if video.is_file() else None
    summary = Summary(
        video=Video(path=str(video), duration_s=edges_s[-1], fingerprint=known),
        text="",
        scenes=scenes,
        scores=Scores(step_s=2, values=[0, 0.2, 0.4, 0.6, 0.8, 1]),
        words=[word for word in WORDS if word[1] < edges_s[-1]],
        models=Models(captioner=captioner, speech=False),
    )
    refresh(summary)
    return summary


def serve(directory, pool=None):
    """A test client of a newly started app."""
    return create_app(Library(directory), pool or ModelPool(), TOKEN).test_client()


class Tab:
    """Speaks to the server as the editor's page does."""

    def __init__(self, client, folder):
        self.client, self.base = client, f"/{TOKEN}/videos/{digest(folder.name)}"
        self.draft = self.get("draft").json

    def get(self, path, **options):
        return self.client.get(f"{self.base}/{path}", **options)

    def post(self, path, **values):
        revision = {} if path == "search" else {"revision": self.draft["revision"]}
        response = self.client.post(f"{self.base}/{path}", json=values | revision)
        if "scenes" in response.json:
            self.draft = response.json
        return response

    def do(self, path, **values):
        response = self.post(path, **values)
        assert response.status_code == 200, response.json
        return self.draft

    def edit(self, kind, merge=False, **values):
        return self.do("edit", edit={"kind": kind, **values}, merge=merge)

    def wait(self, kind):
        """The outcome of the last task of a kind."""
        while (task := next(t for t in self.get("status").json["tasks"] if t["kind"] == kind))[
            "running"
        ]:
            time.sleep(0.05)
        self.draft = self.get("draft").json
        return task

    def run(self, kind, **values):
        self.do(kind, **values)
        return self.wait(kind)

    @property
    def kept(self):
        return [(s["start_s"], s["end_s"]) for s in self.draft["scenes"] if s["selected"]]
