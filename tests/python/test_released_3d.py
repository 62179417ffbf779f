"""The result and the checkpoint in 3D that an earlier release wrote still open whole."""

import h5py
import numpy as np
import pytest
from lockstep.result import open

from .written import ROOT


@pytest.mark.parametrize(
    ("name", "frames"), [("format1_3d.h5", 4), ("format1_3d.h5.checkpoint", 2)]
)
def test_released_files_in_3d_open_whole(name, frames):
    result = open(ROOT / "tests/fixtures" / name)
    fields = ["Ex", "Ey", "Ez", "Hx", "Hy", "Hz"]
    maps = [f"monitors/map/{field}_{part}" for field in ("Ez", "Hy") for part in ("re", "im")]
    others = ["monitors/out/power", "probes/behind", "totals/energy", "material/epsilon"]
    assert {*fields, *maps, *others} <= set(result)
    for field in fields:
        assert result[field].sizes == {"t": frames, "x": 8, "y": 5, "z": 4}
    for path in maps:
        assert result[path].sizes == {"frequency": 1, "x": 8, "y": 5, "z": 1}
    with h5py.File(ROOT / "tests/fixtures" / name) as file:
        for path, array in result.items():
            np.testing.assert_array_equal(array, file[path][()], err_msg=path)
