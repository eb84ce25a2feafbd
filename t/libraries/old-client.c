/* Like Numba, take NAME_v2 for NAME, and leave anything at all where its last parameter would be.
 */
#include <dlfcn.h>
#include <stdint.h>

#define CALL(name, first, second) \
	((int (*)(const void *, intptr_t))dlsym(driver, name))(first, second)

int main(void)
{
	void *driver = dlopen("libcuda.so.1", RTLD_NOW);
	void *context;
	int device = -1;

	if (!driver || CALL("cuInit", 0, 0) || CALL("cuDevicePrimaryCtxRetain", &context, 0) ||
	    CALL("cuCtxPushCurrent_v2", context, 0))
		return 1;
	if (CALL("cuCtxGetDevice_v2", &device, 12345) || device != 0)
		return 2;
	return CALL("cuCtxSynchronize_v2", &device, 0) || CALL("cuCtxSynchronize_v2", context, 0);
}
