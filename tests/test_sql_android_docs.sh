# Each example in the pages on Android and tracks runs, and each query gives rows.
set -euo pipefail
cp testdata/generated/phone.pftrace trace.pftrace
cp testdata/captured/same-default.txt trace.txt

cat "$TRACETAB_SOURCE"/docs/{android,tracks}.md |
    awk '/^```./ { file = "example-" NR "." substr($0, 4); next } /^```/ { file = "" } file { print >file }'
for script in example-*.sh; do
    bash -e "$script" >/dev/null
done
for query in example-*.sql; do
    tracetab query trace.pftrace -f "$query" >rows.csv
    test "$(wc -l <rows.csv)" -gt 1
done
