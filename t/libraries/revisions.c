/*
 * revisions VERSION: build a graph as cuda-core does, with the driver's functions of that version
 * of CUDA.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* x86-64 passes integers and pointers alike, and a function ignores those that it does not take. */
typedef int function(const void *, ...);

#define CALL(name, ...) check(#name, find(#name)(__VA_ARGS__) == 0)
#define CHECK(condition) check(#condition, condition)

enum {
	WITH_NODES = 11030,
	WITH_EDGE_DATA = 12030,
	CAPTURE_ACTIVE = 1,
	REPLACE_DEPENDENCIES = 1,
};

static int (*get_address)(const char *, function **, int, uint64_t, int *);
static int version;

static void check(const char *what, int holds)
{
	if (holds)
		return;
	printf("%s fails\n", what);
	exit(1);
}

static function *find(const char *name)
{
	function *found = NULL;

	check(name, get_address(name, &found, version, 0, NULL) == 0 && found);
	return found;
}

static size_t count_last_nodes(void *stream)
{
	size_t count = SIZE_MAX;
	void *graph, *nodes;
	int status = 0;
	uint64_t id;

	if (version >= WITH_EDGE_DATA)
		CALL(cuStreamGetCaptureInfo, stream, &status, &id, &graph, &nodes, NULL, &count);
	else
		CALL(cuStreamGetCaptureInfo, stream, &status, &id, &graph, &nodes, &count);
	CHECK(status == CAPTURE_ACTIVE);
	return count;
}

static void *capture(void *stream, uint32_t *words)
{
	void *graph;

	CALL(cuStreamBeginCapture, stream, 0);
	CALL(cuMemsetD32Async, words, 7, (size_t)1, stream);
	CHECK(count_last_nodes(stream) == (version >= WITH_NODES ? 1 : SIZE_MAX));
	if (version >= WITH_EDGE_DATA)
		CALL(cuStreamUpdateCaptureDependencies, stream, NULL, NULL, NULL,
		     REPLACE_DEPENDENCIES);
	else if (version >= WITH_NODES)
		CALL(cuStreamUpdateCaptureDependencies, stream, NULL, NULL, REPLACE_DEPENDENCIES);
	CHECK(count_last_nodes(stream) == (version >= WITH_NODES ? 0 : SIZE_MAX));
	CALL(cuMemsetD32Async, words + 1, 8, (size_t)1, stream);
	CALL(cuStreamEndCapture, stream, &graph);
	return graph;
}

int main(int count, char **arguments)
{
	void *context, *stream, *graph, *node, *executable, *event, *found;
	uint64_t parameters[4] = { 0 };
	uint32_t *words;

	version = count > 1 ? (int)strtol(arguments[1], NULL, 10) : 0;
	get_address = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
	CALL(cuInit, NULL);
	CALL(cuDevicePrimaryCtxRetain, &context, 0);
	CALL(cuCtxSetCurrent, context);
	CALL(cuStreamCreate, &stream, 0);
	CALL(cuEventCreate, &event, 0);
	CALL(cuMemAllocManaged, &words, 2 * sizeof *words, 1);
	graph = capture(stream, words);
	CALL(cuGraphAddEventRecordNode, &node, graph, NULL, NULL, event);
	CALL(cuGraphEventRecordNodeGetEvent, node, &found);
	CHECK(found == event);
	if (version >= WITH_EDGE_DATA)
		CALL(cuGraphInstantiateWithParams, &executable, graph, parameters);
	else
		CALL(cuGraphInstantiate, &executable, graph, NULL, NULL, NULL);
	CALL(cuGraphLaunch, executable, stream);
	CALL(cuCtxSynchronize, NULL);
	CHECK(words[0] == 7 && words[1] == 8);
	puts("PASS");
	return 0;
}
