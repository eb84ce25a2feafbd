/* A host program in C, whose scenarios each do to their process what real programs do. */
#ifndef COCL_T_RUNTIME_PROCESS_HOST_H
#define COCL_T_RUNTIME_PROCESS_HOST_H

#include <err.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REQUIRE(condition) ((condition) ? (void)0 : errx(1, "failed: %s", #condition))
#define AWAIT_FLAG "again: ld.volatile.global.u32 v, [p]; setp.eq.u32 q, v, 0; @q bra again;"

enum {
	NOT_INITIALIZED = 3,
	ILLEGAL_ADDRESS = 700,
	NON_BLOCKING_STREAM = 1,
};

struct scenario {
	const char *name;
	void (*run)(void);
};

/* Each ends with an empty one. */
extern const struct scenario compiler_scenarios[], life_scenarios[], thread_scenarios[];

int cudaDeviceReset(void);
int cudaDeviceSetLimit(int limit, size_t value);
int cudaDeviceSynchronize(void);
int cudaDriverGetVersion(int *version);
int cudaFree(void *pointer);
int cudaLaunchHostFunc(void *stream, void (*function)(void *data), void *data);
int cudaMalloc(void *pointer, size_t size);
int cudaMallocHost(void *pointer, size_t size);
int cudaMemcpy(void *to, const void *from, size_t size, int kind);
int cudaStreamCreateWithFlags(void **stream, unsigned int flags);

/* Launch BLOCKS threads of a new kernel NAME, whose PTX has the pointer in `p`, and `v` and `q`. */
int launch(const char *name, const char *code, volatile void *pointer, unsigned int blocks,
	   void *stream);

/* A zero in pinned memory. */
volatile uint32_t *make_flag(void);

/* Compile and run a kernel that no call with another VALUE has. */
void check_new_kernel(uint32_t value);

/* The same for the kernels of cuBLAS, CLBlast and VkFFT. */
void check_libraries(void);

#endif
