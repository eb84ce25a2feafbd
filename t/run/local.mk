TESTS += t/run/command.sh
