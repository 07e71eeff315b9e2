#!/usr/bin/env bash
# Label: packaging
# Another project fetches tracetab from a git URL, links it and runs its command.
set -euo pipefail
# shellcheck source=tests/support/packaging.sh
source "$TRACETAB_SOURCE/tests/support/packaging.sh"

# A repository of the sources as they are now, committed or not.
mkdir origin
cp -r "$TRACETAB_SOURCE"/{CMakeLists.txt,LICENSE,docs,include,src,tools} origin
quietly git -C origin init --initial-branch=main
git -C origin add .
quietly git -C origin -c user.name=test -c user.email=test -c commit.gpgsign=false commit -m Sources

consumer_project consumer "include(FetchContent)
FetchContent_Declare(tracetab GIT_REPOSITORY file://$PWD/origin GIT_TAG main)
FetchContent_MakeAvailable(tracetab)"
quietly cmake -S consumer -B consumer/build
quietly cmake --build consumer/build --parallel "$(nproc)"

lists_switches consumer/build/with-shared
lists_switches consumer/build/with-static
converts consumer/build/_deps/tracetab-build/tracetab
