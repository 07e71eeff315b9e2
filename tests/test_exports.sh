#!/usr/bin/env bash
# The shared library exports what the public headers declare, and nothing else.
set -euo pipefail
# shellcheck source=tests/support/packaging.sh
source "$TRACETAB_SOURCE/tests/support/packaging.sh"

cat "$TRACETAB_SOURCE"/include/tracetab/*.h | grep -Pzo '(?m)^TT_API[^(]*\b\Ktt_\w+(?=\()' |
    tr '\0' '\n' | sort >declared
nm -D --defined-only --format=just-symbols "$TRACETAB_BUILD/libtracetab.so" | sort >exported
grep -qx tt_load declared || fail "no declarations were found"
diff declared exported || fail "the exports differ from the headers"

# A program that links the static library must be free to use any name outside tt_.
nm --extern-only --defined-only --format=just-symbols "$TRACETAB_BUILD/libtracetab.a" >linked
if grep -Ev '^(tt_|$)|:$' linked; then
    fail "the static library has global names without the prefix"
fi
