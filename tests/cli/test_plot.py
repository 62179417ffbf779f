"""`plot`: the right picture for each kind of file, judged mostly by the text of an SVG.

tests/python/test_figures.py looks at what is on the axes.
"""

import shutil
import sys
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from conftest import ROOT
from PIL import Image, ImageSequence
from solving import sets

ROD = {
    "equation": "heat",
    "grid": {"length": 1, "cells": 20},
    "time": {"steps": 20},
    "material": {"diffusivity": 1},
    "initial": {"u": "x"},
    "boundary": "insulated",
}


def example(name):
    return ROOT / f"configs/{name}.yaml"


def texts(lockstep, file, *flags):
    lockstep("plot", *flags, file, "-o", "picture.svg")
    return texts_in(ElementTree.parse(lockstep.folder / "picture.svg"))


def texts_in(tree):
    return {"".join(text.itertext()).strip() for text in tree.iterfind(".//{*}text")}


@pytest.mark.parametrize(
    ("name", "assignments", "shown"),
    [
        ("impedance_step", [], {"Profiles of p", "p in space and time", "t (µs)", "steel"}),
        ("sine_mode", ["output.fields=false"], {"Totals", "heat"}),
        ("sine_mode", ["time.end=0", "grid.cells=1"], {"Profiles of u"}),
        ("wall_sweep", ["time.end=24 h"], {"flux by insulation", "All 15 variants", "300 mm"}),
    ],
)
def test_a_result_gets_its_picture(lockstep, name, assignments, shown):
    assert shown <= texts(lockstep, lockstep.result(example(name), *sets(*assignments)))


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (["bench", "--backends", "cpu", "--repeats", 1], {"bandwidth ceiling", "updates a second"}),
        (["validate", "--backends", "cpu"], {"cpu", "identical", "Final u"}),
        (["converge"], {"rms change", "2.00 u"}),
    ],
)
def test_a_report_gets_its_picture(lockstep, command, shown):
    lockstep(command[0], example("sine_mode"), *command[1:], "-o", "report.h5")
    assert shown <= {" ".join(text.split()) for text in texts(lockstep, "report.h5")}


def test_the_suites_report_shows_each_case_and_any_failure(lockstep):
    lockstep("validate", "--suite", "--backends", "cpu", "-o", "suite.h5")
    shown = texts(lockstep, "suite.h5")
    assert {"cpu against reference", "identical", "bragg", "tolerance"} <= shown
    assert "failed" not in shown
    with h5py.File(lockstep.folder / "suite.h5", "r+") as file:
        file["suite/passed"][20] = 0
    assert "failed" in texts(lockstep, "suite.h5")


def test_a_chart_and_its_map_share_their_unit(lockstep):
    config = ROD | {"grid": {"length": "2 um", "cells": 20}, "output": {"every": 1}}
    shown = texts(lockstep, lockstep.result(lockstep.config(config)))
    assert len({text for text in shown if text.startswith("x (")}) == 1


def test_flags_choose_what_is_drawn(lockstep):
    swept = {"parameters": {"a": 1}, "initial": {"u": "a*x"}, "sweep": {"a": [1, -2]}}
    result = lockstep.result(lockstep.config(ROD | swept))
    flags = "--dataset u --frame -1,0 --variant -1 --range -5cm:200mm --limits 1e-9: --log"
    shown = texts(lockstep, result, *flags.split())
    assert {"Profiles of u", "t = 0 ms", "x (mm)", "|u| (K or °C)", "10⁻⁸"} <= shown
    assert any(text.endswith("variant 1: a = -2") for text in shown)
    assert "no frame 99; give 0 to" in lockstep.error("plot", result, "--frame", 99)
    assert "result.png" not in lockstep.files()


def test_a_gif_has_a_still_for_each_frame_on_fixed_axes(lockstep):
    lockstep("plot", lockstep.result(example("sine_mode")), "-o", "rod.gif")
    with Image.open(lockstep.folder / "rod.gif") as gif:
        stills = [np.asarray(still.convert("RGB")) for still in ImageSequence.Iterator(gif)]
    # The mode decays, so the top of the blue line sinks.
    tops = [(still[:, 446] == (0, 0x72, 0xB2)).all(axis=1).argmax() for still in stills]
    assert len(tops) == 6 and tops[0] > 0 and (np.diff(tops) > 0).all()


def test_a_probes_name_stays_text(lockstep):
    names = ["in/out", "'a' \"b\"", "`echo x`", "@m $1 #", "$x_1^2$ {\\n}", "<&> Δθ", "100%s"]
    probes = [{"name": name, "x": 0.5} for name in names]
    assert set(names) <= texts(lockstep, lockstep.result(lockstep.config(ROD | {"probes": probes})))


def test_a_character_that_no_font_has_becomes_a_question_mark(lockstep):
    pictures = []
    for name in ("a\U000e1234", "a?"):
        lockstep("run", lockstep.config(ROD | {"probes": [{"name": name, "x": 0.5}]}), "--plot")
        pictures.append((lockstep.folder / "case.png").read_bytes())
    assert pictures[0] == pictures[1]


def test_a_failed_run_shows_its_whole_frames(lockstep):
    growing = sets("parameters.courant=1.1", "time.steps=5000")
    lockstep("run", example("advection_stencil"), *growing, "-o", "grown.h5", status=3)
    shown = texts(lockstep, "grown.h5.partial")
    assert "u in space and time" in shown and any("failed" in text for text in shown)


def python_without_libraries(folder):
    program = folder / "python3"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
    program.chmod(0o755)
    return program


@pytest.mark.parametrize("lacking", ["No such file", "No module named"])
def test_only_plots_need_python(lockstep, tmp_path_factory, lacking):
    folder = tmp_path_factory.mktemp("python")
    python = folder / "none" if lacking == "No such file" else python_without_libraries(folder)
    bare = {"env": {"LOCKSTEP_PYTHON": str(python)}}
    config = lockstep.config(ROD)
    message = lockstep.error("run", config, "--plot", status=3, **bare)
    assert lacking in message and "pip install matplotlib" in message
    assert lockstep.files() == {"case.yaml"}
    lockstep("run", config, **bare)
    assert "python3-matplotlib" in lockstep.error("plot", "case.h5", status=3, **bare)
    assert lockstep.files() == {"case.yaml", "case.h5"}


@pytest.mark.skipif(sys.executable != "/usr/bin/python3", reason="needs the system's Python")
def test_the_systems_python_draws_if_the_first_cannot(lockstep, tmp_path_factory):
    first = python_without_libraries(tmp_path_factory.mktemp("python"))
    env = {"PATH": str(first.parent), "LOCKSTEP_PYTHON": ""}
    lockstep("plot", lockstep.result(lockstep.config(ROD)), env=env)
    assert (lockstep.folder / "result.png").read_bytes().startswith(b"\x89PNG")


def test_the_users_modules_and_settings_do_not_reach_a_picture(lockstep):
    result = shutil.copy(lockstep.result(lockstep.config(ROD)), lockstep.folder / "-a b.h5")
    lockstep("plot", "-o", "first.png", "--", result.name)
    for name in ("lockstep", "runpy", "numpy", "matplotlib", "argparse"):
        (lockstep.folder / f"{name}.py").write_text("raise SystemExit(3)")
    (lockstep.folder / "matplotlibrc").write_text("text.usetex: True\nsavefig.dpi: 20\n")
    lockstep("plot", result, "-o", "second.png", env={"MPLBACKEND": "no such backend"})
    first, second = (lockstep.folder / f"{name}.png" for name in ("first", "second"))
    assert first.read_bytes() == second.read_bytes()


def test_a_wrong_file_or_format_is_refused(lockstep):
    config = lockstep.config(ROD)
    assert ".png, .svg or .gif" in lockstep.error("plot", lockstep.result(config), "-o", "a.pdf")
    assert "case.yaml" in lockstep.error("plot", config)
    assert lockstep.files() == {"case.yaml", "result.h5"}


# A hot slab moves along x, by a cell each step.
SLAB = {
    "equation": "custom",
    "grid": {"cells": [6, 4, 3], "spacing": 1},
    "time": {"steps": 3},
    "update": {"u": "u[-1, 0, 0]"},
    "initial": {"u": "x < 1 ? 1 : 0"},
    "boundary": "periodic",
    "output": {"every": 1},
}


def test_a_volume_is_drawn_after_its_run_and_sliced_by_a_flag(lockstep):
    assert "case.png" in lockstep("run", lockstep.config(SLAB), "--plot").stdout
    assert (lockstep.folder / "case.png").read_bytes().startswith(b"\x89PNG")
    shown = texts(lockstep, "case.h5", "--slice", "y=250cm", "--frame", 1)
    assert {"u at y = 2.5 m, t = 1 s", "x (m)", "z (m)"} <= shown
    assert "give a place from 0 m to 3 m" in lockstep.error("plot", "case.h5", "--slice", "z=-1")


def test_an_animation_moves_every_plane(lockstep):
    lockstep("plot", lockstep.result(lockstep.config(SLAB)), "-o", "a.gif")
    with Image.open(lockstep.folder / "a.gif") as gif:
        stills = [np.array(still.convert("RGB"), int) for still in ImageSequence.Iterator(gif)]
    hot = [
        (abs(still[:, :860] - (0xFD, 0xE7, 0x25)).sum(axis=2) < 9).any(axis=0) for still in stills
    ]
    starts = np.diff([columns.argmax() for columns in hot])
    assert len(stills) == 4 and starts.min() > 20 and np.ptp(starts) <= 1
    # Two maps cross the slab. It fills the third, which is four cells wide, when it gets there.
    assert [round(columns.sum() / starts[0]) for columns in hot] == [2, 2, 2, 6]


def checked(lockstep, config):
    """The texts of the picture that `check --plot` draws, which is drawn again as an SVG."""
    python = lockstep.folder / "python"
    draw = f'"{sys.executable}" "$@"'
    python.write_text(f"#!/bin/sh\ntee given | {draw} && {draw} --format svg <given >check.svg\n")
    python.chmod(0o755)
    lockstep("check", lockstep.config(config), "--plot", env={"LOCKSTEP_PYTHON": str(python)})
    assert (lockstep.folder / "case.check.png").read_bytes().startswith(b"\x89PNG")
    return texts_in(ElementTree.parse(lockstep.folder / "check.svg"))


def test_check_draws_what_lies_on_a_volume(lockstep):
    band = {"from": "15 MHz", "to": "25 MHz"}
    plane = {"from": [9, 0, 0], "to": [9, 8, 8], "frequencies": [2e7]}
    config = {
        "equation": "maxwell",
        "grid": {"cells": [12, 8, 8], "spacing": 1},
        "time": {"steps": 1},
        "boundary": "absorbing",
        "shapes": [
            {"sphere": {"center": [4.5, 3.5, 2.5], "radius": 2}, "epsilon": 2, "mu": 1},
            {"box": {"from": [7, 0, 0], "to": [8, 8, 4]}, "preset": "pec"},
        ],
        "sources": [{"at": [1, 1, 1], "value": {"pulse": band}}],
        "monitors": [{"name": "$x_1^2$", "type": "flux"} | plane],
    }
    shown = checked(lockstep, config)
    assert {"epsilon", "x = 4.5 m", "y = 3.5 m", "z = 2.5 m", "$x_1^2$", "sources.0"} <= shown
    assert {"source", "flux monitor", "absorber", "perfect conductor", "off this plane"} <= shown
    assert not {"mu", "probe", "plane wave"} & shown


def test_check_draws_a_plane_wave_and_the_fits(lockstep):
    config = {
        "equation": "maxwell",
        "grid": {"cells": [10, 10], "spacing": "5 nm"},
        "shapes": [{"circle": {"center": ["25 nm"] * 2, "radius": "15 nm"}, "index": "3+0.2i"}],
        "scattering": {"from": "500 nm", "to": "600 nm", "points": 3},
    }
    assert {"plane wave", "x (nm)", "data", "fit"} <= checked(lockstep, config)


def test_check_draws_a_grid_without_materials(lockstep):
    config = SLAB | {"probes": [{"name": "spot", "at": [1, 1, 1]}]}
    assert {"Grid", "spot", "probe"} <= checked(lockstep, config)


def test_outlines_stay_over_an_animation(lockstep):
    shapes = [{"box": {"from": [2, 1], "to": [4, 3]}, "c": 0}]
    changes = {"grid": {"cells": [6, 4], "spacing": 1}, "material": {"c": 1}, "shapes": shapes}
    config = SLAB | changes | {"update": {"u": "c*u[-1, 0]"}}
    lockstep("plot", lockstep.result(lockstep.config(config)), "-o", "a.gif")
    with Image.open(lockstep.folder / "a.gif") as gif:
        rows = [
            np.array(still.convert("RGB"))[326, 100:790] for still in ImageSequence.Iterator(gif)
        ]
    # Only the white lines have much blue in them.
    assert [np.unique((np.flatnonzero(row[:, 2] > 160) + 70) // 120).tolist() for row in rows] == [
        [2, 4]
    ] * 4
