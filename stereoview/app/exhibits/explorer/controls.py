"""The explorer's knobs and actions. An action has the name and keys of one of the viewer's."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np

from stereoview.app.exhibits.base import Stage
from stereoview.app.exhibits.explorer.curves import Axes
from stereoview.app.exhibits.explorer.views import Shown
from stereoview.comparing import Method
from stereoview.errors import SettingError
from stereoview.input.actions import Action
from stereoview.input.changes import Change, cycle, restore
from stereoview.input.knobs import Knob, choice, ladder
from stereoview.scene.exploring import ExplorerSettings as Settings

Seen = Stage[Settings, Shown]

_BINS = 1, 2, 3, 4, 6, 12, 24, 50, 100, 200, 500, 1000, 2000, 5000
_NEIGHBOURS = 1, 2, 3, 5, 10, 20, 50, 100, 200, 500
_CLOSEST = 1e-6  # of the whole axis, that the zoom can come


def focused(settings: Settings, shown: Shown, series: int | None) -> Settings:
    return (
        settings if series is None else settings.but(focus=shown.selection.level.reference(series))
    )


def step_focus(settings: Settings, steps: float, stage: Seen) -> Settings:
    shown, entries = stage.content, stage.content.entries
    if not len(entries):
        return settings
    # The picture may be a step behind a held key.
    place = shown.selection.level.place_of(settings.explorer.focus)
    found = np.flatnonzero(entries.series == place)
    entry = (found[0] if found.size else entries.current) + int(steps)
    return focused(settings, shown, entries.series[np.clip(entry, 0, len(entries) - 1)])


def cut(settings: Settings, shown: Shown, **where: Any) -> Settings:
    """Cut the tree that is shown. Left to itself, a threshold would choose another linkage."""
    clusters = shown.selection.clusters
    return settings.but(linkage=clusters.linkage if clusters else settings["linkage"], **where)


def step_clusters(settings: Settings, steps: float, stage: Seen) -> Settings:
    if not (clusters := stage.content.selection.clusters):
        return settings.but(lines="coloured")
    count = (settings.explorer.clusters or len(clusters.sizes)) + int(steps)
    return cut(settings, stage.content, clusters=np.clip(count, 1, len(clusters.tree.leaves)))


def _cluster_count(settings: Settings, stage: Seen) -> str:
    clusters = stage.content.selection.clusters
    return f"{len(clusters.sizes):,}" if clusters else "none"


def drill_in(settings: Settings, amount: float, stage: Seen) -> Settings:
    shown, selection = stage.content, stage.content.selection
    if not selection.clusters or selection.focus is None:
        raise SettingError("There is no cluster in focus. Colour the lines by cluster first.")
    # The first click of two may have moved the focus since this picture was made.
    place = selection.level.place_of(settings.explorer.focus)
    focus = place if place is not None and selection.kept[place] else selection.focus
    label, sizes = selection.clusters.labels[focus], selection.clusters.sizes
    if sizes[label] < 2:
        raise SettingError(f"Cluster {label} is a single series.")
    inside = (*(shown.settings.explorer.inside or ()), f"{label}/{len(sizes)}")
    lines = "coloured" if settings["lines"] == "patterns" else settings["lines"]
    return cut(settings, shown, inside=inside, clusters=None, threshold=None, lines=lines)


def drill_out(settings: Settings, amount: float, stage: Seen) -> Settings:
    if not settings.explorer.inside:
        return settings
    *outer, last = settings.explorer.inside
    return settings.but(inside=outer, clusters=last.partition("/")[2], threshold=None)


def neighbours(settings: Settings, amount: float, stage: Seen) -> Settings:
    """Those of the series in focus; or, if they are shown already, all again."""
    selection = stage.content.selection
    if selection.focus is None or selection.like == selection.focus:
        return settings.but(like=None)
    name = selection.level.reference(selection.focus)
    lines = "coloured" if settings["lines"] == "patterns" else settings["lines"]
    return settings.but(like=name, focus=name, lines=lines)


def overlay_axes(settings: Settings, shown: Shown) -> Axes | None:
    """With the zoom that is asked for, which may be ahead of the one that is drawn."""
    names = "view", "domain", "standardise"
    if settings["view"] != "panels" or any(settings[n] != shown.settings[n] for n in names):
        return None
    return shown.selection.curves.axes(shown.scene, settings)


def move_axis(
    settings: Settings, shown: Shown, along: int, about: float, doublings: float, by: float = 0
) -> Settings:
    """Zoom x or y about a share of the way along it, and pan it by a share, within the data."""
    if not (axes := overlay_axes(settings, shown)):
        return settings
    curves, name = shown.selection.curves, ("x_range", "y_range")[along]
    axis, usual, whole = ((axes.x, curves.x, curves.x), (axes.y, curves.y, curves.whole_y))[along]
    span, full = axis.high - axis.low, whole.high - whole.low
    wanted = max(span / 2.0**doublings, _CLOSEST * full, 10 * axis.dated)
    if wanted >= full and usual == whole:
        return settings.but(**{name: None})
    wanted = min(wanted, full)
    low = np.clip(axis.low + about * (span - wanted) - by * span, whole.low, whole.high - wanted)
    moved = replace(axis, low=low, high=low + wanted)
    return settings.but(**{name: [*map(moved.text, moved.at([0, 1]))]})


def _zoom(along: int) -> Change:
    def change(settings: Settings, doublings: float, stage: Seen) -> Settings:
        axes, about = overlay_axes(settings, stage.content), 0.5
        if axes and stage.pointer:
            about = float(np.clip(axes.shares(stage.pointer)[along], 0, 1))
        return move_axis(settings, stage.content, along, about, doublings)

    return change


def _pan(along: int) -> Change:
    def change(settings: Settings, amount: float, stage: Seen) -> Settings:
        by = amount * stage.page.height / stage.content.scene[2 + along]
        return move_axis(settings, stage.content, along, 0, 0, by)

    return change


zoom_values = _zoom(1)

# fmt: off
ACTIONS = (
    Action("scene", "Panels, dendrogram, layout", cycle("view"), "tab", "", "b", hint="view"),
    Action("panel", "Time or frequency", cycle("domain"), "t", "", "y", hint="spectra"),
    Action("rest", "Colours, means, plain", cycle("lines"), "g", "", "x"),
    Action("time", "Focus: previous, next", step_focus,
           ", .", "", "lb+dpad-up lb+dpad-down", 12, whole=True),
    Action("level", "Fewer, more clusters", step_clusters,
           "[ ]", "ctrl+wheel", "rb+dpad-down rb+dpad-up", 6, whole=True, hint="clusters"),
    Action("plane", "Into the focus's cluster", drill_in,
           "x", "double-click", "lb+a", hint="drill in"),
    Action("uncut", "Back out of the cluster", drill_out, "z", "", "lb+b"),
    Action("eyes", "The focus's neighbours", neighbours,
           "e", "middle-click", "lb+y", hint="neighbours"),
    Action("clear", "Clear boxes and neighbours", restore("timeboxes", "frequency_boxes", "like"),
           "backspace", "", "lb+left-stick-click"),
)
FLAT_ACTIONS = (
    Action("tilt", "Focus: up, down the list", step_focus, "up down", "", "", 12, whole=True),
    Action("zoom", "Zoom in time", _zoom(0), "- =", "wheel", "lt rt", 1.5),
    Action("cut", "Zoom in value", zoom_values, "c v", "shift+wheel", "rb+lt rb+rt", 1.5),
    Action("pan-x", "Pan in time", _pan(0), "right left", "right-drag-x", "left-stick-x", 0.6),
    Action("pan-y", "Pan in value", _pan(1), "s w", "right-drag-y", "left-stick-y", 0.3),
    Action("reset", "Reset the zoom", restore("x_range", "y_range"), "r", "", "left-stick-click"),
)
# fmt: on

KNOBS = (
    choice("view", "View", {"panels": "panels", "dendrogram": "dendrogram", "layout": "3D layout"}),
    choice("domain", "Along", {"time": "time", "frequency": "frequency"}),
    choice("lines", "Lines", {"coloured": "by cluster", "patterns": "means", "plain": "plain"}),
    Knob("Clusters", _cluster_count, step_clusters),
    choice("method", "Likeness", {name: name for name in get_args(Method)}),
    ladder("neighbours", "Neighbours", _NEIGHBOURS),
    ladder("bins", "Points to a bin", _BINS, "{:,}"),
    choice(
        "binning",
        "A bin keeps",
        {"mean": "mean", "min": "least", "max": "greatest", "both": "both"},
    ),
    choice("standardise", "Values", {False: "as given", True: "standardised"}),
    choice("y_scale", "Scale", {"auto": "auto", "linear": "linear", "log": "log"}),
)
