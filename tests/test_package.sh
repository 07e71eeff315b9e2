#!/usr/bin/env bash
# Label: packaging
# The Debian package holds every part, depends on what it loads, and works once unpacked.
set -euo pipefail
# shellcheck source=tests/support/packaging.sh
source "$TRACETAB_SOURCE/tests/support/packaging.sh"

quietly cpack --config "$TRACETAB_BUILD/CPackConfig.cmake" -B packages
package=$(echo packages/tracetab_*.deb)
dpkg-deb --extract "$package" root

for part in libtracetab.so.0 libtracetab.a tracetab/parser.h pkgconfig/tracetab.pc \
    tracetabConfig.cmake man1/tracetab.1.gz bash-completion/completions/tracetab \
    zsh/vendor-completions/_tracetab doc/tracetab/docs/inputs.md; do
    [[ $(find root/usr -path "*/$part") ]] || fail "the package lacks $part"
done
for licence in 'Apache License' xxHash dygraphs; do
    grep -qi "$licence" root/usr/share/doc/tracetab/copyright || fail "no licence of $licence"
done

depends=$(dpkg-deb --field "$package" Depends)
for library in $(objdump -p "$(find root -name libtracetab.so.0)" | awk '/NEEDED/ {print $2}'); do
    owner=$(dpkg-query --search "*/$library" | head -n 1 | cut -d: -f1)
    [[ $depends == *"${owner%%-*}"* ]] || fail "Depends lacks $owner: $depends"
done

converts root/usr/bin/tracetab
links_by_pkg_config "$PWD/root"
