#include "runtime/base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/error.h"

static const char *const topic_names[LOG_TOPIC_COUNT] = {
	[LOG_API] = "api",
	[LOG_LAUNCH] = "launch",
	[LOG_BUILD] = "build",
};

static bool enabled[LOG_TOPIC_COUNT];

static void enable_topic(const char *name)
{
	for (size_t topic = 0; topic < LOG_TOPIC_COUNT; topic++) {
		if (strcasecmp(name, topic_names[topic]) == 0) {
			enabled[topic] = true;
			return;
		}
	}
	log_problem("COCL_LOG: ignoring '%s': the topics are api, launch and build", name);
}

static void read_topics(void)
{
	const char *value = secure_getenv("COCL_LOG");
	char *list = value ? strdup(value) : NULL;
	char *rest = list;

	for (const char *name; (name = strsep(&rest, ", \t\r\n"));)
		if (*name)
			enable_topic(name);
	free(list);
}

bool log_enabled(enum log_topic topic)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_topics);
	return enabled[topic];
}

/* Names come from the program's file, so the text passes through error_set to be made safe. */
static PRINTF_LIKE(2, 0) void write_line(const char *topic, const char *format, va_list arguments)
{
	struct error line;
	char *message;

	if (vasprintf(&message, format, arguments) < 0)
		return;
	error_set(&line, topic, 0, "%s", message);
	fprintf(stderr, "cocl: %s\n", line.text);
	free(message);
}

void log_trace(enum log_topic topic, const char *format, ...)
{
	va_list arguments;

	if (!log_enabled(topic))
		return;
	va_start(arguments, format);
	write_line(topic_names[topic], format, arguments);
	va_end(arguments);
}

void log_problem(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(NULL, format, arguments);
	va_end(arguments);
}
