/* nvml CASE: ask NVML as programs do, and compare its answers with the runtime's. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

enum {
	UNINITIALIZED = 1,
	INVALID_ARGUMENT = 2,
	NOT_SUPPORTED = 3,
	NOT_FOUND = 6,
	INSUFFICIENT_SIZE = 7,
	DRIVER_NOT_LOADED = 9,
	VERSION_MISMATCH = 25,
	ATTRIBUTE_MAJOR = 75,
	ATTRIBUTE_MINOR = 76,
};

struct pci {
	char short_id[16];
	unsigned int numbers[5];
	char id[32];
};

struct memory {
	uint64_t total, free, used;
};

struct process {
	int id;
	uint64_t bytes;
};

struct properties {
	char name[256];
	uint8_t uuid[16];
	uint64_t rest[128];
};

int nvmlInit_v2(void), nvmlInitWithFlags(unsigned int), nvmlShutdown(void);
int nvmlDeviceGetCount_v2(unsigned int *), nvmlDeviceGetIndex(void *, unsigned int *);
int nvmlDeviceGetHandleByIndex_v2(unsigned int, void **);
int nvmlDeviceGetHandleByUUID(const char *, void **);
int nvmlDeviceGetHandleByPciBusId_v2(const char *, void **);
int nvmlDeviceGetName(void *, char *, unsigned int),
	nvmlDeviceGetUUID(void *, char *, unsigned int);
int nvmlDeviceGetPciInfo_v3(void *, struct pci *), nvmlDeviceGetMemoryInfo(void *, struct memory *);
int nvmlDeviceGetMemoryInfo_v2(void *, uint64_t *);
int nvmlDeviceGetCudaComputeCapability(void *, int *, int *);
int nvmlDeviceGetComputeRunningProcesses(void *, unsigned int *, struct process *);
int nvmlDeviceGetPowerUsage(void *, unsigned int *), nvmlDeviceSetComputeMode(void *, int);
int nvmlSystemGetCudaDriverVersion_v2(int *);
const char *nvmlErrorString(int);
int cudaGetDeviceCount(int *), cudaGetDeviceProperties(struct properties *, int);
int cudaDeviceGetPCIBusId(char *, int, int), cudaDeviceGetAttribute(int *, int, int);
int cudaMalloc(void **, size_t), cudaMemGetInfo(size_t *, size_t *), cudaDriverGetVersion(int *);

static void fail(int line, const char *condition)
{
	printf("line %d: %s\n", line, condition);
	exit(1);
}

static void *device_at(unsigned int index)
{
	void *device;

	CHECK(nvmlDeviceGetHandleByIndex_v2(index, &device) == 0);
	return device;
}

static unsigned int count_devices(void)
{
	unsigned int count;

	CHECK(nvmlDeviceGetCount_v2(&count) == 0);
	return count;
}

/* The device that the runtime has at ORDINAL must be NVML's at INDEX. */
static void compare_identity(unsigned int index, int ordinal)
{
	void *device = device_at(index), *found;
	struct properties properties;
	char text[96], start[16];
	unsigned int found_index;
	struct pci pci;

	CHECK(cudaGetDeviceProperties(&properties, ordinal) == 0);
	CHECK(nvmlDeviceGetName(device, text, sizeof text) == 0);
	CHECK(strncmp(text, properties.name, sizeof text - 1) == 0);
	sprintf(start, "GPU-%08x-", __builtin_bswap32(*(uint32_t *)properties.uuid));
	CHECK(nvmlDeviceGetUUID(device, text, sizeof text) == 0 && strlen(text) == 40);
	CHECK(strncmp(text, start, strlen(start)) == 0);
	CHECK(nvmlDeviceGetHandleByUUID(text, &found) == 0 && found == device);
	CHECK(cudaDeviceGetPCIBusId(text, sizeof text, ordinal) == 0);
	CHECK(nvmlDeviceGetPciInfo_v3(device, &pci) == 0 && strcmp(pci.short_id, text) == 0);
	CHECK(nvmlDeviceGetHandleByPciBusId_v2(pci.id, &found) == 0 && found == device);
	CHECK(nvmlDeviceGetIndex(device, &found_index) == 0 && found_index == index);
}

static void compare_memory(void *device)
{
	const size_t size = 1 << 24;
	size_t free_bytes, total_bytes;
	struct process process;
	struct memory memory;
	unsigned int count = 0;
	void *bytes;

	CHECK(nvmlDeviceGetComputeRunningProcesses(device, &count, NULL) == 0 && !count);
	CHECK(cudaMalloc(&bytes, size) == 0 && cudaMemGetInfo(&free_bytes, &total_bytes) == 0);
	CHECK(nvmlDeviceGetMemoryInfo(device, &memory) == 0 && memory.total == total_bytes);
	CHECK(memory.used >= size && memory.free + memory.used == memory.total);
	CHECK(nvmlDeviceGetComputeRunningProcesses(device, &count, NULL) == INSUFFICIENT_SIZE);
	CHECK(nvmlDeviceGetComputeRunningProcesses(device, &count, &process) == 0 && count == 1);
	CHECK(process.id == getpid() && process.bytes == memory.used);
}

static void agree(void)
{
	int ours[2], theirs[2];

	CHECK(count_devices() == 2);
	compare_identity(0, 0);
	compare_identity(1, 1);
	compare_memory(device_at(0));
	CHECK(nvmlDeviceGetCudaComputeCapability(device_at(1), &ours[0], &ours[1]) == 0);
	CHECK(cudaDeviceGetAttribute(&theirs[0], ATTRIBUTE_MAJOR, 1) == 0 && ours[0] == theirs[0]);
	CHECK(cudaDeviceGetAttribute(&theirs[1], ATTRIBUTE_MINOR, 1) == 0 && ours[1] == theirs[1]);
	CHECK(nvmlSystemGetCudaDriverVersion_v2(ours) == 0 && cudaDriverGetVersion(theirs) == 0);
	CHECK(*ours == *theirs);
}

/* As a pool of workers does, each with a device of its own. */
static void hand_out(void)
{
	CHECK(count_devices() == 2 && wait(NULL) == -1);
	for (unsigned int index = 0; index < 2; index++) {
		char uuid[96];
		int status, count;

		CHECK(nvmlDeviceGetUUID(device_at(index), uuid, sizeof uuid) == 0);
		if (fork() == 0) {
			setenv("CUDA_VISIBLE_DEVICES", uuid, true);
			CHECK(cudaGetDeviceCount(&count) == 0 && count == 1);
			compare_identity(index, 0);
			compare_memory(device_at(index));
			exit(0);
		}
		CHECK(wait(&status) > 0 && status == 0);
	}
}

static void refuse(void)
{
	void *device = device_at(0), *found;
	uint64_t unversioned[5] = { 0 };
	unsigned int number;
	char text[40];

	CHECK(nvmlDeviceGetPowerUsage(device, &number) == NOT_SUPPORTED);
	CHECK(nvmlDeviceSetComputeMode(device, 1) == NOT_SUPPORTED);
	CHECK(strcmp(nvmlErrorString(NOT_SUPPORTED), "Not Supported") == 0);
	CHECK(nvmlDeviceGetHandleByIndex_v2(count_devices(), &found) == INVALID_ARGUMENT);
	CHECK(nvmlDeviceGetHandleByUUID("GPU-0", &found) == NOT_FOUND);
	CHECK(nvmlDeviceGetHandleByPciBusId_v2("0:fe:1f.0", &found) == NOT_FOUND);
	CHECK(nvmlDeviceGetHandleByPciBusId_v2("bus", &found) == INVALID_ARGUMENT);
	CHECK(nvmlDeviceGetUUID(device, text, sizeof text) == INSUFFICIENT_SIZE);
	CHECK(nvmlDeviceGetName(text, text, sizeof text) == INVALID_ARGUMENT);
	CHECK(nvmlDeviceGetMemoryInfo(device, NULL) == INVALID_ARGUMENT);
	CHECK(nvmlDeviceGetMemoryInfo_v2(device, unversioned) == VERSION_MISMATCH);
	CHECK(nvmlInit_v2() == 0 && nvmlShutdown() == 0 && count_devices());
}

int main(int count, char **arguments)
{
	const char *name = count > 1 ? arguments[1] : "";
	unsigned int devices;

	CHECK(nvmlDeviceGetCount_v2(&devices) == UNINITIALIZED);
	if (strcmp(name, "none") == 0)
		CHECK(nvmlInit_v2() == DRIVER_NOT_LOADED && !nvmlInitWithFlags(1) &&
		      !count_devices());
	else
		CHECK(nvmlInit_v2() == 0);
	if (strcmp(name, "agree") == 0)
		agree();
	else if (strcmp(name, "hand-out") == 0)
		hand_out();
	else if (strcmp(name, "refuse") == 0)
		refuse();
	CHECK(nvmlShutdown() == 0);
	CHECK(nvmlShutdown() == UNINITIALIZED);
	puts("PASS");
	return 0;
}
