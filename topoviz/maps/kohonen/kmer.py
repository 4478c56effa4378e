"""Van Hulle's kernel-based maximum entropy learning rule, in batch form."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from topoviz._compute import simd
from topoviz._compute.distances import TILE, from_tiles, nearest_rows, store_pair, to_tiles
from topoviz._compute.parallel import THREADS, in_pieces
from topoviz._compute.simd import LANES, compiled, inline, load, multiply_add, splat
from topoviz.geometry.mixture import RHO, neighbour_radii, rows_covered
from topoviz.maps.kohonen.kohonen_map import KohonenMap, neighbourhood, tiled_positions
from topoviz.training.loop import Frame, Problem, State
from topoviz.training.schedule import Step

_BLOCK = 64  # rows whose signs are summed in registers
_SPEED_UP, _SLOW_DOWN = 1.3, 0.5


@dataclass(repr=False, eq=False)
class KMER(KohonenMap):
    """Van Hulle's kMER: neurons with radii, set so that each is active for the same share of the rows.

    A row is shared equally among the neurons that it activates (Xi); one that activates none counts
    for its nearest. The weights step by sum_n sum_j L(i, j) Xi_nj sgn(x_n - w_i).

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
    rho : float, default=1.0
        How many neurons a row activates on average.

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
    >>> from topoviz import KMER, synthetic
    >>> X = synthetic.mixture("3M-2D", n_rows=300).rows
    >>> fitted = KMER(shape=(5, 6), lattice="hex", random_state=0).fit(X)
    >>> density = fitted.mixture(X)
    >>> bool(density.log_density(X).min() > density.log_density(X + 100).max())
    True
    """

    rho: float = RHO

    # Its small steps lag behind the cooling. Given time to settle, it is as sharp at a wider range.
    knee_share = 0.72
    _settling = 8
    refinable = False  # with fewer rows to a radius it is less well ordered, and has more false peaks

    def _radii(self, rows: np.ndarray) -> np.ndarray:
        return neighbour_radii(rows, self.state_.weights, self.rho)

    def _epoch(self, frame: Frame, problem: Problem, step: Step, rng: np.random.Generator) -> State:
        weights, memory = frame.state.weights, frame.state.memory
        signs = mean_signs(problem, weights, frame.winners, step.range, self.rho)
        # The fixed point is a weighted median, and the step that reaches it depends on how dense the
        # rows are there. So each weight has its own rate, which falls when it overshoots.
        most = problem.column_spreads
        rates, last_signs = memory or (most, signs)
        rates = np.clip(rates * np.where(signs * last_signs < 0, _SLOW_DOWN, _SPEED_UP), 1e-3 * most, most)
        rates = rates.astype(np.float32)
        return State(weights + rates * signs, memory=(rates, signs))


def mean_signs(
    problem: Problem, weights: np.ndarray, winners: np.ndarray, sigma: float, rho: float
) -> np.ndarray:
    """(neurons, d): the weight rule's step over the sum of its row weights, so between -1 and 1."""
    rows = problem.rows
    # The radius rule's fixed point is the distance to the k-th nearest row, so these are the active ones.
    covered = nearest_rows(rows, weights, rows_covered(len(rows), len(weights), rho))[0]
    bounds, active = _active_neurons(covered, winners)
    tiles, positions = to_tiles(weights), tiled_positions(problem.lattice)
    signs, totals = simd.aligned(tiles.shape, 0), simd.aligned((len(tiles), 1, TILE), 0)

    def sum_tiles(start: int, stop: int) -> None:
        _sum_signs(rows, bounds, active, positions, sigma, tiles, start, stop, signs, totals)

    in_pieces(sum_tiles, len(tiles), -(-len(tiles) // THREADS))
    return from_tiles(signs / np.maximum(totals, 1e-30), len(weights))


@compiled
def _active_neurons(covered: np.ndarray, winners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row n activates active[bounds[n]:bounds[n + 1]]. Without its winner as a fallback the map shrinks."""
    counts = np.zeros(len(winners), np.intp)
    for row in covered.flat:
        counts[row] += 1
    bounds = np.zeros(len(winners) + 1, np.intp)
    for row in range(len(winners)):
        bounds[row + 1] = bounds[row] + max(counts[row], 1)
    active = np.empty(bounds[-1], np.intp)
    for row in range(len(winners)):
        active[bounds[row]] = winners[row]
    for neuron in range(len(covered)):
        for row in covered[neuron]:
            counts[row] -= 1
            active[bounds[row] + counts[row]] = neuron
    return bounds, active


@inline
def _add_sign(totals: Any, share: Any, value: Any, weight: Any) -> Any:
    """Add the share to the first total if value > weight, and to the second if less. A gap is neither."""
    above, below = totals
    return (
        simd.where_less(weight, value, above + share, above),
        simd.where_less(value, weight, below + share, below),
    )


@compiled
def _sum_signs(
    rows: np.ndarray,
    bounds: np.ndarray,
    active: np.ndarray,
    positions: np.ndarray,
    sigma: float,
    tiles: np.ndarray,
    first_tile: int,
    end_tile: int,
    signs: np.ndarray,
    totals: np.ndarray,
) -> None:
    width = rows.shape[1]
    nearness = np.empty((positions.shape[1], TILE), np.float32)  # L from every neuron to those of one tile
    shares = np.empty((_BLOCK, TILE), np.float32)
    for tile in range(first_tile, end_tile):
        for neuron in range(len(nearness)):
            for half in (0, LANES):
                simd.store(
                    nearness,
                    neuron * TILE + half,
                    neighbourhood(positions, neuron, sigma, tile * TILE + half),
                )
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            total_left, total_right = load(totals, tile * TILE), load(totals, tile * TILE + LANES)
            for i in range(len(block)):
                left = right = splat(0.0)
                begin, end = bounds[start + i], bounds[start + i + 1]
                xi = splat(1 / (end - begin))
                for link in range(begin, end):
                    left = multiply_add(xi, load(nearness, active[link] * TILE), left)
                    right = multiply_add(xi, load(nearness, active[link] * TILE + LANES), right)
                store_pair(shares, i * TILE, (left, right))
                total_left, total_right = total_left + left, total_right + right
            store_pair(totals, tile * TILE, (total_left, total_right))
            for column in range(width):
                at = (tile * width + column) * TILE
                weight_left, weight_right = load(tiles, at), load(tiles, at + LANES)
                on_left, on_right = (load(signs, at), splat(0.0)), (load(signs, at + LANES), splat(0.0))
                for i in range(len(block)):
                    value = splat(block[i, column])
                    on_left = _add_sign(on_left, load(shares, i * TILE), value, weight_left)
                    on_right = _add_sign(on_right, load(shares, i * TILE + LANES), value, weight_right)
                store_pair(signs, at, (on_left[0] - on_left[1], on_right[0] - on_right[1]))
