"""Mistakes that a user can mend. Each message names the cause and the cure."""

LINUX_PACKAGES = "sudo apt-get install libegl1 libgl1 libgl1-mesa-dri libfontconfig1"


class StereoviewError(Exception):
    """The base of every error that stereoview raises on purpose."""


class DataError(StereoviewError, ValueError):
    """A file or array cannot be used."""


class SettingError(StereoviewError, ValueError):
    """A setting is unknown, malformed or out of range."""


class DisplayError(StereoviewError, RuntimeError):
    """OpenGL or a window is unavailable."""
