# shellcheck shell=bash
# Sourced by every script: moves to the project's root, and installs what is missing.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# need_packages PACKAGE...: installs the Debian packages that are missing, or else names them.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This step needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    if ! "${as_root[@]}" apt-get update -qq >&2 ||
        ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null; then
        echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
        exit 2
    fi
}

# need_python FOLDER REQUIREMENTS: makes a virtual environment from $PYTHON, or from python3.
need_python() {
    cmp -s "$2" "$1/requirements.txt" && return
    need_packages python3-dev python3-venv
    "${PYTHON:-python3}" -m venv --clear "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check -r "$2" >&2
    cp "$2" "$1/requirements.txt"
}

# need_conda FOLDER PACKAGE...: makes an environment of conda-forge's packages.
need_conda() {
    [[ $(cat "$1/wanted" 2>/dev/null) == "${*:2}" ]] && return
    command -v micromamba >/dev/null ||
        { echo "This step needs micromamba, to install from conda-forge: ${*:2}" >&2 && exit 2; }
    rm -rf "$1"
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
    echo "${*:2}" >"$1/wanted"
}

# build_with_python VENV [CMAKE_OPTION...]: also builds the package, for that environment.
build_with_python() {
    # CMake would keep what it knew of another interpreter.
    scripts/build -U '_Python_*' -DREPROTREE_PYTHON=ON -DPython_EXECUTABLE="$PWD/$1/bin/python" "${@:2}"
    PYTHONPATH=$(cd "${BUILD_DIR:-build}" && pwd)/python
    export PYTHONPATH
}

# shellcheck disable=SC2034
LIBRARIES=(libfast-float-dev libjansson-dev libmpfr-dev libxxhash-dev nettle-dev zlib1g-dev)
# shellcheck disable=SC2034
OLDEST_GLIBC=2.28 # that the wheel runs on

export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} # make leaves cores idle between the layers

# Public data sets and test vectors are kept outside the project. Tests skip what they cannot find.
export REPROTREE_TEST_DATA=${REPROTREE_TEST_DATA:-$PWD/../shared}
