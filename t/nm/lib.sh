# shellcheck shell=bash
# What the tests of cocl-nm share. Source it after t/lib.sh.

# The flags that every listing is compared under.
NM_FLAG_SETS=(
	'' -A -a -B -C -g -j -n -P -p -r -S --print-armap '-t d' '-t o' --defined-only -u -W --size-sort
	'--size-sort -S -r' '-n -r -a' '-A -C -P' '-A -j' '-a -S -p' '--print-armap -C' '-P -t d'
	--format=sysv '--format=sysv -a -A' '--format=sysv -u -C' --format=just-symbols
)

# same_as PEER ARGUMENT...: cocl-nm prints what PEER does, and exits as it does.
same_as() {
	"$1" "${@:2}" >expected 2>expected.err
	echo "status $?" >>expected
	cocl-nm "${@:2}" >actual 2>actual.err
	echo "status $?" >>actual
	diff expected actual || { echo "differs from: $*" && false; }
}

# always_same_as PEER ARGUMENT...: and so it does under each set of flags.
always_same_as() {
	local flags words

	for flags in "${NM_FLAG_SETS[@]}"; do
		read -ra words <<<"$flags"
		same_as "$1" "${words[@]}" "${@:2}" || return
	done
}

# compile OUTPUT SOURCE [FLAG...]: make a PIC object from C, or from C++ after -xc++.
compile() {
	gcc -xc -fPIC -c "${@:3}" -o "$1" - <<<"$2"
}

# archive NAME SOURCE...: make libNAME.a, with a member NAME1.o and so on for each C source.
archive() {
	local number

	for ((number = 1; number < $#; number++)); do
		compile "$1$number.o" "${*:number+1:1}" && ar rc "lib$1.a" "$1$number.o" || return
	done
}

# overwrite FILE OFFSET BYTES: BYTES may have printf's escapes.
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# A source with a symbol of nearly every kind, for any target.
write_sample() {
	cat >sample.cc <<-'END'
		namespace ns {
		int plain(int x) { return x; }
		template <class T> T generic(T t) { static T kept; return kept += t; }
		template int generic<int>(int);
		struct Shape { virtual int area() const; };
		int Shape::area() const { return 1; }
		}
		extern "C" {
		int data = 3, zero, Zebra[9];
		extern const int constant = 5;
		static int hidden_count;
		int elsewhere(int);
		__attribute__((weak)) int weak_function() { return hidden_count++; }
		__attribute__((weak)) int weak_data = 1;
		__attribute__((weak)) extern int weak_reference;
		int use() { return elsewhere(constant) + weak_reference; }
		}
	END
}
