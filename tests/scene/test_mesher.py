import numpy as np
import pytest
from scipy import ndimage
from shapes import ball
from skimage.measure import marching_cubes

from stereoview.scene.mesh import MISSING, SHARED
from stereoview.scene.mesher import Surface, Volume
from stereoview.scene.painting import margins_of


def axes_of(values):
    return [np.arange(length, dtype=float) for length in values.shape[::-1]]


def enclosed(corners):
    return np.linalg.det(corners.astype(float)).sum() / 6


def triangles(mesh):
    return mesh.positions[mesh.indices.reshape(-1, 3)]


@pytest.mark.parametrize("shape", [(20, 33, 41), (9, 17, 8), (40, 40, 40)])
def test_volume_matches_scikit_images(shape):
    noise = ndimage.gaussian_filter(np.random.default_rng(1).standard_normal(shape), 2.5)
    values = np.pad(noise / noise.std(), 1, constant_values=-3).astype("f4")
    points, faces, *_ = marching_cubes(values, 0.3)
    ours = enclosed(triangles(Volume(values, axes_of(values)).mesh(0.3)))
    assert ours == pytest.approx(abs(enclosed(points[faces])), rel=0.005)


def test_a_balls_vertices_and_normals_lie_on_its_sphere():
    mesh = Volume(ball(), [np.linspace(0, 1, 48)] * 3).mesh(1)
    outward = mesh.positions - 0.5
    np.testing.assert_allclose(np.linalg.norm(outward, axis=1), 0.3, atol=3e-4)
    assert (np.sum(outward / 0.3 * mesh.traits[:, :3] / 127, axis=1) > 0.98).all()


@pytest.mark.parametrize("seed", range(5))
def test_noise_with_gaps_gives_a_watertight_surface(seed):
    random = np.random.default_rng(seed)
    values = np.pad(random.random((12, 19, 11)), 1).astype("f4")
    values[random.random(values.shape) < 0.1] = np.nan
    mesh = Volume(values, axes_of(values)).mesh(0.5)
    corners = np.unique(mesh.positions, axis=0, return_inverse=True)[1][mesh.indices].reshape(-1, 3)
    edges = np.column_stack([corners.ravel(), np.roll(corners, 1, axis=1).ravel()])
    assert sorted(edges.tolist()) == sorted(edges[:, ::-1].tolist())


def test_a_closed_volume_is_capped_exactly_at_its_sides():
    values = np.ones((3, 4, 5))
    assert enclosed(triangles(Volume(values, axes_of(values)).closed.mesh(1))) == pytest.approx(
        2 * 3 * 4
    )


def test_only_faces_towards_missing_cells_are_tagged():
    values = ball()
    values[:, :, 30:] = np.nan
    mesh = Volume(values, axes_of(values)).mesh(1)
    np.testing.assert_array_equal(mesh.traits[:, 3] == MISSING, mesh.positions[:, 0] == 29.5)


def test_empty_bricks_are_never_visited():
    values = np.zeros((65, 65, 65), "f4")
    values[12, 20, 44] = 2
    assert Volume(values, axes_of(values)).mesh(1).boxes.tolist() == [[[42, 14, 7], [49, 21, 14]]]


@pytest.mark.parametrize("shape", [(30, 31), (9, 10, 11)])
def test_smoothing_an_event_moves_no_cell_in_or_out(shape):
    inside = np.random.default_rng(0).random(shape) < 0.4
    np.testing.assert_array_equal(margins_of(inside) > 0, inside)


def test_a_vertex_is_tagged_by_how_much_of_the_solid_near_it_is_shared():
    own, other = np.random.default_rng(0).random((2, 9, 17, 12))
    volume = Volume(own, axes_of(own))
    mesh = Surface(volume, 0.5, other=(Volume(other, axes_of(own)), 0.4)).mesh
    weights = np.einsum("i,j,k", *[(1, 2, 1)] * 3)
    shared, total = (
        ndimage.convolve(1 * mask, weights, mode="constant")
        for mask in ((own >= 0.5) & (other >= 0.4), own >= 0.5)
    )
    ends = [tuple(to(mesh.positions).astype(int).T[::-1]) for to in (np.floor, np.ceil)]
    inner = tuple(np.where(own[ends[0]] >= 0.5, *ends))
    np.testing.assert_allclose(mesh.traits[:, 3], SHARED * shared[inner] / total[inner], atol=2)
