# shellcheck shell=bash
# Configures the build tree, and builds in it. Sourced after tools.sh, with $root and $build set.
: "${root:?}" "${build:?}" "${tools:?}"

# One build at a time. The command takes the same lock.
lock_build() {
  mkdir -p "$build" || cannot_write "$build" LADDER_BUILD_DIR
  exec 9<"$build"
  lock 9 "build in $build"
}

# build_failed MESSAGE [LOG]
build_failed() {
  fail_if_full "$build" LADDER_BUILD_DIR "${2:-}"
  fail_if_full "${TMPDIR:-/tmp}" TMPDIR
  fail "$1"
}

meson_setup() {
  local log
  log=$(meson setup "$@" "$build" "$root" 2>&1) || build_failed "$log" "$log"
}

configure() {
  local again=()
  # A build tree holds absolute paths: those of the checkout and of the tools.
  if [ -d "$build/meson-private" ]; then
    [ -z "${installed:-}" ] && [ -f "$build/build.ninja" ] &&
      grep -qsF "\"source\": \"$root\"" "$build/meson-info/meson-info.json" && return
    # Wiping keeps the options that were given, if Meson came as far as to write them down.
    if [ -s "$build/meson-private/cmd_line.txt" ]; then again=(--wipe); else rm -rf "$build/meson-private"; fi
  fi
  say "configuring the build in $build"
  local compilers='' wrapper="'''$root/common/setup/plain_paths.sh'''"
  if [[ $root$build == *[\$\`\"\'\&\?\;\*^\<\>\|]* ]]; then
    compilers="cuda = [$wrapper, 'nvcc']"$'\n'"cpp = [$wrapper, '${CXX:-g++}']"
  fi
  meson_setup "${again[@]}" --native-file <(printf '[binaries]\n%s\n' "$compilers") "-Dtools_dir=$tools"
}

make_ready() {
  use_local_tools
  if [ "$(cat "$build/ladder.ready" 2>/dev/null)" != "$root" ] || ! tools_are_whole; then
    install_missing nvcc compiler libraries meson ninja diff
    configure
    echo "$root" >"$build/ladder.ready" || build_failed "cannot write to $build"
  fi
  if [[ $build != *:* ]]; then PATH=$build/pinned:$PATH; fi
}

# With the Ninja that configured the tree: see common/course/meson.build.
ninja_here() {
  local program=$build/pinned/ninja
  [ -x "$program" ] || program=ninja
  "$program" -C "$build" "$@"
}

# build_targets WHAT TARGET...
build_targets() {
  [[ $(ninja_here -n "${@:2}" 2>&1) == *"no work to do"* ]] && return
  say "building $1"
  ninja_here "${@:2}" >&2 || build_failed "the build failed; the message is above"
}
