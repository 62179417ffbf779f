"""`scattering` against exact series, and `spectrum` against transfer matrices."""

import numpy as np
import pytest
import series
from optics import transfer_matrix
from scenes import absorbing, amplitude, ball, box, light, polygon, run, sound, span
from solving import error

BAND = span(2, 3, points=6)
K = 2 * np.pi / np.linspace(2, 3, 6)
CENTRE, RADIUS = [0.613, 0.577], 0.43


def efficiencies(result, shadow):
    found = np.array([result["scattering/scattering"], result["scattering/absorption"]])
    assert result["scattering/extinction"] == pytest.approx(found.sum(axis=0))
    return found / shadow


def disc(lockstep, polarization, made_of, cells=24, centre=CENTRE, radius=RADIUS, **keys):
    shapes = [ball(centre, radius, **made_of)]
    config = light([cells] * 2, 1.2 / cells, polarization, shapes=shapes, scattering=BAND)
    return efficiencies(run(lockstep, config | keys, warned=None), 2 * radius)


def exact_disc(polarization, epsilon, size=K * RADIUS):
    return series.cylinder(size, np.sqrt(epsilon), 1 if polarization == "Ez" else epsilon)


def misfit(found, exact):
    """The largest error of scattering or absorption, as a share of the extinction."""
    return np.max(np.abs(found - exact) / exact.sum(axis=0))


def test_the_series_have_rayleigh_s_limits():
    x, epsilon = np.array([0.02]), 3 + 1j
    polarizability = (epsilon - 1) / (epsilon + 2)
    light_limit = [8 / 3 * x**4 * abs(polarizability) ** 2, 4 * x * polarizability.imag]
    assert series.mie_sphere(x, epsilon) == pytest.approx(np.array(light_limit), rel=2e-3)
    rigid = series.fluid_sphere(x, 1, np.inf)[0]
    assert rigid == pytest.approx(7 / 9 * x**4, rel=2e-3)
    assert exact_disc("Ez", 3, x)[0] == pytest.approx(np.pi**2 / 2 * x**3, rel=0.01)
    assert exact_disc("Hz", 3, x)[0] == pytest.approx(np.pi**2 / 16 * x**3, rel=0.01)


def test_a_dielectric_disc_converges_at_second_order(lockstep):
    discs = [(CENTRE, RADIUS), ([0.58, 0.631], 0.471), ([0.607, 0.552], 0.394)]

    def mean_misfit(cells):
        found = (disc(lockstep, "Hz", {"epsilon": 4}, cells, *place) for place in discs)
        exact = (exact_disc("Hz", 4, K * radius) for _, radius in discs)
        return np.mean(list(map(misfit, found, exact)))

    misfits = np.array([mean_misfit(cells) for cells in (12, 24, 48)])
    assert misfits[-1] < 0.003 and np.all(np.log2(misfits[:-1] / misfits[1:]) > 1.7)


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_a_cross_section_follows_a_radius_by_tenths_of_a_cell(lockstep, polarization):
    radii = (0.36 + 0.005 * np.arange(7)).tolist()
    found = [r * disc(lockstep, polarization, {"epsilon": 3}, radius=r)[0, -1] for r in radii]
    exact = [r * exact_disc(polarization, 3, K * r)[0, -1] for r in radii]
    assert np.diff(found) == pytest.approx(np.diff(exact), rel=0.05)


LOSSY = {"epsilon": 3, "conductivity": 2}, 3 + 2j / K
DRUDE = {"drude": {"omega_p": 8, "gamma": 1}}, 1 - 64 / (K**2 + 1j * K)
LORENTZ = {"lorentz": {"delta_eps": 2, "omega_0": 5, "gamma": 0.5}}, 1 + 50 / (25 - K**2 - 0.5j * K)


# Where E crosses the surface, losses and poles are of first order.
@pytest.mark.parametrize(
    ("polarization", "material", "tolerance"),
    [
        ("Ez", LOSSY, 0.005),
        ("Ez", DRUDE, 0.005),
        ("Ez", LORENTZ, 0.01),
        ("Hz", LOSSY, 0.03),
        ("Hz", LORENTZ, 0.06),
    ],
)
def test_a_disc_that_absorbs(lockstep, polarization, material, tolerance):
    keys, epsilon = material
    assert misfit(disc(lockstep, polarization, keys), exact_disc(polarization, epsilon)) < tolerance


def test_a_metal_disc_converges_where_e_crosses_its_surface(lockstep):
    exact = exact_disc("Hz", DRUDE[1])
    coarse, fine = (misfit(disc(lockstep, "Hz", DRUDE[0], cells), exact) for cells in (24, 48))
    assert fine < 0.75 * coarse < 0.075


@pytest.mark.parametrize(("polarization", "weight"), [("Ez", 0), ("Hz", np.inf)])
def test_a_conducting_cylinder_converges(lockstep, polarization, weight):
    exact = series.cylinder(K * RADIUS, 1, weight)
    coarse, fine = (
        misfit(disc(lockstep, polarization, {"preset": "pec"}, cells), exact) for cells in (24, 48)
    )
    assert fine < 0.7 * coarse < 0.07


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_a_hole_in_glass_on_oblong_cells_in_f32(lockstep, polarization):
    keys = {"grid": {"cells": [30, 24], "spacing": [0.04, 0.05]}, "material": {"index": 1.5}}
    found = disc(lockstep, polarization, {"epsilon": 1}, precision="f32", **keys)
    assert misfit(found, exact_disc(polarization, 1 / 2.25, 1.5 * K * RADIUS)) < 0.006


def test_a_magnetic_disc(lockstep):
    assert misfit(disc(lockstep, "Hz", {"mu": 4}), exact_disc("Ez", 4)) < 0.01


def test_a_disc_of_fluid(lockstep):
    config = sound(
        [24, 30],
        [0.05, 0.04],
        material={"speed": 1500, "density": 1000},
        shapes=[ball(CENTRE, RADIUS, speed=1100, density=1700)],
        scattering=span("0.4 kHz", "0.7 kHz", points=4),
    )
    result = run(lockstep, config)
    assert result["scattering/frequency"] == pytest.approx([400, 500, 600, 700])
    size = 2 * np.pi * RADIUS * result["scattering/frequency"] / 1500
    assert misfit(efficiencies(result, 2 * RADIUS), series.cylinder(size, 15 / 11, 1.7)) < 0.015


THIN = {"all": absorbing(6)}
SHORT = {"all": "periodic", "x": absorbing(10)}


@pytest.mark.parametrize(
    ("polarization", "material", "tolerance"),
    [("Ez", ({"epsilon": 3}, 3), 0.015), ("Ey", LOSSY, 0.1)],
)
def test_a_sphere(lockstep, polarization, material, tolerance):
    shapes = [ball([0.52, 0.51, 0.53], RADIUS, **material[0])]
    config = light([14] * 3, 0.075, polarization, shapes=shapes, scattering=BAND, boundary=THIN)
    found = efficiencies(run(lockstep, config, warned=None), np.pi * RADIUS**2)
    assert misfit(found, series.mie_sphere(K * RADIUS, material[1])) < tolerance


def test_a_sphere_of_fluid(lockstep):
    shapes = [ball([0.52, 0.51, 0.53], RADIUS, speed=0.7, density=2)]
    config = sound(
        [14] * 3, 0.075, shapes=shapes, scattering=span("0.3 Hz", "0.5 Hz", points=3), boundary=THIN
    )
    exact = series.fluid_sphere(2 * np.pi * RADIUS * np.array([0.3, 0.4, 0.5]), 1 / 0.7, 2)
    assert misfit(efficiencies(run(lockstep, config), np.pi * RADIUS**2), exact) < 0.01


@pytest.mark.parametrize(
    ("config", "field", "index"),
    [
        (light([9, 7], [0.04, 0.05], "Ez", material={"epsilon": 2, "mu": 1.125}), "Ez", 1.5),
        (light([9, 7], [0.04, 0.05], "Hz"), "Ey", 1),
        (light([5, 4, 3], [0.04, 0.05, 0.06], "Ez"), "Ez", 1),
        (light([5, 4, 3], [0.04, 0.05, 0.06], "Ey"), "Ey", 1),
        (sound([9, 7], [0.04, 0.05], material={"speed": 2, "density": 3}), "p", 0.5),
    ],
)
def test_with_no_shape_there_is_only_the_incident_wave(lockstep, config, field, index):
    axes = len(config["grid"]["cells"])
    monitor = span([0] * axes, [0.18] * axes, name="m", type="field", frequencies=[0.4])
    band = span("0.3 Hz", "0.5 Hz", points=3) if field == "p" else BAND
    config = config | {"scattering": band, "monitors": [monitor], "boundary": THIN}
    result = run(lockstep, config)
    assert error(result["scattering/scattering"], 0) < 1e-25
    assert error(result["scattering/absorption"], 0) < 1e-5
    exact = np.exp(2j * np.pi * 0.4 * index * result["monitors/m/x"])
    assert error(amplitude(result, "m", field)[0].T, exact) < 0.005


@pytest.mark.parametrize(
    ("polarization", "kind", "tenths"),
    [("Ez", "box", 3), ("Ez", "polygon", 7), ("Hz", "polygon", 1)],
)
def test_a_gold_film_is_the_same_as_any_shape_at_any_place(lockstep, polarization, kind, tenths):
    first, last = 1e-9 * (np.array([4, 39]) + 0.2 * tenths)
    corners = [[first, 0], [last, 0], [last, 4e-9], [first, 4e-9]]
    shape = polygon(corners) if kind == "polygon" else box(*np.array(corners)[::2].tolist())
    config = light(
        [23, 1],
        [2e-9, 4e-9],
        polarization,
        units="si",
        shapes=[shape | {"preset": "gold"}],
        spectrum=span("400 nm", "800 nm", points=2),
        boundary=SHORT,
    )
    result = run(lockstep, config)
    assert error([result["spectrum/R"][0], result["spectrum/T"][0]], [0.3328, 0.1361]) < 1e-3


@pytest.mark.parametrize(
    ("across", "polarization", "substrate"),
    [
        ([2, 1], "Ez", {"index": 1.5}),
        ([2], "Ez", {"epsilon": 4, "conductivity": 3e4}),
        ([1, 2], "Ey", {"epsilon": 4, "conductivity": 3e4}),
        ([1], "Hz", {"drude": [{"omega_p": 6e15, "gamma": 3e14}]}),
    ],
)
def test_a_film_on_a_substrate(lockstep, across, polarization, substrate):
    film, incident = {"epsilon": 5, "conductivity": 1e4}, {"index": 1.2}
    config = light(
        [20, *across],
        1e-8,
        polarization,
        units="si",
        material=incident,
        layers=[span(43e-9, 200e-9, **film)],
        spectrum=span(1e-6, 1.6e-6, points=4, incident=incident, substrate=substrate),
    )
    result = run(lockstep, config)
    layers = [film | {"thickness": 157e-9}]
    exact = transfer_matrix(layers, incident, substrate, np.linspace(1e-6, 1.6e-6, 4))
    assert error([result["spectrum/R"], result["spectrum/T"]], np.array(exact)) < 4e-3
    assert error(result["spectrum/A"], 1 - sum(exact)) < 4e-3


LOW_BAND = 2 * np.pi / np.linspace(400, 600, 3)


def lorentz(strength):
    material = {"epsilon": 1, "lorentz": {"delta_eps": strength, "omega_0": 0.8}}
    return material, 1 + strength * 0.64 / (0.64 - LOW_BAND**2)


@pytest.mark.parametrize("width", [4.05, 4.5])
@pytest.mark.parametrize(
    "host",
    [({"epsilon": 9, "conductivity": 0.005}, 9 + 0.005j / LOW_BAND), lorentz(2)],
    ids=["lossy", "dispersive"],
)
def test_fine_lamellae_across_e_have_the_harmonic_mean(lockstep, host, width):
    inclusion = lorentz(1.1)
    shapes = [box([0, 0], [60, 10], **host[0]), box([0, 0], [60, width], **inclusion[0])]
    result = run(
        lockstep, light([60, 10], 1, "Hz", shapes=shapes, spectrum=span(400, 600, points=3))
    )
    index = (width / 10 / inclusion[1] + (1 - width / 10) / host[1]) ** -0.5
    phase = 60 * LOW_BAND * index
    through = 1 / (np.cos(phase) - 0.5j * (index + 1 / index) * np.sin(phase))
    back = 0.5 * (index - 1 / index) * np.sin(phase) * through
    assert error(result["spectrum/R"], np.abs(back) ** 2) < 0.006
    assert error(result["spectrum/A"], 1 - np.abs(back) ** 2 - np.abs(through) ** 2) < 0.0015


def test_a_shape_may_stand_on_a_transparent_plasma(lockstep):
    band = span(20, 24, points=3, substrate={"epsilon": 4, "drude": {"omega_p": 0.4}})
    shapes = [box([2, 0], [6, 2], epsilon=1)]
    result = run(
        lockstep,
        light([6, 4], 1, "Hz", shapes=shapes, spectrum=band, time={"steps": 5000}),
        warned=None,
    )
    index = np.sqrt(4 - (0.4 * np.linspace(20, 24, 3) / (2 * np.pi)) ** 2)
    assert error(result["spectrum/R"], ((index - 1) / (index + 1)) ** 2) < 0.005


# On the finer grid, the field in the metal reaches as deep as the absorber's default thickness.
@pytest.mark.parametrize("spacing", [4e-9, 1.5e-9])
def test_a_substrate_with_a_complex_index_absorbs(lockstep, spacing):
    band = span("1500 nm", "1500 nm", points=1, substrate={"index": "0.4941+10.3528i"})
    result = run(lockstep, light([4, 1], spacing, "Hz", units="si", spectrum=band))
    assert result["spectrum/R"] == pytest.approx([0.98194], abs=1e-3)


@pytest.mark.parametrize("across", [[2], [1, 1]])
def test_a_wall_that_sound_crosses(lockstep, across):
    config = sound(
        [50, *across],
        0.02,
        layers=[span(0.213, 0.747, speed=1.5, density=2)],
        spectrum=span("0.4 Hz", "0.9 Hz", points=6),
        boundary=SHORT,
    )
    result = run(lockstep, config)
    phase = 2 * np.pi * np.linspace(0.4, 0.9, 6) / 1.5 * 0.534
    exact = 1 / (1 + ((3 - 1 / 3) / 2 * np.sin(phase)) ** 2)
    assert error([result["spectrum/T"], 1 - result["spectrum/R"]], exact) < 2e-3


def test_a_grating_sums_its_orders_and_is_the_same_in_3d(lockstep):
    # The substrate carries three orders.
    band = span(1.15, 1.35, points=3, substrate={"epsilon": 2.25})
    shapes = [polygon([[0.1, 0.2], [0.5, 0.1], [0.5, 0.73]], epsilon=3)]
    plane = run(lockstep, light([10, 20], 0.05, "Hz", shapes=shapes, spectrum=band), warned=None)
    assert error(plane["spectrum/R"] + plane["spectrum/T"], 1) < 1e-3
    config = light([10, 20, 1], 0.05, "Ey", shapes=shapes, spectrum=band)
    space = run(lockstep, config, warned=None)
    assert plane["spectrum/R"].min() > 1e-3
    assert error(space["spectrum/R"], plane["spectrum/R"]) < 1e-3
