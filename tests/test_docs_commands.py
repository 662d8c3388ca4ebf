"""The commands, flags and Python names that the manual and the messages mention all exist."""

import ast
import re
import shlex
from pathlib import Path
from textwrap import indent

import pytest

import stereoview
from stereoview.cli import app, example_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*[a-z0-9](?![\w-])")
COMMAND_LINE = re.compile(r"^ {4}stereoview ([a-z].*)|`stereoview ([a-z][^`]*)`", re.M)
OTHER_PROGRAMS = re.compile(r"(python|pip|xrandr|dask|make|ffmpeg|apt-get|pytest|uv) [^`\n]*")


def commands_in(group):
    for name in group:
        if not name.startswith("-"):
            command = group[name]
            yield from [command] if command.default_command else commands_in(command)


@pytest.fixture(scope="module")
def flags():
    arguments = (a for c in commands_in(app) for a in c.assemble_argument_collection())
    return {"--help", "--version"} | {name for argument in arguments for name in argument.names}


def test_every_flag_in_the_manual_exists(flags):
    texts = {page.name: OTHER_PROGRAMS.sub("", page.read_text("utf-8")) for page in PAGES}
    named = {(page, flag) for page, text in texts.items() for flag in FLAG.findall(text)}
    assert len(named) > 100
    assert {(page, flag) for page, flag in named if flag not in flags} == set()


def test_every_flag_in_a_message_exists(flags):
    named = {
        (path.name, flag)
        for path in ROOT.glob("stereoview/**/*.py")
        if path.name != "mistakes.py"  # which lists wrong guesses
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for flag in FLAG.findall(OTHER_PROGRAMS.sub("", node.value))
    }
    assert len(named) > 100
    assert {(path, flag) for path, flag in named if flag not in flags} == set()


def test_every_command_line_in_the_manual_uses_its_own_commands_flags():
    known = {}
    wrong = []
    for page in PAGES:
        text = page.read_text("utf-8").replace("\\\n", " ")
        text = re.sub(r"(?s)```.*?```", lambda fenced: indent(fenced[0][3:-3], " " * 4), text)
        for block, inline in COMMAND_LINE.findall(text):
            names, commands, words = app.parse_commands(shlex.split(block or inline, comments=True))
            if not names:
                wrong.append((page.name, block or inline))
            elif commands[-1].default_command:
                if names not in known:
                    arguments = commands[-1].assemble_argument_collection()
                    known[names] = {name for argument in arguments for name in argument.names}
                used = set(FLAG.findall(" ".join(words))) - {"--help"}
                wrong += [(page.name, *names, flag) for flag in used - known[names]]
    assert len(known) > 15
    assert wrong == []


def test_every_function_that_the_manual_calls_exists():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    assert set(re.findall(r"\bstereoview\.(\w+)\(", text)) <= set(stereoview.__all__)


def test_a_groups_example_is_one_of_its_commands_own():
    assert example_of(app["fetch"]) in map(example_of, commands_in(app["fetch"]))
