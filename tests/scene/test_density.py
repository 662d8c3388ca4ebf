import numpy as np

from stereoview.scene.density import Density, Ground

RED, BLUE, GREY, BLACK = (255, 0, 0, 255), (0, 0, 255, 255), (0, 50, 0, 255), (0, 0, 0, 255)
BARE = Ground(np.full((2, 20), np.nan), GREY, BLACK)


def density(values, groups):
    values = np.array(values, np.float32).T.copy()
    return Density(np.linspace(0, 20, len(values)), values, (0, 1), np.array(groups), (20, 40))


def test_a_line_covers_the_rows_that_it_crosses_and_a_gap_breaks_it():
    lines = density([[0, 10, 20, 30, 40], [35.5, 35.5, np.nan, 35.5, 35.5]], [0, 1])
    image = lines.image(np.ones(2, bool), [RED, BLUE], BARE)
    for column in range(1, 19):
        assert np.flatnonzero(image[:, column, 0]).tolist() == [*range(2 * column, 2 * column + 3)]
    assert np.flatnonzero(image[35, :, 2]).tolist() == [*range(6), *range(15, 20)]


def test_a_spike_between_two_columns_edges_shows_over_the_envelope():
    values = np.full((1, 401), 30.5)
    values[0, 207] = 5.5
    band = Ground(np.tile([[2], [35]], 20), GREY, BLACK)
    image = density(values, [0]).image(np.ones(1, bool), [RED], band)
    assert np.flatnonzero(image[5, :, 0]).tolist() == [10]
    assert np.flatnonzero(image[:, 0, 1]).tolist() == [*range(2, 35)]


def test_an_image_does_not_depend_on_those_before_it():
    random = np.random.default_rng(0)
    made = random.uniform(-10, 50, (200, 7)), random.integers(2, size=200)
    used = density(*made)
    for share in (1, 0.9, 0.5, 0.6, 0.02, 0, 0.7):
        kept = random.random(200) < share
        fresh = density(*made).image(kept, [RED, BLUE], BARE)
        assert (used.image(kept, [RED, BLUE], BARE) == fresh).all()
