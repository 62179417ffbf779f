"""Monitors give the amplitudes and powers of a sinusoid of amplitude 1, in any dimension."""

import numpy as np
import pytest
from grids import AXES, LIGHT
from optics import C0, EPS0, permittivity
from scenes import absorbing, amplitude, ball, light, ricker, run, sound, span
from series import hankel
from solving import error

LAYERS = [
    {"thickness": 0.313, "epsilon": 3, "conductivity": 1},
    {"thickness": 0.42, "epsilon": 2},
    {"thickness": 0.2, "drude": [{"omega_p": 6, "gamma": 1}]},
]
EDGES = [0, 0.313, 0.733, 0.933]


def fields_in_layers(x, w):
    """E and H for a wave that arrives from a vacuum with E = 1 at x = 0, by transfer matrices."""

    def carried_back_to(position):
        e, h = 1, 1
        for layer, first, last in reversed(list(zip(LAYERS, EDGES, EDGES[1:], strict=False))):
            in_si = layer | {"conductivity": layer.get("conductivity", 0) * EPS0}
            index = np.sqrt(permittivity(in_si, w))
            phase = index * w * (last - np.clip(position, first, last))
            cos, sin = np.cos(phase), np.sin(phase)
            e, h = e * cos - 1j * h / index * sin, h * cos - 1j * e * index * sin
        return np.array([e, h])

    return carried_back_to(np.asarray(x)) / carried_back_to(0).mean()


@pytest.mark.parametrize("driven_by", ["spectrum", "source"])
def test_the_field_and_the_absorption_in_each_layer(lockstep, driven_by):
    wavelengths = [1.1, 1.55]
    config = {
        "equation": "maxwell",
        "units": "natural",
        "grid": {"spacing": 0.0025},
        "layers": LAYERS,
        "spectrum": span(1, 1.7, points=2),
        "monitors": [
            span(0.01, 0.92, name="all", type="field", wavelengths=wavelengths),
            *(
                span(*EDGES[n : n + 2], name=f"layer{n}", type="flux", wavelengths=wavelengths)
                for n in range(3)
            ),
        ],
    }
    if driven_by == "source":
        del config["spectrum"]
        config |= {
            "grid": {"spacing": 0.0025, "length": 1.5, "origin": -0.3},
            "material": {"epsilon": 1},
            "layers": [
                span(*EDGES[n : n + 2]) | {k: v for k, v in layer.items() if k != "thickness"}
                for n, layer in enumerate(LAYERS)
            ],
            "time": {"end": 50},
            "boundary": "absorbing",
            "sources": [{"x": -0.2013, "value": ricker(0.8)}],
        }
    result = run(lockstep, config)
    x = result["monitors/all/x"]
    for point, w in enumerate(2 * np.pi / np.array(wavelengths)):
        found = amplitude(result, "all", "E")[point]
        e, h = fields_in_layers(x, w)
        # A sheet of current sends half of itself each way.
        arriving = 1 if driven_by == "spectrum" else np.exp(0.2013j * w) / 2
        assert error(found, e * arriving) < 2e-3
        assert error(amplitude(result, "all", "H")[point], h * arriving) < 0.02
        e, h = fields_in_layers(EDGES, w) * arriving
        powers = [result[f"monitors/layer{n}/power"][point] for n in range(3)]
        assert error(powers, np.diff((e * h.conj()).real / 2)) < 2e-3 * abs(arriving) ** 2


def wavelet(t, frequency):
    square = (np.pi * (frequency * t - 1.5)) ** 2
    return (1 - 2 * square) * np.exp(-square)


@pytest.mark.parametrize(
    ("config", "fields", "driven"),
    [
        (light([12, 10], [1, 0.8], "Ez"), LIGHT["Ez"], "Ez"),
        (light([12, 10], [1, 0.8], "Hz"), LIGHT["Hz"], "Hz"),
        (light([12, 10, 4], [1, 0.8, 1.1]), LIGHT[None], "Ey"),
        (sound([12, 10], [1, 0.8]), ["p", "vx", "vy"], None),
        (sound([12, 10, 4], [1, 0.8, 1.1]), ["p", "vx", "vy", "vz"], None),
    ],
    ids=["Ez", "Hz", "light in 3D", "sound in 2D", "sound in 3D"],
)
def test_a_field_monitor_is_the_transform_of_a_probe(lockstep, config, fields, driven):
    axes = len(config["grid"]["cells"])
    at, frequencies = [9.37, 5.81, 2.9][:axes], np.array([0.02, 0.031, 0.045])
    slow = {"epsilon": 2} if driven else {"speed": 0.8, "density": 2}
    source = {"at": [2.2, 3.1, 1.3][:axes], "value": ricker(0.03)}
    config = config | {
        "time": {"steps": 700, "dt": 0.4},
        "boundary": {"all": absorbing(8)},
        "shapes": [ball([6.3, 4.1, 2.2][:axes], 2, **slow)],
        "sources": [source | ({"field": driven} if driven else {})],
        "probes": [{"name": field, "field": field, "at": at} for field in fields],
        "monitors": [{"name": "m", "type": "field", "at": at, "frequencies": frequencies.tolist()}],
    }
    result = run(lockstep, config)
    assert [result[f"monitors/m/{axis}"][0] for axis in AXES[:axes]] == pytest.approx(at)
    t = result["probes/t"]
    turns = np.exp(2j * np.pi * np.outer(frequencies, t))
    for field in fields:
        expected = turns @ result[f"probes/{field}"] / (turns @ wavelet(t, 0.03))
        # A probe has the mean of two half steps of the field that lags.
        if field[0] in "Hv":
            expected /= np.cos(np.pi * frequencies * 0.4)
        found = amplitude(result, "m", field).ravel()
        assert error(found, expected) < 1e-3 * np.abs(expected).max(), field


@pytest.mark.parametrize(
    ("config", "field"),
    [(light([40, 40], [1, 0.8]), "Ez"), (light([40, 40], [1, 0.8], "Hz"), "Hz")]
    + [(sound([40, 40], [1, 0.8]), "p")],
    ids=["Ez", "Hz", "sound"],
)
def test_a_line_source_has_hankel_s_field_and_its_power(lockstep, config, field):
    source = {"at": [17.3, 14.9], "value": ricker(0.025)}
    config = config | {
        "time": {"end": 500},
        "boundary": "absorbing",
        "sources": [source | ({"field": field} if field != "p" else {})],
        "monitors": [
            span([28, 20], [31, 24], name="map", type="field", frequencies=[0.025]),
            span([7.4, 5.1], [30.2, 27.7], name="round", type="flux", frequencies=[0.025]),
            span([23.4, 5.1], [37.2, 27.7], name="beside", type="flux", frequencies=[0.025]),
        ],
    }
    result = run(lockstep, config)
    k = 2 * np.pi * 0.025
    x, y = np.meshgrid(result["monitors/map/x"], result["monitors/map/y"], indexing="ij")
    exact = k / 4 * np.vectorize(hankel)(0, k * np.hypot(x - 17.3, y - 14.9))
    assert exact.shape == (3, 5)
    assert amplitude(result, "map", field)[0] == pytest.approx(exact, rel=0.01)
    assert result["monitors/round/power"] == pytest.approx([k / 8], rel=0.01)
    assert abs(result["monitors/beside/power"][0]) < 1e-4 * k / 8


@pytest.mark.parametrize(("along", "turn"), [(a, turn) for a in range(3) for turn in (1, 2)])
def test_a_plane_wave_carries_its_intensity_each_way(lockstep, along, turn):
    def point(position, sideways):
        return [position if a == along else sideways for a in range(3)]

    def flux(name, first, last):
        return span(point(first, 0), point(last, 0.02), name=name, type="flux", frequencies=[1e9])

    # This sheet of current makes 1 V/m, and the monitors divide by its value, but not its profile.
    sheet = span(point(0.2, 0), point(0.2, 0.02), value=ricker(1e9), profile=2 * EPS0 * C0)
    config = light(
        point(80, 2),
        point(0.005, 0.01),
        units="si",
        time={"end": 8e-9},
        boundary={"all": "periodic", AXES[along]: "absorbing"},
        sources=[sheet | {"field": "E" + AXES[(along + turn) % 3]}],
        monitors=[
            flux("on", 0.3137, 0.3137),
            flux("back", 0.0712, 0.0712),
            flux("box", 0.25, 0.37),
        ],
    )
    result = run(lockstep, config)
    on, back, closed = (result[f"monitors/{n}/power"][0] / 0.02**2 for n in ("on", "back", "box"))
    assert [on, back] == pytest.approx([1.3272e-3, -1.3272e-3], rel=0.01)
    assert abs(closed) < 1e-8


def test_a_source_on_a_seam_gives_its_power_with_the_same_bits(lockstep):
    config = light(
        [48, 30],
        0.01,
        units="si",
        time={"end": 1.2e-8},
        boundary="absorbing",
        sources=[{"at": [0.24, 0.15], "value": ricker(1e9)}],
        monitors=[span([0.08, 0.05], [0.36, 0.25], name="m", type="flux", frequencies=["1 GHz"])],
    )
    powers = {
        run(lockstep, config, f"run.streams={parts}", warned=None)["monitors/m/power"][0]
        for parts in (1, 2, 6)
    }
    assert list(powers) == pytest.approx([986.96], rel=0.01)


@pytest.mark.parametrize("make", [light, sound])
def test_a_point_source_in_3d_gives_its_power(lockstep, make):
    config = make(
        [10, 10, 10],
        time={"end": 170},
        boundary={"all": absorbing(8)},
        sources=[{"at": [5, 5, 4.5], "value": ricker(0.03)}],
        monitors=[span([1.3, 1.6, 1], [8.8, 9, 8.4], name="m", type="flux", frequencies=[0.03])],
    )
    exact = (2 * np.pi * 0.03) ** 2 / (12 if make is light else 8) / np.pi
    assert run(lockstep, config)["monitors/m/power"] == pytest.approx([exact], rel=0.02)


def test_sound_in_1d_meets_a_step(lockstep):
    config = sound(
        400,
        0.005,
        time={"end": 12},
        boundary="absorbing",
        layers=[span(1.2031, 2, speed=1.5, density=2)],
        sources=[{"x": 0.3, "value": ricker(1)}],
        monitors=[
            {"name": "power", "type": "flux", "x": 0.7013, "frequencies": [1]},
            {"name": "at", "type": "field", "x": 1.6012, "frequencies": [1]},
        ],
    )
    result = run(lockstep, config)
    exact = 0.5 * 1.5 * np.exp(2j * np.pi * (0.9031 + 0.3981 / 1.5))
    assert amplitude(result, "at", "p").item() == pytest.approx(exact, rel=2e-3)
    assert amplitude(result, "at", "v").item() == pytest.approx(exact / 3, rel=2e-3)
    assert result["monitors/power/power"] == pytest.approx([0.75 / 8], rel=2e-3)


@pytest.mark.parametrize(("wall", "sign"), [("pec", -1), ("pmc", 1)])
def test_a_monitor_at_a_wall_sees_its_mirror_image(lockstep, wall, sign):
    config = light(
        [100, 3],
        0.02,
        time={"end": 16},
        boundary={"left": "absorbing", "right": wall, "y": "periodic"},
        sources=[span([0.5, 0], [0.5, 0.06], value=ricker(0.5))],
        monitors=[
            span([1.8, 0], [2, 0], name="near", type="field", frequencies=[0.5]),
            {"name": "on", "type": "field", "at": [2, 0.06], "frequencies": [0.5]},
        ],
    )
    result = run(lockstep, config)
    for name in ("near", "on"):
        x = result[f"monitors/{name}/x"]
        direct, mirrored = np.exp(1j * np.pi * (x - 0.5)) / 2, np.exp(1j * np.pi * (3.5 - x)) / 2
        assert error(amplitude(result, name, "Ez").ravel(), direct + sign * mirrored) < 3e-3
        assert error(amplitude(result, name, "Hy").ravel(), sign * mirrored - direct) < 3e-3


def test_a_second_source_of_a_higher_frequency_does_not_fold_into_the_band(lockstep):
    first = {"at": [8, 8], "value": ricker(0.01)}
    config = light(
        [16, 16],
        time={"steps": 2400, "dt": 0.5},
        boundary="absorbing",
        sources=[first],
        monitors=[{"name": "m", "type": "field", "at": [4, 5], "frequencies": [0.01]}],
    )
    alone = amplitude(run(lockstep, config), "m", "Ez")
    # Their frequencies are those that samples at every 24th to 84th step would fold onto 0.01.
    hum = " + ".join(f"sin(2*pi*{2 / stride + 0.01}*t)" for stride in range(24, 96, 12))
    other = {"at": [5, 5], "value": f"({hum})*exp(-((t - 600)/150)^2)"}
    both = run(lockstep, config | {"sources": [first, other]}, warned=None)
    assert amplitude(both, "m", "Ez") == pytest.approx(alone, rel=1e-3)
