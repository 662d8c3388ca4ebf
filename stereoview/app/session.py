"""A showing of one comparison: its settings, and what changes them through time. No windows."""

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.app.settling import settled
from stereoview.app.talk import Talk
from stereoview.app.tools.base import unless_searching
from stereoview.input.changes import Bounds
from stereoview.scene.settings import Settings
from stereoview.scene.tour import (
    Data,
    Stop,
    Tour,
    between,
    stop_of,
)


class Session(Talk[Settings]):
    def __init__(
        self, comparison: Comparison, settings: Settings, data: Data, tour: Tour | None
    ) -> None:
        self._whole, self._next_frame_at = comparison, -np.inf
        self.pause_at: int | None = None  # the frame at which play stops
        super().__init__(settings, data, tour)

    @property
    def comparison(self) -> Comparison:
        return self._whole.at(self.settings)

    def settled(self, settings: Settings) -> Settings:
        return settled(self._whole, settings)

    def in_range(self, settings: Settings) -> Settings:
        """Back from a forecast's frame that these settings no longer have."""
        last = len(self._whole.at(settings).times) - 1
        return (
            settings.but(time=last)
            if isinstance(settings["time"], int) and settings["time"] > last
            else settings
        )

    def bounds(self) -> Bounds:
        known = self.comparison
        levels = known.level_range if known.fixed_level is None else (np.nan, np.nan)
        if known.truth.is_glimpsed and not np.isnan(levels[1]):  # other frames may reach higher
            levels = levels[0], levels[1] + 10 * (levels[1] - levels[0])
        scale = known.scale(self.settings["scale"])
        asking = self._check_pick, self._periods, self._outlier_frames
        return Bounds(known.space, scale, levels, known.has_sim, known.tools, *asking)

    def _outlier_frames(self, settings: Settings) -> list[int]:
        from stereoview.app.tools.outliers import outlier_frames

        with unless_searching():
            return outlier_frames(self.comparison, settings)

    def _periods(self, settings: Settings) -> tuple[float, float | None, float]:
        from stereoview.app.tools.rhythms import period_range

        with unless_searching():
            return period_range(self.comparison, settings)

    def _check_pick(self, pick: str, settings: Settings) -> None:
        from stereoview.app.tools.tracking import tracker_of

        tracker_of(self.comparison, settings, [pick])

    def checked(self, settings: Settings) -> Settings:
        settings = self.in_range(settings)
        self._whole.at(settings).space.kept(settings.subject.cut)
        return settings

    def as_stop(self, settings: Settings) -> Stop:
        return stop_of(settings, self.comparison.times)

    def between(self, start: Settings, end: Settings, share: float) -> Settings:
        return between(start, end, share, self._whole.at(end).space)

    def played(self, settings: Settings, seconds: float) -> Settings:
        frames = int(seconds * settings.window.speed * settings.window.play)
        return settings.but(time=(settings["time"] + frames) % len(self._whole.at(settings).times))

    def advance(self, now: float, ready: bool) -> float:
        """Playback never runs ahead of what is shown: it waits until that is `ready`."""
        if super().advance(now, ready) == 0:
            return 0
        period = 1 / self.settings.window.speed
        if not self.settings.window.play or now - self._next_frame_at > max(1, 2 * period):
            self._next_frame_at = now + period
        elif ready and now >= self._next_frame_at:
            frames = 1 + int((now - self._next_frame_at) / period)
            self._next_frame_at += frames * period
            frame = self.settings["time"] + frames
            if self.pause_at is not None and self.settings["time"] < self.pause_at <= frame:
                self.settings = self.settings.but(time=self.pause_at, play=False)
            else:
                self.settings = self.settings.but(time=frame % len(self.comparison.times))
        return self._next_frame_at - now if self.settings.window.play and ready else np.inf
