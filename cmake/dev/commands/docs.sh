# ./dev docs

source "${BASH_SOURCE[0]%/*}/../debian.sh"

install_packages doxygen libxml2-utils
export REFERENCE_DIR=$builds/reference
rm -rf "$REFERENCE_DIR"
mkdir -p "$REFERENCE_DIR"
cd "$root"

status=0
doxygen cmake/dev/Doxyfile || status=1

# Doxygen warns of no concept, enumerator or namespace that lacks a comment, nor of the members of
# such a namespace. Its XML shows them.
bare='[not(normalize-space(briefdescription) or normalize-space(detaileddescription))]'
public='/doxygen/compounddef[starts-with(compoundname, "Keyfold") and not(@prot != "public")]'
members="$public/sectiondef/memberdef[@prot = 'public']"
names="($public$bare/compoundname | $members$bare/name | $members/enumvalue$bare/name)/text()"
for page in "$REFERENCE_DIR"/xml/{class,concept,namespace,struct}Keyfold*.xml; do
  count=$(xmllint --xpath "count($names)" "$page")
  ((count > 0)) || continue
  say "not documented, in $(xmllint --xpath 'string(//compoundname)' "$page"):" \
    "$(xmllint --xpath "$names" "$page" | paste -sd ' ')"
  status=1
done

say "the reference starts at $REFERENCE_DIR/html/index.html"
exit $status
