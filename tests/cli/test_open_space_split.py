"""Absorbers, poles, cut cells and monitors keep their bits, however a run is carried out."""

import numpy as np
import pytest
from results import assert_same_bits, assert_same_result, attributes, contents
from scenes import absorbing, ball, box, light, polygon, ricker, sound, span
from solving import sets

METAL = {"drude": {"omega_p": 1, "gamma": 0.1}, "lorentz": {"delta_eps": 1, "omega_0": 0.5}}
THIN = absorbing(5)


def scene(kind, planes=36):
    """Shapes and monitors lie across the halves and thirds of x, where parts meet."""
    axes = 3 if "3D" in kind else 2
    cells = [planes, 9, 7][:axes]

    def at(share, *rest):
        return [share * planes, *rest][:axes]

    is_sound = "sound" in kind
    hard = {"speed": 0.7, "density": 3} if is_sound else {"epsilon": 6}
    lossy = {"speed": 0.9, "damping": 0.1} if is_sound else METAL
    config = sound(cells) if is_sound else light(cells, 1, "Hz" if axes == 2 else None)
    frequencies = span(0.02, "f", points=3)
    config |= {
        "precision": "f32" if "f32" in kind else "f64",
        "parameters": {"r": 2.7, "f": 0.03},
        "time": {"steps": 150, "dt": 0.4},
        "shapes": [
            ball(at(0.5, 4.3, 3.4), "r", **hard),
            box(at(0.3, 0, 1.2), at(0.36, 3.3, 7), **lossy),
            polygon([at(0.6, 1, 0)[:2], at(0.7, 2.2, 0)[:2], at(0.66, 8.1, 0)[:2]], **hard),
            *([] if is_sound else [box(at(0.8, 2, 2), at(0.9, 5, 5), preset="pec")]),
        ],
        "monitors": [
            span(at(0.2, 1.3, 1), at(2 / 3, 8, 6.2), name="a", type="flux"),
            span(at(0.5, 0, 0), at(0.5, 9, 7), name="b", type="flux"),
            span(at(0, 0, 3.3), at(1, 9, 3.3), name="c", type="field"),
        ],
        "probes": [{"name": "p", "at": at(0.5, 1, 1), "field": "p" if is_sound else "Ey"}],
        "output": {"every": 50, "probe_every": 5},
    }
    for monitor in config["monitors"]:
        monitor["frequencies"] = frequencies
    band = span("0.02 Hz", "0.1 Hz", points=3) if is_sound else span(10, 50, points=3)
    if "scattering" in kind:
        return config | {"scattering": band, "boundary": {"all": THIN}}
    if "spectrum" in kind:
        return config | {"spectrum": band, "boundary": {"all": "periodic", "x": THIN}}
    source = {"at": at(0.5, 7.7, 2.1), "value": ricker(0.04)}
    boundary = {"all": THIN, "x": "periodic"} if "in a ring" in kind else {"all": THIN}
    return config | {
        "sources": [source | ({} if is_sound else {"field": "Ey"})],
        "boundary": boundary,
    }


KINDS = [
    "light",
    "light in a ring in f32",
    "light in 3D",
    "sound in 3D in f32",
    "scattering of light",
    "scattering of light in 3D in f32",
    "spectrum of light",
    "spectrum of sound",
]


def unsplit(lockstep, config):
    path = lockstep.result(config, "--backend", "reference", name="unsplit.h5")
    assert np.all(np.abs(contents(path)["monitors/a/power"]) > 0)
    return path


@pytest.mark.parametrize("kind", KINDS)
def test_streams_devices_and_fusing(lockstep, kind):
    config = lockstep.config(scene(kind))
    expected = unsplit(lockstep, config)
    for split in ["", "--fuse 1", "--streams 2 --threads 2", "--devices 0,0 --streams 3 --fuse 3"]:
        assert_same_result(lockstep.result(config, "--backend", "cpu", *split.split()), expected)


def test_each_backend(lockstep, backend):
    config = lockstep.config(scene("scattering of light"))
    found = lockstep.result(config, "--backend", backend, "--streams", 2)
    assert_same_result(found, unsplit(lockstep, config))


@pytest.mark.parametrize("kind", [KINDS[1], KINDS[5], KINDS[6]])
def test_ranks(lockstep, mpirun, kind):
    config = lockstep.config(scene(kind))
    found = lockstep.result(config, "--backend", "cpu", launcher=mpirun(3))
    assert_same_result(found, unsplit(lockstep, config))


@pytest.mark.parametrize("kind", [KINDS[0], KINDS[1], KINDS[4]])
def test_out_of_core(lockstep, kind):
    settings = scene(kind, planes=900)
    del settings["monitors"][2]
    settings["monitors"][0]["from"][0] = 0 if "scattering" in kind else 440
    config = lockstep.config(settings)
    limit = int(lockstep.json("check", config)["memory_bytes"] * 0.7)
    assert lockstep.json("run", config, "--backend", "cpu", "--memory-limit", limit)["out_of_core"]
    assert_same_result(lockstep.folder / "case.h5", unsplit(lockstep, config))


@pytest.mark.parametrize("kind", KINDS)
def test_an_extended_run(lockstep, kind):
    config = lockstep.config(scene(kind))
    lockstep.result(config, "--backend", "cpu", "--streams", 3, *sets("time.steps=50"))
    found = lockstep.result(config, "--backend", "cpu", "--resume", "--streams", 2)
    assert_same_result(found, unsplit(lockstep, config))


def test_a_run_that_was_killed(lockstep):
    settings = scene("light") | {"checkpoint": {"every": 1001}, "output": {"probe_every": 1000}}
    config = lockstep.config(settings | {"time": {"steps": 12_000}})
    with lockstep.start("run", config, "--backend", "cpu", "-o", "result.h5", "--quiet") as running:
        running.wait_until(lambda: any("checkpoint" in name for name in lockstep.files()))
        running.terminate()
        running.communicate()
    assert "result.h5" not in lockstep.files()
    found = lockstep.result(config, "--backend", "cpu", "--resume", "--streams", 2)
    assert_same_result(found, lockstep.result(config, "--backend", "cpu", name="whole.h5"))


def test_the_stop_on_decay_does_not_depend_on_the_split(lockstep):
    config = lockstep.config(
        light([12, 10], 0.1, shapes=[ball([0.6, 0.5], 0.4, epsilon=2)], scattering=span(3, 4))
    )
    whole = lockstep.result(config, "--backend", "cpu", name="whole.h5")
    assert_same_result(lockstep.result(config, "--backend", "cpu", "--streams", 3), whole)
    assert attributes(whole)["steps"] < lockstep.json("check", config)["steps"] / 10


def assert_variants_are_runs(lockstep, settings, name, values, datasets):
    swept = lockstep.config(settings | {"sweep": {name: values}}, "swept.yaml")
    variants = contents(lockstep.result(swept, "--backend", "cpu", name="swept.h5"))
    config = lockstep.config(settings)
    for number, value in enumerate(values):
        flags = sets(f"parameters.{name}={value}")
        alone = contents(lockstep.result(config, "--backend", "cpu", *flags))
        for dataset in datasets:
            assert_same_bits(variants[dataset][number], alone[dataset], dataset)
    assert not np.array_equal(*variants[datasets[0]])


POWERS = ["monitors/a/power", "monitors/b/power"]


@pytest.mark.parametrize(
    ("kind", "name", "values", "datasets"),
    [
        ("light", "r", [2.7, 3.3], [*POWERS, "monitors/c/Hz_im", "Hz", "material/epsilon"]),
        ("light", "f", [0.03, 0.09], [*POWERS, "monitors/a/frequency"]),
        ("scattering of light", "r", [2.7, 3.3], ["scattering/extinction", *POWERS]),
        ("spectrum of sound", "r", [2.7, 3.3], ["spectrum/R", *POWERS]),
    ],
)
def test_a_sweep_s_variants_are_runs_of_their_own(lockstep, kind, name, values, datasets):
    assert_variants_are_runs(lockstep, scene(kind), name, values, datasets)


def test_a_sweep_over_the_grid(lockstep):
    config = light(
        ["n", "n"],
        "1.2/n",
        parameters={"n": 12},
        shapes=[ball([0.6, 0.55], 0.4, epsilon=2)],
        scattering=span(3, 4, points=3),
        output={"fields": False},
    )
    assert_variants_are_runs(lockstep, config, "n", [12, 18], ["scattering/scattering"])


@pytest.mark.parametrize("driven_by", ["spectrum", "source"])
def test_a_sweep_with_monitors_in_1d(lockstep, driven_by):
    config = light(
        100,
        0.02,
        parameters={"d": 0.3},
        layers=[span(0.5, "0.5 + d", epsilon=3, conductivity=1)],
        monitors=[
            span(0.4, 1.5, name="a", type="flux", wavelengths=[2, 3]),
            span(0.4, 1.5, name="b", type="field", wavelengths=[2, 3]),
        ],
    )
    if driven_by == "spectrum":
        config["spectrum"] = span(2, 3, points=2)
    else:
        config |= {
            "time": {"end": 30},
            "boundary": "absorbing",
            "sources": [{"x": 0.2, "value": ricker(0.4)}],
        }
    datasets = ["monitors/a/power", "monitors/b/E_re"]
    assert_variants_are_runs(lockstep, config, "d", [0.3, 0.71], datasets)
    path = lockstep.config(config)
    found = lockstep.result(path, "--backend", "cpu", "--streams", 3)
    assert_same_result(found, unsplit(lockstep, path))


@pytest.mark.parametrize("kind", ["light", "scattering of light"])
def test_validate_and_bench(lockstep, kind):
    config = lockstep.config(scene(kind))
    assert "identical" in lockstep("validate", config, "--backends", "cpu").stdout
    timed = lockstep.json("bench", config, "--backends", "cpu", "--repeats", 1)["results"]
    assert {result["identical"] for result in timed} == {True}


def test_converge_finds_a_cross_section_s_order(lockstep):
    shapes = [ball([0.6, 0.5], 0.4, epsilon=2)]
    config = lockstep.config(light([12, 10], 0.1, shapes=shapes, scattering=span(3, 4, points=3)))
    rows = lockstep.json("converge", config, "--backend", "cpu")["results"]
    orders = {row["quantity"]: row["order"] for row in rows}
    assert orders["scattering/scattering"] == pytest.approx(2, abs=0.5)
