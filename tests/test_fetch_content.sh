#!/usr/bin/env bash
# Label: packaging
# Another project fetches tracetab from a git URL, links it and runs its command. It asks for
# the core alone, so that this one further build tests those options too.
set -euo pipefail
# shellcheck source=tests/support/packaging.sh
source "$TRACETAB_SOURCE/tests/support/packaging.sh"

commit_sources origin
consumer_project consumer "include(FetchContent)
FetchContent_Declare(tracetab GIT_REPOSITORY file://$PWD/origin GIT_TAG main)
FetchContent_MakeAvailable(tracetab)"
quietly cmake -S consumer -B consumer/build -DTRACETAB_SQL=OFF -DTRACETAB_REPORT=OFF -DTRACETAB_WERROR=ON
quietly cmake --build consumer/build --parallel "$(nproc)"

lists_switches consumer/build/with-shared
lists_switches consumer/build/with-static
built=consumer/build/_deps/tracetab-build
converts $built/tracetab

if objdump -p $built/libtracetab.so | grep sqlite || grep -c dygraph $built/libtracetab.so; then
    fail "the core has SQLite or the report in it"
fi
for words in "query $trace select" "report $trace -o page" "export $trace --to sqlite -o db"; do
    # shellcheck disable=SC2086
    if $built/tracetab $words 2>refusal || ! grep -q 'leaves out' refusal; then
        fail "the core does not refuse $words: $(cat refusal)"
    fi
done
