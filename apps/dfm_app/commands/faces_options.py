"""The options of `dfm-lab faces`."""

import argparse
from pathlib import Path

DATA_HELP = "demo, face2bitmoji (a download), a folder with trainA and trainB, or the source's folder"
MODEL_HELP = "a training folder, or demo for the models that come with the lab"


def add_faces(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)

    prepare = actions.add_parser("prepare", help="download, check and encode a data set ahead of time")
    prepare.add_argument("data", help=DATA_HELP)
    _add_data(prepare)

    train = actions.add_parser("train", help="train into a folder, or go on with what it holds")
    train.add_argument("data", nargs="?", help=f"{DATA_HELP}; leave it out to go on")
    _add_data(train)
    train.add_argument("--out", type=Path, required=True, metavar="DIR")
    _add_methods(train, "any of dfm, fm-cond, fm-cond-ot, fm, fm-ot (default: dfm fm-cond fm)")
    settings = train.add_argument_group("settings", "Those left out follow the size.")
    settings.add_argument("--steps", metavar="N")
    settings.add_argument("--batch", metavar="N", help="pictures in a step, over all processes")
    settings.add_argument("--learning-rate", metavar="RATE", help="of the field")
    settings.add_argument("--sigma-space", metavar="S1", help="bandwidth in space, between whole pictures")
    settings.add_argument("--sigma-time", metavar="S2", help="bandwidth in time, where t runs from 0 to 1")
    settings.add_argument("--seed", metavar="N")

    translate = actions.add_parser("translate", help="translate a picture, or a folder of them")
    translate.add_argument("model", help=MODEL_HELP)
    translate.add_argument("photo", type=Path, help="a picture or a folder")
    translate.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="a picture, a .gif of the morph, or a folder"
    )
    _add_methods(translate, "several stand side by side")
    translate.add_argument("--reverse", action="store_true", help="from the target domain to the source")

    evaluate = actions.add_parser("evaluate", help="score a folder's models on held-out pictures")
    evaluate.add_argument("model", help=MODEL_HELP)
    evaluate.add_argument(
        "--count", type=int, default=1000, metavar="N", help="held-out pictures (default: 1000)"
    )
    evaluate.add_argument(
        "--side", type=int, metavar="PX", help="compare at this size (default: the models')"
    )
    evaluate.add_argument(
        "--inception", default="timm", metavar="NAME", help="FID's weights: timm or standard"
    )
    evaluate.add_argument("--json", action="store_true", help="print JSON instead of a table")
    moved = evaluate.add_argument_group("if the data has moved")
    for place in ("data", "target", "source-labels", "target-labels"):
        moved.add_argument(f"--{place}", metavar="PATH")

    for action in (prepare, train, translate, evaluate):
        action.add_argument("--device", metavar="NAME", help="a torch device (default: CUDA, MPS or the CPU)")


def _add_methods(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument("--method", dest="methods", action="extend", nargs="+", metavar="NAME", help=about)


def _add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", help="the target's folder, if the first is the source's")
    parser.add_argument(
        "--size", metavar="NAME", help="laptop, gpu or paper (default: gpu on CUDA, or laptop)"
    )
    parser.add_argument("--codec", metavar="NAME", help="pixels or latents, for the sizes gpu and paper")
    labels = parser.add_argument_group("labels", "Without a label file, each sub-folder is a condition.")
    labels.add_argument("--attribute", metavar="COLUMN", help="the conditions' column (default: Male)")
    labels.add_argument(
        "--target-attribute", metavar="COLUMN", help="if the target's file calls it otherwise"
    )
    labels.add_argument("--source-labels", metavar="FILE")
    labels.add_argument("--target-labels", metavar="FILE")
    labels.add_argument(
        "--skip-unmatched",
        action="store_const",
        const=True,
        help="leave out pictures and rows with no partner",
    )
    parser.add_argument("--target-crop", metavar="SHARE", help="keep the middle of each target, such as 0.8")
