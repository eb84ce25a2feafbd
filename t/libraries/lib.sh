# shellcheck shell=bash

# stand_in SONAME VERSION FUNCTION...: a library to link with, which no loader finds.
stand_in() {
	mkdir -p nvidia &&
		printf 'int %s(void) { return -1; }\n' "${@:3}" >stand-in.c &&
		echo "$2 { global: *; };" >stand-in.map &&
		cc -shared -fPIC stand-in.c -o "nvidia/$1" "-Wl,-soname,$1,--version-script,stand-in.map"
}

# stand_in_for SOURCE SONAME PREFIX: the same, with each function of that prefix in the source.
stand_in_for() {
	local names
	mapfile -t names < <(grep -o "\b$3\w*" "$1" | sort -u)
	stand_in "$2" "" "${names[@]}"
}
