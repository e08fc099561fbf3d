# bash completion for schedlint
_schedlint() {
  local typed line
  # COMP_WORDS is split at every =, so the line is split here instead.
  read -ra typed <<<"${COMP_LINE:0:COMP_POINT}"
  [[ ${COMP_LINE:COMP_POINT-1:1} == " " ]] && typed+=("")
  local word=${typed[${#typed[@]} - 1]} kept=
  [[ $word == *=* && $COMP_WORDBREAKS == *=* ]] && kept=${word%=*}=
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
    :4) compopt +o default 2>/dev/null ;;
    :*) ;;
    *) line=${line%%$'\t'*} && COMPREPLY+=("${line#"$kept"}") ;;
    esac
  done < <("${typed[0]}" __complete "${typed[@]:1}" 2>/dev/null)
  if [[ ${#COMPREPLY[@]} -eq 1 && ${COMPREPLY[0]} == *= ]]; then
    compopt -o nospace 2>/dev/null
  fi
}
complete -o default -F _schedlint schedlint
