# shellcheck shell=bash
# Sourced by the checks that build for another system.

# private_apt ROOT ARGUMENT...: apt-get with its state in ROOT, so that the system's is untouched.
private_apt() {
    mkdir -p "$1"/apt/{lists,archives}/partial
    touch "$1/apt/status"
    apt-get -qq -o Dir::State::lists="$1/apt/lists" -o Dir::State::status="$1/apt/status" \
        -o Dir::Cache="$1/apt" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

# unpack_arm64 ROOT: Debian's builds of the libraries.
unpack_arm64() {
    local root=$1 package arm64=(-o APT::Architecture=arm64 -o APT::Architectures=arm64)
    [[ -e $root/complete ]] && return
    private_apt "$root" "${arm64[@]}" update
    private_apt "$root" "${arm64[@]}" install -y --download-only --no-install-recommends \
        "${LIBRARIES[@]}" libgomp1 >/dev/null
    for package in "$root"/apt/archives/*.deb; do
        dpkg -x "$package" "$root"
    done
    find "$root" -type l -lname '/*' -exec sh -c 'ln -sfn "$1$(readlink "$2")" "$2"' - "$root" {} \;
    touch "$root/complete"
}

# fetch_sources FOLDER: Debian's sources of the libraries that are more than headers.
fetch_sources() {
    [[ -e $1/complete ]] && return
    local own=(-o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=/dev/null)
    private_apt "$1" update
    # shellcheck disable=SC2016
    private_apt "$1" indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' \
        'Label: Debian' 'Identifier: Packages' | sort -u >"$1/sources.list"
    private_apt "$1" "${own[@]}" update
    (cd "$1" && private_apt "$1" "${own[@]}" source jansson nettle zlib >/dev/null)
    touch "$1/complete"
}

# compile_libraries ROOT CC AR: as much of them as we call, which needs no configuring.
compile_libraries() {
    local root=$1 cc=$2 ar=$3 sources=$PWD/build/platforms/sources
    [[ -e $root/complete ]] && return
    need_packages dpkg-dev "${LIBRARIES[@]}"
    fetch_sources "$sources"
    mkdir -p "$root"/{include,lib}
    cp -r /usr/include/{fast_float,nettle,{jansson,jansson_config,xxhash,zlib,zconf}.h} "$root/include"
    touch "$root/include/jansson_private_config.h"
    archive() {
        mkdir -p "$root/$1"
        (cd "$root/$1" && "$cc" -c -O2 -w -fPIC -I ../include "${@:2}" && "$ar" rc "../lib/lib$1.a" ./*.o)
    }
    archive jansson -DHAVE_{STDINT,UNISTD}_H "$sources"/jansson-*/src/*.c
    archive nettle "$sources"/nettle-*/{base16-encode,sha256,sha256-compress,write-be32}.c
    archive z -Dfdopen=fdopen "$sources"/zlib-*/{adler32,crc32,inffast,inflate,inftrees,zutil}.c
    touch "$root/complete"
}

# check_exports COMPILER RUNNER: of models that this machine's own build trains.
check_exports() {
    REPROTREE_TEST_COMMAND=$(printf %q "$PWD/${BUILD_DIR:-build}/bin/reprotree") \
    REPROTREE_TEST_TARGET_CC=$1 REPROTREE_TEST_TARGET_RUNNER=$2 \
        build/venv/bin/pytest --numprocesses 2 -m on_target tests/cli/test_export_c.py
}
