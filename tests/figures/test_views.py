"""Every view of an analysis, on ordinary and awkward tables."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from topoviz.analysis import Settings, Source, analyse
from topoviz.datasets import DATASETS
from topoviz.figures import evidence, more_maps, quality_charts, views
from topoviz.figures.palette import group_colour
from topoviz.tables import Choices


def two_groups(n_rows=120, n_columns=3):
    side = np.arange(n_rows) % 2
    rows = np.random.default_rng(0).normal(100 + 10 * side[:, None], size=(n_rows, n_columns))
    return pd.DataFrame(rows).add_prefix("x").assign(kind=np.array(["<b>a</b>", "b"])[side])


def every_figure(analysis):
    main = (views.curve, views.density, views.climbing, views.dataloads, views.sammon_net, views.data_space)
    main += (views.group_map,)
    more = (more_maps.u_matrix, more_maps.mid_matrix, more_maps.distance_to_origin, more_maps.magnification)
    labels, names = more_maps.Labels(analysis, analysis.labels), analysis.group_names
    figures = [
        *(
            view(analysis)
            for view in (*main, *more, quality_charts.folds_and_stretches, quality_charts.load_histogram)
        ),
        views.seen_in(analysis).figure(through=int(analysis.finder.modes_[0])),
        labels.majority(),
        labels.majority(with_peaks=True),
        more_maps.rows_on_map(analysis, labels),
        more_maps.rows_on_map(analysis),
        more_maps.responsibilities(analysis, 0),
        more_maps.column_plane(analysis, 0),
        evidence.merge_tree(analysis.finder.merge_tree(), names),
        *(evidence.valley(valley, names) for valley in analysis.finder.valleys(analysis.matrix)),
    ]
    return [figure for figure in figures if figure]


def run(table, **settings):
    return analyse(table, Settings(**{"choices": Choices(label="kind")} | settings))


CASES = {
    "one column": (two_groups(n_columns=1), {}),
    "five rows": (two_groups(5), {"shape": (6, 6)}),
    "two neurons": (two_groups(), {"shape": (2, 1), "stop": "full", "epochs": 1}),
    "gaps": (two_groups().mask(np.random.default_rng(1).random((120, 4)) < 0.1), {"lattice": "hex"}),
    "pruned": (two_groups(), {"method": "topoe", "options": {"prune": True}}),
    "latent chain": (two_groups(), {"method": "gtm", "shape": (1, 12)}),
}


@pytest.mark.parametrize("case", CASES)
def test_every_view_is_plain_json_without_a_users_markup(case):
    table, settings = CASES[case]
    for figure in every_figure(run(table, **settings).renamed(0, "<b>a</b>")):
        assert "<b>a</b>" not in json.dumps(figure, allow_nan=False)


def test_plotly_accepts_every_property():
    for figure in every_figure(run(two_groups(), method="gtm")):
        assert len(go.Figure(figure).data) == len(figure["data"])


@pytest.mark.parametrize("shape", [(60_000, 3), (40, 3000)])
def test_figures_stay_small_however_large_the_table(shape):
    assert max(len(json.dumps(figure)) for figure in every_figure(run(two_groups(*shape)))) < 120_000


def test_a_plane_of_two_columns_is_in_the_users_units():
    table = two_groups()
    analysis = run(table, choices=Choices(label="kind", log=("x2",)))
    space = views.seen_in(analysis, (2, 0))
    rows = space.marks([0, 1], np.arange(5))["rows"]
    assert np.allclose(np.column_stack([rows["x"], rows["y"]]), table[["x2", "x0"]][:5], atol=0.01)
    neurons = next(trace for trace in space.figure()["data"] if trace.get("meta") == "neurons")
    assert np.allclose(neurons["x"], analysis.weights["x2"], atol=0.01)


def test_a_group_has_one_colour_and_its_label_takes_it():
    analysis = run(two_groups())
    colours = [group_colour(group) for group in range(2)]
    for view in (views.climbing, views.sammon_net, views.data_space):
        (modes,) = [trace for trace in view(analysis)["data"] if trace.get("name") == "mode"]
        assert modes["marker"]["color"] == colours
    key = {
        trace.get("name"): trace.get("marker", {}).get("color")
        for trace in more_maps.Labels(analysis, analysis.labels).majority()["data"]
    }
    assert key["b"] == colours[analysis.rows.group[1]]


def test_the_curve_has_a_line_a_run_the_reference_and_the_stop():
    analysis = run(two_groups())
    history, drawn = analysis.map.history_, views.curve(analysis)
    lines = {trace["name"]: trace for trace in drawn["data"]}
    for number, monitored in enumerate(history.monitoring_runs, 1):
        assert np.allclose(lines[f"run {number}"]["y"], monitored.dataload_sd, atol=1e-3)
    assert lines["stop"]["x"] == [history.runs[-1].ranges[analysis.map.stop_frame_]]
    (window,) = [shape for shape in drawn["layout"]["shapes"] if shape.get("name") == "window"]
    assert window["x0"] >= lines["stop"]["x"][0] >= window["x1"]
    assert drawn["layout"]["shapes"][0]["y0"] == history.reference_sd


def test_a_frame_taken_as_the_result_is_marked_on_the_curve():
    analysis = run(two_groups(), method="batch-som", frame=3)
    mark = views.curve(analysis)["layout"]["shapes"][-1]
    assert mark["x0"] == pytest.approx(analysis.map.history_.runs[-1].ranges[3])


def test_false_peaks_are_counted_only_where_the_truth_is_known():
    dataset = DATASETS["2M-10D"]
    settings = Settings(method="batch-som", stop="full", choices=dataset.choices)
    overfitted = analyse(dataset.load(), settings, source=Source(dataset="2M-10D"))
    names = [trace.get("name") for trace in more_maps.true_and_false_peaks(overfitted)["data"]]
    assert names[1:] == ["2 of 2 true", f"{len(overfitted.finder.peaks_) - 2} false"]
    assert more_maps.true_and_false_peaks(run(two_groups())) is None


def test_only_hill_climbing_draws_the_climbs():
    analysis = run(two_groups())
    for view, lines in ((views.climbing, 1), (views.group_map, 0), (views.density, 0)):
        assert sum(trace["mode"] == "lines" for trace in view(analysis)["data"]) == lines


def test_a_slice_of_a_wide_table_outlines_the_neurons_own_group():
    analysis = run(two_groups(200, 300))
    space, mode = views.seen_in(analysis), analysis.finder.modes_[0]
    isolines = space.figure(through=int(mode))["data"][0]
    inside = np.array(isolines["z"]) >= isolines["contours"]["start"]
    heights = np.array(isolines["y"])[inside.any(axis=1)]
    own = space.rows[analysis.rows.group[space.drawn] == 0]
    assert np.ptp(heights) > np.subtract(*np.quantile(own[:, 1], [0.75, 0.25]))
