#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='Unpatched, stripped programs pass under cocl-run. --long-tests runs all of t/programs.'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
skip_all_with_asan
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

programs=("$SOURCE"/t/programs/{basic/{saxpy,symbols},host/{graphs,managed_memory}}.cu)
test_have_prereq EXPENSIVE && programs=("$SOURCE"/t/programs/*/*.cu)

for file in "${programs[@]}"; do
	name=$(basename "$file" .cu)
	for cudart in static shared; do
		test_expect_success NVCC "$name, with $cudart cudart" '
			build_with_nvcc $cudart "$file" $name && strip $name &&
			expect_pass cocl-run ./$name
		'
	done
done

test_expect_success CLANG 'a program from clang needs no cudart at all' '
	build_with_clang basic/saxpy from-clang &&
	expect_pass cocl-run ./from-clang
'

test_expect_success NVCC 'a child runs too, even as an argument of the loader, or already patched' '
	build_with_nvcc static basic/saxpy program && cp program before &&
	expect_pass cocl-run sh -c "./program && /lib64/ld-linux-x86-64.so.2 ./program" &&
	cmp before program &&
	cocl-patch program -o program.cl &&
	expect_pass COCL_JIT=0 cocl-run ./program.cl
'

test_expect_success NVCC 'a program that is rebuilt in place is not taken for the old one' '
	build_with_nvcc static basic/symbols other && cat other >program &&
	expect_pass cocl-run ./program
'

test_expect_success NVCC 'a file with SASS alone is refused by name, with what to get instead' '
	nvcc -gencode arch=compute_80,code=sm_80 "$SOURCE/t/programs/basic/saxpy.cu" -o sass &&
	test_expect_code 1 cocl-run ./sass 2>err &&
	grep "sass: .*no PTX.*Get a build that carries PTX.*conda-forge" err
'

for toolkit in nvcc cuda11 cuda12; do
	test_expect_success "${toolkit^^}" "plug-ins with $toolkit's static cudart come and go" '
		for unit in 1 2; do
			with_toolkit $toolkit compile_unit unit.cu $unit unit.o -Xcompiler -fPIC &&
			with_toolkit $toolkit link_units static libunit$unit.so -shared unit.o || return 1
		done &&
		strip libunit2.so &&
		cc "$fixtures/units-load.c" -o load &&
		expect_pass cocl-run ./load ./libunit1.so ./libunit2.so
	'
done

test_done
