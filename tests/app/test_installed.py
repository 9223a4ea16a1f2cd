"""The lab as a wheel in a new environment, served to guests who have no browser."""

import os
import re
import signal
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import driver
import pytest
import requests
from student import SETTINGS, Student

from dfm_app.stage.drawing import Drawings
from dfm_app.visitors import GUEST, Visitor

pytestmark = pytest.mark.xdist_group("installed")
ROOT = Path(__file__).parents[2]
PASSWORD = "fließend"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The environment borrows this one's other packages, which would take minutes to install again."""
    home, pip = tmp_path_factory.mktemp("home"), [sys.executable, "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", home, ROOT], check=True)
    venv.create(home / "env")
    subprocess.run([*pip, "--python", home / "env", "install", "--no-deps", *home.glob("*.whl")], check=True)
    (next(home.rglob("site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    return home


@pytest.fixture(scope="module")
def command(home):
    return home / "env" / ("Scripts" if os.name == "nt" else "bin") / "dfm-lab"


@pytest.fixture(scope="module")
def served(home, command):
    with driver.server("--password", PASSWORD, program=[command], cwd=home) as (url, process):
        yield url, process


def test_the_wheel_holds_every_file_and_runs_a_preset_without_writing_to_itself(home, command):
    held = set(zipfile.ZipFile(next(home.glob("*.whl"))).namelist())
    for package in (ROOT / "dfm_lab", ROOT / "apps" / "dfm_app"):
        files = [path for path in package.rglob("*.*") if path.suffix != ".pyc"]
        assert {path.relative_to(package.parent).as_posix() for path in files} <= held
    before = set(home.rglob("*"))
    printed = subprocess.run([command, "run", "paper-2d"], cwd=home, capture_output=True, check=True).stdout
    assert re.search(rb"DFM +(100\.0|99\.\d)%", printed) and set(home.rglob("*")) == before


def test_the_page_needs_the_password_and_has_its_scripts_and_lessons(served):
    url, _ = served
    for wrong in (None, "fliessend"):
        with pytest.raises(requests.HTTPError, match=r"40[01]"):
            Student(url, wrong)
    ann = Student(url, PASSWORD)
    script = re.search(r"/(stage-\d+/live\.js)", ann.session.get(url).text)[1]
    assert "class LiveStage" in ann.session.get(url + script).text
    assert [panel["grade"] for panel in ann.open(lesson="2-reflection")["panels"]] == ["poor", "poor", "good"]
    ann.close()


def test_guests_are_held_to_limits(served, paper):
    bob, drawing = Student(served[0], PASSWORD), Drawings().from_scene(paper, "paper-2d", Visitor())
    *_, refused = bob.watch(drawing, ["dfm"] * 3, [*SETTINGS[:5], GUEST.steps + 1, ""])
    assert "up to 5,000 steps" in refused["error"]
    files = [{"files": ("a.csv", bytes(10**6 * megabytes))} for megabytes in (1, GUEST.megabytes + 1)]
    assert [bob.session.post(f"{bob.api}/upload", files=file).status_code for file in files] == [200, 413]
    bob.close()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGINT to send.")
def test_ctrl_c_ends_it_with_a_word(served):
    _, process = served
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0 and "has stopped" in process.stdout.read()
