#!/usr/bin/env bash
# The manual page has every option that help has, and the completions offer the right words.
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

# Usage: zsh_offers TYPED EXPECTED. Types into a real zsh, presses Tab, and has it save the line.
zsh_offers() {
    rm -f line
    timeout 60 zsh -f -s -- "$generated" "$1" <<'END'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D"
zpty -w shell 'save() { print -r -- $BUFFER >line; exit }; zle -N save; bindkey "^B" save'
zpty -w shell 'PS1=ready$((1 + 1))'
zpty -r shell shown '*ready2*'
zpty -w -n shell "$2"$'\t\C-b'
zpty -r shell >/dev/null
END
    [[ $(<line) == "$2 " ]] || fail "zsh completes '$1' to '$(<line)'"
}
zsh_offers 'tracetab qu' 'tracetab query'
zsh_offers 'tracetab csv -e sched_swit' 'tracetab csv -e sched_switch'
zsh_offers 'tracetab export --to sq' 'tracetab export --to sqlite'
