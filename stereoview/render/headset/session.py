"""A session on a headset: its life, its eyes and hands, and its frames."""

import ctypes
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import xr
from OpenGL import GL

from stereoview.errors import DisplayError
from stereoview.render.headset.binding import current_binding
from stereoview.render.headset.controllers import Controllers, pose_of
from stereoview.render.headset.life import HeadsetGone, Life
from stereoview.render.headset.runtime import Runtime
from stereoview.render.headset.swapchain import Swapchain
from stereoview.render.renderer import Renderer
from stereoview.scene.layouts import Frame
from stereoview.scene.poses import Controller, Sight
from stereoview.scene.profiles import INDEX

_STEREO = xr.ViewConfigurationType.PRIMARY_STEREO
_EVENT = xr.StructureType
_VALID = xr.ViewStateFlags.POSITION_VALID_BIT | xr.ViewStateFlags.ORIENTATION_VALID_BIT


@contextmanager
def _or_gone() -> Iterator[None]:
    """Whichever call a loss shows in, it ends the session."""
    try:
        yield
    except xr.XrException as error:
        raise HeadsetGone(may_return=True) from error


class Headset:
    """It draws in the context that is current when it is made, which must be so on each call.

    Each frame is `poll`, then while `life.running`: `wait`, `hands`, `sights` and `submit`.
    """

    def __init__(self, runtime: Runtime, renderer: Renderer) -> None:
        self._runtime, self._renderer = runtime, renderer
        self._chains: list[Swapchain] = []
        self.life, self.profile = Life(), INDEX
        self.recentred = False  # the runtime's own recentring has just taken effect
        self.period = self.gpu_seconds = 0.0  # of the display, and of the latest timed frame
        self._recentres_at: float = math.inf
        self._views: Any = None
        self._had_position = False
        self._timer, self._is_timing = int(GL.glGenQueries(1)[0]), False
        try:
            self._open()
        except xr.XrException as error:
            self.close()
            raise DisplayError(
                f"The OpenXR runtime refused this OpenGL context ({type(error).__name__}). Run "
                "stereoview on the headset's own GPU, and close other VR programs."
            ) from error
        except DisplayError:
            self.close()
            raise

    def _open(self) -> None:
        instance, system = self._runtime.instance, self._runtime.system
        binding = current_binding(self._runtime)
        chained = ctypes.cast(ctypes.pointer(binding), ctypes.c_void_p)
        self._session = xr.create_session(
            instance, xr.SessionCreateInfo(system_id=system, next=chained)
        )
        # Both are level. Only the stage knows the floor, and not every runtime has one.
        kinds = xr.ReferenceSpaceType
        has_stage = kinds.STAGE in xr.enumerate_reference_spaces(self._session)
        self._room = xr.create_reference_space(
            self._session, xr.ReferenceSpaceCreateInfo(kinds.STAGE if has_stage else kinds.LOCAL)
        )
        eyes = xr.enumerate_view_configuration_views(instance, system, _STEREO)
        # The two may differ by a pixel or so, and a frame's pictures are of one size.
        self.size = (
            max(eye.recommended_image_rect_width for eye in eyes),
            max(eye.recommended_image_rect_height for eye in eyes),
        )
        self._chains += [Swapchain(self._session, self.size) for _ in range(2)]
        self._blending = xr.enumerate_environment_blend_modes(instance, system, _STEREO)[0]
        self._controllers = Controllers(instance, self._session)

    @_or_gone()
    def poll(self) -> None:
        with suppress(xr.EventUnavailable):
            while True:
                self._follow(xr.poll_event(self._runtime.instance))

    def _follow(self, event: Any) -> None:
        # A newer runtime may send kinds that the library cannot name.
        match ctypes.c_int.from_buffer(event).value:
            case _EVENT.EVENT_DATA_INSTANCE_LOSS_PENDING:
                raise HeadsetGone(may_return=True)
            case _EVENT.EVENT_DATA_SESSION_STATE_CHANGED:
                state = xr.SessionState(xr.EventDataSessionStateChanged.from_buffer(event).state)
                self.life = self.life.entering(state.name)
                if state == xr.SessionState.READY:
                    xr.begin_session(self._session, xr.SessionBeginInfo(_STEREO))
                elif state == xr.SessionState.STOPPING:
                    xr.end_session(self._session)
            case _EVENT.EVENT_DATA_USER_PRESENCE_CHANGED_EXT:
                worn = xr.EventDataUserPresenceChangedEXT.from_buffer(event).is_user_present
                self.life = replace(self.life, worn=bool(worn))
            case _EVENT.EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING:
                change = xr.EventDataReferenceSpaceChangePending.from_buffer(event)
                self._recentres_at = change.change_time
            case _EVENT.EVENT_DATA_INTERACTION_PROFILE_CHANGED:
                self.profile = self._controllers.profile() or self.profile

    @_or_gone()
    def wait(self) -> None:
        """Until the runtime wants the next frame begun."""
        beat = xr.wait_frame(self._session)
        self._time, self._is_shown = beat.predicted_display_time, bool(beat.should_render)
        # A runtime lengthens the period for a program that is late, which is no reason to stay so.
        self.period = min(self.period or math.inf, beat.predicted_display_period / 1e9)
        self.recentred = self._time >= self._recentres_at
        if self.recentred:
            self._recentres_at = math.inf

    @_or_gone()
    def hands(self) -> list[Controller]:
        return self._controllers.read(self._room, self._time)

    @_or_gone()
    def sights(self, scale: float = 1) -> tuple[Sight, Sight] | None:
        """Both eyes as they will be when the frame is shown, or None if none is to be drawn."""
        if not self._is_shown:
            return None
        asked = xr.ViewLocateInfo(_STEREO, self._time, self._room)
        found, views = xr.locate_views(self._session, asked)
        flags = found.view_state_flags
        # Some headsets never track their position, and so cannot lose it.
        has_position = bool(flags & xr.ViewStateFlags.POSITION_TRACKED_BIT)
        self._had_position |= has_position
        tracked = flags & _VALID == _VALID and has_position == self._had_position
        if tracked != self.life.tracked:
            self.life = replace(self.life, tracked=tracked)
        if not flags & xr.ViewStateFlags.ORIENTATION_VALID_BIT:
            return None
        if flags & _VALID != _VALID:  # the head still turns, where it was last seen
            if self._views is None:
                return None
            for view, last in zip(views, self._views, strict=True):
                view.pose.position = last.pose.position
        self._views = views
        size = round(scale * self.size[0]), round(scale * self.size[1])
        left, right = (Sight(pose_of(view.pose), _tangents(view.fov), size) for view in views)
        return left, right

    @_or_gone()
    def submit(self, frame: Frame | None) -> None:
        """A frame with a pane for each of the latest `sights`, or none."""
        with suppress(xr.FrameDiscarded):
            xr.begin_frame(self._session)
        layers = []
        if frame:
            left, right = (chain.lent(frame.pictures[0].size) for chain in self._chains)
            with left as first, right as second, self._timed():
                self._renderer.draw_into(frame, [first, second])
            eyes = [
                xr.CompositionLayerProjectionView(view.pose, view.fov, chain.drawn)
                for view, chain in zip(self._views, self._chains, strict=True)
            ]
            layers.append(xr.CompositionLayerProjection(space=self._room, views=eyes))
        ending = xr.FrameEndInfo(self._time, self._blending, layers=[*map(ctypes.byref, layers)])
        xr.end_frame(self._session, ending)

    @contextmanager
    def _timed(self) -> Iterator[None]:
        """A GPU works on after the calls return. Its time is read later, so nothing waits."""
        if self._is_timing and GL.glGetQueryObjectuiv(self._timer, GL.GL_QUERY_RESULT_AVAILABLE):
            self.gpu_seconds = GL.glGetQueryObjectuiv(self._timer, GL.GL_QUERY_RESULT) / 1e9
            self._is_timing = False
        if self._is_timing:
            yield
            return
        GL.glBeginQuery(GL.GL_TIME_ELAPSED, self._timer)
        yield
        GL.glEndQuery(GL.GL_TIME_ELAPSED)
        self._is_timing = True

    def close(self) -> None:
        """The runtime is closed with it."""
        for chain in self._chains:
            chain.close()
        GL.glDeleteQueries(1, [self._timer])
        GL.glFinish()  # the runtime frees images that may still be being drawn into
        self._runtime.close()


def _tangents(fov: Any) -> tuple[float, float, float, float]:
    angles = fov.angle_left, fov.angle_right, fov.angle_down, fov.angle_up
    left, right, down, up = map(math.tan, angles)
    return left, right, down, up
