# Each command in docs/recipes.md prints what the page shows after it.
set -euo pipefail
cp testdata/captured/board/good-1b.txt.xz testdata/written/frames.txt .

# A command runs from "$ " to the line that closes its quotes.
awk '/^```console/ { name = "recipe-" NR; file = name ".sh"; next }
     /^```/ { file = "" }
     file ~ /sh$/ { sub(/^\$ /, ""); print >file; quotes += gsub(/"/, "") }
     file ~ /txt$/ { print >file }
     file ~ /sh$/ && quotes % 2 == 0 { file = name ".txt" }' "$TRACETAB_SOURCE/docs/recipes.md"
for recipe in recipe-*.sh; do
    bash -e "$recipe" 2>&1 | diff -u "${recipe%.sh}.txt" -
done
