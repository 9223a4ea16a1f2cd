"""`dfm-lab faces prepare | train | translate | evaluate`."""

import json
import signal
import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

import dfm_lab
from dfm_app.commands.progress import progress_bar
from dfm_lab.errors import ImageError
from dfm_lab.files import write_atomically
from dfm_lab.flow.methods import METHODS
from dfm_lab.images import checkpoints, face2bitmoji
from dfm_lab.images.animation import morph_gif
from dfm_lab.images.hardware import Crew
from dfm_lab.images.pictures import SUFFIXES, encoded, pictures_in, read_picture, sheet
from dfm_lab.images.progress import Progress
from dfm_lab.images.settings import FACE2BITMOJI, IMAGE_METHODS, ImageSettings
from dfm_lab.images.translator import in_batches, load_translator


class _Bars(ExitStack):
    """One bar for each thing that is done, in turn."""

    doing: str | None = None

    def __call__(self, progress: Progress) -> None:
        if progress.note:
            self.close()
            self.doing = None
            print(progress.note, file=sys.stderr)
            return
        if progress.doing != self.doing:
            self.close()
            self.doing, self.bar = progress.doing, self.enter_context(progress_bar(progress.doing))
        if progress.seconds_left is not None:
            left = tqdm.format_interval(progress.seconds_left)
            self.bar.set_postfix_str(
                f"{left} left, loss {np.mean(progress.losses['flow'][-50:]):.4f}", refresh=False
            )
        self.bar.update(progress.share - self.bar.n)


def faces(args: Namespace) -> None:
    if vars(args).get("data") == FACE2BITMOJI and Crew().leads:
        print(face2bitmoji.TERMS, file=sys.stderr)
    {"prepare": _prepare, "train": _train, "translate": _translate, "evaluate": _evaluate}[args.action](args)


def _options(args: Namespace, *names: str) -> dict[str, Any]:
    """The device, those of `ImageSettings` that this action has, and `names`."""
    wanted = {"device", *ImageSettings.model_fields, *names}
    return {name: value for name, value in vars(args).items() if name in wanted}


def _prepare(args: Namespace) -> None:
    with _Bars() as bars:
        dfm_lab.prepare_images(report=bars, **_options(args))


def _train(args: Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As job schedulers stop a job.
    try:
        with _Bars() as bars:
            cards = dfm_lab.train_images(report=bars, **_options(args, "out", "methods"))
    except KeyboardInterrupt:
        if any(checkpoints.resume_file(args.out, method).is_file() for method in IMAGE_METHODS):
            print(f"Stopped. To go on: dfm-lab faces train --out {args.out}", file=sys.stderr)
        raise
    for method, card in cards.items() if Crew().leads else ():
        preview = checkpoints.preview_file(args.out, method)
        print(
            f"{METHODS[method].label}: {card.step:,} steps in {card.seconds / 60:.1f} min. Samples: {preview}"
        )


def _translate(args: Namespace) -> None:
    photo, out, reverse = args.photo, args.out, args.reverse
    jobs = _jobs(photo, out)
    names = args.methods or list(checkpoints.trained_in(checkpoints.locate(args.model)))[:1]
    translators = {name: load_translator(args.model, name, args.device) for name in names}
    side, failures = translators[names[0]].side, []
    with tqdm(total=len(jobs), unit=" pictures", disable=not photo.is_dir()) as bar:
        for batch in in_batches(jobs):
            pictures = {}
            for source, file in batch:
                try:
                    pictures[file] = read_picture(source, side)
                except ImageError as error:
                    failures.append(str(error))
            if out.suffix.lower() == ".gif" and out in pictures:
                morphs = {
                    name: one.morph(pictures[out], reverse=reverse) for name, one in translators.items()
                }
                write_atomically(out, morph_gif(morphs))
                continue
            results = [one.translate_all(list(pictures.values()), reverse) for one in translators.values()]
            for file, *row in zip(pictures, *results, strict=True):
                write_atomically(file, encoded(sheet([np.stack(row)]), file.suffix))
            bar.update(len(batch))
    if failures:
        count = [f"{len(failures):,} of {len(jobs):,} pictures were left out."] if photo.is_dir() else []
        raise ImageError("\n".join(count + failures))


def _jobs(photo: Path, out: Path) -> list[tuple[Path, Path]]:
    """Each picture, and the file for its translation. No picture is ever written over."""
    if not photo.is_dir():
        file = out / f"{photo.stem}.png" if out.is_dir() else out
        if file.suffix.lower() not in SUFFIXES:
            raise ImageError(f"The name of {file} must end in one of {', '.join(SUFFIXES)}.")
        if file.resolve() == photo.resolve():
            raise ImageError(f"{file} is the photo itself. Choose another name for the translation.")
        return [(photo, file)]
    if out.is_file() or out.suffix.lower() in SUFFIXES or photo.resolve().is_relative_to(out.resolve()):
        raise ImageError(f"{photo} is a folder, so --out must be another folder, and not one that holds it.")
    sources = [path for path in pictures_in(photo) if out.resolve() not in path.resolve().parents]
    if not sources:
        raise ImageError(f"There are no pictures in {photo}.")
    files = [out / source.relative_to(photo).with_suffix(".png") for source in sources]
    if len({str(file).lower() for file in files}) < len(files):  # Such as a.jpg and a.png.
        files = [out / f"{source.relative_to(photo)}.png" for source in sources]
    return list(zip(sources, files, strict=True))


def _evaluate(args: Namespace) -> None:
    options = _options(args, "count", "side", "inception")
    with _Bars() as bars:
        evaluation = dfm_lab.evaluate_images(args.model, report=bars, **options)
    print(json.dumps(evaluation.report(), indent=2) if args.json else evaluation)
