"""Barbakh and Fyfe's inverse-weighted k-means topographic map."""

from dataclasses import dataclass

from topoviz.maps.latent.hatom import MeansMap
from topoviz.maps.latent.row_weights import Weigh, inverse_weighted


@dataclass(repr=False, eq=False)
class IKToM(MeansMap):
    """Inverse-weighted k-means on a smooth sheet. The row weights are p d_min^n / d^(p+2), with n = p + 2.

    See `MeansMap`, `LatentMap` and `TopographicMap` for the parameters.
    """

    def _weigh(self, sharpness: float) -> Weigh:
        return inverse_weighted(sharpness)
