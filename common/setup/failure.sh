# shellcheck shell=bash
# How set-up speaks, and what it says when it cannot finish.

AGAIN='run this again: it goes on from here'

say() { echo "ladder: $*" >&2; }

fail() {
  echo "error: $*" >&2
  exit 2
}

report_interrupts() { trap 'say "interrupted. To finish, $AGAIN"; exit 130' INT; }

# fail_if_full FOLDER VARIABLE [LOG]: after a failure to write in FOLDER, which VARIABLE can move.
# A tool that fails takes its unfinished files away, so the disk may have a little room again.
fail_if_full() {
  local folder=$1 free
  until [ -d "$folder" ]; do folder=$(dirname "$folder"); done
  read -r _ _ _ free _ < <(df -Pk "$folder" | sed 1d) || return 0
  [[ $free -lt 65536 || ${3:-} == *'No space left'* || ${3:-} == *'uota exceeded'* ]] || return 0
  fail "the disk that holds $1 is full ($((free / 1024)) MB free). Make room, or set $2 to a folder" \
    "on another. Then $AGAIN"
}

# cannot_write FOLDER VARIABLE
cannot_write() {
  fail_if_full "$1" "$2"
  fail "cannot write to $1; set $2 to a folder that you can"
}

# One at a time: lock DESCRIPTOR WHAT
lock() { flock -n "$1" || { say "waiting for another $2" && flock "$1"; }; }
