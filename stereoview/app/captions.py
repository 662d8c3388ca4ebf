"""The words around the picture: what it shows, when, and how far ahead the simulation is."""

import numpy as np
import xarray as xr

from stereoview.app.comparison import Comparison
from stereoview.app.content import Content, Role
from stereoview.app.page import Page
from stereoview.app.series_scene import is_series
from stereoview.app.sides import is_prediction, is_share
from stereoview.data.quantity import is_probability, number_text
from stereoview.dates import duration_text, frame_text, is_dated, span_of, typical_step
from stereoview.predicting import NOTICE
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Patch
from stereoview.scene.fonts import fitted, text_width, wrapped
from stereoview.scene.settings import Settings

_MOST_NOTICE_LINES = 5


def captions(content: Content, settings: Settings, role: Role, page: Page) -> list[Drawable]:
    comparison = content.comparison
    unit, left, right = page.unit, page.margin, page.width - page.margin
    date = frame_text(comparison.times, settings["time"])
    title = comparison.truth.title
    if is_prediction(comparison.truth.field):
        title = f"Chance of {_level_text(comparison, settings)} or more"
    title = settings.output.title or title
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
    predicts = any(
        side and is_prediction(side.field) for side in (comparison.truth, comparison.model)
    )
    if predicts and NOTICE not in " ".join([settings.output.caption or "", *content.tool.words]):
        aside = NOTICE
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
    """Words on a panel centred on a point, wrapped to keep clear of the column and the legend.

    More lines grow towards the middle of the page.
    """
    unit, left = page.unit, page.column.right * page.has_column
    room = max(2 * min(x - left, page.legend.x - x), page.width / 2) - 72 * unit
    lines = wrapped(words, 28 * unit, room) or [""]
    if len(lines) > _MOST_NOTICE_LINES:
        lines = [*lines[: _MOST_NOTICE_LINES - 1], f"{lines[_MOST_NOTICE_LINES - 1]} …"]
    width, more = max(text_width(line, 28 * unit) for line in lines) + 48 * unit, len(lines) - 1
    pitch = 38 * unit
    y -= pitch * more * (y > page.height / 2)
    panel = Rect(x - width / 2, y - 29 * unit, width, 58 * unit + pitch * more)
    rows = (page.text(t, x, y + pitch * i, 28, colours.INK, "mm") for i, t in enumerate(lines))
    return [Patch(panel, colours.PANEL), *rows]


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
    truth = comparison.truth.field
    seen = _truth_text(truth)
    event = f"Level {_level_text(comparison, settings)}"
    role, attrs = content.plan.roles[0], truth.attrs
    shares_hidden = is_share(truth) and content.plan.roles == ("sim", "sim")
    if (window := attrs.get("gridding_window")) and not shares_hidden:
        how = "in half the samples of" if is_share(truth) else f"{attrs['gridding_reduce']} over"
        event += f", {how} {days_text(window)}"
    event += f"; {attrs['prepared']}" if "prepared" in attrs else ""
    if role == "truth":
        return [("truth", seen.capitalize()), (None, event)]
    sim = _sim_text(comparison, content, settings)
    if content.plan.comparing:
        return [("sim", f"Left: {sim}"), ("truth", f"Right: {seen}"), (None, event)]
    if content.plan.sharing == "wipe":
        return [("both", f"Left of the line: {sim}"), ("both", f"Right: {seen}"), (None, event)]
    if content.plan.sharing == "blink":
        return [("sim", sim[0].upper() + sim[1:]), ("truth", seen.capitalize()), (None, event)]
    if role == "both" and not content.is_ahead:
        sim += f", against the {'observations' if seen == 'observed' else seen}"
    return [(role, sim[0].upper() + sim[1:]), (None, event)]


def days_text(days: float) -> str:
    return duration_text(span_of(days))


def _truth_text(field: xr.DataArray) -> str:
    """A saved prediction or simulation may be opened in the observations' place."""
    if is_prediction(field) and "lead" in field.attrs:
        return f"prediction {days_text(field.attrs['lead'])} ahead"
    return "probability" if is_probability(field) and not is_share(field) else "observed"


def _level_text(comparison: Comparison, settings: Settings) -> str:
    level, field = settings["level"], comparison.truth.field
    if is_probability(field):
        return f"{number_text(level)} {field.attrs.get('event_units', '')}".strip()
    return comparison.truth.text(level)


def _sim_text(comparison: Comparison, content: Content, settings: Settings) -> str:
    name, lead = "simulation", content.sources["sim"].values.lead
    if comparison.model and (days := comparison.model.field.attrs.get("lead")) is not None:
        return f"prediction {days_text(days)} ahead"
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
    if content.tool.subtitle or is_series(content):
        return ""
    if role == "sim" or (content.is_ahead and role == "both"):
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
    if role == "sim" and comparison.sim_is_probability:
        return f"No probability reaches {content.sources['sim'].threshold:.2g} {where}"
    if role == "truth" and _truth_text(comparison.truth.field) != "observed":
        return f"No probability reaches {content.sources['truth'].threshold:.2g} {where}"
    if is_share(comparison.truth.field):
        return f"Nowhere do half the samples reach {_level_text(comparison, settings)} {where}"
    what = {"both": "Nothing", "sim": "Nothing simulated", "truth": "Nothing observed"}[role]
    return f"{what} reaches {_level_text(comparison, settings)} {where}"
