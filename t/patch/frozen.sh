#!/bin/bash
# shellcheck disable=SC2016,SC2034
test_description='what an earlier cocl patched still runs, and can be undone'
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# If a test here fails, the fault is never in the file. Its kernels are another translator's, so
# libcocl translates its PTX again.
plain_hash=ed2ddcb730d0a89052e15382de25de4ba4adaca8d323292f44e147f3614da7b1
appended_hash=8195b875b081b06173f018ed3df49a08d8a7fddf031a838b861d531099a0a178

while read -r name original_hash; do
	frozen=$SOURCE/t/patch/frozen/$name
	test_expect_success "$name runs, and a function that libcocl lacks fails by name" '
		install "$frozen" program &&
		expect_pass LD_LIBRARY_PATH="$COCL_BUILD/runtime/.libs" ./program 2>err &&
		grep "cudaFromTheFuture is not supported" err
	' </dev/null
	test_expect_success "$name is undone" '
		cocl-patch --undo "$frozen" -o original &&
		echo "$original_hash  original" | sha256sum --check
	' </dev/null
done <<END
format-1 $plain_hash
format-1-translation-5 $plain_hash
format-2 $appended_hash
END

test_done
