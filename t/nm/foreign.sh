#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-nm lists Mach-O, COFF and bitcode as llvm-nm does'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/nm/lib.sh
. "$SOURCE/t/nm/lib.sh"

# The tools of the LLVM that the module was built with.
PATH=$PATH:$(llvm-config --bindir)

# build TARGET OUTPUT [FLAG...]
build() {
	clang++ -w -target "$1" -c sample.cc -o "$2" "${@:3}"
}

write_sample
cat >odd.s <<-'END'
	.globl _alias, _absolute
	_alias = _target
	_absolute = 7
	.comm _common, 16
END

test_expect_success CLANG 'set up' '
	build x86_64-apple-macos11 x86.o -g &&
	build arm64-apple-macos11 arm.o &&
	build i386-apple-macos10.13 i386.o &&
	clang -target x86_64-apple-macos11 -c odd.s &&
	build x86_64-pc-windows-msvc msvc.obj &&
	build i686-w64-windows-gnu mingw.obj &&
	echo "asm(\".globl from_assembly; from_assembly: ret\");" >assembly.h &&
	build x86_64-linux-gnu linux.bc -emit-llvm -include assembly.h &&
	build arm64-apple-macos11 apple.bc -emit-llvm &&
	ld64.lld -dylib -arch x86_64 -platform_version macos 11 11 -undefined dynamic_lookup \
		x86.o -o sample.dylib &&
	printf "LIBRARY x.dll\nEXPORTS\nfunction\nvariable DATA\n" >x.def &&
	llvm-dlltool -m i386:x86-64 -d x.def -l import.lib &&
	llvm-ar rc --format=darwin libarm.a arm.o &&
	llvm-ar rc --format=darwin libi386.a i386.o &&
	llvm-ar rc libbitcode.a linux.bc apple.bc &&
	llvm-lipo -create arm.o i386.o -output fat.o &&
	llvm-lipo -create arm.o x86.o -output fat-host.o &&
	llvm-lipo -create libarm.a libi386.a -output libfat.a
'

test_expect_success CLANG 'objects, libraries and archives, under every flag' '
	always_same_as llvm-nm x86.o arm.o i386.o odd.o sample.dylib libarm.a \
		msvc.obj mingw.obj linux.bc apple.bc libbitcode.a
'

# Under -g, llvm-nm 14 drops the __imp_ symbols, which are global. Later versions keep them.
test_expect_success CLANG 'import libraries' '
	same_as llvm-nm import.lib &&
	same_as llvm-nm -A -P import.lib &&
	cocl-nm -g import.lib | grep "T __imp_function"
'

test_expect_success CLANG 'universal files, under every flag' '
	always_same_as llvm-nm fat.o fat-host.o libfat.a
'

test_expect_success CLANG 'one file alone' '
	for file in arm.o linux.bc fat.o fat-host.o libfat.a; do
		same_as llvm-nm $file || return
	done
'

test_expect_success CLANG '--arch chooses slices, and --json has them all' '
	same_as llvm-nm --arch=all fat-host.o &&
	same_as llvm-nm --arch=arm64 fat-host.o &&
	test_expect_code 1 cocl-nm --arch=ppc fat.o 2>err &&
	grep "fat.o: has no slice for ppc" err &&
	cocl-nm --json fat-host.o |
		jq -e "[.objects[].architecture] | sort == [\"arm64\", \"x86_64\"]"
'

test_expect_success CLANG '--who sees through the underscore of Mach-O' '
	cocl-nm --json --who "ns::plain(int)" arm.o mingw.obj linux.bc apple.bc libfat.a >report &&
	jq -e ".defines | length == 6" report &&
	cocl-nm --who use arm.o &&
	cocl-nm --who _use arm.o &&
	cocl-nm --who "?plain@ns@@YAHH@Z" msvc.obj
'

test_expect_success CLANG 'damaged files are named, and the rest are listed' '
	mkdir damaged &&
	for file in arm.o fat.o msvc.obj linux.bc; do
		for offset in $(seq 4 53 2600); do
			cp $file damaged/$offset-$file &&
			overwrite damaged/$offset-$file $offset "\377" || return
		done
	done &&
	head -c 100 linux.bc >cut.bc &&
	{ timeout 120 cocl-nm -A damaged/* cut.bc x86.o >actual 2>err || true; } &&
	grep "^cocl-nm: cut.bc: " err &&
	grep "^x86.o: .* T _use" actual
'

test_expect_success CLANG 'LLVM is loaded only for a file that needs it' '
	g++ -c sample.cc -o elf.o &&
	LD_DEBUG=files cocl-nm elf.o 2>loaded &&
	! grep libLLVM loaded &&
	LD_DEBUG=files cocl-nm arm.o 2>loaded &&
	grep -q libLLVM loaded
'

test_expect_success CLANG 'an installed command finds its module' '
	mkdir -p prefix/bin prefix/lib/cocl &&
	cp "$COCL_BUILD/tools/cocl-nm" prefix/bin &&
	cp "$COCL_BUILD/symbols/.libs/llvm-objects.so" prefix/lib/cocl &&
	LD_DEBUG=files prefix/bin/cocl-nm arm.o >actual 2>loaded &&
	grep -q "prefix/.*llvm-objects.so" loaded &&
	grep "T _use" actual
'

test_done
