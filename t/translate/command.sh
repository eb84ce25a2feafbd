#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-translate: what it writes, and what it says of bad input'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# kernel NAME STATEMENT...: print a kernel that stores %r1, each statement on a line of its own.
kernel() {
	printf '.entry %s(.param .u64 out)\n{\n' "$1"
	printf '.reg .pred %%p<4>; .reg .b32 %%r<4>; .reg .b64 %%rd<4>;\n'
	printf '%s\n' "${@:2}"
	printf 'ld.param.u64 %%rd1, [out];\nst.global.u32 [%%rd1], %%r1;\nret;\n}\n'
}

header() {
	printf '.version 7.0\n.target sm_70\n.address_size 64\n'
}

# refused PATTERN STATEMENT...: a kernel whose statements start on line 7 is refused so.
refused() {
	{ header && kernel only "${@:2}"; } >bad.ptx &&
		test_expect_code 2 cocl-translate bad.ptx -o bad.cl 2>err &&
		grep -- "$1" err &&
		test ! -e bad.cl
}

{ header && kernel good 'mov.u32 %r1, %tid.x;'; } >good.ptx

test_expect_success CLANG 'each variant is OpenCL C 1.2 for any processor' '
	for variant in block-rows block-any; do
		cocl-translate --variant=$variant good.ptx -o good.cl &&
		for processor in x86-64 haswell skylake-avx512; do
			clang -x cl -cl-std=CL1.2 -march=$processor -w -fsyntax-only good.cl || return
		done &&
		clang -x cl -cl-std=CL1.2 --target=spir64 -w -fsyntax-only good.cl || return
	done
'

test_expect_success 'CRLF, a byte-order mark, comments and padding change nothing' '
	cocl-translate good.ptx >plain.cl &&
	{ printf "\357\273\277/* a { title */\n\n" && sed "s/\$/\r/" good.ptx && printf "\0\0"; } >saved.ptx &&
	cocl-translate saved.ptx >saved.cl &&
	test_cmp plain.cl saved.cl
'

test_expect_success 'an unsupported instruction spoils only its kernel' '
	{ header && kernel odd "frobnicate.u32 %r1;" && kernel even "mov.u32 %r1, 2;"; } >mixed.ptx &&
	test_expect_code 1 cocl-translate mixed.ptx -o mixed.cl 2>err &&
	grep "mixed.ptx:7: kernel odd: the instruction frobnicate.u32 is not supported" err &&
	grep cuda_even mixed.cl &&
	! grep cuda_odd mixed.cl
'

test_expect_success 'a modifier is never ignored' '
	refused ":7: .*add.shiny.s32 is not supported" "add.shiny.s32 %r1, 1, 2;" &&
	refused ":7: .*ld.global.shiny.u32 is not supported" "ld.global.shiny.u32 %r1, [%rd2];"
'

test_expect_success 'malformed statements get their line and cause' '
	refused ":8: .*%r9 is not a declared register" "mov.u32 %r1, 1;" "mov.u32 %r9, 1;" &&
	refused ":7: .*too few operands" "add.s32 %r1, 1;" &&
	refused ":7: .*%r2 has the wrong type" "add.s64 %rd2, %r2, 1;" &&
	refused ":7: .*not a label" "bra nowhere;" &&
	refused ":8: .*expected .;., found .ld" "mov.u32 %r1, 1" &&
	refused ":7: .*not a valid number" "mov.u32 %r1, 12ab;"
'

test_expect_success 'nesting past the limit is refused' '
	refused "nested more than 200 deep" "mov.u32 %r1, $(printf "%0500d" 0 | tr 0 "(")1;"
'

test_expect_success 'every cut of a file is translated or refused, never a crash' '
	for size in $(seq 0 7 "$(wc -c <good.ptx)"); do
		head -c "$size" good.ptx >cut.ptx &&
		test_might_fail cocl-translate cut.ptx >cut.cl 2>err &&
		{ test -s cut.cl || grep -q "^cocl-translate: cut.ptx" err; } || return
	done
'

test_expect_success 'the input is never replaced' '
	cp good.ptx kept.ptx &&
	test_expect_code 2 cocl-translate kept.ptx -o ./kept.ptx &&
	test_cmp good.ptx kept.ptx
'

test_expect_success 'the IR shows which values are uniform, linear and varying' '
	{
		header &&
		kernel shapes "mov.u32 %r2, %tid.x;" "shr.u32 %r3, %r2, 5;" "shl.b32 %r1, %r2, 2;" \
			"mul.lo.s32 %r1, %r1, %r3;"
	} >shapes.ptx &&
	cocl-translate --variant=block-rows --emit=ir shapes.ptx >ir &&
	grep "line 8, uniform" ir &&
	grep "line 9, linear 4" ir &&
	grep "line 10, varying" ir
'

test_done
