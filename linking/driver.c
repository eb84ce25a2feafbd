/* Get the linker's own line from the compiler driver that would run it, and try a link. */
#include "linking/folders.h"
#include "linking/line.h"
#include "linking/trial.h"
#include "linking/wrapper.h"

/* Options that mean nothing when compiling, or that would write beside the user's files. */
#define NOT_FOR_COMPILING \
	"-[lL]?* -Wl,* -shared -static* -pie -no-pie -rdynamic -fuse-ld=* -M* -o?*"
#define NOT_FOR_COMPILING_WITH_VALUE "-o -Xlinker -MF -MJ -MT -MQ -T -u -z -x"

/* A source file is compiled again only if a correction changes how. */
struct compilations {
	struct map objects_by_command;
	struct map sources_by_object;
	unsigned count;
};

static struct words options_for_compiling(const struct command *command)
{
	struct words options = { 0 };

	for (size_t i = 0; i < command->arguments.count; i++) {
		const char *word = command->arguments.items[i];

		if (text_fits(word, NOT_FOR_COMPILING_WITH_VALUE))
			i++;
		else if (!command_is_input(command, i) && !text_fits(word, NOT_FOR_COMPILING))
			ZONE_ADD(&options, word);
	}
	return options;
}

/* gfortran writes a file for each module, to the working folder or to that of -J. */
static void divert_modules(struct words *options, const char *folder)
{
	for (size_t i = 0; i < options->count; i++)
		if (text_starts(options->items[i], "-J"))
			options->items[i] = text_format("-I%s", options->items[i] + strlen("-J"));
	ZONE_ADD(options, text_format("-J%s", folder));
}

/* Returns the object, or NULL. LANGUAGE is the value of -x. */
static const char *compile(const struct command *command, const char *source, const char *language)
{
	struct compilations *done = ZONE_STATE(struct compilations, NULL);
	struct command compiler = *command;
	struct error error;
	const char *folder = scratch_folder(&error);

	if (!folder || !path_is_file(source) || text_starts(source, "/dev/"))
		return NULL;
	compiler.is_rewritten = true;
	compiler.arguments = options_for_compiling(command);
	if (text_fits(source, "*.[fF] *.[fF][09][0358]"))
		divert_modules(&compiler.arguments, folder);
	if (language)
		words_add_all(&compiler.arguments, WORDS("-x", language));
	words_add_all(&compiler.arguments, WORDS("-c", source));

	struct words words = command_words(&compiler);
	void **known = zone_slot(&done->objects_by_command, words_for_shell(&words));
	if (*known)
		return *known;

	const char *object = text_format("%s/source-%u.o", folder, done->count++);
	words_add_all(&compiler.arguments, WORDS("-o", object));
	if (!trial_run(&compiler).outcome.succeeded)
		return NULL;
	*zone_slot(&done->sources_by_object, object) = (void *)source;
	*known = (void *)object;
	return object;
}

/*
 * Make a command whose inputs all reach the linker. False if a source file does not compile, or was
 * the standard input, which is spent.
 */
static bool prepare_question(struct command *question, const struct command *command)
{
	const char *language = NULL;

	*question = *command;
	if (command->driver == DRIVER_LINKER)
		return true;
	question->arguments = (struct words){ 0 };
	for (size_t i = 0; i < command->arguments.count; i++) {
		const char *word = command->arguments.items[i];
		bool is_input = command_is_input(command, i) || text_is(word, "-");

		if (text_is(word, "-x") && i + 1 < command->arguments.count) {
			word = command->arguments.items[++i];
			language = text_is(word, "none") ? NULL : word;
			continue;
		}
		if (text_fits(word, "-x?*") && command->driver != DRIVER_NVCC) {
			language = text_is(word, "-xnone") ? NULL : word + strlen("-x");
			continue;
		}
		if (is_input && (language || path_is_source(word))) {
			word = compile(command, word, language);
			question->is_rewritten = true;
		} else if (is_input && !path_exists(word) &&
			   text_fits(word, "*.o *.a *.so *.so.*")) {
			/* The driver would stop at a file that is not there. */
			ZONE_ADD(&question->arguments, "-Xlinker");
			question->is_rewritten = true;
		}
		if (!word)
			return false;
		ZONE_ADD(&question->arguments, word);
	}
	return true;
}

/* The last job that the driver lists, which is the link. Each job's line starts with MARK. */
static struct words ask_for_last_job(const struct command *command, const char *option,
				     const char *mark, struct trial *trial)
{
	struct command question = *command;
	struct words job = { 0 };

	words_splice(&question.arguments, 0, 0, WORDS(option));
	*trial = trial_run(&question);

	struct words lines = words_split(trial->outcome.output, "\n");
	FOR_EACH (line, &lines) {
		struct words found =
			words_parse(text_starts(line, mark) ? line + strlen(mark) : "");

		if (found.count > 1 && (text_is(path_name(found.items[0]), "collect2") ||
					driver_by_name(found.items[0]) != DRIVER_UNKNOWN))
			job = found;
	}
	return job;
}

static struct words ask_compiler(const struct command *command, struct trial *trial)
{
	struct words job = ask_for_last_job(command, "-###", " ", trial);

	if (!job.count || driver_by_name(job.items[0]) == DRIVER_COMPILER)
		return (struct words){ 0 };
	return job;
}

/* nvcc hands the link to a host compiler, with the object from its device link. */
static struct words ask_nvcc(const struct command *command, struct trial *trial)
{
	struct words job = ask_for_last_job(command, "--dryrun", "#$ ", trial), kept = { 0 };
	struct command host;
	struct trial host_trial;

	FOR_EACH (word, &job)
		if (!text_fits(word, "*/tmpxft_*_dlink.o"))
			ZONE_ADD(&kept, word);
	if (!kept.count)
		return kept;
	command_start(&host, &kept);
	if (!command_looks_like_link(&host) || wrapper_remove(&host) == WRAPPING_OPAQUE)
		return (struct words){ 0 };
	return ask_compiler(&host, &host_trial);
}

static struct words linker_words(const struct command *command)
{
	struct words words = command->arguments;

	words_splice(&words, 0, 0, WORDS(command->program));
	return words;
}

static void name_compiled_sources(struct link_line *line)
{
	const struct compilations *done = ZONE_STATE(struct compilations, NULL);

	FOR_EACH (step, &line->steps) {
		step->source = map_get_name(&done->sources_by_object, step->word);
		if (step->source && binary_open(step->word))
			binary_unit(binary_open(step->word))->label = step->source;
	}
}

/* Only if all that it names is a file that a linker takes: it may be no compiler at all. */
static struct link_line *guess_for_wrapper(const struct command *command)
{
	for (size_t i = 0; i < command->arguments.count; i++) {
		const struct binary *binary = binary_open(command->arguments.items[i]);

		if (command_is_input(command, i) && (!binary || binary->content == CONTENT_TEXT))
			return NULL;
	}

	struct link_line *line = driver_guess(command);
	if (line)
		line->may_lack_inputs = true;
	return line;
}

bool driver_ask(const struct command *command, struct link_line **line, struct error *error)
{
	struct command bare = *command, question;
	struct trial trial = { .has_run = true };
	struct words words;

	*line = NULL;
	if (wrapper_remove(&bare) == WRAPPING_OPAQUE) {
		*line = guess_for_wrapper(command);
		return true;
	}
	if (!prepare_question(&question, &bare))
		return true;
	if (question.driver == DRIVER_LINKER)
		words = linker_words(&question);
	else if (question.driver == DRIVER_NVCC)
		words = ask_nvcc(&question, &trial);
	else
		words = ask_compiler(&question, &trial);
	if (!trial.has_run)
		*line = guess_for_wrapper(&bare);
	if (!words.count)
		return true;
	if (!response_files_expand(&words, error))
		return false;
	*line = line_parse(&words, &question);
	if (trial.output)
		(*line)->output = trial.output;
	name_compiled_sources(*line);
	return true;
}

enum trial_result driver_try(const struct command *command, struct outcome *outcome)
{
	struct command bare = *command, question;
	enum wrapping wrapping = wrapper_remove(&bare);

	if (wrapping == WRAPPING_OPAQUE)
		return TRIAL_UNDECIDED;
	if (!prepare_question(&question, &bare))
		return TRIAL_DOES_NOT_COMPILE;

	struct trial trial = trial_run(&question);
	*outcome = trial.outcome;
	if (outcome->succeeded)
		return trial.is_faithful && wrapping == WRAPPING_PLAIN ? TRIAL_WORKS : TRIAL_LINKS;
	return trial.has_run ? TRIAL_FAILS : TRIAL_UNDECIDED;
}

static void add_guessed_defaults(const struct command *command, struct words *words)
{
	struct words folders = folders_of_compiler();

	if (command->driver == DRIVER_NVCC) {
		struct words toolkit = folders_of_cuda();

		words_add_all(&folders, &toolkit);
		words_add_all(words, WORDS("-lcudart_static", "--end-group"));
	}
	FOR_EACH (folder, &folders)
		ZONE_ADD(words, text_format("-L%s", folder));
	if (words_have(words, "-nostdlib") || words_have(words, "-nodefaultlibs"))
		return;
	if (strstr(path_name(command->program), "++") || command->driver == DRIVER_NVCC)
		words_add_all(words, WORDS("-lstdc++", "-lm"));
	words_add_all(words, WORDS("--start-group", "-lgcc", "-lgcc_eh", "-lc", "--end-group"));
}

struct link_line *driver_guess(const struct command *command)
{
	struct words words = { 0 }, passed = command_linker_words(command);

	if (command->driver == DRIVER_LINKER) {
		words = linker_words(command);
		return line_parse(&words, command);
	}

	/* Most distributions make these the default. */
	words_add_all(&words, WORDS("collect2", "--as-needed", "-pie"));
	if (command->driver == DRIVER_NVCC)
		ZONE_ADD(&words, "--start-group");
	FOR_EACH (word, &passed) {
		if (path_is_source(word))
			return NULL;
		if (!text_fits(word, "-Xlinker -m?* -O* -[DIW]?*"))
			ZONE_ADD(&words, word);
	}
	add_guessed_defaults(command, &words);
	return line_parse(&words, command);
}
