"""Movies: the settings of each frame, and the encoders that write them."""

import errno
import subprocess
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from PIL import Image

from stereoview.app.session import Session
from stereoview.app.talk import Talk
from stereoview.errors import SettingError
from stereoview.extras import optional
from stereoview.files import written_whole
from stereoview.scene.modes import INTERLEAVED
from stereoview.scene.settings import Movie, Output, Settings
from stereoview.scene.tour import Shown

MOST_GIF_PIXELS = 2_000_000_000  # over all its distinct frames, which are held in memory
_TURNTABLE_SECONDS = 12
# Each layout's Matroska StereoMode with the left and with the right eye first, and its H.264
# frame-packing type, which x264 writes for the left eye first only.
_PACKINGS = {
    **dict.fromkeys(("sbs", "sbs-half", "dual", "quad", "vr"), ("left_right", "right_left", 3)),
    **dict.fromkeys(("top-bottom", "top-bottom-half"), ("top_bottom", "bottom_top", 4)),
    "cross": ("left_right", "right_left", 3),
    "rows": ("row_interleaved_lr", "row_interleaved_rl", 2),
    "columns": ("col_interleaved_lr", "col_interleaved_rl", 1),
    "checker": ("checkerboard_lr", "checkerboard_rl", 0),
}
_ANAGLYPHS = {"red-cyan": "anaglyph_cyan_red", "green-magenta": "anaglyph_green_magenta"}


def _shares(seconds: float, fps: float) -> np.ndarray:
    frames = round(seconds * fps)
    return np.arange(frames) / max(frames, 1)


def movie_frames(session: Session, movie: Movie) -> list[Settings]:
    settings, count = session.settings, len(session.comparison.times)
    motion = movie.motion or ("tour" if session.stops else "time")
    if motion == "turntable":
        if settings.subject.scene != "cube":
            raise SettingError("A turntable turns the cube. Add --scene cube.")
        return turntable_frames(settings, movie)
    if motion == "time":
        # Every frame of the data is shown at least once, unless the length is given.
        seconds = movie.seconds or count / min(settings.window.speed, movie.fps)
        views = [settings.but(time=frame) for frame in range(count)]
        return [views[int(s * count + 1e-9)] for s in _shares(seconds, movie.fps)] or [settings]
    return tour_frames(session, movie)


def turntable_frames(settings: Shown, movie: Movie) -> list[Shown]:
    turns = _shares(movie.seconds or _TURNTABLE_SECONDS, movie.fps)
    return [settings.but(azimuth=settings["azimuth"] + 360 * turn) for turn in turns] or [settings]


def tour_frames(talk: Talk[Shown], movie: Movie) -> list[Shown]:
    if not talk.stops:
        raise SettingError("There is no tour to film. Give a tour's file, or another --motion.")
    total = sum(s.timing.move + s.timing.hold for s in talk.stops) - talk.stops[0].timing.move
    pace = movie.seconds / total if movie.seconds and total else 1
    frames: list[Shown] = []
    for number, stop in enumerate(talk.stops):
        view, move, hold = talk.view_at(number), stop.timing.move, stop.timing.hold
        if frames:
            start = frames[-1]
            frames += [talk.between(start, view, s) for s in _shares(pace * move, movie.fps)]
        frames += [talk.played(view, s * hold) for s in _shares(pace * hold, movie.fps)] or [view]
    return frames


def write_gif(pictures: Iterable[np.ndarray], path: Path, fps: float) -> None:
    """A picture that repeats, as the same object, is stored once and shown for longer."""
    images, ends, pixels = [], [0], 0
    for _, (picture, *repeats) in groupby(pictures, id):
        pixels += picture.size // 3
        if pixels > MOST_GIF_PIXELS:
            raise SettingError("That is too much for a GIF. Choose a smaller size, or write MP4.")
        images.append(Image.fromarray(picture).quantize(dither=Image.Dither.NONE))
        ends.append(ends[-1] + 1 + len(repeats))
    # GIF counts hundredths of a second, so the ends are rounded and the whole keeps its length.
    durations = (10 * np.diff(np.rint(np.array(ends) * 100 / fps))).clip(20).tolist()
    with written_whole(path) as scratch:
        images[0].save(
            scratch,
            save_all=True,
            append_images=images[1:],
            duration=durations if images[1:] else durations[0],
            loop=0,
        )


def ffmpeg() -> str:
    return str(optional("imageio_ffmpeg", "video", "Writing MP4 or MKV").get_ffmpeg_exe())


def write_video(pictures: Iterator[np.ndarray], path: Path, fps: float, output: Output) -> None:
    """H.264, with the layout in the stream, and for MKV in the container as well."""
    program, first = ffmpeg(), next(pictures)
    height, width, _ = first.shape
    # 4:2:0 cannot hold an odd size, and would mix the colours of interleaved eyes.
    full_colour = width % 2 or height % 2 or output.mode in INTERLEAVED
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i -"
    codec = f"-c:v libx264 -crf 17 -preset veryfast -pix_fmt yuv{444 if full_colour else 420}p"
    colour = "-vf scale=out_color_matrix=bt709 -colorspace bt709"
    colour += " -color_primaries bt709 -color_trc iec61966-2-1"
    with written_whole(path) as scratch:
        words = f"{source} {codec} {colour} {_stereo_tags(output)} -movflags +faststart".split()
        _run([program, "-loglevel", "error", *words, f"file:{scratch}"], chain([first], pictures))


def _stereo_tags(output: Output) -> str:
    if output.mode == "anaglyph" and output.glasses in _ANAGLYPHS:
        return f"-metadata:s:v stereo_mode={_ANAGLYPHS[output.glasses]}"
    if output.mode not in _PACKINGS:
        return ""
    *names, packing = _PACKINGS[output.mode]
    right_first = (output.mode == "cross") != bool(output.room and output.room.right_first)
    tag = f"-metadata:s:v stereo_mode={names[right_first]}"
    return tag if right_first else f"{tag} -x264-params frame-packing={packing}"


def _feed(encoder: subprocess.Popen[bytes], pictures: Iterable[np.ndarray]) -> None:
    assert encoder.stdin
    try:
        for picture in pictures:
            encoder.stdin.write(picture.tobytes())
    except KeyboardInterrupt:
        encoder.kill()  # or it would first encode all that it holds
        encoder.wait()
        raise


def _run(command: list[str], pictures: Iterable[np.ndarray]) -> None:
    with TemporaryFile() as errors:
        encoder = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors)
        try:
            with encoder:
                _feed(encoder, pictures)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' closed pipe
                raise
        if encoder.wait():
            errors.seek(0)
            raise OSError(
                f"ffmpeg failed: {' '.join(errors.read().decode(errors='replace').split())[:300]}"
            )
