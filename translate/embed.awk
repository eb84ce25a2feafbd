# Write OpenCL files as one C string. A blank line ends each file, as it ends an item.
FNR == 1 { print "\"\\n\"" }

# Of a header in abi/, a kernel needs neither the guard, the includes nor the comments. A struct
# loses its blank lines, so that it is one item.
FILENAME ~ /abi\/[^\/]*\.h$/ && ($0 != "" || in_braces) {
	in_braces += ($0 ~ /^(struct|enum) .*[{]$/) - ($0 == "};")
	if (in_comment)
		$0 = "/*" $0
	sub(/[ \t]*\/\*.*\*\//, "")
	in_comment = sub(/[ \t]*\/\*.*/, "")
	if ($0 == "" || /^#/)
		next
}

{
	line = ""
	for (i = 1; i <= length($0); i++) {
		character = substr($0, i, 1)
		line = line (index("\\\"?", character) ? "\\" : "") character
	}
	print "\"" line "\\n\""
}
END { print "\"\\n\"" }
