#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='A patched program finds the data that was appended to its file'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# One patched file serves each way of finding it: back from the file's end, at a stored offset, and
# after all that the ELF headers describe, whether at once or on the next page.

# append_data FILE: add the file "data", then its offset and its size.
append_data() {
	local numbers=("$(wc -c <"$1")" "$(wc -c <data)")
	python3 -c 'import struct, sys; sys.stdout.buffer.write(struct.pack("<QQ", *map(int, sys.argv[1:])))' \
		"${numbers[@]}" | cat data - >appended &&
		cat appended >>"$1"
}

# finds PROGRAM WAY EXPECTED
finds() {
	expect_pass FIND_BY="$2" "$1" && cmp "$3" found
}

finds_each_way() {
	finds "$1" end data && finds "$1" offset data && finds "$1" headers appended
}

test_expect_success 'build the inputs' '
	build_cudart &&
	seq 3000 >data &&
	build_program static sections "$fixtures/appended.c" &&
	build_program shared built "$fixtures/appended.c" &&
	llvm-objcopy --strip-sections built segments
'

for kind in sections segments; do
	test_expect_success "after its $kind: each way finds it" '
		cp $kind program &&
		append_data program &&
		patch_soundly program program.cl &&
		finds_each_way ./program.cl &&
		cocl-patch --bundle program.cl -o bundle &&
		finds_each_way bundle/program.cl
	'
	test_expect_success "after its $kind: it keeps its place in a page" '
		cp $kind program &&
		truncate --size=%4096 program &&
		append_data program &&
		cocl-patch program -o program.cl &&
		finds ./program.cl page data
	'
	test_expect_success "after its $kind: where there was none, there is none" '
		cocl-patch $kind -o program.cl &&
		finds ./program.cl headers /dev/null
	'
done

test_expect_success 'the one way that cannot be served is named, and only if there is such data' '
	cat sections data >program &&
	cocl-patch program -o program.cl 2>warnings &&
	grep "program: .*appended data.*from that offset to the end" warnings &&
	cocl-patch sections -o program.cl 2>warnings &&
	! grep appended warnings
'

test_expect_success 'a zip archive stays one' '
	python3 -m zipfile --create data.zip data &&
	cat sections data.zip >zipped &&
	cocl-patch zipped -o zipped.cl &&
	python3 -m zipfile --extract zipped.cl unzipped &&
	cmp data unzipped/data
'

test_expect_success 'data that is itself a patched program is only data' '
	cat sections "$SOURCE/t/patch/frozen/format-1" >carrier &&
	chmod +x carrier &&
	expect_refusal "not patched" --undo carrier &&
	patch_soundly carrier carrier.cl &&
	finds ./carrier.cl headers "$SOURCE/t/patch/frozen/format-1"
'

test_expect_success 'undo loses no data that was changed or appended after patching' '
	cp zipped.cl changed &&
	overwrite changed $(($(wc -c <changed) - 100)) changed &&
	expect_refusal "changed after patching" --undo changed &&
	cat program.cl data >longer &&
	expect_refusal "changed after patching" --undo longer
'

test_done
