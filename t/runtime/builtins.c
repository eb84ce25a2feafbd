/* Print the declarations that libcocl would give PoCL for a source that holds the arguments. */
#include <stdio.h>

#include "runtime/compiler/builtins.h"

int main(int argc, char **argv)
{
	struct buffer source = { 0 };
	struct buffer declarations = { 0 };
	bool done;

	for (int i = 0; i < argc; i++)
		buffer_printf(&source, "%s\n", i ? argv[i] : "");
	done = !source.failed && builtins_declare(source.data, true, &declarations);
	if (done)
		fputs(declarations.data, stdout);
	buffer_release(&declarations);
	buffer_release(&source);
	return !done;
}
