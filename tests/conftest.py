import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real videos and ratings. CI must have it."""
    if folder := os.environ.get("GATCARU_DATA"):
        return Path(folder).resolve()
    if os.environ.get("CI"):
        pytest.fail("GATCARU_DATA is not set")
    pytest.skip("set GATCARU_DATA to run the tests on real data")
