#!/usr/bin/env bash
# Make .venv, and install the system libraries that a job lacks. Usage: setup.sh run|test|rigs|vr|bench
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
    test) packages+=(xvfb xdotool) extras="[dev]" ;;
    rigs)
        packages+=(xvfb xdotool umockdev ffmpeg openbox x11-xserver-utils)
        packages+=(xserver-xorg-core xserver-xorg-video-dummy)
        extras="[dev]"
        ;;
    vr) packages+=(debootstrap iproute2) extras="[dev]" ;;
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

stamp=.venv/installed$extras
if [[ ! $stamp -nt pyproject.toml ]]; then
    echo "Installing stereoview$extras and its Python libraries into .venv"
    [[ -x .venv/bin/pip ]] || "$python" -m venv .venv
    # In the default editable mode, the clone's own folder would hide the package from its parent.
    .venv/bin/python -m pip install --quiet --disable-pip-version-check \
        --config-settings editable_mode=compat --editable ".$extras"
    touch "$stamp" .venv/installed
fi
