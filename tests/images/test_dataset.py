import shutil

import numpy as np
import pytest

from dfm_lab import prepare_images
from dfm_lab.errors import ImageError
from dfm_lab.images import demo, face2bitmoji
from dfm_lab.images.dataset import open_dataset
from dfm_lab.images.settings import ImageSettings


def opened(data, **settings):
    return open_dataset(
        ImageSettings(data=str(data), **{name: str(value) for name, value in settings.items()})
    )


def rows(template, yes, no):
    return "".join(template.format(n, yes if n % 2 else no) for n in range(12))


def test_conditions_follow_the_labels_and_a_tenth_is_held_out(data):
    dataset = opened(data)
    assert dataset.conditions == ["male", "not male"]
    for domain in (dataset.source, dataset.target):
        for q, (training, held) in enumerate(zip(domain.training, domain.held_out, strict=True)):
            assert (len(training), len(held)) == (5, 1)
            assert {int(item.path.stem) for item in training + held} == set(range(1 - q, 12, 2))
    smiling = opened(data, attribute="Smiling")
    assert dict(zip(smiling.conditions, map(len, smiling.source.training), strict=True)) == {
        "smiling": 3,
        "not smiling": 7,
    }


@pytest.mark.parametrize(
    "text",
    [
        "12\nSmiling Male \n" + rows("{:04}.jpg -1 {}\n", " 1", "-1"),
        "12\r\nSmiling Male\r\n" + rows("{}.jpg  -1 {}\r\n", "1", "-1"),
        "image_id,is_male\n" + rows("{:04}.jpg,{}\n", 1, 0),
        "\ufeffMy labels\r\n\r\nMALE;Filename;note\r\n" + rows("{1};trainA\\{0:04}.PNG;é\r\n", "1,0", "-1,0"),
        "Male\nid,name,filename,Male\n" + rows("7,Ann,{:04}.jpg,{}\n", 1, 0),
        ",Male\n" + rows("{},{}\n", "True", "False"),
        "Image ID\tMale\n" + rows("{:04}.jpg\t{}\n\n", "+1", "−1"),
    ],
)
def test_label_files_as_people_have_them_give_the_same_set(data, tmp_path, text):
    (tmp_path / "labels.txt").write_bytes(text.encode())
    assert opened(data, source_labels=tmp_path / "labels.txt") == opened(data)


def test_accented_names_match_however_they_are_stored(data):
    (data / "trainA/0003.jpg").rename(data / "trainA/Zoe\u0308.jpg")
    rewrite(data / "trainA_attr.csv", "0003", "Zoë")
    assert len(opened(data).items) == 24


def test_sub_folders_are_conditions_in_any_two_folders(data, tmp_path):
    for domain, place in (("trainA", "horses"), ("trainB", "zebras")):
        for number, path in enumerate(sorted((data / domain).iterdir())):
            folder = tmp_path / place / ("Left", "right", "昼")[number % 3]
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder)
            (folder / f"._{path.name}").write_bytes(b"macOS")
    dataset = opened(tmp_path / "horses", target=tmp_path / "zebras")
    assert dataset.conditions == ["left", "right", "昼"]
    assert [len(items) for items in dataset.target.training] == [3, 3, 3]
    (tmp_path / "zebras" / "night").mkdir()
    with pytest.raises(ImageError, match="“night” is empty"):
        opened(tmp_path / "horses", target=tmp_path / "zebras")


def rewrite(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda d: rewrite(d / "trainB_attr.csv", "Male", "Sex"), r"trainB_attr.csv.*no column male"),
        (lambda d: rewrite(d / "trainB_attr.csv", "image_id", "which"), "no column image_id"),
        (lambda d: (d / "trainA/0003.jpg").unlink(), "a row but no picture for 0003.jpg"),
        (lambda d: shutil.copy(d / "trainA/0003.jpg", d / "trainA/me.jpg"), "no row for me.jpg"),
        (
            lambda d: shutil.copy(d / "trainA/0003.jpg", d / "trainA/3.png"),
            "cannot tell these pictures apart",
        ),
        (lambda d: rewrite(d / "trainB_attr.csv", ",1\n", ",-1\n"), "“male” is empty in trainB"),
        (lambda d: rewrite(d / "trainA_attr.csv", "0001.jpg", "0000.jpg"), "0000.jpg two different values"),
        (lambda d: (d / "trainA_attr.csv").unlink(), "trainA has no labels"),
        (lambda d: shutil.rmtree(d / "trainB"), "neither trainA and trainB"),
        (shutil.rmtree, "no folder"),
    ],
)
def test_a_fault_in_the_data_is_named(data, spoil, message):
    spoil(data)
    with pytest.raises(ImageError, match=message):
        opened(data)


def test_unmatched_names_can_be_skipped(data):
    (data / "trainA/0003.jpg").rename(data / "trainA/30000.jpg")
    rewrite(data / "trainA_attr.csv", "0003.jpg,1,1", "Total,-4,0")
    dataset = opened(data, skip_unmatched=True)
    assert (len(dataset.items), dataset.conditions) == (23, ["male", "not male"])


def test_unreadable_pictures_are_counted_and_listed_also_from_the_cache(data, tiny):
    source = opened(data).source
    spoilt = [source.training[0][0].path, source.held_out[1][0].path]
    for path in spoilt:
        path.write_bytes(b"?" * 99)
    for encodes in (True, False):
        news = []
        prepared = prepare_images(data, report=news.append)
        notes = " ".join(progress.note or "" for progress in news)
        assert "left out: 2." in notes and all(f"trainA: Cannot read {path.name}" in notes for path in spoilt)
        assert [len(rows) for rows in prepared.sources] == [4, 5]
        assert any(progress.share < 1 for progress in news) == encodes


def test_face2bitmoji_is_downloaded_once_and_only_when_whole(web_server, face_archive, tmp_path, monkeypatch):
    monkeypatch.setenv("DFM_LAB_DATA", str(tmp_path))
    files = web_server[1]
    for body, cause in [
        ((face_archive[:999], len(face_archive)), "cut short"),
        ((b"<html>", None), "not a zip"),
    ]:
        files["faces.zip"] = body
        with pytest.raises(ImageError, match=f"{cause}.*clone the repository"):
            opened("face2bitmoji")
        assert list(tmp_path.iterdir()) == []
    files["faces.zip"] = face_archive, None
    dataset = opened("face2bitmoji")
    assert dataset.conditions == ["male", "not male"]
    assert all(int(item.path.stem) % 2 for item in dataset.target.training[0])
    del files["faces.zip"]
    assert opened("face2bitmoji") == dataset
    shutil.copytree(face2bitmoji.folder(), tmp_path / "clone/LACycleGAN/celeba2bitmoji")
    assert opened(tmp_path / "clone").fingerprint == dataset.fingerprint
    with pytest.raises(ImageError, match="no column smiling"):
        opened("face2bitmoji", attribute="Smiling")


def test_the_demos_conditions_cross_and_its_training_pictures_are_unpaired():
    dataset = opened("demo")
    corners = [
        [np.mean([item.read(16)[0, 0] for item in items[:40]], 0) for items in domain.training]
        for domain in (dataset.source, dataset.target)
    ]
    assert np.abs(np.array(corners) - [[demo.GOLD, demo.BLUE], [demo.BLUE, demo.GOLD]]).max() < 8
    parts = (dataset.source.training, dataset.target.training, dataset.source.held_out)
    numbers = [item.number for part in parts for item in part[0]]
    assert len(set(numbers)) == len(numbers)
