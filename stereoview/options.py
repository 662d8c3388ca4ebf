"""Options as frozen dataclasses, whose fields give the keywords, the flags and the reference."""

import dataclasses
import difflib
import math
import re
from collections.abc import Callable, Iterable, Mapping, Set
from functools import cache, reduce
from typing import Any, Literal, TypeVar, get_origin, get_type_hints

import msgspec
from msgspec import inspect

from stereoview.errors import SettingError

Group = TypeVar("Group")

MOST_CHARACTERS = 2000  # of a text that is parsed


@dataclasses.dataclass(frozen=True)
class Option:
    name: str
    path: tuple[str, ...]  # the nested groups that hold it
    type: Any
    default: Any
    help: str
    parse: Callable[[Any], Any] | None

    @property
    def default_text(self) -> str:
        """The default as a flag would spell it."""
        parts = self.default if isinstance(self.default, tuple) else (self.default,)
        return ",".join(f"{p:g}" if isinstance(p, float) else str(p).lower() for p in parts)

    def value_in(self, group: Any) -> Any:
        return reduce(getattr, (*self.path, self.name), group)

    def convert(self, given: Any) -> Any:
        """Turn a Python value, or a flag's text, into this option's type."""
        value = given.item() if getattr(given, "shape", None) == () and not self.parse else given
        if isinstance(value, str) and get_origin(self.type) is Literal:
            value = value.strip().lower()
        try:
            if self.parse and value is not None:
                _check_length(value)
                if not _is_plain(value := self.parse(value)):
                    return value
            if isinstance(value, str) and self.type not in (str, str | None):
                value = re.sub(r"^\+?(-?)(?=\.\d)", r"\g<1>0", value)  # .5 is no number in JSON
            value = msgspec.convert(value, self.type, strict=False)
            if isinstance(value, float) and not math.isfinite(value):
                raise ValueError("expected a finite number")
        except SettingError:
            raise
        except msgspec.ValidationError:
            reason = f"expected {_describe(inspect.type_info(self.type))}"
        except (TypeError, ValueError, OverflowError) as error:
            reason = str(error)
        else:
            return value
        raise SettingError(f"{self.name} cannot be {given!r:.200}: {reason.rstrip('.')}.")


def _check_length(value: Any) -> None:
    parts = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(part, str) and len(part) > MOST_CHARACTERS for part in parts):
        raise ValueError(f"expected at most {MOST_CHARACTERS:,} characters")


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if type(value) is tuple else type(value) in (int, float, str)


def option(default: Any, help: str, parse: Callable[[Any], Any] | None = None) -> Any:
    """Declare a field. `parse` reads spellings that the field's type alone does not."""
    return dataclasses.field(default=default, metadata={"help": help, "parse": parse})


def same_as(group: type, name: str, help: str | None = None) -> Any:
    """Declare a field like another group's."""
    other = options_of(group)[name]
    return option(other.default, help or other.help, other.parse)


@cache
def options_of(group: type) -> dict[str, Option]:
    """Every option in a group and the groups nested in it, by its flat name."""
    found = {}
    types = get_type_hints(group, include_extras=True)
    for field in dataclasses.fields(group):
        if field.metadata:
            found[field.name] = Option(
                field.name, (), types[field.name], field.default, **field.metadata
            )
        else:
            for name, inner in options_of(types[field.name]).items():
                found[name] = dataclasses.replace(inner, path=(field.name, *inner.path))
    return found


def updated(group: Group, changes: Mapping[str, Any]) -> Group:
    """A copy of `group` with options changed by their flat names, each one checked."""
    options = options_of(type(group))  # type: ignore[arg-type]
    for name, value in changes.items():
        if name not in options:
            near = difflib.get_close_matches(name, options, n=1)
            cure = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(options)}."
            raise SettingError(f"There is no setting named {name!r}. {cure}")
        group = _replaced(group, (*options[name].path, name), options[name].convert(value))
    return group


def _replaced(group: Any, path: tuple[str, ...], value: Any) -> Any:
    inner = _replaced(getattr(group, path[0]), path[1:], value) if path[1:] else value
    return dataclasses.replace(group, **{path[0]: inner})


def listed(value: Any) -> tuple[str, ...]:
    """The distinct items of one text or several, each of which may join some with commas."""
    texts = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    items = (item.strip() for text in texts for item in str(text).split(","))
    return tuple(dict.fromkeys(filter(None, items)))


def numbers(example: str) -> Callable[[Any], Any]:
    """A parser of as many numbers as `example` holds, given as text like it or as a sequence."""

    def split(text: str) -> list[str]:
        return re.split(r"\s*[,x×]\s*|\s+", text.lower().strip("()[] "))

    def parse(value: Any) -> tuple[float, ...] | None:
        if isinstance(value, str) and value.lower() == "none":
            return None
        try:
            if isinstance(value, bytes | Set | Mapping):  # which have items, but not in order
                raise TypeError
            parts = tuple(map(float, split(value) if isinstance(value, str) else value))
        except (TypeError, ValueError, OverflowError):
            parts = ()
        if len(parts) != len(split(example)) or not all(map(math.isfinite, parts)):
            raise ValueError(f"expected {len(split(example))} numbers, as in {example}")
        return parts

    return parse


def _describe(kind: inspect.Type) -> str:
    match kind:
        case inspect.LiteralType(values=values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.UnionType(types=types):
            return " or ".join(_describe(t) for t in types if not isinstance(t, inspect.NoneType))
        case inspect.TupleType(item_types=types):
            return f"{len(types)} values, each {_describe(types[0])}"
        case inspect.IntType(ge=low, le=high) | inspect.FloatType(ge=low, le=high):
            noun = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            if low is None:
                return noun
            return f"{noun} from {low:g} " + ("up" if high is None else f"to {high:g}")
        case inspect.BoolType():
            return "true or false"
    return "text"
