"""Every name that the user docs of release 0.1.0 gave. Programs rely on them, so this list only grows."""

import re
import subprocess
import sys
from operator import attrgetter
from pkgutil import resolve_name

import pandas as pd
import pytest

import topoviz
from topoviz import synthetic

MAPS = "SOM BatchSOM ConvexSOM KMER GTM ToPoE HaToM IKToM"
NAMES = {
    "topoviz": f"{MAPS} ModeFinder read_table",
    "topoviz.analysis": "Analysis Model Settings analyse",
    "topoviz.density.stability": "stability",
    "topoviz.errors": "InputError",
    "topoviz.export": "write_files",
    "topoviz.maps.kmeans": "harmonic_objective harmonic_step weighted_objective weighted_step "
    "inverse_weighted_objective inverse_weighted_step",
    "topoviz.quality": "assess mid_matrix topographic_function topographic_product trustworthiness u_matrix",
    "topoviz.synthetic": "mixture",
    "topoviz.tables": "Choices read_file read_table",
}
OF_A_MAP = (
    "weights_ dataloads_ stop_reason_ stop_frame_ alive_ history_.runs history_.reference_sd lattice_.shape "
    "lattice_.positions lattice_.cells lattice_.edges predict transform mixture timeline"
)
OF_GTM = "beta_ magnification posterior_mode responsibilities score_samples"
OF_A_FINDER = (
    "map_ log_density_ peaks_ modes_ labels_ verdict_ tentative_ predict fit_predict confidence "
    "outlier_score score_samples valleys merge_tree regroup"
)
OF_AN_ANALYSIS = (
    "headline notices group_sizes table matrix finder map weights contrasts separation regrouped renamed "
    "save open rows.index rows.neuron rows.position rows.group rows.confidence rows.outlier rows.fits "
    "model.apply model.open"
)


@pytest.mark.parametrize("module", NAMES)
def test_every_released_name_imports(module):
    for name in NAMES[module].split():
        assert callable(resolve_name(f"{module}:{name}"))


def test_every_released_attribute_is_there():
    X = synthetic.mixture("3M-2D", n_rows=90).rows
    analysis = topoviz.analyse(pd.DataFrame(X, columns=["a", "b"]))
    owners = {
        OF_A_MAP: analysis.map,
        OF_GTM: topoviz.GTM().fit(X),
        OF_A_FINDER: analysis.finder,
        OF_AN_ANALYSIS: analysis,
    }
    for names, owner in owners.items():
        assert all(value is not None for value in attrgetter(*names.split())(owner))


def test_analyse_is_one_function_under_both_names():
    assert topoviz.analyse is resolve_name("topoviz.analysis:analyse")


@pytest.mark.slow
def test_a_type_checker_sees_through_the_lazy_exports(pytestconfig):
    code = "import topoviz; reveal_type(topoviz.KMER().rho); topoviz.kmer"
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file=",
        "--ignore-missing-imports",
        "--follow-imports=silent",
        "-c",
        code,
    ]
    told = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True).stdout
    assert re.search(r'Revealed type is "(builtins\.)?float"', told) and 'no attribute "kmer"' in told
