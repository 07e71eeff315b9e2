#!/usr/bin/env bash
# Usage: tests/arrow_consumers.sh BUILD_DIR
# Runs the Python in docs/arrow.md against pyarrow, pandas, Polars and DuckDB. Debian has no Arrow
# consumer, so this is not part of ctest. Set PYTHON to an interpreter that has all four, or else
# micromamba installs them from conda-forge, once, in the user's cache.
set -eu
build=$(cd "$1" && pwd)
tests=$(cd "$(dirname "$0")" && pwd)

if [[ -z ${PYTHON:-} ]]; then
    environment=${XDG_CACHE_HOME:-$HOME/.cache}/tracetab/arrow-consumers
    PYTHON=$environment/bin/python
    if ! "$PYTHON" -c 'import duckdb, pandas, polars, pyarrow' 2>/dev/null; then
        if ! command -v micromamba >/dev/null; then
            echo "$0: install micromamba, or set PYTHON" >&2
            exit 2
        fi
        micromamba create --yes --quiet --prefix "$environment" --channel conda-forge \
            python pyarrow pandas polars python-duckdb
    fi
fi
LD_LIBRARY_PATH=$build "$tests/sandbox" "$build" "$PYTHON" "$tests/arrow_consumers.py"
