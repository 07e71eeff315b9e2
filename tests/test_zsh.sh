#!/usr/bin/env bash
# Label: zsh
# The zsh completion offers the right words.
set -euo pipefail
# shellcheck source=tests/support/packaging.sh
source "$TRACETAB_SOURCE/tests/support/packaging.sh"
generated=$TRACETAB_BUILD/install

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
