"""All that a run learns: the field, and γ where the method has one."""

import torch
from torch import nn

from dfm_lab.flow.bilevel import WarpedBend
from dfm_lab.flow.fields import Field
from dfm_lab.flow.interpolants import Bend, CurveBend, NetworkBend, PrivateBend
from dfm_lab.flow.methods import Method
from dfm_lab.flow.pieces import Pieces
from dfm_lab.flow.recipes import Architecture


class Model(nn.Module):
    """The field is drawn first, so that with one seed every method starts from the same field."""

    def __init__(
        self,
        method: Method,
        shape: Architecture,
        sources: Pieces,
        targets: Pieces,
        generator: torch.Generator,
    ) -> None:
        super().__init__()
        conditions, _, dim = sources.anchors.shape
        self.shape = shape
        self.field = Field(dim, shape, generator)
        self.bend: Bend | None = None
        if method.objective == "consensus":
            self.bend = WarpedBend(conditions, dim, generator)
        elif method.objective == "joint":
            self.bend = PrivateBend(conditions, dim, shape, generator)
        # With nothing to collide with and no ground to follow, the interpolant stays straight.
        elif method.objective and (conditions > 1 or shape.grounded):
            curves = shape.bend == "curves"
            self.bend = (
                CurveBend(sources, targets, shape, generator)
                if curves
                else NetworkBend(dim, shape, generator)
            )
        self.float()
