# Bash completion for gpukit-bench. The program lists the candidates, and fails for a file name.
# shellcheck shell=bash

_gpukit_bench() {
  local candidates
  COMPREPLY=()
  if candidates=$("${COMP_WORDS[0]/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null); then
    [[ -z $candidates ]] || mapfile -t COMPREPLY <<<"$candidates"
  else
    compopt -o default 2>/dev/null
  fi
  return 0
}

complete -F _gpukit_bench gpukit-bench
