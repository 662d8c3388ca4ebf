"""Follow objects through cloud, splits and merges."""

from stereoview.analysis.tracking.tracker import Break, Tracker, track

__all__ = ["Break", "Tracker", "track"]
