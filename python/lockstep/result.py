"""A result as a mapping of labelled arrays."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from .observer import Observer
from .stored import Stored, read_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from xarray import DataArray

    from .labelled import Labeller
    from .plot.choice import Ends, Ranges, Slices


class Result(Mapping[str, "DataArray"]):
    """The datasets of a run or a report, by name.

    `result["u"]`, `result["spectrum/R"]` and `result["probes/surface"]` are each an
    `xarray.DataArray`, with coordinates and `units`. A probe also goes by its name alone, and
    `result["monitors/near/Ez"]` is the complex array of `Ez_re` and `Ez_im`. From a file, values
    are read only when they are used, so `result["u"].isel(t=-1)` reads one frame. A pickle holds
    all the values.
    """

    # A Mapping would read every dataset to compare two results, and then fail on the arrays.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(self, stored: Stored, summary: dict[str, Any] | None = None) -> None:
        self.summary = summary or {}  # after `run`, what `lockstep run --json` prints
        self._stored = stored
        self._labeller: Labeller | None = None

    @property
    def attrs(self) -> dict[str, Any]:
        """What ran and how it ended: `checksum`, `steps`, `dt`, `status`, `backend` and more."""
        return self._stored.attrs

    @property
    def config(self) -> str:
        """The resolved config, as YAML."""
        return self._stored.config

    def __getitem__(self, name: str) -> DataArray:
        array = self._stored.require(name)
        if self._labeller is None:
            from .labelled import Labeller

            self._labeller = Labeller(self._stored)
        return self._labeller.data_array(array)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._stored.find(name) is not None

    def __iter__(self) -> Iterator[str]:
        return (path[1:] for path in self._stored.arrays)

    def __len__(self) -> int:
        return len(self._stored.arrays)

    def __repr__(self) -> str:
        facts = ("equation", "precision", "backend", "status", "steps", "checksum")
        known = ", ".join(f"{fact}={self.attrs[fact]}" for fact in facts if self.attrs.get(fact))
        lines = [f"<lockstep.Result {self._stored.title}: {known}>"]
        names = list(self._stored.some_names())
        width = max(map(len, names), default=0)
        for name in names:
            lines.append(f"  {name:{width}}  {self._summary(name)}".rstrip())
        return "\n".join(lines)

    def _summary(self, name: str) -> str:
        array = None if self._stored.closed else self._stored.find(name)
        if array is None:
            return ""
        axes = zip(self._stored.axis_names(array), array.shape, strict=True)
        shape = ", ".join(f"{axis}: {size}" for axis, size in axes)
        return f"({shape})  {'' if array.unit == '1' else array.unit}"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    def plot(
        self,
        dataset: str | Sequence[str] | None = None,
        *,
        frame: int | Sequence[int] | None = None,
        variant: int | None = None,
        slice: Slices | None = None,
        range: Ranges | None = None,
        limits: Ends | None = None,
        log: bool = False,
    ) -> Figure:
        """Draws the picture of `lockstep plot`, and returns it as a matplotlib figure.

        A notebook shows the figure. In a script, call its `savefig` or `show`.

        Args:
            dataset: What to draw, or a list: a dataset, a probe, a monitor, or a group.
            frame: The frame to draw of a field, or a list. -1 is the last. A field monitor's
                frames are its frequencies.
            variant: Draws that variant of a sweep, as a single run.
            slice: The plane or line to draw of a 2D or 3D field, as in {"z": 0.5} or "z=5mm".
            range: The ends of the first horizontal axis, as in (0, 0.2) or ("400 nm", None). For
                a 2D or 3D field, also a list of such ends, one for each axis.
            limits: The least and the greatest value that the first panel shows, likewise.
            log: Shows the values' magnitudes on a logarithmic scale.
        """
        from .plot import draw
        from .plot.choice import Choice

        return draw(self._stored, Choice.of(dataset, frame, variant, range, limits, log, slice))

    def close(self) -> None:
        """Closes the file, if there is one. Arrays that were loaded stay usable."""
        self._stored.close()

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open(path: str | os.PathLike[str]) -> Result:
    """Opens any file that Lockstep wrote, lazily. Of a partial file it shows the whole frames.

    Raises:
        InputError: The file is missing, damaged, not Lockstep's, or of a newer format.
    """
    file = os.fsdecode(path)
    with Observer() as observer:
        _core.check_file(file, observer)
    return Result(read_file(file))
