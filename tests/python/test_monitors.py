"""Monitors, cross-sections and materials: their labelled arrays, and their pictures."""

import pickle
import shutil

import h5py
import lockstep
import numpy as np
import pytest
import xarray

from .test_figures import legend, titles
from .test_planes import captions, maps, shown
from .written import in_memory, write

C = 299792458
WHOLE = {"from": [0, 0], "to": [12, 10]}
ROD = {
    "equation": "maxwell",
    "parameters": {"r": 3},
    "grid": {"length": [12, 10], "spacing": 0.5},
    "shapes": [{"circle": {"center": [6, 5], "radius": "r"}, "epsilon": 2}],
    "scattering": {"from": "10 m", "to": "14 m", "points": 5},
    "monitors": [
        {"name": "a/b", "type": "field", "wavelengths": [10, 12, 14]} | WHOLE,
        {"name": "line", "type": "field", "from": [0, 5], "to": [12, 5], "frequencies": [25e6]},
        {
            "name": "out",
            "type": "flux",
            "from": [11, 0],
            "to": [11, 10],
            "wavelengths": [12, 10, 14],
        },
    ],
}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return write(tmp_path_factory.mktemp("rod"), ROD)


@pytest.fixture(scope="module")
def rod(file):
    return lockstep.open(file)


def outline(axes):
    (contours,) = axes.patches
    return contours.get_path().vertices


def test_arrays_have_their_coordinates_and_units(rod, file):
    for name, dims, unit in [
        ("scattering/scattering", ("wavelength",), "m"),
        ("monitors/out/power", ("frequency",), "W/m"),
        ("monitors/a%2Fb/Ez_re", ("frequency", "x", "y"), "V/m"),
        ("material/epsilon", ("x", "y"), "1"),
    ]:
        array, (group, _, leaf) = rod[name], name.rpartition("/")
        assert (array.dims, array.units) == (dims, unit)
        if group != "material":
            np.testing.assert_allclose(array.frequency * array.wavelength, C)
        with xarray.open_dataset(file, engine="h5netcdf", group=group) as opened:
            assert opened[leaf].dims == dims
            np.testing.assert_array_equal(opened[leaf], array)
    assert rod["material/epsilon"].sel(x=6.25, y=5.25) == 2
    assert rod["monitors/line/Ez_re"].y.values.tolist() == [5]


def test_a_component_is_complex(rod, file):
    real, imaginary = (rod[f"monitors/a/b/Ez_{part}"] for part in ("re", "im"))
    for result in (rod, lockstep.Result(in_memory(file))):
        field = result["monitors/a/b/Ez"]
        assert (field.name, field.units, field.dtype) == ("Ez", "V/m", np.complex128)
        assert field[1, 2, 3] == real[1, 2, 3] + 1j * imaginary[1, 2, 3]
        np.testing.assert_array_equal(field[0, :, [1, 4]].imag, imaginary[0, :, [1, 4]])
        xarray.testing.assert_equal(field, real + 1j * imaginary)
    xarray.testing.assert_equal(pickle.loads(pickle.dumps(rod["monitors/a/b/Ez"])), field)
    assert "monitors/line/Ez" in rod and "monitors/line/Ex" not in rod


def test_a_run_in_memory_gives_what_its_file_does(rod):
    result = lockstep.run(ROD, threads=1)
    for name in (
        "scattering/extinction",
        "monitors/out/power",
        "monitors/a/b/Ez",
        "material/shapes",
    ):
        xarray.testing.assert_identical(result[name], rod[name].load())
    assert titles(result.plot()) == titles(rod.plot())


def test_curves_come_first_and_the_empty_frames_are_left_out(rod):
    figure = rod.plot()
    assert titles(figure) == [
        "Cross-sections",
        "Power through the monitors",
        "Re Ez in monitor a/b, λ = 12 m",
        "Profiles of |Ez| in monitor line at y = 5 m",
    ]
    sections, power, plane, line = figure.axes[:4]
    assert legend(sections) == ["scattering", "absorption", "extinction"]
    np.testing.assert_array_equal(sections.lines[0].get_ydata(), rod["scattering/scattering"])
    assert legend(power) == ["out"] and power.lines[0].get_xdata().tolist() == [10, 12, 14]
    watts = rod["monitors/out/power"].sortby("wavelength")
    np.testing.assert_allclose(power.lines[0].get_ydata(), watts)
    np.testing.assert_array_equal(shown(plane), rod["monitors/a/b/Ez_re"][1])
    assert legend(line) == ["f = 25 MHz"]
    np.testing.assert_array_equal(line.lines[0].get_ydata(), abs(rod["monitors/line/Ez"][0, :, 0]))


def test_a_component_and_its_frequencies_can_be_chosen(rod):
    figure = rod.plot("monitors/a/b/Hy", frame=[0, -1])
    assert titles(figure) == ["Re Hy in monitor a/b", "|Hy| in monitor a/b"]
    assert captions(figure, 1) == ["λ = 10 m", "λ = 14 m"]
    milliamperes = 1e3 * abs(rod["monitors/a/b/Hy"][2])
    np.testing.assert_allclose(shown(maps(figure, 1)[1]), milliamperes)
    assert titles(rod.plot("a/b", log=True)) == ["|Ez| in monitor a/b, λ = 12 m"]
    (line,) = rod.plot("a/b", slice="x=6.2", frame=0).axes[0].lines
    np.testing.assert_array_equal(line.get_ydata(), abs(rod["monitors/a/b/Ez"][0, 12]))


def test_a_range_belongs_to_the_band_and_two_to_the_maps(rod):
    axes = rod.plot(range="11:13").axes
    assert [own.get_xlim() for own in axes[:3]] == [(11, 13), (11, 13), (0, 12)]
    axes = rod.plot(["scattering", "a/b"], range="2:8,1:4").axes
    assert (axes[0].get_xlim(), axes[0].get_ylim(), axes[1].get_xlim()) == (
        (2, 8),
        (1, 4),
        (10, 14),
    )


@pytest.mark.parametrize("dataset", ["Ez", "a/b", "material/epsilon"])
def test_a_map_lies_under_the_shapes_outline(rod, dataset):
    points = outline(rod.plot(dataset).axes[0]) - (6, 5)
    np.testing.assert_allclose(np.hypot(*points.T), 3, atol=0.08)
    assert np.ptp(points, axis=0).min() > 5.9


def test_an_unfinished_run_has_no_monitors_to_show(file, tmp_path):
    with h5py.File(shutil.copy(file, tmp_path / "cut.h5"), "r+") as cut:
        cut.attrs["status"] = "failed"
    result = lockstep.open(tmp_path / "cut.h5")
    assert [title.split(",")[0] for title in titles(result.plot())] == ["Ez"]
    with pytest.raises(lockstep.InputError, match="not complete"):
        result.plot("out")


def test_a_sweep_shows_each_variants_own_shape(tmp_path):
    result = lockstep.open(write(tmp_path, ROD | {"sweep": {"r": [2, 4]}}))
    assert result["monitors/a/b/Ez"].dims == ("variant", "frequency", "x", "y")
    assert titles(result.plot()) == ["scattering by r"]
    figure = result.plot("a/b")
    assert titles(figure) == ["Re Ez in monitor a/b, λ = 12 m"]
    widths = [np.ptp(outline(axes)[:, 0]) for axes in maps(figure)]
    np.testing.assert_allclose(widths, [4, 8], atol=0.1)
    (curve,) = result.plot("line", slice="x=6.2").axes[0].lines
    np.testing.assert_allclose(
        curve.get_data(), [[2, 4], abs(result["monitors/line/Ez"][:, 0, 12, 0])]
    )


def test_a_plane_in_a_volume_shows_its_strongest_component_and_its_own_section(tmp_path):
    band = {"from": "15 MHz", "to": "25 MHz"}
    plane = {"from": [0, 8.5, 0], "to": [12, 8.5, 12], "frequencies": [2e7]}
    config = {
        "equation": "maxwell",
        "grid": {"cells": [12, 12, 12], "spacing": 1},
        "time": {"end": "1 us"},
        "boundary": {"all": {"type": "absorbing", "cells": 4}},
        "shapes": [{"sphere": {"center": [6, 5.5, 6], "radius": 5}, "epsilon": 1.5}],
        "sources": [{"at": [6, 6, 6], "field": "Ex", "value": {"pulse": band}}],
        "monitors": [{"name": "m", "type": "field"} | plane],
    }
    figure = lockstep.open(write(tmp_path, config)).plot()
    assert titles(figure) == ["Re Ex in monitor m at y = 8.5 m, f = 20 MHz"]
    np.testing.assert_allclose(np.hypot(*(outline(figure.axes[0]) - 6).T), 4, atol=0.15)
