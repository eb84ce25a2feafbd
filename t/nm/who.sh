#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='cocl-nm --who: who defines a symbol, who needs it, and what was meant'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/nm/lib.sh
. "$SOURCE/t/nm/lib.sh"

cat >defines.cc <<-'END'
	namespace std { inline namespace __cxx11 { struct __attribute__((abi_tag("cxx11"))) text {}; } }
	namespace geo {
	struct Shape {
		virtual ~Shape();
		int operator*(int);
		int operator[](int);
		int operator()(int);
	};
	Shape::~Shape() {}
	int Shape::operator*(int x) { return x; }
	int Shape::operator[](int x) { return x; }
	int Shape::operator()(int x) { return x; }
	int measure(int x) { return x; }
	int measure(const char *, int x) { return x; }
	std::text label() { return {}; }
	template <class T> T largest(T t) { static T kept; return kept = t; }
	template int largest<int>(int);
	}
	extern "C" int checksum(int x) { return x; }
END

# finds QUERY NAME...: exactly these mangled names are defined.
finds() {
	cocl-nm --json --who "$1" libs >report &&
		jq -r '.defines[].name' report >actual &&
		printf '%s\n' "${@:2}" >expected &&
		test_cmp expected actual
}

# misses QUERY REASON NAME: nobody defines it, and the first near miss is this.
misses() {
	test_expect_code 1 cocl-nm --json --who "$1" libs >report &&
		jq -r '.near_misses[0] | .reason, .name' report >actual &&
		printf '%s\n' "$2" "$3" >expected &&
		test_cmp expected actual
}

test_expect_success 'set up' '
	mkdir -p libs/deep &&
	g++ -c defines.cc &&
	compile needs.o "namespace geo { int measure(int); } int run() { return geo::measure(1); }" \
		-xc++ &&
	ar rc libs/libgeo.a defines.o &&
	ar rc libs/deep/libapp.a needs.o &&
	archive secret "static int secret(void) { return 1; } int a(void) { return secret(); }" \
		"int secret(void); int b(void) { return secret(); }" &&
	mv libsecret.a libs &&
	echo "V1 { global: shared; };" >versions &&
	compile shared.o "int shared(void) { return 1; }" &&
	gcc -shared -Wl,--version-script=versions shared.o -o libs/libshared.so.1 &&
	ln -s libshared.so.1 libs/libshared.so &&
	ln -s .. libs/deep/loop &&
	mkfifo libs/pipe &&
	echo text >libs/README
'

test_expect_success 'a folder is searched, and both sides are named' '
	cocl-nm --who _ZN3geo7measureEi libs >actual 2>err &&
	cat >expected <<-\END &&
	geo::measure(int)  [_ZN3geo7measureEi]
	  defined by T libs/libgeo.a(defines.o)
	  needed by  U libs/deep/libapp.a(needs.o)
	END
	test_cmp expected actual &&
	test_must_be_empty err
'

test_expect_success 'by demangled name, however it is spaced or quoted' '
	finds "geo::measure(int)" _ZN3geo7measureEi &&
	finds "geo::measure(char const *,int)" _ZN3geo7measureEPKci &&
	finds "$(printf " \140geo::measure(int)\047\r")" _ZN3geo7measureEi &&
	finds "vtable for geo::Shape" _ZTVN3geo5ShapeE &&
	finds "int geo::largest<int>(int)" _ZN3geo7largestIiEET_S1_ &&
	finds "geo::largest<int>(int)" _ZN3geo7largestIiEET_S1_
'

test_expect_success 'a name without parameters finds every overload' '
	finds geo::measure _ZN3geo7measureEPKci _ZN3geo7measureEi &&
	finds geo::largest _ZN3geo7largestIiEET_S1_ &&
	finds geo::label _ZN3geo5labelB5cxx11Ev &&
	finds "geo::Shape::~Shape" _ZN3geo5ShapeD0Ev _ZN3geo5ShapeD1Ev _ZN3geo5ShapeD2Ev
'

test_expect_success 'globs, which operators and pointers are not' '
	finds "check*" checksum &&
	finds "*::meas?re" _ZN3geo7measureEPKci _ZN3geo7measureEi &&
	finds "geo::measure(*)" _ZN3geo7measureEPKci _ZN3geo7measureEi &&
	finds "_ZN3geo5ShapeD[01]*" _ZN3geo5ShapeD0Ev _ZN3geo5ShapeD1Ev &&
	finds "geo::Shape::operator*" _ZN3geo5ShapemlEi &&
	finds "geo::Shape::operator[](int)" _ZN3geo5ShapeixEi &&
	finds "geo::Shape::operator()" _ZN3geo5ShapeclEi &&
	misses "geo::measure(char*)" signature _ZN3geo7measureEPKci
'

test_expect_success 'a library is found once, with its version' '
	finds shared shared &&
	finds shared@V1 shared &&
	misses shared@V2 version shared
'

test_expect_success 'near misses say what differs' '
	misses _ZN3geo7measureEl signature _ZN3geo7measureEPKci &&
	misses _ZN3geo5labelEv abi _ZN3geo5labelB5cxx11Ev &&
	misses "checksum(int)" linkage checksum &&
	misses chekcsum spelling checksum &&
	misses GEO::Label spelling _ZN3geo5labelB5cxx11Ev &&
	misses label scope _ZN3geo5labelB5cxx11Ev &&
	test_expect_code 1 cocl-nm --who nothing_like_it libs >actual &&
	echo "Nobody defines or needs nothing_like_it (objects searched: 5)." >expected &&
	test_cmp expected actual
'

test_expect_success 'a static function does not satisfy a need' '
	test_expect_code 1 cocl-nm --who secret libs >actual &&
	grep "defined by t .*secret1.o), but only for its own use" actual &&
	cocl-nm --who secret secret1.o
'

test_expect_success 'a named file that cannot be read gives status 2, and the rest is answered' '
	test_expect_code 2 cocl-nm --who checksum libs/README missing libs/libgeo.a >actual 2>err &&
	grep "defined by T" actual &&
	grep "README: file format not recognized" err &&
	grep "missing: cannot open" err &&
	test_expect_code 2 cocl-nm --who checksum &&
	test_expect_code 2 cocl-nm --who "" libs &&
	test_expect_code 2 cocl-nm --who &&
	test_expect_code 2 cocl-nm --who a --audit libs
'

test_done
