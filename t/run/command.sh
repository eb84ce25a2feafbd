#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-run starts a command as env does'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

test_expect_success 'the command gets its arguments and input, and gives its status' '
	test "$(echo in | cocl-run sh -c "cat; echo \"\$1\"" sh --help | xargs -d "\n" printf "%s,")" = in,--help, &&
	test_expect_code 7 cocl-run sh -c "exit 7" &&
	test_expect_code 143 cocl-run sh -c "kill \$\$"
'

test_expect_success 'its own failures have the statuses of env' '
	test_expect_code 125 cocl-run &&
	test_expect_code 125 cocl-run --colour true &&
	test_expect_code 127 cocl-run ./absent 2>err &&
	grep "^cocl-run: ./absent: cannot start: No such file" err &&
	touch plain && test_expect_code 126 cocl-run ./plain
'

test_expect_success 'options set their variables, and a second cocl-run adds nothing' '
	test "$(cocl-run -d cpu --log=api sh -c "echo \$COCL_DEVICE \$COCL_LOG")" = "cpu api" &&
	LD_LIBRARY_PATH=/first cocl-run env | grep "^L[DI]" | sort >once &&
	grep "^LD_LIBRARY_PATH=/first:" once &&
	LD_LIBRARY_PATH=/first cocl-run cocl-run env | grep "^L[DI]" | sort | test_cmp once -
'

test_done
