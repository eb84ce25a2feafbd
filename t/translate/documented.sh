#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='docs/ptx.md lists the instructions that the translator takes, and those that it ignores'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# listed HEADING COLUMN: the words in code type in that column of the table under the heading.
listed() {
	sed -n "/^#* $1\$/,/^#/p" "$SOURCE/docs/ptx.md" | grep '^|' | cut -d'|' -f"$(($2 + 1))" |
		grep -o '`[a-z][^`]*`' | tr -d '`' | sort -u
}

# lowered_by PATTERN: the instructions whose function in lower/statement.c fits.
lowered_by() {
	sed -nE "s/^\t\{ \"(\w+)\", lower_($1),.*/\1/p" "$SOURCE/translate/lower/statement.c" | sort
}

# translate STATEMENT
translate() {
	printf '.version 8.3\n.target sm_90\n.address_size 64\n.entry k() {\n.reg .b64 a;\n%s;\n}\n' \
		"$1" >kernel.ptx &&
		cocl-translate --emit=ir kernel.ptx
}

test_expect_success 'the ignored ones are those of the tables' '
	lowered_by "hint|cache_policy" >ignored &&
	listed "Accepted and ignored" 1 | grep -vF . | test_cmp ignored -
'

test_expect_success 'the translated ones are all the rest' '
	{
		lowered_by "\w+" &&
		sed -n "s/^OPERATION(\([a-z].*\))/\1/p" "$COCL_BUILD/translate/operations.inc"
	} | sort -u | comm -23 - ignored >translated &&
	listed Translated 2 | test_cmp translated -
'

test_expect_success 'an ignored one leaves nothing behind, whatever its modifiers' '
	translate "mov.b64 a, 0" >nothing &&
	for name in $(listed "Accepted and ignored" 1); do
		translate "$name.anything.b64 a" >actual && test_cmp nothing actual || return
	done
'

test_expect_success 'those that are said to be refused are, by name' '
	listed Instructions 3 | grep -vE "\.|^cuda|^s32$" | grep -vxFf translated >refused &&
	test -s refused &&
	for name in $(cat refused); do
		test_expect_code 2 translate "$name.b64 a, a" 2>err &&
		grep "kernel.ptx:6: .*$name.b64 is not supported" err || return
	done
'

test_done
