"""Run a command in a Debian 13 tree that holds Monado, with a network of its own. It needs root.

    python tests/rigs/chroot.py COMMAND [ARGUMENT...]

The tree is built on first use, in the folder that STEREOVIEW_MONADO names or else in the user's
cache. Monado's remote driver listens on every address, so it must not share the machine's network.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import platformdirs

REPOSITORY = Path(__file__).resolve().parents[2]
INSIDE = "STEREOVIEW_IN_MONADO_TREE"
PACKAGES = """
    monado-service libopenxr1-monado mesa-vulkan-drivers xvfb xdotool
    libegl1 libgl1 libgl1-mesa-dri libfontconfig1 libxcursor1 libxi6 libxinerama1 libxrandr2
    libffi8 libsqlite3-0
""".split()  # noqa: SIM905


def run(*command, **options):
    return subprocess.run([*map(str, command)], check=True, text=True, **options).stdout


def said(*command):
    return run(*command, capture_output=True).splitlines()


def build(tree):
    """Under another name until it is whole, so that an interrupted build is never used."""
    scratch = tree.with_name(f"{tree.name}.unfinished")
    print(f"Building {tree}, which takes a few minutes and 900 MB", file=sys.stderr)
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    # Where this machine has a Debian mirror or a proxy, the tree is fetched the same way.
    mirrors = said("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
    fetching = [line for line in said("apt-config", "dump") if line.startswith("Acquire::")]
    quiet = {
        "stdout": subprocess.DEVNULL,
        "env": os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
    }
    private = "unshare", "--mount", "--pid", "--fork"
    run(*private, "debootstrap", "--variant=minbase", "trixie", scratch, *mirrors[:1], **quiet)
    (scratch / "etc/apt/apt.conf.d/fetching").write_text("\n".join(fetching) + "\n")
    for job in (["update"], ["install", "-y", "--no-install-recommends", *PACKAGES], ["clean"]):
        run(*private, f"--root={scratch}", "apt-get", *job, **quiet)
    scratch.rename(tree)


def shared_paths():
    """The repository and this Python. Of one that lives in /usr, only its own files."""
    base = [sys.base_prefix]
    if sys.base_prefix == "/usr":
        base = [Path(sys.executable).resolve(), sysconfig.get_path("stdlib")]
    return [*map(Path, base), *[Path(sys.prefix)] * (sys.prefix != sys.base_prefix), REPOSITORY]


def enter(tree, command):
    run("ip", "link", "set", "lo", "up")
    run("mount", "--types", "proc", "proc", tree / "proc")
    run("mount", "--rbind", "/dev", tree / "dev")
    for folder in ("tmp", "dev/shm"):
        run("mount", "--types", "tmpfs", "tmpfs", tree / folder)
    for path in shared_paths():
        place = tree / path.relative_to("/")
        place.mkdir(parents=True, exist_ok=True) if path.is_dir() else place.touch()
        run("mount", "--bind", path, place)
    if sys.base_prefix == "/usr" and not (link := tree / "usr/bin/python3").is_symlink():
        link.symlink_to(Path(sys.executable).resolve())
    os.chroot(tree)
    os.chdir(REPOSITORY)
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "XR_RUNTIME_JSON", "TMPDIR"):
        os.environ.pop(name, None)
    # This stays the namespace's first process, and all the others end with it.
    sys.exit(subprocess.run(command).returncode)


if __name__ == "__main__":
    usual = platformdirs.user_cache_path("stereoview") / "monado"
    tree = Path(os.environ.get("STEREOVIEW_MONADO", usual)).absolute()
    if len(sys.argv) < 2 or os.geteuid():
        sys.exit(__doc__)
    if os.getpid() == 1 and os.environ.get(INSIDE):
        enter(tree, sys.argv[1:])
    if not tree.exists():
        build(tree)
    if not (tree / "usr/bin/monado-service").exists():
        sys.exit(f"{tree} holds no Monado. Name a folder that does not exist yet.")
    spaces = "--mount", "--net", "--ipc", "--pid", "--kill-child"
    again = sys.executable, str(Path(__file__).resolve()), *sys.argv[1:]
    os.execvpe("unshare", ["unshare", *spaces, *again], os.environ | {INSIDE: "1"})
