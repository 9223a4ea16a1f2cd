"""TE against the number of conditions, and loss (10) over seeds: python benchmarks/identifiability.py"""

import argparse

import numpy as np

import dfm_lab
from dfm_lab.flow.methods import METHODS
from dfm_lab.scores import text_table

COUNTS = (1, 2, 3, 5, 8)
MAPS = {
    "A turn by 120° in 2D": (2, 1.5, {"rotate": 120}),
    "A turn and a tilt in 3D": (3, 1.5, {"rotate": 100, "tilt": 50}),
    "A twist of 25° a unit in 2D": (2, 3.0, {"twist": 25}),
}
"""The dimension, how far from the origin the blobs' centres may be along each axis, and the true map."""


def random_scene(conditions: int, seed: int, dim: int, reach: float, moves: dict[str, int]) -> dfm_lab.Scene:
    """Round unit blobs. With one seed, each further condition is added to the same earlier ones."""
    centres = np.random.default_rng(seed).uniform(-reach, reach, (max(COUNTS), dim))[:conditions]
    blobs = [{"kind": "blob", "centre": centre, "spread": [1] * dim} for centre in centres.tolist()]
    return dfm_lab.Scene(
        conditions=[{"name": str(q), "source": [b]} for q, b in enumerate(blobs)], true_map=moves
    )


def best_affine_te(scene: dfm_lab.Scene) -> float:
    """Of the affine map that is fitted to the true pairs, which no method sees, on TE itself."""
    assert scene.true_map
    x = np.concatenate(scene.sample("source", 1000))
    features, y, weights = np.c_[x, np.ones(len(x))], scene.true_map(x), np.ones((len(x), 1))
    for _ in range(30):  # Reweighted least squares.
        errors = np.linalg.norm(features @ np.linalg.lstsq(weights * features, weights * y)[0] - y, axis=1)
        weights = (errors[:, None] + 1e-6) ** -0.5
    return float(errors.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=3, help="random scenes for each cell")
    trials = parser.parse_args().trials
    for title, layout in MAPS.items():
        scenes = {f"{n}": [random_scene(n, seed, *layout) for seed in range(trials)] for n in COUNTS}
        rows = []
        for name, method in METHODS.items():
            if method.suits(on_terrain=False):
                runs = {
                    n: [dfm_lab.train(s, name, seed=k) for k, s in enumerate(own)]
                    for n, own in scenes.items()
                }
                errors = {
                    n: f"{np.mean([run.metrics.te or 0 for run in own]):.2f}" for n, own in runs.items()
                }
                slowest = max(run.seconds for own in runs.values() for run in own)
                rows.append({"conditions": method.label, **errors, "slowest, s": f"{slowest:.1f}"})
        affine = {n: f"{np.mean([best_affine_te(s) for s in own]):.2f}" for n, own in scenes.items()}
        print(
            f"{title}\n{text_table([*rows, {'conditions': 'best affine', **affine, 'slowest, s': ''}])}\n",
            flush=True,
        )

    scene, rows = dfm_lab.load_scene("figure-4"), []
    for name in ("dfm-joint", "dfm-bilevel"):
        scores = [dfm_lab.train(scene, name, seed=seed).metrics for seed in range(8)]
        rows.append({"seed": METHODS[name].label} | {str(k): f"{s.emd:.2f}" for k, s in enumerate(scores)})
    print(f"EMD on the paper's Figure 4 scene\n{text_table(rows)}")


if __name__ == "__main__":
    main()
