"""Cuts arrays that lie on a 2D or 3D grid down to a plane or a line, without reading them."""

from __future__ import annotations

import dataclasses
import math
from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..errors import InputError
from ..stored import Array, Stored
from .axis import Axis, axes_of, direction_of, is_field, space_of
from .units import number_in, with_unit

# For each axis that is cut, such as "z", what gives a variant's cell along it.
Cells = Mapping[str, Callable[[int], int]]


class SectionValues:
    """Stands for a NumPy array, but reads one variant at a time."""

    def __init__(self, whole: Array, cells: Cells) -> None:
        self.whole = whole
        self.cells = cells
        self.dtype = whole.values.dtype
        self._names = [direction_of(dimension.coordinate) for dimension in whole.dimensions]
        self.kept = tuple(d for d in whole.dimensions if direction_of(d.coordinate) not in cells)
        self.shape = (whole.variants,) * whole.per_variant + tuple(d.size for d in self.kept)

    def __getitem__(self, key: tuple[Any, ...]) -> Any:
        parts = iter(key)
        variant = next(parts) if self.whole.per_variant else 0
        full = [self.cells[n](variant) if n in self.cells else next(parts) for n in self._names]
        return self.whole.of(variant, *full)


def section_of(array: Array, cells: Cells) -> Array:
    values = SectionValues(array, cells)
    return dataclasses.replace(array, dimensions=values.kept, values=values)


def place_text(axis: Axis, cell: int) -> str:
    return f"{axis.quantity.name} = {with_unit(axis.place(cell), axis.quantity.unit)}"


def cuts_of(stored: Stored, array: Array, variant: int) -> list[tuple[Axis, int]]:
    """Each axis that a section lacks, and the cell along it at which it lies."""
    if not isinstance(array.values, SectionValues):
        return []
    paths = space_of(array.values.whole)
    return [
        (Axis.along(stored.arrays[paths[name]], variant), cell_of(variant))
        for name, cell_of in array.values.cells.items()
    ]


def where(stored: Stored, array: Array, variant: int) -> str:
    """Gives " at z = 5 mm" for a section, and "" for any other array."""
    places = [place_text(*cut) for cut in cuts_of(stored, array, variant)]
    return f" at {', '.join(places)}" if places else ""


@dataclass(frozen=True, eq=False)
class Cut:
    """Where one axis is cut."""

    title: str
    coordinate: Array
    given: float | str | None  # None stands for the middle

    def cell(self, variant: int) -> int:
        axis = Axis.along(self.coordinate, variant)
        count = len(axis.span)
        if self.given is None or count == 0:
            return count // 2
        name, unit = axis.quantity
        place = number_in(self.given, unit, f"the slice's {name} is")
        low, high = axis.reach()
        share = (place - low) / (high - low)
        if count == 1 and not math.isclose(place, axis.place(0), rel_tol=1e-3):
            raise InputError(
                f"{self.title} stores only {place_text(axis, 0)}; leave {name} out of the slice"
            )
        if not -1e-9 <= share <= 1 + 1e-9:
            which = f" in variant {variant}" if self.coordinate.per_variant else ""
            raise InputError(
                f"{self.title} has no {name} = {with_unit(place, unit)}{which}; give a place from "
                f"{with_unit(low if abs(low) > 1e-9 * high else 0, unit)} to "
                f"{with_unit(high, unit)}"
            )
        # A place on a face belongs to the cell after it.
        return min(int(share * count + 1e-6), count - 1)


def sliced(stored: Stored, slices: Mapping[str, float | str | None]) -> Stored:
    """The result without the axes that the user cuts, or that have only one cell."""
    names = axes_of(stored)
    if len(names) < 2 and slices:
        raise InputError(f"{stored.title} holds no 2D or 3D field, so it takes no slice")
    for name in slices:
        if name not in names:
            raise InputError(f"{stored.title} has no axis {name!r}; slice {' or '.join(names)}")

    @cache
    def cut(path: str) -> Callable[[int], int]:
        return cache(Cut(stored.title, stored.arrays[path], slices.get(direction_of(path))).cell)

    sections: Any = {}
    for array in (stored.arrays[path] for path in stored.arrays if not path.startswith("/probes/")):
        space = space_of(array)
        free = [name for name, path in space.items() if stored.arrays[path].shape[-1] > 1]
        # At a single cell, a monitor still has its frequencies to show.
        if not (array.monitor and is_field(array)):
            if len(space) < 2:
                continue
            free = free or ["x"]
            if set(free) <= set(slices):
                raise InputError(
                    "this slice leaves a single cell; leave an axis out of it, or add a probe"
                )
        cells = {n: cut(path) for n, path in space.items() if n in slices or n not in free}
        sections[array.path] = section_of(array, cells)
    return overlaid(stored, sections)


def overlaid(stored: Stored, arrays: Any) -> Stored:
    """The result with more arrays, which hide any of the same path."""
    originals: Any = stored.arrays
    return dataclasses.replace(stored, arrays=ChainMap(arrays, originals))
