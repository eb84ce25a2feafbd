#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description="cocl-run replaces NVIDIA's libraries, however a program reaches them"
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
skip_all_with_asan

# like_nvidias PATH SYMBOL-VERSION RELEASE [FUNCTION...]: a library that must never run.
like_nvidias() {
	local name
	{
		echo '#include <stdlib.h>'
		echo '__attribute__((constructor)) static void start(void) { abort(); }'
		echo "int cudaRuntimeGetVersion(int *version) { *version = $3; return 0; }"
		for name in "${@:4}"; do
			echo "int $name(void) { return 0; }"
		done
	} >library.c &&
		echo "$2 { global: *; };" >library.map &&
		mkdir -p "$(dirname "$1")" &&
		cc -O2 -shared -fPIC library.c -o "$1" "-Wl,-soname,${1##*/},--version-script,library.map"
}

build_client() {
	cc -rdynamic -pthread "$SOURCE/t/run/client.c" -o "$@"
}

# expect_output TEXT COMMAND...: the lines that it prints under cocl-run, joined by commas.
expect_output() {
	run_patched cocl-run "${@:2}" >out 2>err
	cat out err
	test "$(paste -sd , out)" = "$1"
}

test_expect_success 'a linked cudart is replaced behind an RPATH, and keeps its minor version' '
	like_nvidias lib/libcudart.so.12 libcudart.so.12 12040 cudaFromTheFuture &&
	build_client linked -DLINKED lib/libcudart.so.12 -Wl,--disable-new-dtags,-rpath,\$ORIGIN/lib,-z,now &&
	expect_output "12040 in libcudart.so.12" ./linked - &&
	test_must_be_empty err
'

test_expect_success 'a function that only the installed library has fails by name' '
	expect_output "12040 in libcudart.so.12,cudaFromTheFuture gives 801" ./linked - cudaFromTheFuture &&
	grep -x "cocl: cudaFromTheFuture is not supported" err
'

test_expect_success 'so is one that a thread opens by its path, and the program sees no child' '
	build_client client &&
	expect_output "12040 in libcudart.so.12" ./client "$PWD/lib/libcudart.so.12" &&
	expect_output "12040 in libcudart.so.12" sh -c "cd lib && ../client ./libcudart.so.12 <&- 2>&-"
'

for name in libcudart-45da57e3.so.11.0 libcudart.41118559.so.11.0; do
	test_expect_success "so is a wheel's $name" '
		like_nvidias wheel/$name libcudart.so.11.0 11020 cudaFromTheFuture &&
		build_client hashed -DLINKED wheel/$name -Wl,-rpath,\$ORIGIN/wheel &&
		expect_output "11020 in $name" ./hashed -
	'
done

test_expect_success 'each toolkit gets its own form of a function, with nothing installed' '
	for row in "11.0 11080 cudaGetDeviceProperties_cuda11" "12 12090 cudaGetDeviceProperties_cuda11" \
		"13 [0-9]* cudaGetDeviceProperties"; do
		read -r suffix release form <<<"$row" &&
		run_patched cocl-run --log=api ./client libcudart.so.$suffix cudaGetDeviceProperties >out 2>err &&
		grep "^$release in libcudart.so.$suffix$" out &&
		grep " $form = " err || return 1
	done
'

test_expect_success 'the driver needs no file, and does not call a namesake in the program' '
	run_patched cocl-run ./client libcuda.so.1 cuInit >out &&
	grep -x "cuInit gives 0" out
'

test_expect_success 'a helper links with libcuda.so.1 as it would with the real one, and runs' '
	echo "int cuInit(int), cuCtxSynchronize_v2(void *);
		int main(int count) { return count > 1 ? cuCtxSynchronize_v2(0) : cuInit(0); }" >helper.c &&
	cocl-run cc helper.c -o helper -l:libcuda.so.1 -Wl,-z,now &&
	cocl-run cc helper.c -o /dev/null -lcuda &&
	! readelf --dynamic --version-info helper | grep -i cocl &&
	run_patched cocl-run ./helper
'

test_expect_success 'a dropped library fails by name, but is not made up' '
	like_nvidias lib/libnccl.so.2 NCCL_2 0 ncclAllReduce &&
	run_patched cocl-run ./client lib/libnccl.so.2 ncclAllReduce >out 2>err &&
	grep -x "ncclAllReduce gives 5" out && grep "ncclAllReduce is not supported" err &&
	test_expect_code 1 cocl-run ./client libnccl.so.77
'

test_expect_success 'a library that only has such a name is left alone' '
	echo "int plugin(void) { return 42; }" | cc -shared -fPIC -x c - -o libcuda.so &&
	expect_output "plugin gives 42" ./client ./libcuda.so plugin
'

test_expect_success 'a damaged library is named' '
	head -c 300 lib/libcudart.so.12 >libcudart.so.12 &&
	test_expect_code 1 cocl-run ./client ./libcudart.so.12 2>err &&
	grep "^cocl-run: ./libcudart.so.12: is truncated" err
'

test_expect_success 'a path may start with $ORIGIN, in a program or in a library' '
	expect_output "12040 in libcudart.so.12" ./client "\$ORIGIN/lib/libcudart.so.12" &&
	build_client lib/libclient.so -shared -fPIC &&
	cc lib/libclient.so -o split &&
	expect_output "12040 in libcudart.so.12" ./split "\${ORIGIN}/libcudart.so.12"
'

test_expect_success "dlinfo tells the folder of NVIDIA's file, and a probe costs no file of the program" '
	cc "$SOURCE/t/run/prober.c" -o prober &&
	expect_output "$PWD/lib" ./prober "$PWD/lib/libcudart.so.12" &&
	expect_output "$(pwd -P)/lib" ./prober lib/libcudart.so.12
'

command -v valgrind >/dev/null && test_set_prereq VALGRIND
test_expect_success VALGRIND 'a library is replaced under valgrind too' '
	expect_output "12040 in libcudart.so.12" valgrind --quiet --tool=none ./linked -
'

test_expect_success 'a patched program opens the cudart of any toolkit' '
	echo "const char *cudart = \"libcudart.so.12\";" >names.c &&
	build_client opener names.c &&
	cocl-patch opener -o opener.cl &&
	run_patched ./opener.cl libcudart.so.12 >out && grep "^12090 " out &&
	run_patched ./opener.cl "$PWD/wheel/libcudart-45da57e3.so.11.0" >out && grep "^11080 " out
'

test_done
