"""For `lockstep check --plot`: each fit of a refractive index against its data."""

from __future__ import annotations

from typing import Any

import numpy as np

from .panels import Chart, Curve, Line, Panel, Quantity


def fit_panels(fits: list[dict[str, Any]]) -> list[Panel]:
    """Each fit has a `title`, and rows of a wavelength, n and k as its `data` and its `curve`."""
    panels: list[Panel] = []
    for fit in fits:
        for column, name in enumerate("nk", start=1):
            curves = [
                Curve(label, Line(*np.array(fit[key], float)[:, [0, column]].T))
                for label, key in (("data", "data"), ("fit", "curve"))
            ]
            title = fit["title"] if name == "n" else ""
            panels.append(Chart(title, Quantity("wavelength", fit["unit"]), Quantity(name), curves))
    return panels
