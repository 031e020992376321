#!/usr/bin/env bash
# Usage: plain_paths.sh COMPILER WORDS...
# nvcc hands its words, and the real path of its source, to a shell; ptxas cannot read a file's name
# with " in it; and Ninja misreads a dependency with a quote, # or a tab, and so builds it every
# time. For a checkout with such characters in its path, this shows them only plain paths.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
scratch=$(mktemp -d /tmp/ladder-XXXXXX)
trap 'rm -rf "$scratch"' EXIT

# Line numbers and Ninja's dependencies keep these names, so the links must last.
link_to() {
  local real link=${XDG_CACHE_HOME:-$HOME/.cache}/reduction-ladder
  real=$(readlink -f "$1")
  mkdir -p "$link"
  link+=/ladder-link-$(cksum <<<"$real" | tr ' ' -)
  [ -L "$link" ] || ln -sfnT "$real" "$link" || [ -L "$link" ]
  echo "$link"
}

words=("$1") depfile='' before=''
for word in "${@:2}"; do
  if [ "$before" = -MF ]; then depfile=$word; fi
  before=$word
  if [[ $word == -I?* && -d ${word#-I} ]]; then
    word=-I$(link_to "${word#-I}")
  elif [[ ($word == *.cu || $word == *.cpp) && -f $word ]]; then
    folder=$(link_to "$(dirname "$word")") text=$(<"$word")
    printf '#line 1 "%s"\n%s\n' "$folder/${word##*/}" "${text//"$root"/"$(link_to "$root")"}" >"$scratch/${word##*/}"
    words+=("-I$folder")
    if [[ $word == *.cu ]]; then words+=(-Xcompiler=-fno-working-directory); fi
    word=$scratch/${word##*/}
  elif [[ $word == /* && $word == *[\$\`]*/* ]]; then
    word=$(link_to "${word%/*}")/${word##*/}
  fi
  words+=("$word")
done
"${words[@]}"

if [ -f "$depfile" ]; then # Ninja knows of the source, and must not look for its copy.
  sed -i "s|$scratch/[^ ]*||" "$depfile"
fi
