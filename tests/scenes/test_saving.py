import errno
import os
from pathlib import Path

import numpy as np
import pytest

from dfm_lab import LabError, files, load_scene
from dfm_lab.storage import fetch, store

FULL = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), "draft")


def fail_at(monkeypatch, writes, error):
    """Let this many files reach the disk, and stop the next."""
    left = iter(range(writes))

    def fsync(file):
        if next(left, None) is None:
            raise error

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("error", [FULL, KeyboardInterrupt()])
def test_a_scene_that_cannot_be_saved_leaves_the_earlier_one(tmp_path, monkeypatch, paper, error):
    path = paper.save(tmp_path / "mine.json")
    fail_at(monkeypatch, 0, error)
    with pytest.raises(type(error)) as raised:
        paper.changed(name="Other").save(path)
    assert error is not FULL or str(raised.value) == f"Cannot save {path}: {FULL.strerror}."
    assert list(tmp_path.iterdir()) == [path] and load_scene(path) == paper


@pytest.mark.parametrize("value", [1, 2])
@pytest.mark.parametrize("writes", [0, 1])
@pytest.mark.parametrize("error", [FULL, KeyboardInterrupt()])
def test_a_pair_of_files_is_whole_wherever_its_save_stops(tmp_path, monkeypatch, error, writes, value):
    store(path := tmp_path / "run.json", "test", 1, {"step": 1, "weights": np.ones(3)})
    fail_at(monkeypatch, writes, error)
    with pytest.raises(type(error)) as raised:
        store(path, "test", 1, {"step": 2, "weights": np.ones(3) * value})
    np.testing.assert_equal(fetch(path, "test", 1), {"step": 1, "weights": np.ones(3)})
    if error is FULL:
        assert f"Cannot save {path}:" in str(raised.value) and len(list(tmp_path.iterdir())) == 2


def test_a_file_in_the_way_is_named(tmp_path, paper):
    (tmp_path / "notes").touch()
    with pytest.raises(LabError, match="notes is a file, not a folder"):
        paper.save(tmp_path / "notes" / "deep" / "a.json")


def test_a_save_waits_for_a_reader_as_windows_needs(tmp_path, monkeypatch, paper):
    replace, refusals = Path.replace, [PermissionError()] * 2

    def busy(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", busy)
    monkeypatch.setattr(files, "WAITS", (0, 0))
    assert load_scene(paper.save(tmp_path / "a.json")) == paper
