import json
import socket

import pytest

import dfm_lab
from dfm_app.cli import main


def test_run_prints_json_and_saves_what_the_library_would(tmp_path, capsys, paper):
    main(["run", "paper-2d", "--method", "dfm", "fm", "--sigma-space", "2", "--json", "--out", str(tmp_path)])
    printed = capsys.readouterr()
    report = json.loads(printed.out)
    assert "100%" in printed.err
    assert [run["method"] for run in report["runs"]] == ["dfm", "fm"]
    assert report["runs"][0]["emd"] == dfm_lab.train(paper, sigma_space=2).metrics.emd
    assert json.loads((tmp_path / "report.json").read_text()) == report
    assert dfm_lab.load_run(tmp_path / "dfm").settings.sigma_space == 2
    assert (
        (tmp_path / "paths.csv").read_text("utf-8-sig").startswith("method,path,condition,particle,t,x,y\n")
    )


def test_run_compares_three_methods_by_default(capsys, assets):
    main(["run", str(assets / "two-moons.csv"), "--steps", "20"])
    assert len(capsys.readouterr().out.splitlines()) == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere.csv"], "neither a file nor a preset"),
        (["paper-2d", "--sigma-time", "0"], "greater than 0"),
        (["paper-2d", "--method", "gan"], "no method"),
        (["paper-2d", "--seed", "many"], "seed"),
        (["paper-2d", "--out", __file__], "exists"),
    ],
)
def test_bad_input_ends_in_one_line(arguments, cause):
    with pytest.raises(SystemExit, match=f"^dfm-lab: .*{cause}"):
        main(["run", *arguments])


def test_a_busy_port_gets_a_message():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="Choose another"):
        main(["--no-browser", "--port", str(taken.getsockname()[1])])


def test_ctrl_c_gets_a_message(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(dfm_lab, "train_live", interrupt)
    with pytest.raises(SystemExit, match="130"):
        main(["run", "paper-2d"])
    assert "interrupted" in capsys.readouterr().err
