import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from topoviz._compute.rand_index import adjusted_rand_index

LABELS = st.sampled_from([0.0, 1.0, 2.0, 7.0, np.nan])


@given(st.lists(st.tuples(LABELS, LABELS), max_size=40))
def test_it_is_scikit_learns_over_the_rows_with_both_labels(pairs):
    labels = np.reshape(pairs, (-1, 2))
    known = labels[~np.isnan(labels).any(axis=1)].astype(int)
    assert adjusted_rand_index(*labels.T) == pytest.approx(adjusted_rand_score(*known.T))
