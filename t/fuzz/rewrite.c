/* Patching and undoing, of executables, libraries, objects and archives. */
#include <string.h>
#include <unistd.h>

#include "lib/file.h"
#include "rewrite/original.h"
#include "rewrite/rewrite.h"
#include "rewrite/triage.h"
#include "t/fuzz/target.h"

#define RESTORED_PATH "fuzz-restored"

static void take_warning(const struct error *warning)
{
	touch_text(warning->text);
}

static const struct rewrite_options options = { .search_path = "/lib", .warn = take_warning };

static void check_refusal(const struct error *error)
{
	require(strncmp(error->text, INPUT_PATH, strlen(INPUT_PATH)) == 0, error->text);
	require(access(OUTPUT_PATH, F_OK) != 0, "a refusal leaves no output");
}

static void check_undo(const uint8_t *original, size_t size)
{
	struct mapped_file restored;
	struct error error;

	require(rewrite_undo(OUTPUT_PATH, RESTORED_PATH, &options, &error) &&
			file_map(&restored, RESTORED_PATH, &error),
		error.text);
	require(restored.size == size && memcmp(restored.data, original, size) == 0,
		"undoing gives the original");
	file_unmap(&restored);
	unlink(RESTORED_PATH);
}

void fuzz_rewrite(const uint8_t *data, size_t size)
{
	struct error error;

	write_input(data, size);
	triage_file(INPUT_PATH);
	if (rewrite_patch(INPUT_PATH, OUTPUT_PATH, &options, &error))
		check_undo(data, size);
	else
		check_refusal(&error);
}

void fuzz_undo(const uint8_t *data, size_t size)
{
	struct original original;
	struct error error;

	write_input(data, size);
	if (!rewrite_undo(INPUT_PATH, OUTPUT_PATH, &options, &error))
		check_refusal(&error);
	original_open(&original, INPUT_PATH, &error);
	original_close(&original);
}
