# The report's pages work in Chromium, with the mouse, fingers and keys.
set -euo pipefail
node "$TRACETAB_SOURCE/tests/browser/report.mjs"
