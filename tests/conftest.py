from pathlib import Path

import pytest
from hypothesis import settings

import dfm_lab

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def empty_cache(tmp_path_factory):
    """No test sees the terrains that this machine has downloaded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DFM_LAB_DATA", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def crossing():
    return dfm_lab.load_scene("synthetic")


@pytest.fixture(scope="session")
def swarm_run(crossing):
    return dfm_lab.train(crossing)


@pytest.fixture(scope="session")
def assets():
    return Path(__file__).parents[1] / "assets"


@pytest.fixture(scope="session")
def paper():
    return dfm_lab.load_scene("paper-2d")


@pytest.fixture(scope="session")
def runs(paper):
    return dfm_lab.compare(paper)
