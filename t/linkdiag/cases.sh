#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-linkdiag explains each case in t/linkdiag/cases, under each linker'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/linkdiag/lib.sh
. "$SOURCE/t/linkdiag/lib.sh"

expected() {
	sed -n "s/^$1=//p" "$case/expect"
}

meets_expectations() {
	reports "$(expected kind)" "$(expected mention)" -- "${command[@]}" &&
		jq -e --arg symbol "$(expected symbol)" \
			'.findings[0] | .symbol + " " + .explanation | contains($symbol)' report.json &&
		if [[ $(expected command_fix) == yes ]]; then
			jq -e ".verified == (\"$(expected stage)\" == \"link\")" report.json &&
				fixed_command_works &&
				{ [[ $(expected stage) == load ]] || ./app; }
		else
			jq -e '.fixed_command == null' report.json
		fi
}

# For a failure to load, the linker is the one that setup.sh uses.
set_up_with() {
	local compiler
	mkdir .compilers || return
	for compiler in gcc g++; do
		printf '#!/bin/sh\nexec %s -fuse-ld=%s "$@"\n' "$(command -v $compiler)" "$1" \
			>.compilers/$compiler && chmod +x .compilers/$compiler
	done
	PATH=$PWD/.compilers:$PATH bash "$case/setup.sh" >&3 2>&4
}

# A case's `failing` names the linkers with which its command must fail. With the rest it must work.
try_case() {
	local title="${case##*/}, with $1"
	local folder=$SHARNESS_TRASH_DIRECTORY/${case##*/}

	eval "command=($(<"$case/cmd"))"
	if [[ $(expected stage) == link ]]; then
		command+=("-fuse-ld=$1")
	else
		folder+=-$1
	fi
	if mkdir "$folder" 2>/dev/null; then
		(cd "$folder" && set_up_with "$1")
		echo $? >"$folder/.setup-status"
	fi
	cd "$folder" || exit

	if [[ $(<.setup-status) == 77 ]]; then
		test_expect_success TOOLS_OF_THIS_CASE "$title" false
	elif [[ $(<.setup-status) != 0 ]]; then
		test_expect_success "$title: its setup.sh succeeds" false
	elif [[ " $(expected failing) " == *" $1 "* ]]; then
		test_expect_success "$title" '! ("${command[@]}") && meets_expectations'
	else
		test_expect_success "$title: it works, and gets no finding" '
			test -n "$(expected failing)" && "${command[@]}" &&
			cocl-linkdiag -- "${command[@]}" >report && test_must_be_empty report
		'
	fi
}

for case in "$SOURCE"/t/linkdiag/cases/${CASES:-*}/; do
	case=${case%/}
	for linker in "${LINKERS[@]}"; do
		try_case "$linker"
	done
done
cd "$SHARNESS_TRASH_DIRECTORY" || exit
test_done
