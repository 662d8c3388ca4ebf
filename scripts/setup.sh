#!/usr/bin/env bash
# Make .venv with the locked libraries, and install the system libraries that a job lacks.
# Usage: setup.sh run|test|dev|rigs|vr|bench|lock
set -euo pipefail
cd "$(dirname "$0")/.."
job=$1
python=${PYTHON:-python3}

if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "stereoview needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12" >&2
    exit 1
fi

packages=(libegl1 libgl1 libgl1-mesa-dri libfontconfig1)
packages+=(libx11-6 libxcursor1 libxi6 libxinerama1 libxrandr2)
extras=""
case $job in
    test | dev) packages+=(xvfb xdotool) extras="[$job]" ;;
    rigs)
        packages+=(xvfb xdotool umockdev ffmpeg openbox x11-xserver-utils)
        packages+=(xserver-xorg-core xserver-xorg-video-dummy)
        extras="[test]"
        ;;
    vr) packages+=(debootstrap iproute2) extras="[test]" ;;
    bench) extras="[bench]" ;;
esac
if ! "$python" -c 'import ensurepip' 2>/dev/null; then
    packages+=("$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')")
fi

if command -v apt-get >/dev/null; then
    missing=()
    for package in "${packages[@]}"; do
        status=$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null || true)
        grep -qx installed <<<"$status" || missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing system packages with apt-get: ${missing[*]}"
        as_root=(env DEBIAN_FRONTEND=noninteractive)
        ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}"
    fi
fi

[[ -x .venv/bin/pip ]] || "$python" -m venv .venv
install=(.venv/bin/python -m pip install --quiet --disable-pip-version-check)
install+=(--constraint requirements-lock.txt)
stamp=.venv/installed$extras
if [[ $job == lock ]]; then
    "${install[@]}" uv # and no more, since the lock may be behind pyproject.toml
elif [[ ! $stamp -nt pyproject.toml || ! $stamp -nt requirements-lock.txt ]]; then
    echo "Installing stereoview$extras and its Python libraries into .venv"
    # In the default editable mode, the clone's own folder would hide the package from its parent.
    "${install[@]}" --config-settings editable_mode=compat --editable ".$extras"
    .venv/bin/python -m compileall -q stereoview # as pip does, except for an editable install
    touch "$stamp" .venv/installed
    [[ $job != dev ]] || touch ".venv/installed[test]"
fi
