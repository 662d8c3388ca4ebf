import json
import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image
from rigs.desk import need
from shapes import ball, centroid, discs, halves

from stereoview import SettingError

NEAR = {"scene": "cube", "level": 1, "azimuth": 0, "elevation": 0}
# ffmpeg 9 cannot convert a video whose layout is in both the stream and the container.
WITHOUT_SEI = ["-bsf:v", "filter_units=remove_types=6"]


def frames_of(path):
    reader = imageio_ffmpeg.read_frames(path, input_params=WITHOUT_SEI * (path.suffix == ".mkv"))
    width, height = next(reader)["size"]
    return np.array(
        [np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in reader], int
    )


def test_jps_has_the_right_eye_first_and_says_so(viewer, tmp_path):
    viewer(ball(0.08, (0.5, 0.1, 0.5)), **NEAR).save(tmp_path / "a.jps")
    with Image.open(tmp_path / "a.jps") as image:
        assert image.app["APP3"] == b"_JPSJPS_\0\4\0\0\2\1"
        right, left = (centroid(eye > 60) for eye in halves(np.asarray(image)))
    assert right[0] < left[0] - 1


def test_a_gif_plays_through_time_at_its_speed(viewer, tmp_path):
    done = []
    viewer(discs(), level=1, speed=5).save(tmp_path / "a.gif", done.append)
    with Image.open(tmp_path / "a.gif") as image:
        assert (image.n_frames, image.info["duration"]) == (10, 200)
    assert done == sorted(done) and done[-1] == 1


@pytest.mark.parametrize(("suffix", "size"), [("mp4", (320, 200)), ("mkv", (161, 101))])
def test_a_video_holds_each_frame_in_its_true_colours(viewer, tmp_path, suffix, size):
    shown = viewer(discs(), discs(step=(1, 1)), level=1, mode="top-bottom", size=size, speed=10)
    shown.save(tmp_path / f"-a: b.{suffix}", fps=10)
    frames = frames_of(tmp_path / f"-a: b.{suffix}")
    assert len(frames) == 10
    for time in (0, 9):
        shown.set(time=time)
        assert np.abs(frames[time] - shown.snapshot()).mean() < 2


def test_a_turntable_goes_once_around_and_a_tour_lasts_its_moves_and_holds(viewer, tmp_path):
    east = ball(0.1, (0.85, 0.5, 0.5))
    viewer(east, **NEAR).save(tmp_path / "a.mp4", motion="turntable", seconds=1, fps=4)
    across = [centroid(frame > 60)[0] - 200 for frame in frames_of(tmp_path / "a.mp4")]
    assert across == pytest.approx([58, 0, -58, 0], abs=2)
    (tmp_path / "t.toml").write_text(
        "version=1\n[[stop]]\nhold=1\n[[stop]]\nzoom=2\nmove=0.5\nhold=2"
    )
    viewer(east, tour=tmp_path / "t.toml").save(tmp_path / "b.mp4", fps=10)
    assert len(frames_of(tmp_path / "b.mp4")) == 35


def test_an_interrupted_video_leaves_the_old_file_whole(viewer, tmp_path):
    def interrupt(share):
        raise KeyboardInterrupt

    (tmp_path / "a.mp4").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        viewer(discs()).save(tmp_path / "a.mp4", interrupt)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("a.mp4", "old")]


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.png", {"fps": 5}, "still"),
        ("a.gif", {"motion": "turntable"}, "cube"),
        ("a.gif", {"motion": "tour"}, "no tour"),
    ],
)
def test_a_movie_that_cannot_be_made_says_why(viewer, tmp_path, name, options, cause):
    with pytest.raises(SettingError, match=cause):
        viewer(discs()).save(tmp_path / name, **options)


@pytest.mark.rig
@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize(
    ("mode", "container", "stream"),
    [
        ("sbs", "side by side", "left_right"),
        ("top-bottom-half", "top and bottom", "top_bottom"),
        ("mono", None, None),
    ],
)
def test_ffprobe_finds_the_layout_in_the_container_and_the_stream(
    viewer, tmp_path, suffix, mode, container, stream
):
    need("ffprobe")
    viewer(discs(), mode=mode).save(path := tmp_path / f"a.{suffix}", seconds=0.2)
    command = ["ffprobe", "-of", "json", "-show_streams", "-show_frames", path]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    if suffix == "mkv":
        assert found["streams"][0].get("side_data_list", [{}])[0].get("type") == container
    assert found["frames"][0].get("tags", {}).get("stereo_mode") == stream


@pytest.mark.rig
def test_8k_for_each_eye(viewer, tmp_path):
    shown = viewer(ball(), size=(7680, 4320), mode="sbs", overlay=True, **NEAR)
    shown.save(tmp_path / "a.mp4", seconds=0.03)
    assert next(imageio_ffmpeg.read_frames(tmp_path / "a.mp4"))["size"] == (15360, 4320)
