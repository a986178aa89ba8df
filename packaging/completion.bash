# shellcheck shell=bash
# The words come from the programs themselves, so that they cannot go out of date.
_cellreel() {
  local program=$1 word=$2 before=$3 words='' subcommand=()
  [[ $program == *-cli ]] && ((COMP_CWORD > 1)) && subcommand=("${COMP_WORDS[1]}")
  if [[ $before == --recipe ]]; then
    words=$("${program%-cli}-cli" stages | sed -n '/^Built-in recipes/,$s/^\([a-z0-9-]*\): .*/\1/p')
    compopt -o filenames
    mapfile -t COMPREPLY < <(compgen -f -W "$words" -- "$word")
    return
  elif [[ $before == --backend ]]; then
    words='auto cpu gpu'
  elif [[ $word == -* ]]; then
    words=$("$program" "${subcommand[@]}" --help | grep -oE -- '--[a-z][a-z-]+')
  elif [[ $program == *-cli ]] && ((COMP_CWORD == 1)); then
    words=$("$program" --help | sed -n '/^Subcommands/,$s/^  \([a-z]\+\) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _cellreel cellreel cellreel-cli cellreel-report
