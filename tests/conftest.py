import io
import os
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

import dfm_lab

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")
# Two test processes share the cores, so idle threads of torch must not spin.
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The browser tests share one server, so they stay in one process."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("browser"))


@pytest.fixture(scope="session", autouse=True)
def empty_cache(tmp_path_factory, web_server):
    """No test sees what this machine has downloaded, or downloads from another."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DFM_LAB_DATA", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HUB_OFFLINE", "1")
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


@pytest.fixture(scope="session")
def picture_set():
    """Writes trainA, trainB and their label files. Male pictures are red, and the others blue."""

    def write(root, count=12, side=16):
        rng = np.random.default_rng(0)
        for domain, light in (("trainA", 0), ("trainB", 120)):
            (root / domain).mkdir(parents=True)
            rows = ["image_id,Smiling,Male"]
            for number in range(count):
                colour = np.array([120, 0, 0] if number % 2 else [0, 0, 120]) + light
                pixels = (colour + rng.integers(12, size=(side, side, 3))).astype(np.uint8)
                Image.fromarray(pixels).save(root / domain / f"{number:04}.jpg")
                rows.append(f"{number:04}.jpg,{1 if number < 4 else -1},{1 if number % 2 else -1}")
            (root / f"{domain}_attr.csv").write_text("\n".join(rows) + "\n")
        return root

    return write


@pytest.fixture(scope="session")
def face_archive(picture_set, tmp_path_factory):
    """A small zip, laid out as the Face2Bitmoji repository's."""
    root, file = picture_set(tmp_path_factory.mktemp("archive")), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        inside = "Face2Bitmoji-697e9c3/LACycleGAN/celeba2bitmoji"
        for path in root.glob("*/*.jpg"):
            archive.write(path, f"{inside}/{path.parent.name}/{path.name}")
        for name in ("celeba", "bitmoji"):
            np.save(root / "labels.npy", np.tile([-1, 1], 6))
            archive.write(root / "labels.npy", f"{inside}/{name}_genders.npy")
        archive.writestr("Face2Bitmoji-697e9c3/LACycleGAN/train.py", "")
    return file.getvalue()


@pytest.fixture(scope="session")
def web_server():
    """A local server's address, and its files: a dict from a name to (body, promised length)."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path[1:] not in files:
                return self.send_error(404)
            body, length = files[self.path[1:]]
            self.send_response(200)
            self.send_header("Content-Length", length or len(body))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        patch.setenv("DFM_LAB_FACES_URL", f"{address}/faces.zip")
        yield address, files
        server.shutdown()
