"""`dfm-lab`: serve the page, or work without it. Heavy imports wait until a command needs them."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from dfm_app.commands.faces_options import add_faces
from dfm_lab.errors import LabError
from dfm_lab.flow.methods import METHODS

SCENE_HELP = "a preset such as paper-2d, a terrain such as rainier, or a scene or terrain file"


def _port(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise argparse.ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


def _add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "settings", "Those left out suit the scene.", argument_default=argparse.SUPPRESS
    )
    group.add_argument("--sigma-space", metavar="S1", help="bandwidth in space, in the scene's units")
    group.add_argument("--sigma-time", metavar="S2", help="bandwidth in time, where t runs from 0 to 1")
    group.add_argument("--balance", metavar="B", help="on a terrain: from 0 (avoidance) to 1 (ground)")
    group.add_argument("--seed", metavar="N")
    group.add_argument("--recipe", metavar="NAME", help="default or paper")
    group.add_argument("--schedule", metavar="NAME", help="two-stage or interleaved")
    group.add_argument("--steps", metavar="N", help="training steps of the field")
    group.add_argument("--learning-rate", metavar="RATE", help="of the field")
    group.add_argument("--device", metavar="NAME", help="a torch device (default: cpu)")


def _parser() -> argparse.ArgumentParser:
    about = "A visual lab for Diversified Flow Matching. With no command, serve the page."
    parser = argparse.ArgumentParser(prog="dfm-lab", description=about)
    parser.add_argument("--port", type=_port, metavar="N", help="default: the first free one from 7860")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(dest="command")
    methods = ", ".join(METHODS)

    run = commands.add_parser("run", help="train on a scene and print the scores")
    run.add_argument("scene", help=SCENE_HELP)
    run.add_argument("--method", action="extend", nargs="+", metavar="NAME", help=f"any of {methods}")
    run.add_argument("--json", action="store_true", help="print JSON instead of a table")
    run.add_argument("--out", type=Path, metavar="DIR", help="save the runs, paths and scores here")
    _add_settings(run)

    view = commands.add_parser("view", help="show a terrain or 3D scene in a PyVista window, or film it")
    view.add_argument("scene", help=f"{SCENE_HELP}; or a saved run's folder")
    view.add_argument("--method", default="dfm", metavar="NAME", help=f"one of {methods}")
    view.add_argument(
        "--out",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a .png, .mp4 or .gltf; can be repeated",
    )
    _add_settings(view)

    data = commands.add_parser("data", help="get the Mt. Rainier terrains ahead of time")
    actions = data.add_subparsers(dest="action", required=True)
    actions.add_parser("fetch", help="download both into the cache, which DFM_LAB_DATA can move")
    actions.add_parser("add", help="put a copy obtained some other way into the cache").add_argument(
        "file", type=Path
    )
    add_faces(commands.add_parser("faces", help="train, use and score face → Bitmoji translation"))
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    args = _parser().parse_args(argv)
    try:
        if args.command:
            module = "faces" if args.command == "faces" else "scenes"
            getattr(import_module(f"dfm_app.commands.{module}"), args.command)(args)
        else:
            from dfm_app.server import serve

            serve(args.port, open_browser=not args.no_browser)
    except (LabError, OSError) as error:
        sys.exit(f"dfm-lab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
