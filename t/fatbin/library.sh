#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='libfatbin, as a user of the installed library meets it'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# libtool cannot install into this folder, whose name has a space.
test_expect_success 'the library, its header and its pkg-config file install' '
	destination=$(mktemp -d) &&
	make -C "$COCL_BUILD" DESTDIR="$destination" libdir=/lib includedir=/headers \
		lib_LTLIBRARIES=libfatbin/libfatbin.la \
		install-libLTLIBRARIES install-includeHEADERS install-data-local &&
	mv "$destination" root &&
	libdir=$PWD/root/lib &&
	flags=$(PKG_CONFIG_LIBDIR=$libdir/pkgconfig PKG_CONFIG_SYSROOT_DIR=root \
		pkg-config --cflags --libs libfatbin)
'

test_expect_success 'the example in the man page builds, and prints the PTX' '
	sed -e "1,/^\.EX/d" -e "/^\.EE/,\$d" -e "s/\\\\-/-/g" -e "s/\\\\e/\\\\/g" \
		"$SOURCE/man/libfatbin.3" >example.c &&
	cc -Wall -Wextra -Werror example.c $flags -Wl,-rpath,"$libdir" -o example &&
	printf ".version 7.0\n.target sm_70\n" >empty.ptx &&
	cocl-fatbin --create empty.ptx -o empty.fatbin &&
	run_patched ./example empty.fatbin >out &&
	test_cmp empty.ptx out &&
	test_expect_code 1 run_patched ./example empty.ptx 2>err &&
	grep "not a fatbinary" err
'

test_expect_success 'it exports what its header declares, under a version' '
	grep -o "\bfatbin_[a-z_]*(" root/headers/fatbin.h |
		sed "s/(/@@FATBIN_0/" | sort >expected &&
	nm -D --defined-only "$libdir/libfatbin.so.0" | awk "\$2 != \"A\" { print \$3 }" | sort >actual &&
	test -s actual &&
	test_cmp expected actual
'

test_done
