/* All that libcocl writes goes to stderr through here, a whole line at a time. */
#ifndef COCL_RUNTIME_BASE_LOG_H
#define COCL_RUNTIME_BASE_LOG_H

#include <stdbool.h>

#include "lib/macros.h"

enum log_topic {
	LOG_API,
	LOG_LAUNCH,
	LOG_BUILD,
	LOG_TOPIC_COUNT
};

/* Whether COCL_LOG names the topic. */
bool log_enabled(enum log_topic topic);
void log_trace(enum log_topic topic, const char *format, ...) PRINTF_LIKE(2, 3);

/* Something that the user must know, whatever COCL_LOG says. */
void log_problem(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
