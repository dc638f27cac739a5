#!/usr/bin/env bash
# Completion for the sdfkiln tools. It reads subcommands, options and their choices from --help.

_sdfkiln() {
    local tool=$1 word=$2 previous=$3 help commands typed words=
    help=$("$tool" --help 2>/dev/null)
    commands=$(sed -n '/^Subcommands:/I,/^$/s/^  \([a-z]\+\) .*/\1/p' <<<"$help")
    for typed in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -n $commands ]] && grep -qxF -- "$typed" <<<"$commands"; then
            help+=$'\n'$("$tool" "$typed" --help 2>/dev/null)
            commands=
        fi
    done

    if [[ $word == -* ]]; then
        words=$(sed -n 's/^ \+\(-., *\)\?\(--[a-z0-9-]\+\).*/\2/p' <<<"$help")
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        words=$(sed -n "s/^ \+$previous [^{ ]* \?{\([^}]*\)}.*/\1/p" <<<"$help" | tr , ' ')
    else
        words=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# Where nothing matches, the shell offers file names.
complete -o default -F _sdfkiln sdf-bake sdf-inspect sdf-query sdf-raymarch
