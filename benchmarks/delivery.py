"""On how many random drawable scenes default DFM delivers 99 %: python benchmarks/delivery.py

A scene has 2 to 8 conditions and is 3D one time in four. A source or target is one shape, or two (15 %), or
three (5 %). Shapes are centred anywhere within ±9 (±4 in height), which fills the page's empty canvas.

- Three in four are blobs, with a spread of 0.3 to 1.2 (a click gives 0.9), up to three times as long as wide,
  and turned at random.
- The others are level brush strokes, 2 to 8 long with a spread of 0.15 to 0.45 (the brush gives 0.3). They
  range from straight to a half circle or an S.

Conditions do not overlap: among the sources, and among the targets, the outlines of two conditions' shapes at
three standard deviations do not meet. They may all but touch. A source may lie on any target, and one
condition's shapes on each other. A shape is drawn anew only if 100 places in a row are taken.
"""

import argparse
import secrets
import time

import numpy as np
from scipy.spatial import KDTree

import dfm_lab
from dfm_lab.scenes.scene import MAX_CONDITIONS, SIDES
from dfm_lab.scenes.shapes import Blob, Stroke
from dfm_lab.scoring import share_arrived

CANVAS = np.array([9, 9, 4])
OUTLINE = 3
DELIVERED = 0.99


def _random_shape(rng: np.random.Generator, dim: int) -> Blob | Stroke:
    """A shape around the origin."""
    if rng.random() < 0.75:
        spread = 0.3 * 4 ** rng.random() * 3 ** rng.uniform(-0.5, 0.5, dim)
        return Blob(centre=(0,) * dim, spread=spread.tolist(), angle=rng.uniform(0, 180))
    way = np.linspace(-0.5, 0.5, 40)
    curl = way if rng.random() < 0.5 else 2 * np.abs(way)
    heading = rng.uniform(0, 2 * np.pi) + rng.uniform(-np.pi, np.pi) * curl
    line = np.c_[np.cos(heading), np.sin(heading), 0 * way][:, :dim].cumsum(0) * rng.uniform(2, 8) / len(way)
    return Stroke(points=line - line.mean(0), spread=rng.uniform(0.15, 0.45))


def _moved(shape: Blob | Stroke, spot: np.ndarray) -> Blob | Stroke:
    if isinstance(shape, Blob):
        return Blob(centre=spot.tolist(), spread=shape.spread, angle=shape.angle)
    return Stroke(points=shape.points + spot, spread=shape.spread)


def _outline(shape: Blob | Stroke) -> np.ndarray:
    directions = np.random.default_rng(0).standard_normal((400, shape.dim))
    steps = OUTLINE * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    if isinstance(shape, Blob):
        return shape.placed(steps)
    return (shape.points[:, None] + shape.spread * steps[:60]).reshape(-1, shape.dim)


def _covers(shape: Blob | Stroke, points: np.ndarray) -> bool:
    """Whether any of the points is inside the shape's outline."""
    if isinstance(shape, Stroke):
        return KDTree(shape.points).query(points)[0].min() < OUTLINE * shape.spread
    axes = shape.placed(np.eye(shape.dim)) - shape.centre
    return np.linalg.norm((points - shape.centre) @ np.linalg.inv(axes), axis=1).min() < OUTLINE


def _free_shape(rng: np.random.Generator, dim: int, taken: list[Blob | Stroke]) -> Blob | Stroke:
    outlines = np.concatenate([np.empty((0, dim)), *map(_outline, taken)])
    while True:
        shape = _random_shape(rng, dim)
        for spot in rng.uniform(-1, 1, (100, dim)) * CANVAS[:dim]:
            placed = _moved(shape, spot)
            own = _outline(placed)
            if not (taken and (_covers(placed, outlines) or any(_covers(other, own) for other in taken))):
                return placed


def random_scene(rng: np.random.Generator, conditions: int | None = None) -> dfm_lab.Scene:
    """A scene that could be drawn in the page, as this module's docstring describes it."""
    count = conditions or int(rng.integers(2, MAX_CONDITIONS + 1))
    dim = 3 if rng.random() < 0.25 else 2
    drawn: list[dict[str, object]] = [{"name": chr(ord("A") + q)} for q in range(count)]
    for side in SIDES:
        taken: list[Blob | Stroke] = []
        for condition in drawn:
            shapes = [_free_shape(rng, dim, taken) for _ in range(rng.choice([1, 2, 3], p=[0.8, 0.15, 0.05]))]
            condition[side] = shapes
            taken += shapes
    return dfm_lab.Scene(name="Random scene", conditions=drawn)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: a new one")
    parser.add_argument("--scenes", type=int, default=100)
    args = parser.parse_args()
    print(f"Seed {args.seed}")
    arrived, perfect, seconds = [], [], []
    for number in range(args.scenes):
        scene = random_scene(np.random.default_rng([args.seed, number]))
        start = time.process_time()
        run = dfm_lab.train(scene)
        seconds.append(time.process_time() - start)
        arrived.append(run.metrics.arrived)
        perfect.append(share_arrived(scene, scene.sample("target", 500, seed=1)))
        if arrived[-1] < DELIVERED:
            print(
                f"  Scene {number}, {scene.dim}D, {len(scene.names)} conditions: {arrived[-1]:.1%}",
                flush=True,
            )
    for name, shares in (("DFM", np.array(arrived)), ("A fresh sample of the targets", np.array(perfect))):
        print(
            f"{name} delivers {DELIVERED:.0%} on {(shares >= DELIVERED).sum()} of {args.scenes} scenes "
            f"(mean {shares.mean():.2%}, worst {shares.min():.1%})"
        )
    print(f"CPU seconds to train: median {np.median(seconds):.2f}, most {max(seconds):.2f}")


if __name__ == "__main__":
    main()
