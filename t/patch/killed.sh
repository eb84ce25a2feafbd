#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='After cocl-patch is killed, the same command works'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# Wherever SIGKILL comes, running the command again gives just what one run gives: no hidden file
# is left, and nothing of the user's is lost.

interrupted() {
	LD_PRELOAD=./interrupt.so cocl-patch "$@"
}

snapshot() {
	find place -printf '%p %y %m %n %l\n' -type f -exec cksum {} + | sort
}

# reset_place SETUP
reset_place() {
	chmod -R u+w place 2>/dev/null
	rm -rf place && mkdir place && eval "$1"
}

# survives_each_kill SETUP ARGUMENT...: the output is in the folder "place", which SETUP fills.
survives_each_kill() {
	local step=0
	reset_place "$1" && cocl-patch "${@:2}" && snapshot >expected || return
	while reset_place "$1" && step=$((step + 1)); do
		KILL_AT=$step interrupted "${@:2}" >/dev/null 2>&1
		case $? in 0) break ;; 137) ;; *) return 1 ;; esac
		interrupted "${@:2}" >/dev/null && snapshot | test_cmp expected - || return
	done
	test $step -gt 2
}

# kill_when CONDITION SETUP ARGUMENT...: leave what the earliest kill that meets CONDITION leaves.
kill_when() {
	local step
	for ((step = 1; ; step++)); do
		reset_place "$2" && KILL_AT=$step test_expect_code 137 interrupted "${@:3}" || return
		eval "$1" && return
	done
}

test_expect_success 'build the inputs' '
	compile -D_GNU_SOURCE -shared -fPIC "$fixtures/interrupt.c" -o interrupt.so &&
	build_cudart &&
	mkdir -p in/sealed &&
	build_program static in/app &&
	ln in/app in/hard &&
	ln -s "$PWD/in/app" in/soft &&
	echo notes >in/sealed/notes &&
	chmod 555 in/sealed &&
	chmod 750 in &&
	cocl-patch in -o patched
'

test_expect_success 'a file, in place of another' '
	survives_each_kill "echo old >place/out" in/app -o place/out &&
	survives_each_kill : --undo patched/app -o place/out
'

test_expect_success 'a file, where each must have a name' '
	NO_TMPFILE=1 survives_each_kill "echo old >place/out" in/app -o place/out
'

test_expect_success 'until then, the old file is whole' '
	kill_when "ls place/.cocl-*" "echo precious >place/out" in/app -o place/out &&
	test "$(cat place/out)" = precious
'

test_expect_success 'a new folder' '
	survives_each_kill : in -o place/out
'

test_expect_success 'an empty folder' '
	survives_each_kill "mkdir place/out" --undo patched -o place/out
'

test_expect_success 'a bundle, beside other files' '
	survives_each_kill "mkdir place/out && echo data >place/out/data" --bundle in/app -o place/out
'

test_expect_success 'a file that was added or changed since the kill is kept, and the folder refused' '
	for name in app mine; do
		kill_when "test -e place/out/app" "mkdir place/out" in -o place/out &&
		echo precious >>place/out/$name &&
		cp place/out/$name kept &&
		test_expect_code 2 cocl-patch in -o place/out 2>err &&
		grep "is not empty" err &&
		cmp kept place/out/$name &&
		test -z "$(find place -name ".cocl-*")" || return 1
	done
'

test_expect_success 'commands that are not killed can write to one place at once' '
	reset_place : &&
	writers=() &&
	for number in 1 2 3 4; do
		cp in/app app$number &&
		{ cocl-patch --bundle app$number -o place/out & } &&
		writers+=($!) &&
		{ NO_TMPFILE=1 interrupted in/app -o place/file & } &&
		writers+=($!) || return 1
	done &&
	for writer in "${writers[@]}"; do wait $writer || return 1; done &&
	test "$(ls place/out/app? | wc -l)" = 4 &&
	cmp patched/app place/file &&
	test -z "$(find place -name ".cocl-*")"
'

chmod -R u+w .
test_done
