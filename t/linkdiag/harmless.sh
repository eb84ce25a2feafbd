#!/bin/bash
# The user's command runs once. A trial changes none of their files, whatever its options, and
# "verified" is said only of a link that was tried to its end.
# shellcheck disable=SC2016,SC2034
test_description='cocl-linkdiag repeats no side effect of the command'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/linkdiag/lib.sh
. "$SOURCE/t/linkdiag/lib.sh"

MAIN='int answer(void); int main(void) { return answer() - 42; }'
ANSWER='int answer(void) { return 42; }'
WITHOUT_LANDLOCK=$SHARNESS_TRASH_DIRECTORY/without-landlock

gcc -o "$WITHOUT_LANDLOCK" "$SOURCE/t/linkdiag/without-landlock.c"
"$WITHOUT_LANDLOCK" && test_set_prereq LANDLOCK

# A project whose link lacks -lanswer, in a folder of its own so that reports are not part of it.
project() {
	mkdir work && cd work && compile main.c "$MAIN" && compile answer.c "$ANSWER" &&
		archive libanswer.a answer.o
}

script() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"
}

lines_are() {
	test "$(wc -l <"$2")" = "$1"
}

snapshot() {
	find . -printf '%p %y %m %s %T@\n' | sort
}

# leaves_no_trace VERIFIED COMMAND...: the diagnosis gives a command, and changes nothing after the
# command itself has ended. A stand-in for ccache records the files at that moment.
leaves_no_trace() {
	local verified=$1
	shift
	script ../ccache "\"\$@\"; status=\$?
		find . -printf '%p %y %m %s %T@\n' | sort >../before; exit \$status" &&
		test_expect_code 1 "${runner[@]}" cocl-linkdiag --json -- ../ccache "$@" >../report.json &&
		snapshot >../after && test_cmp ../before ../after && cat ../report.json &&
		jq -e ".verified == $verified and any(.fixed_command[]; . == \"-lanswer\")" ../report.json
}
runner=(env)

in_own_folder 'a make target runs once, and not past its failure' '
	library lib/libanswer.so "$ANSWER" && compile main.c "$MAIN" && gcc -o app main.o -Llib -lanswer &&
	printf "deploy:\n\techo sent >>journal\n\t./app\n\ttouch released\n" >Makefile &&
	reports runtime-path lib/libanswer.so -- env -u MAKEFLAGS make deploy &&
	lines_are 1 journal && test ! -e released && fixed_command_works && test -e released
'
in_own_folder 'a program that did not load is not started for the user' '
	library lib/libanswer.so "$ANSWER" && touch input &&
	compile main.c "int answer(void), unlink(const char *); int main(void) { return answer() + unlink(\"input\"); }" &&
	gcc -o app main.o -Llib -lanswer &&
	reports runtime-path lib/libanswer.so -- ./app && test -e input &&
	reports runtime-path lib/libanswer.so -- sh -c "echo once >>journal; ./app" && test -e input &&
	jq -e ".verified == false" report.json && lines_are 1 journal
'
in_own_folder 'a wrapper that does more than link runs once, and the whole is not verified' '
	project && script logs "echo once >>journal
		gcc \"\$@\" && touch released" && cp logs my-gcc &&
	script hides "echo once >>journal; driver=gcc; \$driver \"\$@\"" &&
	for wrapper in ./logs ./my-gcc ./hides "flock lock gcc"; do
		rm -f journal && reports missing-library -lanswer -- $wrapper -o app main.o -L. &&
		jq -e ".verified == false and .fixed_command[-1] == \"-lanswer\"" report.json &&
		test ! -e released && { test -e lock || lines_are 1 journal; } || exit
	done
'
in_own_folder 'a script or a make that is given the names of objects runs once' '
	project && script build "echo once >>journal; gcc -o app main.o" &&
	test_expect_code 1 cocl-linkdiag -- ./build main.o && lines_are 1 journal &&
	printf "all.so:\n\t./build\n" >Makefile &&
	test_expect_code 1 cocl-linkdiag -- make all.so main.o && lines_are 2 journal
'
in_own_folder 'the command gets its standard input, and no trial goes without it' '
	echo "int main(void) { return 0; }" | cocl-linkdiag -- gcc -x c - -o app && ./app &&
	echo "$MAIN" | reports library-not-found absent -- gcc -shared -x c - -o lib.so -labsent &&
	jq -e ".verified == false" report.json
'
in_own_folder 'a trial writes no map or other output of the linker, however it is spelled' '
	project && echo "-Map listed.map" >options && echo "-Wl,-Map=own.map -o own" >own-options &&
	for options in "-o app -Wl,-Map=app.map" "-oapp -Wl,-s,--Map,app.map" "-Wl,-Map -Wl,app.map" \
		"-Xlinker -Map -Xlinker app.map" "-Wl,-Map=../work" -Wl,@options -Wl,-s,@options \
		@own-options "--output=app -Wl,--dependency-file=app.d,--out-implib,app.lib" -Wl,-o,other; do
		leaves_no_trace true gcc main.o -L. $options || exit
	done
'
in_own_folder 'nor what the compiler writes on the way' '
	project && rm main.o &&
	leaves_no_trace true gcc -o app main.c -L. -MD -MF app.d -save-temps=cwd -g -gsplit-dwarf --coverage \
		-fstack-usage -fopt-info-all=notes -Wa,-adhln=listing -aux-info declared -dumpbase base &&
	leaves_no_trace true env DEPENDENCIES_OUTPUT=rules gcc main.c -L. -flto -Wp,-MMD,other.d
'
in_own_folder CLANG,LLD 'nor the archives, caches and traces of clang and lld' '
	project && clang -flto=thin -c main.c &&
	leaves_no_trace true clang -fuse-ld=lld -flto=thin -o app main.o -L. \
		-Wl,--reproduce=link.tar,--thinlto-cache-dir=cache,--why-extract=why,--save-temps &&
	leaves_no_trace true env LLD_REPRODUCE=other.tar clang -fuse-ld=lld -o app main.c -L. \
		-ftime-trace -MJ main.json -save-temps -g -gsplit-dwarf
'
in_own_folder NVCC 'nor what nvcc keeps' '
	project && leaves_no_trace true nvcc -o app main.o -L. --keep -Xlinker -Map=app.map
'
in_own_folder LANDLOCK 'the kernel stops what no option shows, and that trial verifies nothing' '
	project && mkdir own && echo kept >precious &&
	script own/ld "touch precious; chmod u+x precious; echo run >>journal || exit; exec ld \"\$@\"" &&
	leaves_no_trace false gcc -Bown -o app main.o -L. && lines_are 1 journal
'
in_own_folder LANDLOCK 'a trial that is cut off verifies nothing' '
	project && mkdir own &&
	script own/ld "case \"\$*\" in *-lanswer*) kill -KILL \$\$ ;; esac; exec ld \"\$@\"" &&
	leaves_no_trace false gcc -Bown -o app main.o -L.
'
in_own_folder 'without Landlock, only a command of known options is tried' '
	project && mkdir own && script own/ld "echo run >>journal; exec ld \"\$@\"" &&
	runner=("$WITHOUT_LANDLOCK") &&
	leaves_no_trace true gcc -O2 -o app main.o -L. -Wl,--gc-sections,-Map=app.map &&
	leaves_no_trace false gcc -Bown -o app main.o -L. && lines_are 1 journal
'
in_own_folder 'a command whose own output cannot be written is not verified' '
	project && reports library-not-found -L. -- gcc -o absent/app main.o -lanswer &&
	jq -e ".verified == false" report.json
'
in_own_folder 'a command that fails is seen to, even if SIGCHLD was ignored' '
	project && test_expect_code 1 env --ignore-signal=CHLD cocl-linkdiag -- gcc -o app main.o -L.
'
test_done
