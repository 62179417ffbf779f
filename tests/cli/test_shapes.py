"""Shapes put their own volume on the grid, wherever they lie, and cut cells stay stable."""

import numpy as np
import pytest
from scenes import ball, box, light, polygon, ricker, run, sound, span
from solving import error

SPACING = [1, 0.7, 1.1]
MIDDLE = [5.3, 4.1, 4.4]
NOTCHED = np.array([[0, 0], [10, 0], [10, 10], [8, 10], [8, 2], [2, 2], [2, 10], [0, 10]])
NOISE = {"random": {"seed": 1}}


def excess(lockstep, shapes, axes=2, **keys):
    """What each cell holds of epsilon - 1."""
    config = light([14, 20, 9][:axes], SPACING[:axes], time={"steps": 1}, boundary="pec")
    epsilon = run(lockstep, config | {"shapes": shapes} | keys)["material/epsilon"]
    return (epsilon - 1) * np.prod(SPACING[:axes])


def test_copies_wrap_round_a_periodic_axis(lockstep):
    disc = ball([4, 10], 1.5, epsilon=2, repeat={"count": [1, 2], "step": [0, 7]})
    assert excess(lockstep, [disc], boundary="periodic").sum() == pytest.approx(
        4.5 * np.pi, rel=1e-3
    )


def cylinder(axis):
    return {"cylinder": {"center": MIDDLE, "radius": 2, "height": 3.3, "axis": axis}}


@pytest.mark.parametrize(
    ("shape", "volume", "centroid"),
    [
        ({"circle": {"center": MIDDLE[:2], "radius": 3}}, np.pi * 9, MIDDLE[:2]),
        (box([1.2, 2.3], [4.5, 9.1]), 3.3 * 6.8, [2.85, 5.7]),
        (polygon([[1.2, 1.1], [9.6, 1.1], [3.3, 8.6]]), 8.4 * 7.5 / 2, [4.7, 3.6]),
        (ball(MIDDLE, 3), np.pi * 36, MIDDLE),
        (box([1.2, 2.3, 0.4], [4.5, 9.1, 5]), 3.3 * 6.8 * 4.6, [2.85, 5.7, 2.7]),
        *((cylinder(axis), np.pi * 4 * 3.3, MIDDLE) for axis in "xyz"),
        ({"polygon": span(1.3, 5.1, points=[[1, 1], [7, 1], [1, 7]])}, 18 * 3.8, [3, 3, 3.2]),
    ],
)
def test_a_shape_has_its_volume_and_its_place(lockstep, shape, volume, centroid):
    held = excess(lockstep, [shape | {"epsilon": 2}], len(centroid))
    assert held.sum() == pytest.approx(volume, rel=2e-4)
    found = [np.average(cells + 0.5, weights=held) for cells in np.indices(held.shape)]
    assert error(np.multiply(found, SPACING[: len(found)]), centroid) < 0.04


@pytest.mark.parametrize("points", [NOTCHED, NOTCHED[::-1], [*NOTCHED, NOTCHED[0]]])
def test_a_polygon_keeps_its_concave_edges(lockstep, points):
    shape = polygon(np.add(points, [1.37, 2.21]), epsilon=2)
    assert excess(lockstep, [shape]).sum() == pytest.approx(52, rel=1e-12)


def test_a_later_shape_wins(lockstep):
    large, small = ball([6.1, 6.3], 5, epsilon=2), ball([6.1, 6.3], 4.6, epsilon=1)
    assert excess(lockstep, [small, large]).sum() == pytest.approx(np.pi * 25, rel=1e-4)
    assert excess(lockstep, [large, small]).sum() == pytest.approx(np.pi * 3.84, rel=0.01)
    assert error(excess(lockstep, [large, large | {"epsilon": 1}]), 0) < 1e-12


def test_a_shape_lies_on_the_layers(lockstep):
    layers = [span(0, 5.4, epsilon=3)]
    held = excess(lockstep, [box([3.3, 1.1], [8.2, 6.1], epsilon=2)], layers=layers)
    assert held.sum() == pytest.approx(2 * (5.4 * 14 - 2.1 * 5) + 4.9 * 5, rel=1e-12)


@pytest.mark.parametrize("way", [1, -1])
def test_a_lattice_is_its_shapes(lockstep, way):
    first, step = np.array([7.1, 6.9]), way * np.array([2.6, 4.1])
    each = [ball((first + step * n).tolist(), 1.1, epsilon=2) for n in np.ndindex(3, 2)]
    lattice = each[0] | {"repeat": {"count": [3, 2], "step": step.tolist()}}
    held = excess(lockstep, [lattice])
    assert held.sum() == pytest.approx(6 * np.pi * 1.21, rel=1e-3)
    assert error(held, excess(lockstep, each)) < 1e-3


def ringing(lockstep, shapes, polarization="Hz", at=(3, 9), **keys):
    """The field out of the plane in a periodic box, some time after a pulse."""
    source = {"at": list(at), "field": polarization, "value": ricker(0.03)}
    config = light([14, 12], 1, polarization, time={"steps": 200, "dt": 0.5}, boundary="periodic")
    config |= {"shapes": shapes, "sources": [source]} | keys
    field = run(lockstep, config, warned=None)[polarization][-1]
    assert np.abs(field).max() > 1e-4
    return field


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
@pytest.mark.parametrize(
    "parts",
    [
        [box([2.3, 1.2], [5.6, 6.3]), box([5.6, 1.2], [9.7, 6.3])],
        [box([2.3, 1.2], [5.9, 6.3]), box([5.6, 1.2], [9.7, 6.3])],
        [polygon([[2.3, 1.2], corner, [9.7, 6.3]]) for corner in ([9.7, 1.2], [2.3, 6.3])],
    ],
    ids=["touching", "overlapping", "triangles"],
)
def test_shapes_that_meet_leave_no_seam(lockstep, parts, polarization):
    # The corners of slanted shapes have terms off the diagonal, which those of a box lack.
    smoothing = "tensor" if "box" in parts[0] else "diagonal"
    grid = {"cells": [14, 12], "spacing": 1, "smoothing": smoothing}
    found, whole = (
        ringing(lockstep, [shape | {"epsilon": 6} for shape in shapes], polarization, grid=grid)
        for shapes in (parts, [box([2.3, 1.2], [9.7, 6.3])])
    )
    assert error(found, whole) < 1e-12 * np.ptp(whole)


@pytest.mark.parametrize(
    "material",
    [{"epsilon": 6}, {"drude": {"omega_p": 1, "gamma": 0.1}}, {"preset": "pec"}],
    ids=["dielectric", "metal", "pec"],
)
def test_a_shape_goes_on_across_periodic_seams(lockstep, material):
    inside = ringing(lockstep, [ball([7.3, 5.6], 3.1, **material)])
    across = ringing(lockstep, [ball([0.3, 11.6], 3.1, **material)], at=(10, 3))
    assert error(np.roll(across, (7, 6), (0, 1)), inside) < 1e-6 * np.ptp(inside)


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_a_conducting_sheet_lets_waves_through_its_holes_alone(lockstep, polarization):
    sheet, hole = box([7, 0], [7, 12], preset="pec"), box([6, 3], [8, 9], epsilon=1)
    walls = {"x": "pec", "y": "periodic"}
    closed = ringing(lockstep, [sheet], polarization, boundary=walls)
    assert not closed[7:].any()
    pierced = ringing(lockstep, [sheet, hole], polarization, boundary=walls)
    halves = [box([7, 0], [7, 3], preset="pec"), box([7, 9], [7, 12], preset="pec")]
    assert np.abs(pierced[7:]).max() > 0.01 * np.abs(pierced).max()
    assert error(pierced, ringing(lockstep, halves, polarization, boundary=walls)) < 1e-12


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_a_conductor_on_the_nodes_is_a_wall(lockstep, polarization):
    walls = {"x": "pec", "y": "periodic"}
    filled = ringing(lockstep, [box([9, 0], [14, 12], preset="pec")], polarization, boundary=walls)
    short = ringing(
        lockstep, [], polarization, boundary=walls, grid={"cells": [9, 12], "spacing": 1}
    )
    assert error(filled[:9], short) < 1e-12 and not filled[9:].any()


def test_a_formula_in_a_shape_is_taken_at_the_centres(lockstep):
    held = excess(lockstep, [box([1, 1.4], [3.5, 4.2], epsilon="1 + x + 10*y")]) / 0.7
    x, y = np.indices(held.shape) + 0.5
    share = np.clip(4 - x, 0, 1) * (x > 1) * (y > 2) * (y < 6)
    assert error(held, share * (x + 7 * y)) < 1e-12


@pytest.mark.parametrize("epsilon", [12, 50, 100])
@pytest.mark.parametrize("cells", [[12, 11], [9, 8, 7]], ids=["2D", "3D"])
def test_the_tensor_is_stable_at_the_limit(lockstep, cells, epsilon):
    axes = len(cells)
    config = light(
        cells,
        [1, 0.8, 1.1][:axes],
        "Hz" if axes == 2 else None,
        time={"steps": 40_000 if axes == 2 else 10_000, "cfl": 1},
        boundary={"all": "periodic", "x": "pec"},
        shapes=[
            ball([4.3, 4.6, 3.4][:axes], 2.7, epsilon=epsilon),
            polygon([[5.2, 0.3], [8.7, 2.9], [6.1, 7.7]], epsilon=epsilon / 2),
            ball([4.9, 4.1, 3.6][:axes], 1.1, epsilon=1),
        ],
        initial={"Ex": NOISE, "Ey": NOISE, "Hz": NOISE},
        output={"frames": 5},
    )
    energy = run(lockstep, config)["totals/energy"]
    assert error(energy / energy[0], 1) < 0.15


def test_an_air_bubble_in_water_keeps_its_energy_at_the_limit(lockstep):
    config = sound(
        [16, 14],
        material={"speed": 1500, "density": 1000},
        time={"steps": 20_000, "cfl": 1},
        boundary="rigid",
        shapes=[ball([8.3, 6.6], 4.2, speed=343, density=1.2)],
        initial={"p": NOISE},
        output={"frames": 5},
    )
    energy = run(lockstep, config)["totals/energy"]
    assert error(energy / energy[0], 1) < 1e-9


HEAT = {
    "equation": "heat",
    "grid": {"cells": [12, 14], "spacing": [1, 0.7]},
    "time": {"end": 20},
    "material": {"conductivity": 1, "density": 1, "heat_capacity": 1},
    "boundary": "insulated",
}


@pytest.mark.parametrize(
    ("keys", "first", "last"),
    [
        ({"conductivity": 5, "density": 2, "heat_capacity": 3, "initial": 1}, 6, 6),
        ({"initial": "x"}, 5.3, 5.3),
        ({"heating": 2}, 0, 40),
    ],
)
def test_a_disc_brings_the_heat_of_its_area(lockstep, keys, first, last):
    heat = run(lockstep, HEAT | {"shapes": [ball([5.3, 4.6], 3.1, **keys)]})["totals/heat"]
    assert heat / (np.pi * 3.1**2) == pytest.approx([first, last], rel=1e-3)


def conductance(lockstep, shape):
    """That of a square of side 1."""
    config = HEAT | {
        "grid": {"cells": [20, 25], "length": [1, 1]},
        "time": {"end": 0.5},
        "initial": "1 - x",
        "shapes": [shape],
        "boundary": {
            "y": "insulated",
            "left": {"type": "fixed", "value": 1},
            "right": {"type": "fixed", "value": 0},
        },
        "probes": [span([1, 0], [1, 1], name="flow", field="flux_x")],
        "output": {"probe_every": 1000},
    }
    return run(lockstep, config, warned=None)["probes/flow"][-1]


def test_strips_off_the_grid_conduct_in_series_and_in_parallel(lockstep):
    across = conductance(lockstep, box([0.313, 0], [0.687, 1], conductivity=4))
    assert across == pytest.approx(1 / (0.626 + 0.374 / 4), rel=1e-5)
    along = conductance(lockstep, box([0, 0.313], [1, 0.687], conductivity=4))
    assert along == pytest.approx(0.626 + 0.374 * 4, rel=1e-5)


def test_a_disc_conducts_as_rayleigh_found_while_it_grows_by_tenths_of_a_cell(lockstep):
    radii = 0.27 + 0.005 * np.arange(5)
    found = [conductance(lockstep, ball([0.5, 0.5], r, conductivity=6)) for r in radii.tolist()]
    filled, contrast = np.pi * radii**2, 5 / 7
    exact = 1 + 2 * filled / (1 / contrast - filled - 0.305827 * contrast * filled**4)
    assert np.array(found) == pytest.approx(exact, rel=0.01)
    assert np.diff(found) == pytest.approx(np.diff(exact), rel=0.15)


def test_a_custom_equation_samples_shapes_at_the_centres(lockstep):
    config = {
        "equation": "custom",
        "grid": {"cells": [6, 5], "spacing": 1},
        "time": {"steps": 1},
        "material": {"c": 1},
        "shapes": [ball([0.3, 2.6], 1.7, c="2 + y", initial={"v": 3})],
        "update": {"u": "c[1, 0]", "v": "v"},
        "boundary": "periodic",
    }
    result = run(lockstep, config)
    x, y = np.indices((6, 5)) + 0.5
    inside = np.hypot((x + 2.7) % 6 - 3, y - 2.6) < 1.7
    assert np.array_equal(result["material/c"], np.where(inside, 2 + y, 1))
    assert np.array_equal(result["u"][-1], np.roll(result["material/c"], -1, 0))
    assert np.array_equal(result["v"][0], 3 * inside)
