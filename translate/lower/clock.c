/* Reading the time, and letting it pass. */
#include <string.h>

#include "translate/lower/compute.h"

struct value *read_clock(struct builder *builder, const char *name)
{
	struct value *time = build(builder, OP_CLOCK, TYPE_U64, NO_OPERANDS);

	time->bits = strstr(name, "globaltimer") != NULL;
	if (time->bits)
		builder->kernel->flags |= KERNEL_READS_TIMER;
	if (strstr(name, "_hi"))
		return COMPUTE(builder, DO(_high), TYPE_U64, time);
	return is_one_of(name, "%clock|%globaltimer_lo") ? build_zero_resize(builder, time, 32)
							 : time;
}
