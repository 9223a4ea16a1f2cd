"""Time every feature through the library, the command line and the page: python benchmarks/everything.py"""

import argparse
import subprocess
import sys
from pathlib import Path

PARTS: dict[str, list[list[str]]] = {
    "engine": [[]],
    "terrain_files": [["--points", "1000000"], ["--points", "10000000"]],
    "page": [[]],
    "classroom": [[]],
    "faces": [[]],
    "delivery": [[]],
}
"""Each script beside this one, with the options of each of its runs."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    for part in parser.parse_args().only:
        for options in PARTS[part]:
            print(f"\n## {' '.join([part, *options])}", flush=True)
            subprocess.run([sys.executable, Path(__file__).with_name(f"{part}.py"), *options], check=True)


if __name__ == "__main__":
    main()
