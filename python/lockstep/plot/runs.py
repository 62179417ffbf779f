"""The pictures of a single run, or of one variant of a sweep."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..errors import InputError
from ..stored import Array
from .axis import is_field, is_mapped, numbers, quantity_of, title_of
from .panels import MOST_CURVES, Chart, Curve, Map, Panel, Quantity
from .planes import MOST_FIELDS, chief_fields, field_planes, frame_planes
from .sections import where
from .thinning import Raster
from .view import CURVES, View

MOST_PROFILES = 5
LEAST_MAP_FRAMES = 10
MOST_STILLS = 120
# The title of a group's chart, and the name of its values where it has several curves.
HEADINGS = {
    "/spectrum": ("Reflected, transmitted and absorbed power", "fraction"),
    "/scattering": ("Cross-sections", "cross-section"),
    "/monitors": ("Power through the monitors", "power"),
    "/probes": ("Probes", "value"),
    "/totals": ("Totals", "total"),
}


def profile_axes(view: View, field: Array, title: str) -> Chart:
    chart = view.chart(field, title)
    along_x = chart.x.name == "x"
    chart.layers = view.layers_of(view.variant) if along_x else []
    # A field on the faces takes the cells' reach, so that it lines up with one at the centres.
    cells = view.stored.arrays.get("/x", field) if along_x and not field.monitor else field
    chart.x_range = view.axis(cells, view.variant).reach()
    if (potential := view.stored.arrays.get("/potential")) and not is_field(potential):
        line = view.line(potential, view.variant)
        chart.backdrop = (quantity_of(potential), line) if line.y.any() else None
    return chart


def profiles(view: View, field: Array) -> Chart:
    frames = view.still_frames(field, MOST_PROFILES)
    title = f"Profile{'' if len(view.choice.frames) == 1 else 's'} of {title_of(field)}"
    chart = profile_axes(view, field, title + where(view.stored, field, view.variant))
    chart.ordered = True
    for frame, label in zip(frames, view.frame_labels(field, frames), strict=True):
        chart.curves.append(Curve(label, view.line(field, view.variant, frame)))
    return chart


def field_panels(view: View, field: Array) -> list[Panel]:
    if is_mapped(field):
        return [*field_planes(view, field)]
    chart = profiles(view, field)
    clock, times = view.times(field)
    axis = view.axis(field, view.variant)
    too_few = times.size < LEAST_MAP_FRAMES or len(axis.span) < 2
    if view.choice.frames or too_few or (np.diff(times) < 0).any():
        return [chart] if chart.curves else []
    raster = Raster(chart.x_range or axis.reach(), times)
    raster.add(range(times.size), axis.span, axis.places, partial(numbers, field, view.variant))
    title = f"{title_of(field)} in space and {clock.name if field.monitor else 'time'}"
    ranges = raster.x_range, raster.y_range
    return [chart, Map(title, chart.x, clock, chart.value, *ranges, raster.pixels, chart.layers)]


def kind_of(array: Array) -> str:
    return "/monitors" if array.monitor and array.label == "power" else array.group


def series_panels(view: View, series: list[Array]) -> list[Panel]:
    """Series share a chart where they have one group and one unit. No two totals are alike."""
    alike: dict[tuple[object, ...], list[Array]] = {}
    for array in series:
        kind = array.path if array.group == "/totals" else kind_of(array)
        along = view.abscissa(array) if array.monitor else array.dimensions
        alike.setdefault((kind, array.unit, along), []).append(array)
    charts: list[Panel] = []
    colours = 0
    for arrays in alike.values():
        for start in range(0, len(arrays), MOST_CURVES):
            charts.append(series_chart(view, arrays[start : start + MOST_CURVES], colours))
        colours += len(arrays)
    return charts


def series_chart(view: View, arrays: list[Array], first_colour: int) -> Chart:
    first = arrays[0]
    own_title = first.monitor + where(view.stored, first, view.variant)
    title, common_name = HEADINGS.get(
        kind_of(first), (f"Monitor {own_title}" if first.monitor else first.path[1:], "value")
    )
    chart = view.chart(first, title)
    chart.first_colour = first_colour
    for array in arrays:
        label = array.monitor if kind_of(array) == "/monitors" else array.label
        dashed = array.path == "/scattering/extinction" and len(arrays) > 1
        chart.curves.append(Curve(label, view.line(array, view.variant), dashed))
    if len(arrays) > 1:
        chart.value = Quantity(common_name, first.unit)
    if first.group == "/spectrum" and len(arrays) == len(view.series("/spectrum")):
        chart.also_shows = [np.array([0.0, 1.0])]
    elif first.group == "/spectrum":
        chart.title = "Spectrum"
    elif first.group == "/probes" and set(view.choice.datasets) <= {"probes", "/probes"}:
        count = len(view.series_paths("/probes"))
        if count > MOST_CURVES:
            chart.title = f"The first {MOST_CURVES} of {count} probes"
    return chart


def has_spectrum(view: View) -> bool:
    """What depends on frequency is worked out when a run ends. In a sweep, it is NaN till then."""
    return view.stored.attrs.get("status", "complete") == "complete" or bool(view.parameters)


def chosen_panels(view: View, arrays: list[Array]) -> list[Panel]:
    if not has_spectrum(view) and any(array.monitor or array.group in CURVES for array in arrays):
        raise InputError(f"{view.stored.title} has no spectrum yet, since its run is not complete")
    fields = [array for array in arrays if len(array.dimensions) > 1]
    panels = [panel for field in fields for panel in field_panels(view, field)]
    return panels + series_panels(view, [array for array in arrays if len(array.dimensions) == 1])


def moving_fields(view: View) -> list[Array]:
    """What a picture of frames shows. Maps take too much room to show every field."""
    fields = view.fields()
    return chief_fields(view) if any(map(is_mapped, fields)) else fields


def run_panels(view: View) -> list[Panel]:
    fields = moving_fields(view)
    monitored = view.monitored() if has_spectrum(view) else []
    if view.choice.frames:
        return chosen_panels(view, fields or list(filter(is_field, monitored)))
    curves = [array for group in CURVES for array in view.series(group) if has_spectrum(view)]
    panels = series_panels(view, curves + [array for array in monitored if not is_field(array)])
    panels += chosen_panels(view, list(filter(is_field, monitored)))
    # The first and last frames of such a run are empty: before the pulse and after its decay.
    if fields and (not panels or fields[0].dimensions[0].size > 2):
        chief = field_panels(view, fields[0])
        panels += chief
        # The map of a built-in equation's chief field also tells what the other does.
        if len(chief) == 1 or view.stored.attrs.get("equation") == "custom":
            for field in fields[1:MOST_FIELDS]:
                if is_mapped(field):
                    panels += field_planes(view, field)
                else:
                    panels.append(profiles(view, field))
    panels += series_panels(view, view.series("/probes"))
    return panels or series_panels(view, view.series("/totals"))


def animation_panels(view: View, fields: list[Array]) -> list[list[Panel]]:
    """The panels of each still. All stills share their axes, so that only the fields move."""
    columns: list[Sequence[Panel]] = []
    for number, field in enumerate(fields):
        frames = view.frames(field, MOST_STILLS)
        if is_mapped(field):
            columns.append(frame_planes(view, field, frames))
            continue
        lines = [view.line(field, view.variant, frame) for frame in frames]
        axes = profile_axes(view, field, "")
        axes.first_colour = number
        axes.also_shows = [line.y for line in lines]
        which = where(view.stored, field, view.variant)
        which += f", variant {view.variant}" if field.per_variant else ""
        columns.append(
            [
                dataclasses.replace(axes, title=label + which, curves=[Curve(field.label, line)])
                for label, line in zip(view.frame_labels(field, frames), lines, strict=True)
            ]
        )
    # A variant that is still running may have written a frame of only some fields.
    return [list(charts) for charts in zip(*columns, strict=False)]
