"""The paper's Table 1 beside both recipes: python benchmarks/table1.py"""

import argparse

import numpy as np

import dfm_lab
from dfm_lab.flow.methods import METHODS

# EMD 2D, EMD 3D, TE 2D and TE 3D, from Shrestha & Fu (2025).
PUBLISHED = {
    "fm-cond": (9.64, 9.59, 9.95, 10.12),
    "fm-cond-ot": (9.56, 9.44, 9.86, 9.99),
    "dfm": (0.31, 0.54, 2.42, 3.20),
}


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=10)
    trials = parser.parse_args().trials
    scenes = [dfm_lab.load_scene(name) for name in ("paper-2d", "paper-3d")]
    row("Method", "Source", "EMD 2D", "EMD 3D", "TE 2D", "TE 3D", "Seconds")
    row(*["---"] * 7)
    for method, published in PUBLISHED.items():
        row(METHODS[method].label, "published", *(f"{value:.2f}" for value in published), "")
        for recipe in ("paper", "default"):
            runs = [
                [dfm_lab.train(s, method, recipe=recipe, seed=seed) for seed in range(trials)] for s in scenes
            ]
            samples = [[getattr(run.metrics, name) for run in own] for name in ("emd", "te") for own in runs]
            cells = [f"{np.mean(sample):.2f} ± {np.std(sample):.2f}" for sample in samples]
            seconds = np.median([run.seconds for run in runs[0]])
            row(METHODS[method].label, f"`{recipe}` recipe", *cells, f"{seconds:.2f}")


if __name__ == "__main__":
    main()
