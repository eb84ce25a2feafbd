#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description="Kernels that run in the processor's flushing mode give what an NVIDIA GPU gave"

# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

PATH=$COCL_BUILD/t/instructions:$PATH
flushing=$(grep -F '	add.ftz.f32 >' "$SOURCE/t/instructions/float.expected")

# translate VARIANT...: one kernel of these, as kernel.cl.
translate() {
	printf '%s\n' "$@" | on-cocl --ptx >kernel.ptx &&
		cocl-translate kernel.ptx -o kernel.cl
}

enters_mode() {
	grep -q 'earlier_mode = enter_flushing_mode' kernel.cl
}

uses_mode() {
	translate "$@" && enters_mode
}

avoids_mode() {
	translate "$@" && ! enters_mode
}

# Print the recorded results of all that may share a kernel with the mode. Every kernel gets a
# variant that asks for it.
select_variants() {
	local line count=0
	while read -r line; do
		translate "${flushing#*	}" "${line#*	}" || return
		enters_mode || continue
		((count++ % 3)) || echo "$flushing"
		echo "$line"
	done
}

# matches [OPTION...]
matches() {
	cut -f2 expected | on-cocl "$@" >actual && test_cmp expected actual
}

test_expect_success 'the mode is for kernels in which nothing needs its subnormals' '
	uses_mode "fma.rn.ftz.f32 >, <, <, <" "ex2.approx.ftz.f32 >, <" "cvt.rn.f16.f32 >, <" &&
	uses_mode "fma.rn.ftz.f32 >, <, <, <" "cvt.f32.f16 >, <" "mul.f16 >, <, <" &&
	avoids_mode "fma.rn.ftz.f32 >, <, <, <" "add.f32 >, <, <" &&
	avoids_mode "fma.rn.ftz.f32 >, <, <, <" "add.f64 >, <, <" &&
	avoids_mode "fma.rn.ftz.f32 >, <, <, <" "add.rz.ftz.f32 >, <, <" &&
	avoids_mode "add.s32 >, <, <"
'

test_expect_success 'each instruction that may run in it is unchanged' '
	grep -hE "f(16|32|64)" "$SOURCE"/t/instructions/{float,convert,half,memory}.expected |
		select_variants >expected &&
	grep "mul.rn.ftz.f32 >, a, b" expected &&
	matches &&
	matches --uniform
'

test_expect_success 'those with .ftz are also unchanged where the steps are computed' '
	grep ftz expected >chosen && mv chosen expected &&
	(
		export POCL_EXTRA_BUILD_FLAGS=-DCOCL_PORTABLE &&
		matches
	)
'

test_expect_success AVX2 'and on a processor with no AVX-512' '
	(
		export POCL_KERNELLIB_NAME=avx2 POCL_LLVM_CPU_NAME=haswell &&
		matches
	)
'

test_expect_success 'the compiler folds no flush away' '
	variants=(
		"mul.ftz.f32 >, <, (0f3F800000|0fBF800000)"
		"(add|sub).ftz.f32 >, <, (0f80000000|0f00000000)"
		"div.rn.ftz.f32 >, <, 0f3F800000"
		"fma.rn.ftz.f32 >, <, 0f3F800000, 0f80000000"
		"mul.ftz.f32 >, 0f00800000, 0f3F000000"
		"setp.gt.ftz.f32 >pred, 0f00000001, 0f00000000"
		".reg .f32 x, t; mov.f32 x, <; add.ftz.f32 t, x, <; selp.f32 >, t, x, <pred"
		".reg .f32 x; .reg .pred p; mov.f32 x, <; setp.gt.ftz.f32 p, x, 0f00000000; selp.f32 >, x, 0f80000001, p"
	) &&
	uses_mode "${variants[@]}" &&
	printf "%s\n" "${variants[@]}" | COCL_FORM=thread on-cocl >expected &&
	matches &&
	matches --uniform
'

# LLVM 19 makes this mistake and LLVM 14 does not, so the source is checked too.
test_expect_success 'a test of the bits of a subnormal does not take it for zero' '
	start=".reg .f32 x, t; .reg .b32 i; mov.f32 x, <; mul.ftz.f32 >, x, x" &&
	for rest in \
		"copysign.f32 t, 0f3F800000, x; mov.b32 i, t; and.b32 i, i, 0x7fffffff; setp.eq.u32 >pred, i, 0" \
		"selp.f32 t, x, <, <pred; mov.b32 i, t; shl.b32 i, i, 1; setp.eq.u32 >pred, i, 0" \
		".reg .f64 d; .reg .b64 l; selp.f64 d, <, <, <pred; mov.b64 l, d; shl.b64 l, l, 1; setp.eq.u64 >pred, l, 0"
	do
		uses_mode "$start; $rest" &&
		grep -E "= as_u(int|long)(16)?\(bits_of_" kernel.cl &&
		echo "$start; $rest" | COCL_FORM=thread on-cocl >expected &&
		matches &&
		matches --uniform || return 1
	done
'

test_expect_success 'a later kernel has its subnormals back' '
	for _ in $(seq 200); do echo "$flushing"; done >expected &&
	grep -F "	add.f32 >" "$SOURCE/t/instructions/float.expected" >>expected &&
	matches
'

test_done
