#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-patch --check says what will happen when the program runs'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# expect_verdict STATUS VERDICT INPUT: leaves the report in report.json, and as text in report.
expect_verdict() {
	test_expect_code "$1" cocl-patch --check "$3" >report &&
		test_expect_code "$1" cocl-patch --check --json "$3" >report.json &&
		cat report &&
		test "$(jq -r .verdict report.json)" = "$2"
}

# expect_reported FILTER WORDS: jq's FILTER gives those words from the last report.
expect_reported() {
	jq -r "$1" report.json | xargs >actual &&
		echo "$2" | test_cmp - actual
}

test_expect_success 'build the inputs' '
	build_cudart &&
	build_product
'

for cudart in static shared; do
	test_expect_success "$cudart cudart: a supported program will run, and does" '
		build_program $cudart good &&
		expect_verdict 0 runs good &&
		expect_reported "[.files[].functions[].name] | sort[]" \
			"cudaGetDeviceProperties cudaGetErrorName" &&
		grep "^good: will run$" report &&
		cocl-patch good -o good.cl &&
		expect_pass ./good.cl
	'
	test_expect_success "$cudart cudart: a patched file is judged as its original" '
		jq "del(.input, .files[].file, .files[].patched)" report.json >before &&
		expect_verdict 0 runs good.cl &&
		expect_reported ".files[].patched" true &&
		jq "del(.input, .files[].file, .files[].patched)" report.json | test_cmp before -
	'
	test_expect_success "$cudart cudart: the functions called unsupported are those that fail" '
		build_program $cudart future -DCALL_UNSUPPORTED &&
		expect_verdict 1 partly future &&
		cocl-patch future -o future.cl &&
		run_patched ./future.cl 2>err &&
		expect_reported "[.files[].functions[] | select(.supported | not).name] | sort[]" \
			"$(grep -o "cuda[A-Z][A-Za-z]*" err | grep -v ^cudaError | sort -u | xargs)" &&
		grep "function  unsupported  cudaFromTheFuture" report
	'
done

test_expect_success 'a program that needs an unsupported library will not start' '
	compile -shared -xc /dev/null -Wl,-soname,libcudnn_ops.so.1 -o nvidia/libcudnn_ops.so.1 &&
	build_program shared learner -Wl,--no-as-needed nvidia/libcudnn_ops.so.1 &&
	expect_verdict 1 fails learner &&
	expect_reported ".files[].libraries[] | .name, .supported" \
		"libcudnn_ops.so.1 false libcudart.so.11.0 true" &&
	cocl-patch learner -o learner.cl &&
	test_expect_code 127 run_patched ./learner.cl 2>err &&
	grep libcudnn_ops err
'

test_expect_success 'with that library at hand, it runs until it uses it' '
	(export LD_LIBRARY_PATH=nvidia && expect_verdict 1 partly learner && expect_pass ./learner.cl)
'

test_expect_success 'each kernel is named, with the reason against it' '
	{ kernel _Z4goodv "" && kernel _Z3badv "frobnicate;"; } | build_with_kernels mixed &&
	expect_verdict 1 partly mixed &&
	expect_reported ".files[].kernels[] | .demangled, .supported" "good() true bad() false" &&
	grep "kernel _Z3badv: .*frobnicate" report
'

test_expect_success NVCC 'a program with only SASS will not run, and is refused' '
	build_with_nvcc static basic/saxpy sass -gencode arch=compute_80,code=sm_80 &&
	expect_verdict 1 fails sass &&
	expect_reported ".files[].kernels[] | .name, .supported" "_Z5saxpyifPKfPf false" &&
	grep "refused: .*only as SASS" report &&
	expect_refusal "only as SASS" sass
'

test_expect_success NVCC 'a kernel that falls back to the block form is noted, and is no finding' '
	build_with_nvcc static device/barriers barriers &&
	expect_verdict 0 runs barriers &&
	grep "fall back to the slower block form: .*produce_and_consume.*bar.arrive" report
'

test_expect_success 'an archive is checked, patched or not' '
	compile -c -DCALL_UNSUPPORTED "$fixtures/calls.c" "$fixtures/main.c" &&
	ar rc calls.a calls.o main.o &&
	cocl-patch calls.a -o patched.a &&
	for archive in calls.a patched.a; do
		expect_verdict 1 partly $archive &&
		grep "unsupported  cudaGraphicsGLRegisterBuffer" report || return 1
	done
'

test_expect_success 'an object that calls a library which cocl lacks runs only partly' '
	echo "int cusolverDnCreate(void); int main(void) { return cusolverDnCreate(); }" >solver.c &&
	compile -c solver.c &&
	expect_verdict 1 partly solver.o &&
	grep "unsupported  cusolverDnCreate" report
'

test_expect_success NVCC 'an object lists its kernels, unless it awaits a device link' '
	build_with_nvcc object basic/saxpy saxpy.o &&
	expect_verdict 0 runs saxpy.o &&
	expect_reported ".files[] | .awaits_device_link, .kernels[].name" "false _Z5saxpyifPKfPf" &&
	compile_unit linked.cu 1 near.o -Xcompiler -fPIC &&
	ar rc both.a saxpy.o near.o &&
	for input in near.o both.a; do
		expect_verdict 1 unknown $input &&
		expect_reported ".files[].awaits_device_link" true &&
		grep "rdc=true: link it" report || return 1
	done
'

test_expect_success 'a program that reaches CUDA only through dlopen leaves the answer open' '
	printf "#include <dlfcn.h>\nint main(void) { return !dlopen(\"libcuda.so.1\", 1); }\n" >loader.c &&
	compile loader.c -o loader -ldl &&
	expect_verdict 1 unknown loader &&
	grep "cannot be checked" report
'

test_expect_success 'DT_NEEDED is followed to the library that uses CUDA' '
	expect_verdict 0 runs product/bin/app &&
	expect_reported ".files[].file | sub(\".*/\"; \"\")" libcalls.so.1 &&
	grep -e --bundle report
'

test_expect_success 'a folder lists each CUDA file once' '
	ln -s libcalls.so.1 product/lib/libcalls.so &&
	cp good nvidia/libcudart.so.11.0 product/lib &&
	expect_verdict 0 runs product &&
	expect_reported ".files[].file | sub(\".*/\"; \"\")" "libcalls.so.1 good"
'

test_expect_success 'a library that is not found leaves the answer open' '
	rm product/lib/libcalls.so* &&
	expect_verdict 1 unknown product/bin/app &&
	grep "^libcalls.so.1: not found; needed by .*libmiddle.so" report
'

test_expect_success 'a program with no CUDA is no finding, and a bad file is an error' '
	expect_verdict 0 no-cuda "$(command -v cat)" &&
	head -c 1000 good >short &&
	for input in short cudart.map missing; do
		test_expect_code 2 cocl-patch --check --json $input >out 2>err &&
		test_must_be_empty out &&
		grep "^cocl-patch: $input: " err || return 1
	done
'

test_expect_success '--check writes nothing' '
	mkdir quiet &&
	(cd quiet && cocl-patch --check ../good && test_expect_code 2 cocl-patch --check ../good -o out) &&
	rmdir quiet
'

test_done
