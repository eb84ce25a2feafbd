#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-patch --in-place replaces files, and harms none'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/patch/lib.sh
. "$SOURCE/t/patch/lib.sh"

# describe FOLDER: all but the bytes and the times of folders. Names of one file get one number.
describe() {
	(cd "$1" && find . -type d -printf '%p %m\t0\n' -o -printf '%p %y %m %U %G %T@ %l\t%i\n') |
		sort | awk -F'\t' '!($2 in seen) { seen[$2] = ++count } { print $1, seen[$2] }'
}

# install_env: make "env" from hard links to "cache", as a package manager does.
install_env() {
	rm -rf env && cp -al cache env
}

# expect_env FOLDER: env has the bytes of that folder, and is otherwise as it was installed.
expect_env() {
	diff -r --no-dereference "$1" env &&
		describe env | test_cmp layout - &&
		diff -r --no-dereference before cache
}

interrupted() {
	LD_PRELOAD=./interrupt.so cocl-patch "$@"
}

# survives_each_kill SETUP RESULT ARGUMENT...
survives_each_kill() {
	local step=0
	while eval "$1" >/dev/null && step=$((step + 1)); do
		KILL_AT=$step interrupted "${@:3}" >/dev/null 2>&1
		case $? in 0) break ;; 137) ;; *) return 1 ;; esac
		for name in $(cd before && find . -type f); do
			cmp -s "env/$name" "before/$name" || cmp "env/$name" "patched/$name" || return
		done
		interrupted "${@:3}" >/dev/null && expect_env "$2" || return
	done
	test $step -gt 2
}

# kill_when CONDITION: leave what the earliest kill of a patch that meets CONDITION leaves.
# With one processor there is one thread, so each run takes its steps in the same order.
kill_when() (
	local step
	taskset -cp "$(grep -oP '^Cpus_allowed_list:\s*\K\d+' /proc/self/status)" $BASHPID || return
	for ((step = 1; ; step++)); do
		install_env && KILL_AT=$step test_expect_code 137 interrupted --in-place env || return
		eval "$1" && return
	done
)

# Root may do anything, so it gives that up.
as_user() {
	if test "$(id -u)" = 0; then
		setpriv --bounding-set=-all --inh-caps=-all "$@"
	else
		"$@"
	fi
}

test "$(id -u)" = 0 && test_set_prereq ROOT
as_user true 2>/dev/null && test_set_prereq USER
mkdir small && unshare -rm mount -t tmpfs none small 2>/dev/null && test_set_prereq MOUNT
python3 -c 'import os; os.setxattr("small", "user.probe", b"")' 2>/dev/null && test_set_prereq XATTR

test_expect_success 'build the inputs' '
	compile -D_GNU_SOURCE -shared -fPIC "$fixtures/interrupt.c" -o interrupt.so &&
	build_cudart &&
	mkdir -p cache/bin cache/lib &&
	build_program static cache/bin/tool &&
	link_calls shared cache/lib/libcalls.so.1 -shared -fPIC -Wl,-soname,libcalls.so.1 &&
	compile "$fixtures/main.c" cache/lib/libcalls.so.1 -o cache/bin/app \
		-Wl,-rpath,"\$ORIGIN/../lib",-rpath-link,nvidia &&
	cp nvidia/libcudart.so.11.0 cache/lib &&
	ln cache/bin/tool cache/bin/alias &&
	ln cache/bin/tool cache/lib/third &&
	ln -s libcalls.so.1 cache/lib/libcalls.so &&
	echo notes >cache/notes &&
	chmod 510 cache/bin/tool &&
	chmod 666 cache/lib/libcalls.so.1 &&
	touch -d 2001-02-03 cache/bin/tool &&
	cp -a cache before &&
	describe cache >layout &&
	cocl-patch cache -o patched
'

test_expect_success 'a folder is patched, keeps its links, modes and times, and spares the cache' '
	install_env &&
	cocl-patch --in-place env >summary 2>err &&
	test_must_be_empty err &&
	grep "^env: 2 patched; left as they are: 0 refused, 1 of NVIDIA.s own, 2 others$" summary &&
	expect_env patched &&
	test env/bin/app -ef cache/bin/app &&
	expect_pass env/bin/app &&
	expect_pass env/bin/alias
'

test_expect_success 'doing it again changes nothing' '
	ls -iR env >files &&
	cocl-patch -i env >summary &&
	grep "0 patched; .* 2 already patched" summary &&
	ls -iR env | test_cmp files -
'

test_expect_success '--undo gives back every byte, and touches nothing else' '
	cocl-patch --undo --in-place env >summary &&
	grep "^env: 2 undone" summary &&
	expect_env before &&
	test env/bin/app -ef cache/bin/app &&
	cocl-patch --undo --in-place env | grep "^env: 0 undone"
'

test_expect_success 'one file is patched and undone, by its name or through a link' '
	install_env &&
	cocl-patch --in-place env/lib/libcalls.so &&
	test -L env/lib/libcalls.so &&
	expect_pass env/bin/app &&
	cocl-patch --in-place env/lib/libcalls.so.1 | grep "is already patched" &&
	(cd env/lib && cocl-patch --undo --in-place libcalls.so.1) &&
	cocl-patch --undo --in-place env/lib/libcalls.so | grep "is not patched" &&
	expect_env before
'

test_expect_success 'a name may be as long as any, and an archive is patched too' '
	mkdir odd &&
	long=odd/$(printf "%0255d" 0) &&
	cp cache/bin/tool "$long" &&
	compile -c "$fixtures/calls.c" &&
	ar rc odd/calls.a calls.o &&
	cp -a odd odd.before &&
	cocl-patch --in-place odd | grep "2 patched" &&
	expect_pass "$long" &&
	cocl-patch --in-place --undo odd &&
	diff -r odd.before odd
'

test_expect_success 'what cannot be patched is named, and stays as it is' '
	install_env &&
	head -c 9000 cache/bin/tool >env/short &&
	for input in env/notes env/bin/app env/short env/missing env/lib/libcudart.so.11.0 /dev/null; do
		test_expect_code 2 cocl-patch --in-place $input 2>err &&
		grep "^cocl-patch: $input: " err || return 1
	done &&
	test_expect_code 2 cocl-patch --in-place --undo env/notes &&
	test_expect_code 2 cocl-patch --in-place small &&
	kernel bad "frobnicate;" | build_with_kernels env/hopeless &&
	test_expect_code 1 cocl-patch --in-place env 2>err &&
	grep "env/hopeless: none of its kernels" err &&
	rm env/short env/hopeless &&
	expect_env patched
'

test_expect_success 'it goes with neither an output nor a check' '
	install_env &&
	for options in "-o out" --check --bundle; do
		test_expect_code 2 cocl-patch --in-place $options env || return 1
	done &&
	expect_env before
'

test_expect_success 'a file that was stripped since is not undone, but the rest are' '
	cocl-patch --in-place env &&
	strip env/lib/libcalls.so.1 &&
	test_expect_code 1 cocl-patch --in-place --undo env 2>err &&
	grep "libcalls.so.1: cannot be undone" err &&
	cmp before/bin/tool env/bin/tool
'

test_expect_success 'a cache inside the folder is spared, and so is what a link leads out to' '
	mkdir -p base/pkgs base/uv/archive-v0 &&
	cp -a before base/pkgs/tool-1.0 &&
	mkdir base/pkgs/tool-1.0/info &&
	touch base/pkgs/tool-1.0/info/repodata_record.json base/uv/CACHEDIR.TAG &&
	ln base/pkgs/tool-1.0/bin/tool base/tool &&
	ln base/tool base/uv/archive-v0 &&
	ln -s pkgs/tool-1.0/lib/libcalls.so.1 base/inner &&
	ln -s ../cache/bin/tool base/outer &&
	test_expect_code 1 cocl-patch --in-place base 2>err &&
	grep "base/inner: is a link to" err &&
	grep "base/outer: is a link to" err &&
	test_expect_code 2 cocl-patch --in-place base/inner &&
	expect_pass base/tool &&
	cmp before/bin/tool base/uv/archive-v0/tool &&
	diff -r -x info before base/pkgs/tool-1.0 &&
	diff -r before cache
'

test_expect_success 'a running program goes on with its old file' '
	echo "int getchar(void); __attribute__((constructor)) void hold(void) { getchar(); }" >hold.c &&
	build_program static running hold.c &&
	cp running running.before &&
	mkfifo gate &&
	exec 8<>gate &&
	{ ./running <gate >/dev/null 2>&1 8>&- & } &&
	until test /proc/$!/exe -ef running; do kill -0 $! || return 1; done &&
	cocl-patch --in-place running &&
	cmp running.before /proc/$!/exe &&
	exec 8>&- &&
	expect_pass ./running </dev/null
'

test_expect_success 'a set-uid program is refused' '
	cp before/bin/tool mighty &&
	chmod 4755 mighty &&
	test_expect_code 2 cocl-patch --in-place mighty 2>err &&
	grep "mighty: is set-uid" err &&
	cmp before/bin/tool mighty
'

test_expect_success XATTR 'extended attributes are kept, even on a read-only file' '
	cp before/bin/tool marked &&
	chmod 700 marked &&
	python3 -c "import os; os.setxattr(\"marked\", \"user.origin\", b\"vendor\")" &&
	chmod 500 marked &&
	cocl-patch --in-place marked &&
	python3 -c "import os; assert os.getxattr(\"marked\", \"user.origin\") == b\"vendor\""
'

test_expect_success ROOT,USER 'the owner is kept where that is allowed' '
	install -m 755 -o 1234 -g 5678 before/bin/tool owned &&
	cocl-patch --in-place owned &&
	test "$(stat -c %u:%g owned)" = 1234:5678 &&
	as_user cocl-patch --in-place --undo owned 2>err &&
	grep "warning: owned: cannot keep its owner" err &&
	cmp before/bin/tool owned
'

test_expect_success USER 'a file with a name in a read-only folder is refused, under every name' '
	install_env &&
	chmod 555 env/lib &&
	test_expect_code 2 as_user cocl-patch --in-place env 2>err &&
	chmod --reference=before/lib env/lib &&
	grep "env/lib/libcalls.so.1: cannot write: Permission denied" err &&
	grep "env/lib/third: cannot write: Permission denied" err &&
	expect_env before
'

test_expect_success 'a failed write changes nothing' '
	(ulimit -f 8 && test_expect_code 2 cocl-patch --in-place env 2>err) &&
	grep "env/bin/alias: cannot write" err &&
	expect_env before
'

# Each round has a page more, until all fits.
test_expect_success MOUNT 'on a full disk each file stays whole, and with room the job is finished' '
	cat >fill <<-"END" &&
	set -e
	mount -t tmpfs -o size=1m none small
	for ((pages = 0; ; pages++)); do
		rm -rf small/*
		cp -a before small/env
		cp -al small/env small/cache
		head -c $((pages * 4096)) /dev/zero >small/room
		cat /dev/zero >small/rest 2>/dev/null || rm small/room
		cocl-patch --in-place small/env 2>err && break
		grep "cannot write: No space left on device" err
		for name in $(cd small/env && find . -type f); do
			cmp -s small/env/$name before/$name || cmp small/env/$name patched/$name
		done
		rm small/rest
		cocl-patch --in-place small/env
		diff -r patched small/env
	done
	diff -r patched small/env
	test $pages -gt 4
	END
	unshare -rm bash fill
'

test_expect_success 'after a kill at any step, the same command finishes a patch' '
	survives_each_kill install_env patched --in-place env
'

test_expect_success 'and an undo, even where each file must have a name' '
	NO_TMPFILE=1 survives_each_kill "cocl-patch --in-place env" before --in-place --undo env
'

test_expect_success 'and the patch of one file' '
	rm -rf one && cp -a before one && cp patched/lib/libcalls.so.1 one/lib &&
	survives_each_kill install_env one --in-place env/lib/libcalls.so.1
'

half_named='! cmp -s env/bin/alias env/bin/tool'

test_expect_success 'a killed patch can be undone instead' '
	kill_when "$half_named" &&
	cocl-patch --in-place --undo env &&
	expect_env before
'

test_expect_success 'a file that was put there since the kill is kept' '
	kill_when "$half_named" &&
	rm -f env/bin/tool &&
	echo precious >env/bin/tool &&
	cocl-patch --in-place env &&
	test "$(cat env/bin/tool)" = precious &&
	test -z "$(find env -name ".cocl-*")"
'

test_expect_success 'kills at random moments' '
	expect_pass "$fixtures/kill-in-place" 12 cache
'

test_expect_success 'a command waits for the lock of a file, and an interruption leaves nothing' '
	install_env &&
	mkfifo said &&
	exec 8<>said 9<env/bin/tool &&
	flock 9 &&
	{ cocl-patch --in-place env 2>said 9<&- & } &&
	read -r -t 60 line <&8 &&
	echo "$line" | grep "env/bin/alias: waiting for another process" &&
	kill $! &&
	test_expect_code 143 wait $! &&
	exec 8>&- 9<&- &&
	cmp before/bin/tool env/bin/tool &&
	test -z "$(find env -name ".cocl-*")"
'

test_expect_success 'several commands can work on one folder at once' '
	for round in 1 2 3 4 5; do
		install_env &&
		writers=() &&
		for input in env env env/lib/libcalls.so.1 env; do
			cocl-patch --in-place $input &
			writers+=($!)
		done &&
		for writer in "${writers[@]}"; do wait $writer || return 1; done &&
		expect_env patched || return 1
	done
'

test_expect_success 'many warnings are folded, and what needs cocl-run is named' '
	mkdir noisy &&
	{ kernel good "" && for number in $(seq 20); do kernel bad$number "frobnicate;"; done; } |
		build_with_kernels noisy/program &&
	echo "driver = ctypes.CDLL(\"libcuda.so.1\")" >noisy/driver.py &&
	cocl-patch --in-place noisy 2>err &&
	test "$(wc -l <err)" = 5 &&
	grep "noisy/program: and 17 more" err &&
	grep "noisy: driver.py seems to load CUDA through ctypes.* cocl-run" err
'

test_expect_success 'progress shows on a terminal' '
	install_env &&
	script -qec "cocl-patch --in-place env" /dev/null >screen </dev/null &&
	grep -a "\[5/5\]" screen
'

test_done
