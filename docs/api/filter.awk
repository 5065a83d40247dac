#!/usr/bin/awk -f
# Prepares a public header for Doxygen, so that the header itself needs almost no markup:
#
# - The opening comment becomes the file's description.
# - An indented example in a comment becomes a code block.
# - `namespace detail` and the declaration macros, such as ORRERY_COMPONENT, are left out.
# - A class that inherits the constructors of a class in `detail` gets all of its public members.
#
# What is left out becomes empty lines, so that Doxygen's warnings name the header's own lines.

# Each line is printed one step late, because only the next line shows that an example has ended.
function emit(line) {
  if (started) print held
  started = 1
  held = line
}

function emit_with_examples(line) {
  if (line ~ /^ *\/\/\/   / && held ~ /^ *\/\/\/$/ && !in_example) {
    held = held " @code"
    in_example = 1
  } else if (in_example && line !~ /^ *\/\/\/(   |$)/) {
    held = held " @endcode"
    in_example = 0
  }
  emit(line)
}

FNR == 1 && /^\/[\/*]/ {
  in_opening = 1
  owed_line = 1
  emit("/// @file")
}
in_opening && /^(\/\/|\/\*| \*)/ {
  sub(/^(\/\/|\/\*| \*\/?)/, "///")
  emit_with_examples($0)
  next
}
{ in_opening = 0 }
owed_line && /^$/ {
  owed_line = 0
  next
}

/^namespace ([a-z:]*::)?detail \{$/ { in_detail = 1 }
in_detail {
  if (/^class /) base = $2
  if (/^ (private|protected):|^};/) in_public = 0
  if (in_public) members[base] = members[base] $0 "\n"
  if (/^ public:/) in_public = 1
  if (/^}( +\/\/ namespace.*)?$/ && (NF > 1 || previous ~ /^(class|struct) .*;$/)) in_detail = 0
  previous = $0
  emit("")
  next
}

/^ORRERY_(COMPONENT|STRUCT|ENUM)\(/ { in_macro = 1 }
in_macro {
  in_macro = !/;$/
  emit("")
  next
}

/^(class|struct) / { derived = $2 }
/^  using .*::[A-Za-z]+;$/ {
  inherited = $NF
  gsub(/.*::|;/, "", inherited)
  if (inherited in members) {
    $0 = members[inherited]
    gsub(inherited, derived)
  }
}

{ emit_with_examples($0) }
END { print held }
