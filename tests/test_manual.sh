#!/usr/bin/env bash
# The manual page has every option that help has, and bash completion offers the right words.
set -euo pipefail
# shellcheck source=tests/support/packaging.sh
source "$TRACETAB_SOURCE/tests/support/packaging.sh"
generated=$TRACETAB_BUILD/install

groff -man -ww -Tascii -P-cbou "$generated/tracetab.1" >page 2>warnings
[[ ! -s warnings ]] || fail "$(cat warnings)"
for command in csv stream check export; do
    for option in $(tracetab $command --help | grep -oE -- '--[a-z-]+'); do
        grep -qF -- "$option" page || fail "the manual page lacks $option"
    done
done

# shellcheck source=/dev/null
source "$generated/tracetab.bash"

# Usage: bash_offers EXPECTED WORD..., the words being what follows "tracetab".
bash_offers() {
    COMP_WORDS=(tracetab "${@:2}")
    COMP_CWORD=$(($# - 1))
    _tracetab tracetab "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    [[ ${COMPREPLY[*]} == "$1" ]] || fail "bash completes '${*:2}' to '${COMPREPLY[*]}'"
}
bash_offers query qu
bash_offers --junit check trace --ju
bash_offers '' csv trace --ju
bash_offers sched_switch csv -e sched_swit
bash_offers 'chrome sqlite' export --to ''
bash_offers thermal csv --scope = th
