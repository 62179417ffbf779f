"""Sound and light in 2D and 3D, against exact answers and the same problem in 1D."""

import itertools
import re

import numpy as np
import pytest
from grids import AXES, LIGHT, WALLS, Grid, lies_on_faces
from solving import error, solve, warnings_of


def light(grid, polarization=None, **keys):
    choice = {"polarization": polarization} if polarization else {}
    return {"equation": "maxwell", "units": "natural", "grid": grid.keys, **choice, **keys}


def sound(grid, **keys):
    return {"equation": "wave", "grid": grid.keys, **keys}


def mode(grid, k, kinds):
    """A product of a sine or a cosine along each axis, as a formula and at the centres."""
    formula = "*".join(f"{kinds[a]}({k[a]}*({AXES[a]} - {grid.origin[a]}))" for a in grid.axes)
    factors = [
        getattr(np, kinds[a])(k[a] * (grid.centres()[a] - grid.origin[a])) for a in grid.axes
    ]
    return formula, np.prod(factors, axis=0)


def frequency_on(grid, k, speed, dt):
    """By the scheme's dispersion relation."""
    return (
        2 / dt * np.arcsin(speed * dt * np.linalg.norm(np.sin(k * grid.spacing / 2) / grid.spacing))
    )


@pytest.mark.parametrize("cells", [(13, 7), (5, 7, 6), (1, 5, 2)])
def test_a_mode_of_sound_between_mixed_walls(lockstep, cells):
    grid = Grid(*cells)
    k = np.pi / grid.length * [0.5, 2, 1][: len(cells)]
    formula, shape = mode(grid, k, ["cos", "sin", "sin"])
    config = sound(
        grid,
        time={"steps": 200, "dt": 0.04},
        material={"speed": 2, "density": 3},
        initial={"p": formula},
        boundary={"all": "free", "left": "rigid", "y": "periodic"},
    )
    result = solve(lockstep, config, warned=None)
    assert error(result["p"][-1], shape * np.cos(8 * frequency_on(grid, k, 2, 0.04))) < 1e-12
    damped = solve(lockstep, config, "material.damping=0.1", warned=None)
    assert error(damped["p"][-1], result["p"][-1] * np.exp(-0.8)) < 2e-4


@pytest.mark.parametrize(
    ("cells", "polarization", "field", "walls"),
    [
        ((13, 7), "Ez", "Ez", "pec"),
        ((13, 7), "Ez", "Ez", "pmc"),
        ((13, 7), "Hz", "Ex", "pec"),
        ((13, 7), "Hz", "Ex", "pmc"),
        ((5, 7, 6), None, "Ex", "pec"),
        ((5, 7, 6), None, "Ex", "pmc"),
    ],
)
def test_a_mode_of_light(lockstep, cells, polarization, field, walls):
    grid = Grid(*cells)
    k = np.pi / grid.length * [2, 1, 3][: len(cells)]
    stepped = np.sin(k * grid.spacing / 2) / grid.spacing
    sizes = {"Ez": 1} if field == "Ez" else {"Ex": stepped[1], "Ey": -stepped[0]}
    modes = {
        name: mode(
            grid,
            k,
            ["sin" if lies_on_faces(name, a) == (walls == "pec") else "cos" for a in grid.axes],
        )
        for name in sizes
    }
    config = light(
        grid,
        polarization,
        time={"steps": 200, "dt": 0.1},
        material={"epsilon": 2, "mu": 1.5},
        initial={name: f"{size}*{modes[name][0]}" for name, size in sizes.items()},
        boundary=walls,
    )
    # Frames hold the mean of the nodes round each centre.
    mean = np.prod([np.cos(k * grid.spacing / 2)[a] for a in grid.axes if lies_on_faces(field, a)])
    exact = sizes[field] * mean * modes[field][1] * np.cos(20 * frequency_on(grid, k, 3**-0.5, 0.1))
    assert error(solve(lockstep, config, warned=None)[field][-1], exact) < 1e-12


def test_layers_of_sound_are_those_of_1d(lockstep):
    grid = Grid(90, 2, 3, spacing=(0.05, 0.2, 0.3))
    common = {
        "time": {"steps": 400, "dt": 0.015},
        "material": {"speed": 1, "density": 2},
        "layers": [{"from": 0.52, "to": 1.73, "speed": 1.7, "density": 5, "damping": 0.3}],
    }
    value = {"ricker": {"frequency": 0.7}}
    line = common | {
        "equation": "wave",
        "grid": {key: values[0] for key, values in grid.keys.items()},
        "boundary": {"left": "free", "right": "rigid"},
        "sources": [{"x": grid.at(0.21, 0, 0)[0], "value": value}],
    }
    space = sound(
        grid,
        **common,
        boundary={"all": "rigid", "left": "free", "z": "periodic"},
        sources=[{**grid.box((0.21, 0, 0), (0.21, 1, 1)), "value": value}],
    )
    expected = solve(lockstep, line, warned=None)["p"][-1]
    found = solve(lockstep, space, warned=None)["p"][-1]
    assert np.ptp(expected) > 0.3 and error(found, expected[:, None, None]) < 1e-11


@pytest.mark.parametrize(
    ("across", "polarization", "field"),
    [((2,), "Ez", "Ez"), ((1,), "Hz", "Ey"), ((1, 2), None, "Ey")],
)
def test_layers_of_light_are_those_of_1d(lockstep, across, polarization, field):
    grid = Grid(450, *across, spacing=(0.01, 0.2, 0.3))
    common = {
        "time": {"end": 9, "dt": 0.008},
        "material": {"epsilon": 1},
        "layers": [
            {"from": 0.523, "to": 1, "epsilon": 2, "mu": 1.4, "conductivity": 0.3},
            {"from": 1, "to": 1.4, "drude": {"omega_p": 3, "gamma": 0.4}},
            {"from": 1.4, "to": 1.807, "debye": {"delta_eps": 2, "tau": 0.3}},
            {"from": 1.807, "to": 2.5, "lorentz": {"delta_eps": 1, "omega_0": 5, "gamma": 1}},
        ],
    }
    value = {"ricker": {"frequency": 0.5}}
    line = common | {
        "equation": "maxwell",
        "units": "natural",
        "grid": {key: values[0] for key, values in grid.keys.items()},
        "boundary": {"left": "pmc", "right": "pec"},
        "sources": [{"x": grid.at(0.2, 0, 0)[0], "value": value}],
        "probes": [{"name": "a", "x": 2.7}],
    }
    space = light(
        grid,
        polarization,
        **common,
        boundary={"all": "periodic", "left": "pmc", "right": "pec"},
        sources=[{**grid.box((0.2, 0, 0), (0.2, 1, 1)), "field": field, "value": value}],
        probes=[{"name": "a", "field": field, "at": [2.7, *grid.at(0, 0.3, 1)[1:]]}],
    )
    expected = solve(lockstep, line, warned=None)["probes/a"]
    found = solve(lockstep, space, backend="reference")["probes/a"]
    assert error(found, expected) < 2e-3 * np.ptp(expected)


def pulse(t, order=0):
    """exp(-((t - 2.4) / 0.8)^2) and its first two derivatives."""
    s = (t - 2.4) / 0.8
    return [1, -2 * s / 0.8, (4 * s**2 - 2) / 0.64][order] * np.exp(-(s**2))


# A corner between three mirrors is an eighth of free space.
OCTANT = Grid(40, 46, 36, spacing=(0.1, 0.09, 0.11))


def test_a_point_source_of_sound_follows_green_s_function(lockstep):
    offset = np.array([0.9, 0.7, 0.8])
    config = sound(
        OCTANT,
        time={"end": 6},
        material={"speed": 1, "density": 3},
        boundary="rigid",
        sources=[{"at": OCTANT.at(0, 0, 0), "value": "exp(-((t - 2.4)/0.8)^2)/8"}],
        probes=[{"name": "a", "at": (OCTANT.origin + offset).tolist()}],
        output={"fields": False},
    )
    result = solve(lockstep, config)
    r = np.linalg.norm(offset)
    exact = 3 * pulse(result["probes/t"] - r, 1) / (4 * np.pi * r)
    assert error(result["probes/a"], exact) < 0.01 * np.ptp(exact)


@pytest.mark.parametrize(
    ("field", "side", "floor"), [("Ez", "pmc", "pec"), ("Hz", "pec", "pmc")], ids=["E", "H"]
)
def test_a_dipole_has_its_near_and_far_field(lockstep, field, side, floor):
    offset = np.array([1.2, 0.9, 0])
    config = light(
        OCTANT,
        time={"end": 6},
        material={"epsilon": 1},
        boundary={"all": side, "z": floor},
        sources=[
            {
                "at": OCTANT.at(0, 0, 0),
                "field": field,
                "value": "-2*(t - 2.4)/0.64*exp(-((t - 2.4)/0.8)^2)/8",
            }
        ],
        probes=[{"name": "a", "field": field, "at": (OCTANT.origin + offset).tolist()}],
        output={"fields": False},
    )
    result = solve(lockstep, config)
    t = result["probes/t"] - 1.5
    exact = (pulse(t) / 1.5**3 + pulse(t, 1) / 1.5**2 + pulse(t, 2) / 1.5) / (4 * np.pi)
    assert error(result["probes/a"], exact) < 0.015 * np.ptp(exact)


def test_h_is_read_at_whole_steps_where_a_source_drives_it(lockstep):
    grid = Grid(3, 4)
    config = light(
        grid,
        time={"steps": 10, "dt": 0.1},
        material={"mu": 2},
        boundary="periodic",
        sources=[{**grid.box(), "field": "Hy", "value": "6*t"}],
        probes=[{"name": "a", "field": "Hy", "at": grid.at(0.9, 0.3)}],
    )
    result = solve(lockstep, config, warned=None)
    assert error(result["probes/a"], 1.5 * result["probes/t"] ** 2) < 1e-13
    assert error(result["Hy"][-1], 1.5) < 1e-13


def test_a_profile_is_taken_where_its_source_meets_a_periodic_seam(lockstep):
    grid = Grid(4, 6)
    config = light(
        grid,
        time={"steps": 1, "dt": 0.1},
        material={"epsilon": 1},
        boundary="periodic",
        sources=[{**grid.box((0, 0.5), (1, 1)), "value": 1, "profile": "y"}],
        probes=[{"name": "a", **grid.box()}],
    )
    exact = 0.1 * 1 * (1.7**2 - 1.1**2) / 2
    assert solve(lockstep, config)["probes/a"][-1] == pytest.approx(exact, rel=1e-13)


@pytest.mark.parametrize("precision", ["f64", "f32"])
@pytest.mark.parametrize("kind", ["sound", "Ez", "Hz", None, "poles"])
def test_random_materials_keep_their_energy_at_the_limit(lockstep, kind, precision):
    grid = Grid(7, 6) if kind in ("Ez", "Hz") else Grid(5, 4, 3)
    random = np.random.default_rng(2)

    def array(name):
        np.save(lockstep.folder / f"{name}.npy", 10 ** random.uniform(-0.3, 0.3, grid.cells))
        return {"file": f"{name}.npy"}

    if kind == "sound":
        material = {"speed": array("a"), "density": array("b")}
        config, fields, walls = sound(grid), ["p", "vx"], ("rigid", "free")
    else:
        material = {"epsilon": array("a"), "mu": array("b")}
        if kind == "poles":
            kind = None
            material["lorentz"] = {"delta_eps": array("c"), "omega_0": array("d")}
        config, fields, walls = light(grid, kind), LIGHT[kind], ("pec", "pmc")
    config |= {
        "precision": precision,
        "time": {"steps": 3000, "cfl": 1},
        "material": material,
        "initial": {field: {"random": {"seed": 5}} for field in fields},
        "boundary": {"all": "periodic", **dict(zip(WALLS[1], walls, strict=True))},
        "output": {"frames": 7},
    }
    result = solve(lockstep, config)
    energy = result["totals/energy"]
    assert error(energy / energy[0], 1) < (1e-11 if precision == "f64" else 1e-3)
    assert np.abs(result[fields[0]]).max() < 10


@pytest.mark.parametrize("spacing", list(itertools.permutations([1e-3, 2e-3, 4e-3])))
def test_the_limit_of_dt_counts_every_axis(lockstep, spacing):
    config = light(Grid(3, 4, 5, spacing=spacing), units="si", material={"epsilon": 1})
    config |= {"time": {"steps": 1, "cfl": 1}, "boundary": "pec"}
    dt = lockstep.json("check", lockstep.config(config))["dt"]
    assert dt == pytest.approx(2.911586e-12, rel=1e-6, abs=0)


def test_a_metal_that_ends_inside_a_cell_is_stable(lockstep):
    config = light(
        Grid(8, 5),
        "Hz",
        time={"steps": 2000, "cfl": 1},
        material={"epsilon": 1},
        layers=[{"from": -0.125, "to": 1, "epsilon": 30, "drude": {"omega_p": 60}}],
        initial={"Ex": {"random": {"seed": 1}}},
        boundary="pec",
    )
    assert np.abs(solve(lockstep, config)["Ex"]).max() < 10


def test_until_stops_when_the_energy_has_decayed(lockstep):
    config = sound(
        Grid(9, 7),
        time={"end": 1e4, "until": {"decayed": 1e-6}},
        material={"speed": 1, "damping": 0.05},
        initial={"p": {"random": {"seed": 1}}},
        boundary="rigid",
    )
    result = solve(lockstep, config)
    first, last = result["totals/energy"]
    assert 1e-8 < last / first < 1e-6
    assert last / first == pytest.approx(np.exp(-0.1 * result["t"][-1]), rel=0.02)


def test_too_few_cells_a_wavelength_are_warned_of(lockstep):
    grid = Grid(20, 30)
    config = sound(grid, time={"steps": 500}, material={"speed": 2}, boundary="rigid")
    start = warnings_of(lockstep, config | {"initial": {"p": "cos(pi*y)"}})
    assert re.search(r"only (9\.9|10)[\d.]* cells a wavelength along y", start)
    config["sources"] = [{"at": grid.at(0.5, 0.5), "value": "sin(2*pi*t/4)"}]
    assert warnings_of(lockstep, config) == warnings_of(lockstep, config, "time.steps=2") == ""
    slow = "layers=[{name: foam, from: 1, to: 2, speed: 0.5}]"
    assert "cells a wavelength along x in " in (warning := warnings_of(lockstep, config, slow))
    assert "foam" in warning
    assert "does not take `density`" in warnings_of(
        lockstep, config, slow, "material.density=900+y"
    )
