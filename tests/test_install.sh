#!/usr/bin/env bash
# Installed, then moved, the command runs and the C example builds in every documented way.
set -euo pipefail
# shellcheck source=tests/support/packaging.sh
source "$TRACETAB_SOURCE/tests/support/packaging.sh"

quietly cmake --install "$TRACETAB_BUILD" --prefix "$PWD/first"
prefix=$PWD/moved
mv first "$prefix"
if grep -rlF -e "$TRACETAB_SOURCE" -e "$PWD" --include='*.pc' --include='*.cmake' "$prefix"; then
    fail "installed files name a folder of this machine"
fi

converts "$prefix/bin/tracetab"
links_by_pkg_config "$prefix"

read -ra flags < <(pkg-config --static --cflags --libs "$(find "$prefix" -name tracetab.pc)")
quietly cc -static "$example" -o all-static "${flags[@]}"
lists_switches ./all-static

for header in "$prefix"/include/tracetab/*.h; do
    echo 'int main(void) { return 0; }' |
        cc -std=c11 -Wall -Wpedantic -Werror -fsyntax-only -I"$prefix/include" -include "$header" -xc -
done

consumer_project consumer "find_package(tracetab 0.1 REQUIRED)"
quietly cmake -S consumer -B consumer/build -DCMAKE_PREFIX_PATH="$prefix"
quietly cmake --build consumer/build
lists_switches consumer/build/with-shared
lists_switches consumer/build/with-static
