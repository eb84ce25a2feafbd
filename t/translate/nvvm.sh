#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-translate reads NVVM IR, old and new, as text and as bitcode'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

readonly OLD=$SOURCE/t/translate/nvvm/old.ll

# computes FILE KERNEL NUMBERS
computes() {
	cocl-translate --emit=ptx "$1" -o kernel.ptx &&
		run_patched "$COCL_BUILD/t/translate/nvvm/run" kernel.ptx "$2" >got &&
		echo "$3" >want &&
		test_cmp want got
}

# refused FILE PATTERN
refused() {
	test_expect_code 2 cocl-translate "$1" -o bad.cl 2>err &&
		grep -- "^cocl-translate: .*$1$2" err &&
		test ! -e bad.cl
}

emit_llvm() {
	clang++ --cuda-device-only --cuda-path=/nonexistent -nocudainc -nocudalib --cuda-gpu-arch=sm_70 \
		-Xclang -target-feature -Xclang +ptx63 -emit-llvm "$SOURCE/t/translate/nvvm/reverse.cu" "$@"
}

test_expect_success 'IR from LLVM 3.8 computes the right values' '
	computes "$OLD" mix "201 302 403 504 605 706 807 108"
'

test_expect_success CLANG 'so does clang'\''s, as text with debug information and as bitcode' '
	emit_llvm -S -O0 -g -o reverse.ll &&
	computes reverse.ll reverse "64 49 36 25 16 9 4 1" &&
	emit_llvm -c -O2 -o reverse.bc &&
	computes reverse.bc reverse "64 49 36 25 16 9 4 1"
'

test_expect_success 'CRLF, a byte-order mark and blank lines change nothing' '
	cocl-translate "$OLD" >plain.cl &&
	grep "kernel.* cuda_mix" plain.cl &&
	{ printf "\357\273\277\n\n" && sed "s/\$/\r/" "$OLD"; } >saved.ll &&
	cocl-translate saved.ll >saved.cl &&
	test_cmp plain.cl saved.cl
'

test_expect_success 'malformed text gets its line and cause' '
	sed "s/%sum = fadd/%sum = fudd/" "$OLD" >typo.ll &&
	refused typo.ll ":$(grep -n fudd typo.ll | cut -d: -f1):[0-9]*: expected instruction" &&
	sed "s/fadd float %scaled/fadd float %sum/" "$OLD" >cycle.ll &&
	refused cycle.ll ": the IR is not valid: "
'

test_expect_success 'what cannot be translated is named' '
	sed s/sqrtf/sinf/ "$OLD" >sine.ll &&
	refused sine.ll ".*kernel mix: .*sinf is not defined" &&
	sed s/nvptx64-nvidia-cuda/x86_64-linux-gnu/ "$OLD" >host.ll &&
	refused host.ll ": .*not x86_64-linux-gnu" &&
	sed "s/@sqrtf/@llvm.pow.f32/; s/\(pow.f32(\)/\1float 3.0, /; /^declare/s/ 3.0//" "$OLD" >fatal.ll &&
	refused fatal.ll ": Cannot select"
'

test_expect_success CLANG 'damaged bitcode is refused, and never crashes the command' '
	for size in 4 40 400 1000; do
		head -c $size reverse.bc >cut.bc &&
		refused cut.bc ": ." || return
	done
'

test_expect_success 'LLVM is loaded only for IR' '
	LD_DEBUG=files cocl-translate kernel.ptx >out.cl 2>loaded &&
	! grep -i libLLVM loaded
'

test_done
