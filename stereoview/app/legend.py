"""The key to the colours: named swatches above a colour bar."""

from functools import cache, lru_cache

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.app.content import Content
from stereoview.app.page import Key, Page, outline_of
from stereoview.app.sides import Side, is_share
from stereoview.data.quantity import is_probability, number_text
from stereoview.data.samples import DETECTIONS
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Colour, Dots, Drawable, Patch
from stereoview.scene.fonts import fitted, text_width
from stereoview.scene.scale import Scale


def legend(content: Content, page: Page) -> list[Drawable]:
    room, unit, comparison = page.legend, page.unit, content.comparison
    drawables: list[Drawable] = []
    keys = [Key(*entry) for entry in _entries(comparison, content)] + content.tool.keys
    is_plain = content.plan.roles != ("sim", "sim") and _has_no_values(comparison)
    as_events = content.plan.as_events or content.plan.roles[0] != "truth"
    if is_plain and not (content.tool.paint or as_events):
        red, green, blue = content.paints["truth"].palette[1, 0, :3].tolist()
        keys.insert(0, Key((red, green, blue, 255), "Detected"))
    if content.points and comparison.points:
        keys += comparison.points.keys(content.settings["level"])
    y = room.y
    for fill, label, shape in keys:
        label = fitted(label, 22 * unit, room.width - 46 * unit)
        drawables.append(page.text(label, room.x + 46 * unit, y + 12 * unit, 22, colours.INK))
        if shape == "dot" and isinstance(fill, tuple):
            drawables.append(Dots(np.array([[room.x + 17 * unit, y + 13 * unit]]), fill, 14 * unit))
        else:
            drawables.append(Patch(Rect(room.x, y, 34 * unit, 26 * unit), fill))
        y += (40 if len(keys) < 8 else 34) * unit
    top = y + 62 * unit
    bar = Rect(room.x, top, 34 * unit, min(room.bottom - 26 * unit - top, 520 * unit))
    if (
        bar.height < 60 * unit
        or is_plain
        or content.tool.paint
        or (content.is_ahead and content.plan.as_events)
    ):
        return drawables
    return drawables + _colour_bar(comparison, content, bar, page)


def _has_no_values(comparison: Comparison) -> bool:
    """Whether every sample is a bare detection, of which a colour bar could say nothing."""
    points, is_named = comparison.points, comparison.truth.field.name == DETECTIONS
    return bool(points and is_named and (points.table.value == 1).all())


@cache
def _striped(ground: Colour, stripe: Colour, period: int, width: int) -> np.ndarray:
    across = np.add(*np.indices((52, 68))) % period
    return np.where((across < width)[..., None], stripe, ground).astype(np.uint8)[::-1]


@cache
def _dotted(ground: Colour, ink: Colour = colours.SOFT_INK, radius: float = 5) -> np.ndarray:
    away = np.hypot(*(np.indices((52, 68)) % 17 - 8))
    return np.where((away < radius)[..., None], ink, ground).astype(np.uint8)


@cache
def _outlined() -> np.ndarray:
    away = np.hypot(*(np.indices((52, 68)) - np.array([26, 34])[:, None, None]))
    rings = np.array([(84, 85, 88, 255), colours.INK, (140, 142, 145, 255)], np.uint8)
    return rings[np.digitize(away, (16, 21))]


def _dimmed(colour: Colour, ground: Colour) -> Colour:
    red, green, blue, _ = (
        round(g + colours.DIMMED * (c - g)) for c, g in zip(colour, ground, strict=True)
    )
    return red, green, blue, 255


def _entries(comparison: Comparison, content: Content) -> list[tuple[Colour | np.ndarray, str]]:
    role, cube = content.plan.roles[0], content.settings.subject.scene == "cube"
    entries: list[tuple[Colour | np.ndarray, str]] = []
    if content.is_ahead and not cube and content.plan.as_events:
        entries.append((colours.EVENT, "Forecast to reach the level"))
    elif role == "both" and "sim" in content.missing and not cube:
        entries.append((colours.MISS, "Observed"))
    elif role == "both":
        entries += [
            (colours.HIT, "Hit: both"),
            (colours.MISS, "Miss: observed only"),
            (colours.FALSE_ALARM, "False alarm: model only"),
        ]
    elif content.plan.as_events or cube:
        entries.append((colours.EVENT, "At or above the level"))
    if any(solid.marks for solids in content.solids.values() for solid in solids):
        entries.append((_striped((196, 168, 128, 255), colours.MARKED, 24, 12), "At missing data"))
    if content.tool.hides_solids:
        entries.clear()
    if (role == "both" or content.plan.as_events) and not (
        cube or content.missing & {"sim"} or content.is_ahead
    ):
        lone = {"Simulated, no data": colours.FALSE_ALARM if role == "both" else colours.EVENT}
        paint = content.paints[role]
        if role == "both" and ((paint.first[..., 2] > 0) & (paint.second[..., 2] < 0)).any():
            lone["Observed, no model"] = colours.MISS
        for label, bright in lone.items():
            dimmed = (_dimmed(bright, ground) for ground in (colours.UNOBSERVED, colours.HATCH))
            entries.append((_striped(*dimmed, 26, 6), label))
    if content.paints[role].palette is colours.grey_palette():
        side: Side = "sim" if role == "sim" else "truth"
        if not cube and side not in content.empty:
            entries.append((_outlined(), f"Outline: {content.sources[side].threshold:.2g} or more"))
        entries.append((_dotted(colours.UNLIKELY, colours.LAND, 3.5), "Few samples near"))
        entries.append((_dotted(colours.FADED), "Far from samples"))
    elif content.paints[role].doubt is not None:
        attrs, coords = comparison.truth.field.attrs, comparison.truth.field.coords
        why = attrs.get("doubt", "Filled in" if "filled" in coords else "Far from samples")
        entries.append((_dotted(colours.WATER), why))
    entries.append((_striped(colours.UNOBSERVED, (84, 88, 98, 255), 26, 6), "No data"))
    return entries + [(colours.LAND, "Land")] * comparison.space.placed


def _colour_bar(comparison: Comparison, content: Content, bar: Rect, page: Page) -> list[Drawable]:
    role, alone = content.plan.roles[0], content.plan.roles == ("sim", "sim")
    source = content.sources["sim" if alone else "truth"]
    chances = comparison.sim_is_probability if alone else is_probability(comparison.truth.field)
    units = comparison.truth.units
    heading = (
        "Probability" if chances else f"Observed, {units}" if role == "both" and units else units
    )
    heading = "Share of samples" if is_share(comparison.truth.field) and not alone else heading
    classes = comparison.truth.classes if source.scale.logarithmic and not chances else ()
    rows = [0, 1, 3 if role == "both" and "sim" not in content.missing else 1]
    ramps = content.paints[role].palette[rows].tobytes()
    return _bar(heading, ramps, source.scale, float(source.threshold), classes, bar, page)


@lru_cache(4)  # it stays the same from frame to frame
def _bar(
    heading: str,
    ramps: bytes,
    scale: Scale,
    threshold: float,
    classes: tuple[tuple[float, str], ...],
    bar: Rect,
    page: Page,
) -> list[Drawable]:
    """`ramps` are the colours below the level, and those of the left and right half above it."""
    palette = np.frombuffer(ramps, np.uint8).reshape(3, -1, 4)
    level, unit = float(scale.position(threshold)), page.unit
    shares = np.linspace(1, 0, max(round(bar.height), 2))
    columns = np.rint(shares * (palette.shape[1] - 1)).astype(int)
    image = palette[np.where(shares[:, None] >= level, np.repeat((1, 2), 16), 0), columns[:, None]]

    def height(share: float) -> float:
        return bar.bottom - bar.height * min(max(share, 0), 1)

    labels = [
        page.text(
            fitted(heading, 22 * unit, page.legend.width), bar.x, bar.y - 34 * unit, 22, colours.INK
        )
    ]
    left, marks = bar.right + 16 * unit, outline_of(bar)
    labels.append(
        page.text(number_text(threshold), left, height(level), 22, colours.INK, bold=True)
    )
    ticks = scale.ticks()
    for value in ticks:
        y = height(scale.position(value))
        marks.append(((bar.right, y), (bar.right + 8 * unit, y)))
        if all(abs(y - label.y) > 24 * unit for label in labels):
            labels.append(page.text(number_text(value), left, y, 22))
    if classes:
        left += text_width(number_text(ticks[-1]), 22 * unit) + 18 * unit
        for share, name in _class_places(classes, scale):
            labels.append(page.text(name, left, height(share), 22, colours.INK))
    cut = [((bar.x - 6 * unit, height(level)), (bar.right + 10 * unit, height(level)))]
    return [
        Patch(bar, image),
        page.lines(marks, width=1),
        page.lines(cut, colours.INK, 2.5),
        *labels,
    ]


def _class_places(classes: tuple[tuple[float, str], ...], scale: Scale) -> list[tuple[float, str]]:
    """Each class's name, at the middle of its stretch of the bar."""
    bounds = scale.position([*(bound for bound, _ in classes), scale.high])
    return [(float(bounds[i] + bounds[i + 1]) / 2, name) for i, (_, name) in enumerate(classes)]
