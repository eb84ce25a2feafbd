#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-patch takes a whole folder'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# describe FOLDER: the type, mode, link count and link target of all that it holds.
describe() {
	(cd "$1" && find . -printf '%p %y %m %n %l\n' | sort)
}

expect_no_leftovers() {
	test -z "$(find . -name '.cocl-*')"
}

test_expect_success 'build the inputs' '
	build_cudart &&
	build_product &&
	build_program static product/bin/tool &&
	build_program shared product/bin/near "-Wl,-rpath,\$ORIGIN/../lib" &&
	cp nvidia/libcudart.so.11.0 product/lib &&
	ln product/bin/tool product/bin/alias &&
	ln -s libcalls.so.1 product/lib/libcalls.so &&
	ln -s nowhere product/dangling &&
	ln -s .. product/lib/loop &&
	mkdir product/empty "product/read only" &&
	echo notes >"product/read only/.notes" &&
	touch -d 2001-02-03 "product/read only/.notes" &&
	chmod 666 "product/read only/.notes" &&
	chmod 750 product product/bin/tool &&
	cp -a product before
'

test_expect_success 'its programs run, and its links, modes and other files are kept' '
	cocl-patch product/ -o out >summary 2>err &&
	test_must_be_empty err &&
	grep "^out: 4 patched; .* 0 refused, 1 of NVIDIA.s own, 2 others$" summary &&
	describe product >expected &&
	describe out | test_cmp expected - &&
	cmp product/lib/libcudart.so.11.0 out/lib/libcudart.so.11.0 &&
	test "$(date -r "out/read only/.notes" +%F)" = 2001-02-03 &&
	expect_pass out/bin/alias &&
	expect_pass out/bin/near &&
	expect_pass out/bin/app &&
	diff -r --no-dereference before product
'

test_expect_success '--undo gives the folder back' '
	mkdir restored &&
	cocl-patch --undo out -o restored &&
	diff -r --no-dereference product restored
'

test_expect_success 'a refused file is named and copied, and the rest are patched' '
	cp -a product mixed &&
	kernel bad "frobnicate;" | build_with_kernels mixed/bin/hopeless &&
	head -c 9000 product/bin/near >mixed/bin/short &&
	head -c 100 "$(command -v cat)" >mixed/bin/unrelated &&
	objcopy --only-keep-debug product/bin/near mixed/bin/near.debug &&
	test_expect_code 1 cocl-patch mixed -o mixed.cl 2>err &&
	grep "mixed/bin/hopeless: none of its kernels" err &&
	grep "mixed/bin/short: is truncated" err &&
	test "$(grep -vc "warning: .* loads " err)" = 2 &&
	cmp mixed/bin/hopeless mixed.cl/bin/hopeless &&
	expect_pass mixed.cl/bin/tool
'

test_expect_success 'an absolute link into the input leads into the output' '
	mkdir linked &&
	cp product/bin/tool linked &&
	ln -s "$(realpath linked/tool)" linked/absolute &&
	mkfifo linked/pipe &&
	timeout 60 cocl-patch linked -o linked.cl 2>err &&
	grep "warning: linked/pipe: left out" err &&
	expect_pass linked.cl/absolute
'

# Each link must lead to the copy of what it led to, or to the same thing if that is outside.
test_expect_success 'so does any link that led into it, and one that led out still does' '
	mkdir -p real/env/sub real/store deep/er &&
	cp product/bin/tool real/env &&
	echo weights >real/store/data &&
	ln -s real alias &&
	ln -s env/tool real/back &&
	ln -s "$PWD/alias/env/tool" real/env/by-alias &&
	ln -s "$PWD/real/store/..//./env/sub/" real/env/untidy &&
	ln -s "$PWD/real/env" real/env/top &&
	ln -s "$PWD/real/back" real/env/by-outer-link &&
	ln -s "$PWD/real/store/data" real/env/absolute-out &&
	ln -s ../../env/tool real/env/sub/out-and-in &&
	ln -s ../../store/data real/env/sub/out &&
	ln -s ../../../real/store real/env/sub/far-out &&
	ln -s ../store real/env/store &&
	ln -s store/../env/tool real/env/through-store &&
	ln -s top/../store/data real/env/over-top &&
	ln -s .. real/env/parent &&
	ln -s sub/../tool real/env/within &&
	cocl-patch alias/env -o deep/er/out &&
	for link in $(cd real/env && find . -type l); do
		test -L deep/er/out/$link &&
		realpath -e real/env/$link | sed "s|/real/env|/deep/er/out|" >expected &&
		realpath -e deep/er/out/$link | test_cmp expected - || return 1
	done &&
	test "$(readlink deep/er/out/within)" = sub/../tool &&
	test "$(readlink deep/er/out/sub/out-and-in)" = ../tool &&
	cocl-patch --undo deep/er/out -o real/undone &&
	test "$(readlink real/undone/sub/out)" = ../../store/data
'

test_expect_success 'links that dangle or go round keep doing so, in the right place' '
	mkdir broken &&
	cp product/bin/tool broken &&
	ln -s "$PWD/broken/later/file" broken/inner &&
	ln -s ../later broken/outer &&
	ln -s "$PWD/broken/pong" broken/ping &&
	ln -s ../broken/ping broken/pong &&
	timeout 60 cocl-patch broken -o deep/broken &&
	test "$(readlink deep/broken/inner)" = "$(realpath deep)/broken/later/file" &&
	test "$(readlink deep/broken/outer)" = ../../later &&
	test "$(readlink deep/broken/ping)" = "$(realpath deep)/broken/pong" &&
	test "$(readlink deep/broken/pong)" = ping
'

test_expect_success 'a link out to a file that uses CUDA becomes its patched copy' '
	mkdir view &&
	ln -s ../product/lib/libcalls.so.1 view/libcalls.so.1 &&
	ln -s "$PWD/product/lib/libcalls.so" view/again &&
	ln -s libcalls.so.1 view/libcalls.so &&
	ln -s ../product/lib/libcudart.so.11.0 ../mixed/bin/hopeless view &&
	compile "$fixtures/main.c" -Lview -lcalls -Wl,-rpath,"\$ORIGIN" -o view/app &&
	test_expect_code 1 cocl-patch --check view >report &&
	grep view/hopeless report &&
	test_expect_code 1 cocl-patch view -o deep/view &&
	expect_pass deep/view/app &&
	test deep/view/again -ef deep/view/libcalls.so.1 &&
	test -L deep/view/libcalls.so &&
	test deep/view/libcudart.so.11.0 -ef product/lib/libcudart.so.11.0 &&
	test deep/view/hopeless -ef mixed/bin/hopeless &&
	diff -r --no-dereference before product
'

test_expect_success 'a path to a library leads where a link would' '
	mkdir -p real/tree/lib real/beside &&
	echo "CALLS_1 { global: *; };" >calls.map &&
	link_calls shared real/tree/lib/libcalls.so -shared -fPIC -Wl,--version-script,calls.map &&
	compile -shared -xc /dev/null -o real/beside/libplain.so &&
	compile "$fixtures/main.c" "$PWD/alias/tree/lib/libcalls.so" -Wl,-rpath-link,nvidia \
		-o real/tree/by-name &&
	compile "$fixtures/main.c" -Lreal/tree/lib -lcalls -Wl,-rpath-link,nvidia \
		-Wl,-rpath,"/nowhere:$PWD/real/tree/lib" -o real/tree/by-folder &&
	build_program static real/tree/leaving -Wl,--no-as-needed,-rpath,"\$ORIGIN/../beside" \
		-Lreal/beside -lplain &&
	compile -shared -xc /dev/null -Wl,-rpath,"$PWD/real/tree/lib" -o real/tree/lib/libunrelated.so &&
	cocl-patch real/tree -o deep/er/tree 2>err &&
	test_must_be_empty err &&
	for program in by-name by-folder leaving; do expect_pass deep/er/tree/$program || return 1; done &&
	cmp real/tree/lib/libunrelated.so deep/er/tree/lib/libunrelated.so &&
	cocl-patch --undo deep/er/tree -o tree.undone &&
	diff -r real/tree tree.undone &&
	rm -r real/tree &&
	mv deep/er/tree real &&
	expect_pass real/tree/by-folder
'

test_expect_success 'an unpatched library outside the input is named' '
	mkdir partial &&
	cp product/bin/tool partial &&
	compile "$fixtures/main.c" -Lproduct/lib -lcalls -o partial/app \
		-Wl,-rpath,"$PWD/product/lib",-rpath-link,nvidia &&
	cocl-patch partial -o partial.cl 2>err &&
	grep "warning: partial.cl/app: loads .*/product/lib/libcalls.so.1, .* not patched" err
'

test_expect_success 'a copy that still holds the prefix of its original says so' '
	mkdir -p real/conda/bin &&
	cp product/bin/tool real/conda/bin &&
	echo "$PWD/real/conda2 $PWD/real/conda.cl" >real/conda/neighbours &&
	cocl-patch real/conda -o conda.1 2>err &&
	test_must_be_empty err &&
	echo "const char plugins[] = \"$PWD/real/conda/lib\";" | compile -shared -xc - -o real/conda/lib.so &&
	cocl-patch real/conda -o conda.2 2>err &&
	grep "warning: conda.2: lib.so still holds .* prefix .*/real/conda, .*--in-place.*cocl-run" err &&
	echo "#!$PWD/alias/conda/bin/python" >real/conda/bin/pip &&
	chmod +x real/conda/bin/pip &&
	cocl-patch alias/conda/ -o conda.3 2>err &&
	grep "each of 2 files, such as bin/pip, still holds" err
'

test_expect_success 'progress shows on a terminal' '
	script -qec "cocl-patch product -o watched" /dev/null >screen </dev/null &&
	grep -a "\[7/7\]" screen
'

test_expect_success 'the output may not be in the input, a file, or a folder in use' '
	ln -s product link &&
	for output in product link/new cudart.o out; do
		test_expect_code 2 cocl-patch product -o $output 2>err &&
		grep "^cocl-patch: $output: " err || return 1
	done &&
	diff -r --no-dereference before product
'

test_expect_success 'a folder with no CUDA, or a failed write, leaves nothing' '
	expect_refusal "holds no file that can be patched" "product/read only" &&
	(ulimit -f 8 && test_expect_code 2 cocl-patch product -o full 2>err) &&
	grep "cannot write" err &&
	test ! -e full &&
	expect_no_leftovers
'

# Nobody reads the pipe that takes the warnings, so the command stops part way.
test_expect_success 'an interruption leaves nothing' '
	mkdir noisy &&
	{ kernel good "" && for number in $(seq 1000); do kernel bad$number "frobnicate;"; done; } |
		build_with_kernels noisy/program &&
	mkfifo stuck &&
	exec 8<>stuck &&
	{ cocl-patch noisy -o interrupted 2>stuck & } &&
	read -r -t 60 <&8 &&
	kill $! &&
	test_expect_code 143 wait $! &&
	test ! -e interrupted &&
	expect_no_leftovers
'

test_done
