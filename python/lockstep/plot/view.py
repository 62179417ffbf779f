"""A result as the user chose to see it: one variant, some frames, part of an axis."""

from __future__ import annotations

import math

import numpy as np

from ..errors import InputError
from ..stored import Array, Stored, escaped
from . import monitors, names
from .axis import SPECTRAL, Axis, is_field, is_mapped, numbers, quantity_of, space_of, unpadded
from .choice import Choice, Ends, interval_of, position, ranges_in
from .panels import MOST_CURVES, UNLIMITED, Chart, Layer, Line, Quantity, Values
from .sections import SectionValues, sliced
from .thinning import spread, thinned
from .units import with_one_unit

MOST_LAYERS = 300  # more would be finer than the pixels
CURVES = {"/spectrum": ("R", "T", "A"), "/scattering": ("scattering", "absorption", "extinction")}


class View:
    def __init__(self, stored: Stored, choice: Choice) -> None:
        self.whole = stored
        self.stored = sliced(monitors.drawable(stored), dict(choice.slices))
        self.choice = choice
        self.parameters = [stored.arrays[path] for path in stored.paths("/sweep")]
        self.variant = 0
        if choice.variant is not None:
            if not self.parameters:
                raise InputError(f"{stored.title} holds no sweep, so it has no variant to choose")
            self.variant = position(choice.variant, self.parameters[0].variants, "variant")
            if math.isnan(self.parameters[0].of(self.variant)):
                raise InputError(
                    f"the sweep of {stored.title} has not begun variant {self.variant}"
                )
        # These note what has taken the choice, so that one which nothing takes can be refused.
        self.ranged: Quantity | None = None
        self.range_has_values = False
        self.frames_taken = False
        self.slices_taken = False
        self._axes: dict[str, Axis] = {}
        self.contours: dict[object, Values] = {}  # of each plane, which all its frames share

    def abscissa(self, array: Array) -> Quantity:
        coordinate = self.stored.coordinate(array, -1)
        return Quantity("index") if coordinate is None else quantity_of(coordinate)

    def axis(self, array: Array, variant: int) -> Axis:
        """The user's range belongs to the first kind of axis that is asked for."""
        self.slices_taken |= bool(space_of(array)) and not array.is_coordinate
        self.slices_taken |= isinstance(array.values, SectionValues)
        if array.path in self._axes:
            return self._axes[array.path]
        coordinate = self.stored.coordinate(array, -1)
        count = array.dimensions[-1].size if coordinate is None else unpadded(coordinate, variant)
        axis = Axis(coordinate, variant, range(count))
        # Several ranges can only be meant for a map.
        if axis.quantity.name not in SPECTRAL or len(ranges_in(self.choice.range)) < 2:
            self.ranged = self.ranged or self.abscissa(array)
        if self.choice.range is not None and self.ranged == self.abscissa(array) and count > 0:
            self._narrow(axis, self.choice.range)
        if coordinate is None or not coordinate.per_variant:
            self._axes[array.path] = axis
        return axis

    def _narrow(self, axis: Axis, ends: Ends) -> None:
        window = interval_of(ends, axis.quantity.unit, "range")
        low, high = axis.reach()
        if window[0] < high and low < window[1]:
            self.range_has_values = True
            axis.narrow(window)
        else:
            axis.span = range(0)

    def space(self, array: Array, variant: int) -> dict[str, Axis]:
        """The axes of a plane or a volume, which take the user's ranges in their order."""
        axes = {n: Axis.along(self.stored.arrays[p], variant) for n, p in space_of(array).items()}
        ranges = (
            [] if self.ranged and self.ranged.name in SPECTRAL else ranges_in(self.choice.range)
        )
        if len(ranges) > len(axes):
            raise InputError(f"{len(ranges)} ranges are too many; give those of {', '.join(axes)}")
        for axis, ends in zip(axes.values(), ranges, strict=False):
            self._narrow(axis, ends)
            if not axis.span:
                raise self.out_of_range(axis.quantity)
            self.ranged = self.ranged or axis.quantity
        self.slices_taken = True
        return axes

    def out_of_range(self, quantity: Quantity) -> InputError:
        name, unit = quantity
        hint = f"; a number without a unit is in {unit}" if unit not in ("", "1") else ""
        return InputError(
            f"{self.stored.title} has no {name} within the range {self.choice.range}{hint}"
        )

    def line(self, array: Array, variant: int, *frame: int) -> Line:
        axis = self.axis(array, variant)
        x, y = thinned(axis.span, axis.places, lambda part: numbers(array, variant, *frame, part))
        order = np.argsort(x) if axis.is_shuffled() else slice(None)
        return Line(x[order], y[order])

    def chart(self, array: Array, title: str) -> Chart:
        """Empty axes for the array's values along its last dimension."""
        chart = Chart(title, self.abscissa(array), quantity_of(array))
        if (axis := self.axis(array, self.variant)).window != UNLIMITED:
            chart.x_range = axis.reach()
        return chart

    def chosen_frames(self, count: int) -> list[int]:
        self.frames_taken = True
        return [position(frame, count, "frame") for frame in self.choice.frames]

    def frames(self, field: Array, most: int) -> list[int]:
        """Those that the user chose, or else at most `most`, evenly spread."""
        count = unpadded(field, self.variant)
        return self.chosen_frames(count) or spread(count, most)

    def still_frames(self, field: Array, most: int) -> list[int]:
        frames = self.frames(field, most)
        if len(frames) > MOST_CURVES:
            raise InputError(
                f"a still shows at most {MOST_CURVES} frames; choose fewer, or draw a .gif"
            )
        return frames

    def times(self, field: Array) -> tuple[Quantity, Values]:
        count = unpadded(field, self.variant)
        times = self.stored.coordinate(field, 0)
        if times is None:
            return Quantity("frame"), np.arange(count, dtype=np.float64)
        return quantity_of(times), numbers(times, self.variant, slice(count))

    def frame_labels(self, field: Array, frames: list[int]) -> list[str]:
        quantity, times = self.times(field)
        labels = with_one_unit([times[frame] for frame in frames], quantity.unit)
        return [f"{SPECTRAL.get(quantity.name, quantity.name)} = {label}" for label in labels]

    def fields(self) -> list[Array]:
        """Those worth drawing, the chief one first: of a wave function only its density."""
        paths = [f"/{name}" for name in names.field_names(self.stored.config)]
        paths += sorted(path for path in self.stored.arrays if path.rfind("/") == 0)
        hidden = ("/psi_re", "/psi_im") if "/density" in paths else ()
        arrays = (self.stored.arrays.get(p) for p in dict.fromkeys(paths) if p not in hidden)
        return [array for array in arrays if array and is_field(array) and all(array.shape)]

    def series_paths(self, group: str) -> list[str]:
        """What a group holds beside its coordinate; probes are in the config's order."""
        if group in CURVES:
            paths = [f"{group}/{name}" for name in CURVES[group]]
        else:
            first = names.probe_names(self.stored.config) if group == "/probes" else []
            paths = [f"{group}/{escaped(name)}" for name in first]
            paths += sorted(self.stored.paths(group))
        return [p for p in dict.fromkeys(paths) if p in self.stored.arrays and p != "/probes/t"]

    def series(self, group: str) -> list[Array]:
        """As many of a group's series as a picture can tell apart."""
        arrays = (self.stored.arrays[path] for path in self.series_paths(group)[:MOST_CURVES])
        return [array for array in arrays if all(array.shape)]

    def monitored(self) -> list[Array]:
        return monitors.overview(self.stored, self.variant, self.choice.log)

    def chosen(self) -> list[Array]:
        """The datasets that the user named, with each group's in its place."""
        arrays = []
        for name in self.choice.datasets:
            if monitored := monitors.named(self.stored, name, self.variant, self.choice.log):
                arrays += monitored
                continue
            group = "/" + name.strip("/")
            is_group = self.stored.find(name) is None and self.stored.paths(group)
            arrays += self.series(group) if is_group else [self.stored.require(name)]
        for array in arrays:
            along = self.stored.coordinate(array, 0) if array.dimensions else None
            is_series = len(array.dimensions) == 1 and not (along and along.is_text)
            if array.is_text or not (is_series or is_field(array) or is_mapped(array)):
                raise InputError(
                    f"cannot draw {array.path}, which is neither a field nor a series; leave the "
                    "dataset out, or get its numbers with `lockstep export`"
                )
        return [array for array in arrays if all(array.shape)]

    def layers_of(self, variant: int) -> list[Layer]:
        lefts, rights = (self.stored.arrays.get(f"/layers/{end}") for end in ("from", "to"))
        count = unpadded(lefts, variant) if lefts else 0
        if lefts is None or rights is None or count > MOST_LAYERS:
            return []
        swept = {array.label: float(array.of(variant)) for array in self.parameters}
        labels = names.layer_names(self.stored.config, count, swept)
        ends = (numbers(array, variant, slice(count)) for array in (lefts, rights))
        return [Layer(*layer) for layer in zip(*ends, labels, strict=True)]
