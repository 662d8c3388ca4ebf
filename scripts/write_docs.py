"""Write the references that come from the code, and the pictures that the product draws."""

import os
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import chdir
from inspect import cleandoc
from itertools import groupby
from pathlib import Path
from typing import Literal, get_args, get_origin

import numpy as np
import pandas as pd
from cyclopts import App

from stereoview import Explorer, PhotoBrowser, Viewer, load, regions, view_regions
from stereoview.app.exhibits.explorer.exhibit import SeriesExhibit
from stereoview.app.exhibits.photos.exhibit import PhotoExhibit
from stereoview.app.exhibits.talk import actions_of
from stereoview.cli import COMMANDS, app
from stereoview.cli.flags import TITLES
from stereoview.data.samples import COLUMNS
from stereoview.data.synthetic import demo_observations, demo_samples
from stereoview.input.actions import ACTIONS, ALL_DEVICES, DEVICES, Action, spelled
from stereoview.options import options_of
from stereoview.reading import Reading
from stereoview.scene.browsing import Browsing
from stereoview.scene.exploring import Exploring
from stereoview.scene.settings import Movie, Settings

DOCS = Path(__file__).resolve().parents[1] / "docs"
MARK = "<!-- Below here, `make docs` writes this page. -->\n"
Row = tuple[str, str]
OWN_PAGES = {"Explorer": "explorer.md#settings", "Browser": "browser.md#settings"}
SETTINGS = {
    name.replace("_", "-")
    for group in (Reading, Settings, Movie, Exploring, Browsing)
    for name in options_of(group)
}


def table(*rows: tuple[str, ...]) -> str:
    rows = (rows[0], ("---",) * len(rows[0]), *rows[1:])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def settings(groups: tuple[type, ...] = (Reading, Settings, Movie), unnamed: str = "movie") -> str:
    options = [option for group in groups for option in options_of(group).values()]
    sections = []
    for group, members in groupby(options, lambda option: (unnamed, *option.path)[-1]):
        rows = [("name", "default", "meaning")]
        for option in members:
            choices = get_args(option.type) if get_origin(option.type) is Literal else ()
            values = f" One of {', '.join(f'`{c}`' for c in choices)}." * (len(choices) > 1)
            default = "" if option.default is None else f"`{option.default_text}`"
            rows.append((f"`{option.name}`", default, option.help + values))
        sections.append(f"\n## {TITLES[group]}\n\n{table(*rows)}")
    return "".join(sections)


def command_section(command: App, name: str, told: dict[tuple[Row, ...], str]) -> str:
    """`told` links to the groups of flags that are listed already, so that each stands once."""
    text = f"\n### {name}\n\n{cleandoc(command.help).partition('Parameters')[0].strip()}\n"
    if command.default_command is None:
        parts = (part for part in command if not part.startswith("-"))
        return text + "".join(command_section(command[p], f"{name} {p}", told) for p in parts)
    groups, rows, links = defaultdict(list), [("flag", "meaning")], {}
    for argument in command.assemble_argument_collection(parse_docstring=True):
        flag = argument.parameter
        if flag.help and not argument.children:
            title, names = flag.group[0].name, ", ".join(f"`{name}`" for name in flag.name)
            if title in TITLES.values() and argument.name[2:] in SETTINGS:
                page = OWN_PAGES.get(title, f"settings.md#{title.lower().replace(' ', '-')}")
                links[title] = f"[{title}]({page})"
            else:
                groups[title].append((names, " ".join(flag.help.split())))
    for title, members in groups.items():
        if len(members) > 2 and (*members,) in told:
            links[title] = told[*members]
        else:
            told[*members] = f"[{title} (under {name})](#{name.replace(' ', '-')})"
            rows += members
    return f"{text}\n{table(*rows)}" + f"\nAlso: {', '.join(links.values())}.\n" * bool(links)


def commands() -> str:
    text, told = "", {}
    for title, members in COMMANDS.items():
        names = [getattr(member, "__name__", "fetch") for member in members]
        text += f"\n## {title}\n" + "".join(command_section(app[n], n, told) for n in names)
    return text


def controls(actions: tuple[Action, ...] = ACTIONS) -> str:
    devices = ALL_DEVICES if actions is ACTIONS else DEVICES  # only the viewer has a headset
    headings = ("keyboard", "mouse", "gamepad", "headset")[: len(devices)]
    rows = [
        (a.label, f"`{a.name}`", *(spelled(getattr(a, device)) for device in devices))
        for a in actions
    ]
    return "\n" + table(("action", "name", *headings), *rows)


def explorer_reference() -> str:
    flat = actions_of(SeriesExhibit, flat=True)
    turning = tuple(a for a in actions_of(SeriesExhibit) if a.label not in {b.label for b in flat})
    return (
        f"{settings((Exploring,), 'explorer').replace('## Explorer', '## Settings')}"
        f"\n## Controls\n{controls(flat)}"
        f"\nIn the layout, these move the camera:\n{controls(turning)}"
    )


def explorer_pictures() -> None:
    bloom = {
        "clusters": 6,
        "timeboxes": "2024-09-18,2024-09-26,3,40",
        "title": "Synthetic chlorophyll",
    }
    with Explorer(demo_observations(), size=(1600, 900), **bloom) as explorer:
        explorer.save(DOCS / "images/explorer.png")
    random, x = np.random.default_rng(0), np.linspace(0, 1, 60)
    shapes = np.array([x, -x, x > 0.5, x < 0.4, np.sin(20 * x) / 2, 4 * x * (1 - x)]).repeat(80, 0)
    noisy = shapes + random.uniform(0.05, 0.3, (480, 1)) * random.normal(size=shapes.shape)
    chosen = {"view": "layout", "method": "euclidean", "clusters": 6, "title": "Made-up series"}
    with Explorer(noisy, size=(1600, 900), **chosen) as explorer:
        explorer.save(DOCS / "images/layout.png")


def browser_reference() -> str:
    return (
        f"{settings((Browsing,), 'browser').replace('## Browser', '## Settings')}"
        f"\n## Controls\n{controls(actions_of(PhotoExhibit))}"
    )


def browser_pictures() -> None:
    """Of the painted pictures that the tests use, with an index and edits of their own."""
    sys.path.insert(0, str(DOCS.parent / "tests"))
    from rigs.holidays import write_holidays

    with tempfile.TemporaryDirectory() as home:
        os.environ |= {f"XDG_{kind}_HOME": home for kind in ("CACHE", "DATA")}
        folder = write_holidays(Path(home, "Painted holidays"))
        with PhotoBrowser(folder, size=(1600, 900)) as browser:
            browser.save(DOCS / "images/browser.jpg")


def pages() -> dict[Path, str]:
    generated = {DOCS / "settings.md": settings(), DOCS / "controls.md": controls()}
    generated[DOCS / "commands.md"] = commands()
    generated[DOCS / "explorer.md"] = explorer_reference()
    generated[DOCS / "browser.md"] = browser_reference()
    return {
        path: path.read_text("utf-8").partition(MARK)[0] + MARK + text
        for path, text in generated.items()
    }


def gallery_commands() -> list[list[str]]:
    page = (DOCS / "gallery.md").read_text("utf-8")
    return [line.split() for line in re.findall(r"(?m)^    stereoview (.*)", page)]


def gallery_pictures() -> None:
    """Each is drawn by the very command that the gallery shows."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        app(["demo", "--write-data", "."], result_action="return_value")
        for *words, name in gallery_commands():
            app([*words, str(DOCS / "images" / name)], result_action="return_value")


def outliers_picture() -> None:
    """The demo's survey, with a few samples moved to another place or day."""
    samples = demo_samples().drop(columns="site").set_axis(list(COLUMNS), axis=1)
    samples = samples[samples.time >= "2024-06"].copy()
    samples.attrs = {"name": "synthetic cell count", "units": "cells/L"}
    random = np.random.default_rng(0)
    moved = random.choice(samples.index, 15, replace=False)
    samples.loc[moved[:11], ["lon", "lat"]] += random.normal(0, 0.5, (11, 2))
    samples.loc[moved[8:], "time"] += pd.Timedelta(days=1)
    chosen = {"tool": "outliers", "scene": "cube", "strangest": 10, "look_at": 1}
    with Viewer(load(samples), None, samples=samples, size=(1600, 900), **chosen) as viewer:
        viewer.save(DOCS / "images/outliers.png")


def regions_picture() -> None:
    """Noise in a ball, in which one group has a ring and the other a spot."""
    z, y, x = np.indices((64, 64, 64)) - 31.5
    ring = np.exp(-((np.hypot(x + 4, y + 2) - 15) ** 2 + (z + 4 - 0.3 * x) ** 2) / 30)
    spot = np.exp(-((x - 8) ** 2 + (y - 4) ** 2 + (z - 18) ** 2) / 60)
    cases = np.random.default_rng(0).normal(size=(2, 30, 64, 64, 64))
    cases += np.array([ring * (1.2 + x / 40), 1.6 * spot])[:, None]
    found = regions(*np.where(x**2 + y**2 + z**2 < 31**2, cases, np.nan))
    with view_regions(found, size=(1600, 900)) as viewer:
        viewer.save(DOCS / "images/regions.png")


def tutorial_pictures() -> None:
    """Those that the tutorials' own commands draw."""
    sys.path.insert(0, str(DOCS.parent / "tests"))
    from rigs import tutorials

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        tutorials.run(tutorials.FIRST_STEP)
        for page in ("model", "bloom", "notebook"):
            for name in tutorials.follow(page).pictures:
                shutil.copyfile(name, DOCS / f"images/tutorial-{name}")


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
    gallery_pictures()
    outliers_picture()
    regions_picture()
    explorer_pictures()
    browser_pictures()
    tutorial_pictures()
