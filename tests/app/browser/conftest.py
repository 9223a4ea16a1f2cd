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


@pytest.fixture(scope="session")
def shared_page(browser, url):
    """Loading Gradio's page takes longer than most tests, so they share one."""
    lab = driver.Lab(browser, url, has_touch=True)
    lab.settle()
    return lab


@pytest.fixture
def lab(shared_page, request):
    """The opening scene, paused, with nothing left of the test before."""
    lab, failed = shared_page, request.session.testsfailed
    lab.open_link("scene=paper-2d&view={%22t%22:0.5}")
    lab.ask("(stage.drawing.past = [], stage.choose({ table: false, moves: false }))")
    lab.wait("stage.panels[0].plot.lens.height === stage.panels[0].plot.element.clientHeight")
    yield lab
    errors, lab.errors[:] = lab.errors.copy(), []
    if request.session.testsfailed > failed:
        lab.page.reload()
        lab.wait("stage.answered")
    lab.page.evaluate("document.querySelectorAll('.more > .open').forEach((fold) => fold.click())")
    assert errors == []
