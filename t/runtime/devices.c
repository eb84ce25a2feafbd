/*
 * Print each device's compute capability and name or, given an argument, its UUID. On failure,
 * print the name of the error.
 */
#include <stdio.h>

#include "t/runtime/client.h"

enum {
	MAJOR_ATTRIBUTE = 75,
	MINOR_ATTRIBUTE = 76,
	UUID_OFFSET = 256,
	UUID_BYTES = 16,
};

static void print_uuid(const char *uuid)
{
	printf("GPU");
	for (int i = 0; i < UUID_BYTES; i++)
		printf(i % 2 || i == 2 || i > 10 ? "%02x" : "-%02x", (uint8_t)uuid[i]);
	puts("");
}

int main(int argument_count, char **arguments)
{
	int count;
	cudaError_t status = cudaGetDeviceCount(&count);

	(void)arguments;
	if (status != cudaSuccess)
		puts(cudaGetErrorName(status));
	for (int ordinal = 0; ordinal < count; ordinal++) {
		char properties[1008]; /* they start with the name */
		int major;
		int minor;

		if (cudaGetDeviceProperties(properties, ordinal) ||
		    cudaDeviceGetAttribute(&major, MAJOR_ATTRIBUTE, ordinal) ||
		    cudaDeviceGetAttribute(&minor, MINOR_ATTRIBUTE, ordinal))
			return 1;
		if (argument_count > 1)
			print_uuid(properties + UUID_OFFSET);
		else
			printf("%d.%d %s\n", major, minor, properties);
	}
	return 0;
}
