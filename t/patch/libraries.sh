#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-patch takes shared libraries, plug-ins, objects and archives'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

command -v python3 >/dev/null && test_set_prereq PYTHON

test_expect_success 'build the programs that use the units' '
	compile -c "$fixtures/units-main.c" -o main.o &&
	compile "$fixtures/units-load.c" -o load &&
	mkdir patched
'

# patch_library static|shared NUMBER [ARGUMENT...]: make patched/libunitNUMBER.so.
patch_library() {
	local name=libunit$2.so
	compile_unit unit.cu "$2" "unit$2.o" -Xcompiler -fPIC &&
		link_units "$1" "$name" -shared "unit$2.o" "${@:3}" &&
		patch_soundly "$name" "patched/$name"
}

check_libraries() {
	compile main.o -Lpatched -lunit1 -lunit2 -Wl,-rpath,"$PWD/patched",--allow-shlib-undefined -o user &&
		expect_pass COCL_JIT=0 ./user &&
		expect_pass COCL_JIT=0 ./load patched/libunit1.so patched/libunit2.so
}

for toolkit in cuda11 cuda12 nvcc; do
	test_expect_success ${toolkit^^},NVCC "$toolkit beside nvcc: libraries, each with its static cudart" '
		with_toolkit $toolkit patch_library static 1 -Xlinker --strip-all &&
		patch_library static 2 &&
		check_libraries
	'
	test_expect_success ${toolkit^^} "$toolkit: an object links against libcocl" '
		with_toolkit $toolkit compile_unit unit.cu 1 unit1.o -Xcompiler -fPIC &&
		with_toolkit $toolkit compile_unit unit.cu 2 unit2.o -Xcompiler -fPIC &&
		patch_soundly unit1.o patched/unit1.o &&
		patch_soundly unit2.o patched/unit2.o &&
		link_with_cocl program main.o patched/unit[12].o &&
		expect_pass COCL_JIT=0 ./program &&
		check_both program
	'
done

test_expect_success NVCC 'libraries with a shared cudart' '
	patch_library shared 1 &&
	patch_library shared 2 -Xlinker --strip-all &&
	check_libraries
'

test_expect_success NVCC,PYTHON 'a Python extension module' '
	compile -c -fPIC "$fixtures/units-python.c" &&
	patch_library static 1 units-python.o -Xlinker --strip-all &&
	mv patched/libunit1.so patched/unit.so &&
	expect_pass COCL_JIT=0 PYTHONPATH=patched python3 -c "import unit; print(unit.failures or \"PASS\")"
'

test_expect_success CLANG 'an archive links against libcocl, and keeps its other members' '
	build_with_clang "$fixtures/unit.cu" first-unit-with-a-long-name.o -c -DUNIT=1 &&
	build_with_clang "$fixtures/unit.cu" second.o -c -DUNIT=2 &&
	printf odd >notes &&
	ar rcs libunits.a notes first-unit-with-a-long-name.o main.o second.o &&
	patch_soundly libunits.a patched/libunits.a &&
	test "$(ar t libunits.a)" = "$(ar t patched/libunits.a)" &&
	ar p patched/libunits.a main.o | cmp - main.o &&
	ar p patched/libunits.a notes | cmp - notes
'

for linker in bfd gold lld mold; do
	command -v ld.$linker >/dev/null && test_set_prereq ${linker^^}
	test_expect_success CLANG,${linker^^} "$linker keeps the kernels of an archive, but not its undo records" '
		link_with_cocl program -fuse-ld=$linker -Wl,--gc-sections patched/libunits.a &&
		expect_pass COCL_JIT=0 ./program &&
		! grep -q COCLUNDO program
	'
done

test_expect_success CLANG 'an archive with a 64-bit index' '
	SYM64_THRESHOLD=0 llvm-ar rcs libwide.a first-unit-with-a-long-name.o second.o &&
	grep -q /SYM64/ libwide.a &&
	patch_soundly libwide.a patched/libwide.a &&
	link_with_cocl program main.o patched/libwide.a
'

test_expect_success CLANG 'a patched archive can be stripped, and is not patched again' '
	expect_refusal "already patched" patched/libunits.a &&
	strip --strip-unneeded patched/libwide.a -o libstripped.a &&
	link_with_cocl program main.o libstripped.a &&
	expect_pass COCL_JIT=0 ./program &&
	expect_refusal "already patched" libstripped.a
'

test_expect_success CLANG 'archives that cannot be patched are refused' '
	ar rcsT libthin.a second.o &&
	expect_refusal "thin archive" libthin.a &&
	ar rcs libplain.a main.o &&
	expect_refusal "neither holds nor calls CUDA" libplain.a &&
	expect_refusal "nothing to undo" --undo libunits.a &&
	for size in 9 70 400 $(($(wc -c <libunits.a) - 1)); do
		head -c $size libunits.a >short.a &&
		expect_refusal "truncated or damaged" short.a || return
	done
'

test_expect_success 'an object of unknown toolkit is warned about' '
	compile -c "$fixtures/calls.c" &&
	cocl-patch calls.o -o patched/calls.o 2>err &&
	grep "cudaGetDeviceProperties differs between CUDA versions" err
'

# In an archive of CUDA 11, cudaGetDeviceProperties must get that toolkit's layout of its structure.
test_expect_success 'LTO bytecode does not bring back the newest form of a function' '
	printf ".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry k()\n{\nret;\n}\n" >old.ptx &&
	cocl-fatbin --create old.ptx -o old.fatbin &&
	printf ".section .nv_fatbin,\"a\"\nold: .incbin \"old.fatbin\"\n" | as --noexecstack -o old.o &&
	gcc -O2 -I "$SOURCE" -flto -ffat-lto-objects -c "$fixtures/calls.c" -o fat.o &&
	ar rcs fat.a old.o fat.o &&
	cocl-patch fat.a -o patched/fat.a &&
	link_with_cocl optimised -flto -xc "$fixtures/main.c" -I "$SOURCE" -xnone patched/fat.a &&
	nm -D optimised | grep cudaGetDeviceProperties_cuda11 &&
	cocl-patch --undo patched/fat.a -o restored.a &&
	cmp fat.a restored.a
'

for compiler in gcc clang; do
	command -v $compiler >/dev/null && test_set_prereq HAS_${compiler^^}
	test_expect_success HAS_${compiler^^} "a member with only $compiler's bytecode is refused for it" '
		$compiler -O2 -I "$SOURCE" -flto -c "$fixtures/calls.c" -o slim.o &&
		ar rcsS slim.a old.o slim.o &&
		test_expect_code 2 cocl-patch slim.a -o refused 2>err &&
		grep "slim.a(slim.o): is only LTO bytecode.* cudaGetDeviceProperties" err &&
		test ! -e refused
	'
done

test_done
