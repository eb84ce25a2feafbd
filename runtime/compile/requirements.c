#include "runtime/compile/requirements.h"

#include <string.h>

#include "runtime/base/log.h"

bool requires_device_fence(const struct kernel_code *code)
{
	return strstr(code->source, "COCL_SCOPED_FENCE");
}

/* With doubles, the embedded code has a quicker way to divide. */
uint32_t required_adaptations(const struct device *device, const struct kernel_code *code)
{
	if ((code->flags & KERNEL_USES_SUBNORMALS) && !device->has_subnormals)
		return ADAPT_SUBNORMALS;
	if ((code->flags & KERNEL_DIVIDES_EXACTLY) && !device->has_exact_division &&
	    !device->has_double)
		return ADAPT_DIVISION;
	return 0;
}

/* NULL if the device has all that the kernel uses. */
static const char *find_lack(const struct device *device, const struct kernel_code *code)
{
	if ((code->flags & KERNEL_USES_DOUBLE) && !device->has_double)
		return "double precision";
	if (device->fence == FENCE_NONE && !device->is_cpu && requires_device_fence(code))
		return "a fence between blocks";
	if ((code->flags & KERNEL_READS_TIMER) && !device_has_timer(device))
		return "a timer";
	return NULL;
}

bool requirements_are_met(const struct device *device, const char *name,
			  const struct kernel_code *code)
{
	const char *lack = find_lack(device, code);

	if (lack)
		log_problem("cannot run kernel %s: it uses %s, which %s lacks", name, lack,
			    device->name);
	return !lack;
}
