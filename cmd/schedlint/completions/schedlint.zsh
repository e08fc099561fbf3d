#compdef schedlint
_schedlint() {
  local -a lines described open
  local line
  lines=("${(@f)$("${words[1]}" __complete "${(@)words[2,CURRENT]}" 2>/dev/null)}")
  for line in "${(@)lines[1,-2]}"; do
    if [[ $line == *= ]]; then
      open+=("$line")
    else
      described+=("${${line//:/\\:}/$'\t'/:}")
    fi
  done
  _describe schedlint described
  compadd -S '' -a open
  if [[ ${lines[-1]} != :4 ]]; then
    compset -P '*='
    _files
  fi
}
if [[ ${funcstack[1]} == _schedlint ]]; then
  _schedlint "$@"
else
  compdef _schedlint schedlint
fi
