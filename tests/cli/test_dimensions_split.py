"""Random configs in 2D and 3D keep their bits, however they are split, resumed or swept."""

import itertools
import json
import os

import numpy as np
import pytest
from grids import AXES, LIGHT, WALLS, Grid
from results import assert_same_bits, assert_same_result, contents
from solving import sets

SEEDS = range(int(os.environ.get("LOCKSTEP_SEEDS", "8")))
SIGNAL = "k*sin(3*t)"
WALL_TYPES = {
    "heat": [
        "insulated",
        "padding",
        {"type": "fixed", "value": 2},
        {"type": "flux", "value": SIGNAL},
        {"type": "convective", "h": 2, "ambient": SIGNAL},
    ],
    "wave": ["rigid", "free"],
    "maxwell": ["pec", "pmc"],
    "custom": ["insulated", "padding", {"type": "fixed", "value": SIGNAL}],
}
MATERIALS = {
    "heat": ({"diffusivity": "1 + y/50"}, {"diffusivity": "k", "heating": "x"}),
    "wave": ({"speed": "1 + y/50"}, {"speed": "k", "density": 3, "damping": 0.1}),
    "maxwell": ({"mu": "1 + y/50"}, {"epsilon": 2, "drude": {"omega_p": "k", "gamma": 0.1}}),
    "custom": ({"c": "1 + y/50"}, {"c": "k"}),
}


def random_config(seed, planes=None):
    """The seed's last three bits choose the equation and the dimension."""
    random = np.random.default_rng(seed)

    def pick(choices):
        return choices[random.integers(len(choices))]

    equation = list(WALL_TYPES)[seed % 4]
    across = [pick([1, 2, 3, 7, 12]) for _ in range(1 + seed // 4 % 2)]
    grid = Grid(planes or pick([6, 12, 37, 60]), *across)
    config = {
        "equation": equation,
        "precision": pick(["f64", "f32"]),
        "units": "natural",
        "parameters": {"k": 0.5},
        "grid": grid.keys,
        "time": {"steps": 45, "dt": 0.003 if equation in ("heat", "custom") else 0.05},
        "material": MATERIALS[equation][0],
        "layers": [{"from": -0.6, "to": grid.at(0.5, 0, 0)[0], **MATERIALS[equation][1]}],
        "boundary": {},
        "output": {"every": 20, "probe_every": 5},
    }
    for a in grid.axes:
        types = ["periodic"] if random.random() < 0.5 else WALL_TYPES[equation]
        config["boundary"] |= {wall: pick(types) for wall in WALLS[a]}

    fields = ["u", "v"]
    if equation == "heat":
        fields = ["u", *(f"flux_{AXES[a]}" for a in grid.axes)]
    elif equation == "wave":
        fields = ["p", *(f"v{AXES[a]}" for a in grid.axes)]
    elif equation == "maxwell":
        if len(across) == 1:
            config["polarization"] = pick(["Ez", "Hz"])
        fields = LIGHT[config.get("polarization")]
    else:
        corner = ", ".join(str(pick([-2, -1, 1])) for _ in grid.axes)
        config["rates"] = {"u": f"c*laplacian(u) - v[{corner}]*c[{corner}]", "v": "u - v^3 + x*t"}
        config["time"]["method"] = pick(["euler", "rk4"])
    started = fields[:1] if equation == "heat" else fields
    config["initial"] = {field: {"random": {"seed": seed}} for field in started}

    # Parts meet at halves and thirds of the grid.
    def place():
        first, last = np.sort(random.choice([0, 1 / 3, 0.5, 0.77, 1], (2, 3)), axis=0)
        return pick([{"at": grid.at(*first)}, {"at": grid.at(*last)}, grid.box(first, last)])

    config["probes"] = [{"name": f"p{i}", "field": pick(fields), **place()} for i in range(8)]
    if equation != "custom":
        config["sources"] = [
            {"value": SIGNAL, "profile": pick([1, "x*y"]), **place()}
            | ({"field": pick(fields)} if equation == "maxwell" else {})
            for _ in range(4)
        ]
    return config


def unsplit(lockstep, config, *arguments):
    return lockstep.result(config, *arguments, "--backend", "reference", name="unsplit.h5")


@pytest.mark.parametrize("seed", SEEDS)
def test_streams_devices_and_fusing(lockstep, seed):
    config = lockstep.config(random_config(seed))
    expected = unsplit(lockstep, config)
    for split in ["--fuse 1", "--streams 2", "--devices 0,0 --streams 3 --fuse 3"]:
        assert_same_result(lockstep.result(config, "--backend", "cpu", *split.split()), expected)


@pytest.mark.parametrize("boundary", ["insulated", "periodic"])
def test_the_longer_passes_of_a_large_2d_grid(lockstep, boundary):
    config = lockstep.config(
        {
            "equation": "heat",
            "precision": "f32",
            "grid": {"cells": [8009, 1009], "spacing": 1},
            "time": {"steps": 71},
            "material": {"diffusivity": 1},
            "initial": {"u": {"random": {"seed": 1}}},
            "sources": [{"at": [4004.5, 3.5], "value": "sin(t)"}],
            "probes": [{"name": "near", "at": [4002.5, 0.5]}],
            "boundary": boundary,
            "output": {"fields": False},
        }
    )

    def run(name, *flags):
        return lockstep.json("run", config, "--backend", "cpu", "-o", name, *flags)

    short = run("small.h5", *sets("grid.cells=[8009, 200]"))["fuse"]
    plain = run("plain.h5", "--fuse", 1)
    for streams in 1, 2:
        tiled = run("tiled.h5", "--streams", streams)
        assert tiled["fuse"] > short and tiled["checksum"] == plain["checksum"]
        assert_same_result(lockstep.folder / "tiled.h5", lockstep.folder / "plain.h5")


@pytest.mark.parametrize("seed", SEEDS)
def test_out_of_core(lockstep, seed):
    config = lockstep.config(random_config(104 + seed, planes=900))
    limit = int(lockstep.json("check", config)["memory_bytes"] * 0.6)
    assert lockstep.json("run", config, "--backend", "cpu", "--memory-limit", limit)["out_of_core"]
    assert_same_result(lockstep.folder / "case.h5", unsplit(lockstep, config))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_resumed_run_and_a_sweep_s_variant(lockstep, seed):
    settings = random_config(200 + seed)
    config = lockstep.config(settings)
    expected = unsplit(lockstep, config)
    lockstep.result(config, "--backend", "cpu", "--set", "time.steps=20")
    found = lockstep.result(config, "--backend", "cpu", "--resume", "--streams", 2)
    assert_same_result(found, expected)

    swept = lockstep.config(settings | {"sweep": {"k": [0.3, 0.5]}}, "swept.yaml")
    variants = contents(lockstep.result(swept, "--backend", "cpu", name="swept.h5"))
    alone = contents(expected)
    for name in [*settings["initial"], *(f"probes/p{i}" for i in range(8))]:
        assert_same_bits(variants[name][1], alone[name], name)


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if seed % 8 in (0, 3, 5, 6)])
def test_ranks(lockstep, mpirun, seed):
    config = lockstep.config(random_config(304 + seed))
    found = lockstep.result(config, "--backend", "cpu", launcher=mpirun(3))
    assert_same_result(found, unsplit(lockstep, config))


def slices_of(lockstep, seed):
    """Yields configs that store a part of each frame, and what they must store."""
    settings = random_config(400 + seed)
    settings["probes"] = [probe for probe in settings["probes"] if "at" in probe]
    whole = contents(unsplit(lockstep, lockstep.config(settings)))
    random = np.random.default_rng(seed)
    axes = AXES[: len(settings["grid"]["cells"])]
    for cut in [*axes, axes[1:], ""]:
        cells = {
            axis: random.choice([0, len(whole[axis]) // 2, len(whole[axis]) - 1]) for axis in cut
        }
        fields = (
            [str(random.choice(list(settings["initial"])))] if seed % 3 else settings["initial"]
        )
        output = settings["output"] | {"fields": list(fields), "totals": False}
        if cut:
            output["slice"] = {axis: float(whole[axis][cell]) for axis, cell in cells.items()}
        kept = [slice(cells[a], cells[a] + 1) if a in cells else slice(None) for a in axes]
        config = lockstep.config(settings | {"output": output}, "sliced.yaml")
        yield config, {field: whole[field][(slice(None), *kept)] for field in fields}


def assert_stores(result, expected):
    found = contents(result)
    assert not any(name.startswith("totals") for name in found)
    for name, values in expected.items():
        assert_same_bits(found[name], values, name)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_slice_is_part_of_the_whole(lockstep, seed):
    for config, expected in slices_of(lockstep, seed):
        assert_stores(lockstep.result(config, "--backend", "cpu", "--streams", 2), expected)


def test_a_slice_on_each_backend(lockstep, backend):
    for config, expected in slices_of(lockstep, 6):
        assert_stores(lockstep.result(config, "--backend", backend), expected)


def test_a_slice_from_ranks(lockstep, mpirun):
    config, expected = next(itertools.islice(slices_of(lockstep, 5), 2, None))
    assert_stores(lockstep.result(config, "--backend", "cpu", launcher=mpirun(3)), expected)


def test_only_what_is_stored_is_downloaded(lockstep):
    def downloads(**output):
        flags = sets(f"output={json.dumps(output)}", "time.steps=20", "probes=[]")
        lockstep("run", "cavity_3d", "--backend", "cpu", "--trace", "trace.json", *flags)
        events = json.loads((lockstep.folder / "trace.json").read_text())["traceEvents"]
        return sum(event["name"] == "download" for event in events)

    ends = downloads(frames=2)
    one_field = downloads(frames=3, fields=["Ez"], totals=False) - ends
    assert downloads(frames=3) - ends == 6 * one_field > 0
    assert downloads(frames=3, fields=False, totals=False) == ends


@pytest.mark.parametrize("output", [{}, {"slice": {"y": 2.5}}, {"fields": ["u"]}])
def test_a_frame_is_never_stored_with_a_value_that_is_not_finite(lockstep, output):
    config = {
        "equation": "custom",
        "grid": {"cells": [8, 6, 5], "spacing": 1},
        "time": {"steps": 6, "dt": 1},
        "update": {"n": "n + 1", "u": "sqrt(abs(n - 2) - 0.5)"},
        "boundary": "periodic",
        "output": {"every": 1} | output,
    }
    message = lockstep.error("run", lockstep.config(config), "--backend", "cpu", status=3)
    assert "not finite at step 3" in message
    kept = contents(lockstep.folder / "case.h5.partial")["u"]
    assert len(kept) == 3 and np.isfinite(kept).all()


@pytest.mark.parametrize(
    ("output", "totals"),
    [({}, True), ({"slice": {"z": 0.01}}, False), ({"slice": {"z": 0.01}, "fields": False}, True)],
)
def test_a_resumed_run_keeps_its_choice_of_totals(lockstep, output, totals):
    def flags(steps, **more):
        settings = sets(f"output={json.dumps(output | more)}", f"time.steps={steps}")
        return ["run", "cavity_3d", "--backend", "cpu", *settings]

    lockstep(*flags(4))
    assert "output.totals" in lockstep.error(*flags(8, totals=not totals), "--resume")
    lockstep(*flags(8, totals=totals), "--resume")
    assert ("totals/energy" in contents(lockstep.folder / "cavity_3d.h5")) == totals


def test_check_bench_and_converge(lockstep):
    grid = Grid(8, 10)
    config = lockstep.config(
        {
            "equation": "heat",
            "grid": grid.keys,
            "time": {"end": 0.1},
            "material": {"diffusivity": "1 + y/5"},
            "initial": {"u": "cos(pi*x)*cos(pi*(y - 0.5))"},
            "boundary": "insulated",
            "probes": [{"name": "a", "at": grid.at(0.125, 0.2)}],
        }
    )
    summary = lockstep.json("check", config)
    assert (summary["shape"], summary["cells"]) == ([8, 10], 80)
    timed = lockstep.json("bench", config, "--backends", "cpu", "--repeats", 1)["results"]
    assert {result["identical"] for result in timed} == {True}
    orders = {row["quantity"]: row["order"] for row in lockstep.json("converge", config)["results"]}
    assert [orders["u"], orders["probes/a"]] == pytest.approx([2, 2], abs=0.2)
