#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='A patched file sees the dynamic section that the loader uses'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# Crash reporters and collectors go through _DYNAMIC or GOT[0] to DT_DEBUG and to their own tables.
# That holds whether the linker left spare entries in the section or, as lld does, none.
checker=(-D_GNU_SOURCE "$fixtures/own-dynamic.c")

# check_program static|shared FLAG...
check_program() {
	build_program "$1" program "${checker[@]}" "${@:2}" &&
		cocl-patch program -o program.cl &&
		expect_pass ./program.cl &&
		cocl-patch --undo program.cl -o restored &&
		cmp program restored
}

# check_library static|shared FLAG...
check_library() {
	link_calls "$1" built.so -shared -fPIC "${checker[@]}" "${@:2}" &&
		cocl-patch built.so -o libcalls.so &&
		compile "$fixtures/main.c" -L. -lcalls -Wl,-rpath,"\$ORIGIN",--allow-shlib-undefined -o user &&
		expect_pass ./user
}

test_expect_success 'build a stand-in for cudart' build_cudart

for linker in bfd gold lld mold; do
	command -v ld.$linker >/dev/null && test_set_prereq ${linker^^}
	test_expect_success ${linker^^} "$linker: programs and libraries" '
		for cudart in static shared; do
			check_program $cudart -fuse-ld=$linker -fPIE -pie &&
			check_program $cudart -fuse-ld=$linker -fno-PIE -no-pie &&
			check_library $cudart -fuse-ld=$linker || return 1
		done
	'
done

test_expect_success LLD 'the large code model, which reaches it from the GOT' '
	check_program static -fuse-ld=lld -mcmodel=large -fPIE -pie
'

test_expect_success LLD 'where nothing names _DYNAMIC, a full section moves whole, and GOT[0] follows' '
	check_program static -fuse-ld=lld -DONLY_GOT &&
	readelf -d program.cl >tags &&
	grep RELACOUNT tags &&
	grep VERNEEDNUM tags
'

test_expect_success LLD 'a section that can neither grow nor move is refused' '
	echo "extern char _DYNAMIC[]; void *own(void) { return _DYNAMIC; }" >own.c &&
	compile -shared -fPIC -nostdlib -fuse-ld=lld own.c cudart.o -o full.so &&
	expect_refusal "refers to _DYNAMIC" full.so
'

test_done
