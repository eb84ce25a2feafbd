#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-linkdiag explains links that fail in other ways than those of t/linkdiag/cases'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/linkdiag/lib.sh
. "$SOURCE/t/linkdiag/lib.sh"

MAIN='int answer(void); int main(void) { return answer() - 42; }'
ANSWER='int answer(void) { return 42; }'

main_and_archive() {
	compile main.c "$MAIN" && compile answer.c "$ANSWER" && archive "$1" answer.o
}

# with_each_linker CHECK KINDS WORD COMMAND...
with_each_linker() {
	local linker
	for linker in "${LINKERS[@]}"; do
		"$@" "-fuse-ld=$linker" || return
	done
}

in_own_folder 'a link that works gets no finding' '
	main_and_archive libanswer.a &&
	cocl-linkdiag --json -- gcc -o app main.o libanswer.a >report.json &&
	jq -e ".findings == [] and .fixed_command == null" report.json && ./app
'
in_own_folder 'an object that the command leaves out' '
	compile main.c "$MAIN" && compile src/answer.c "$ANSWER" &&
	with_each_linker repairs missing-object src/answer.o gcc -o app main.o && ./app
'
in_own_folder 'the trial does not write the output, and leaves no file behind' '
	main_and_archive libanswer.a && mkdir tmp &&
	TMPDIR=$PWD/tmp reports missing-library answer -- gcc -oapp main.c &&
	jq -e .verified report.json && test ! -e app && rmdir tmp
'
in_own_folder 'libm, for a source file on the command' '
	echo "double cbrt(double); int main(int count, char **v) { return cbrt(count) - 1; }" >m.c &&
	repairs missing-library -lm gcc -o app m.c && ./app &&
	repairs missing-library -lm gcc -static -o app m.c && ./app
'
in_own_folder 'C++ linked by gcc' '
	compile main.cpp "int main() { try { throw new int; } catch (int *) {} }" &&
	with_each_linker repairs missing-library g++ gcc -o app main.o && ./app
'
in_own_folder 'a libc++ nearby does not stand in for libstdc++' '
	compile main.cpp "int main() { delete new int; }" &&
	library lib/libc++.so "void _Znwm(void) {} void _ZdlPvm(void) {}" &&
	repairs missing-library -lstdc++ gcc -o app main.o -Llib
'
in_own_folder 'a sanitizer that is missing from the link' '
	compile main.c "int main(int c, char **v) { return c << c; }" -fsanitize=undefined &&
	repairs missing-library -fsanitize=undefined gcc -o app main.o
'
in_own_folder 'archives that need each other go in a group' '
	compile main.c "int a(void); int main(void) { return a(); }" &&
	compile a.c "int b(void); int a(void) { return b(); }" &&
	compile b.c "int c(void); int b(void) { return c(); }" &&
	compile c.c "int c(void) { return 0; }" &&
	archive liba.a a.o c.o && archive libb.a b.o &&
	repairs library-order --start-group gcc -o app main.o -L. -la -lb && ./app &&
	repairs library-order --start-group gcc -o app main.o -L. -la -lb -Wl,--end-group
'
in_own_folder 'a wrapper, a response file and a name that needs quoting' '
	main_and_archive "it'\''s here/libanswer.a" &&
	printf "#!/bin/sh\nexec gcc \"\$@\"\n" >wrapper && chmod +x wrapper &&
	printf "%s\r\n" -o app "\"-Lit'\''s here\"" -lanswer main.o >arguments &&
	repairs library-order libanswer.a ./wrapper @arguments && ./app && rm app &&
	test_expect_code 1 cocl-linkdiag -- ./wrapper @arguments >report &&
	tail -n 1 report | sh && ./app
'
in_own_folder 'each linker, called directly' '
	compile start.c "int answer(void); void _start(void) { answer(); }" &&
	compile answer.c "$ANSWER" && archive lib/libanswer.a answer.o &&
	repairs library-order libanswer.a ld -o app lib/libanswer.a start.o &&
	for linker in "${LINKERS[@]}"; do
		repairs library-not-found -Llib "ld.$linker" -o app start.o -lanswer || exit
	done
'
in_own_folder 'a misspelt library, and one that is nowhere' '
	main_and_archive libanswer.a &&
	repairs library-not-found "similar name" gcc -o app main.o -L. -lanswre &&
	rm libanswer.a &&
	explains library-not-found libanswer.so gcc -o app main.o -L. -lanswer &&
	jq -e ".findings | length == 1" report.json
'
in_own_folder 'a shared library where only archives are allowed' '
	compile main.c "$MAIN" && library libanswer.so "$ANSWER" &&
	with_each_linker repairs library-not-found -Bstatic \
		gcc -o app main.o -L. -Wl,-Bstatic -lanswer -Wl,-Bdynamic &&
	repairs library-not-found -static gcc -static -o app main.o -L. -lanswer &&
	repairs library-not-found -Bdynamic gcc -o app main.o -L. -lanswer -Wl,-Bstatic
'
in_own_folder 'the static libm beside the shared libc' '
	compile main.c "double sin(double); int main(int count, char **v) { return sin(count); }" &&
	repairs library-not-found -Bdynamic gcc -o app main.o -Wl,-Bstatic -lm &&
	repairs library-not-found "static C library" gcc -o app main.o -Wl,-Bstatic -lm -Wl,-Bdynamic
'
in_own_folder 'a linker script that names a file that has moved' '
	compile main.c "$MAIN" && library real/libanswer.so.1 "$ANSWER" &&
	echo "GROUP ( /nonexistent/libanswer.so.1 )" >libanswer.so &&
	with_each_linker repairs library-not-found "linker script" gcc -o app main.o -L. -lanswer &&
	./app
'
in_own_folder 'a dependency that the linker cannot find' '
	compile main.c "$MAIN" && library deep/libbase.so "int base(void) { return 42; }" &&
	library libanswer.so "int base(void); int answer(void) { return base(); }" -Ldeep -lbase &&
	repairs indirect-dependency -rpath-link gcc -o app main.o -L. -lanswer -Wl,-rpath,. && ./app
'
in_own_folder 'an older library first on the search path' '
	compile main.c "$MAIN" && library old/libanswer.so "int other;" &&
	library new/libanswer.so "$ANSWER" &&
	with_each_linker repairs wrong-library-version new/libanswer.so \
		gcc -o app main.o -Lold -Lnew -lanswer -Wl,-rpath,old && ./app
'
in_own_folder 'an older dependency of a library' '
	compile main.c "$MAIN" && library old/libbase.so "int other;" &&
	library new/libbase.so "int base(void) { return 42; }" &&
	library libanswer.so "int base(void); int answer(void) { return base(); }" new/libbase.so &&
	repairs wrong-library-version new/libbase.so gcc -o app main.o libanswer.so -Wl,-rpath,old
'
in_own_folder GOLD 'groups that do not pair up, and -Bdynamic after -static' '
	main_and_archive libanswer.a && open=-Wl,--start-group close=-Wl,--end-group &&
	repairs library-order --end-group gcc -fuse-ld=gold -o app main.o $open libanswer.a &&
	repairs library-order inner gcc -fuse-ld=gold -o app main.o $open $open libanswer.a $close $close &&
	repairs library-not-found -Bdynamic gcc -static -o app main.o libanswer.a -Wl,-Bdynamic
'
in_own_folder 'a missing virtual destructor is one finding' '
	compile main.cpp "struct Base { virtual ~Base(); }; struct Derived : Base {}; int main() { Derived d; }" &&
	explains missing-key-function "Base::~Base()" g++ -o app main.o && jq -e ".findings | length == 1" report.json
'
in_own_folder 'an index that leaves a member out' '
	compile main.c "$MAIN" && compile answer.c "$ANSWER" && archive libanswer.a answer.o &&
	sed -i "0,/answer\x00/s//answex\x00/" libanswer.a &&
	repairs archive-without-index ranlib gcc -o app main.o libanswer.a
'
in_own_folder 'an object for another word size' '
	compile main.c "$MAIN" && compile answer.c "$ANSWER" -m32 &&
	with_each_linker explains wrong-architecture 32-bit gcc -o app main.o answer.o
'
in_own_folder 'a thin archive whose members have moved, or are gone' '
	compile main.c "$MAIN" && compile old/answer.c "$ANSWER" &&
	ar rcsT libanswer.a old/answer.o && mv old new &&
	with_each_linker repairs incomplete-archive thin gcc -o app main.o libanswer.a &&
	rm -r new && with_each_linker explains incomplete-archive old/answer.o gcc -o app main.o libanswer.a
'
in_own_folder 'an object is offered before a thin archive that has lost it' '
	compile main.c "$MAIN" && compile old/answer.c "$ANSWER" &&
	ar rcsT libanswer.a old/answer.o && mv old new &&
	repairs missing-object new/answer.o gcc -o app main.o && jq -e ".findings | length == 1" report.json
'
in_own_folder LLD 'GCC bitcode under lld, and in an archive' '
	compile main.c "$MAIN" && compile answer.c "$ANSWER" -flto && archive libanswer.a answer.o &&
	repairs lto-bitcode -flto gcc -fuse-ld=lld -o app main.o libanswer.a && ./app &&
	repairs lto-bitcode -flto gcc -fno-lto -o app main.o libanswer.a
'
in_own_folder CLANG 'LLVM bitcode linked by gcc, and bitcode that lacks a library' '
	main_and_archive libanswer.a && clang -flto -c main.c &&
	repairs lto-bitcode clang gcc -o app main.o libanswer.a && ./app &&
	repairs missing-library -lanswer clang -flto -o app main.o -L.
'
in_own_folder 'code at a fixed address in a PIE' '
	compile main.c "int slots[4]; int main(int count, char **v) { return slots[count]; }" -fno-pic &&
	repairs non-pic -no-pie gcc -pie -o app main.o && ./app
'
in_own_folder 'duplicates from a repeated object and from --whole-archive' '
	main_and_archive libanswer.a && cp libanswer.a libcopy.a &&
	repairs duplicate-definition twice gcc -o app main.o libanswer.a main.o &&
	with_each_linker repairs duplicate-definition --whole-archive \
		gcc -o app main.o -Wl,--whole-archive,libanswer.a,libcopy.a,--no-whole-archive &&
	repairs duplicate-definition --no-whole-archive gcc -o app main.o -Wl,--whole-archive libanswer.a
'
in_own_folder 'a static function, and one that a version script makes local' '
	compile main.c "$MAIN" && compile answer.c "static $ANSWER int use(void) { return answer(); }" &&
	explains symbol-not-exported static gcc -o app main.o answer.o &&
	echo "{ local: *; };" >map && library libanswer.so "$ANSWER" -Wl,--version-script=map &&
	explains symbol-not-exported "version script" gcc -o app main.o libanswer.so
'
in_own_folder 'a version script that names what is gone' '
	compile answer.c "$ANSWER" && echo "V1 { global: answer; question; local: *; };" >map &&
	repairs stale-version-script question \
		gcc -shared -o libanswer.so answer.o -Wl,--version-script=map,--no-undefined-version &&
	jq -e ".findings[0].symbols == [\"question\"]" report.json
'
in_own_folder 'C calls a C++ function' '
	compile main.c "$MAIN" && compile answer.cpp "$ANSWER" &&
	explains missing-extern-c "extern \"C\"" g++ -o app main.o answer.o
'
in_own_folder 'another namespace, and a const method' '
	compile main.cpp "namespace v2 { int get(int); } int main() { return v2::get(1); }" &&
	compile get.cpp "namespace v1 { int get(int) { return 0; } }" &&
	explains signature-mismatch "v1::get" g++ -o app main.o get.o &&
	compile main.cpp "struct Box { int get() const; }; int main() { return Box().get(); }" &&
	compile get.cpp "struct Box { int get(); }; int Box::get() { return 0; }" &&
	explains signature-mismatch "'\''const'\'' against nothing" g++ -o app main.o get.o
'
in_own_folder 'a template with no instantiation at all' '
	compile main.cpp "template <class T> struct Box { T get(); }; int main() { return Box<int>().get(); }" &&
	explains template-not-instantiated "Box<int>::get" g++ -o app main.o
'
in_own_folder 'libc++ mixed with libstdc++' '
	compile main.cpp "namespace std { inline namespace __1 { struct mutex; } }
		int hold(std::mutex *); int main() { return hold(0); }" &&
	compile hold.cpp "namespace std { struct mutex; } int hold(std::mutex *) { return 0; }" &&
	explains cxx-abi-mismatch libc++ g++ -o app main.o hold.o
'
in_own_folder 'what it does not know, it says so, with the evidence' '
	compile main.c "$MAIN" && explains unknown "main.o needs answer" gcc -o app main.o &&
	echo "int main(" >broken.c && explains unknown "broken.c" gcc -o app broken.c
'
in_own_folder 'a reference in discarded code is not blamed' '
	compile main.c "$MAIN int gone(void); int unused(void) { return gone(); }" -ffunction-sections &&
	compile answer.c "$ANSWER" && archive libanswer.a answer.o &&
	repairs missing-library -lanswer gcc -o app main.o -L. -Wl,--gc-sections
'
in_own_folder 'a hundred causes fit in 40 lines' '
	for i in $(seq 100); do
		echo "int f$i(int); int g$i() { return f$i(1); }" >>uses.cpp &&
		echo "int f$i(long) { return 0; }" >>defines.cpp || exit
	done &&
	test_expect_code 1 cocl-linkdiag -- g++ -shared -fPIC -Wl,-z,defs uses.cpp defines.cpp >report &&
	test "$(wc -l <report)" -le 40 && grep "more, which --json lists" report
'
in_own_folder 'the names that a user wrote are shown before reserved ones' '
	compile parts.c "int open_part, __a, __b, __c, __d, __e, close_part;" && archive libparts.a parts.o &&
	compile main.c "extern int open_part, __a, __b, __c, __d, __e, close_part;
		int main() { return open_part + __a + __b + __c + __d + __e + close_part; }" &&
	test_expect_code 1 cocl-linkdiag -- gcc -o app main.o >report && grep close_part report
'
in_own_folder NVCC 'nvcc, with a host library or a device function missing' '
	main_and_archive libanswer.a && repairs missing-library -lanswer nvcc -o app main.o -L. &&
	echo "__device__ int twice(int); __global__ void k(int *p) { *p = twice(*p); } int main() {}" >k.cu &&
	echo "__device__ int twice(int n) { return 2 * n; }" >twice.cu && nvcc -dc -arch=sm_80 k.cu twice.cu &&
	repairs missing-object twice.o nvcc -arch=sm_80 -o app k.o &&
	repairs missing-device-link nvcc g++ -o app k.o twice.o -Wl,-z,now
'
in_own_folder 'response files and linker scripts that loop are refused' '
	echo @second >first && echo @first >second &&
	test_expect_code 2 timeout 20 cocl-linkdiag -- gcc @first 2>error && grep "response files loop" error &&
	compile main.c "$MAIN" && echo "INPUT(-lloop -lloop)" >libloop.so &&
	test_expect_code 2 timeout 20 cocl-linkdiag -- gcc main.o -L. -lloop 2>error &&
	grep "libloop.so: linker scripts loop" error
'
in_own_folder 'damaged inputs are named, and a command that is not there is an error' '
	main_and_archive libanswer.a && head -c 300 main.o >cut.o && head -c 200 libanswer.a >libcut.a &&
	explains unknown cut.o gcc -o app cut.o &&
	explains incomplete-archive libcut.a gcc -o app main.o libcut.a &&
	test_expect_code 2 cocl-linkdiag -- ./absent 2>error && grep "absent: cannot run" error &&
	test_expect_code 2 cocl-linkdiag -- </dev/null 2>error && grep "no command" error
'
test_done
