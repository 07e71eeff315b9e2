# Each example in docs/sql.md runs, and each query gives rows.
set -euo pipefail
cp testdata/captured/same-default.txt trace.txt

# Writes each block as example-N.sh or example-N.sql.
awk '/^```./ { file = "example-" NR "." substr($0, 4); next } /^```/ { file = "" } file { print >file }' \
    "$TRACETAB_SOURCE/docs/sql.md"
for script in example-*.sh; do
    bash -e "$script" >/dev/null
done
test -s trace.db
for query in example-*.sql; do
    tracetab query trace.txt "$(cat "$query")" >rows.csv
    test "$(wc -l <rows.csv)" -gt 1
done
