# shellcheck shell=bash
# What .ci/run and .ci/full share: strict settings, and stages that are timed.
export ORRERY_WERROR=ON ORRERY_WEB=ON ORRERY_SERVER=ON ORRERY_BOTS=ON ORRERY_VIEWER=ON
times=()

# stage NAME COMMAND...
stage() {
  local began=$SECONDS
  printf '\n== %s\n' "$1"
  "${@:2}"
  times+=("$((SECONDS - began))" "$1")
  printf '== %s took %d s\n' "$1" $((SECONDS - began))
}

print_times() {
  printf '\n== done\n'
  printf '%5d s  %s\n' "${times[@]}" "$SECONDS" "in all"
}
