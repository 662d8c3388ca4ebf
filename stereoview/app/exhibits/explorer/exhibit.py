"""The explorer as an exhibit: what it draws, and what the pointer does."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from stereoview.app.exhibits import cloud
from stereoview.app.exhibits.base import Drag, Exhibit, Pixel
from stereoview.app.exhibits.explorer import controls
from stereoview.app.exhibits.explorer.boxes import box_drawables, grab_box
from stereoview.app.exhibits.explorer.controls import Seen, focused, overlay_axes
from stereoview.app.exhibits.explorer.curves import boxes_of, x_span
from stereoview.app.exhibits.explorer.lists import scroll_bar
from stereoview.app.exhibits.explorer.overlay import edged, entry_near
from stereoview.app.exhibits.explorer.selection import Level, Names, Selection, selection_of
from stereoview.app.exhibits.explorer.views import Shown, shown_of
from stereoview.app.furniture import tooltip
from stereoview.app.tools.base import Result
from stereoview.app.tools.column import rows_of
from stereoview.data.quantity import number_text
from stereoview.data.series.collection import Collection
from stereoview.data.series.writing import write_clusters, write_series
from stereoview.dates import iso
from stereoview.errors import SettingError
from stereoview.files import unused_name
from stereoview.input.knobs import Knob
from stereoview.scene import colours
from stereoview.scene.camera import pixel_view
from stereoview.scene.drawables import Layer, Text
from stereoview.scene.exploring import ExplorerSettings as Settings
from stereoview.workers import Progress


class SeriesExhibit(Exhibit[Settings, Shown]):
    kind, hovers, clipped = Settings, True, True
    actions, flat_actions = controls.ACTIONS, controls.FLAT_ACTIONS

    def __init__(self, series: Collection, title: str) -> None:
        self.title, self._whole = title, Level(series, np.arange(len(series)), Names(series))

    def settled(self, settings: Settings) -> Settings:
        own, dated = settings.explorer, self._whole.series.is_dated
        self._whole.place_of(own.focus), self._whole.place_of(own.like)
        boxes_of(own.timeboxes, dated), boxes_of(own.frequency_boxes, False)
        if (
            own.x_range
            and not np.isfinite(x_span(*own.x_range, dated and own.domain == "time")).all()
        ):
            raise SettingError("x_range needs two finite ends, as in 10,40.")
        if own.y_range and own.y_range[0] >= own.y_range[1]:
            raise SettingError("y_range needs its lower end first, as in 0.3,2.")
        return settings

    def opening(self, settings: Settings) -> Settings:
        return settings.but(view="panels", lines="plain", like=None, inside=None)

    def inputs(self, settings: Settings) -> object:
        return super().inputs(settings), self.page(settings), settings.subject

    def select(self, settings: Settings, progress: Progress = None) -> Selection:
        return selection_of(self._whole, settings, progress)

    def make(self, settings: Settings, progress: Progress) -> Shown:
        page, selection = self.page(settings), self.select(settings, progress)
        knobs = rows_of(len(controls.KNOBS), page)[0]
        return shown_of(selection, settings, page, knobs)

    def extent(self, settings: Settings, content: Shown) -> np.ndarray | None:
        return cloud.EXTENT if content.cloud else None

    def knobs(self, settings: Settings) -> Sequence[Knob]:
        return controls.KNOBS

    def layers(self, stage: Seen) -> list[Layer]:
        shown, settings, page = stage.content, stage.settings, stage.content.board.page
        flat = pixel_view(settings.output.size)
        parts, clusters = [*shown.board.parts], shown.selection.clusters
        if overlay_axes(settings, shown):
            # The boxes follow the pointer at once, on the axes that are drawn.
            axes = shown.selection.curves.axes(shown.scene, shown.settings)
            parts.append((box_drawables(axes, settings, page), shown.scene))
        if shown.dendrogram and clusters:
            parts.append((shown.dendrogram.cut(len(clusters.sizes), settings["threshold"]), None))
        if not settings.subject.overlay:
            parts = [([d for d in some if not isinstance(d, Text)], clip) for some, clip in parts]
        layers = shown.cloud.layers(stage, shown.scene) if shown.cloud else []
        return layers + [Layer(flat, *part) for part in parts] + self._hovered(stage)

    def _hovered(self, stage: Seen) -> list[Layer]:
        shown, at, page = stage.content, stage.pointer, stage.page
        if not at:
            return []
        entries, curves = shown.entries, shown.selection.curves
        if shown.settings["view"] == "panels" and shown.scene.holds(*at):
            axes = curves.axes(shown.scene, shown.settings)
            if not (near := entry_near(entries, axes, at, page)):
                return []
            values, x = entries.values(near[0]), curves.steps[near[1]]
            when = iso(np.datetime64(round(x), "s")) if curves.dated else number_text(x)
            words = [entries.name(near[0]), f"{number_text(values[near[1]])} at {when}"]
            lit = edged(axes, curves.steps, values, entries.ink(near[0]), page, colours.INK)
            return [stage.flat(lit, shown.scene), stage.flat(tooltip(words, at, page))]
        if (series := self._series_at(stage, at)) is None:
            return []
        name = shown.selection.level.series.names[series]
        return [stage.flat(tooltip([name], at, page))]

    def _series_at(self, stage: Seen, at: Pixel) -> int | None:
        """On the map, the dendrogram or the layout."""
        shown, series = stage.content, None
        if shown.cloud and shown.scene.holds(*at):
            series = shown.cloud.item_at(stage, shown.scene, at)
        elif shown.dendrogram and shown.scene.holds(*at):
            series = shown.dendrogram.item_at(at)
        elif shown.cell_map:
            series = shown.cell_map.series_at(at)
        return series if series is not None and shown.selection.kept[series] else None

    def grab(self, stage: Seen, at: Pixel) -> Drag[Settings] | None:
        shown, settings, entries = stage.content, stage.settings, stage.content.entries
        if (axes := overlay_axes(settings, shown)) and axes.rect.holds(*at):
            near = entry_near(entries, axes, at, stage.page)
            clicked = focused(settings, shown, near and entries.series[near[0]])
            return grab_box(axes, settings, stage.page, at, clicked)
        if (dendrogram := shown.dendrogram) and dendrogram.holds_cut(at):
            return lambda now, to: controls.cut(now, shown, threshold=dendrogram.height_at(to))
        if shown.names and len(entries) and (bar := scroll_bar(shown.names, stage.page)).holds(*at):

            def scrolled(now: Settings, to: Pixel) -> Settings:
                entry = np.clip((to[1] - bar.y) / bar.height * len(entries), 0, len(entries) - 1)
                return focused(now, shown, entries.series[int(entry)])

            return scrolled
        return None

    def click(self, stage: Seen, at: Pixel) -> Settings | None:
        shown = stage.content
        if shown.back and shown.back.holds(*at):
            return controls.drill_out(stage.settings, 1, stage)
        cell = shown.cell_map.series_at(at) if shown.cell_map else None
        if cell is not None and stage.settings["like"] is not None:
            name = shown.selection.level.reference(cell)
            return stage.settings.but(like=name, focus=name)
        spotted = (series for rect, series in shown.board.spots if rect.holds(*at))
        return focused(stage.settings, shown, next(spotted, self._series_at(stage, at)))

    def scroll(self, stage: Seen, at: Pixel, amount: float) -> Settings | None:
        shown, scene, steps = stage.content, stage.content.scene, float(np.sign(amount))
        if scene.holds(*at):
            return (
                controls.step_clusters(stage.settings, steps, stage) if shown.dendrogram else None
            )
        if stage.room.x <= at[0] < scene.x and scene.y <= at[1] < scene.bottom:
            return controls.zoom_values(stage.settings, amount / 5, stage)
        return controls.step_focus(stage.settings, -steps, stage)

    def report(self, stage: Seen) -> Result:
        shown, selection = stage.content, stage.content.selection
        level, clusters = selection.level, selection.clusters
        count, words = len(level.rows), []
        if inside := shown.settings.explorer.inside:
            words.append("Inside cluster " + " › ".join(t.replace("/", " of ") for t in inside))  # noqa: RUF001
        if selection.like is not None:
            words.append(f"Nearest to {level.series.names[selection.like]}")
        if selection.method:
            words.append(f"Compared by {selection.method}")
        if clusters and len(clusters.tree.leaves) < count:
            words.append(f"Clustered through {len(clusters.tree.leaves):,} representatives")
        if shown.cloud:
            words.append(f"Distances here follow the true ones with r = {shown.fidelity:.2f}")
        if shown.settings["view"] == "panels" and len(selection.listed) == count:
            words.append("Drag on the plot to draw a box")
        passing = f"{len(selection.listed):,} of " * (len(selection.listed) < count)
        return Result(
            title=f"{passing}{count:,} {'series' if level.series.grid is None else 'cells'}",
            subtitle="  ·  ".join(words),
            notice="" if len(selection.listed) else "No series stays inside every box",
            save=partial(_save, selection),
        )


def _save(selection: Selection, stem: str) -> list[Path]:
    """The series that pass: a folder with a file for each cluster, or with none, one CSV."""
    series, clusters = selection.listed_series(), selection.clusters
    if clusters:
        write_clusters(series, clusters.labels[selection.listed], path := unused_name(stem, ""))
    else:
        write_series(series, path := unused_name(stem, ".csv"))
    return [path]
