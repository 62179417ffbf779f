"""Short ways to write configs with shapes and monitors, in units where waves have a speed of 1."""

import numpy as np
from solving import solve


def light(cells, spacing=1, polarization=None, **keys):
    choice = {"polarization": polarization} if polarization else {}
    grid = {"cells": cells, "spacing": spacing}
    return {
        "equation": "maxwell",
        "units": "natural",
        "grid": grid,
        "material": {"epsilon": 1},
        **choice,
        **keys,
    }


def sound(cells, spacing=1, **keys):
    grid = {"cells": cells, "spacing": spacing}
    return {"equation": "wave", "grid": grid, "material": {"speed": 1, "density": 1}, **keys}


def span(first, last, **keys):
    return {"from": first, "to": last, **keys}


def box(first, last, **keys):
    return {"box": span(first, last), **keys}


def ball(center, radius, **keys):
    return {"sphere": {"center": center, "radius": radius}, **keys}


def polygon(points, **keys):
    return {"polygon": {"points": np.array(points).tolist()}, **keys}


def absorbing(cells):
    return {"type": "absorbing", "cells": cells}


def ricker(frequency):
    return {"ricker": {"frequency": frequency}}


def run(lockstep, config, *assignments, warned=False):
    """On one thread, as these grids are too small for more."""
    return solve(lockstep, config, "run.threads=1", *assignments, warned=warned, backend="cpu")


def amplitude(result, monitor, field):
    return result[f"monitors/{monitor}/{field}_re"] + 1j * result[f"monitors/{monitor}/{field}_im"]
