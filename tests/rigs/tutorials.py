"""Follow a tutorial's own commands and Python, in the current folder."""

import ast
import io
import re
import shlex
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from stereoview.cli import app

TUTORIALS = Path(__file__).parents[2] / "docs/tutorials"
FIRST_STEP = "stereoview demo --write-data ."
_SMALL = ["--size", "320x180"]


class Followed(NamedTuple):
    printed: dict[str, str]  # by command
    quoted: list[tuple[str, str]]  # each line that the page quotes, and the output that it is of
    cells: list[object]  # what each cell of Python ends in
    pictures: list[str]  # the files that the page shows


def run(command):
    """What it prints. A window's picture goes to a file, and a video is small and jerky."""
    words = shlex.split(command)[1:]
    if words[0] == "view":
        shown = [word for word in words[1:] if word != "talk.toml"]  # which the window would make
        words = ["render", *shown, *_SMALL, "-o", "window.png"]
    elif words[-1].endswith(".mp4"):
        words += [*_SMALL, "--fps", "1"]
    with redirect_stdout(io.StringIO()) as printed:
        app(words, exit_on_error=False, result_action="return_value")
    return printed.getvalue()


def follow(name):
    """All but the first step, which the tutorials share."""
    page = (TUTORIALS / f"{name}.md").read_text("utf-8")
    assert FIRST_STEP in page
    done, names, output = Followed({}, [], [], re.findall(r"tutorial-(\w+\.png)", page)), {}, ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
        if language == "sh":
            printed = {line: run(line) for line in code.splitlines() if line != FIRST_STEP}
            done.printed.update(printed)
            output = "".join(printed.values())
        elif language == "text":
            done.quoted.extend((line, output) for line in code.splitlines() if line)
        elif language == "toml":
            Path("talk.toml").write_text(code, "utf-8")
        else:
            *statements, last = ast.parse(code).body
            exec(ast.unparse(ast.Module(statements, [])), names)
            done.cells.append(_shown(eval(ast.unparse(last), names)))
    return done


def _shown(value):
    """A scene's picture, as a notebook would take it when the cell ends."""
    return value._repr_png_() if hasattr(value, "_repr_png_") else value
