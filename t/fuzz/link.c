/* The texts that cocl-linkdiag reads: linker and version scripts, response files, sources and logs.
 */
#include "linking/link.h"
#include "diagnose/diagnosis.h"
#include "diagnose/source-text.h"
#include "linking/script.h"
#include "t/fuzz/target.h"

/* A script that names INPUT_PATH includes itself. */
static void follow_script(void)
{
	struct link_line line = { .sysroot = "" };
	struct link_inputs inputs = { 0 };
	struct error error;

	link_find_inputs(&line, &(struct step){ .word = INPUT_PATH }, &inputs, &error);
	FOR_EACH (input, &inputs)
		touch_text(input->word);
}

static void read_response_file(void)
{
	struct command command;
	struct error error;

	command_start(&command, WORDS("ld", "@" INPUT_PATH));
	if (command_expand(&command, &error))
		driver_guess(&command);
}

static bool read_as_script(UNUSED void *data, UNUSED struct error *error)
{
	struct binary *binary = binary_open(INPUT_PATH);

	if (binary->content == CONTENT_TEXT) {
		struct words names = version_script_names(binary);

		FOR_EACH (name, &names)
			touch_text(name);
		follow_script();
		read_response_file();
	}
	source_text_read(INPUT_PATH);
	return true;
}

void fuzz_script(const uint8_t *data, size_t size)
{
	struct member member = { .data = data, .size = size };

	/* Only text is read as a script, and LLVM would read these. */
	if (member_is_foreign(&member))
		return;
	write_input(data, size);
	run_in_zone(read_as_script);
}

static bool read_as_log(UNUSED void *data, struct error *error)
{
	struct diagnosis diagnosis = { 0 };

	diagnose_log(&diagnosis, INPUT_PATH, error);
	FOR_EACH (finding, &diagnosis.findings) {
		require(finding->explanation && *finding->explanation, "a finding is explained");
		touch_text(finding->fix);
		touch_text(finding->target);
		FOR_EACH (symbol, &finding->symbols)
			touch_text(symbol);
	}
	return true;
}

void fuzz_log(const uint8_t *data, size_t size)
{
	write_input(data, size);
	run_in_zone(read_as_log);
}
