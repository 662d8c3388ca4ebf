import itertools

import numpy as np
import pytest
from shapes import centroid, discs, halves, lit, placed, probability, to_linear, words

from stereoview.scene import colours

# Protanopia, deuteranopia and tritanopia in linear light (Machado, Oliveira and Fernandes 2009).
BLINDNESS = [
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]


def bands(*values):
    """Two frames of upright bands, which fill a 400 x 300 picture."""
    return np.broadcast_to(np.repeat(np.float32(values), 80 // len(values)), (2, 60, 80))


def along(picture, count):
    return picture[150, (np.arange(count) * 400 + 200) // count].tolist()


def test_a_cell_is_drawn_where_it_lies_with_north_up(viewer):
    truth = discs(2, start=(45, 20), step=(0, 0))
    picture = halves(viewer(truth, probability(truth >= 1), mode="sbs").snapshot())[1]
    assert centroid(picture) == pytest.approx((20.5 * 5, 300 - 45.5 * 5), abs=0.2)
    assert (picture[..., 0] > 127).sum() == pytest.approx((truth[0] >= 1).sum() * 25, rel=0.03)


def test_a_map_has_the_aspect_of_its_latitude(viewer):
    covered = lit(viewer(placed(discs(2, (40, 40)), south=59), level=1).snapshot())
    assert covered.any(axis=0).sum() / covered.any(axis=1).sum() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("kind", [np.asarray, lambda values: probability(values / 2)])
def test_hit_miss_false_alarm_and_unobserved_have_a_colour_each(viewer, kind):
    truth, sim = bands(2, 2, 0, 0, np.nan), kind(bands(2, 0, 2, 0, 2))
    hit, miss, alarm, neither, unobserved = along(viewer(truth, sim, level=1).snapshot(), 5)
    expected = colours.HIT, colours.MISS, colours.FALSE_ALARM, colours.BLACK
    assert [hit, miss, alarm, neither] == [list(colour[:3]) for colour in expected]
    assert unobserved == pytest.approx(np.multiply(alarm, colours.DIMMED), abs=1)


@pytest.mark.parametrize("blindness", BLINDNESS)
def test_the_agreement_colours_stay_apart_for_the_colour_blind(blindness):
    from skimage.color import deltaE_ciede2000, rgb2lab

    shown = colours.HIT, colours.MISS, colours.FALSE_ALARM, colours.WATER
    seen = rgb2lab((to_linear(shown)[:, :3] @ np.transpose(blindness)).clip(0, 1) ** (1 / 2.2))
    assert min(deltaE_ciede2000(a, b) for a, b in itertools.combinations(seen, 2)) > 20


def test_a_value_at_the_level_is_in_the_event_and_a_0_to_1_field_is_no_probability(viewer):
    picture = viewer(bands(0.3, 0.1), bands(0.3, 0.4), level=0.3).snapshot()
    assert along(picture, 2) == [list(colours.HIT[:3]), list(colours.FALSE_ALARM[:3])]


def test_only_a_probability_field_is_cut_at_probability(viewer):
    shown = viewer(bands(2, 0), probability(bands(0.3, 0.7)), mode="sbs")
    assert [sum(c) > 0 for c in along(halves(shown.snapshot())[0], 2)] == [False, True]
    shown.set(probability=0.25)
    assert [sum(c) > 0 for c in along(halves(shown.snapshot())[0], 2)] == [True, True]


def test_missing_is_hatched_and_zero_is_not(viewer):
    picture = viewer(bands(np.nan, 0, 0, 2), overlay=True, size=(960, 540), level=1).snapshot()
    missing, zero = picture[250:290, 170:230].astype(int), picture[250:290, 380:440].astype(int)
    assert missing.std(axis=(0, 1)).min() > 5 and zero.std(axis=(0, 1)).max() == 0


def test_the_words_name_the_data_the_date_the_lead_and_the_colours(viewer):
    shown = viewer(placed(discs()), "automaton", overlay=True, level=1, time=5, size=(1920, 1080))
    text = " | ".join(words(shown))
    for expected in ("6 January 2020", "2 days ahead", "mg/m³", "Hit", "Miss", "False alarm", "°W"):
        assert expected in text
    shown.set(mode="sbs")
    assert words(shown, 0) == words(shown, 1)


def test_cell_counts_keep_zero_and_name_the_abundance_classes(viewer):
    counts = placed(discs() * 1e6, name="count", units="cells/L")
    shown = viewer(counts, overlay=True, size=(1920, 1080))
    assert {"0", "not present", "very low", "low", "medium", "high"} <= set(words(shown))
    assert shown.settings["level"] == 1e5


@pytest.mark.parametrize(
    ("values", "settings", "expected"),
    [
        (np.stack([discs()[0], discs()[0] * np.nan]), {"time": 1}, "No observations at this time"),
        (
            np.stack([discs()[0], discs()[0] * 0]),
            {"time": 1},
            "Nothing observed reaches 1 at this time",
        ),
        (
            discs(),
            {"scene": "cube", "cut": "x=90%.."},
            "Nothing observed reaches 1 inside the cuts",
        ),
        (discs() * 0, {"scene": "cube"}, "Nothing observed reaches 1 at any time"),
        (discs() * np.nan, {"scene": "cube"}, "No observations at this time"),
    ],
)
def test_an_empty_scene_says_so(viewer, values, settings, expected):
    shown = viewer(values, overlay=True, level=1, size=(960, 540), **settings)
    assert expected in words(shown)
    assert shown.snapshot().max() > 200


def test_text_is_as_sharp_in_a_large_picture_as_in_a_small_one(viewer):
    def softness(height):
        """The width of a letter's edge, in pixels."""
        picture = viewer(placed(discs()), overlay=True, size=(height * 16 // 9, height)).snapshot()
        title = picture[: height // 13, : height // 3, 1].astype(int)
        return ((title > 60) & (title < 200)).sum() / (np.abs(np.diff(title > 128)).sum())

    assert softness(540) < 1 and softness(2160) < 1


def test_text_is_the_same_once_its_texture_has_filled_up(viewer, monkeypatch):
    from stereoview.render import lettering

    wanted = viewer(discs(), level=1, overlay=True, size=(900, 600)).snapshot()
    monkeypatch.setattr(lettering, "_SIDE", 48)
    shown = viewer(discs(), level=1, overlay=True, size=(900, 600))
    shown.snapshot()
    assert np.abs(shown.snapshot().astype(int) - wanted).max() <= 1
