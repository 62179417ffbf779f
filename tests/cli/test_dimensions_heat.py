"""Heat in 2D and 3D, against exact answers and the same problem in 1D."""

import os

import numpy as np
import pytest
from grids import AXES, WALLS, Grid
from solving import error, solve

SOLID = {"conductivity": 1.5, "density": 2, "heat_capacity": 3}
ENDS = {
    "fixed": ({"type": "fixed", "value": 3}, {"type": "fixed", "value": "20 + sin(9*t)"}),
    "flux": ({"type": "flux", "value": "t < 0.21 ? 4 : t"}, {"type": "flux", "value": -2}),
    "film": (
        {"type": "convective", "h": 4, "ambient": "cos(5*t)"},
        {"type": "convective", "h": 0.5, "ambient": 7},
    ),
    "padding": ("padding", "insulated"),
}


def heat(grid, **keys):
    return {"equation": "heat", "grid": grid.keys, "material": SOLID, **keys}


@pytest.mark.parametrize("ends", ENDS)
@pytest.mark.parametrize("cells", [(7, 2), (1, 5), (2, 3, 11)])
def test_a_problem_along_one_axis_is_that_of_1d(lockstep, cells, ends):
    grid = Grid(*cells)
    axis = int(np.argmax(cells))
    name = AXES[axis]

    def problem(name):
        return {
            "equation": "heat",
            "time": {"steps": 150, "dt": 0.004},
            "material": SOLID | {"density": 2.5, "heating": 0.7},
            "initial": {"u": f"20 + {name}"},
        }

    places = {"first": 0, "inner": 0.37, "last": 1}
    fields = {"u": "u", "flux": f"flux_{name}"}
    probes = [(f"{f} {p}", f, [share] * 3) for f in fields for p, share in places.items()]
    line = problem("x") | {
        "grid": {key: values[axis] for key, values in grid.keys.items()},
        "boundary": dict(zip(WALLS[0], ENDS[ends], strict=True)),
        "probes": [{"name": n, "field": f, "x": grid.at(*s)[axis]} for n, f, s in probes],
    }
    others = {AXES[a]: ["periodic", "insulated"][a % 2] for a in grid.axes}
    space = problem(name) | {
        "grid": grid.keys,
        "boundary": others | dict(zip(WALLS[axis], ENDS[ends], strict=True)),
        "probes": [{"name": n, "field": fields[f], "at": grid.at(*s)} for n, f, s in probes],
    }
    expected, found = solve(lockstep, line, warned=None), solve(lockstep, space, warned=None)
    assert error(np.moveaxis(found["u"][-1], axis, -1), expected["u"][-1]) < 1e-11
    for probe, *_ in probes:
        assert error(found[f"probes/{probe}"], expected[f"probes/{probe}"]) < 1e-10, probe


def test_a_mode_decays_at_the_scheme_s_own_rate(lockstep):
    grid = Grid(7, 5, 6)
    k = np.pi / grid.length * [1, 2, 4]
    shifted = [f"{k[a]}*({AXES[a]} - {grid.origin[a]})" for a in grid.axes]
    config = heat(
        grid,
        time={"steps": 20, "dt": 0.01},
        initial={"u": "5 + sin({})*cos({})*sin({} + 1)".format(*shifted)},
        boundary={"x": {"type": "fixed", "value": 5}, "y": "insulated", "z": "periodic"},
    )
    x, y, z = (k[a] * (grid.centres()[a] - grid.origin[a]) for a in grid.axes)
    rate = 1.5 / 6 * np.sum((2 * np.sin(k * grid.spacing / 2) / grid.spacing) ** 2)
    exact = 5 + np.sin(x) * np.cos(y) * np.sin(z + 1) * (1 - 0.01 * rate) ** 20
    assert error(solve(lockstep, config)["u"][-1], exact) < 1e-13


# The layers end inside cells of Grid(8, ...), which is 2 long.
LAYERS = [
    SOLID | {"thickness": 0.6, "conductivity": 2},
    SOLID | {"thickness": 0.83, "conductivity": 0.4, "density": 1},
    SOLID | {"thickness": 0.57, "conductivity": 5},
]


@pytest.mark.parametrize("cells", [(8, 3), (8, 2, 3)])
def test_layers_conduct_in_series_and_in_parallel(lockstep, cells):
    grid = Grid(*cells)
    hot, cold = ({"type": "fixed", "value": value} for value in (9, 2))
    steady = {"end": 1e4, "until": {"steady": 1e-11}}
    film = {"type": "convective", "h": 3, "ambient": 2}
    config = heat(
        grid,
        time=steady,
        layers=[LAYERS[0] | {"contact_resistance": 0.3}, *LAYERS[1:]],
        boundary={"all": "periodic", "left": hot, "right": film},
        probes=[
            {"name": "power", "field": "flux_x", **grid.box((0.4, 0, 0), (0.4, 1, 1))},
            {"name": "surface", **grid.box((1, 0.1, 0), (1, 0.6, 1))},
        ],
    )
    result = solve(lockstep, config)
    area = np.prod(grid.length[1:])
    flux = 7 / (0.6 / 2 + 0.3 + 0.83 / 0.4 + 0.57 / 5 + 1 / 3)
    assert result["probes/power"][-1] == pytest.approx(flux * area, rel=1e-9)
    assert result["probes/surface"][-1] == pytest.approx((2 + flux / 3) * area / 2, rel=1e-9)
    assert "steady to" in result.notes

    config = heat(
        grid,
        time=steady,
        layers=LAYERS,
        boundary={"all": "insulated", "bottom": hot, "top": cold},
        probes=[{"name": "power", "field": "flux_y", **grid.box((0, 1, 0), (1, 1, 1))}],
    )
    power = 7 / grid.length[1] * (0.6 * 2 + 0.83 * 0.4 + 0.57 * 5) * np.prod(grid.length[2:])
    assert solve(lockstep, config)["probes/power"][-1] == pytest.approx(power, rel=1e-9)


@pytest.mark.parametrize("ends", ["periodic", "padding"])
def test_contacts_in_cells_on_faces_and_at_the_ends_are_those_of_1d(lockstep, ends):
    layers = [
        {"thickness": 0, "contact_resistance": 0.2},
        SOLID | {"thickness": 0.625, "contact_resistance": 0.4},
        SOLID | {"thickness": 0.375, "conductivity": "3 + x", "contact_resistance": 0.1},
        SOLID | {"thickness": 1, "contact_resistance": 0.7},
    ]
    config = {
        "equation": "heat",
        "time": {"steps": 200, "dt": 0.005},
        "layers": layers,
        "initial": {"u": "5 + floor(4*x)"},
    }
    line = solve(lockstep, config | {"grid": {"cells": 8}, "boundary": ends})
    config |= {"grid": {"cells": [8, 2], "length": 2}, "boundary": {"x": ends, "y": "insulated"}}
    assert error(solve(lockstep, config)["u"][-1], line["u"][-1][:, None]) < 1e-11


def test_until_steady_knows_of_a_mass_behind_an_insulator(lockstep):
    grid = Grid(8, 2)
    layers = [
        {"thickness": 1, "conductivity": 100, "density": 100, "heat_capacity": 1},
        {"thickness": 1, "conductivity": 1, "density": 1, "heat_capacity": 1},
    ]
    walls = {"all": "insulated", "right": {"type": "fixed", "value": 1}}
    config = heat(grid, time={"end": 1e4, "until": {"steady": 1e-3}}, layers=layers, boundary=walls)
    assert 1e-5 < error(solve(lockstep, config)["u"][-1], 1) < 2e-3


@pytest.mark.parametrize("walls", ["insulated", "periodic"])
@pytest.mark.parametrize("extended", range(4), ids=["point", "line", "plane", "box"])
def test_a_source_puts_in_its_heat(lockstep, extended, walls):
    grid = Grid(8, 5, 3)
    first = np.array([0.13, 0.02, 1])
    last = first.copy()
    first[:extended], last[:extended] = [0.13, 0, 0.3][:extended], [0.9, 0.55, 1][:extended]
    place = grid.box(first, last) if extended else {"at": grid.at(*first)}
    config = heat(
        grid,
        time={"end": 0.5},
        layers=LAYERS,
        boundary=walls,
        sources=[{**place, "value": 6}],
    )
    result = solve(lockstep, config)
    measure = np.prod(((last - first) * grid.length)[:extended])
    assert result["totals/heat"][-1] == pytest.approx(6 * 0.5 * measure, rel=1e-12)


def test_integrals_over_planes_cross_a_periodic_seam(lockstep):
    grid = Grid(5, 250, 251)  # Planes this large are recorded four at a time.
    config = heat(
        grid,
        time={"steps": 0},
        initial={"u": {"random": {"seed": 4}}},
        boundary="periodic",
        probes=[
            {"name": "first", **grid.box((0, 0, 0), (0, 1, 1))},
            {"name": "last", **grid.box((1, 0, 0), (1, 1, 1))},
            {"name": "line", **grid.box((0, 1, 0), (1, 1, 0))},
            {"name": "box", **grid.box((0.1, 0, 0), (1, 0.5, 1))},
        ],
    )
    result = solve(lockstep, config)
    u = result["u"][0]
    dx, dy, dz = grid.spacing
    plane = u[[0, -1]].sum() / 2 * dy * dz
    line = u[:, [0, -1]][:, :, [0, -1]].sum() / 4 * dx
    box = (u[:, :125].sum() - u[0, :125].sum() / 2) * dx * dy * dz
    found = [result[f"probes/{name}"][0] for name in ("first", "last", "line", "box")]
    assert found == pytest.approx([plane, plane, line, box], rel=1e-11)


@pytest.mark.parametrize("precision", ["f64", "f32"])
def test_random_materials_are_stable_at_the_limit(lockstep, precision):
    grid = Grid(7, 6, 5)
    random = np.random.default_rng(1)
    for name in SOLID:
        np.save(lockstep.folder / f"{name}.npy", 10 ** random.uniform(-0.5, 0.5, grid.cells))
    config = heat(
        grid,
        precision=precision,
        time={"steps": 3000, "cfl": 1},
        material={name: {"file": f"{name}.npy"} for name in SOLID},
        initial={"u": {"random": {"seed": 1}}},
        boundary={"all": "insulated", "y": "periodic"},
    )
    result = solve(lockstep, config, warned=None)
    before, after = result["totals/heat"]
    assert after == pytest.approx(before, rel=1e-12 if precision == "f64" else 1e-4)
    assert np.ptp(result["u"][-1]) < 0.1


def test_f32_says_when_a_step_is_too_small_for_it(lockstep):
    grid = Grid(6, 5)
    config = heat(
        grid,
        precision="f32",
        time={"steps": 100},
        initial={"u": 300},
        boundary="insulated",
        sources=[{**grid.box(), "value": 1e-3}],
    )
    assert "too small an increment for f32" in solve(lockstep, config, warned=True).warnings
    solve(lockstep, config, "sources.0.value=100")


@pytest.mark.parametrize("cells", [[7, 6], [5, 4, 6]])
def test_f32_names_the_largest_change_of_a_step(lockstep, cells):
    """It is at the peak along the last axis, where the curvature is 2 / 1024."""
    last = "xyz"[len(cells) - 1]
    config = {
        "equation": "heat",
        "precision": "f32",
        "grid": {"cells": cells, "spacing": 1},
        "time": {"steps": 2, "dt": 0.001},
        "material": {"diffusivity": 1},
        "initial": {"u": f"256 + (2 < {last} && {last} < 3 ? 1/1024 : 0)"},
        "boundary": "insulated",
    }
    assert "changes u by at most 2e-06," in solve(lockstep, config, warned=True).warnings


@pytest.mark.skipif(
    not os.environ.get("LOCKSTEP_LARGE"), reason="takes 9 to 17 GiB; set LOCKSTEP_LARGE=1"
)
def test_the_far_corner_of_over_2_to_the_31_cells(lockstep):
    """Each step passes an eighth of every difference on, so f32 holds the answer exactly."""
    cells = np.array([2049, 1024, 1024])
    places = {"corner": 0.5, "x": [1.5, 0.5, 0.5], "z": [0.5, 0.5, 1.5], "yz": [0.5, 1.5, 1.5]}
    config = {
        "equation": "heat",
        "precision": "f32",
        "grid": {"cells": cells.tolist(), "spacing": 1},
        "time": {"steps": 3, "dt": 0.125},
        "material": {"diffusivity": 1},
        "boundary": "insulated",
        "sources": [{"at": (cells - 0.5).tolist(), "value": "t < 0.125 ? 512 : 0"}],
        "probes": [{"name": name, "at": (cells - at).tolist()} for name, at in places.items()],
        "output": {"fields": False},
    }
    result = solve(lockstep, config, warned=None)
    assert [result[f"probes/{name}"][-1] for name in places] == [28, 9, 9, 2]
