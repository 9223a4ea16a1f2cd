import hashlib
from dataclasses import replace

import pytest
from driver import free_port
from terrain_files import hill, write_geotiff, write_las

from dfm_app.cli import main
from dfm_lab import load_terrain
from dfm_lab.errors import SceneError
from dfm_lab.scenes.terrain.downloads import DOWNLOADS, Download, fetch
from dfm_lab.scenes.terrain.sources import opening_terrain


@pytest.fixture
def site(tmp_path, monkeypatch, web_server):
    """Stand-ins for both downloads on a local server. The dict maps a name to (body, promised length)."""
    write_las(tmp_path / "rainier", hill(190)[:34_183])
    write_geotiff(tmp_path / "rainier-summit", hill(50))
    address, files = web_server
    files.update({name: ((tmp_path / name).read_bytes(), None) for name in DOWNLOADS})
    monkeypatch.setenv("DFM_LAB_DATA", str(tmp_path / "cache"))
    for name, download in DOWNLOADS.items():
        sha256 = download.sha256 and hashlib.sha256(files[name][0]).hexdigest()
        monkeypatch.setitem(DOWNLOADS, name, replace(download, url=f"{address}/{name}", sha256=sha256))
    return files


def test_a_download_reports_progress_and_is_then_cached_and_opened_first(site):
    assert opening_terrain() == "synthetic"
    shares = []
    fetch("rainier", shares.append)
    assert 0 < shares[0] < 0.5 and shares[-1] == 1
    site.clear()
    terrain = load_terrain("rainier")
    assert len(terrain.points) == 34_183 and "OpenTopography" in " ".join(terrain.notes)
    assert opening_terrain() == "rainier"


@pytest.mark.parametrize("name", DOWNLOADS)
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda body: (body[:9000], len(body)), "cut short"),
        (lambda body: (body[:9000], None), "cut short"),
        (lambda body: (b"<html>Sign in to the Wi-Fi</html>", None), "not the expected file"),
    ],
)
def test_a_truncated_or_wrong_download_is_not_kept(site, name, spoil, cause):
    site[name] = spoil(site[name][0])
    with pytest.raises(SceneError, match=cause):
        fetch(name)
    assert not DOWNLOADS[name].path.exists()


def test_another_survey_is_never_taken_for_rainier(site, tmp_path):
    write_las(tmp_path / "other.las", hill(100))
    with pytest.raises(SystemExit, match="neither"):
        main(["data", "add", str(tmp_path / "other.las")])


def test_offline_says_where_to_put_the_file(site, monkeypatch):
    download = replace(DOWNLOADS["rainier"], url=f"http://127.0.0.1:{free_port()}/")
    monkeypatch.setitem(DOWNLOADS, "rainier", download)
    with pytest.raises(SceneError, match="offline") as error:
        load_terrain("rainier")
    assert str(download.path) in str(error.value)


def test_fetch_gets_what_it_can_and_add_takes_the_rest(site, tmp_path):
    del site["rainier"]
    with pytest.raises(SystemExit, match="404"):
        main(["data", "fetch"])
    assert opening_terrain() == "rainier-summit"
    main(["data", "add", str(tmp_path / "rainier")])
    assert opening_terrain() == "rainier"


def test_a_cached_terrain_is_checked_and_read_once(site, monkeypatch):
    fetch("rainier")
    accepts, checks = Download.accepts, []
    monkeypatch.setattr(Download, "accepts", lambda *given: checks.append(given) or accepts(*given))
    assert load_terrain(opening_terrain()) is load_terrain("rainier")
    assert len(checks) == 1


def test_a_damaged_cache_is_downloaded_again(site):
    fetch("rainier-summit").write_bytes(b"rot")
    assert opening_terrain() == "synthetic"
    assert len(load_terrain("rainier-summit").points) == 2500
