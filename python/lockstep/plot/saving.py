"""The bytes of a picture's file. This resets matplotlib, so only `__main__` may use it."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib
import numpy as np
from PIL import Image

from .colouring import colouring_of
from .drawing import chart_units, figure_of, points_of, title_pad
from .fonts import replace_missing_characters
from .panels import Chart, Planes, Still
from .style import plain

# api/picture.cpp knows by this that it may replace the file.
MARK = "Drawn by Lockstep"
STILL_MILLISECONDS = 60


def picture_bytes(stills: list[Still], format: str) -> bytes:
    """Only a GIF shows more than the first still."""
    # Whatever the user's matplotlibrc says, one result gives one picture. An SVG's text stays text.
    matplotlib.rcdefaults()
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": MARK})
    out = io.BytesIO()
    if format == "gif":
        first, *others = images_of(stills)
        options = {"duration": STILL_MILLISECONDS, "loop": 0, "comment": MARK, "optimize": False}
        first.save(out, "gif", save_all=True, append_images=others, **options)
    elif format == "svg":
        metadata = {"Creator": MARK, "Date": None}
        figure_of(stills[0]).savefig(out, format="svg", metadata=metadata)
    else:
        figure = figure_of(stills[0])
        replace_missing_characters(figure)
        figure.savefig(out, format="png", metadata={"Software": MARK})
    return out.getvalue()


def moving_line(axes: Any, chart: Chart) -> tuple[list[Any], Callable[[Any], None]]:
    units = chart_units(axes, chart)
    line = axes.lines[0]
    return [line], lambda chart: line.set_data(*points_of(chart, chart.curves[0].line, *units))


def moving_maps(axes: Any, planes: Planes) -> tuple[list[Any], Callable[[Any], None]]:
    colouring = colouring_of(planes)
    maps = [axes, *axes.child_axes]

    def move(planes: Planes) -> None:
        for own, tile in zip(maps, planes.tiles, strict=True):
            own.images[0].set_data(colouring.shown(tile.pixels()))

    return [artist for own in maps for artist in (*own.images, *own.lines, *own.patches)], move


def images_of(stills: list[Still]) -> Iterator[Image.Image]:
    """Draws the axes once, and over them what each still changes: titles, lines and maps."""
    figure = figure_of(stills[0])
    canvas: Any = figure.canvas
    moving = []
    for axes, panel in zip(figure.axes, stills[0].panels if len(stills) > 1 else (), strict=False):
        assert isinstance(panel, Chart | Planes)
        artists, move = (
            moving_line(axes, panel) if isinstance(panel, Chart) else moving_maps(axes, panel)
        )
        title = axes.set_title("", loc="left", pad=title_pad(panel), **plain(11))
        for artist in (title, *artists):
            artist.set_animated(True)
        moving.append((title, artists, move))
    replace_missing_characters(figure)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    for still in stills:
        canvas.restore_region(background)
        for (title, artists, move), panel in zip(moving, still.panels, strict=False):
            title.set_text(panel.title)
            move(panel)
            for artist in (title, *artists):
                figure.draw_artist(artist)
        yield indexed(np.asarray(canvas.buffer_rgba()))


def indexed(rgba: Any) -> Image.Image:
    """Reduces an image to 256 colours. The commonest stay exact, so that no fill flickers."""
    packed = rgba.view("<u4")[..., 0] & 0xFFFFFF
    colours, counts = np.unique(packed, return_counts=True)
    channels = colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].astype(np.int32)
    palette = channels[:1]
    distances = np.full(len(colours), np.inf)
    nearest = np.zeros(len(colours), np.uint8)
    # Each new colour is the one whose pixels are worst served by those chosen so far.
    for number in range(min(len(colours), 256)):
        chosen = channels[np.argmax(distances * counts)]
        palette = np.vstack([palette[:number], chosen])
        to_chosen = ((channels - chosen) ** 2).sum(axis=1)
        nearest[to_chosen < distances] = number
        distances = np.minimum(distances, to_chosen)
    image = Image.fromarray(nearest[np.searchsorted(colours, packed)])
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image
