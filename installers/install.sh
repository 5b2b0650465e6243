#!/bin/sh
# Installs hookctl and the hook programs from a release archive, once its checksum holds.
set -eu

# `cargo xtask dist --url URL` fills this in.
from=''
to=${HOME:-}/.local/bin

usage() {
    echo 'Usage: install.sh [--from URL|DIR|ARCHIVE] [--to DIR]'
    echo '  --from  where the archive and its .sha256 file are'
    echo "  --to    where the programs go (default: $to)"
}

fail() {
    printf 'error: %s\n' "$1" >&2
    exit 1
}

target() {
    case $(uname -m) in
    x86_64 | amd64) cpu=x86_64 ;;
    aarch64 | arm64) cpu=aarch64 ;;
    *) fail "there is no archive for $(uname -m). Build from source: cargo xtask install" ;;
    esac
    case $(uname -s) in
    Linux) echo "$cpu-unknown-linux-gnu" ;;
    Darwin) echo "$cpu-apple-darwin" ;;
    MINGW* | MSYS* | CYGWIN*) fail 'on Windows, run install.ps1' ;;
    *) fail "there is no archive for $(uname -s). Build from source: cargo xtask install" ;;
    esac
}

fetch() {
    case $1 in
    *://*)
        if command -v curl >/dev/null; then curl -fsSL -o "$2" "$1"; else wget -q -O "$2" "$1"; fi
        ;;
    *) cp -- "$1" "$2" ;;
    esac || fail "cannot get $1. Nothing was installed"
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi
}

# A checksum file may have been saved with a BOM, CRLF or capitals.
digest() {
    LC_ALL=C grep -Eo '[0-9A-Fa-f]{64}' | head -n 1 | tr 'A-F' 'a-f'
}

# A function, so that a download that breaks off runs nothing.
main() {
    while [ $# -gt 0 ]; do
        case $1 in
        --from) from=${2:?--from needs a value} ;;
        --to) to=${2:?--to needs a value} ;;
        -h | --help) usage && exit ;;
        *) usage >&2 && fail "unknown argument: $1" ;;
        esac
        shift 2
    done
    from=${from:-$(dirname -- "$0")}
    case $from in
    *.tar.gz) archive=$from ;;
    *) archive=${from%/}/hookctl-$(target).tar.gz ;;
    esac

    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    fetch "$archive" "$work/archive"
    fetch "$archive.sha256" "$work/checksum"
    expected=$(digest <"$work/checksum")
    if [ -z "$expected" ] || [ "$expected" != "$(sha256 <"$work/archive" | digest)" ]; then
        fail "$archive does not match its checksum. Nothing was installed. Get both files again"
    fi
    tar -xzf "$work/archive" -C "$work" --strip-components 1

    # A session may be running an old program, so each one is replaced by a rename.
    mkdir -p -- "$to"
    for program in "$work"/bin/*; do
        cp -- "$program" "$to/${program##*/}.new"
    done
    if ! version=$("$to/hookctl.new" --version); then
        rm -f -- "$to"/hook*.new
        fail "the programs in $archive do not run on this machine. Nothing was installed"
    fi
    for program in "$work"/bin/*; do
        mv -f -- "$to/${program##*/}.new" "$to/${program##*/}"
    done

    printf 'Installed %s in %s\n' "$version" "$to"
    case :$PATH: in
    *:"$to":*) echo 'Now run "hookctl init" in your project.' ;;
    *) echo 'Add that folder to PATH, then run "hookctl init" in your project.' ;;
    esac
}

main "$@"
