"""Seeded nonsense for parsers, most of it near to sense. STEREOVIEW_TEST_ROUNDS multiplies it."""

import datetime
import os
import re
import traceback

import numpy as np

from stereoview import StereoviewError

ROUNDS = int(os.environ.get("STEREOVIEW_TEST_ROUNDS", "1"))

PIECES = (
    *"019-+.,;:=<>!%/\\x e_#~*[]{}()\"'\t\n\0",
    *("..", "²", "٣", "−", "°", "é", "İ", "\ud800", "\ufeff", "{0}", "%s"),
    *("nan", "inf", "none", "null", "true", "1e999", "1e-999", "1e30", "9" * 25, "0000", "9999"),
    *("2020", "2020-01-05", "-13", "T25:00", "Z", "km", "d", "s", "month", "time=", "lon="),
)
OBJECTS = (
    *(None, True, 0, -1, 0.5, 10**400, 1e308, float("nan"), float("inf"), 1j, b"1", object()),
    *([], [None], [[]], [1, "a"], [[1, 2], [3]], [10**400] * 2, {}, {1: 2}, {"a": None}, {1, 2}),
    *(np.array([]), np.array(3), np.ones((2, 2)), np.datetime64("NaT"), np.timedelta64(1, "M")),
    *(datetime.date(1, 1, 1), datetime.time(1), datetime.timedelta(-1)),
    datetime.datetime(1, 1, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=9))),
)
TOML_VALUES = (
    *("true", "0", "-1", "1.5", "nan", "-inf", "1e308", "9" * 30, "9" * 5000, '""', '"a"', '"nan"'),
    *('"\\u0000"', '"~nobody-here/a"', f'"{"a" * 300}"', "2020-01-05", "0001-01-01T00:00:00+09:00"),
    *("07:00:00", "[]", "[[]]", '["a", 1]', "[1, 2]", "[nan, 1]", "{}", "{a = 1}", "[{}]"),
    *('["\\u0000"]', f'["{"a" * 300}"]', "[" * 2000 + "]" * 2000),
)


def spoilt(random, text):
    """With a few pieces put in, left out or exchanged."""
    for _ in range(random.randint(1, 3)):
        at = random.randint(0, len(text))
        piece = random.choice(["", random.choice(PIECES), random.choice(PIECES)])
        text = text[:at] + piece + text[at + random.choice([0, 0, 1, 1, 4]) :]
    return text


def spoilt_toml(random, text):
    """As bytes: cut short, mistyped, or with a line lost, repeated or given another value."""
    lines, kind = text.splitlines(), random.random()
    at = random.randrange(len(lines))
    if kind < 0.05:
        return text.encode()[: random.randrange(len(text))]
    if kind < 0.15:
        lines[at : at + 1] = random.sample(lines, random.choice([0, 2]))
    elif kind < 0.4:
        lines[at] = spoilt(random, lines[at])
    else:
        lines[at] = re.sub("= .*", lambda _: f"= {random.choice(TOML_VALUES)}", lines[at])
    return "\n".join(lines).encode(errors="surrogatepass")


def strays(parse, inputs):
    """An example of each way in which `parse` fails with an error that is not the project's."""
    found = {}
    for given in inputs:
        try:
            parse(given)
        except StereoviewError:
            pass
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1][:2]
            example = re.sub(r"(.)\1{20,}", r"\1...", f"{error!a} from {given!a}")
            found.setdefault(place, f"{example} at {place}")
    return [*found.values()]
