#!/usr/bin/env bash
# Without apt, tools/setup names all that is missing, and builds nothing.
set -euo pipefail
# shellcheck source=tests/support/packaging.sh
source "$TRACETAB_SOURCE/tests/support/packaging.sh"

# This system has no apt and no CMake, and pkg-config finds only zlib.
mkdir bin packages
for program in bash cc dirname ls make pkg-config; do
    ln -s "$(command -v $program)" bin/
done
cp "$(pkg-config --variable=pcfiledir zlib)/zlib.pc" packages/

missing_for() {
    ! PATH=$PWD/bin PKG_CONFIG_LIBDIR=$PWD/packages PKG_CONFIG_PATH='' "$TRACETAB_SOURCE/tools/setup" "$1" 2>&1
}

missing_for build > whole || fail "it went on to build"
missing_for core > core || fail "it went on to build the core"
for need in 'the program cmake' 'the library libzstd' 'the library sqlite3'; do
    grep -q "$need" whole || fail "it does not name $need: $(cat whole)"
done
if grep -E 'zlib|program make|sqlite3|dygraph' core; then
    fail "it names what is there, or what the core does not need"
fi
