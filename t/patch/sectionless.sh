#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='A file with no section headers is read as the loader reads it'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# The loader needs no section headers, so each command must say of a program or library that has
# lost them what it says of the whole one.

# same_answer COMMAND...: in a folder of each kind.
same_answer() {
	local folder
	for folder in whole bare; do
		(cd $folder && "$@" 2>&1 | sed "s|/$folder/|/|g") >$folder.answer
	done
	test -s whole.answer && test_cmp whole.answer bare.answer
}

test_expect_success 'build the inputs' '
	build_cudart &&
	mkdir whole &&
	echo "CALLS_1 { global: check_calls; error_name; zeroed; constant; own; local: *; };" >calls.map &&
	echo "int zeroed; const int constant = 1; __thread int own = 1;" >data.c &&
	link_calls shared whole/libcalls.so -shared -fPIC -DCALL_UNSUPPORTED data.c \
		-Wl,--version-script,calls.map &&
	compile "$fixtures/main.c" -Lwhole -lcalls -Wl,-rpath,"\$ORIGIN",-rpath-link,nvidia -o whole/app &&
	kernel good "" | build_with_kernels whole/kernels &&
	cp -a whole bare &&
	for file in bare/*; do llvm-objcopy --strip-sections $file || return 1; done
'

test_expect_success 'cocl-nm lists its dynamic symbols, with their classes and versions' '
	same_answer cocl-nm -D libcalls.so app &&
	grep "T check_calls@@CALLS_1" bare.answer
'

test_expect_success 'so it does for 32-bit and big-endian files' '
	printf ".data\n.globl item\n.type item, %%object\nitem: .dc.a missing\n" >item.s &&
	for target in i386 powerpc64; do
		llvm-mc -filetype=obj -triple=$target item.s -o item.o &&
		ld.lld -shared --hash-style=gnu item.o -o item.so &&
		llvm-objcopy --strip-sections item.so item-bare.so &&
		cocl-nm -D item.so >expected &&
		grep "U missing" expected &&
		cocl-nm -D item-bare.so | test_cmp expected - || return 1
	done
'

test_expect_success 'cocl-nm --cuda finds its functions and kernels' '
	same_answer cocl-nm --cuda libcalls.so kernels &&
	grep cudaFromTheFuture bare.answer &&
	grep "kernel *good" bare.answer
'

test_expect_success '--check follows its libraries' '
	same_answer cocl-patch --check app &&
	grep cudaFromTheFuture bare.answer
'

test_expect_success 'cocl-linkdiag names what it cannot load' '
	same_answer cocl-linkdiag --load app &&
	grep libcudart.so.11.0 bare.answer
'

test_expect_success 'a bundle holds its libraries, even those of a patched one' '
	cocl-patch --bundle bare/app -o bundle &&
	cocl-patch --bundle bundle/app -o second &&
	expect_pass bundle/app &&
	expect_pass second/app
'

test_expect_success 'a folder is patched and undone' '
	cocl-patch bare -o bare.cl &&
	expect_pass bare.cl/app &&
	cocl-nm -D bare.cl/libcalls.so | grep "U cudaGetDeviceProperties_cuda11@COCL_0" &&
	cocl-patch --undo bare.cl -o undone &&
	diff -r bare undone
'

test_expect_success 'it is enough that the offset, or the count, of the headers is cleared' '
	cp -a whole offset &&
	cp -a whole count &&
	for file in app libcalls.so kernels; do
		overwrite offset/$file 40 "\0\0\0\0\0\0\0\0" &&
		overwrite count/$file 60 "\0\0\0\0" || return 1
	done &&
	for folder in offset count; do
		cocl-patch --bundle $folder/app -o $folder.cl &&
		expect_pass $folder.cl/app &&
		cocl-nm --cuda $folder/kernels | grep "kernel *good" || return 1
	done
'

for linker in bfd gold lld mold; do
	command -v ld.$linker >/dev/null && test_set_prereq ${linker^^}
	test_expect_success ${linker^^} "what $linker made is patched and undone" '
		for flag in -pie -no-pie; do
			build_program shared program -DCALL_UNSUPPORTED -fuse-ld=$linker $flag &&
			llvm-objcopy --strip-sections program &&
			patch_soundly program program.cl &&
			expect_pass ./program.cl || return 1
		done
	'
done

test_expect_success NVCC 'a static cudart is found, and its kernels run' '
	build_with_nvcc static basic/saxpy built &&
	llvm-objcopy --strip-sections built saxpy &&
	patch_soundly saxpy saxpy.cl &&
	expect_pass COCL_JIT=0 ./saxpy.cl
'

test_done
