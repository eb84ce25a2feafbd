#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='Past each limit of the man pages, an input is refused by name, within 1 GB and 10 s'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# ASan needs terabytes of address space, and is slow.
capped() (
	test -n "$(asan_runtime)" || ulimit -v 1000000 -t 10
	"$@"
)

# refuses PATTERN COMMAND...: its output, if it has one, is named "output".
refuses() {
	test_expect_code 2 capped "${@:2}" >out 2>err &&
		grep -- "$1" err &&
		test ! -e output
}

# repeat COUNT TEXT: print so many lines, with each "#" made the line's number and "^" one less.
repeat() {
	local text=${2//#/\\2}
	paste <(seq 0 $(($1 - 1))) <(seq "$1") | sed -E "s|(.*)\t(.*)|${text//^/\\1}|"
}

# module_is_refused PATTERN: the PTX on stdin is.
module_is_refused() {
	{ printf '.version 7.0\n.target sm_70\n.address_size 64\n' && cat; } >large.ptx &&
		refuses "large.ptx.*$1" cocl-translate large.ptx -o output
}

# kernel: the statements on stdin, as a kernel.
kernel() {
	echo '.entry k(.param .u64 out) { .reg .b32 %r<30000>; .reg .b64 %rd; .reg .pred %p;' &&
		echo 'ld.param.u64 %rd, [out]; mov.u32 %r0, %tid.x;' && cat && echo '}'
}

# little_endian BYTES NUMBER...
little_endian() {
	local number byte
	for number in "${@:2}"; do
		for ((byte = 0; byte < $1; byte++)); do
			printf '%b' "\\x$(printf %x $((number >> 8 * byte & 255)))"
		done
	done
}

# zstd_bomb MIB: a container with one PTX entry of so many spaces, in blocks of 128 KiB.
zstd_bomb() {
	local size=$(($1 << 20)) blocks=$(($1 * 8))
	local stored=$((10 + 4 * blocks))
	little_endian 4 0xba55ed50 0x100001 $((64 + stored + 6)) 0 &&
		little_endian 4 0x1010001 64 $((stored + 6)) 0 "$stored" 0 0x70000 70 &&
		little_endian 8 0 0x8011 0 "$size" &&
		little_endian 4 0xfd2fb528 && printf '\x80\x38' && little_endian 4 "$size" &&
		printf '\2\0\x10 %.0s' $(seq 2 "$blocks") && printf '\3\0\x10 \0\0\0\0\0\0'
}

test_expect_success 'an entry that compresses very well is read, up to the limit' '
	zstd_bomb 2 >small.fatbin &&
	test "$(cocl-fatbin --dump-ptx small.fatbin | wc -c)" = $((2 * 1024 * 1024 + 1)) &&
	zstd_bomb 1000 >bomb.fatbin &&
	refuses "bomb.fatbin: container 0, entry 0: .*256 MiB plus 1000 times" \
		cocl-fatbin --dump-ptx bomb.fatbin
'

test_expect_success 'many such entries are listed, but not decompressed' '
	zstd_bomb 200 >one.fatbin &&
	cat $(repeat 100 one.fatbin) >many.fatbin &&
	capped cocl-fatbin --list many.fatbin | grep "^container 99 " &&
	for action in --dump-ptx --dump-opencl --symbols --extract=output; do
		refuses "many.fatbin: its entries decompress to more than the limit" \
			cocl-fatbin $action many.fatbin || return
	done
'

test_expect_success 'nor is a library with several of them patched' '
	for size in 200 201 202; do zstd_bomb $size || return; done >three.fatbin &&
	printf ".section .nv_fatbin,\"a\"\n.incbin \"three.fatbin\"\n" |
		cc -shared -Wa,--noexecstack -x assembler - -o bombs.so &&
	refuses "bombs.so: its PTX decompresses to more than the limit" cocl-patch bombs.so -o output
'

test_expect_success 'the sizes of variables' '
	echo ".global .u8 a[1][1][1][1][1][1][1][1][1];" | module_is_refused "more than 8 dimensions" &&
	echo ".global .u64 a[1000000][1000000];" | module_is_refused "larger than 1 TiB" &&
	echo ".entry k(.param .b8 a[32765]) {}" | module_is_refused "more than 32764 bytes"
'

test_expect_success 'the registers and the memory of a kernel' '
	echo ".reg .b32 %x<4194305>;" | kernel | module_is_refused "at most 4194304" &&
	echo ".shared .u8 s[1048577]; st.shared.u8 [s], 0;" | kernel | module_is_refused "1 MiB of shared" &&
	echo ".local .u8 l[524289];" | kernel | module_is_refused "512 KiB of local"
'

test_expect_success 'calls that double at each depth, in any number of kernels' '
	{
		echo ".func f0() {}" && repeat 60 ".func f#() { call f^; call f^; }" &&
		repeat 1000 ".entry k#() { call f60; }"
	} | module_is_refused "kernel k1000: too large: more than 2000000 statements"
'

test_expect_success 'the nesting of braces, calls and loops' '
	{ repeat 200 "{" && repeat 200 "}"; } | kernel | module_is_refused "nested more than 200 deep" &&
	{ echo ".func f0() {}" && repeat 200 ".func f#() { call f^; }" && echo "call f200;" | kernel; } |
		module_is_refused "nested too deep" &&
	{ repeat 101 "l#: ld.u32 %r1, [%rd];" && repeat 101 "setp.eq.u32 %p, %r1, #; @%p bra l#;" | tac; } |
		kernel | module_is_refused "loops are nested more than 100 deep"
'

test_expect_success 'a long chain of pointers to another module spoils only what uses it' '
	{
		repeat 100000 ".global .u64 v^ = v#;" &&
		echo ".extern .global .u64 v100000;" &&
		echo "ld.global.u64 %rd, [v0];" | kernel
	} | module_is_refused "v0 is not defined in this module"
'

test_expect_success 'the steps of analysis' '
	{ repeat 25000 "setp.eq.u32 %p, %r0, #; @%p bra l#;" && repeat 25000 "l#: st.u32 [%rd], #;"; } |
		kernel | module_is_refused "too tangled: .*100000000 steps"
'

test_expect_success 'a value that passes through 20,000 phis of a loop is within them' '
	{
		printf ".version 7.0\n.target sm_70\n.address_size 64\n" &&
		{
			echo "again:" && repeat 20000 "mov.u32 %r^, %r#;" &&
			echo "mov.u32 %r20000, %tid.x; st.u32 [%rd], %r0; bra again;"
		} | kernel
	} >chain.ptx &&
	capped cocl-translate chain.ptx -o chain.cl
'

test_expect_success 'the lines and the messages of a log' '
	head -c 4000001 /dev/zero | tr "\0" "\n" >lines.log &&
	refuses "lines.log: the log has more than 4000000 lines" cocl-linkdiag --log lines.log &&
	repeat 100000 "warning: " | tr -d "\n" >warnings.log &&
	refuses "warnings.log: the log has too many messages" cocl-linkdiag --log warnings.log
'

test_expect_success 'a logged command with too many libraries is explained from its messages' '
	echo "int absent(void); int main(void) { return absent(); }" | cc -c -x c - -o main.o &&
	{ echo "cc -o app main.o" $(repeat 20000 "-Ld# -ll#") && echo "ld: cannot find -ll1"; } >long.log &&
	test_expect_code 1 capped cocl-linkdiag --json --log long.log >report.json &&
	jq -e ".findings[0].kind == \"library-not-found\"" report.json
'

test_expect_success 'the size of linker scripts, their folders and their files' '
	{ echo "INPUT(main.o)" && repeat 20000 "/* a comment that fills this script with text */"; } >libleaf.so &&
	repeat 20 "INPUT(-lleaf)" >libtree.so &&
	refuses "libleaf.so: linker scripts hold more than 16 MiB" cocl-linkdiag -- cc -L. -ltree &&
	repeat 1001 "SEARCH_DIR(d#)" >libfolders.so &&
	refuses "libfolders.so: .*more than 1000 folders" cocl-linkdiag -- cc main.o -L. -lfolders &&
	{ repeat 500 "SEARCH_DIR(d#)" && repeat 300 "INPUT(-ll#)"; } >libfiles.so &&
	refuses "libfiles.so: .*more than 100000 files" cocl-linkdiag -- cc main.o -L. -lfiles
'

test_expect_success 'an attribute of old NVVM IR that is repeated does not multiply its type' '
	{ echo "define void @f(i32" && repeat 100000 "* byval " && echo ") { ret void }"; } >repeated.ll &&
	refuses "repeated.ll:[0-9]" cocl-translate repeated.ll -o output
'

test_expect_success 'a search reads libraries that together are larger than the cap' '
	mkdir search &&
	(
		cd search &&
		echo "int other;" | cc -shared -x c - -o libother.so &&
		echo "int wanted;" | cc -shared -x c - -o libwanted.so &&
		for name in a b c d e; do cp libother.so lib$name.so || exit; done &&
		truncate -s 300M lib[a-e].so libwanted.so &&
		echo "extern int wanted; int get(void) { return wanted; }" |
			cc -shared -fPIC -x c - -o user.so &&
		test_expect_code 1 capped cocl-linkdiag --load user.so >report &&
		grep libwanted.so report
	)
'

test_expect_success 'the words of response files' '
	seq 1000001 >words &&
	refuses "words: response files hold more than 64 MiB or 1000000 words" cocl-linkdiag -- cc @words
'

test_done
