#include "linking/wrapper.h"

#include "lib/confine.h"
#include "lib/file.h"
#include "linking/folders.h"

/* These keep a cache or a log, or send the work elsewhere. The result is the same without them. */
#define RECORDING_LAUNCHERS "ccache sccache distcc icecc time"
#define SHELLS "#!*/sh #!*/bash #!*/dash #!*[/[:space:]]sh[[:space:]]* #!*[[:space:]]sh #!*bash*"
#define ALL_ARGUMENTS "$@ $[*] ${@}"
#define SHELL_SEPARATORS "&& || ; ;; | & >* [12]>*"

enum {
	SCRIPT_SIZE_LIMIT = 1 << 20,
	NESTING_LIMIT = 4,
	LAUNCHER_WORD_LIMIT = 12,
};

/* A line of a script such as: exec gcc -m64 "$@" -lm */
struct forwarding {
	const char *driver;
	struct words before;
	struct words after;
	bool is_whole_line;
};

/* NULL if PROGRAM is not a script. */
static const char *read_script(const char *program)
{
	const char *path = path_of_command(program), *text = NULL;
	struct mapped_file file;
	struct error error;

	if (!path || !file_map(&file, path, &error))
		return NULL;
	if (!file_starts_with(&file, ELFMAG))
		text = file.size > SCRIPT_SIZE_LIMIT
			       ? ""
			       : text_copy((const char *)file.data, file.size);
	file_unmap(&file);
	return text;
}

static bool read_forwarding(struct forwarding *forwarding, const char *line)
{
	struct words words = words_parse(text_replace(line, ";", " ; "));
	struct words *side = &forwarding->before;
	size_t start = 0, end;

	while (start < words.count && (driver_by_name(words.items[start]) == DRIVER_UNKNOWN ||
				       strpbrk(words.items[start], "$=`")))
		start++;
	for (end = start + 1; end < words.count && !text_fits(words.items[end], SHELL_SEPARATORS);
	     end++) {
		if (text_fits(words.items[end], ALL_ARGUMENTS) && side == &forwarding->before)
			side = &forwarding->after;
		else if (strpbrk(words.items[end], "$`*?~<>|&#"))
			return false;
		else
			ZONE_ADD(side, words.items[end]);
	}
	if (side != &forwarding->after)
		return false;
	forwarding->driver = words.items[start];
	forwarding->is_whole_line = end == words.count;
	for (size_t i = 0; i < start; i++)
		forwarding->is_whole_line &= text_fits(words.items[i], "exec ccache");
	return true;
}

/* Put in the script's place the one driver that it passes its arguments to. */
static enum wrapping remove_script(struct command *command, const char *text)
{
	struct words lines = words_split(text_replace(text, "\\\n", " "), "\n");
	struct forwarding found = { 0 };
	bool does_more = false;

	if (!lines.count || (text_starts(text, "#!") && !text_fits(lines.items[0], SHELLS)))
		return WRAPPING_OPAQUE;
	FOR_EACH (whole_line, &lines) {
		const char *line = text_trim(whole_line, " \t");
		struct forwarding forwarding = { 0 };

		if (!*line || line[0] == '#' || text_fits(line, "set?-[eux] set?-[eux][eux]"))
			continue;
		if (!read_forwarding(&forwarding, line))
			does_more = true;
		else if (found.driver)
			return WRAPPING_OPAQUE;
		else
			found = forwarding;
	}
	if (!found.driver)
		return WRAPPING_OPAQUE;
	command->program = found.driver;
	command->driver = driver_by_name(found.driver);
	words_splice(&command->arguments, 0, 0, &found.before);
	words_splice(&command->arguments, command->arguments.count, 0, &found.after);
	command->is_rewritten = true;
	return does_more || !found.is_whole_line ? WRAPPING_BUSY : WRAPPING_PLAIN;
}

/* Some compilers, such as MPICH's and Nix's, are scripts themselves. */
static bool is_toolchains_script(const char *program)
{
	return driver_by_name(program) != DRIVER_UNKNOWN && confine_is_possible() &&
	       path_is_installed(path_of_command(program));
}

static enum driver driver_of_file(const char *program)
{
	const char *path = path_of_command(program);
	enum driver driver = driver_by_name(program);

	return driver == DRIVER_UNKNOWN && path ? driver_by_name(path_resolve(path)) : driver;
}

static enum wrapping remove_scripts(struct command *command)
{
	enum wrapping wrapping = WRAPPING_PLAIN;

	for (unsigned i = 0; i < NESTING_LIMIT && wrapping != WRAPPING_OPAQUE; i++) {
		const char *text = read_script(command->program);

		if (!text || is_toolchains_script(command->program)) {
			command->driver = driver_of_file(command->program);
			return command->driver == DRIVER_UNKNOWN ? WRAPPING_OPAQUE : wrapping;
		}

		enum wrapping own = remove_script(command, text);
		wrapping = MAX(wrapping, own);
	}
	return WRAPPING_OPAQUE;
}

static struct words without_recording(const struct words *launcher)
{
	struct words kept = { 0 };
	bool is_recording = false;

	FOR_EACH (word, launcher) {
		if (program_is_launcher(word))
			is_recording = text_fits(path_name(word), RECORDING_LAUNCHERS);
		if (!is_recording)
			ZONE_ADD(&kept, word);
	}
	return kept;
}

enum wrapping wrapper_remove(struct command *command)
{
	enum wrapping wrapping = remove_scripts(command);

	if (command->has_unknown_launcher) {
		command->launcher = (struct words){ 0 };
		return MAX(wrapping, WRAPPING_BUSY);
	}

	/* A launcher is known by its name only, which a script of the user's may share. */
	command->launcher = without_recording(&command->launcher);
	FOR_EACH (word, &command->launcher)
		if (program_is_launcher(word) && read_script(word))
			return WRAPPING_OPAQUE;
	return wrapping;
}

/* As in "sudo gcc" and "flock FILE gcc". */
static bool take_as_launcher(struct command *command)
{
	for (size_t i = 0; i < MIN(command->typed.count, LAUNCHER_WORD_LIMIT); i++) {
		const char *word = command->typed.items[i];
		struct words skipped = { .items = command->typed.items, .count = i };

		if (text_is(word, "-o") || command->arguments.count <= i ||
		    !text_is(word, command->arguments.items[i]))
			return false;
		if (word[0] == '-' || strchr(word, '=') || driver_by_name(word) == DRIVER_UNKNOWN ||
		    !path_of_command(word))
			continue;
		words_splice(&command->launcher, command->launcher.count, 0,
			     WORDS(command->program));
		words_splice(&command->launcher, command->launcher.count, 0, &skipped);
		words_splice(&command->typed, 0, i + 1, NULL);
		words_splice(&command->arguments, 0, i + 1, NULL);
		command->program = word;
		command->has_unknown_launcher = true;
		return true;
	}
	return false;
}

void wrapper_find_driver(struct command *command)
{
	struct command bare = *command;

	if (remove_scripts(&bare) != WRAPPING_OPAQUE)
		command->driver = bare.driver;
	else if (take_as_launcher(command))
		command->driver = driver_by_name(command->program);
}
