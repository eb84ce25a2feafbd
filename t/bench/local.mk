TESTS += t/bench/results.sh
