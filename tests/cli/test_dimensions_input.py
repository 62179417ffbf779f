"""Arrays in 2D and 3D are read in their own order, and bad input is refused with its cause."""

import h5py
import numpy as np
import pytest
from solving import refusal, solve

GRID = {"grid": {"cells": [4, 3], "spacing": 1}, "time": {"steps": 2}}
HEAT = {"equation": "heat", **GRID, "material": {"diffusivity": 1}, "boundary": "insulated"}
WAVE = {"equation": "wave", **GRID, "material": {"speed": 1}, "boundary": "rigid"}
LIGHT = {"equation": "maxwell", **GRID, "material": {"epsilon": 1}, "boundary": "pec"}
CUSTOM = {"equation": "custom", **GRID, "update": {"u": "u"}, "boundary": "periodic"}


@pytest.mark.parametrize(
    "source",
    [
        "{file: c.npy}",
        "{file: f.npy}",
        "{file: a.h5, dataset: one}",
        "{file: a.h5, dataset: frames}",
    ],
)
def test_an_array_is_the_formula_that_made_it(lockstep, source):
    x, y, z = np.indices((4, 3, 5)) + 0.5
    values = 1 + np.floor(x) + 4 * y + 16 * z
    np.save(lockstep.folder / "c.npy", values)
    np.save(lockstep.folder / "f.npy", np.asfortranarray(values, np.float32))
    with h5py.File(lockstep.folder / "a.h5", "w") as file:
        file["one"], file["frames"] = values, [0 * values, values]
    config = HEAT | {"sources": [{"from": [0, 0, 0], "to": [4, 3, 5], "value": 1}]}
    keys = ["initial.u", "material.diffusivity", "sources.0.profile"]
    found, expected = (
        solve(lockstep, config, "grid.cells=[4, 3, 5]", *(f"{key}={value}" for key in keys))["u"]
        for value in (source, "1 + floor(x) + 4*y + 16*z")
    )
    assert np.array_equal(found[0], values) and np.array_equal(found, expected)


@pytest.mark.parametrize(
    ("config", "assignment", "cause"),
    [
        (HEAT, "grid.spacing=[1, 1, 1]", "has 3 items, but the grid has 2 axes"),
        (HEAT, "grid.cells=[4, 3, 2, 1]", "has 4 items, but the grid has 3 axes at most"),
        (HEAT, "grid={cells: [4, 3]}", "`spacing` for every axis"),
        (HEAT, "grid.cells=[1e5, 1e5, 1e4]", "1e+14 cells, and the limit is"),
        (HEAT, "boundary={x: insulated}", "the wall 'bottom' is missing"),
        (HEAT, "boundary={all: periodic, top: padding}", "only one of 'bottom' and 'top'"),
        (HEAT, "boundary={all: padding, z: periodic}", "no such axis on this grid"),
        (HEAT, "initial.u={file: turned.npy}", "has 3 x 4 values, but u has 4 x 3"),
        (HEAT, "initial.u={file: z.csv}", "cannot be a CSV"),
        (HEAT, "initial.u=z", "it has only x and y"),
        (HEAT, "material.diffusivity={file: turned.npy}", "3 x 4 values, but the grid has 4 x 3"),
        (HEAT, "material.diffusivity={file: z.csv}", "a table runs along x"),
        (HEAT, "material.diffusivity=1 - y", "is -0.5 at x = 0.25, y = 1.5"),
        (HEAT, "parameters.y=1", "is a coordinate of the grid"),
        (HEAT, "probes=[{name: a, at: [1, 7]}]", "7 lies outside the grid, which spans 0 to 3"),
        (HEAT, "probes=[{name: a, x: 1}]", "as a list, under 'at'"),
        (HEAT, "sources=[{from: [1, 2], to: [2, 1], value: 1}]", "y = 1 lies before `from`"),
        (HEAT, "output.fields=[]", "give at least 1"),
        (HEAT, "output.fields=[flux_x]", "record it with a probe"),
        (HEAT, "output.slice.y=9", "9 lies outside the grid"),
        (WAVE, "initial.vx={file: turned.npy}", "vx has 5 x 3, with those on the walls"),
        (WAVE, "sources=[{at: [1, 1], value: 1, direction: left}]", "no one-way sources but in 1D"),
        (LIGHT, "initial.Hz=1", "or change `polarization`"),
        (LIGHT, "layers=[{from: 1, to: 2, initial: {Hz: 1}}]", "or change `polarization`"),
        (LIGHT | {"polarization": "Hz"}, "grid.cells=[2, 2, 2]", "use Ez or Ey"),
        (CUSTOM, "update.u=u[1]", "too few offsets"),
        (CUSTOM, "update.u=d_dz(u)", "needs an axis that the grid lacks"),
        (GRID, "equation=schrodinger", "this grid has one axis"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused(lockstep, config, assignment, cause):
    np.save(lockstep.folder / "turned.npy", np.ones((3, 4)))
    (lockstep.folder / "z.csv").write_text("z (m),value\n0,1\n4,2\n")
    assert cause in refusal(lockstep, config, assignment)


def test_a_grid_that_fits_nowhere_is_refused_before_its_materials_are_sampled(lockstep):
    config = HEAT | {
        "grid": {"cells": [10**6] * 2, "spacing": 1},
        "material": {"diffusivity": "-y"},
    }
    assert "not enough memory" in lockstep.error("run", lockstep.config(config), status=3)
