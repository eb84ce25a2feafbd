#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='Installed and then moved, cocl works; uninstalled, it is gone'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

make_outside_folder
prefix=$outside/prefix

make_in_prefix() {
	make --silent --directory="$COCL_BUILD" "$1" prefix="$prefix" >make.out
}

test_expect_success '"make install" takes a prefix, and links nothing again' '
	make_in_prefix install &&
	! grep relink make.out "$COCL_BUILD"/runtime/*.la | grep -v "relink_command=\"\"" &&
	libdir=$(dirname "$(find "$prefix" -name libcocl.so)")
'

test_expect_success 'each command has a man page and a completion' '
	for source in "$SOURCE"/tools/*/main.c; do
		command=cocl-$(basename "${source%/*}") &&
		"$prefix/bin/$command" --version &&
		test -s "$prefix/share/man/man1/$command.1" &&
		test -s "$prefix/share/bash-completion/completions/$command" || return 1
	done
'

test_expect_success 'each library has a soname, versioned symbols and a pkg-config file that links' '
	echo "int main(void) { return 0; }" >main.c &&
	for library in "$libdir"/lib*.so; do
		name=$(basename "$library" .so) &&
		readelf --dynamic "$library" | grep "soname: \[$name.so.0\]" &&
		nm --dynamic --defined-only "$library" >exports &&
		grep -q @@ exports &&
		! grep -v "@@\| A " exports &&
		flags=$(PKG_CONFIG_LIBDIR=$libdir/pkgconfig pkg-config --cflags --libs "$name") &&
		cc main.c -Wl,--no-as-needed $flags -o main &&
		readelf --dynamic main | grep "NEEDED.*$name.so.0" || return 1
	done
'

test_expect_success 'nothing installed looks for a library in the build tree' '
	readelf --dynamic "$prefix"/bin/* "$libdir"/*.so "$libdir"/cocl/*.so >dynamic &&
	! grep "R[UN]*PATH" dynamic | grep -F "$COCL_BUILD"
'

test_expect_success 'no library beside ours takes the place of one that a patched file found before' '
	mkdir own &&
	cc -shared -xc /dev/null -o own/libown.so &&
	echo "int cudaFree(void *); int release(void) { return cudaFree(0); }" |
		cc -shared -fPIC -xc - -Lown -Wl,--no-as-needed -lown -o libuser.so &&
	"$prefix/bin/cocl-patch" libuser.so -o patched.so &&
	cp own/libown.so "$libdir" &&
	LD_LIBRARY_PATH=own ldd ./patched.so >found &&
	rm "$libdir/libown.so" &&
	grep own/libown.so found &&
	grep -F "libcocl.so.0 => $(realpath "$prefix")/" found
'

test_expect_success CLANG,NO_ASAN 'moved elsewhere, it patches, bundles and runs with its own libraries' '
	cp -a "$prefix" "$outside/moved" &&
	timeout 300 "$SOURCE/scripts/try-installed" "$outside/moved"
'

test_expect_success '"make uninstall" leaves no file' '
	make_in_prefix uninstall &&
	find "$prefix" ! -type d >left &&
	test_must_be_empty left
'

test_done
