"""SOM-cx: the sequential map with a convex adjustment of its steps."""

from dataclasses import dataclass

from topoviz.maps.kohonen.som import SOM


@dataclass(repr=False, eq=False)
class ConvexSOM(SOM):
    """SOM-cx: a sequential map whose steps are a power of the difference.

    A `SOM` that steps by sgn(x - w) |x - w|^xi, measured in each column's mean absolute deviation.

    Parameters
    ----------
    shape : (int, int), default=None
        The lattice's rows and columns; (1, n) is a chain. None takes about 4.4 sqrt(N) neurons.
    lattice : {"rect", "hex"}, default="rect"
        How the neurons are laid out.
    stop : {"udl", "full", "overlap", "kaski-lagus", "heldout"} or int, default="udl"
        The stopping rule. "full" trains to the end; a number takes that frame of the UDL `timeline`.
    epochs : int, default=None
        The length of a complete run. None takes 32.
    random_state : int or RandomState, default=None
        The same seed gives the same map.
    learning_rate : float, default=None
        The first rate, which falls geometrically to a twentieth. None takes min(0.5, 2 / the rows in an
        average neighbourhood) at each range.
    xi : float, default=1/3
        Below 1, far rows count for less than in proportion, which evens out the dataloads. 1 is a SOM.

    Attributes
    ----------
    weights_ : ndarray of shape (neurons, features)
        The neurons, row by row, in X's units.
    dataloads_ : ndarray of shape (neurons,)
        How many training rows each neuron wins.
    alive_ : ndarray of shape (neurons,)
        False for a pruned neuron.
    lattice_ : Lattice
        Its `shape`, `positions`, `cells` and `edges`.
    history_ : History
        The SD of the dataloads at each epoch of each run.
    stop_reason_ : str
        Where training stopped, and why.
    stop_frame_ : int
        Which frame of the `timeline` this map is.
    n_features_in_ : int
        How many columns X had. If strings named them, `feature_names_in_` holds those.

    Examples
    --------
    >>> from topoviz import ConvexSOM, synthetic
    >>> X = synthetic.mixture("3M-2D", n_rows=300).rows
    >>> fitted = ConvexSOM(shape=(5, 6), xi=0.5, random_state=0).fit(X)
    >>> int(fitted.dataloads_.sum())
    300
    """

    xi: float = 1 / 3

    _linear = False

    @property
    def _power(self) -> float:
        return self.xi
