#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description="The translator's version follows its sources, and nothing else"
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# run_make ARGUMENT...: the build's own rule, on the copy of the sources.
run_make() {
	make --silent --file="$COCL_BUILD/Makefile" --old-file="$COCL_BUILD/Makefile" \
		--old-file=Makefile srcdir=copy VPATH=copy "$@"
}

test_expect_success 'it is the same in another folder and locale, and is made only once' '
	mkdir copy &&
	cp -R "$SOURCE/lib" "$SOURCE/translate" copy &&
	rm -f copy/translate/*.inc &&
	LC_ALL=C.UTF-8 run_make translate/version.inc &&
	test_cmp "$COCL_BUILD/translate/version.inc" translate/version.inc &&
	run_make --question translate/version.inc
'

# nvvm/ makes PTX, which is a translation's input.
test_expect_success 'every source of the translator counts' '
	run_make --eval="sources: ; @printf \"%s\\n\" \$(translator_sources)" sources | sort >counted &&
	(cd copy && find translate -path translate/nvvm -prune -o -type f -print) |
		grep -E "\.(c|h|cl|def|awk)$" | sort | comm -23 - counted >forgotten &&
	test_must_be_empty forgotten
'

test_expect_success 'a change to one gives a new version' '
	for file in translate/{abi/texture.h,device/float.cl,operations/float.def,passes/ssa.c} lib/map.c; do
		cp translate/version.inc before &&
		find copy translate -type f -exec touch -d yesterday {} + &&
		touch -d "1 hour ago" translate/version.inc &&
		echo >>copy/$file &&
		run_make translate/version.inc &&
		! cmp before translate/version.inc || return
	done
'

test_done
