# List the names of the rows in operations/*.def, each once.
BEGIN { FS = "[(,]" }
/^ROW/ && !seen[$2]++ { print "OPERATION(" $2 ")" }
