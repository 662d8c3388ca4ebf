import numpy as np
import pytest
from PIL import Image
from skimage import data

from stereoview.analysis import faces
from stereoview.errors import DataError, SettingError

HEAD = (223, 118)  # in scikit-image's astronaut


def head(scale=1.0, tilt=0):
    """The astronaut's head in the middle of a square 200 * scale wide."""
    x, y = HEAD
    turned = Image.fromarray(data.astronaut()).rotate(tilt, Image.Resampling.BICUBIC, center=HEAD)
    return np.array(
        turned.crop((x - 100, y - 100, x + 100, y + 100)).resize((int(200 * scale),) * 2)
    )


def small_faces(count):
    grey = np.uint8(255 * data.lfw_subset()[:count])
    return np.array([Image.fromarray(face).resize((64, 64)).convert("RGB") for face in grey])


def gap(a, b):
    return float(((faces.describe(a) - faces.describe(b)) ** 2).sum())


@pytest.mark.parametrize(("scale", "tilt"), [(1, 0), (0.36, 0), (2, 0), (1, 22), (0.7, -22)])
def test_a_face_is_found_and_cropped_alike_at_any_size_and_tilt(scale, tilt):
    picture = head(scale, tilt)
    ((left, top, width, height),) = boxes = faces.detect(picture)
    assert (left + width / 2, top + height / 2) == pytest.approx((100 * scale,) * 2, abs=8 * scale)
    assert width == pytest.approx(92 * scale, rel=0.15)
    upright = faces.crops(head(), faces.detect(head()))
    assert gap(faces.crops(picture, boxes), upright) < 0.5 < gap(small_faces(1), upright)


def test_faces_come_from_left_to_right_and_inside_the_picture():
    picture = np.hstack([head()[:, 60:], head(1, 10), head()[:, :140]])[66:]
    boxes = faces.detect(picture)
    assert boxes[:, 0] + boxes[:, 2] / 2 == pytest.approx([40, 240, 440], abs=10)
    assert (boxes >= 0).all() and (boxes[:, :2] + boxes[:, 2:] <= (480, 134)).all()


@pytest.mark.parametrize("name", ["grass", "brick", "moon", "coins", "coffee"])
def test_textures_and_things_hold_no_face(name):
    assert faces.detect(getattr(data, name)()).shape == (0, 4)


@pytest.mark.parametrize("size", [460, 512, 768])
def test_the_sheen_on_a_helmet_is_no_face(size):
    assert len(faces.detect(np.array(Image.fromarray(data.astronaut()).resize((size, size))))) == 1


def test_a_face_too_faint_to_see_is_none():
    assert not len(faces.detect(head() // 20 + 100))


@pytest.mark.parametrize("shape", [(1, 1), (2, 900, 3), (900, 1), (30, 30, 3)])
def test_a_tiny_or_blank_picture_goes_all_the_way_through(shape):
    blank = np.zeros(shape, np.uint8)
    none = faces.describe(faces.crops(blank, faces.detect(blank)))
    assert none.shape == (0, faces.FEATURES) and faces.people(none).shape == (0,)
    one = faces.describe(faces.crops(blank))
    assert faces.people(one).tolist() == [0]
    assert faces.people(one.repeat(30, axis=0)).tolist() == [0] * 30


def test_a_rough_box_or_a_loose_portrait_gives_the_detected_crop():
    detected = faces.crops(head(), faces.detect(head()))
    assert gap(faces.crops(head(), [[58, 40, 100, 112]]), detected) < 0.3
    assert gap(faces.crops(head()[10:, 30:170]), detected) < 0.3


def test_a_tight_portrait_is_kept_whole():
    (tight,) = faces.crops(head(), faces.detect(head()))
    np.testing.assert_array_equal(faces.crops(tight), [tight])
    np.testing.assert_array_equal(faces.crops(tight, [[0, 0, 64, 64]]), [tight])


def test_features_ignore_company_mirrors_and_exposure():
    crops = small_faces(40)
    features = faces.describe(crops)
    assert features.dtype == np.float32 and features.shape == (40, faces.FEATURES)
    np.testing.assert_allclose(faces.describe(crops[35:36]), features[35:36], atol=1e-4)
    np.testing.assert_allclose(faces.describe(crops[:, :, ::-1]), features, atol=1e-4)
    np.testing.assert_allclose(faces.describe(crops * 0.4 + 60), features, atol=1e-2)


@pytest.mark.parametrize("colour", [False, True])
def test_eigenfaces_rebuild_a_known_face_ever_better(colour):
    crops = np.uint8(small_faces(12) * ([1, 0.8, 0.6] if colour else 1))
    eigen = faces.eigenfaces(crops, colour=colour)
    rows = eigen.components.reshape(11, -1)
    np.testing.assert_allclose(rows @ rows.T, np.eye(11), atol=1e-4)
    assert eigen.explained.sum() == pytest.approx(1, abs=1e-4)
    steps = eigen.reconstruction(crops[3])
    np.testing.assert_allclose(steps[0], crops.mean(axis=0), atol=0.51)
    np.testing.assert_array_equal(steps[-1], crops[3])
    assert (np.diff(((steps - crops[3].astype(float)) ** 2).mean(axis=(1, 2, 3))) < 0.2).all()
    np.testing.assert_array_equal(eigen.reconstruction(crops[3], [2, 99]), steps[[2, -1]])


def test_the_first_eigenface_is_the_one_planted_change():
    change = np.array([[1, -1], [0, 0]])
    eigen = faces.eigenfaces(100 + np.multiply.outer([-9, 2, 7], change), 1)
    sign = int(np.sign(eigen.components[0, 0, 0]))
    assert eigen.pictures()[0, 0, ::sign, 0].tolist() == [255, 0]
    red, blue = eigen.pictures(tinted=True)[0, 0, ::sign]
    assert red.argmax() == 0 and blue.argmax() == 2


def test_one_face_has_a_mean_and_no_eigenfaces():
    eigen = faces.eigenfaces(crops := small_faces(1))
    assert eigen.pictures().shape == (0, 64, 64, 3)
    np.testing.assert_array_equal(eigen.reconstruction(crops[0]), crops)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: faces.detect(np.zeros((50, 50, 3))), "Give uint8"),
        (lambda: faces.detect(np.zeros((0, 50), np.uint8)), "Give uint8"),
        (lambda: faces.crops(head(), [[500, 0, 30, 30]]), "does not lie on"),
        (lambda: faces.crops(head(), [[np.nan, 0, 30, 30]]), "does not lie on"),
        (lambda: faces.crops(head(), [10, 10, 30, 30]), "a row of left"),
        (lambda: faces.describe(np.zeros((2, 30, 30, 3))), "what `crops` returns"),
        (lambda: faces.eigenfaces(np.zeros((0, 64, 64, 3))), "at least one face"),
        (lambda: faces.eigenfaces(small_faces(2), 0), "at least one eigenface"),
        (lambda: faces.eigenfaces(small_faces(2)).scores(np.zeros((1, 8, 8))), "Give crops like"),
    ],
)
def test_mistakes_name_their_cure(call, words):
    with pytest.raises((DataError, SettingError), match=words):
        call()
