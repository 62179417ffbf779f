"""The outlines that are traced in maps of materials."""

import numpy as np
import pytest
from lockstep.plot.contours import contours_of

CENTRES = np.arange(40) + 0.5
X, Y = np.meshgrid(CENTRES, CENTRES)


def traced(**maps):
    return contours_of({name: 1.0 * cells for name, cells in maps.items()}, CENTRES, CENTRES)


def length(strokes):
    return np.hypot(*(strokes[:, 1] - strokes[:, 0]).T).sum()


def test_an_edge_lies_within_its_cut_cell_and_runs_from_wall_to_wall():
    share = np.clip(10.8 - X, 0, 1)
    strokes = traced(shapes=share, epsilon=1 + 3 * share, speed=(1 + share) ** -0.5)
    np.testing.assert_allclose(strokes[..., 0], 10.3, atol=0.1)
    assert length(strokes) == pytest.approx(40)


@pytest.mark.parametrize("name", ["epsilon", "pec"])
def test_shapes_that_touch_are_parted_once(name):
    inside = (abs(X - 20) < 10) & (abs(Y - 20) < 10)
    right = inside & (X > 20)
    strokes = traced(shapes=inside, mu=1 + right, **{name: right})
    inner = strokes[(abs(strokes - 20) < 9.9).all(axis=(1, 2))]
    assert (inner[..., 0] == 20).all() and length(inner) == pytest.approx(19)


def test_a_shape_that_is_thinner_than_a_cell_shows():
    assert set(traced(shapes=0.2 * (X == 10.5))[..., 0].flat) == {10, 11}


@pytest.mark.parametrize(
    "cells",
    [1 + X + 2 * Y, np.exp(-((X - 20) ** 2 + Y**2) / 50), np.random.default_rng(1).random(X.shape)],
)
def test_a_slope_or_a_texture_has_no_outline(cells):
    assert len(traced(epsilon=cells)) == 0
