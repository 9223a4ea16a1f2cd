"""The separate pieces of a source or target, such as two blobs of one condition.

A *lane* is the way from one source piece to one target piece. Each lane may bend on its own,
which lets a condition pass on both sides of another.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster, linkage
from torch import Tensor, nn

from dfm_lab.flow.couplings import pick

ANCHORS = 128
MAX_PIECES = 4
MIN_SHARE = 0.06
GAP = 6
"""Two pieces are separate when the gap between them is this many times the usual spacing of points."""


def label_pieces(points: np.ndarray) -> np.ndarray:
    """Number the pieces from the largest, by single linkage. Strays and further pieces get -1."""
    tree = linkage(points, "single")
    spacings = tree[tree[:, 2] > 0, 2]
    clusters = fcluster(tree, GAP * np.median(spacings) if len(spacings) else 1, "distance")
    sizes = np.bincount(clusters)
    labels = np.full(len(points), -1)
    for rank, cluster in enumerate(np.argsort(-sizes, kind="stable")[:MAX_PIECES]):
        if rank == 0 or sizes[cluster] >= MIN_SHARE * len(points):
            labels[clusters == cluster] = rank
    return labels


class Pieces(nn.Module):
    """One side of every condition. A point belongs to the piece of its nearest anchor point."""

    anchors: Tensor
    labels: Tensor

    def __init__(self, conditions: int, dim: int) -> None:
        super().__init__()
        self.register_buffer("anchors", torch.zeros(conditions, ANCHORS, dim))
        self.register_buffer("labels", torch.zeros(conditions, ANCHORS, dtype=torch.long))

    @classmethod
    def find(cls, clouds: Sequence[Tensor], generator: torch.Generator) -> "Pieces":
        pieces = cls(len(clouds), clouds[0].shape[1])
        for q, points in enumerate(pick(clouds, ANCHORS, generator)):
            labels = label_pieces(points.numpy())
            kept = np.resize(np.flatnonzero(labels >= 0), ANCHORS)
            pieces.anchors[q], pieces.labels[q] = points[kept], torch.from_numpy(labels[kept])
        return pieces

    @property
    def counts(self) -> Tensor:
        return self.labels.amax(1) + 1

    @property
    def centres(self) -> Tensor:
        """The mean of each piece, (Q, MAX_PIECES, d)."""
        members = nn.functional.one_hot(self.labels, MAX_PIECES).to(self.anchors).mT
        return members @ self.anchors / members.sum(-1, keepdim=True).clamp(min=1)

    def forward(self, points: Tensor) -> Tensor:
        """The piece of each point: (Q, n, d) → (Q, n)."""
        found = self.labels.new_zeros(points.shape[:2])
        for q in self.labels.any(1).nonzero()[:, 0]:
            anchors = self.anchors[q]
            distance = torch.addmm(anchors.square().sum(1), points[q], anchors.T, alpha=-2)
            found[q] = self.labels[q, distance.min(1).indices]
        return found
