"""Gives stored arrays to xarray, with their coordinates, and without reading their values."""

from __future__ import annotations

from typing import Any

import numpy as np
import xarray
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

from .stored import Array, ComplexValues, Stored

# A second coordinate, in the same group, for an axis whose own is the key.
COMPANIONS = {"t": "step", "frequency": "wavelength", "wavelength": "frequency"}


class LazyValues(BackendArray):
    def __init__(self, array: Array) -> None:
        self.array = array
        self.shape = array.shape
        self.dtype = array.values.dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        # After pickling the values are NumPy's, for which a list of indices may reorder the axes.
        pickled = isinstance(self.array.values, np.ndarray)
        support = indexing.IndexingSupport["BASIC" if pickled else "OUTER_1VECTOR"]
        return indexing.explicit_indexing_adapter(key, self.shape, support, self.array.read)

    def __deepcopy__(self, memo: object) -> LazyValues:
        return self


class Prepared(BackendEntrypoint):
    """What goes through open_dataset is kept once it is read, and copied before it is written."""

    def open_dataset(self, filename_or_obj: Any, **options: Any) -> xarray.Dataset:
        return filename_or_obj()  # type: ignore[no-any-return]


def attributes_of(array: Array) -> dict[str, str]:
    return {"units": array.unit} if array.unit else {}


class Labeller:
    """Makes the DataArrays of one result, and reads each of its coordinates only once."""

    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        self._parameters = stored.paths("/sweep")
        self._variables: dict[str, xarray.Variable] = {}

    def data_array(self, array: Array) -> xarray.DataArray:
        source = array.values.real if isinstance(array.values, ComplexValues) else array
        in_memory = isinstance(source.values, np.ndarray)
        values = array.read() if in_memory else indexing.LazilyIndexedArray(LazyValues(array))
        variable = xarray.Variable(self._stored.axis_names(array), values, attributes_of(array))
        # Under its path, the array cannot take the name of one of its coordinates.
        dataset = xarray.Dataset({array.path: variable}, self._coordinates(array))
        if not in_memory:
            prepared: Any = dataset.copy
            dataset = xarray.open_dataset(prepared, engine=Prepared)
        labelled = dataset[array.path]
        labelled.name = array.label
        return labelled

    def _coordinates(self, array: Array) -> dict[str, Any]:
        coordinates: dict[str, Any] = {}
        for axis in range(len(array.dimensions)):
            if (own := self._stored.coordinate(array, axis)) is not None:
                coordinates[own.label] = self._variable(own)
                companion = self._companion(own)
                if companion is not None and (array.per_variant or not companion.per_variant):
                    coordinates[companion.label] = self._variable(companion)
        if array.per_variant:
            coordinates["variant"] = np.arange(array.variants)
            for parameter in map(self._stored.arrays.__getitem__, self._parameters):
                taken = parameter.label in (*coordinates, *self._stored.axis_names(array))
                coordinates["sweep_" * taken + parameter.label] = self._variable(parameter)
        return coordinates

    def _companion(self, coordinate: Array) -> Array | None:
        # A probe may be called "step".
        if coordinate.group == "/probes" or coordinate.label not in COMPANIONS:
            return None
        return self._stored.arrays.get(f"{coordinate.group}/{COMPANIONS[coordinate.label]}")

    def _variable(self, array: Array) -> xarray.Variable:
        if array.path not in self._variables:
            axes = self._stored.axis_names(array)
            self._variables[array.path] = xarray.Variable(axes, array.read(), attributes_of(array))
        return self._variables[array.path]
