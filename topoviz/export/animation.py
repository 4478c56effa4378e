"""A film as an animated GIF, which every slide program plays."""

import re
import textwrap
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from topoviz.figures.film import SIDE, TRACK_HEIGHT, Cells, Film, Strokes, View, in_frame, mark_lanes
from topoviz.figures.palette import FAINT, GRID, INK, MUTED

WIDTH, HEIGHT = 1280, 720
_FINER = 2  # Pillow doesn't smooth its lines, so they are drawn larger and shrunk
_MARGIN, _LABELS = 30, 250
_TRACK, _LANE = 46, 20
_FRAME_MS, _PAUSE_MS = 160, 1500

Area = tuple[float, float, float, float]  # left, top, width, height


def save_gif(film: Film, path: Path, progress: Callable[[float], None] = lambda share: None) -> None:
    """It pauses at the stop and at the end, and loops."""
    count, frames = len(film["captions"]), []
    for frame in range(count):
        frames.append(_slide(film, frame).reduce(_FINER).quantize(method=Image.Quantize.FASTOCTREE))
        progress((frame + 1) / count)
    durations = [_PAUSE_MS if frame in (film.get("stop"), count - 1) else _FRAME_MS for frame in range(count)]
    frames[0].save(path, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)


def _slide(film: Film, frame: int) -> Image.Image:
    slide = Image.new("RGB", (WIDTH * _FINER, HEIGHT * _FINER), "white")
    _write(slide, _MARGIN, 18, textwrap.fill(film["captions"][frame], 112), 21)
    lanes = 1 + max((lane for *_, lane in mark_lanes(film)), default=0)
    axis_top = HEIGHT - 20 - _TRACK * len(film["tracks"])
    row_height = (axis_top - _LANE * lanes - 95) / len(film["rows"])
    for at, row in enumerate(film["rows"]):
        views, top = [view for view in row["views"] if "strokes" in view], 80 + at * row_height
        left = _MARGIN + (150 if row["title"] else 0)
        _write(slide, _MARGIN, top + row_height / 2, row["title"], 18)
        width = (WIDTH - _MARGIN - left) / len(views)
        for place, view in enumerate(views):
            _view(slide, view, frame, (left + place * width + 8, top, width - 16, row_height - 8))
    _axis(slide, film, frame, axis_top)
    return slide


def _view(slide: Image.Image, view: View, frame: int, area: Area) -> None:
    left, top, width, height = area
    zoom = min(width / view["size"][0], (height - 26) / view["size"][1])
    size = np.array(view["size"]) * zoom
    title = f"{view['title']} ({view['term']})" if "term" in view else view["title"]
    _write(slide, left + width / 2, top, title, 17, anchor="ma")
    placed = (left + (width - size[0]) / 2, top + 13 + (height - size[1]) / 2, *size)
    _paint(slide, placed, view["size"], view["strokes"], frame, view.get("cells"))


def _axis(slide: Image.Image, film: Film, frame: int, top: float) -> None:
    pen, last = ImageDraw.Draw(slide), len(film["captions"]) - 1
    left, width = _MARGIN + _LABELS, WIDTH - 2 * _MARGIN - _LABELS

    def rule(x0: float, y0: float, x1: float, y1: float, colour: str, thickness: int = 1) -> None:
        pen.line([_FINER * each for each in (x0, y0, x1, y1)], colour, thickness * _FINER)

    _write(slide, _MARGIN, top - _LANE - 2, film["clocks"][frame], 15, MUTED)
    for at, track in enumerate(film["tracks"]):
        y = top + at * _TRACK
        _paint(slide, (left, y, width, _TRACK), [SIDE, TRACK_HEIGHT], list(track["lines"]), frame)
        rule(_MARGIN, y, left + width, y, GRID)
        _write(slide, _MARGIN, y + 4, track["title"], 15)
        for place, line in enumerate(track["lines"]):
            words = f"{line['readings'][frame]} {line['name']}"
            _write(slide, _MARGIN + place * _LABELS / 2, y + 23, words, 15, line["colour"])
    for words, at, lane in mark_lanes(film):
        x, y = left + width * at / last, top - _LANE * lane
        rule(x, y, x, HEIGHT - 20, FAINT)
        _write(slide, x, y - _LANE, words, 15, MUTED, "ra" if at > 0.9 * last else "ma")
    rule(left + width * frame / last, top, left + width * frame / last, HEIGHT - 14, INK, 2)


def _paint(
    slide: Image.Image,
    area: Area,
    size: list[int],
    strokes: list[Strokes],
    frame: int,
    cells: Cells | None = None,
) -> None:
    """Draw a box of this `size` into an area of the slide, cutting off whatever lies outside."""
    left, top, width, height = (max(round(_FINER * each), 1) for each in area)
    picture, zoom = Image.new("RGB", (width, height), "white"), np.array([width, height]) / size
    pen = ImageDraw.Draw(picture)
    if cells:
        outlines = ((np.array(cells["centres"])[:, None] + cells["corners"]) * zoom).reshape(
            len(cells["centres"]), -1
        )
        for outline, shade in zip(outlines.tolist(), in_frame(cells["shades"], frame), strict=True):
            if shade >= 0:
                colour = cells["palette"][shade]
                pen.polygon(outline, _on_white(colour) if colour else None, None if colour else FAINT)
    for each in strokes:
        ink, thickness = _on_white(each["colour"], each["opacity"]), each["width"] * _FINER
        for part in in_frame(each["paths"], frame).split("M")[1:]:
            points = (np.array(part.removesuffix("h0").split(), float).reshape(-1, 2) * zoom).ravel().tolist()
            if len(points) == 2:
                pen.circle(points, thickness / 2, ink)
            else:
                pen.line(points, ink, round(thickness))
    slide.paste(picture, (left, top))


@cache
def _on_white(colour: str, opacity: float = 1) -> tuple[int, ...]:
    """How "#rrggbb" or "rgba(r,g,b,a)" looks on white."""
    *channels, own = (
        (*bytes.fromhex(colour[1:]), 1) if colour[0] == "#" else map(float, re.findall(r"[\d.]+", colour))
    )
    return tuple(round(255 - (255 - channel) * own * opacity) for channel in channels)


def _write(
    slide: Image.Image, x: float, y: float, words: str, size: int, colour: str = INK, anchor: str = "la"
) -> None:
    ImageDraw.Draw(slide).text((x * _FINER, y * _FINER), words, colour, _font(size), anchor)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * _FINER)
