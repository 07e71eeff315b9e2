#!/usr/bin/env bash
# The shared library exports what the public headers declare, and nothing else.
set -euo pipefail
# shellcheck source=tests/support/packaging.sh
source "$TRACETAB_SOURCE/tests/support/packaging.sh"

cat "$TRACETAB_SOURCE"/include/tracetab/*.h | grep -Pzo '(?m)^TT_API[^(]*\b\Ktt_\w+(?=\()' |
    tr '\0' '\n' | sort >declared
nm -D --defined-only --format=just-symbols "$TRACETAB_BUILD/libtracetab.so" >versioned
grep -qx 'tt_load@@TRACETAB_0.1' versioned || fail "tt_load has lost its version"
sed -n 's/@@TRACETAB_.*//p' versioned | sort >exported
grep -qx tt_load declared || fail "no declarations were found"
diff declared exported || fail "the exports differ from the headers"
grep -Po '\btt_\w+(?=;)' "$TRACETAB_SOURCE/tools/cmake/libtracetab.map" | sort >released
[[ -z $(comm -23 released exported) ]] || fail "released functions are gone: $(comm -23 released exported)"
if grep -v '@@TRACETAB_\|^TRACETAB_' versioned; then
    fail "those exports have no version"
fi

for header in "$TRACETAB_SOURCE"/include/tracetab/*.h; do
    [[ $header == */tracetab.h ]] ||
        grep -qF "<tracetab/${header##*/}>" "$TRACETAB_SOURCE/include/tracetab/tracetab.h" ||
        fail "tracetab.h lacks ${header##*/}"
done

# A program that links the static library must be free to use any name outside tt_.
nm --extern-only --defined-only --format=just-symbols "$TRACETAB_BUILD/libtracetab.a" >linked
if grep -Ev '^(tt_|$)|:$' linked; then
    fail "the static library has global names without the prefix"
fi
