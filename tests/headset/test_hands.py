import numpy as np
import pytest
from rigs.desk import until
from shapes import ball, discs, placed

from stereoview.app.comparison import Comparison
from stereoview.app.content import ContentMaker
from stereoview.app.headset.cards import help_rows
from stereoview.app.headset.reaching import Reaching
from stereoview.app.headset.stage import content_settings, table_of
from stereoview.app.session import Session
from stereoview.app.settling import settled
from stereoview.input.actions import ACTIONS
from stereoview.input.bindings import load_actions
from stereoview.input.controls import Controls
from stereoview.input.hands import Hands
from stereoview.scene.poses import Controller, carry, looking
from stereoview.scene.profiles import PROFILES, SIMPLE
from stereoview.scene.settings import Settings
from stereoview.scene.tour import Data
from stereoview.stored import config_dir, write_text

NAMED = {action.name: action for action in ACTIONS}
HERE, THERE = looking((0, 0.6, 1.2)), looking((0.2, 0.6, 1.2))


class Player:
    """A session that two controllers work, ten frames a second."""

    def __init__(self, truth, sim=None, actions=ACTIONS, **settings):
        comparison = Comparison(truth, sim)
        wanted = settled(comparison, Settings().but(mode="vr", level=1, surfaces="cpu", **settings))
        self.session, self.now = Session(comparison, wanted, Data(), None), 0
        self.content = ContentMaker(comparison).make(content_settings(wanted))
        self.controls = Controls(actions)
        self.hands, self.reaching = Hands(self.controls), Reaching(self.session)

    @property
    def table(self):
        return table_of(self.content, self.session.settings)

    def __getitem__(self, name):
        return self.session.settings[name]

    def frame(self, left=(), right=()):
        self.now += 0.1
        table, controllers = self.table, [Controller(*left), Controller(*right)]
        gestures = self.hands.report(
            controllers, self.now, self["scene"] == "cube", lambda at: table.distance_to(at) < 0.1
        )
        self.reaching.apply(gestures, gestures.pointer, self.content, 1.6, self.now)
        for action, amount in self.controls.take(self.now):
            self.session.perform(action, amount, self.now)
        return gestures

    def over(self, x, y):
        """A hand that points straight down at a place on the map."""
        spot = carry(np.append(self.table.space.on_floor((x, y)), 0), self.table.to_room)
        return looking(np.add(spot, (0, 0, 0.8)), 0, -90)


@pytest.fixture
def cube():
    return Player(ball(cells=16), ball(0.2, cells=16), scene="cube", time=5)


def test_a_grip_moves_the_table_and_is_undone_as_one(cube):
    for pose, strength in ((HERE, 0.7), (THERE, 0.5), (looking((0.3, 0.6, 1.2)), 0.7), (HERE, 0.3)):
        cube.frame(right=(pose, {"grip": strength}))
    assert cube["carried"] == pytest.approx((0.3, 0, 0, 0))
    cube.session.perform(NAMED["undo"], 1, cube.now)
    assert cube["carried"] is None


def test_a_hand_that_is_lost_and_found_elsewhere_moves_nothing(cube):
    for pose in (HERE, None, THERE, THERE):
        cube.frame(left=(pose, {"grip": 1}))
    assert cube["carried"] in (None, pytest.approx((0, 0, 0, 0)))


def test_the_left_trigger_holds_a_plane_that_stays_until_it_is_tapped(cube):
    for _ in range(5):
        cube.frame(left=(HERE, {"trigger": 1}))
    cube.frame(left=(THERE,))
    assert cube["tilt"] == cube.table.cut_by(HERE)
    cube.frame(left=(THERE, {"trigger": 1}))
    cube.frame(left=(THERE,))
    assert cube["tilt"] is None


def test_a_simple_controllers_button_grips_near_the_scene_and_points_from_afar(cube):
    far, select = looking((0, 0, 1.2)), {"select": 1}
    cube.frame(right=(HERE, select))
    assert len(cube.frame(right=(far, select)).grips) == 1
    cube.frame(right=(far,))
    afar = looking((0, -2, 1.2))
    assert cube.frame(right=(afar, select)).pointer is afar


def test_a_stick_keeps_to_one_way_and_stops_when_the_controller_goes(cube):
    cube.frame(right=(HERE, {"stick-x": 0.3, "stick-y": 0.2}))
    cube.frame(right=(HERE, {"stick-x": 0.9, "stick-y": 0.7}))
    cube.frame(right=(HERE, {"stick-x": 0.5, "stick-y": 0.85}))
    for _ in range(10):
        cube.frame()
    assert (cube["time"], cube["level"]) == (6, 1)
    cube.frame(right=(None, {"stick-y": 1}), left=(None, {"stick-x": -1}))
    assert cube["level"] > 1 and cube["balance"] < 0


def test_only_the_action_for_the_eyes_gives_each_its_own_dataset(cube):
    for _ in range(4):
        cube.session.perform(NAMED["rest"], 1, 0)
        assert cube["eyes"] == "both"
    for _ in range(3):
        cube.session.perform(NAMED["eyes"], 1, 0)
    assert cube["eyes"] == "compare"


def test_the_mode_key_steps_the_wall_and_undo_never_restarts_a_headset(cube):
    cube.session.perform(NAMED["mode"], 1, 0)
    assert (cube["mode"], cube["mirror"]) == ("vr", "anaglyph")
    cube.session.set(mode="mono")
    cube.session.perform(NAMED["undo"], 1, 0)
    assert (cube["mode"], cube["mirror"]) == ("mono", "mono")


def test_pointing_reads_the_first_surface_on_its_way(cube):
    ahead = looking(cube.table.middle - np.array([0, 0.8, 0]))
    until(lambda: cube.frame(right=(ahead, {"trigger": 1})) and cube.reaching.reading)
    assert np.linalg.norm(cube.reaching.reading.point - 0.5) == pytest.approx(0.3, abs=0.05)
    cube.frame(right=(ahead,))
    assert cube.reaching.reading is None


@pytest.mark.parametrize("scene", ["map", "cube"])
def test_the_trigger_picks_an_object_to_track_and_refuses_clear_water(scene):
    player = Player(placed(discs(step=(0, 0))), scene=scene, tool="track", time=2)
    water, bloom = player.over(-83, 27.5), player.over(-85, 26.5)
    until(lambda: player.frame(right=(water, {"trigger": 1})) and player.session.message(0), 120)
    assert player["pick"] is None
    player.frame(right=(bloom,))
    until(lambda: player.frame(right=(bloom, {"trigger": 1})) and player["pick"], 120)
    day = {"map": "03", "cube": "10"}[scene]  # from above, the cube's last frame is met first
    assert player["pick"] == (f"-85,26.5,2020-01-{day}T00:00:00",) and player["scene"] == scene


def test_the_trigger_paints_a_stroke():
    player = Player(placed(discs()), tool="paint")
    start, end = player.over(-85, 26), player.over(-84, 26)
    until(lambda: player.frame(right=(start, {"trigger": 1})) and player["pen"])
    until(lambda: player.frame(right=(end, {"trigger": 1})) and player["pen"][0] > -84.01)
    player.frame(right=(end,))
    dabs = np.array([dab.split(",") for dab in player["painted"]], float)
    assert player["pen"] is None and len(dabs) > 10
    np.testing.assert_allclose(dabs[[0, -1], :2], [(-85, 26), (-84, 26)], atol=0.01)


def test_the_buttons_can_be_rebound_and_the_help_card_follows():
    write_text(config_dir() / "bindings.toml", 'version = 1\n[hands]\neyes = "left-a"')
    actions = load_actions(None)
    player = Player(discs(), discs(), actions)
    player.frame(left=(HERE, {"a": 1}))
    assert player["eyes"] == "sim"
    rows = dict(help_rows(actions, "oculus/touch_controller"))
    assert rows["Left X"] == "Eyes" and "Undo" not in rows.values()


@pytest.mark.parametrize("profile", PROFILES)
def test_every_kind_of_controller_can_do_the_main_things(profile):
    uses = {use for _, use in help_rows(ACTIONS, profile)}
    assert {"Move and turn", "Scale", "Probe, pick", "Recentre the table"} <= uses
    assert ({"Time", "Level", "Balance", "Map or cube"} <= uses) == (profile != SIMPLE)


def test_the_help_card_keeps_the_tours_two_ways_together():
    uses = [use for _, use in help_rows(ACTIONS, "valve/index_controller")]
    assert uses.index("Next stop") - uses.index("Previous stop") == 1
