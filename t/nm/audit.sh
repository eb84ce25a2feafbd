#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-nm --audit: what will go wrong in a link, and an order that works'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/nm/lib.sh
. "$SOURCE/t/nm/lib.sh"

# calls FUNCTION [CALLEE]: print a C function that calls another.
calls() {
	echo "int ${2:-unused}(void); int $1(void) { return ${2:+$2() + }0; }"
}

# audit STATUS FILTER ARGUMENT...: the status is so, and jq finds FILTER true of the report.
audit() {
	test_expect_code "$1" cocl-nm --audit --json "${@:3}" >report &&
		{ jq -e "$2" report || { cat report && false; }; }
}

# links COMPILER OUTPUT OBJECT FILE...: GNU ld takes the order that the report gives for the files.
links() {
	eval "$1 -fuse-ld=bfd -o $2 $3 $(cocl-nm --audit "${@:4}" | tail -n 1)"
}

test_expect_success 'a sound set has no findings, and its order links' '
	archive base "$(calls base)" &&
	archive "mid dle" "$(calls middle base)" &&
	archive top "$(calls top middle)" &&
	compile main.o "$(calls main top)" &&
	audit 0 ".link_order == [\"main.o\", \"libtop.a\", \"libmid dle.a\", \"libbase.a\"]" \
		libbase.a "libmid dle.a" libtop.a main.o ./libbase.a &&
	links gcc program main.o libbase.a libtop.a "libmid dle.a"
'

test_expect_success 'a cycle is repeated as often as its longest chain needs' '
	archive ping "$(calls one two)" "$(calls three four)" "$(calls five)" &&
	archive pong "$(calls two three)" "$(calls four five)" &&
	audit 1 ".cycles == [[\"libping.a\", \"libpong.a\"]] and (.link_order | length) == 5" \
		libping.a libpong.a &&
	compile client.o "$(calls main one)" &&
	test_must_fail gcc -fuse-ld=bfd client.o libping.a libpong.a libping.a libpong.a &&
	links gcc program client.o libping.a libpong.a &&
	links gcc program client.o libpong.a libping.a
'

test_expect_success '--dot draws each dependency, and cycles in red' '
	cp libtop.a "quo\"te.a" &&
	test_expect_code 1 cocl-nm --dot libping.a libpong.a "quo\"te.a" "libmid dle.a" >graph &&
	grep -F "\"libping.a\" -> \"libpong.a\" [label=2, color=red];" graph &&
	grep -F "\"quo\\\"te.a\" -> \"libmid dle.a\" [label=1];" graph
'

test_expect_success 'what stays undefined is traced to a system library, or reported' '
	archive user "double cos(double); double f(double x) { return cos(x); }" \
		"$(calls g ZSTD_versionNumber)" "$(calls h getpid)" &&
	audit 0 "[.undefined[] | .library] == [\"-lzstd\", \"-lm\", \"-lc\"]" libuser.a &&
	archive lost "$(calls lost nowhere_at_all)" \
		"__attribute__((weak)) int optional(void); int i(void) { return optional(); }" &&
	audit 1 "[.undefined[] | [.name, .library]] == [[\"nowhere_at_all\", null]]" liblost.a &&
	mkdir "mo[re]" &&
	(cd "mo[re]" && archive found "$(calls nowhere_at_all)") &&
	audit 0 ".undefined[0].library == \"-lfound\"" -L "mo[re]" liblost.a
'

test_expect_success 'strong duplicates are reported; weak, inline and common ones are not' '
	soft="inline int shared() { static int n; return n++; } __attribute__((weak)) int w;" &&
	compile left.o "$soft int twice() { return shared(); }" -xc++ &&
	compile common.o "int tentative;" -fcommon &&
	ar rc libleft.a left.o common.o &&
	cp libleft.a libright.a &&
	audit 1 "[.duplicates[] | .demangled, .defined_by[]] ==
		[\"twice()\", \"libleft.a(left.o)\", \"libright.a(left.o)\"]" libleft.a libright.a
'

test_expect_success 'mixed C++ ABIs' '
	text="#include <bits/stringfwd.h>
		void NAME(std::string *) {}" &&
	compile new.o "$text" -xc++ -DNAME=newer &&
	compile old.o "$text" -xc++ -DNAME=older -D_GLIBCXX_USE_CXX11_ABI=0 &&
	compile neither.o "void useSsl(int) {}" -xc++ &&
	audit 1 "[.mixed[] | .kind, .variants[].example] == [\"cxx-abi\", \"new.o\", \"old.o\"]" \
		new.o old.o &&
	audit 0 ".mixed == []" new.o neither.o
'

test_expect_success 'mixed RTTI, and mixed machines' '
	class="struct NAME { virtual void f(); }; void NAME::f() {}" &&
	compile rtti.o "$class" -xc++ -DNAME=A &&
	compile no-rtti.o "$class" -xc++ -DNAME=B -fno-rtti &&
	audit 1 "[.mixed[] | .kind, .variants[].value] == [\"rtti\", \"-frtti\", \"-fno-rtti\"]" \
		rtti.o no-rtti.o &&
	compile narrow.o "int narrow;" -m32 &&
	audit 1 ".mixed[0].kind == \"machine\"" narrow.o rtti.o
'

test_expect_success 'mixed LLVM versions, by where an archive lies or by what it says' '
	mkdir -p llvm/lib llvm/include/llvm/Config &&
	echo "#define LLVM_VERSION_MAJOR 17" >llvm/include/llvm/Config/llvm-config.h &&
	compile core.o "namespace llvm { void core() {} }" -xc++ &&
	ar rc llvm/lib/libLLVMCore.a core.o &&
	compile support.o "namespace llvm { const char *banner = \"LLVM version 18.1.0\"; }" -xc++ &&
	audit 1 "[.mixed[].variants[].value] == [\"LLVM 17\", \"LLVM 18\"]" \
		llvm/lib/libLLVMCore.a support.o
'

test_expect_success 'members that are not PIC are those that the linker refuses' '
	compile fixed.o "int v; int *f(void) { return &v; }" -fno-pic &&
	compile pie.o "int w; int g(void) { return w; }" -fPIE &&
	test_must_fail gcc -shared fixed.o &&
	test_must_fail gcc -shared pie.o &&
	audit 1 "[.non_pic[] | [.member, .pie]] == [[\"fixed.o\", false], [\"pie.o\", true]]" \
		fixed.o pie.o libbase.a &&
	audit 0 ".non_pic[0].symbol == \"w\"" pie.o
'

test_expect_success 'an archive with no index' '
	ar rcS libbare.a base1.o &&
	test_expect_code 1 cocl-nm --audit libbare.a >actual &&
	grep "libbare.a has no index; run: ranlib libbare.a" actual &&
	ranlib libbare.a &&
	cocl-nm --audit libbare.a
'

test_expect_success 'what cannot be read gives status 2, and the rest is audited' '
	head -c 100 base1.o >cut.o &&
	ar rcS libcut.a cut.o &&
	audit 2 "(.errors | length) == 2 and .undefined[0].name == \"middle\"" \
		libcut.a missing libtop.a
'

# The full set of LLVM's archives takes a while to link: t/perf/nm-link does that.
test_expect_success 'the order for real LLVM archives links a client that runs' '
	cat >llvm.c <<-\END &&
	void *LLVMModuleCreateWithName(const char *);
	void LLVMDumpModule(void *);
	int main(void) { LLVMDumpModule(LLVMModuleCreateWithName("linked")); }
	END
	gcc -c llvm.c &&
	links gcc llvm-client llvm.o \
		"$(llvm-config --libdir)"/libLLVM{BinaryFormat,BitstreamReader,Demangle,Remarks,Support,Core}.a &&
	./llvm-client 2>&1 | grep linked
'

test_done
