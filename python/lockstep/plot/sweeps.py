"""The pictures of a sweep: one result, as the parameters change it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..stored import Array
from .axis import axes_of, is_field, is_mapped, quantity_of, title_of, unpadded
from .panels import MOST_CURVES, Chart, Curve, Line, Map, Panel, Quantity, Values, extent
from .planes import chief_fields, planes_of, tiles_of
from .sections import where
from .thinning import Raster, edges_of, spread
from .units import with_one_unit, with_unit
from .view import View

LEAST_MAP_LINES = 10
MOST_TILES = 6


@dataclass
class Parameter:
    quantity: Quantity
    values: Values  # of each variant

    def in_order(self) -> list[int]:
        """The first variant that has each value, from the least value up."""
        values, firsts = np.unique(self.values, return_index=True)
        # An unfinished sweep has no values for the variants that it has not begun.
        return [int(variant) for variant in firsts[~np.isnan(values)]]

    def setting(self, variant: int) -> str:
        return f"{self.quantity.name} = {with_unit(self.values[variant], self.quantity.unit)}"


def parameters_of(view: View) -> list[Parameter]:
    return [Parameter(quantity_of(array), array.read()) for array in view.parameters]


def varying(view: View) -> list[Parameter]:
    """The parameters that take more than one value, the slowest first."""
    parameters = [parameter for parameter in parameters_of(view) if len(parameter.in_order()) > 1]
    return sorted(parameters, key=lambda parameter: -sorted(parameter.in_order())[1])


class Subject:
    """The result that stands for a variant."""

    def __init__(self, view: View, array: Array) -> None:
        self.view = view
        self.array = array
        self.title = title_of(array)
        self.frame = -1
        if is_field(array):
            if len(view.choice.frames) > 1:
                raise InputError("a sweep shows one frame of each variant; choose one of either")
            if view.chosen_frames(array.dimensions[0].size):
                self.frame = view.choice.frames[0]
            elif array.monitor:
                self.frame = array.dimensions[0].size // 2
            frequencies = view.stored.coordinate(array, 0) if array.monitor else None
            if frequencies and not frequencies.per_variant:
                self.title += f", {view.frame_labels(array, [self.frame])[0]}"
            elif self.frame == -1:
                self.title = f"Final {self.title}"
            else:
                self.title = f"Frame {self.frame} of {self.title}"
            places = {where(view.stored, array, k) for k in (0, array.variants - 1)}
            self.title += places.pop() if len(places) == 1 else ""
        self.in_time = not is_field(array) and array.growth != ""
        self.summary_quantity = Quantity(
            f"{'final' if self.in_time else 'mean'} {array.label}", array.unit
        )

    def frame_of(self, variant: int) -> tuple[int, ...] | None:
        """What leads an index of the array, or None if the variant lacks the frame."""
        if not is_field(self.array):
            return ()
        count = unpadded(self.array, variant)
        return (self.frame % count,) if -count <= self.frame < count else None

    def line(self, variant: int) -> Line:
        frame = self.frame_of(variant)
        if frame is None:
            return Line(np.empty(0), np.empty(0))
        return self.view.line(self.array, variant, *frame)

    def summary(self, variant: int) -> float:
        """One number for a line: where a series in time ends, and otherwise its mean in view."""
        x, y = self.line(variant)
        if y.size == 0:
            return math.nan
        low, high = self.view.axis(self.array, variant).window
        order = np.argsort(x)
        within = np.clip(x[order], low, high)
        values = np.interp(within, x[order], y[order])
        if self.in_time or within[0] == within[-1]:
            return float(values[-1])
        return float(np.average((values[1:] + values[:-1]) / 2, weights=np.diff(within)))


def add_line(raster: Raster, row: int, line: Line) -> None:
    x, y = line
    raster.add(range(row, row + 1), range(x.size), x.__getitem__, lambda _, part: y[None, part])


def one_parameter(view: View, subject: Subject, parameter: Parameter) -> list[Panel]:
    variants = parameter.in_order()
    title = f"{subject.title} by {parameter.quantity.name}"
    if [dimension.size for dimension in subject.array.dimensions] == [1]:
        line = Line(parameter.values[variants], np.array([subject.summary(k) for k in variants]))
        value = quantity_of(subject.array)
        return [Chart(title, parameter.quantity, value, [Curve(value.name, line)])]
    chart = view.chart(subject.array, title)
    chart.ordered = True
    shown = [variants[k] for k in spread(len(variants), MOST_CURVES)]
    labels = with_one_unit([parameter.values[k] for k in shown], parameter.quantity.unit)
    chart.curves = [Curve(label, subject.line(k)) for label, k in zip(labels, shown, strict=True)]
    axes = (view.axis(subject.array, variant) for variant in shown)
    reach = extent(*(axis.reach() for axis in axes if axis.span))
    if view.choice.range is not None or len(variants) >= LEAST_MAP_LINES:
        chart.x_range = reach
    if len(variants) < LEAST_MAP_LINES or reach is None:
        return [chart]
    raster = Raster(reach, parameter.values[variants])
    for row, variant in enumerate(variants):
        add_line(raster, row, subject.line(variant))
    title = f"All {len(variants)} variants"
    quantities = chart.x, parameter.quantity, chart.value
    return [chart, Map(title, *quantities, reach, raster.y_range, raster.pixels)]


def many_parameters(view: View, subject: Subject, parameters: list[Parameter]) -> list[Panel]:
    summaries = np.array([subject.summary(variant) for variant in range(subject.array.variants)])
    if np.isnan(summaries).all():
        return []
    across, up, *others = parameters
    columns, rows = np.array(across.in_order()), up.in_order()
    edges = edges_of(across.values[columns])
    raster = Raster((edges[0], edges[-1]), up.values[rows])
    # Every combination is a variant, so the numbers of these add up to that of their combination.
    for row, variant in enumerate(rows):
        add_line(raster, row, Line(across.values[columns], summaries[columns + variant]))
    value = subject.summary_quantity
    title = f"{value.name} by {across.quantity.name} and {up.quantity.name}"
    title = ", ".join([title, *(parameter.setting(0) for parameter in others)])
    ranges = raster.x_range, raster.y_range
    overview = Map(title, across.quantity, up.quantity, value, *ranges, raster.pixels)

    least, greatest = int(np.nanargmin(summaries)), int(np.nanargmax(summaries))
    settings = ", ".join(parameter.setting(least) for parameter in parameters)
    chart = view.chart(subject.array, f"Least {value.name} at {settings}")
    for word, variant in (("least", least), ("greatest", greatest)):
        chart.curves.append(Curve(f"{word}, no. {variant}", subject.line(variant)))
    return [overview, chart]


def variant_planes(view: View, subject: Subject, parameters: list[Parameter]) -> list[Panel]:
    """A map of each of a few variants. Of a volume, it is the middle plane across z."""
    array = subject.array
    frames = {k: at for k in range(array.variants) if (at := subject.frame_of(k)) is not None}
    variants = sorted(frames, key=lambda k: [parameter.values[k] for parameter in parameters])
    tiles = []
    for variant in (variants[k] for k in spread(len(variants), MOST_TILES)):
        tile = tiles_of(view, array, variant, frames[variant])[0]
        facts = [*(parameter.setting(variant) for parameter in parameters), tile.caption]
        tiles.append(tile._replace(caption=", ".join(filter(None, facts))))
    some = f", in {len(tiles)} of {array.variants} variants" if len(tiles) < array.variants else ""
    return [planes_of(view, array, subject.title + some, tiles)] if tiles else []


def chief_result(view: View) -> list[Array]:
    fields = chief_fields(view) if "y" in axes_of(view.stored) else view.fields()
    if view.choice.frames or view.choice.slices:
        return (fields or list(filter(is_field, view.monitored())))[:1]
    curves = view.series("/spectrum") or view.series("/scattering") or view.monitored()
    return (curves or view.series("/probes") or fields or view.series("/totals"))[:1]


def sweep_panels(view: View, chosen: list[Array]) -> list[Panel]:
    """Empty unless a parameter varies, and the user chose no variant."""
    parameters = varying(view) if view.choice.variant is None else []
    arrays = chosen or (chief_result(view) if parameters else [])
    if not parameters or not all(array.per_variant for array in arrays):
        return []
    panels = []
    for array in arrays:
        subject = Subject(view, array)
        if is_mapped(array):
            panels += variant_planes(view, subject, parameters)
        elif len(parameters) == 1:
            panels += one_parameter(view, subject, parameters[0])
        else:
            panels += many_parameters(view, subject, parameters)
    return panels
