"""The slow half of a picture: everything that does not depend on the camera or the size."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from stereoview.app.comparison import Comparison, Progress, Side, Source
from stereoview.app.memo import Memo
from stereoview.scene import colours
from stereoview.scene.drawables import Paint, Solid
from stereoview.scene.painting import NOTHING, cells_of, margins_of
from stereoview.scene.settings import Settings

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
    settings: Settings
    plan: Plan
    sources: dict[Side, Source]
    paints: dict[Role, Paint]  # the map at the present frame
    solids: dict[Role, tuple[Solid, ...]]
    missing: frozenset[Side]  # the sides with no value at all in the present frame
    empty: frozenset[Side]  # the sides with no event in the scene

    def with_view_of(self, settings: Settings) -> Settings:
        """`settings`, as far as this content can follow them at once."""
        return replace(settings, subject=self.settings.subject, automaton=self.settings.automaton)


class ContentMaker:
    """Makes content, and reuses each part whose inputs are unchanged."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._memo = comparison, Memo()

    def inputs(self, settings: Settings) -> object:
        return settings.subject, settings.automaton, plan_of(self._comparison, settings)

    def make(self, settings: Settings, progress: Progress = None) -> Content:
        return self._memo.get(
            "content", self.inputs(settings), lambda: self._make(settings, progress)
        )

    def _make(self, settings: Settings, progress: Progress) -> Content:
        plan, subject = plan_of(self._comparison, settings), settings.subject
        sources = {side: self._comparison.source(side, settings) for side in plan.sides}
        solids: dict[Role, tuple[Solid, ...]] = {}
        empty: set[Side] = set()
        if subject.scene == "cube":
            from stereoview.app.bodies import Bodies  # loads numba, which a map does without

            bodies = Bodies(self._comparison.space, sources, plan, subject, self._memo, progress)
            for role in set(plan.roles):
                made = bodies.solids(role)
                solids[role] = tuple(solid for solid in made.values() if solid)
                empty |= {side for side, solid in made.items() if not solid}
            if not subject.overlay:
                return Content(settings, plan, sources, {}, solids, frozenset(), frozenset(empty))

        frames = {side: source.frame(settings["time"]) for side, source in sources.items()}
        missing = frozenset(side for side in sources if np.isnan(frames[side]).all())
        if subject.scene == "map":
            empty = {
                side for side in sources if not (frames[side] >= sources[side].threshold).any()
            }
        cells = {side: _cells(frames[side], sources[side], plan.as_events) for side in sources}
        paints = {
            role: _paint(role, cells, sources["truth"], plan, subject.overlay, missing)
            for role in plan.roles
        }
        return Content(settings, plan, sources, paints, solids, missing, frozenset(empty))


def _cells(frame: np.ndarray, source: Source, as_event: bool) -> np.ndarray:
    shade, inside = source.scale.position(frame), frame >= source.threshold
    if as_event:
        return cells_of(shade, margins_of(inside))
    # The sign comes from the values themselves, so that one exactly at the level is in the event.
    distance = np.abs(shade - source.scale.position(source.threshold)) + 1e-6
    return cells_of(shade, np.where(inside, distance, -distance))


def _paint(
    role: Role,
    cells: dict[Side, np.ndarray],
    truth: Source,
    plan: Plan,
    overlay: bool,
    missing: frozenset[Side],
) -> Paint:
    if role == "both":
        palette = colours.agreement_palette(truth.scale.position(truth.threshold), not overlay)
        return Paint(
            cells["truth"], NOTHING if "sim" in missing else cells["sim"], palette, marks=overlay
        )
    # The truth only says where the simulation is dimmed: its event is taken out.
    second = cells["truth"] * (0, 0, 1) - (0, 1, 0) if role == "sim" else NOTHING
    second = second.astype(np.float32, copy=False)
    if plan.as_events:
        base = colours.WATER if overlay else colours.BLACK
        palette = colours.flat_palette(base, colours.EVENT, base, colours.EVENT)
        return Paint(cells[role], second, palette, marks=overlay)
    return Paint(cells[role], second, colours.value_palette(plan.glasses), overlay, overlay)
