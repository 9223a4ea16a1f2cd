import os

import driver
import pytest


@pytest.fixture(scope="session")
def browser():
    if not driver.CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need chromium on PATH.")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def url(browser, empty_cache):
    with driver.server() as (url, _):
        yield url


@pytest.fixture
def lab(browser, url):
    lab = driver.Lab(browser, url, has_touch=True)
    lab.settle()
    yield lab
    lab.page.close()
    assert lab.errors == []
