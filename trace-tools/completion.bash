# shellcheck shell=bash
# Completion for instr. Commands, options and choices come from the program's own help and errors.

_instr() {
    local program=$1 current=$2 command=${COMP_WORDS[1]} option=$3 words=
    [ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [ "$current" != = ] || current=
    if [ "$COMP_CWORD" = 1 ]; then
        words=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
    elif [[ $current == -* ]]; then
        words=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
    elif [[ $option =~ ^--(format|sort|table|to|by)$ ]]; then
        words=$("$program" "$command" "$option" '?' 2>&1 | sed -n 's/.*expected one of \([^(]*\).*/\1/p' | tr -d ,)
    elif [ "$command" = ctl ] && [ "$COMP_CWORD" = 3 ]; then
        words=$("$program" ctl 1 '?' 2>&1 | sed -n 's/.*expected one of \([^(]*\).*/\1/p' | tr -d ,)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _instr instr
