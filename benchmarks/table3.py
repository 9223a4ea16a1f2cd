"""The paper's Table 3, for any terrain: python benchmarks/table3.py rainier-summit"""

import argparse

import numpy as np
from table1 import row

import dfm_lab
from dfm_lab.flow.methods import METHODS

# SA on the paper's own LiDAR cloud and its own swarms, from Shrestha & Fu (2025).
PUBLISHED = {"fm-ot": 1.09, "fm-cond-ot": 1.08, "mfm-ot": 0.47, "mfm-cond-ot": 0.43, "dfm": 0.32}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("terrain", help="rainier, rainier-summit, synthetic, or a file")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--swarms", type=int, default=2)
    parser.add_argument("--trials", type=int, default=5)
    args = parser.parse_args()
    scene = dfm_lab.swarm_scene(dfm_lab.load_terrain(args.terrain), args.swarms)
    print(f"{scene.terrain}, {args.swarms} swarms, `{args.recipe}` recipe, {args.trials} trials\n")
    row("Method", "Published SA", "SA", "Underground", "Arrived", "Closest", "Seconds")
    row(*["---"] * 7)
    for method, published in PUBLISHED.items():
        runs = [dfm_lab.train(scene, method, recipe=args.recipe, seed=seed) for seed in range(args.trials)]
        grounds = [run.metrics.ground for run in runs if run.metrics.ground]
        row(
            METHODS[method].label,
            f"{published:.2f}",
            f"{np.mean([g.sa for g in grounds]):.3f} ± {np.std([g.sa for g in grounds]):.3f}",
            f"{np.mean([g.underground for g in grounds]):.0%}",
            f"{np.mean([run.metrics.arrived for run in runs]):.1%}",
            f"{np.mean([run.metrics.closest_approach or np.nan for run in runs]):.2f}",
            f"{np.median([run.seconds for run in runs]):.1f}",
        )


if __name__ == "__main__":
    main()
