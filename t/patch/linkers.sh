#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-patch takes what each linker makes, and leaves a good ELF file'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# check_program static|shared FLAG...
check_program() {
	build_program "$1" program -DCALL_UNSUPPORTED "${@:2}" &&
		patch_soundly program program.cl &&
		passes_when_stripped program.cl ./program.cl
}

# check_library static|shared FLAG...
check_library() {
	link_calls "$1" libcalls.so -DCALL_UNSUPPORTED -shared -fPIC "${@:2}" &&
		mkdir -p patched &&
		patch_soundly libcalls.so patched/libcalls.so &&
		compile "$fixtures/main.c" -L. -lcalls -Wl,-rpath-link,nvidia,-rpath,"$PWD/patched" -o user &&
		passes_when_stripped patched/libcalls.so ./user
}

test_expect_success 'build a stand-in for cudart' build_cudart

for linker in bfd gold lld mold; do
	command -v ld.$linker >/dev/null && test_set_prereq ${linker^^}
	for cudart in static shared; do
		test_expect_success ${linker^^} "$linker, $cudart cudart: PIE" '
			check_program $cudart -fuse-ld=$linker -fPIE -pie
		'
		test_expect_success ${linker^^} "$linker, $cudart cudart: not PIE" '
			check_program $cudart -fuse-ld=$linker -fno-PIE -no-pie
		'
		test_expect_success ${linker^^} "$linker, $cudart cudart: library" '
			check_library $cudart -fuse-ld=$linker
		'
	done
done

for cudart in static shared; do
	for flags in '-Wl,-z,now -fno-plt' '-fcf-protection -Wl,-z,ibtplt' -Wl,--hash-style=sysv \
		-Wl,--hash-style=both -Wl,-z,max-page-size=0x200000 -Wl,-z,noseparate-code -rdynamic; do
		test_expect_success "$cudart cudart: $flags" 'check_program $cudart $flags'
	done
done

test_expect_success 'a library with no symbol versions' '
	check_library static -nostdlib -Wl,--build-id=none
'

test_expect_success 'a library that defines versions of its own' '
	echo "CALLS_1 { global: check_calls; local: *; };" >calls.map &&
	check_library shared -Wl,--version-script,calls.map
'

test_expect_success 'RELR, TLS, an IFUNC and the properties of CET all survive' '
	flags=(-fcf-protection "-Wl,-z,pack-relative-relocs,-z,ibt,-z,shstk" "$fixtures/loader-work.c") &&
	for cudart in static shared; do
		check_program $cudart "${flags[@]}" &&
			readelf --dynamic --notes program.cl >facts &&
			grep "(RELR)" facts &&
			grep "IBT, SHSTK" facts || return
	done
'

for cudart in static shared; do
	test_expect_success NVCC "nvcc, $cudart cudart: C++ with kernels" '
		build_with_nvcc $cudart basic/saxpy saxpy &&
		patch_soundly saxpy saxpy.cl &&
		passes_when_stripped saxpy.cl ./saxpy.cl
	'
done

test_done
