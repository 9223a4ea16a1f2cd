"""The change of units between a scene and the networks."""

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from dfm_lab.records import Record


class Frame(Record):
    """Points are centred in float64 and only then narrowed, so map coordinates keep their precision."""

    centre: tuple[float, ...]
    unit: float = Field(gt=0)

    def inward(self, points: np.ndarray) -> Tensor:
        return torch.from_numpy((points - self.centre) / self.unit).float()

    def lengths(self, vectors: Tensor) -> np.ndarray:
        """Displacements or velocities, back in the scene's units."""
        return vectors.numpy().astype(np.float64) * self.unit
