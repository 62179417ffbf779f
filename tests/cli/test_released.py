"""What scripts rely on: the examples' checksums, and each command's JSON keys and exit statuses."""

import signal

import pytest
from cases import ROD
from conftest import ROOT

CHECKSUMS = {
    "absorbing_boundary": "2ae1aabf289321eb",
    "acoustic_cylinder": "a9a3598a90084139",
    "advection_stencil": "929602fb03379ef3",
    "barrier": "232e3e01f6a6a9e3",
    "bragg": "8011a0125c9d1234",
    "burgers": "247b5bc339fe2425",
    "buried_pipe": "ee463413bbea61dd",
    "cavity_3d": "9399eea9af0b1077",
    "coating_sweep": "844189e01123dc19",
    "coherent_state": "b04d80e8b9790e22",
    "concrete_fire": "8986a1a27654c086",
    "cube_quench": "37e6536f3d023c82",
    "custom_laplacian": "5558baf27fc0ed26",
    "dipole_power": "06d5eabf18f12168",
    "drude_film": "222a5c917dfe4b19",
    "fisher_kpp": "91b669f4c1b4afee",
    "fitzhugh_nagumo": "9cf731057aa449f4",
    "fresnel": "1317936311127ac6",
    "gold_film": "437c19f742e4fb52",
    "gold_nanoparticle": "93085cc84ee21aef",
    "grating": "12766bf1bf971a9d",
    "gray_scott_2d": "b50f0e7402d67a84",
    "heat_inclusion": "2d89cffacc7d7d55",
    "heat_sink": "fd16235c7cea733f",
    "impedance_step": "f1e109380cd710d1",
    "insulated_contact": "a6a455cd329de082",
    "insulated_pipe": "1edf74af6188ead1",
    "kirchhoff": "a24b4a7a79758b11",
    "kuramoto_sivashinsky": "fcb1b2727aec319e",
    "laplacian": "45febdb22d7430f0",
    "mie_cylinder": "8d3f0619f0a8127a",
    "mie_sphere": "eb65c671a91b4091",
    "nafems_t3": "4b69fa16f6501010",
    "nafems_t4": "ebcfe2700b999168",
    "photonic_crystal": "8d02afb6ce70e4f2",
    "quench": "28f4f13f8e163385",
    "radial_cylinder": "f4aa53f17a9b1117",
    "radial_sphere": "dfb96a81d485c80a",
    "radiating_wall": "4a1014505671fb89",
    "room_modes": "22e14382756596ef",
    "silica_slab": "b6259f3d6e9bc004",
    "silicon_film": "8db414b924a2c1a9",
    "sine_mode": "46514b4719c1f998",
    "stefan": "4c6ac5b5b55ea159",
    "ultrasound_lens": "5075e483c5c095c3",
    "wall_daily_cycle": "c924b1ac9619c81f",
    "wall_steady": "b88a6d88e32d6e4d",
    "wall_sweep": "fbfcae40038479be",
    "waveguide_bend": "d518425f06dca1db",
}

RUN = (
    "backend device cells steps dt step_seconds total_seconds updates_per_s checksum output status "
    "shape variants ranks parts fuse out_of_core notes fits warnings"
)
VERDICT = "identical max_abs_error max_ulp first_difference where"
# For each command, the keys of its object (under "") and of the objects inside it.
KEYS = {
    "run case.yaml": {"": RUN},
    "run case.yaml --trace trace.json": {
        "": f"{RUN} overlap",
        "overlap": "kernels_s kernels_side_by_side_s copies_s copies_hidden_s writes_s "
        "writes_hidden_s",
    },
    "check case.yaml": {
        "": "equation precision variants cells spacing origin dt dt_limit dt_limit_cause steps "
        "frames memory_bytes file_bytes shape tables fits picture output warnings"
    },
    "bench case.yaml --backends reference --repeats 1": {
        "": "results skipped checked checked_against output",
        "results": "backend device streams fuse median_s min_s max_s updates_per_s identical "
        "setup_s upload_s download_s times_s ratio_to_plain bandwidth_ceiling arithmetic_ceiling "
        "out_of_core interpreted",
    },
    "validate case.yaml --backends reference": {
        "": "passed results skipped output",
        "results": f"backend device {VERDICT}",
    },
    "validate --suite --backends cpu": {
        "": "passed results skipped",
        "results": "backend case quantity value limit passed detail",
    },
    "converge sine_mode": {"": "cells results", "results": "quantity unit order error change"},
    "compare a.h5 a.h5": {
        "": f"{VERDICT} agrees datasets",
        "datasets": f"dataset agrees {VERDICT}",
    },
    "export a.h5 u -o u.csv": {"": "output"},
    "plot a.h5": {"": "output"},
    "devices": {"": "backends", "backends": "name available reason devices"},
    "examples": {"": "examples", "examples": "name summary"},
    "examples laplacian": {"": "name config"},
}

OVERFLOWS = """
equation: stencil
grid: {cells: 10}
time: {steps: 2000}
weights: [1, 1, 1]
initial: 1
boundary: periodic
"""
STATUSES = {
    "--version": 0,
    "--help": 0,
    "schema": 0,
    "completion bash": 0,
    "compare a.h5 b.h5 --atol 10": 0,
    "compare a.h5 b.h5": 1,
    "": 2,
    "walk": 2,
    "completion csh": 2,
    "examples missing": 2,
    "devices --fast": 2,
    "run missing.yaml": 2,
    "run case.yaml --resume": 2,
    "check case.yaml --set time.dt=1": 2,
    "bench case.yaml --set time.steps=0": 2,
    "validate": 2,
    "validate case.yaml --suite": 2,
    "converge missing.yaml": 2,
    "compare a.h5 missing.h5": 2,
    "export a.h5 missing": 2,
    "plot missing.h5": 2,
    "run overflows.yaml": 3,
    "run case.yaml --backend reference --devices 7": 3,
    "bench overflows.yaml --backends reference": 3,
    "validate overflows.yaml --backends reference": 3,
}


@pytest.fixture
def folder(lockstep):
    """The program, in a folder with the files that the commands above name."""
    lockstep.config(OVERFLOWS, "overflows.yaml")
    config = lockstep.config(ROD)
    lockstep.result(config, name="a.h5")
    lockstep.result(config, "--set", "material.diffusivity=2", name="b.h5")
    return lockstep


def test_every_example_has_a_checksum():
    assert {path.stem for path in (ROOT / "configs").glob("*.yaml")} == set(CHECKSUMS)


@pytest.mark.parametrize("name", CHECKSUMS)
def test_an_example_keeps_its_checksum_and_has_no_warning(lockstep, name):
    summary = lockstep.json("run", ROOT / f"configs/{name}.yaml", "-o", "result.h5")
    assert (summary["checksum"], summary["warnings"]) == (CHECKSUMS[name], [])


@pytest.mark.parametrize("command", KEYS)
def test_a_command_keeps_its_json_keys(folder, command):
    printed = folder.json(*command.split())
    for name, keys in KEYS[command].items():
        inner = printed[name] if name else printed
        objects = inner if isinstance(inner, list) else [inner]
        assert {frozenset(one) for one in objects} == {frozenset(keys.split())}


def test_a_skipped_backend_keeps_its_json_keys(bare_lockstep):
    printed = bare_lockstep.json("validate", bare_lockstep.config(ROD), "--backends", "opencl")
    assert [set(one) for one in printed["skipped"]] == [{"backend", "reason"}]


@pytest.mark.parametrize("command", STATUSES)
def test_a_command_keeps_its_exit_status(folder, command):
    status = STATUSES[command]
    folder(*command.split(), status=status)
    if status > 1:
        printed = folder.json(*command.split(), status=status)
        assert set(printed) == {"error", "exit_status"}
        assert printed["exit_status"] == status


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_its_exit_status(lockstep, number):
    endless = ["run", lockstep.config(ROD), "--set", "time.steps=1e12", "-o", "a.h5"]
    with lockstep.start(*endless) as process:
        process.wait_until(lambda: "a.h5.partial" in lockstep.files())
        process.send_signal(number)
        process.finish(128 + number)
