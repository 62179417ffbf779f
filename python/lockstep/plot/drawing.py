"""Puts panels on a matplotlib figure."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator
from matplotlib.transforms import Bbox, TransformedBbox

from . import style
from .colouring import Colouring, colouring_of, magnitudes, shown_quantity
from .fonts import add_fallback_fonts
from .overlays import LEGEND_HEIGHT, draw_overlays, legend_handles
from .panels import (
    Bars,
    Chart,
    Interval,
    Layer,
    Line,
    Map,
    Panel,
    Planes,
    Quantity,
    Still,
    Values,
    extent,
)
from .style import FAINT_INK, GRID_INK, dress, limited, padded, plain, shortened
from .tiling import tiling_of
from .units import Multiple

# In pixels. Every panel has the same left and right edge, so that shared axes line up.
DPI = 100
WIDTH = 1000
LEFT, BARS_LEFT, RIGHT = 92, 250, 800
HEADING = 52
ABOVE_PANEL, BELOW_PANEL = 34, 54
STACKED_HEIGHT, LONE_HEIGHT, BAR_HEIGHT = 240, 400, 30
LETTER_WIDTH = 7.5
ROOM_FOR_THREE_TICKS = 90

MOST_MARKED_POINTS = 30
MOST_MARKED_LAYERS = 40


class Picture(Figure):
    """A figure that pyplot does not hold, so that it is freed like any other object."""

    def _repr_png_(self) -> bytes:
        """A notebook learns to show other figures only once pyplot has made one."""
        png = io.BytesIO()
        self.savefig(png, format="png")
        return png.getvalue()

    def show(self, warn: bool = True) -> None:
        """Hands the figure to pyplot, and shows it as `pyplot.show` does."""
        from matplotlib import pyplot

        if self.canvas.manager is None:
            itself: Any = lambda **options: self  # noqa: E731
            pyplot.figure(FigureClass=itself)
        pyplot.show()


def height_of(panel: Panel, alone: bool) -> int:
    if isinstance(panel, Bars):
        return BAR_HEIGHT * max(len(panel.bars), 2)
    if isinstance(panel, Planes):
        return round(tiling_of(panel.tiles).height) + LEGEND_HEIGHT * bool(legend_handles(panel))
    return LONE_HEIGHT if alone else STACKED_HEIGHT


def title_pad(panel: Panel) -> float:
    """In points. The captions of maps lie between them and the title."""
    return 7 + (tiling_of(panel.tiles).places[0].top * 72 / DPI if isinstance(panel, Planes) else 0)


def figure_of(still: Still) -> Picture:
    """Its first axes are the panels', in order. Those of colour bars and backdrops follow."""
    heights = [height_of(panel, len(still.panels) == 1) for panel in still.panels]
    total = HEADING + sum(heights) + len(heights) * (ABOVE_PANEL + BELOW_PANEL)
    # The small excess keeps a height such as 7.08 inches from rounding down by a pixel.
    figure = Picture((WIDTH / DPI, total / DPI + 1e-9), DPI, facecolor="white")
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)
    figure.text(0.02, 1 - 27 / total, shortened(still.title, 70), **plain(13))
    figure.text(0.02, 1 - 46 / total, shortened(still.subtitle, 130), **plain(9, FAINT_INK))
    top = total - HEADING - ABOVE_PANEL
    for panel, height in zip(still.panels, heights, strict=True):
        left = BARS_LEFT if isinstance(panel, Bars) else LEFT
        box = left / WIDTH, (top - height) / total, (RIGHT - left) / WIDTH, height / total
        axes = add_axes(figure, box)
        axes.set_title(shortened(panel.title), loc="left", pad=title_pad(panel), **plain(11))
        top -= height + BELOW_PANEL + ABOVE_PANEL
    for panel, axes in zip(still.panels, list(figure.axes), strict=True):
        DRAWERS[type(panel)](axes, panel)
    add_fallback_fonts(figure)
    return figure


def add_axes(figure: Any, box: Any, **options: Any) -> Axes:
    return bare(figure.add_axes(box, **options))


def bare(axes: Axes) -> Axes:
    axes.set(facecolor="none", axisbelow=True)
    axes.grid(False)
    axes.tick_params(top=False, right=False)
    for side, spine in axes.spines.items():
        spine.set(visible=side in ("left", "bottom"), color=FAINT_INK, linewidth=0.8)
    return axes


def set_axis(
    axes: Axes,
    name: str,
    quantity: Quantity,
    ends: Interval,
    log: bool,
    unit: Multiple | None = None,
) -> Multiple:
    """Sets an axis's range and heading, and gives the unit that its data must be in."""
    unit = unit or style.multiple_of(quantity, ends, log)
    shown = ends[0] / unit.size, ends[1] / unit.size
    if log:
        axes.set(**{f"{name}scale": "log"})
    axes.set(**{f"{name}lim": shown})
    heading = unit.heading(shortened(quantity.name, 24 if name == "y" else 60))
    dress(getattr(axes, f"{name}axis"), heading, shown if log else None)
    return unit


def points_of(chart: Chart, line: Line, x: Multiple, y: Multiple) -> tuple[Values, Values]:
    return line.x / x.size, (magnitudes(line.y) if chart.log else line.y) / y.size


def headroom(chart: Chart) -> float:
    """The layers' names go above the curves."""
    return 0.13 if any(layer.name for layer in chart.layers) else 0.04


def chart_units(axes: Axes, chart: Chart) -> tuple[Multiple, Multiple]:
    """Scales both axes to the chart."""
    xs = chart.x_range or padded(extent(*(curve.line.x for curve in chart.curves)))
    values = [*chart.also_shows, *(curve.line.y for curve in chart.curves)]
    above = headroom(chart)
    if chart.log:
        ys = style.decades(map(magnitudes, values), above)
    else:
        ys = padded(extent(*values), 0.04, above)
    return (
        set_axis(axes, "x", chart.x, xs, chart.log_x),
        set_axis(axes, "y", shown_quantity(chart, values), limited(ys, chart.limits), chart.log),
    )


def draw_chart(axes: Axes, chart: Chart) -> None:
    x, y = chart_units(axes, chart)
    if chart.log_x:
        axes.xaxis.set_major_locator(FixedLocator([1, 2, 4, 8]))
    axes.grid(True, axis="y", color=GRID_INK, linewidth=0.7, linestyle="-")
    marked = all(curve.line.x.size <= MOST_MARKED_POINTS for curve in chart.curves)
    lines = []
    for number, (label, line, dashed) in enumerate(chart.curves):
        colour = style.DISTINCT[(chart.first_colour + number) % len(style.DISTINCT)]
        colour = style.INK if dashed else colour
        lines += axes.plot(
            *points_of(chart, line, x, y),
            color=style.ordered_colour(number, len(chart.curves)) if chart.ordered else colour,
            label=label,
            linewidth=1.5,
            linestyle=(0, (3, 3)) if dashed else "-",
            marker="o" if marked and (not dashed or line.x.size == 1) else "",
            markersize=4,
            zorder=3,  # above the axes' own lines, which would hide a spike in the first cell
        )
    if chart.backdrop is None:
        shade_layers(axes, chart.layers, x)
    else:
        shade_layers(draw_backdrop(axes, *chart.backdrop, x, headroom(chart)), chart.layers, x)
    name_layers(axes, chart.layers, x)
    indent = 14 if chart.backdrop is None else 76
    anchor = 1 + indent / (RIGHT - LEFT), 1
    add_legend(axes, lines, WIDTH - RIGHT - indent - 30, loc="upper left", bbox_to_anchor=anchor)


def add_legend(axes: Axes, lines: list[Any], room: float, **place: Any) -> None:
    """`room` is the width for a label, in pixels. Long labels shrink, and then are cut."""
    labels = [line.get_label() for line in lines]
    size = 10 if max(map(len, labels), default=0) * LETTER_WIDTH <= room else 7.5
    place |= {"handlelength": 1.3, "handletextpad": 0.5, "borderaxespad": 0, "borderpad": 0.1}
    # The labels are set afterwards, because matplotlib drops one that starts with "_".
    legend = axes.legend(lines, ["-"] * len(lines), frameon=False, fontsize=size, **place)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=shortened(label, int(room / LETTER_WIDTH * 10 / size)), **plain(size))


def draw_backdrop(axes: Axes, quantity: Quantity, line: Line, x: Multiple, above: float) -> Axes:
    behind = add_axes(axes.figure, axes.get_position(), sharex=axes, zorder=-1)
    behind.xaxis.set_visible(False)
    behind.yaxis.tick_right()
    behind.yaxis.set_label_position("right")
    y = set_axis(behind, "y", quantity, padded(extent(line.y, 0), 0.04, above), False)
    dress(behind.yaxis, behind.get_ylabel(), ink=style.BACKDROP_INK)
    points = line.x / x.size, line.y / y.size
    behind.fill_between(*points, color=style.BACKDROP_FILL, linewidth=0)
    behind.plot(*points, color=style.BACKDROP_INK, linewidth=0.8)
    return behind


def shade_layers(axes: Axes, layers: list[Layer], x: Multiple) -> None:
    for number, (left, right, _) in enumerate(layers):
        fill = style.LAYER_FILLS[number % 2]
        axes.axvspan(left / x.size, right / x.size, color=fill, linewidth=0, zorder=0)


def named_spans(layers: list[Layer], view: Interval) -> list[Layer]:
    """The named layers in view, in pixels. Neighbours of one name become one."""
    spans: list[Layer] = []
    for layer in layers:
        left, right = np.interp(layer[:2], view, (0, RIGHT - LEFT))
        if spans and spans[-1].name == layer.name and abs(left - spans[-1].right) < 1:
            left = spans.pop().left
        if layer.name and left < right:
            spans.append(Layer(left, right, layer.name))
    return spans


def name_layers(axes: Axes, layers: list[Layer], x: Multiple) -> None:
    """A name that would run into another's room stands upright, if its layer has room for that."""
    low, high = axes.get_xlim()
    spans = named_spans(layers, (low * x.size, high * x.size))
    names = [shortened(span.name, 24) for span in spans]
    middles = np.array([(span.left + span.right) / 2 for span in spans])
    halves = np.array([len(name) * LETTER_WIDTH / 2 for name in names])
    for span, name, middle, half in zip(spans, names, middles, halves, strict=True):
        width = span.right - span.left
        alone = np.count_nonzero(abs(middles - middle) < halves + half) == 1
        level = 2 * half <= width or (alone and half <= middle <= RIGHT - LEFT - half)
        if level or width >= 10:
            place = {"ha": "center", "va": "top", "transform": axes.transAxes, "zorder": 4}
            look: dict[str, Any] = plain(9, FAINT_INK) | place
            axes.text(middle / (RIGHT - LEFT), 0.98, name, rotation=0 if level else 90, **look)


def draw_pixels(axes: Axes, pixels: Values, edges: list[float], colouring: Colouring) -> Any:
    image = axes.imshow(
        colouring.shown(pixels),
        cmap=colouring.colours,
        norm=colouring.norm(),
        extent=(edges[0], edges[1], edges[2], edges[3]),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        interpolation_stage="rgba",
    )
    # Clipping at the very edge would cut the last pixels, and the axes' lines would hide the first.
    margin = Bbox.from_extents(0, 0, 1.002, 1.005)
    image.set_clip_box(TransformedBbox(margin, axes.transAxes))
    for spine in axes.spines.values():
        spine.set_position(("outward", 0.8))
    return image


def mark_layers(axes: Axes, layers: list[Layer], x: Multiple, colouring: Colouring) -> None:
    left, right = axes.get_xlim()
    edges = {edge / x.size for layer in layers for edge in layer[:2]}
    for edge in sorted(edges) if len(layers) <= MOST_MARKED_LAYERS else ():
        if 0.005 < (edge - left) / (right - left) < 0.995:
            axes.axvline(edge, color=GRID_INK if colouring.dark else FAINT_INK, linewidth=0.6)


def add_colour_bar(image: Any, box: Bbox, colouring: Colouring) -> None:
    """It stands beside `box`, which is a part of the figure."""
    beside = add_axes(image.figure, (box.x1 + 16 / WIDTH, box.y0, 16 / WIDTH, box.height))
    image.figure.colorbar(image, cax=beside).outline.set_visible(False)
    heading = colouring.unit.heading(shortened(colouring.name, 24))
    dress(beside.yaxis, heading, colouring.ends if colouring.log else None)


def draw_map(axes: Axes, panel: Map) -> None:
    x = set_axis(axes, "x", panel.x, panel.x_range, False)
    set_axis(axes, "y", panel.y, panel.y_range, False)
    colouring = colouring_of(panel)
    image = draw_pixels(axes, panel.pixels, [*axes.get_xlim(), *axes.get_ylim()], colouring)
    mark_layers(axes, panel.layers, x, colouring)
    add_colour_bar(image, axes.get_position(), colouring)


def draw_planes(axes: Axes, panel: Planes) -> None:
    """The first map takes the panel's axes, and the others are their `child_axes`."""
    tiling, colouring = tiling_of(panel.tiles), colouring_of(panel)
    figure: Any = axes.figure
    room, height = axes.get_position().frozen(), figure.bbox.height
    sides = [side for tile in panel.tiles for side in (tile.x, tile.y)]
    unit = style.multiple_of(sides[0].quantity, extent(*(side.ends for side in sides)) or (0, 1))
    for number, (tile, (left, top, *size)) in enumerate(
        zip(panel.tiles, tiling.places, strict=True)
    ):
        corner = room.x0 + left / WIDTH, room.y1 - (top + size[1]) / height
        box = (*corner, size[0] / WIDTH, size[1] / height)
        own = bare(axes.inset_axes(box, transform=figure.transFigure)) if number else axes
        own.set_position(box)
        edges = [edge / unit.size for edge in (*tile.x.cells, *tile.y.cells)]
        image = draw_pixels(own, tile.pixels(), edges, colouring)
        set_axis(own, "x", tile.x.quantity, tile.x.ends, False, unit)
        set_axis(own, "y", tile.y.quantity, tile.y.ends, False, unit)
        for axis, length in zip((own.xaxis, own.yaxis), size, strict=True):
            if length < ROOM_FOR_THREE_TICKS:
                axis.set_major_locator(MaxNLocator(1, steps=[1, 2, 5, 10]))
        own.spines[:].set_visible(True)
        mark_layers(own, tile.layers, unit, colouring)
        draw_overlays(own, tile, unit, colouring)
        caption = shortened(tile.caption, int((size[0] + 70) / LETTER_WIDTH * 10 / 9))
        own.text(0, 1 + 7 / size[1], caption, transform=own.transAxes, **plain(9, FAINT_INK))
    if not tiling.to_scale:
        figure.text(0.98, room.y1 + 12 / height, "not to scale", ha="right", **plain(9, FAINT_INK))
    top = room.y1 - tiling.places[0].top / height
    bottom = room.y1 - tiling.height / height
    all_maps = Bbox.from_extents(room.x0, bottom, room.x0 + tiling.width / WIDTH, top)
    if panel.value.name:
        add_colour_bar(image, all_maps, colouring)
    if handles := legend_handles(panel):
        corner = room.x0, bottom - BELOW_PANEL / height
        place = {"bbox_to_anchor": corner, "bbox_transform": figure.transFigure}
        add_legend(axes, handles, WIDTH, loc="upper left", ncol=4, **place)


def draw_bars(axes: Axes, panel: Bars) -> None:
    values = np.array([bar.value for bar in panel.bars], float)
    marks = np.array([bar.marks for bar in panel.bars], float)
    found = extent(values[values > 0], marks[marks > 0])
    low, high = np.log10(found or (1, 1))
    ends = limited((10 ** np.ceil(low - 1.2), 10 ** np.floor(high + 1.05)), panel.limits)
    set_axis(axes, "x", panel.value, ends, True)
    axes.grid(True, axis="x", color=GRID_INK, linewidth=0.7, linestyle="-")
    axes.xaxis.set_visible(found is not None)
    axes.spines["bottom"].set_visible(found is not None)
    axes.set(ylim=(len(values) - 0.5, -0.5), yticks=[])
    beside: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "va": "center"}
    for row, bar in enumerate(panel.bars):
        colour = style.DISTINCT[0 if bar.sound else 1]
        axes.text(-0.015, row, shortened(bar.label, 30), ha="right", **beside, **plain())
        axes.text(1.015 if found else 0.015, row, bar.note, **beside, **plain(10, colour))
        if bar.value > 0:
            axes.barh(row, min(bar.value, ends[1]) - ends[0], 0.6, ends[0], color=colour)
    lines = []
    for label, places, marker, ink in zip(panel.marks, marks.T, "Do", (4, 6), strict=False):
        look: dict[str, Any] = {"marker": marker, "color": style.DISTINCT[ink], "linestyle": ""}
        lines += axes.plot(magnitudes(places), range(len(values)), label=label, **look)
    if lines:
        anchor = 1 + (WIDTH - RIGHT - 20) / (RIGHT - BARS_LEFT), 1 + 6 / height_of(panel, False)
        add_legend(axes, lines, WIDTH, loc="lower right", bbox_to_anchor=anchor, ncol=len(lines))


DRAWERS: dict[type, Any] = {Chart: draw_chart, Map: draw_map, Planes: draw_planes, Bars: draw_bars}
