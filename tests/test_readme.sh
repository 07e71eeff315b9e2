#!/usr/bin/env bash
# The README's commands work, its C example is the one that is built, and its links lead somewhere.
set -euo pipefail
readme=$TRACETAB_SOURCE/README.md

blocks() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$readme"
}

# tools/setup is what built this test.
blocks sh | sed -e 's|^tools/setup && build/||' -e '/^tools\/setup/d' > commands.sh
bash -euo pipefail commands.sh > printed
for made in tables/sched_switch.csv trace.json report.html baseline.csv report.xml; do
    test -s $made
done
grep -qx 'Time,next_comm' printed

blocks c | diff - "$TRACETAB_SOURCE/docs/examples/switches.c"
switches testdata/captured/same-default.txt | sed -n 1p | grep -qx 0

for page in "$readme" "$TRACETAB_SOURCE"/docs/*.md; do
    for link in $(grep -oP '\]\(\K(?!https?:)[^)#]+' "$page"); do
        test -e "$(dirname "$page")/$link" || { echo "$page: no $link"; exit 1; }
    done
done
