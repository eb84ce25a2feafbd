#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-patch and libcocl link the PTX of programs built with -rdc=true'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

device_link() {
	nvcc -Wno-deprecated-gpu-targets -dlink -Xcompiler -fPIC -o "$@"
}

# Two device links: one of two objects, and one of a single object, optimised.
build_objects() {
	compile -c "$fixtures/units-main.c" -o main.o &&
		compile_unit linked.cu 1 near.o -Xcompiler -fPIC &&
		compile_unit linked.cu 2 far.o -Xcompiler -fPIC &&
		compile_unit unit.cu 2 other.o -rdc=true -Xcompiler -fPIC &&
		device_link link.o near.o far.o &&
		device_link other-link.o other.o -Xcompiler -O2
}

objects=(near.o far.o link.o other.o other-link.o)

for toolkit in cuda11 cuda12 nvcc; do
	test_expect_success ${toolkit^^} "$toolkit: two device links in one program" '
		with_toolkit $toolkit build_objects &&
		with_toolkit $toolkit link_units static program main.o "${objects[@]}" &&
		check_both program
	'
done

test_expect_success NVCC 'no section headers' '
	drop_section_headers program &&
	patch_soundly program program.cl &&
	expect_pass COCL_JIT=0 ./program.cl
'

for linker in bfd lld; do
	command -v ld.$linker >/dev/null && test_set_prereq ${linker^^}
	test_expect_success NVCC,${linker^^} "a stripped shared library, by $linker" '
		link_units static libunits.so -shared "${objects[@]}" -Xcompiler -fuse-ld=$linker,-s &&
		mkdir -p patched &&
		patch_soundly libunits.so patched/libunits.so &&
		compile main.o -Lpatched -lunits -Wl,-rpath,"$PWD/patched",--allow-shlib-undefined -o user &&
		expect_pass COCL_JIT=0 ./user
	'
done

test_expect_success NVCC 'libcocl links an archive of such objects when it runs' '
	ar rcs libunits.a "${objects[@]}" &&
	patch_soundly libunits.a patched/libunits.a 2>err &&
	grep "rdc=true is translated only at run time" err &&
	link_with_cocl program main.o patched/libunits.a &&
	expect_pass COCL_LOG=launch ./program 2>log &&
	grep "near_and_far.*source=jit" log &&
	check_both program
'

test_expect_success NVCC 'a member with no PTX spoils only the kernels that need it' '
	compile_unit linked.cu 2 far.o -Xcompiler -fPIC -gencode arch=compute_75,code=sm_75 &&
	device_link link.o near.o far.o -arch=sm_75 &&
	link_units static program main.o "${objects[@]}" &&
	cocl-patch program -o program.cl 2>err &&
	grep "near_and_far.*far_letter" err &&
	! grep near_only err &&
	test_expect_code 1 run_patched ./program.cl >out &&
	grep "near right, far wrong" out
'

test_done
