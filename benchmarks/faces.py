"""The picture path on this machine's CPU, through the library, the command line and the page.

python benchmarks/faces.py [--model DIR]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import driver
from measure import report
from PIL import Image

import dfm_lab
from dfm_app import shelf
from dfm_lab.images import checkpoints, demo


def show(name: str, work: Callable[[], object], repeats: int = 1) -> None:
    report(name, statistics.median(timeit.repeat(work, number=1, repeat=repeats)), "s")


def command(*words: object) -> None:
    subprocess.run(
        [sys.executable, "-m", "dfm_app", "faces", *map(str, words)], check=True, capture_output=True
    )


def in_the_page(photo: Path, folder: Path) -> None:
    with driver.server() as (url, _), driver.chromium() as browser:
        lab = driver.Lab(browser, url)
        lab.settle()

        def translated(action: Callable[[], object]) -> None:
            before = lab.ask("stage.wish") or 0
            action()
            lab.wait(f"stage.wish > {before} && stage.settled")

        tab, chooser = lab.page.get_by_role("tab", name="Faces"), lab.page.locator(".booth [type=file]")
        show("Page: opening the tab, to all translations", partial(translated, tab.click))
        show("Page: a sample", partial(translated, partial(lab.press, "Sample 3")), 5)
        show("Page: a 12-megapixel photo", partial(translated, partial(chooser.set_input_files, photo)), 3)
        show("Page: a GIF", partial(lab.download, "Save GIF", folder), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="demo", help="a training folder to translate with")
    model = checkpoints.locate(parser.parse_args().model)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["DFM_LAB_DATA"] = str(folder / "cache")
        (many := folder / "many").mkdir()
        for number in range(500):
            Image.fromarray(demo.draw(False, number % 2, number, 128)).save(many / f"{number}.jpg")
        Image.open(many / "0.jpg").resize((3024, 4032)).save(photo := folder / "phone.jpg")
        translator = dfm_lab.load_translator(model, device="cpu")
        show("Library: a picture", partial(translator.translate, many / "0.jpg"), 7)
        show("Library: a 12-megapixel photo", partial(translator.translate, photo), 7)
        translate = partial(command, "translate", model, "--device", "cpu")
        show("Command: a photo, with imports", partial(translate, photo, "--out", folder / "out.png"), 3)
        show("Command: a folder of 500", partial(translate, many, "--out", folder / "out"))
        shelf.add(model.iterdir(), "measured")
        in_the_page(photo, folder)
        show(
            "Command: `faces train demo`",
            partial(command, "train", "demo", "--device", "cpu", "--out", folder / "new"),
        )


if __name__ == "__main__":
    main()
