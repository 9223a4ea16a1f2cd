from dataclasses import replace

import pytest

from dfm_lab.flow.threads import one_thread
from dfm_lab.images.sizes import SIZES


@pytest.fixture(autouse=True)
def alone():
    """On networks this small, further threads only wait for each other."""
    with one_thread():
        yield


@pytest.fixture
def data(picture_set, tmp_path):
    return picture_set(tmp_path / "data")


@pytest.fixture
def tiny(monkeypatch):
    """Every size keeps its method, on small pictures and narrow networks."""
    for key, size in SIZES.items():
        narrow = {"widths": (16, 16), "blocks": (0, 1), "attention": (1,), "head": 8}
        changes = {
            name: net.model_copy(update=narrow) for name in ("field", "bend") if (net := getattr(size, name))
        }
        descents = {
            name: replace(getattr(size, name), steps=3, batch=8) for name in ("field_descent", "bend_descent")
        }
        side = {"side": 32 if size.codec == "latents" else 16, "solver_steps": 4}
        monkeypatch.setitem(SIZES, key, size.model_copy(update=changes | descents | side))
