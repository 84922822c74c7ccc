# shellcheck shell=bash
# Bash completion for tsdl. Commands, options and checks come from the program itself.

# Sets COMPREPLY to the words of the second argument that start with the first.
_tsdl_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$2" -- "$1")
}

_tsdl() {
	local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]}
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	COMPREPLY=()

	# Bash splits --option=value into three words.
	if [[ $current == = ]]; then
		current=
	elif [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	if ((COMP_CWORD == 1)); then
		_tsdl_offer "$current" \
			"--help --version $("$program" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')"
		return
	fi
	case $command:$previous in
	print:-f | print:--format) _tsdl_offer "$current" "text jsonl csv perfetto chrome" ;;
	stats:-f | stats:--format) _tsdl_offer "$current" "text csv json" ;;
	metadata:-f | metadata:--format | lint:-f | lint:--format)
		if [[ $command == lint || " ${COMP_WORDS[*]} " == *" --compare "* ]]; then
			_tsdl_offer "$current" "text json sarif github"
		else
			_tsdl_offer "$current" "stored tsdl ctf2 layout hash"
		fi
		;;
	*:-f | *:--format) _tsdl_offer "$current" "text json" ;;
	*:--color) _tsdl_offer "$current" "auto always never" ;;
	cut:--to) _tsdl_offer "$current" "ctf1 ctf2" ;;
	*:--time-origin) _tsdl_offer "$current" first ;;
	lint:--explain | lint:--disable)
		_tsdl_offer "$current" "$("$program" lint --list | sed 's/ .*//')"
		;;
	*)
		if [[ $current == -* ]]; then
			_tsdl_offer "$current" "$("$program" "$command" --help 2>/dev/null |
				sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')"
		fi
		;;
	esac
}

complete -o default -F _tsdl tsdl
