"""DFM Lab: Diversified Flow Matching (Shrestha & Fu, ICML 2025) beside its baselines.

Names load on first use, so importing the package does not import torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dfm_lab.comparison import Comparison as Comparison
    from dfm_lab.comparison import compare as compare
    from dfm_lab.errors import LabError as LabError
    from dfm_lab.images.evaluation import evaluate_images as evaluate_images
    from dfm_lab.images.trainer import prepare_images as prepare_images
    from dfm_lab.images.trainer import train_images as train_images
    from dfm_lab.images.translator import Translator as Translator
    from dfm_lab.images.translator import load_translator as load_translator
    from dfm_lab.run import Run as Run
    from dfm_lab.run import load_run as load_run
    from dfm_lab.scenes.readers import load_scene as load_scene
    from dfm_lab.scenes.scene import Scene as Scene
    from dfm_lab.scenes.swarms import swarm_scene as swarm_scene
    from dfm_lab.scenes.terrain.land import Terrain as Terrain
    from dfm_lab.scenes.terrain.sources import load_terrain as load_terrain
    from dfm_lab.settings import Settings as Settings
    from dfm_lab.trainer import train as train
    from dfm_lab.trainer import train_live as train_live

_HOMES = {
    "Comparison": "comparison",
    "compare": "comparison",
    "LabError": "errors",
    "evaluate_images": "images.evaluation",
    "prepare_images": "images.trainer",
    "train_images": "images.trainer",
    "Translator": "images.translator",
    "load_translator": "images.translator",
    "Run": "run",
    "load_run": "run",
    "load_scene": "scenes.readers",
    "Scene": "scenes.scene",
    "swarm_scene": "scenes.swarms",
    "Terrain": "scenes.terrain.land",
    "load_terrain": "scenes.terrain.sources",
    "Settings": "settings",
    "train": "trainer",
    "train_live": "trainer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dfm_lab' has no attribute {name!r}")
    return getattr(import_module(f"dfm_lab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
