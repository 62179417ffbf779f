"""Lockstep's pictures. Importing this package imports neither NumPy nor matplotlib.

`runs`, `planes`, `sweeps` and `reports` read a result into the plain data of `panels`, in as many
points as a picture can hold; `check` does so for a config. `drawing` puts those on a matplotlib
figure, and `saving` writes it.
"""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..errors import RunError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..stored import Stored
    from .choice import Choice


def draw(stored: Stored, choice: Choice) -> Figure:
    """The picture of a result, on a figure that pyplot does not know of."""
    if find_spec("matplotlib") is None:
        raise RunError("plots need matplotlib; install it with `pip install matplotlib`")
    from .contents import still_of
    from .drawing import figure_of

    return figure_of(still_of(stored, choice))
