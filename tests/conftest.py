from pathlib import Path

import pytest
from hypothesis import settings

import dfm_lab

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def assets():
    return Path(__file__).parents[1] / "assets"


@pytest.fixture(scope="session")
def paper():
    return dfm_lab.load_scene("paper-2d")


@pytest.fixture(scope="session")
def runs(paper):
    return dfm_lab.compare(paper)
