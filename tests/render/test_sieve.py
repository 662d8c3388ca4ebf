import numpy as np
import pytest

from stereoview.render import renderer


@pytest.mark.parametrize("size", [(97, 61), (640, 480)])
@pytest.mark.parametrize("zoom", [1, 5])
def test_sieving_triangles_changes_no_pixel(viewer, monkeypatch, size, zoom):
    noise = np.pad(np.random.default_rng(0).random((40, 50, 60)), 1)
    pictures = []
    for names in (("",), ()):
        monkeypatch.setattr(renderer, "_SOFTWARE", names)
        pictures.append(
            viewer(noise, scene="cube", level=0.8, size=size, surfaces="gl", zoom=zoom).snapshot()
        )
    np.testing.assert_array_equal(pictures[0].any(axis=2), pictures[1].any(axis=2))
    # Where two triangles tie in depth, the order of drawing decides.
    assert (pictures[0] != pictures[1]).any(axis=2).mean() < 1e-3
