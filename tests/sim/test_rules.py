import numpy as np
import pytest
from scipy import ndimage

from stereoview.sim import rules, transport
from stereoview.sim.advection import advect, no_fractions


def world_of(alive, obstacles=None):
    nothing = np.zeros(alive.shape, bool)
    return rules.make_world(alive, nothing if obstacles is None else obstacles, ~nothing)


def alive_in(world):
    return world[1:-1, 1:-1] == rules.ALIVE


def block(rows, columns, shape=(21, 21)):
    cells = np.zeros(shape, bool)
    cells[rows, columns] = True
    return cells


SQUARE = block(slice(9, 12), slice(9, 12))
WALL = block(slice(None), slice(15, None))


def resize(world, change, seed=0, as_printed=False):
    rules.resize(world, change, np.random.default_rng(seed), np.ones(world.shape, bool), as_printed)


def changed_cells(start, change):
    found = set()
    for seed in range(150):
        world = world_of(start)
        resize(world, change, seed)
        (cell,) = np.argwhere(alive_in(world) != start)
        found.add(tuple(cell))
    return found


def test_a_block_grows_at_its_twelve_candidates_and_shrinks_at_its_corners():
    sides = {(i, j) for i in (8, 12) for j in (9, 10, 11)}
    assert changed_cells(SQUARE, 1) == sides | {(j, i) for i, j in sides}
    assert changed_cells(SQUARE, -1) == {(9, 9), (9, 11), (11, 9), (11, 11)}


def test_a_lone_cell_grows_and_nothing_grows_from_nothing():
    assert len(changed_cells(block(10, 10), 1)) == 8
    world = world_of(np.zeros((5, 5), bool))
    resize(world, 4)
    assert not alive_in(world).any()


@pytest.mark.parametrize("change", [40, -5, -100])
def test_area_changes_by_exactly_the_amount(change):
    world = world_of(SQUARE, WALL)
    resize(world, change)
    assert alive_in(world).sum() == max(9 + change, 0)
    assert ndimage.label(alive_in(world), np.ones((3, 3)))[1] <= 1


def test_a_rigid_body_stops_intact_and_slides_along_the_wall():
    plus = block(10, slice(9, 12)) | block(slice(9, 12), 10)
    world = world_of(plus, WALL)
    transport.translate(world, 4, 8, 0.0, np.random.default_rng(0))
    np.testing.assert_array_equal(alive_in(world), np.roll(plus, (4, 3), (0, 1)))


def test_the_more_elastic_a_body_the_further_it_spreads_along_the_wall():
    def spread(elasticity):
        world = world_of(block(slice(8, 13), slice(7, 15)), WALL)
        transport.translate(world, 0, 3, elasticity, np.random.default_rng(0))
        return alive_in(world).any(axis=1).sum()

    assert 5 == spread(0.0) < spread(0.3) < spread(1.0)


@pytest.mark.parametrize("seed", range(30))
def test_transport_conserves_area_and_nothing_enters_an_obstacle(seed):
    random = np.random.default_rng(seed)
    obstacles = np.pad(random.random((20, 24)) < 0.1, 1, constant_values=True)
    alive = (random.random(obstacles.shape) < 0.4) & ~obstacles
    world = world_of(alive, obstacles)
    rows, columns = random.integers(-6, 7, 2).tolist()
    transport.translate(world, rows, columns, random.choice([0, 0.5, 1]), random)
    assert alive_in(world).sum() == alive.sum()
    np.testing.assert_array_equal(world[1:-1, 1:-1] == rules.OBSTACLE, obstacles)


@pytest.mark.parametrize("move", [(0, 10), (-10, 3), (4, -11), (40, 0)])
def test_edges_are_open_and_both_ways_of_carrying_agree(move):
    expected = ndimage.shift(SQUARE, move, order=0)
    stepped, carried = world_of(SQUARE), world_of(SQUARE)
    transport.translate(stepped, *move, 0.5, np.random.default_rng(0))
    transport.carry_freely(carried, *move)
    np.testing.assert_array_equal(alive_in(stepped), expected)
    np.testing.assert_array_equal(carried, stepped)


@pytest.mark.parametrize(("start", "change"), [(block(10, 10), 5), (SQUARE, -5)])
def test_the_printed_rules_stall_on_a_lone_cell_and_a_solid_block(start, change):
    world = world_of(start)
    resize(world, change, as_printed=True)
    np.testing.assert_array_equal(alive_in(world), start)


@pytest.mark.parametrize(("repeats", "mass"), list(enumerate([9, 11, 15, 17, 21])))
def test_the_printed_collision_creates_cells(repeats, mass):
    world = world_of(block(slice(9, 12), slice(12, 15)), WALL)
    rules.collide_as_printed(world, repeats)
    assert alive_in(world).sum() == mass


def test_dilation_and_erosion_move_the_whole_outline():
    world = world_of(SQUARE, WALL)
    rules.dilate(world, 4, np.ones(world.shape))
    np.testing.assert_array_equal(alive_in(world), block(slice(5, 16), slice(5, 15)))
    rules.dilate(world, -2, np.ones(world.shape))
    np.testing.assert_array_equal(alive_in(world), block(slice(7, 14), slice(7, 15)))


@pytest.mark.parametrize("seed", range(40))
def test_any_current_conserves_area_and_neither_enters_nor_jumps_an_obstacle(seed):
    random = np.random.default_rng(seed)
    obstacles = np.pad(random.random((30, 34)) < 0.08, 1, constant_values=True)
    obstacles[:, 20] = True
    alive = (random.random(obstacles.shape) < random.uniform(0.1, 1)) & ~obstacles
    world = world_of(alive, obstacles)
    moves = ndimage.gaussian_filter(random.normal(0, 30, (*alive.shape, 2)), (2, 2, 0))
    clearance = ndimage.distance_transform_cdt(~obstacles, "taxicab")
    fractions, elasticity = no_fractions(world), [0.0, 0.5, 1.0, 1.0][seed % 4]
    for _ in range(4):
        advect(world, fractions, moves.astype("f4"), (0.0, 0.0), clearance, elasticity, random)
    assert alive_in(world)[:, :20].sum() == alive[:, :20].sum()
    assert alive_in(world).sum() == alive.sum()
    np.testing.assert_array_equal(world[1:-1, 1:-1] == rules.OBSTACLE, obstacles)
