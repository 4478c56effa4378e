"""Groups as regions of the lattice. `labels` holds each neuron's group, and -1 for a neuron in none."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from topoviz.geometry.lattice import Lattice


def patches(lattice: Lattice, labels: np.ndarray) -> np.ndarray:
    """A number for each neuron, shared by those of one group that are joined side to side."""
    first, second = lattice.edges[labels[lattice.edges[:, 0]] == labels[lattice.edges[:, 1]]].T
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(lattice.size, lattice.size))
    return connected_components(links, directed=False)[1]


def islands(lattice: Lattice, labels: np.ndarray, loads: np.ndarray) -> list[np.ndarray]:
    """The neurons of each patch that is not its group's fullest, the emptiest patch first."""
    patch = patches(lattice, labels)
    sizes = np.bincount(patch, loads + 1e-3)
    owners = labels[np.unique(patch, return_index=True)[1]]
    order = np.argsort(sizes, kind="stable")
    fullest = dict(zip(owners[order].tolist(), order.tolist(), strict=True))
    return [np.flatnonzero(patch == at) for at in order if owners[at] >= 0 and fullest[owners[at]] != at]


def bordering(lattice: Lattice, labels: np.ndarray, neurons: np.ndarray) -> np.ndarray:
    """The groups that touch these neurons from outside."""
    inside = np.isin(lattice.edges, neurons)
    found = np.unique(labels[lattice.edges[inside[:, ::-1] & ~inside]])
    return found[found >= 0]


def middles(lattice: Lattice, labels: np.ndarray, loads: np.ndarray) -> np.ndarray:
    """For each group, the neuron nearest to the middle of its fullest patch."""
    main = labels.copy()
    for island in islands(lattice, labels, loads):
        main[island] = -1
    found = []
    for group in range(labels.max() + 1):
        own = np.flatnonzero(main == group)
        offsets = lattice.positions[own] - lattice.positions[own].mean(axis=0)
        found.append(own[np.hypot(*offsets.T).argmin()])
    return np.array(found)
