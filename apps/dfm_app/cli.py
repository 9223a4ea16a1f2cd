"""`dfm-lab`: serve the page, or run a scene without it. Heavy imports wait until a command needs them."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from dfm_lab.errors import LabError
from dfm_lab.flow.methods import COMPARED, METHODS


def _port(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise argparse.ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="dfm-lab",
        description="A visual lab for Diversified Flow Matching. With no command, serve the page.",
    )
    parser.add_argument("--port", type=_port, metavar="N", help="default: the first free one from 7860")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    run = parser.add_subparsers(dest="command").add_parser(
        "run",
        help="train on a scene and print the scores",
        description="Train on a scene and print the scores. Settings that are left out suit the scene.",
    )
    run.add_argument("scene", help="a preset such as paper-2d, or a .json, .csv or .npz file")
    run.add_argument(
        "--method",
        action="extend",
        nargs="+",
        metavar="NAME",
        help=f"any of {', '.join(METHODS)} (default: {' '.join(COMPARED)})",
    )
    run.add_argument("--json", action="store_true", help="print JSON instead of a table")
    run.add_argument("--out", type=Path, metavar="DIR", help="save the runs, paths and scores here")
    settings = run.add_argument_group("settings", argument_default=argparse.SUPPRESS)
    settings.add_argument("--sigma-space", metavar="S1", help="bandwidth in space, in the scene's units")
    settings.add_argument("--sigma-time", metavar="S2", help="bandwidth in time, where t runs from 0 to 1")
    settings.add_argument("--seed", metavar="N")
    settings.add_argument("--recipe", metavar="NAME", help="default or paper")
    settings.add_argument("--schedule", metavar="NAME", help="two-stage or interleaved")
    settings.add_argument("--steps", metavar="N", help="training steps of the field")
    settings.add_argument("--learning-rate", metavar="RATE", help="of the field")
    settings.add_argument("--device", metavar="NAME", help="a torch device (default: cpu)")
    return parser


def _run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    import dfm_lab

    chosen = {name: value for name, value in vars(args).items() if name in dfm_lab.Settings.model_fields}
    plans = [dfm_lab.Settings(**chosen | {"method": name}) for name in dict.fromkeys(args.method or COMPARED)]
    scene = dfm_lab.load_scene(args.scene)
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)  # Fail now, rather than after the training.
    runs = dfm_lab.Comparison()
    for settings in plans:
        with tqdm(total=1, desc=f"{METHODS[settings.method].label:<10}", bar_format=BAR) as bar:
            for snapshot in dfm_lab.train_live(scene, settings):
                bar.set_postfix_str(snapshot.phase, refresh=False)
                bar.update(snapshot.progress - bar.n)
                runs[settings.method] = snapshot.run
    print(json.dumps(runs.report(), indent=2) if args.json else runs)
    if args.out:
        runs.save(args.out)


BAR = "{desc} {percentage:3.0f}% |{bar:30}| {elapsed}{postfix}"


def main(argv: Sequence[str] | None = None) -> None:
    args = _parser().parse_args(argv)
    try:
        if args.command == "run":
            _run(args)
        else:
            from dfm_app.server import serve

            serve(args.port, open_browser=not args.no_browser)
    except (LabError, OSError) as error:
        sys.exit(f"dfm-lab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
