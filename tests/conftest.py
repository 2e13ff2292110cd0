import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import gatcaru
from gatcaru.files import cache_folder
from tests import made

# Test processes run side by side, and their threads would only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def missing(what):
    """CI has everything, so there a test may not skip."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        for program in mark.args:
            if not shutil.which(program):
                missing(program)


@pytest.fixture(scope="session")
def data():
    """The folder of real videos and ratings."""
    if not os.environ.get("GATCARU_DATA"):
        missing("GATCARU_DATA")
    return Path(os.environ["GATCARU_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """No analysis from an earlier run may answer for this one. Converted models are shared."""
    folder = tmp_path_factory.mktemp("cache")
    for converted in cache_folder().glob("models/*"):
        (folder / "models").mkdir(exist_ok=True)
        (folder / "models" / converted.name).symlink_to(converted)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GATCARU_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def quick():
    """The shipped model, without the pretrained captioner or Whisper."""
    return gatcaru.Summarizer(captioner="none", speech=False)


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    """Twelve seconds with cuts at `made.CUTS_S`, and a beep on each flash at `made.FLASHES_S`."""
    return made.film(tmp_path_factory.mktemp("film") / "film.mp4")


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """Twenty videos of imported features, whose ratings can be learned."""
    folder = tmp_path_factory.mktemp("features")
    return gatcaru.prepare(made.manifest(folder), folder / "store").store
