"""The slow half of a picture: everything that does not depend on the camera or the size."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.app.detail import Detail, detail_for, draft_stride
from stereoview.app.memo import Memo
from stereoview.app.sides import FADED_DOUBT, Side, Source, is_prediction
from stereoview.app.tools import Toolbox
from stereoview.app.tools.base import Result
from stereoview.scene import colours
from stereoview.scene.drawables import Dots, Paint, Solid
from stereoview.scene.painting import NOTHING, cells_of, margins_of
from stereoview.scene.region import region_of
from stereoview.scene.settings import Settings
from stereoview.workers import Progress

Role = Literal["truth", "sim", "both"]


@dataclass(frozen=True)
class Plan:
    """What each eye shows, and in which manner."""

    roles: tuple[Role, Role]
    comparing: bool  # a dataset in each eye, through one camera
    # Against a probability only the event compares, so both sides are reduced to it.
    as_events: bool
    glasses: str | None
    sharing: Literal["wipe", "blink"] | None = None  # how both roles share each eye's picture

    @property
    def sides(self) -> tuple[Side, ...]:
        return ("truth",) if set(self.roles) == {"truth"} else ("truth", "sim")


def plan_of(comparison: Comparison, settings: Settings) -> Plan:
    eyes, output = settings.subject.eyes if comparison.has_sim else "truth", settings.output
    as_events = eyes in ("compare", "both") and comparison.sim_is_probability
    glasses = output.glasses if output.mode == "anaglyph" else None
    blend, one_picture = settings.subject.blend, output.mode == "mono" or output.flat
    roles: tuple[Role, Role]
    if eyes == "sim" or eyes == "truth":
        roles = eyes, eyes
    elif eyes == "compare" and not one_picture:
        roles = "sim", "truth"
    elif blend != "agreement":
        return Plan(("sim", "truth"), False, as_events, glasses, blend)
    elif output.mode == "mono":
        roles = "both", "sim" if output.balance < 0 else "truth" if output.balance else "both"
    else:
        roles = "both", "both"
    return Plan(roles, roles == ("sim", "truth"), as_events, glasses)


@dataclass(frozen=True, eq=False)
class Content:
    comparison: Comparison  # as shown: a tool may put its own map or model in it
    settings: Settings
    plan: Plan
    sources: dict[Side, Source]
    tool: Result
    solids: dict[Role, tuple[Solid, ...]] = field(default_factory=dict)
    cubes: dict[Side, np.ndarray] = field(default_factory=dict)  # the values that they are of
    paints: dict[Role, Paint] = field(default_factory=dict)  # the map at the present frame
    cells: np.ndarray | None = None  # the box that the paints fill
    points: list[Dots] = field(default_factory=list)
    missing: frozenset[Side] = frozenset()  # the sides with no value at all in the present frame
    empty: frozenset[Side] = frozenset()  # the sides with no event in the scene
    drawn: Memo = field(default_factory=Memo)  # drawables that the next eye or frame can share

    @property
    def is_ahead(self) -> bool:
        forecast = self.comparison.forecast
        return bool(forecast and self.settings["time"] > forecast[0])

    @property
    def value_palette(self) -> np.ndarray:
        is_anomaly = "is_anomaly" in self.comparison.truth.field.attrs
        return colours.value_palette(self.plan.glasses, is_anomaly)

    def with_view_of(self, settings: Settings) -> Settings:
        """`settings`, as far as this content can follow them at once."""
        own = self.settings
        return replace(settings, subject=own.subject, automaton=own.automaton, tools=own.tools)


class ContentMaker:
    """Makes content, and reuses each part whose inputs are unchanged."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._memo, self._toolbox = comparison, Memo(), Toolbox()

    def inputs(self, settings: Settings, draft: bool = False) -> object:
        output, detail = settings.output, detail_for(self._comparison.space, settings, draft)
        plan, shared = plan_of(self._comparison, settings), output.mode == "mono" or output.flat
        # A tool may bring a simulation where there was none, and so another plan.
        layout = settings.tools.tool == "predict" and (output.mode, shared, np.sign(output.balance))
        cube = settings["scene"] == "cube" and (output.surfaces, self._thins(draft))
        return settings.subject, settings.automaton, settings.tools, plan, detail, layout, cube

    def _thins(self, draft: bool) -> bool:
        return draft and draft_stride(self._comparison.cube_space) > 1

    def make(self, settings: Settings, progress: Progress = None, draft: bool = False) -> Content:
        """A draft of a large cube is made from every few samples, and of a map from its peaks."""
        slot, inputs = ("content", self._thins(draft)), self.inputs(settings, draft)
        return self._memo.get(slot, inputs, lambda: self._make(settings, draft, progress))

    def _make(self, settings: Settings, draft: bool, progress: Progress) -> Content:
        whole = self._comparison.at(settings)
        comparison, settings, start, result = self._toolbox.use(whole, settings, progress)
        plan = plan_of(comparison, settings)
        sources = {side: comparison.source(side, settings, start) for side in plan.sides}
        content = Content(comparison, settings, plan, sources, result)
        if settings.subject.points and comparison.points:
            content = replace(content, points=self._points(comparison, settings))
        if settings.subject.scene == "cube":
            if not result.hides_solids:
                content = self._with_solids(content, draft, progress)
            if not settings.subject.overlay:
                return content
        if result.paint:
            return replace(
                content, paints={"truth": result.paint}, cells=comparison.space.cell_edges
            )
        return _with_paints(content, detail_for(comparison.space, settings, draft))

    def _points(self, comparison: Comparison, settings: Settings) -> list[Dots]:
        points, space, subject = comparison.points, comparison.space, settings.subject
        assert points
        if subject.scene == "map":
            return points.dots(settings["level"], settings["time"], space)

        def within_cuts() -> list[Dots]:
            region, every = region_of(space, subject), points.dots(settings["level"], None, space)
            return [replace(dots, places=dots.places[region.holds(dots.places)]) for dots in every]

        return self._memo.get(
            "points", (space, subject.level, subject.cut, subject.tilt), within_cuts
        )

    def _with_solids(self, content: Content, draft: bool, progress: Progress) -> Content:
        from stereoview.app.bodies import Bodies  # loads numba, which a map does without

        bodies = Bodies(content, self._memo, draft, progress)
        made = {role: bodies.solids(role) for role in set(content.plan.roles)}
        empty = frozenset(side for own in made.values() for side in own if not own[side])
        return replace(
            content,
            solids={role: tuple(filter(None, own.values())) for role, own in made.items()},
            cubes={side: bodies.whole(side) for own in made.values() for side in own},
            empty=frozenset() if self._thins(draft) else empty,  # a draft cannot tell
        )


def _with_paints(content: Content, detail: Detail) -> Content:
    sources, plan, subject = content.sources, content.plan, content.settings.subject
    now = content.settings["time"]
    whole = {side: source.values.frame(now) for side, source in sources.items()}
    if content.is_ahead and "sim" in sources and (land := sources["sim"].values.land):
        whole["sim"] = np.where(land(now), np.nan, whole["sim"])  # no observation marks it here
    peaks = {side: np.fmax.reduce(frame, None) for side, frame in whole.items()}
    missing = frozenset(side for side in sources if np.isnan(peaks[side]))
    if subject.scene == "map":
        empty = frozenset(side for side in sources if not peaks[side] >= sources[side].threshold)
        content = replace(content, empty=empty)
    cells = {
        side: _cells(detail.of(whole[side]), sources[side], plan.as_events) for side in sources
    }
    doubts = {
        side: (255 * detail.of(source.values.doubt(now))).astype(np.uint8)
        for side, source in sources.items()
        if source.values.doubt and subject.overlay
    }
    content = replace(content, missing=missing, cells=detail.box(content.comparison.space))
    # Both eyes are dotted alike, so that the dots fuse.
    doubt = np.maximum.reduce([*doubts.values()]) if doubts else None
    paints = {
        role: replace(_paint(role, cells, content, doubt), doubt=doubt) for role in plan.roles
    }
    return replace(content, paints=paints)


def _cells(frame: np.ndarray, source: Source, as_event: bool) -> np.ndarray:
    shade, inside = source.scale.position(frame), frame >= source.threshold
    if as_event:
        return cells_of(shade, margins_of(inside))
    # The sign comes from the values themselves, so that one exactly at the level is in the event.
    distance = np.abs(shade - source.scale.position(source.threshold)) + 1e-6
    return cells_of(shade, np.where(inside, distance, -distance))


def _paint(
    role: Role, cells: dict[Side, np.ndarray], content: Content, doubt: np.ndarray | None
) -> Paint:
    plan, truth, overlay = content.plan, content.sources["truth"], content.settings.subject.overlay
    # Beyond the last observation, a forecast is all there is to see.
    is_ahead = content.is_ahead
    if role == "both" and not is_ahead:
        palette = colours.agreement_palette(truth.scale.position(truth.threshold), not overlay)
        second = NOTHING if "sim" in content.missing else cells["sim"]
        return Paint(cells["truth"], second, palette, marks=overlay)
    side, second = "sim" if role == "both" else role, NOTHING
    shown = content.comparison.model if side == "sim" else content.comparison.truth
    if shown and is_prediction(shown.field) and not plan.as_events:
        if doubt is not None:
            second = cells[side].copy()
            second[..., 1] = doubt / 255 - FADED_DOUBT
        return Paint(cells[side], second, colours.grey_palette(), overlay, overlay, at_sea=True)
    if side == "sim" and not is_ahead and cells["truth"][..., 2].min() < 0:
        # The truth only says where the simulation is dimmed: its event is taken out.
        second = cells["truth"].copy()
        second[..., 1] = -1
    if plan.as_events:
        base = colours.WATER if overlay else colours.BLACK
        palette = colours.flat_palette(base, colours.EVENT, base, colours.EVENT)
        return Paint(cells[side], second, palette, marks=overlay)
    return Paint(cells[side], second, content.value_palette, overlay, overlay)
