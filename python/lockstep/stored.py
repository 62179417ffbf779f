"""What a result holds, described alike whether it lies in memory or in a file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from .errors import InputError

if TYPE_CHECKING:
    from .hdf5 import OpenFile

MOST_LISTED = 30


class UnknownDataset(KeyError, InputError):
    """A result has no dataset of that name."""

    # A KeyError would put the whole message in quotes.
    __str__ = InputError.__str__


@dataclass(frozen=True)
class Dimension:
    """An axis of an array, as in model/results.hpp."""

    coordinate: str  # the path of the array that is its coordinate, or ""
    size: int
    growth: str  # "", "frames" or "samples"


@dataclass(frozen=True)
class Array:
    """One dataset. In a partial file, `values` has more rows than `dimensions` admits."""

    path: str  # "/u", "/probes/a%2Fb"
    unit: str
    name: str  # a probe's name as the user gave it, or ""
    per_variant: bool  # whether a variant axis leads `values`; it is not in `dimensions`
    dimensions: tuple[Dimension, ...]
    values: Any  # a NumPy array or an h5py dataset

    @property
    def group(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def label(self) -> str:
        return self.name or unescaped(self.path.rpartition("/")[2])

    @property
    def monitor(self) -> str:
        """The name of the monitor that it belongs to, or ""."""
        parent, _, leaf = self.group.rpartition("/")
        return unescaped(leaf) if parent == "/monitors" else ""

    @property
    def variants(self) -> int:
        return int(self.values.shape[0]) if self.per_variant else 1

    @property
    def shape(self) -> tuple[int, ...]:
        sizes = tuple(dimension.size for dimension in self.dimensions)
        return (self.variants, *sizes) if self.per_variant else sizes

    @property
    def growth(self) -> str:
        return self.dimensions[0].growth if self.dimensions else ""

    @property
    def is_coordinate(self) -> bool:
        return bool(self.dimensions) and self.dimensions[0].coordinate == self.path

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind in "OSU"

    def read(self, key: tuple[Any, ...] = ()) -> Any:
        """Gives `values[key]` within `shape`. Slices and lists of indices must run forwards."""
        shape = self.shape
        within = tuple(map(_within, key + (slice(None),) * (len(shape) - len(key)), shape))
        if hasattr(self.values, "id") and not self.values.id.valid:
            raise InputError(f"cannot read {self.path}: its file was closed; open it again")
        try:
            return self.values[within]
        except OSError as error:
            raise InputError(f"cannot read {self.path}: its file is damaged ({error})") from None

    def of(self, variant: int, *key: int | slice) -> Any:
        """Reads from one variant's share, which is the whole array if all variants share it."""
        return self.read((variant, *key) if self.per_variant else key)

    def __reduce__(self) -> tuple[Any, ...]:
        """An open file cannot be pickled, so its values go in its place."""
        labels = self.path, self.unit, self.name, self.per_variant, self.dimensions
        return Array, (*labels, self.read())


class ComplexValues:
    """Stands for a complex NumPy array, and reads its two parts when it is indexed."""

    def __init__(self, real: Array, imaginary: Array) -> None:
        self.real = real
        self.imaginary = imaginary
        self.shape = real.shape
        self.dtype = np.result_type(real.values.dtype, np.complex64)

    def __getitem__(self, key: tuple[Any, ...]) -> Any:
        values = self.real.read(key).astype(self.dtype)
        return values + self.dtype.type(1j) * self.imaginary.read(key)


@dataclass
class Stored:
    """A result or a report. `arrays` goes by path, and leaves out /config and /state."""

    title: str
    attrs: dict[str, Any]
    arrays: Mapping[str, Array]
    config: str
    file: OpenFile | None = field(default=None, repr=False, compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Stored, (self.title, self.attrs, dict(self.arrays), self.config)

    def close(self) -> None:
        if self.file is not None:
            self.file.close()

    @property
    def closed(self) -> bool:
        return self.file is not None and not self.file.root

    def paths(self, group: str) -> list[str]:
        """The paths below a group such as "/probes", found without opening the arrays."""
        return [path for path in self.arrays if path.startswith(group + "/")]

    def find(self, name: str) -> Array | None:
        """Takes a path, with or without its first "/", or a probe's name as the user gave it.

        A monitor's component, such as "monitors/near/Ez", is made of its `_re` and its `_im`.
        """
        path = name if name.startswith("/") else "/" + name
        group, _, leaf = path[1:].partition("/")
        monitor, _, last = leaf.rpartition("/")
        inner = f"{escaped(monitor)}/{last}" if group == "monitors" else escaped(leaf)
        for candidate in (path, f"/{group}/{inner}", f"/probes/{escaped(name)}"):
            if candidate in self.arrays:
                return self.arrays[candidate]
            parts = [f"{candidate}_{part}" for part in ("re", "im")]
            if candidate.startswith("/monitors/") and all(part in self.arrays for part in parts):
                real, imaginary = (self.arrays[part] for part in parts)
                return replace(real, path=candidate, values=ComplexValues(real, imaginary))
        return None

    def require(self, name: str) -> Array:
        array = self.find(name) if isinstance(name, str) else None
        if array is None:
            listed = ", ".join(self.some_names()) or "none"
            raise UnknownDataset(f"{self.title} has no dataset {name!r}; it has {listed}")
        return array

    def some_names(self) -> Iterator[str]:
        """Probes come last, since there may be enough of them to crowd out the rest."""
        paths = sorted(self.arrays, key=lambda path: path.startswith("/probes/"))
        yield from (path[1:] for path in islice(paths, MOST_LISTED))
        if len(paths) > MOST_LISTED:
            yield f"and {len(paths) - MOST_LISTED} more"

    def coordinate(self, array: Array, axis: int) -> Array | None:
        """The coordinate of `array.dimensions[axis]`, if the result has one that fits."""
        dimension = array.dimensions[axis]
        found = self.arrays.get(dimension.coordinate)
        if found is None or [own.size for own in found.dimensions] != [dimension.size]:
            return None
        return found if not found.per_variant or found.variants == array.variants else None

    def axis_names(self, array: Array) -> tuple[str, ...]:
        """As in the file, an axis has its coordinate's name if all variants share that."""
        names = ["variant"] if array.per_variant else []
        for axis in range(len(array.dimensions)):
            coordinate = self.coordinate(array, axis)
            if coordinate is None:
                names.append(f"index_{axis}")
            else:
                names.append(coordinate.label + "_index" * coordinate.per_variant)
        return tuple(names)


def _within(part: Any, size: int) -> Any:
    """Counts from the end of the first `size` items, where h5py would count from that of all."""
    if isinstance(part, slice):
        start, stop, step = part.indices(size)
        return slice(start, max(start, stop), step)
    return range(size)[part] if isinstance(part, int) else part


def escaped(name: str) -> str:
    """A probe's or a parameter's name as it stands in a path."""
    return "%2E" if name == "." else name.replace("%", "%25").replace("/", "%2F")


def unescaped(leaf: str) -> str:
    return "." if leaf == "%2E" else leaf.replace("%2F", "/").replace("%25", "%")


def read_file(path: str | os.PathLike[str]) -> Stored:
    """Opens a file that Lockstep wrote. Its values are read only when they are asked for."""
    from .hdf5 import open_stored

    return open_stored(os.fspath(path))
