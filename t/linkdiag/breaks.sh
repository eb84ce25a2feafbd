#!/bin/bash
# BREAKS (default 20) is the number of links to break, and SEED (default 1) chooses how.
# shellcheck disable=SC2016,SC2034
test_description='cocl-linkdiag repairs working links that are broken at random'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/linkdiag/lib.sh
. "$SOURCE/t/linkdiag/lib.sh"

BREAKS=${BREAKS:-20}
RANDOM=${SEED:-1}
BREAKS_PER_PROJECT=18
LLVM_SHARE=10 # one break in this many is of the LLVM client
STRANGERS=(-lm -lz -lpthread -lnosuch -L/nowhere -static -shared -pie '-Wl,-Bstatic'
	'-Wl,--as-needed' '-Wl,--whole-archive' '-Wl,--no-whole-archive')

# Library N calls one or two of those after it, and perhaps the system's. Sets words.
generate_library() {
	local number=$1 count=$2 folder=part$((RANDOM % 3)) calls=0 callee body
	local -a system=('' '' '+ (int)cbrt(n)' '+ (int)compressBound(n)')

	body="double cbrt(double); unsigned long compressBound(unsigned long);"
	for callee in $((number + 1)) $((number + 2 + RANDOM % 2)); do
		((callee < count)) && body+=" int f$callee(int);" && calls+=" + f$callee(n)"
	done
	body+=" int f$number(int n) { return 1 + $calls + (n > 9 ? 0 ${system[RANDOM % 4]} : 0); }"
	if ((RANDOM % 3 == 0)); then
		library "$folder/libpart$number.so" "$body" && words+=("-Wl,-rpath,$folder")
	else
		compile "f$number.c" "$body" && archive "$folder/libpart$number.a" "f$number.o"
	fi
	[[ " ${words[*]} " == *" -L$folder "* ]] || words+=("-L$folder")
	words+=("-lpart$number")
}

# A program of objects, archives, shared libraries, a cycle and a whole archive. Sets words.
generate_project() {
	local count=$((3 + RANDOM % 4)) position=-fPIC number

	words=(main.o extra.o)
	((RANDOM % 3)) || { position=-fno-pic && words+=(-no-pie); }
	compile main.c 'int f0(int), ping(int), extra(void), table[4];
		int main(int n, char **v) { return table[n] || !f0(n) || ping(2) || extra(); }' $position
	compile extra.cpp 'extern "C" int extra() { try { throw 0; } catch (int n) { return n; } }'
	compile ping.c 'int pong(int); int ping(int n) { return pong(n); }'
	compile pong.c 'int last(int); int pong(int n) { return last(n); }'
	compile last.c 'int last(int n) { return n - 2; }'
	compile hook.c 'int hook(void) { return 0; }'
	archive cycle/libping.a ping.o last.o && archive cycle/libpong.a pong.o && archive libhook.a hook.o
	words+=('-Wl,--whole-archive' libhook.a '-Wl,--no-whole-archive' -Lcycle '-Wl,-Bstatic'
		'-Wl,--start-group' -lping -lpong '-Wl,--end-group' '-Wl,-Bdynamic')
	for ((number = 0; number < count; number++)); do
		generate_library "$number" "$count"
	done
	words+=(-lz -lm -lstdc++)
}

prepare_llvm_client() {
	gcc -c -I"$(llvm-config --includedir)" "$SOURCE/t/linkdiag/client.c" -o client.o &&
		read -ra words <<<"client.o -L$(llvm-config --libdir) \
			$(llvm-config --link-static --libs analysis bitwriter) -lz -ltinfo -lm -lstdc++"
}

# Drop, move or swap one of words. Sets broken.
mutate() {
	local index=$((RANDOM % ${#words[@]})) place=$((RANDOM % ${#words[@]}))

	broken=("${words[@]:0:index}" "${words[@]:index+1}")
	case $((RANDOM % 4)) in
	0) ;;
	1) broken=("${broken[@]:0:place}" "${words[index]}" "${broken[@]:place}") ;;
	2) broken=("${words[@]}") && broken[index]=${words[place]} && broken[place]=${words[index]} ;;
	3) broken=("${words[@]}") && broken[index]=${STRANGERS[RANDOM % ${#STRANGERS[@]}]} ;;
	esac
}

# break_links COUNT: mutate words until COUNT links have failed. Logs each command by its result.
break_links() {
	local left=$1 result
	local -a command

	gcc -o app "${words[@]}" && ./app || return
	while ((left > 0)); do
		mutate
		command=(gcc -o app "-fuse-ld=${LINKERS[RANDOM % ${#LINKERS[@]}]}" "${broken[@]}")
		if "${command[@]}" 2>/dev/null; then
			result=quiet
			cocl-linkdiag -- "${command[@]}" >report.json 2>/dev/null || result=false-finding
		else
			left=$((left - 1)) result=repaired
			timeout 300 cocl-linkdiag --json -- "${command[@]}" >report.json
			fixed_command_works || result=unrepaired
		fi
		echo "$result ${PWD##*/} ${command[*]}" >>../results
	done
}

# in_folder NAME COMMAND: run COMMAND in a new folder, in this shell so that RANDOM goes on.
in_folder() {
	mkdir "$1" && cd "$1" && eval "$2" && cd ..
}

results() {
	grep -c "^$1 " results
}

llvm_breaks=0
if [[ -f $(llvm-config --libdir 2>/dev/null)/libLLVMCore.a ]]; then
	test_set_prereq LLVM_ARCHIVES
	llvm_breaks=$((BREAKS / LLVM_SHARE))
fi

test_expect_success 'break the links of generated projects' '
	for ((rest = BREAKS - llvm_breaks; rest > 0; rest -= BREAKS_PER_PROJECT)); do
		in_folder project$rest "generate_project &&
			break_links $((rest < BREAKS_PER_PROJECT ? rest : BREAKS_PER_PROJECT))" || return
	done
'
test_expect_success LLVM_ARCHIVES 'break the link of an LLVM client' '
	in_folder llvm "prepare_llvm_client && break_links $llvm_breaks"
'
echo "# $(results repaired) of $BREAKS breaks repaired;" \
	"$(results false-finding) findings on $(results "\(quiet\|false-finding\)") working links"
grep -v '^repaired \|^quiet ' results | sed 's/^/# /'

test_expect_success 'at least 95% of the breaks get a command that works' '
	(($(results repaired) * 100 >= BREAKS * 95))
'
test_expect_success 'no working link gets a finding' '
	(($(results quiet) > 0 && $(results false-finding) == 0))
'
test_done
