# Bash completion for tickscope and tickscope-cli. It asks the program, so it cannot fall behind.
_tickscope()
{
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=() choices
    [[ $1 == *-cli && $COMP_CWORD -gt 1 ]] && command=("${COMP_WORDS[1]}")
    local help
    help=$("$1" "${command[@]}" --help 2>/dev/null)

    if [[ $word == -* ]]; then
        choices=$(sed -nE 's/^  (-.,)?(--[a-z0-9-]+).*/\2/p' <<<"$help")
    elif [[ $1 == *-cli && $COMP_CWORD == 1 ]]; then
        choices=$(sed -n '/^Subcommands/,/^$/s/^  \([a-z]\+\) .*/\1/p' <<<"$help")
    elif [[ $previous == --table ]]; then
        choices=$("$1" tables | cut -d' ' -f1)
    elif [[ $previous =~ ^--[a-z0-9-]+$ ]]; then
        # The help gives an option's choices as one|two|three. Capitals stand for what only the user knows.
        choices=$(sed -nE "s/^  $previous ([^ ]+\|[^ ]+).*/\1/p" <<<"$help" | tr '|' ' ' | tr -d 'A-Z[]@')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _tickscope tickscope tickscope-cli
