import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from skimage import data
from snapshots import packet, region, snap

import stereoview
from stereoview import SettingError
from stereoview.analysis import faces
from stereoview.analysis.photos.editing import Edit, applied
from stereoview.data.photos.marks import marks_path


@pytest.fixture
def load(folder, monkeypatch):
    """Faces stand in as greys: 10.png is of level 10, and each hundred is one person."""
    for level in (10, 20, 30, 80, 110, 120, 130, 210, 220):
        snap(folder / f"{level}.png", (level,) * 3)
    monkeypatch.setattr(faces, "describe", lambda crops: crops[:, 0, :1, 0].astype(np.float32))
    monkeypatch.setattr(faces, "people", lambda rows, *_, **__: (rows[:, 0] // 100).astype(int))
    return lambda where=folder: stereoview.load_photos(where, cropped_faces=True)


def cast(album):
    """Each person's name and levels."""
    levels, who = album.scan.features()[:, 0].astype(int), album.faces.person
    return [(name, sorted(levels[who == person])) for person, name in enumerate(album.names)]


def test_edits_survive_new_files_a_deleted_cache_and_moves(load, folder, cache):
    album = load().name(1, "Ada").merge(2, "ada")
    album = album.split(1, [album.photo("80.png")]).name(1, "Bo")
    expected = [("Ada", [110, 120, 130, 210, 220]), ("Bo", [10, 20, 30]), ("", [80])]
    assert cast(album) == cast(load()) == expected
    shutil.rmtree(cache)
    moved = folder.rename(folder.with_name("moved"))
    (moved / "old").mkdir()
    for path in [*moved.glob("*.png")]:
        path.rename(moved / "old" / f"was {path.name}")
    for level in (15, 85, 230):
        snap(moved / f"{level}.png", (level,) * 3)
    assert cast(load(moved)) == [
        ("Ada", [110, 120, 130, 210, 220, 230]),
        ("Bo", [10, 15, 20, 30]),
        ("", [80, 85]),
    ]


def test_a_name_survives_new_metadata_but_not_another_picture(load, folder):
    load().name(2, "Ada")
    snap(folder / "210.png", (210,) * 3, time="2020:01:01 10:00:00")
    snap(folder / "220.png", (50,) * 3)
    assert cast(load())[::2] == [("", [10, 20, 30, 50, 80]), ("Ada", [210])]


def test_a_name_does_not_spread_to_another_folder(load, folder):
    load().name(0, "Ada")
    other = snap(folder.with_name("other") / "10.png", (25,) * 3).parent
    assert load(other).names == [""]


def test_a_name_given_without_faces_holds_once_they_are_found(load, folder):
    (folder / "210.xmp").write_bytes(packet(names=["Ada"]))
    stereoview.load_photos(folder, faces=False).name("Ada", "Adah")
    assert cast(load())[2] == ("Adah", [210, 220])


def test_names_in_xmp_spread_part_and_join_and_the_user_has_the_last_word(load, folder):
    for level, name in {10: "Ada", 80: "Bo", 210: "BO"}.items():
        (folder / f"{level}.xmp").write_bytes(packet(names=[name]))
    (folder / "110.xmp").write_bytes(packet(names=["Cy", "Di"]))
    expected = [("Ada", [10, 20, 30]), ("Bo", [80, 210, 220]), ("", [110, 120, 130])]
    assert cast(load()) == [*expected, ("Cy", []), ("Di", [])]
    album = load().name("Cy", "Cyd").name("Bo", "Ada")
    assert (album.names, album.table.names[4]) == (["Ada", "", "Cyd", "Di"], ["Cyd", "Di"])
    assert cast(album.forget("Ada"))[:3] == expected


def test_a_split_by_itself_parts_the_odd_face(load):
    assert ("", [80]) in cast(load().split(0))


def test_one_of_two_copies_can_be_split_off(load, folder):
    shutil.copy(folder / "210.png", folder / "copy.png")
    album = load()
    assert ("", [210]) in cast(album.split(2, [album.photo(folder / "copy.png")]))


@pytest.mark.parametrize(
    ("name", "text", "levels"),
    [("Rome, 2019/a,b.png", "Rome, 2019/a,b.png,80.png", [30, 80]), ("a.png,b.png",) * 2 + ([30],)],
)
def test_a_file_with_a_comma_can_be_split_off(load, folder, name, text, levels):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / "30.png").rename(folder / name)
    assert ("", levels) in cast(applied(load(), [Edit("split", [0], files=[text])]))


def test_edits_at_once_keep_their_numbers_and_are_saved_together(load):
    with pytest.raises(SettingError, match=r"110\.png shows no face of person 0"):
        applied(load(), [Edit("name", [0], "Ada"), Edit("split", [0], files=["110.png"])])
    assert load().names == ["", "", ""]
    applied(load(), [Edit("merge", [1, 2]), Edit("name", [0], "Ada")])
    assert cast(load())[1] == ("Ada", [10, 20, 30, 80])


def test_two_runs_lose_none_of_each_others_edits(load):
    with ThreadPoolExecutor(3) as pool:
        [*pool.map(load().name, range(3), "ABC")]
    assert load().names == ["A", "B", "C"]


@pytest.mark.parametrize(("text", "told"), [('{"version": 2}', "Upgrade"), ('{"vers', "Mend")])
def test_names_that_cannot_be_read_are_never_overwritten(load, text, told):
    album = load().name(0, "Ada")
    marks_path().write_text(text)
    with pytest.raises(SettingError, match=told):
        album.name(1, "Bo")
    assert marks_path().read_text() == text


def test_people_count_in_likeness(load):
    album = load()
    by_faces = album.grouped(stereoview.albums.Weights(0, 0, 0, 1, 0))
    assert by_faces.events().tolist() == album.faces.person.tolist()


def test_a_face_is_found_in_a_turned_photo_and_xmp_adds_one(folder):
    upright = np.asarray(Image.fromarray(data.astronaut()).resize((256, 256)))
    # On its side, the astronaut's face is at 0.23, 0.56.
    marked = region("Pilot", 0.23, 0.56, 0.2, 0.2) + region("Unseen", 0.8, 0.2, 0.2, 0.2)
    snap(folder / "a.jpg", np.rot90(upright), Orientation=6)
    snap(folder / "b.jpg", np.rot90(upright), xmp=packet(marked), Orientation=6)
    snap(folder / "c.jpg")
    album = stereoview.load_photos(folder)
    assert album.table.faces.tolist() == [1, 2, 0]
    assert album.table.names.tolist() == [["Pilot"], ["Pilot", "Unseen"], []]
    face = album.faces.iloc[0]
    assert face.left < 0.44 < face.right < 0.7
    assert face.top < 0.23 < face.bottom < 0.5
    assert len(album.scan.crops([0, 2])) == 2
