"""The words around the picture: what it shows, when, and how far ahead the simulation is."""

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.app.content import Content, Role
from stereoview.app.page import Page
from stereoview.data.quantity import is_probability
from stereoview.dates import duration_text, frame_text, is_dated, typical_step
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Patch
from stereoview.scene.fonts import fitted, text_width
from stereoview.scene.settings import Settings


def captions(content: Content, settings: Settings, role: Role, page: Page) -> list[Drawable]:
    comparison = content.comparison
    unit, left, right = page.unit, page.margin, page.width - page.margin
    date = frame_text(comparison.times, settings["time"])
    title = settings.output.title or comparison.truth.title
    room = right - left - text_width(date, 38 * unit) - 40 * unit
    drawables: list[Drawable] = [
        page.text(
            fitted(title, 40 * unit, room, True), left, 56 * unit, 40, colours.INK, bold=True
        ),
        page.text(date, right, 56 * unit, 38, colours.INK, "rm"),
    ]
    aside = "on the floor, and at the white line" if settings.subject.scene == "cube" else ""
    if aside and (coarse := comparison.coarsening) and max(coarse.side, coarse.stride) > 1:
        frames = f" and {coarse.stride} frames" * (coarse.stride > 1)
        aside = f"Cube coarsened: the peaks of {coarse.side} × {coarse.side} cells{frames}"
    elif content.is_ahead and not aside:
        aside = "Forecast"
    if comparison.truth.field.attrs.get("synthetic"):
        aside = "Synthetic data"
    colour = colours.EVENT if aside.startswith("Synthetic") else colours.SOFT_INK
    drawables.append(page.text(aside, right, 106 * unit, 24, colour, "rm"))

    # Both eyes hold the same words, so that they fuse. Each eye's own part is the brighter.
    x, end = left, right - text_width(aside, 24 * unit) - 20 * unit
    for about, words in _subtitle(comparison, content, settings):
        words = fitted(words, 26 * unit, max(end - x, 0))
        colour = colours.INK if about == role else colours.SOFT_INK
        drawables.append(page.text(words, x, 106 * unit, 26, colour))
        x += text_width(words, 26 * unit) + 44 * unit
    if note := _note(comparison, content, settings, role):
        middle = (
            page.map.x + page.map.width / 2 if settings.subject.scene == "map" else page.width / 2
        )
        drawables += notice(note, middle, page.map.y + 60 * unit, page)
    return drawables


def notice(words: str, x: float, y: float, page: Page) -> list[Drawable]:
    """One line on a panel, centred on a point."""
    words = fitted(words, 28 * page.unit, page.width - 80 * page.unit)
    width, height = text_width(words, 28 * page.unit) + 48 * page.unit, 58 * page.unit
    panel = Patch(Rect(x - width / 2, y - height / 2, width, height), colours.PANEL)
    return [panel, page.text(words, x, y, 28, colours.INK, "mm")]


def footnote(page: Page) -> list[Drawable]:
    """A stop's caption, on a panel across the picture's foot."""
    if not page.caption:
        return []
    top = page.height - page.foot
    panel = Patch(Rect(-page.width, top, 3 * page.width, page.foot), colours.PANEL)
    pitch = page.foot / (len(page.caption_lines) + 0.7)
    rows = [(line, top + pitch * (index + 0.85)) for index, line in enumerate(page.caption_lines)]
    return [panel, *(page.text(line, page.width / 2, y, 32, colours.INK, "mm") for line, y in rows)]


def _subtitle(
    comparison: Comparison, content: Content, settings: Settings
) -> list[tuple[Role | None, str]]:
    if content.tool.subtitle:
        return [(None, content.tool.subtitle)]
    event = f"Level {_level_text(comparison, settings)}"
    if window := (attrs := comparison.truth.field.attrs).get("gridding_window"):
        span = duration_text(np.timedelta64(round(window * 86400), "s"))
        event += f", {attrs['gridding_reduce']} over {span}"
    event += f"; {attrs['prepared']}" if "prepared" in attrs else ""
    role = content.plan.roles[0]
    if role == "truth":
        return [("truth", "Observed"), (None, event)]
    sim = _sim_text(comparison, content, settings)
    if content.plan.comparing:
        return [("sim", f"Left: {sim}"), ("truth", "Right: observed"), (None, event)]
    if content.plan.sharing == "wipe":
        return [("both", f"Left of the line: {sim}"), ("both", "Right: observed"), (None, event)]
    if content.plan.sharing == "blink":
        return [("sim", sim[0].upper() + sim[1:]), ("truth", "Observed"), (None, event)]
    sim = f"{sim}, against the observations" if role == "both" and not content.is_ahead else sim
    return [(role, sim[0].upper() + sim[1:]), (None, event)]


def _level_text(comparison: Comparison, settings: Settings) -> str:
    level = settings["level"]
    return f"{level:g}" if is_probability(comparison.truth.field) else comparison.truth.text(level)


def _sim_text(comparison: Comparison, content: Content, settings: Settings) -> str:
    name, lead = "simulation", content.sources["sim"].values.lead
    if comparison.model and (days := comparison.model.field.attrs.get("lead")) is not None:
        return f"prediction {duration_text(np.timedelta64(round(days * 86400), 's'))} ahead"
    if comparison.runner and (stride := comparison.runner.stride) > 1:
        name += f" (1 cell in {stride} × {stride})"
    if comparison.model and comparison.model.field.name and not comparison.sim_is_probability:
        name = f"model ({comparison.model.field.name})"
    if lead is None or not lead.any():
        return name
    times, spans = comparison.times, lead
    if is_dated(times):
        starts = np.arange(len(times)) - lead
        spans = np.where(starts >= 0, times - times[starts.clip(0)], lead * typical_step(times))
    if settings.subject.scene == "cube":
        return f"{name} up to {duration_text(spans.max())} ahead"
    return (
        f"{name} {duration_text(spans[settings['time']])} ahead" if lead[settings["time"]] else name
    )


def _note(comparison: Comparison, content: Content, settings: Settings, role: Role) -> str:
    """Why the scene, or a part of it, is empty."""
    sides = {"truth", "sim"} if role == "both" else {role}
    on_map = settings.subject.scene == "map"
    if content.tool.notice or (content.tool.trouble and settings.tools.tool == "none"):
        return content.tool.notice or content.tool.trouble
    if content.tool.subtitle:
        return ""
    if content.is_ahead and role != "truth":
        sides = {"sim"}
    elif "truth" in content.missing and (on_map or np.isnan(comparison.truth.extremes[0])):
        return "No observations at this time"
    if on_map and "sim" in content.missing & sides:
        first = (
            comparison.runs_automaton and settings["time"] == 0 and settings["origin"] == "observed"
        )
        return "The simulation starts from this frame" if first else "No simulation at this time"
    if not sides <= content.empty:
        return ""
    where = (
        "at this time" if on_map else "inside the cuts" if settings.subject.cut else "at any time"
    )
    what = {"both": "Nothing", "sim": "Nothing simulated", "truth": "Nothing observed"}[role]
    return f"{what} reaches {_level_text(comparison, settings)} {where}"
