"""Barbakh and Fyfe's inverse-weighted k-means topographic map."""

from dataclasses import dataclass

from topoviz.maps.latent.hatom import MeansMap
from topoviz.maps.latent.row_weights import Weigh, inverse_weighted


@dataclass(repr=False, eq=False)
class IKToM(MeansMap):
    """Inverse-weighted k-means on a smooth manifold.

    Each prototype moves to the mean of the rows under the weights p d_min^n / d_k^(p+2), with n = p + 2.
    Then W = (Phi' Phi + delta I)^-1 Phi' m.

    Parameters
    ----------
    shape : (int, int), default=None
        The lattice's rows and columns; (1, n) is a chain. None takes about 4.4 sqrt(N) neurons.
    lattice : {"rect", "hex"}, default="rect"
        How the neurons are laid out.
    stop : {"udl", "full", "overlap", "kaski-lagus", "heldout"} or int, default="udl"
        The stopping rule. "full" trains to the end; a number takes that frame of the UDL `timeline`.
    epochs : int, default=None
        The length of a complete run. None takes 50.
    random_state : int or RandomState, default=None
        The same seed gives the same map.
    bases : int, default=None
        Gaussian basis functions along the longer side. None takes 1.7 sqrt(that side).
    start : {"principal", "random"}, default="principal"
        The first manifold lies on the principal axes, or passes through random rows.
    power : float, default=None
        p, the power of the distances. None takes max(2, 1.5 features - 2), which prevents collapse.
    grow : bool, default=True
        Start with 2 latent points a side, which prevents twists.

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
    >>> from topoviz import IKToM, synthetic
    >>> X = synthetic.mixture("3M-2D", n_rows=300).rows
    >>> fitted = IKToM(shape=(5, 6), random_state=0).fit(X)
    >>> fitted.posterior_mean(X).shape
    (300, 2)
    """

    def _weigh(self, sharpness: float) -> Weigh:
        return inverse_weighted(sharpness)
