"""The output modes, and what each does with two pictures."""

from typing import Literal

WallMode = Literal[
    "mono",
    "anaglyph",
    "sbs",
    "dual",
    "sbs-half",
    "cross",
    "top-bottom",
    "top-bottom-half",
    "rows",
    "columns",
    "checker",
    "hdmi",
    "left",
    "right",
    "quad",
]
Mode = Literal[WallMode, "vr"]

SIDE_BY_SIDE = ("sbs", "dual", "cross", "quad", "vr")
# The weights of a screen pixel's x and y whose sum is even in the left eye.
INTERLEAVED = {"rows": (0, 1), "columns": (1, 0), "checker": (1, 1)}


def hdmi_gap(height: int) -> int:
    """Black rows between the eyes in HDMI frame packing: 45 at 1080p, and 30 at 720p."""
    return height // 24


def output_size(mode: str, eye: tuple[int, int]) -> tuple[int, int]:
    width, height = eye
    below = {"top-bottom": height, "hdmi": hdmi_gap(height) + height}.get(mode, 0)
    return width * (2 if mode in SIDE_BY_SIDE else 1), height + below


def eye_size(mode: str, output: tuple[int, int]) -> tuple[int, int]:
    """The largest picture per eye whose layout fits in `output`."""
    width, height = output
    height = {"top-bottom": height // 2, "hdmi": height * 24 // 49}.get(mode, height)
    width //= 2 if mode in SIDE_BY_SIDE else 1
    return min(max(width, 1), 8192), min(max(height, 1), 8192)
