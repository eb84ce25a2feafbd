#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-linkdiag resolves libraries as the loader does'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/linkdiag/lib.sh
. "$SOURCE/t/linkdiag/lib.sh"

ANSWER='int answer(void) { return 42; }'

# program [OPTION...]: app, which calls answer() and leaves a file when it runs.
program() {
	echo 'int answer(void), creat(const char *, int);
		int main(void) { creat("ran", 0600); return answer() - 42; }' |
		gcc -o app -x c - -x none "$@"
}

# agrees_with_ldd FILE
agrees_with_ldd() {
	cocl-linkdiag --json --load "$1" | jq -r '.libraries[].path' | xargs -d '\n' realpath | sort >ours &&
		ldd "$1" | sed -n 's|^[^/]*\(/.*\) (0x.*|\1|p' | xargs -d '\n' realpath | sort >theirs &&
		test_cmp theirs ours
}

in_own_folder 'it finds the same files as ldd' '
	library lib/libbase.so "int base;" &&
	library lib/libanswer.so "extern int base; int answer(void) { return base; }" -Llib -lbase &&
	program -Llib -lanswer -Wl,--disable-new-dtags,-rpath-link,lib,-rpath,\${ORIGIN}/lib &&
	agrees_with_ldd "$PWD/app" && agrees_with_ldd "$(command -v jq)" && agrees_with_ldd "$(command -v ld)"
'
in_own_folder 'it takes the build for this processor, as the loader does' '
	library lib/libanswer.so "$ANSWER" && program -Llib -lanswer -Wl,-rpath,\$ORIGIN/lib &&
	for level in 2 3 4 99; do
		mkdir -p lib/glibc-hwcaps/x86-64-v$level && cp lib/libanswer.so lib/glibc-hwcaps/x86-64-v$level &&
		agrees_with_ldd "$PWD/app" || exit
	done
'
in_own_folder '--load shows the tree and where it looked, and runs nothing' '
	library lib/libanswer.so "$ANSWER" && program -Llib -lanswer -Wl,--enable-new-dtags,-rpath,/nowhere &&
	test_expect_code 1 cocl-linkdiag --load app >report &&
	grep "^  libanswer.so => not found in /nowhere (RUNPATH), ld.so.cache" report &&
	grep "^  libc.so.6 => /" report && grep "not verified" report &&
	reports runtime-path "\$ORIGIN/lib" --load app && test ! -e ran && fixed_command_works
'
in_own_folder 'a library that is nowhere, and one with another soname' '
	library libanswer.so.1 "$ANSWER" && program libanswer.so.1 && rm libanswer.so.1 &&
	explains library-not-found libanswer.so.1 ./app &&
	library libanswer.so.2 "$ANSWER" && explains wrong-library-version libanswer.so.2 ./app
'
in_own_folder 'an RPATH that leads to an older copy, which has no versions' '
	library new/libanswer.so "$ANSWER" && library old/libanswer.so "int other;" &&
	program new/libanswer.so -Wl,--disable-new-dtags,-rpath,\$ORIGIN/old &&
	corrects wrong-library-version RPATH ./app
'
in_own_folder 'a library for another word size' '
	library lib64/libanswer.so "$ANSWER" && program lib64/libanswer.so &&
	compile answer.c "$ANSWER" -m32 && mkdir lib && ld -m elf_i386 -shared -o lib/libanswer.so answer.o &&
	corrects wrong-architecture lib64 env LD_LIBRARY_PATH=lib ./app
'
in_own_folder 'an interpreter that is not there' '
	compile answer.c "$ANSWER" && program answer.o -Wl,--dynamic-linker=/nowhere/ld.so &&
	corrects library-not-found /nowhere/ld.so ./app
'
in_own_folder 'a plugin that lacks a library, or a symbol of its host' '
	library libanswer.so "$ANSWER" &&
	library plugin.so "int answer(void); int run(void) { return answer(); }" &&
	compile host.c "#include <dlfcn.h>
		#include <stdio.h>
		int main(int c, char **v) { return dlopen(v[1], RTLD_NOW) ? 0 : puts(dlerror()); }" &&
	gcc -o app host.o -ldl && corrects missing-library libanswer.so ./app ./plugin.so &&
	compile answer.c "$ANSWER" && gcc -o app host.o answer.o -ldl &&
	explains symbol-not-exported -rdynamic ./app ./plugin.so
'
in_own_folder 'two private copies of one static library' '
	compile count.c "static int n; void bump(void) { n++; } int count(void) { return n; }" &&
	archive libcount.a count.o &&
	library libone.so "void bump(void); void one(void) { bump(); }" libcount.a -Wl,--exclude-libs,ALL &&
	compile answer.c "void one(void); int count(void); int answer(void) { one(); return 41 + count(); }" &&
	program answer.o libone.so libcount.a -Wl,-rpath,. && explains duplicate-library libone.so ./app
'
in_own_folder 'a C++ registration that an archive keeps out' '
	registry="inline int &registry() { static int count; return count; }" &&
	compile plugin.cpp "$registry static int joined = ++registry();" && archive libplugins.a plugin.o &&
	compile main.cpp "$registry int main() { return !registry(); }" && g++ -o app main.o libplugins.a &&
	explains dropped-initializer plugin.o ./app
'
in_own_folder 'a CUDA program is pointed to cocl-patch' '
	library libcudart.so.99 "$ANSWER" && program libcudart.so.99 && rm libcudart.so.99 &&
	reports library-not-found,wrong-library-version cocl-patch --load app
'
in_own_folder 'a program that fails by itself is unknown, and one that works is no finding' '
	explains unknown "status 3" sh -c "echo out of cheese; exit 3" && grep cheese report.json &&
	cocl-linkdiag -- true >report && test_must_be_empty report
'
in_own_folder '--load refuses what it cannot read' '
	echo text >text && head -c 2000 "$(command -v jq)" >cut &&
	for file in text cut absent .; do
		test_expect_code 2 cocl-linkdiag --load $file 2>error && grep -F "linkdiag: $file: " error || exit
	done
'
test_done
