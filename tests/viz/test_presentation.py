import json
import os
import shutil
import subprocess
import sys
import time

import imageio.v2 as imageio
import numpy as np
import psutil
import pytest
from PIL import ImageGrab

from dfm_app.cli import main
from dfm_lab import LabError


def test_a_3d_scene_is_rendered_from_the_command_line(tmp_path):
    main(["view", "paper-3d", "--out", str(tmp_path / "view.png")])
    red, _, blue = imageio.imread(tmp_path / "view.png")[..., :3].astype(int).transpose(2, 0, 1)
    assert red.shape == (720, 1280) and (red - blue > 120).sum() > 1000 and (blue - red > 120).sum() > 1000


def test_without_gl_there_is_a_message_and_still_a_model(swarm_run, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("VTK_DEFAULT_OPENGL_WINDOW", "vtkXOpenGLRenderWindow")
    with pytest.raises(LabError, match="no OpenGL"):
        swarm_run.render(tmp_path / "view.png", tmp_path / "view.gltf")
    assert [path.name for path in tmp_path.iterdir()] == ["view.gltf"]
    assert len(json.loads((tmp_path / "view.gltf").read_text())["meshes"]) == 4


def test_what_cannot_be_presented_is_refused(runs, swarm_run):
    with pytest.raises(LabError, match="2D"):
        runs["dfm"].render("view.png")
    with pytest.raises(LabError, match="must end in"):
        swarm_run.render("view.avi")


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="The desktop window is tested on Xvfb.")
def test_view_opens_a_window(swarm_run, tmp_path):
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24"], stdout=subprocess.PIPE
    ) as xvfb:
        display = f":{int(xvfb.stdout.readline())}"
        command = [sys.executable, "-m", "dfm_app", "view", str(swarm_run.save(tmp_path))]
        viewer = psutil.Popen(command, env=os.environ | {"DISPLAY": display})
        try:
            for _ in range(120):
                screen = np.asarray(ImageGrab.grab(xdisplay=display))
                if screen.any() or viewer.poll() is not None:
                    break
                time.sleep(0.5)
            assert viewer.poll() is None and screen.any()
        finally:
            for process in (*viewer.children(), viewer, xvfb):
                process.terminate()
