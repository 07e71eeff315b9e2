# shellcheck shell=bash
# What the scripts that test packaging share.

trace=$PWD/testdata/captured/same-default.txt
switches=$(grep -ac ' sched_switch: ' "$trace")
example=$TRACETAB_SOURCE/docs/examples/switches.c

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    "$@" >quiet.log 2>&1 || fail "$*"$'\n'"$(grep -v "^\[ *[0-9]*%\]" quiet.log)"
}

# Usage: converts COMMAND
converts() {
    rm -rf tables
    "$1" csv "$trace" -o tables
    local rows=$(($(wc -l <tables/sched_switch.csv) - 1))
    [[ $rows == "$switches" ]] || fail "$1 wrote $rows switches"
}

# Usage: lists_switches PROGRAM, which was built from the C example.
lists_switches() {
    "$1" "$trace" >switches.txt
    [[ $(wc -l <switches.txt) == "$switches" ]] || fail "$1 did not list $switches switches"
}

# Usage: links_by_pkg_config PREFIX
links_by_pkg_config() {
    local found flags
    found=$(find "$1" -name tracetab.pc)
    read -ra flags < <(pkg-config --cflags --libs "$found")
    cc -std=c11 -Wall -Werror "$example" -o by-pkg-config "${flags[@]}"
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir "$found") lists_switches ./by-pkg-config
}

# Usage: consumer_project FOLDER CMAKE_LINES, where the lines bring in tracetab's targets.
consumer_project() {
    mkdir "$1"
    cp "$example" "$1"
    cat >"$1/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.21)
project(consumer C)
$2
add_executable(with-shared switches.c)
target_link_libraries(with-shared tracetab::tracetab)
add_executable(with-static switches.c)
target_link_libraries(with-static tracetab::static)
END
}

# Usage: commit_sources FOLDER. Makes a repository of the sources as they are, committed or not.
commit_sources() {
    mkdir "$1"
    cp -r "$TRACETAB_SOURCE"/{CMakeLists.txt,LICENSE,README.md,pyproject.toml,.gitignore} \
        "$TRACETAB_SOURCE"/{docs,include,src,tools} "$1"
    quietly git -C "$1" init --initial-branch=main
    git -C "$1" add .
    quietly git -C "$1" -c user.name=test -c user.email=test -c commit.gpgsign=false commit -m Sources
}
