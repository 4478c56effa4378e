"""SOM-cx: the sequential map with a convex adjustment of its steps."""

from dataclasses import dataclass

from topoviz.maps.kohonen.som import SOM


@dataclass(repr=False, eq=False)
class ConvexSOM(SOM):
    """A `SOM` that steps by sgn(x - w) |x - w|^xi, measured in each column's own spread.

    xi : below 1, far rows pull less than in proportion, which evens out the loads.
    """

    xi: float = 1 / 3

    _linear = False

    @property
    def _power(self) -> float:
        return self.xi
