"""`plot`: the right picture for each kind of file, judged mostly by the text of an SVG."""

import re
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from conftest import ROOT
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


def drawn(lockstep, file):
    lockstep("plot", file, "-o", "picture.svg")
    return ElementTree.parse(lockstep.folder / "picture.svg")


def texts(lockstep, file):
    tree = drawn(lockstep, file)
    return {"".join(text.itertext()).strip() for text in tree.iterfind(".//{*}text")}


@pytest.mark.parametrize(
    ("name", "assignments", "shown"),
    [
        ("impedance_step", [], {"Profiles of p", "p in space and time", "t (µs)", "steel"}),
        ("quench", [], {"x (mm)", "u (K or °C)", "wetted face"}),
        ("barrier", ["grid.spacing=0.2"], {"Profiles of density", "potential", "transmitted"}),
        ("gold_film", [], {"wavelength (nm)", "R", "T", "A"}),
        ("sine_mode", ["output.fields=false"], {"Totals", "heat"}),
        ("sine_mode", ["time.end=0", "grid.cells=1"], {"Profiles of u"}),
        ("wall_sweep", ["time.end=24 h"], {"flux by insulation", "All 15 variants", "300 mm"}),
        (
            "coating_sweep",
            ["sweep.outer.points=3", "sweep.inner.points=4"],
            {"mean R by outer and inner", "outer (nm)", "inner (nm)"},
        ),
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


def test_a_gif_has_a_still_for_each_frame(lockstep):
    lockstep("plot", lockstep.result(example("sine_mode")), "-o", "rod.gif")
    gif = (lockstep.folder / "rod.gif").read_bytes()
    # Each still is a control block and then an image.
    stills = re.split(rb"\x21\xf9\x04....\x00\x2c", gif, flags=re.DOTALL)[1:]
    assert gif.startswith(b"GIF89a") and len(set(stills)) == 6


def test_a_spike_of_one_cell_in_ten_million_shows(lockstep):
    spike = {
        "precision": "f32",
        "grid": {"cells": 10**7, "spacing": 1},
        "time": {"steps": 0},
        "initial": {"u": "abs(x - 7654321.5) < 0.1"},
    }
    lockstep("run", lockstep.config(ROD | spike), "--plot")
    assert (lockstep.folder / "case.png").read_bytes().startswith(b"\x89PNG")
    paths = drawn(lockstep, "case.h5").iterfind(".//{*}path[@d]")
    (lockstep.folder / "case.h5").unlink()
    curve = max((path.get("d") for path in paths), key=len)
    # The first stroke is the sample in the key.
    x, y = np.array(re.findall(r"L([\d.]+),([\d.]+)", curve)[1:], float).T
    assert np.median(y) - y.min() > 300
    assert x[y.argmin()] == pytest.approx(np.interp(0.7654, [0, 1], [x[0], x[-1]]), abs=2)


def test_a_probes_name_stays_text(lockstep):
    names = ["in/out", "'a' \"b\"", "`echo x`", "@m $1 #", "x_1^2 {\\n}", "<&> Δθ", "100%s"]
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


def test_only_plots_need_gnuplot(lockstep):
    bare = {"env": {"PATH": str(lockstep.folder)}}
    config = lockstep.config(ROD)
    assert "gnuplot-nox" in lockstep.error("run", config, "--plot", status=3, **bare)
    assert lockstep.files() == {"case.yaml"}
    lockstep("run", config, **bare)
    assert "gnuplot-nox" in lockstep.error("plot", "case.h5", status=3, **bare)
    assert lockstep.files() == {"case.yaml", "case.h5"}


def test_a_wrong_file_or_format_is_refused(lockstep):
    config = lockstep.config(ROD)
    assert ".png, .svg or .gif" in lockstep.error("plot", lockstep.result(config), "-o", "a.pdf")
    assert "case.yaml" in lockstep.error("plot", config)
    assert lockstep.files() == {"case.yaml", "result.h5"}
