/*
 * The lists of outputs here are what lets a trial succeed. Its safety does not rest on them: with
 * an output that they lack, it is refused the file, or is not run.
 */
#include "linking/trial.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/confine.h"
#include "lib/file.h"

/* The names of options are without their dashes. The value of these may be the next word. */
#define MAIN_OUTPUTS "o output output-file"
#define FILE_OUTPUTS                                                                         \
	MAIN_OUTPUTS " Ma Map dependency-file out-implib reproduce MF MJ dependency-output " \
		     "aux-info serialize-diagnostics why-extract print-archive-stats "       \
		     "print-symbol-order print-symbol-counts time-trace-file opt-remarks-filename"
#define FOLDER_OUTPUTS "keep-dir odir output-directory"
#define PREFIX_OUTPUTS "dumpdir dumpbase thinlto-cache-dir"

#define ASSEMBLERS_LISTINGS "a a[dghlms] a[cdghl][dhlmns] a[cdghl][dhlmns]*[dhlmns]"

/* The value of these follows an equals sign. */
#define JOINED_OUTPUTS                                                                            \
	"time time-trace ftime-trace fdump-* fopt-info* foptimization-record-file "               \
	"fproc-stat-report fprofile-note fmodules-cache-path flto-incremental cache-dir dwo_dir " \
	"obj-path lto-obj-path stats-file separate-debug-file " ASSEMBLERS_LISTINGS

/* These only keep files beside the user's, so a trial goes without them. */
#define KEEPING_OPTIONS \
	"-save-temps* --save-temps* -*plugin-opt=save-temps -keep --keep -save-stats*"

#define LIKE_JOINED_OUTPUT "-opt* -odir* -openmp* -objc* -oformat* -output*"

/* They pass on the next word, or the rest of their own, to another tool. */
#define FORWARDERS \
	"-W[alp] -Xlinker -Xassembler -Xpreprocessor -Xcompiler --for-linker --*er-options"

#define WRITING_VARIABLES                                                                          \
	"DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES LLD_REPRODUCE CC_PRINT_OPTIONS CC_PRINT_HEADERS " \
	"CC_PRINT_PROC_STAT CC_LOG_DIAGNOSTICS MAKEFLAGS"
#define OPTION_VARIABLES "NVCC_APPEND_FLAGS NVCC_PREPEND_FLAGS CCC_OVERRIDE_OPTIONS"

#define HARMLESS_OPTIONS                                                                           \
	"[lLDUIOWm]* [cegGhrRsTuwxz()] g[0-3] ggdb* gdwarf* std=* stdlib=* isystem include pipe "  \
	"pedantic* pthread rdynamic shared* static* pie no-pie nostd* nodefaultlibs nostartfiles " \
	"f[pP][iI][cCeE] fno-* flto flto=* fuse-ld=bfd fuse-ld=gold fuse-ld=lld fuse-ld=mold "     \
	"fsanitize=* fopenmp f*-sections fvisibility* fstack-protector* fexceptions frtti "        \
	"sysroot* target* arch* gencode* rdc=* cudart* ### dryrun Bstatic Bdynamic Bsymbolic* "    \
	"*as-needed *whole-archive *-group push-state pop-state rpath* soname* version-script* "   \
	"*undefined* *gc-sections export-dynamic* exclude-libs* *-new-dtags build-id* "            \
	"hash-style* eh-frame-hdr dynamic-linker* wrap* defsym* fatal-warnings"

enum {
	/* A longer command goes in a response file, as the user's must have. */
	COMMAND_SIZE_LIMIT = 64 << 10,
};

/* Of all trials, since they share the folder. */
struct side_files {
	unsigned count;
};

struct diversion {
	struct trial *trial;
	const struct command *command;
	const char *folder;
	const char *awaiting; /* the name of an option whose value is the next word, or NULL */
	bool has_output;
	bool is_harmless;
};

static bool can_write(const char *path)
{
	return access(path, W_OK) == 0 || access(path_folder(path), W_OK) == 0;
}

static const char *divert_path(struct diversion *diversion, const char *option, const char *path)
{
	struct trial *trial = diversion->trial;
	bool is_main = text_fits(option, MAIN_OUTPUTS);

	if (is_main) {
		diversion->has_output = true;
		trial->output = path;
		trial->is_faithful &= !path_exists(text_format("%s/.", path));
	}
	if (text_starts(path, diversion->folder) || (!is_main && text_is(path, "-")))
		return path;
	if (text_fits(option, FILE_OUTPUTS))
		trial->is_faithful &= can_write(path);
	if (text_fits(option, FOLDER_OUTPUTS))
		return diversion->folder;
	if (is_main)
		return text_format("%s/trial-%s", diversion->folder, path_name(path));
	return text_format("%s/side-%u", diversion->folder,
			   ZONE_STATE(struct side_files, NULL)->count++);
}

static bool takes_next_word(const struct diversion *diversion, const char *name, bool is_passed_on)
{
	return text_fits(name, FILE_OUTPUTS " " FOLDER_OUTPUTS " " PREFIX_OUTPUTS) ||
	       (is_passed_on && text_fits(name, "MD MMD")) ||
	       (diversion->command->driver == DRIVER_NVCC && text_is(name, "time"));
}

/* PIECE is one option or one value, of the driver or of a tool that it runs. */
static const char *divert_piece(struct diversion *diversion, const char *piece, bool is_passed_on)
{
	const char *awaiting = diversion->awaiting;

	if (!awaiting && piece[0] != '-')
		return piece;
	if (text_fits(piece, FORWARDERS))
		return piece;
	diversion->awaiting = NULL;
	if (awaiting)
		return divert_path(diversion, awaiting, piece);

	const char *option = piece + strspn(piece, "-");
	if (text_starts(option, "plugin-opt="))
		option += strlen("plugin-opt=");
	const char *name = text_until(option, "="), *value = strchr(option, '=');
	bool is_output = takes_next_word(diversion, name, is_passed_on);

	if (is_output && !value) {
		diversion->awaiting = name;
		return piece;
	}
	if (value && (is_output || text_fits(name, JOINED_OUTPUTS)))
		return text_format("%.*s=%s", (int)(value - piece), piece,
				   divert_path(diversion, name, value + 1));
	if (text_fits(piece, "-o?* -M[FJ]?*") && !text_fits(piece, LIKE_JOINED_OUTPUT)) {
		name = text_copy(option, option[0] == 'o' ? 1 : 2);
		return text_format("-%s%s", name,
				   divert_path(diversion, name, option + strlen(name)));
	}
	diversion->is_harmless &= text_fits(option, HARMLESS_OPTIONS) &&
				  !text_fits(option, "mllvm* lto* mmlir* wrapper");
	return piece;
}

/* NULL if nothing is left of it. */
static const char *divert_list(struct diversion *diversion, const char *list)
{
	struct words pieces = words_split(list, ","), kept = { 0 };
	bool has_changed = false;

	FOR_EACH (piece, &pieces) {
		const char *diverted = text_fits(piece, KEEPING_OPTIONS)
					       ? NULL
					       : divert_piece(diversion, piece, true);

		diversion->is_harmless &= piece[0] != '@';
		has_changed |= diverted != piece;
		if (diverted)
			ZONE_ADD(&kept, diverted);
	}
	if (!has_changed)
		return list;
	return !kept.count || text_fits(kept.items[kept.count - 1], FORWARDERS)
		       ? NULL
		       : words_join(&kept, ",");
}

/* NULL if it is to be left out. */
static const char *divert_word(struct diversion *diversion, const char *word, bool is_passed_on)
{
	const char *start = text_until(word, "=");

	if (word[0] != '-' && !diversion->awaiting)
		return word;
	if (text_fits(word, "-W[alp],*") ||
	    (is_passed_on && diversion->command->driver == DRIVER_NVCC))
		return divert_list(diversion, word);
	if (start != word && text_fits(start, FORWARDERS)) {
		const char *list = divert_list(diversion, word + strlen(start) + 1);

		return list ? text_format("%s=%s", start, list) : NULL;
	}
	return text_fits(word, KEEPING_OPTIONS) ? NULL
						: divert_piece(diversion, word, is_passed_on);
}

static struct words divert_arguments(struct diversion *diversion)
{
	struct words arguments = { 0 };
	bool is_passed_on = false;

	FOR_EACH (word, &diversion->command->arguments) {
		const char *diverted = divert_word(diversion, word, is_passed_on);

		if (diverted)
			ZONE_ADD(&arguments, diverted);
		else if (is_passed_on && arguments.count)
			arguments.count--;
		is_passed_on = word[0] == '-' && text_fits(word, FORWARDERS);
	}
	if (!diversion->has_output)
		words_splice(&arguments, 0, 0, WORDS("-o", divert_path(diversion, "o", "a.out")));
	return arguments;
}

/* False if they cannot be written. */
static bool move_to_response_file(struct words *arguments, const char *folder)
{
	const char *path = path_join(folder, "arguments");
	struct buffer buffer = { 0 };
	struct error error;

	FOR_EACH (word, arguments)
		buffer_printf(&buffer, "\"%s\"\n",
			      text_replace(text_replace(word, "\\", "\\\\"), "\"", "\\\""));

	const char *text = text_take(&buffer);
	*arguments = (struct words){ 0 };
	ZONE_ADD(arguments, text_format("@%s", path));
	return file_replace(path, text, strlen(text), S_IRUSR | S_IWUSR, &error);
}

/* After the user's own launcher, so that these settings hold. */
static struct words launcher_for(const struct command *command, const char *folder)
{
	struct words launcher = { 0 }, names = words_split(WRITING_VARIABLES, " ");

	words_add_all(&launcher, &command->launcher);
	ZONE_ADD(&launcher, "env");
	FOR_EACH (name, &names)
		words_add_all(&launcher, WORDS("-u", name));
	words_add_all(&launcher,
		      WORDS("LC_ALL=C", "CCACHE_DISABLE=1", text_format("TMPDIR=%s", folder)));
	return launcher;
}

static bool has_options_in_variables(const struct command *command)
{
	struct words names = words_split(OPTION_VARIABLES, " ");

	FOR_EACH (name, &names)
		if (command_variable(command, name))
			return true;
	return false;
}

static bool is_too_long(const struct words *arguments)
{
	size_t size = 0;

	FOR_EACH (word, arguments)
		size += strlen(word) + 1;
	return size > COMMAND_SIZE_LIMIT;
}

struct trial trial_run(const struct command *command)
{
	struct error error;
	struct trial trial = { .outcome.output = "", .is_faithful = true };
	struct diversion diversion = { &trial, command, scratch_folder(&error),
				       .is_harmless = true };
	struct command diverted = *command;

	if (!diversion.folder)
		return trial;
	diverted.launcher = launcher_for(command, diversion.folder);
	diverted.arguments = divert_arguments(&diversion);
	diverted.is_rewritten = true;
	if (!confine_is_possible() && (!diversion.is_harmless || has_options_in_variables(command)))
		return trial;

	/* Given a response file, gcc -### hides the inputs in one of its own, and removes that. */
	if (is_too_long(&diverted.arguments) && command->driver != DRIVER_NVCC &&
	    !words_have(&diverted.arguments, "-###") &&
	    !move_to_response_file(&diverted.arguments, diversion.folder))
		return trial;

	struct words words = command_words(&diverted);
	trial.has_run = process_run(&trial.outcome, &words, PROCESS_TRIAL, &error);
	return trial;
}
