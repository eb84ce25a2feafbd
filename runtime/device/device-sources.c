#include "runtime/device/device-sources.h"

#include <signal.h>
#include <string.h>

#include "runtime/base/log.h"
#include "runtime/compiler/client.h"
#include "runtime/compiler/environment.h"
#include "runtime/cpu/device.h"
#include "runtime/workarounds/shelter.h"
#include "runtime/workarounds/shutdown.h"

/* One driver's devices. */
struct source {
	const char *driver;
	struct error failure; /* empty if there is none */
	size_t count;
	struct driver_device devices[DRIVER_DEVICE_LIMIT];
	bool is_ours[DRIVER_DEVICE_LIMIT];
};

/* Returns whether it has other devices, for which the program must load it. */
static bool add_our_devices(struct source *source, struct reader description)
{
	bool has_others = false;

	for (; reader_left(&description) && source->count < DRIVER_DEVICE_LIMIT; source->count++) {
		bool is_offered = reader_u8(&description);
		uint32_t size = reader_u32(&description);
		const uint8_t *answers = reader_take(&description, size);

		source->is_ours[source->count] = is_offered && answers &&
						 cpu_device_create(reader_over(answers, size),
								   &source->devices[source->count]);
		has_others |= !is_offered;
	}
	return has_others;
}

/* Returns as add_our_devices does. */
static bool ask_compiler_process(struct source *source)
{
	struct buffer request = { 0 };
	struct buffer reply = { 0 };
	bool has_others = false;

	*source->failure.text = '\0';
	request_start(&request, REQUEST_DESCRIBE, source->driver);
	if (client_ask(&request, &reply) == CL_SUCCESS)
		has_others = add_our_devices(source, reader_over(reply.data, reply.size));
	else if (reply.size)
		error_set(&source->failure, NULL, 0, "%.*s", (int)strcspn(reply.data, "\n"),
			  reply.data);
	buffer_release(&request);
	buffer_release(&reply);
	return has_others;
}

static void hide_search_path(bool hides)
{
	environment_hide("LD_LIBRARY_PATH", hides);
	client_stop(false);
}

/* A program's own libraries, such as an old libstdc++, may be in the driver's way. */
static bool describe_elsewhere(struct source *source)
{
	bool has_others = ask_compiler_process(source);

	if (source->count || !*environment_get("LD_LIBRARY_PATH"))
		return has_others;
	hide_search_path(true);
	has_others = ask_compiler_process(source);
	if (!source->count)
		hide_search_path(false);
	return has_others;
}

static void add_loaded_devices(struct source *source)
{
	struct driver_device devices[DRIVER_DEVICE_LIMIT];
	size_t count = driver_load(source->driver, devices, &source->failure);

	for (size_t i = 0; i < count; i++)
		if (!source->is_ours[i])
			source->devices[i] = devices[i];
	source->count = MAX(source->count, count);
}

/* As they start, drivers have LLVM take over SIGINT, SIGSEGV and more. Those are the program's. */
static void load_keeping_signal_handlers(void *source)
{
	struct sigaction before[SIGSYS + 1] = { 0 };

	for (int number = 1; number <= SIGSYS; number++)
		sigaction(number, NULL, &before[number]);
	add_loaded_devices(source);
	for (int number = 1; number <= SIGSYS; number++) {
		struct sigaction after;

		if (sigaction(number, NULL, &after) == 0 &&
		    after.sa_handler != before[number].sa_handler)
			sigaction(number, &before[number], NULL);
	}
	shutdown_arrange();
}

/* To ask would start any other driver twice, which takes a GPU's a third of a second. */
static bool may_be_ours(const char *driver)
{
	return quirks_may_give_machine_code(driver) || strcmp(driver, DRIVER_LOADER) == 0;
}

/* A driver may be listed twice, even under two names. */
static bool is_known(const struct device *devices, size_t count, cl_device_id id)
{
	for (size_t i = 0; i < count; i++)
		if (devices[i].id == id)
			return true;
	return false;
}

static bool has_our_device(const struct device *devices, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (devices[i].runs_on_our_threads)
			return true;
	return false;
}

/* A second such driver would only offer the same processor again. */
static size_t add_driver(const char *driver, struct device *devices, size_t count, size_t limit,
			 struct error *failure)
{
	struct source source = { .driver = driver };

	if (may_be_ours(driver) && has_our_device(devices, count))
		return count;
	if (!may_be_ours(driver) || describe_elsewhere(&source))
		shelter_start_driver(load_keeping_signal_handlers, &source);
	if (*source.failure.text) {
		error_set(failure, NULL, 0, "the driver %s does not start: %s", driver,
			  source.failure.text);
		log_trace(LOG_BUILD, "%s", failure->text);
	}
	for (size_t i = 0; i < source.count && count < limit; i++)
		if (source.devices[i].id && !is_known(devices, count, source.devices[i].id))
			devices[count++] =
				(struct device){ .platform = source.devices[i].platform,
						 .id = source.devices[i].id,
						 .driver = driver,
						 .index_in_driver = i,
						 .runs_on_our_threads = source.is_ours[i] };
	return count;
}

size_t device_sources_find(struct device *devices, size_t limit, struct error *failure)
{
	static struct buffer drivers;
	size_t count = 0;

	environment_keep();
	environment_hide("LD_AUDIT", true);
	/* Any other preloaded libraries are meant for the program, and may need it. */
	if (!drivers_list(&drivers))
		environment_hide("LD_PRELOAD", true);
	for (struct reader names = reader_over(drivers.data, drivers.size); reader_left(&names);)
		count = add_driver(reader_text(&names), devices, count, limit, failure);
	return count;
}
