#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='programs with kernels pass once patched, however they were built, stripped or not'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

command -v gdb >/dev/null && test_set_prereq GDB

# The second unit differs from the first in all that one object can.
build_units() {
	compile -c "$fixtures/units-main.c" -o main.o &&
		compile_unit unit.cu 1 one.o -Xcompiler -fPIC &&
		compile_unit unit.cu 2 two.o -O3 --default-stream per-thread \
			-Xcompiler -fPIC,-fno-plt,-fcf-protection -Xfatbin -compress-all \
			-gencode arch=compute_75,code=sm_75 -gencode 'arch=compute_80,code=[sm_86,compute_80]'
}

# check_link static|shared ARGUMENT...
check_link() {
	link_units "$1" program main.o "${@:2}" && check_both program
}

# identifies_alike FILE: without symbols, the same functions are found, but for any that the program
# does not use. They lie at the same addresses, and cudart has the same version.
identifies_alike() {
	local tool
	"$COCL_BUILD/t/patch/list-cudart" "$1" | sort >by-symbols &&
		test "$(grep -c ' used$' by-symbols)" -gt 5 || return
	for tool in strip 'strip --discard-all'; do
		$tool "$1" -o bare &&
			"$COCL_BUILD/t/patch/list-cudart" bare | sort >by-code &&
			comm -3 by-symbols by-code | sed '/^__cudaGetProcAddress .* unused$/d' >differences &&
			test_must_be_empty differences || return
	done
}

for toolkit in cuda11 cuda12 nvcc; do
	test_expect_success ${toolkit^^} "$toolkit: build two units with static kernels of one name" '
		with_toolkit $toolkit build_units
	'
	test_expect_success ${toolkit^^} "$toolkit: shared cudart" '
		with_toolkit $toolkit check_link shared one.o two.o
	'
	for linker in bfd gold lld mold; do
		command -v ld.$linker >/dev/null && test_set_prereq ${linker^^}
		for kind in -pie -no-pie; do
			test_expect_success ${toolkit^^},${linker^^} "$toolkit: static cudart, $linker, $kind" '
				with_toolkit $toolkit check_link static one.o two.o -Xcompiler -fuse-ld=$linker,$kind &&
				identifies_alike program
			'
		done
	done
	test_expect_success ${toolkit^^} "$toolkit: managed and other variables are told apart" '
		with_toolkit $toolkit build_with_nvcc static "$fixtures/managed.cu" managed &&
		identifies_alike managed &&
		check_both managed
	'
done

for flags in '-z now' '-z max-page-size=0x200000' '-z noseparate-code' '-z pack-relative-relocs' \
	--gc-sections; do
	test_expect_success NVCC "static cudart, $flags" '
		check_link static one.o two.o -Xlinker "${flags/ /,}"
	'
done

for flags in '-O1 --compress-mode=none' '-O2 --compress-mode=speed' \
	'-Xcompiler -Os --compress-mode=size'; do
	test_expect_success NVCC "code that is not position-independent, $flags" '
		compile_unit unit.cu 2 fixed.o -Xcompiler -fno-pic $flags &&
		check_link static one.o fixed.o -Xcompiler -no-pie &&
		identifies_alike program
	'
done

test_expect_success NVCC 'no section headers' '
	link_units static headless main.o one.o two.o &&
	drop_section_headers headless &&
	patch_soundly headless headless.cl &&
	expect_pass COCL_JIT=0 ./headless.cl
'

test_expect_success NVCC 'a stripped and patched program can be stripped again' '
	link_units static program main.o one.o two.o -Xlinker --strip-all &&
	cocl-patch program -o program.cl &&
	passes_when_stripped program.cl ./program.cl
'

test_expect_success NVCC,GDB 'gdb traces back from libcocl to main' '
	link_units static program main.o one.o two.o &&
	cocl-patch program -o program.cl &&
	timeout 300 gdb -batch -nx -ex "set breakpoint pending on" -ex "break getcontext" \
		-ex "set exec-wrapper env LD_PRELOAD=$(asan_runtime)" \
		-ex run -ex backtrace ./program.cl >trace 2>&1 &&
	grep "^#.* in check_unit_1 " trace &&
	grep "^#.* in main " trace
'

# address_of FILE FUNCTION: in these programs, it is also the offset in the file.
address_of() {
	echo $((16#$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')))
}

# refuses_without FUNCTION BYTES PATTERN: stripped, with those bytes at that function's entry.
refuses_without() {
	link_units static program main.o one.o two.o &&
		strip program -o altered &&
		overwrite altered "$(address_of program "$1")" "$2" &&
		expect_refusal "cannot be identified for certain: $3" altered
}

test_expect_success NVCC 'a hook of another shape is refused' '
	refuses_without __cudaRegisterVar "\xc3" "__cudaRegisterVar is not where it should be"
'

test_expect_success NVCC 'a call to a function that is not identified is refused' '
	refuses_without cudaFree "\x06" "the code at 0x[0-9a-f]* uses a nameless function"
'

test_expect_success NVCC 'a stripped static cudart with no unwind table is refused' '
	link_units static program main.o one.o two.o -Xlinker --strip-all,--no-eh-frame-hdr &&
	expect_refusal "its functions cannot be found" program
'

for level in -O0 -O3; do
	test_expect_success CLANG "clang $level" '
		compile -c "$fixtures/units-main.c" -o main.o &&
		build_with_clang "$fixtures/unit.cu" clang-two.o -c -DUNIT=2 &&
		build_with_clang "$fixtures/unit.cu" clang-one.o -c -DUNIT=1 -Xarch_host $level &&
		link_with_cocl program main.o clang-one.o clang-two.o &&
		check_both program
	'
done

test_expect_success CLANG,NVCC 'clang, with a static cudart' '
	build_with_clang "$fixtures/unit.cu" clang-new.o -c -DUNIT=2 -Xclang -target-sdk-version=11.0 &&
	check_link static one.o clang-new.o &&
	identifies_alike program
'

test_done
