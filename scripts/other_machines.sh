#!/usr/bin/env bash
# Runs the main commands from the wheel as Windows and Arm builds, from Linux on x86-64, and resolves it for Macs.
# It needs micromamba, and Debian's wine wine64 binutils qemu-user libc6-arm64-cross libstdc++6-arm64-cross.
# usage: scripts/other_machines.sh FOLDER [windows] [arm] [mac]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1" && work=$(cd "$1" && pwd) && shift
python3 "$root/run.py" zermelo --version
uv="$root/.tools/bin/uv"
"$uv" build --quiet --wheel --out-dir "$work/dist" "$root"

install() { # a folder, conda's platform, uv's platform, and where the packages go
  [ -d "$1" ] || micromamba create --quiet --yes --platform "$2" --prefix "$1" --channel conda-forge python=3.12
  "$uv" pip install --quiet --target "$1/$4" --python-version 3.12 --python-platform "$3" --only-binary :all: \
    --reinstall-package zermelo "$work"/dist/*.whl
}

run_commands() { # a name, and the command that starts its Python
  local folder="$work/run-$1" && shift
  rm -rf "$folder" && mkdir "$folder" && cd "$folder"
  cp "$root"/examples/* "$root"/tests/cases/faults/spins*.py "$root/scripts/main_commands.py" .
  true | ZERMELO_CACHE=cache "$@" main_commands.py 2>&1 | cat # wine needs pipes
}

windows() {
  local home="$work/windows"
  install "$home" win-64 x86_64-pc-windows-msvc Lib/site-packages
  rm -f "$home/DLLs/_wmi.pyd" # it aborts wine 8, and Python does without it
  # wine 8 lacks a library that those written in Rust ask for.
  printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/random.def"
  ld -m i386pep --shared --entry 0 -o "$home/bcryptprimitives.dll" "$work/random.def"
  export WINEPREFIX="$work/wine" WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;winedbg.exe=d"
  WINEPATH="$(winepath -w "$home");$(winepath -w "$home/Library/bin")" run_commands windows wine "$home/python.exe"
}

arm() {
  local home="$work/arm"
  install "$home" linux-aarch64 aarch64-manylinux_2_36 lib/python3.12/site-packages
  # Python starts its workers by its own path, which has to go through qemu too.
  printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu neoverse-n1 -0 "$0" "%s" "$@"\n' \
    "$home/bin/python3.12" >"$home/bin/emulated"
  chmod +x "$home/bin/emulated"
  run_commands arm "$home/bin/emulated"
}

mac() { # Both the newest versions, which pip would pick, and the locked ones must have wheels.
  "$uv" export --quiet --project "$root" --frozen --no-dev --no-emit-project --no-hashes >"$work/locked.txt"
  for machine in x86_64:3.{11,12,13} aarch64:3.{11,12,13,14}; do
    local resolve=("$uv" pip compile --quiet --python-platform "${machine%:*}-apple-darwin" --python-version "${machine#*:}")
    "${resolve[@]}" "$root/pyproject.toml" >"$work/newest.txt"
    for versions in newest locked; do
      "${resolve[@]}" --only-binary :all: "$work/$versions.txt" >/dev/null
    done
    echo "ok  wheels for a Mac with $machine"
  done
}

[ $# -gt 0 ] || set -- windows arm mac
for machine in "$@"; do
  ("$machine")
done
