import shutil

import pytest

from tests.web.results import Tab, serve, summary_of


@pytest.fixture(scope="session")
def saved(film, tmp_path_factory):
    return summary_of(film).save(tmp_path_factory.mktemp("saved"))


@pytest.fixture
def folder(saved, tmp_path):
    """The film's results, which keep 0 to 3 s and 5.4 to 9 s."""
    return shutil.copytree(saved, tmp_path / "results" / saved.name)


@pytest.fixture
def tab(folder):
    return Tab(serve(folder.parent), folder)
