/* Formatting what a kernel gave to printf. */
#ifndef COCL_RUNTIME_SERVICES_FORMAT_H
#define COCL_RUNTIME_SERVICES_FORMAT_H

#include "lib/buffer.h"

/* TEXT is a format with its arguments, as struct message_chunk describes it. */
void format_message(const void *text, size_t size, struct buffer *out);

#endif
