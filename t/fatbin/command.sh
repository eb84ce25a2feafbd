#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-fatbin lists, dumps, extracts and packs device code'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# write_ptx FILE TARGET KERNEL [INSTRUCTION]
write_ptx() {
	cat >"$1" <<-END
		// .target sm_1 in a comment means nothing
		.version 8.1
		.target $2
		.address_size 64
		.visible .entry $3()
		{
		${4-}
		ret;
		}
	END
}

# wrap_in_object OBJECT SECTION FATBIN...
wrap_in_object() {
	{
		echo ".section $2, \"a\""
		printf '.balign 64\n.incbin "%s"\n' "${@:3}"
	} | cc -c -Wa,--noexecstack -x assembler - -o "$1"
}

# expect_listed FILE FILTER VALUE: jq's FILTER gives VALUE from the JSON list.
expect_listed() {
	cocl-fatbin --list --json "$1" >list.json &&
		jq -c "$2" list.json >actual &&
		echo "$3" >expected &&
		test_cmp expected actual
}

# expect_selected NAMES ARGUMENT...: --extract writes exactly those files.
expect_selected() {
	rm -rf selected &&
		cocl-fatbin --extract selected "${@:2}" &&
		test "$(cd selected && echo *)" = "$1"
}

# expect_refusal MESSAGE ARGUMENT...: one line on stderr, nothing on stdout, and status 2.
expect_refusal() {
	test_expect_code 2 cocl-fatbin "${@:2}" >out 2>err &&
		grep "^cocl-fatbin: $1" err &&
		test "$(wc -l <err)" = 1 &&
		test ! -s out
}

test_expect_success 'packed PTX comes back byte for byte' '
	write_ptx first.ptx sm_70 first &&
	cocl-fatbin --create first.ptx -o first.fatbin &&
	cocl-fatbin --dump-ptx first.fatbin >out &&
	test_cmp first.ptx out
'

test_expect_success 'each target is listed, and one is chosen' '
	write_ptx old.ptx sm_52 second &&
	write_ptx best.ptx sm_80 second &&
	write_ptx specific.ptx sm_90a second &&
	cocl-fatbin --create old.ptx best.ptx specific.ptx -o second.fatbin &&
	cocl-fatbin --list second.fatbin >actual &&
	cat >expected <<-END &&
	container 0 at offset 0
	  ptx     sm_52          128 bytes, ISA 8.1
	  ptx     sm_80          128 bytes, ISA 8.1, chosen
	  ptx     sm_90a         128 bytes, ISA 8.1
	END
	test_cmp expected actual &&
	expect_listed second.fatbin "[.containers[0].entries[] | [.target, .ptx_version, .chosen]]" \
		"[[\"sm_52\",\"8.1\",false],[\"sm_80\",\"8.1\",true],[\"sm_90a\",\"8.1\",false]]"
'

test_expect_success 'objects, libraries and stripped programs give every container' '
	wrap_in_object both.o .nv_fatbin first.fatbin second.fatbin &&
	wrap_in_object relocatable.o __nv_relfatbin first.fatbin second.fatbin &&
	cc -shared both.o -o both.so &&
	echo "int main(void) { return 0; }" >main.c &&
	cc -s main.c both.o -o both &&
	cat first.ptx best.ptx >expected &&
	for file in both.o relocatable.o both.so both; do
		cocl-fatbin --dump-ptx $file >out &&
		test_cmp expected out || return 1
	done &&
	expect_listed relocatable.o "[.containers[1].section, .embedded]" "[\"__nv_relfatbin\",null]"
'

test_expect_success '--extract writes every entry' '
	cocl-fatbin --extract entries both &&
	test "$(ls entries | wc -l)" = 4 &&
	test_cmp first.ptx entries/0.0.sm_70.ptx &&
	test_cmp specific.ptx entries/1.2.sm_90a.ptx
'

test_expect_success '--extract does not write over its input' '
	mkdir own && cp both own/0.0.sm_70.ptx &&
	expect_refusal "own/0.0.sm_70.ptx: is the input" --extract own own/0.0.sm_70.ptx &&
	cmp both own/0.0.sm_70.ptx
'

test_expect_success 'a file with no section headers is searched whole' '
	cp both headless &&
	dd if=/dev/zero of=headless bs=1 seek=40 count=8 conv=notrunc &&
	cocl-fatbin --dump-ptx headless >out &&
	cat first.ptx best.ptx | test_cmp - out
'

test_expect_success 'an archive gives its members, and a damaged one spoils only itself' '
	head -c 200 both.o >cut.o &&
	ar rc whole.a main.c both.o relocatable.o &&
	ar rcT thin.a both.o &&
	ar rcS damaged.a cut.o both.o &&
	expect_listed whole.a "[.containers[].member] | unique" "[\"both.o\",\"relocatable.o\"]" &&
	expect_listed thin.a ".containers | length" 2 &&
	test_expect_code 2 cocl-fatbin damaged.a >out 2>err &&
	grep "damaged.a(cut.o): .*damaged" err &&
	grep "^container 1 .* of both.o" out
'

test_expect_success 'names from a file reach neither a path nor the terminal' '
	cp both.o "$(printf "a\033b.o")" &&
	ar rc escape.a a?b.o &&
	cocl-fatbin escape.a | grep -F "of a?b.o" &&
	cocl-fatbin --extract escaped escape.a &&
	diff -r entries escaped
'

test_expect_success 'filters select by architecture, kind and kernel' '
	expect_selected "1.1.sm_80.ptx 1.2.sm_90a.ptx" --arch=SM_80,90 both &&
	expect_selected "0.0.sm_70.ptx" --kernel "fir*" --kind=cubin,ptx both &&
	expect_selected "1.0.sm_52.ptx" --kernel second --arch 70 --arch compute_52 both &&
	cocl-fatbin --dump-ptx --arch=sm_90a both | test_cmp specific.ptx - &&
	expect_refusal "both: has no entry that matches" --extract nothing --arch=sm_9 both &&
	expect_refusal "both: has no entry that matches" --extract nothing --kind=cubin both &&
	test ! -e nothing
'

test_expect_success '--sizes adds up each target' '
	cocl-fatbin --sizes --json whole.a >sizes.json &&
	jq -r ".targets[] | [.target, .entries, .size] | @sh" sizes.json | xargs >actual &&
	echo sm_52 2 256 sm_70 2 256 sm_80 2 256 sm_90a 2 256 | test_cmp - actual &&
	cocl-fatbin --sizes first.fatbin | grep -E "^total +1 +128 +128 +[0-9]{2}\.[0-9]%$"
'

test_expect_success CLANG '--dump-opencl gives OpenCL C that clang accepts' '
	cocl-fatbin --dump-opencl first.fatbin >first.cl &&
	grep "kernel.* void" first.cl &&
	clang -fsyntax-only -cl-std=CL1.2 first.cl
'

test_expect_success '--dump-opencl names a kernel that does not translate, and goes on' '
	write_ptx odd.ptx sm_70 odd "frobnicate;" &&
	cocl-fatbin --create odd.ptx -o odd.fatbin &&
	cat odd.fatbin first.fatbin >mixed.fatbin &&
	test_expect_code 1 cocl-fatbin --dump-opencl mixed.fatbin >mixed.cl 2>err &&
	grep "warning: mixed.fatbin(container 0):7: kernel odd: .*frobnicate" err &&
	sed -n "/^.. container 1/,\$p" mixed.cl | grep "kernel.* void"
'

test_expect_success 'PTX with a byte-order mark and CRLF is packed' '
	sed "s/\$/\r/" first.ptx >crlf.ptx &&
	{ printf "\357\273\277" && cat crlf.ptx; } >windows.ptx &&
	cocl-fatbin --create windows.ptx -o windows.fatbin &&
	expect_listed windows.fatbin ".containers[0].entries[0].architecture" 70 &&
	cocl-fatbin --dump-ptx windows.fatbin >out &&
	test_cmp crlf.ptx out
'

test_expect_success 'a name that is not UTF-8 gives valid JSON' '
	cp first.fatbin "$(printf "caf\351\"")" &&
	expect_listed caf?\" ".file | explode" "[99,97,102,233,34]"
'

test_expect_success 'a program with no device code has an empty list, and nothing to dump' '
	cc main.c -o plain &&
	expect_listed plain .containers "[]" &&
	expect_refusal "plain: has no device code" --dump-ptx plain
'

test_expect_success 'what is not device code is refused by name' '
	: >empty &&
	expect_refusal "missing: cannot open" missing &&
	expect_refusal "entries: is a folder" entries &&
	expect_refusal "empty: is neither an ELF file nor a fatbinary" empty &&
	expect_refusal "main.c: is neither" main.c
'

test_expect_success 'a file that is cut short is refused' '
	for size in 4 63 100 5000 -1; do
		head -c $size both >short &&
		expect_refusal "short: .*truncated" short || return 1
	done &&
	head -c -1 second.fatbin >short &&
	expect_refusal "short: at offset 0: the fatbinary is truncated" short
'

test_expect_success '--create leaves the output and the inputs alone when it refuses' '
	cp first.fatbin kept &&
	cp first.ptx kept.ptx &&
	iconv -t UTF-16 first.ptx >wide.ptx &&
	grep -v "^.target" first.ptx >aimless.ptx &&
	expect_refusal "main.c: is not PTX" --create first.ptx main.c -o kept &&
	expect_refusal "wide.ptx: .*UTF-16" --create wide.ptx -o kept &&
	expect_refusal "aimless.ptx: .*\.target" --create aimless.ptx -o kept &&
	expect_refusal "kept.ptx: has the same target as first.ptx" --create first.ptx kept.ptx -o kept &&
	expect_refusal "kept.ptx: is both an input and the output" --create kept.ptx -o ./kept.ptx &&
	cmp first.fatbin kept &&
	cmp first.ptx kept.ptx
'

test_expect_success 'a wrong command line points to --help' '
	for arguments in "" "--bogus both" "--list --dump-ptx both" "--dump-ptx --json both" \
		"--create first.ptx" "both -o out" "both both.o" "--arch=volta both" \
		"--kind=ptx, both"; do
		test_expect_code 2 cocl-fatbin $arguments 2>err &&
		grep "^cocl-fatbin: " err &&
		grep "cocl-fatbin --help" err || return 1
	done &&
	cocl-fatbin --help | grep "^Usage: cocl-fatbin" &&
	cocl-fatbin --version | grep "^cocl-fatbin (cocl) [0-9]"
'

test_expect_success 'output that cannot be written is a failure' '
	test_expect_code 2 cocl-fatbin --dump-ptx both >/dev/full 2>err &&
	grep "cannot write to standard output" err
'

test_expect_success NVCC 'plain, LZ4 and zstd from nvcc give the same PTX' '
	echo "__global__ void fill(int *a) { for (int i = 0; i < 64; i++) a[i] = i; }" >fill.cu &&
	nvcc -ptx -arch=compute_80 fill.cu &&
	for pair in none:none speed:lz4 size:zstd; do
		nvcc -fatbin -arch=sm_80 --compress-mode=${pair%:*} fill.ptx -o ${pair#*:}.fatbin &&
		expect_listed ${pair#*:}.fatbin "[.containers[].entries[] | select(.chosen).compression]" \
			"[\"${pair#*:}\"]" &&
		cocl-fatbin --extract ${pair#*:} ${pair#*:}.fatbin || return 1
	done &&
	grep "entry _Z4fillPi" none/*.ptx &&
	readelf --syms --wide zstd/*.cubin | grep _Z4fillPi &&
	cmp none/*.ptx lz4/*.ptx &&
	cmp none/*.ptx zstd/*.ptx
'

test_expect_success NVCC '--symbols reads cubins, packed or bare, and PTX' '
	cocl-fatbin --symbols --json --kernel=fill zstd.fatbin >symbols.json &&
	jq -r ".containers[].entries[] | .kind, .symbols[].demangled" symbols.json | xargs >actual &&
	echo "cubin fill(int*) ptx fill(int*)" | test_cmp - actual &&
	cocl-fatbin --symbols zstd/*.cubin >out &&
	grep "cubin *sm_80" out &&
	grep "kernel *[1-9][0-9]* fill(int\*)" out
'

test_expect_success NVCC 'a file with only SASS is listed, and has no PTX to dump' '
	nvcc -fatbin -gencode arch=compute_80,code=sm_80 fill.ptx -o sass.fatbin &&
	expect_listed sass.fatbin "[.containers[].entries[] | .kind, .chosen]" "[\"cubin\",false]" &&
	expect_refusal "sass.fatbin: has no PTX" --dump-ptx sass.fatbin
'

test_expect_success NVCC 'a program from nvcc gives its kernel' '
	build_with_nvcc static basic/saxpy saxpy &&
	cocl-fatbin --dump-ptx saxpy | grep "entry _Z5saxpyifPKfPf"
'

test_done
