from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from topoviz.export.animation import save_gif
from topoviz.figures import scenes
from topoviz.figures.film import Box, dots, mark_lanes, path, still, track
from topoviz.geometry.lattice import Lattice

GAP = [np.nan, np.nan]


def test_a_gap_lifts_the_pen_and_a_lone_point_is_a_dot():
    assert (
        path(np.array([[0, 1], [2.4, 3], GAP, [4, 5], GAP, GAP, [6, 7], [8, 9]])) == "M0 1 2 3M4 5h0M6 7 8 9"
    )
    assert dots([np.array([[1, 2], GAP, [3, 4]]), np.empty((0, 2))], "#000000", 1)["paths"] == [
        "M1 2h0M3 4h0",
        "",
    ]


def test_a_box_keeps_proportions_and_can_turn_y_up():
    box = Box(np.array([10.0, 0]), np.array([14.0, 1]), y_up=True)
    assert box.size == [1000, 250]
    assert box.place(np.array([[10, 0], [14, 1]])).tolist() == [[0, 250], [1000, 0]]


def test_a_matrix_tells_empty_cells_from_holes_and_has_row_0_on_top():
    view = scenes.dataloads(Lattice((2, 3)), np.array([[9, 0, np.nan, 1, 1, 1], [1, 1, 1, 1, 1, 99]]), 9)
    cells = view["cells"]
    first, empty, hole, *_ = cells["shades"][0]
    assert (cells["palette"][empty], hole) == (None, -1)
    assert first == cells["shades"][1][-1] == empty - 1
    np.testing.assert_allclose([cells["centres"][0], cells["centres"][5]], [[167, 167], [833, 500]], atol=1)
    assert still(view, 1)["cells"]["shades"] == cells["shades"][1:]


@given(st.lists(st.integers(0, 59), min_size=1, max_size=5))
def test_every_mark_is_shown_and_close_ones_take_different_lanes(frames):
    marks = {f"rule {at}": frame for at, frame in enumerate(frames)}
    placed = mark_lanes({"marks": marks, "captions": [""] * 60})
    assert {name: frame for words, frame, _ in placed for name in words.split(", ")} == marks
    assert all(one[2] != other[2] for one, other in combinations(placed, 2) if abs(one[1] - other[1]) <= 2)


def test_the_animation_has_every_frame_and_moves_as_the_film_does(tmp_path):
    box = Box(np.zeros(2), np.ones(2))
    moving = scenes.points(box, [np.array([[x, 0.5]]) for x in (0.1, 0.5, 0.9)], "#ff0000", 20)
    film = {
        "rows": [{"title": "", "views": [scenes.picture("A dot", "", box, [moving])]}],
        "captions": ["a", "b", "c"],
        "clocks": ["1", "2", "3"],
        "tracks": [track("x", [("", "#0000ff", [1, 2, 3])])],
        "stop": 1,
    }
    save_gif(film, tmp_path / "film.gif")
    places, durations = [], []
    with Image.open(tmp_path / "film.gif") as gif:
        assert (gif.size, gif.n_frames, gif.info["loop"]) == ((1280, 720), 3, 0)
        for frame in range(3):
            gif.seek(frame)
            red, green, _ = np.array(gif.convert("RGB")).T
            places.append(np.nonzero((red > 200) & (green < 60))[0].mean())
            durations.append(gif.info["duration"])
    assert places[0] + 100 < places[1] < places[2] - 100
    assert abs(places[1] - 640) < 2
    assert durations[0] < durations[1]
