import re
import tomllib
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NEEDED = [
    Requirement(line)
    for line in chain(PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    if not line.startswith("stereoview[")
]


def test_every_library_has_a_lower_bound():
    assert [need.name for need in NEEDED if ">=" not in str(need.specifier)] == []


def test_the_lock_holds_only_releases_and_meets_every_bound():
    lines = re.findall(r"(?m)^[^#\n].*", (ROOT / "requirements-lock.txt").read_text("utf-8"))
    pins = [re.match(r"([\w.-]+)==(\S+)", line).groups() for line in lines]
    for need in NEEDED:
        locked = [version for name, version in pins if name == canonicalize_name(need.name)]
        assert any(v in need.specifier for v in locked), f"{need}: run `make lock`"
