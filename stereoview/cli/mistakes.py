"""What to say when a command line cannot be parsed."""

import re
from difflib import get_close_matches
from pathlib import Path

from cyclopts import App, CycloptsError, MissingArgumentError, UnknownCommandError
from cyclopts.exceptions import UnknownOptionError
from rich.text import Text

# What people type, where the nearest spelling would be another flag or command altogether.
_FLAGS_MEANT = {"--model": "--sim", "--threshold": "--level", "--out": "--output"}
_COMMANDS_MEANT = {"plot": "render", "show": "view", "open": "view", "compare": "score"}


def example_of(command: App) -> str:
    """The first command line in its help."""
    return re.findall(r"`(stereoview [^`]+)`", command.help)[0]


def explained(error: CycloptsError, app: App) -> Text:
    """The cause and its cure, in the form of every other error."""
    names, commands, rest = app.parse_commands(error.root_input_tokens or [])
    typed, cause = " ".join(["stereoview", *names]), str(error)
    cure = f"`{typed} --help` lists the flags."
    if isinstance(error, UnknownCommandError):
        cause = f"There is no command {rest[0]!r}.{_command_meant(rest[0], commands[-1])}"
        cure = f"`{typed} --help` lists the commands."
    elif isinstance(error, UnknownOptionError):
        flag = (error.token.keyword or error.token.value).partition("=")[0]
        known = {name for argument in error.argument_collection for name in argument.names}
        if _FLAGS_MEANT.get(flag) in known:
            cause = f"Unknown option: {flag}. Did you mean {_FLAGS_MEANT[flag]}?"
        elif names == ("view",) and flag in ("-o", "--output"):
            cause, cure = "`view` opens a window.", "To write a file, use `stereoview render`."
    elif isinstance(error, MissingArgumentError) and error.argument and not error.keyword:
        cause = f"`{typed}` needs {error.argument.name}."
        cure = f"For example: {example_of(commands[-1])}"
    return Text(f"Error: {cause} {cure}")


def _command_meant(word: str, group: App) -> str:
    commands = [name for name in group if not name.startswith("-")]
    if "view" in commands and Path(word).suffix:
        return f" To see a file, run `stereoview view {word}`."
    near = get_close_matches(_COMMANDS_MEANT.get(word, word), commands, 1, 0.7)
    return f" Did you mean {near[0]}?" if near else ""
