"""The data sets that come with topoviz, and whom they are owed to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from topoviz import synthetic
from topoviz._util import paths
from topoviz.tables import Choices

_PAPER = "Generated after Vegas-Azcárate and Muruzábal, Density estimation with equiprobabilistic maps."


@dataclass(frozen=True)
class Dataset:
    title: str
    about: str
    credit: str
    load: Callable[[], pd.DataFrame]
    choices: Choices  # its label and scaling
    true_centres: Callable[[], np.ndarray] | None = None  # (modes, trained columns), in the table's units


def _points(rows: np.ndarray, **others: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[f"x{axis + 1}" for axis in range(rows.shape[1])]).assign(**others)


@cache
def _mfeat() -> pd.DataFrame:
    """Kept once read. The copy gathers its 650 columns into a few blocks, which are quicker to slice."""
    return pd.read_parquet(paths.DATASETS / "mfeat.parquet").copy()


def encoded_mixture(name: str) -> Dataset:
    modes, dimensions = (int(part[:-1]) for part in name.split("-"))
    gaussians = "1 Gaussian" if modes == 1 else f"{modes} Gaussians"

    def load() -> pd.DataFrame:
        drawn = synthetic.mixture(name)
        return _points(drawn.rows, component=np.array(list("ABCDEFG"))[drawn.labels])

    return Dataset(
        f"{gaussians} in {dimensions}-D ({name})",
        f"Rows drawn from {gaussians} of unit width, so the true modes are known.",
        _PAPER,
        load,
        Choices(label="component", scaling="none"),
        lambda: synthetic.mixture(name).centres,
    )


def _curve() -> pd.DataFrame:
    rows, along = synthetic.noisy_curve()
    return _points(rows, along=along)


def _from_sklearn(name: str, label: str) -> pd.DataFrame:
    import sklearn.datasets  # slow to import, and seldom needed

    bunch = getattr(sklearn.datasets, f"load_{name}")(as_frame=True)
    return bunch.data.assign(**{label: bunch.target_names[bunch.target]})


DATASETS: dict[str, Dataset] = {
    "penguins": Dataset(
        "Palmer penguins",
        "Bill, flipper and body measurements of three species.",
        "Gorman, Williams and Fraser (2014), Palmer Station LTER; Horst, Hill and Gorman (2020). CC0.",
        partial(pd.read_csv, paths.DATASETS / "penguins.csv"),
        Choices(label="species"),
    ),
    "iris": Dataset(
        "Iris flowers",
        "Petals and sepals of three species, two of which touch.",
        "Anderson (1935) and Fisher (1936), as shipped with scikit-learn.",
        partial(_from_sklearn, "iris", "species"),
        Choices(label="species"),
    ),
    "wine": Dataset(
        "Italian wines",
        "The chemistry of wines from three cultivars.",
        "Forina and others, PARVUS; UCI Machine Learning Repository, as shipped with scikit-learn.",
        partial(_from_sklearn, "wine", "cultivar"),
        Choices(label="cultivar"),
    ),
    "mfeat": Dataset(
        "Handwritten digits (Mfeat)",
        "Six families of features of the digits 0 to 9.",
        "van Breukelen, Duin, Tax and den Hartog (1998); UCI Machine Learning Repository.",
        lambda: _mfeat().copy(deep=False),
        Choices(label="digit", without=("skew",)),  # standardised and no more, as in the paper
    ),
    **{name: encoded_mixture(name) for name in synthetic.MIXTURES},
    "curve": Dataset(
        "Noisy curve",
        "Rows scattered along one winding line. Try a chain of neurons.",
        "Generated after Fyfe, A family of topology-preserving mappings for data visualisation.",
        _curve,
        Choices(roles={"along": "show"}, label="", scaling="none"),
    ),
    "noise": Dataset(
        "Uniform noise",
        "No groups at all: whatever a map seems to find here is chance.",
        "Generated.",
        lambda: _points(synthetic.uniform_noise()),
        Choices(label="", scaling="none"),
    ),
}
