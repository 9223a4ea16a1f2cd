"""`dfm-lab`: serve the page, or work without it. Heavy imports wait until a command needs them."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from dfm_app.commands.faces_options import add_faces
from dfm_lab.errors import LabError
from dfm_lab.flow.methods import METHODS

SCENE_HELP = "a preset such as paper-2d, a terrain such as rainier, or a scene or terrain file"


def _port(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65535:
        raise argparse.ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


def _add_settings(parser: argparse.ArgumentParser, sigmas: Any = None) -> None:
    """`sigmas` is how many values each bandwidth takes, as argparse's `nargs`."""
    group = parser.add_argument_group(
        "settings", "Those left out suit the scene.", argument_default=argparse.SUPPRESS
    )
    group.add_argument(
        "--sigma-space", nargs=sigmas, metavar="S1", help="bandwidth in space, in the scene's units"
    )
    group.add_argument(
        "--sigma-time", nargs=sigmas, metavar="S2", help="bandwidth in time, where t runs from 0 to 1"
    )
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
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens the page to your network")
    parser.add_argument(
        "--password", default=os.environ.get("DFM_LAB_PASSWORD"), help="or set DFM_LAB_PASSWORD"
    )
    parser.add_argument("--lessons", type=Path, metavar="DIR", help="add the lessons in this folder")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(dest="command")
    methods = ", ".join(METHODS)

    run = commands.add_parser("run", help="train on a scene and print the scores")
    run.add_argument("scene", help=SCENE_HELP)
    run.add_argument("--method", action="extend", nargs="+", metavar="NAME", help=f"any of {methods}")
    run.add_argument("--json", action="store_true", help="print JSON instead of a table")
    run.add_argument("--out", type=Path, metavar="DIR", help="save the runs, paths and scores here")
    _add_settings(run)

    export = commands.add_parser("export", help="train, and save the comparison as a page, film or picture")
    export.add_argument("scene", help=f"{SCENE_HELP}; or a lesson's file, or a link from the page")
    export.add_argument(
        "--out",
        type=Path,
        action="append",
        required=True,
        metavar="FILE",
        help="a .html, .mp4, .gif, .png, .svg or .pdf; can be repeated",
    )
    export.add_argument("--method", action="extend", nargs="+", metavar="NAME", help=f"1 to 3 of {methods}")
    export.add_argument("--show", metavar="WHAT", help="flow, interpolant or both")
    export.add_argument("--t", metavar="T", help="the moment of a picture, from 0 to 1 (default: 0.5)")
    export.add_argument("--dark", action="store_true", help="use the dark theme")
    _add_settings(export)

    sweep = commands.add_parser("sweep", help="train DFM on a grid of σ1 and σ2, and write the scores as CSV")
    sweep.add_argument("scene", help=SCENE_HELP)
    sweep.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    _add_settings(sweep, sigmas="+")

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
    # A Windows pipe has no σ, and a name can be in any script.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    args = _parser().parse_args(argv)
    try:
        if args.command:
            module = {"faces": "faces", "export": "teaching", "sweep": "teaching"}.get(args.command, "scenes")
            getattr(import_module(f"dfm_app.commands.{module}"), args.command)(args)
        else:
            from dfm_app.server import serve

            serve(args.host, args.port, args.password, args.lessons, open_browser=not args.no_browser)
    except (LabError, OSError) as error:
        sys.exit(f"dfm-lab: {error}")
    except KeyboardInterrupt:
        print("\ndfm-lab: interrupted. What was saved before is whole.", file=sys.stderr)
        sys.exit(130)
