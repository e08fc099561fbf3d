# fish completion for schedlint
function __schedlint_answer
    set -l typed (commandline -opc)
    set -l word (commandline -ct)
    set -l program $typed[1]
    set -e typed[1]
    $program __complete $typed "$word" 2>/dev/null
end
complete -c schedlint -f -a '(__schedlint_answer | string match -v ":*")'
complete -c schedlint -F -n '__schedlint_answer | string match -q ":0"'
