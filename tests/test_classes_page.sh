#!/usr/bin/env bash
# Runs the examples of docs/classes.md, and its table of inferred columns.
set -euo pipefail
page=$TRACETAB_SOURCE/docs/classes.md

awk '/^<!-- file: / { file = $3; getline; next }
     /^```/ { file = ""; console = $0 == "```console"; next }
     file { print > file }
     console { print > "expected" }' "$page"
sed -n 's/^\$ //p' expected | while read -r command; do
    echo "$ $command"
    bash -c "$command" 2>&1 </dev/null || true
done >found
test "$(grep -c '^\$ ' found)" -ge 7
diff -u expected found

sed -n '/^<!-- inference/,/^$/p' "$page" | grep '^| `' | tr -d '`' >rows
test -s rows
while IFS='|' read -r _ payload columns _; do
    echo "app-1 [000] 1.000000: ev:${payload% }" >one.txt
    # The columns after the eight common ones, as name=value.
    cells=$(tracetab csv one.txt -e ev --verbatim | sed 's/"8,0"/8;0/' |
        awk -F, 'NR == 1 { split($0, names) } NR == 2 { for (i = 9; i <= NF; i++) printf " %s=%s", names[i], $i }')
    diff -u <(echo "${columns% }") <(echo "${cells//;/,}")
done <rows
