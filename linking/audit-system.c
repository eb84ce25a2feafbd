/* Which of the libraries that -l can name define what the set leaves undefined. */
#include <dirent.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "linking/audit-set.h"
#include "symbols/name-text.h"

#define SCRIPT_SIZE_LIMIT 4096
#define SCRIPT_DEPTH_LIMIT 2

struct candidate {
	struct system_library library;
	struct undefined_symbol **offers;
	size_t offer_count;
	size_t export_count;
	bool is_static;
};

struct finder {
	const struct audit_set *set;
	struct arena *arena;
	uint16_t machine;
	glob_t folders;
	struct buffer candidates; /* pointers */
	struct buffer chosen;	  /* pointers to their libraries */

	/* Of the library that is being read. */
	struct buffer offers;
	size_t export_count;
};

static void add_folders(struct finder *finder, const char *pattern)
{
	int flags = GLOB_ONLYDIR | (finder->folders.gl_pathc > 0 ? GLOB_APPEND : 0);

	glob(pattern, flags, NULL, &finder->folders);
}

/* TEXT is a path, or several with SEPARATOR between them. */
static void add_named_folders(struct finder *finder, const char *text, char separator)
{
	struct buffer pattern = { 0 };

	for (const char *at = text; at; at = *at ? at + 1 : NULL) {
		if (*at && *at != separator) {
			buffer_printf(&pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
		} else if (pattern.size > 0 && !pattern.failed) {
			add_folders(finder, pattern.data);
			buffer_truncate(&pattern, 0);
		}
	}
	finder->chosen.failed |= pattern.failed;
	buffer_release(&pattern);
}

static void list_folders(struct finder *finder, const struct audit_request *request)
{
	static const char *const patterns[] = {
		"/usr/lib/gcc/*/*", "/usr/local/lib", "/usr/lib/*-linux-*",
		"/usr/lib64",	    "/usr/lib",
	};

	for (size_t i = 0; i < request->library_folder_count; i++)
		add_named_folders(finder, request->library_folders[i], '\0');
	add_named_folders(finder, getenv("LIBRARY_PATH"), ':');
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		add_folders(finder, patterns[i]);
}

/* The three parts joined, in the arena. */
static const char *join(struct finder *finder, const char *first, const char *second,
			const char *third)
{
	struct buffer text = { 0 };

	buffer_printf(&text, "%s%s%s", first, second, third);
	const char *kept = list_keep(&text, finder->arena);
	finder->chosen.failed |= !kept;
	return kept ? kept : "";
}

static void note_definition(struct finder *finder, const char *name)
{
	const struct set_symbol *symbol = set_find(finder->set, name);

	finder->export_count++;
	if (symbol && symbol->undefined && !symbol->undefined->library)
		buffer_add(&finder->offers, &symbol->undefined, sizeof symbol->undefined);
}

static void read_binary(struct finder *finder, struct input *input)
{
	struct arena arena = { 0 };
	struct index_entry *index;
	struct object object;
	struct error ignored;
	size_t count;

	if (object_read_elf(&object, input->members, TABLE_LINKED, &arena, &ignored) &&
	    object.machine == finder->machine) {
		if (input->is_archive && input_read_index(input, &index, &count, &ignored))
			for (size_t i = 0; i < count; i++)
				note_definition(finder, index[i].symbol);
		for (size_t i = 0; !input->is_archive && i < object.symbol_count; i++)
			if (symbol_is_offered(&object.symbols[i]))
				note_definition(finder, object.symbols[i].name);
	}
	arena_release(&arena);
}

static void read_library(struct finder *finder, const char *path, unsigned depth);

/* libc.so and others are linker scripts, such as "GROUP ( /lib/libc.so.6 libgcc_s.so.1 )". */
static void read_script(struct finder *finder, const struct member *script, unsigned depth)
{
	char text[SCRIPT_SIZE_LIMIT + 1] = "";
	char *rest = text;

	memcpy(text, script->data, script->size);
	for (const char *word; (word = strsep(&rest, " \t\r\n(),"));) {
		if (word[0] == '/')
			read_library(finder, word, depth + 1);
		for (size_t i = 0; starts_with(word, "lib") && i < finder->folders.gl_pathc; i++)
			read_library(finder, join(finder, finder->folders.gl_pathv[i], "/", word),
				     depth + 1);
	}
}

/* What cannot be read offers nothing: it is no part of the audit. */
static void read_library(struct finder *finder, const char *path, unsigned depth)
{
	struct input input;
	struct error ignored;

	if (!input_open(&input, path, &ignored))
		return;
	if (input.member_count > 0 && member_is_elf(input.members))
		read_binary(finder, &input);
	else if (!input.is_archive && input.file.size <= SCRIPT_SIZE_LIMIT &&
		 depth < SCRIPT_DEPTH_LIMIT)
		read_script(finder, input.members, depth);
	input_close(&input);
}

/* PATH ends with libNAME.so or libNAME.a. NULL if it defines nothing that is wanted. */
static struct candidate *examine(struct finder *finder, const char *path)
{
	finder->export_count = 0;
	read_library(finder, path, 0);
	finder->chosen.failed |= finder->offers.failed;
	if (finder->offers.size == 0)
		return NULL;

	const char *name = basename(path) + strlen("lib"), *extension = strrchr(name, '.');
	const char *stem = arena_copy(finder->arena, name, extension - name);
	struct candidate *candidate = arena_allocate(finder->arena, 1, sizeof *candidate);
	size_t offer_count = finder->offers.size / sizeof *candidate->offers;
	struct undefined_symbol **offers = list_keep(&finder->offers, finder->arena);
	if (!stem || !candidate || !offers) {
		finder->chosen.failed = true;
		return NULL;
	}
	*candidate = (struct candidate){
		.library = { .path = join(finder, path, "", ""),
			     .flag = join(finder, "-l", stem, "") },
		.offers = offers,
		.offer_count = offer_count,
		.export_count = finder->export_count,
		.is_static = strcmp(extension, ".a") == 0,
	};
	return candidate;
}

static void choose(struct finder *finder, struct candidate *candidate)
{
	struct system_library *library = &candidate->library;

	for (size_t i = 0; i < candidate->offer_count; i++) {
		if (!candidate->offers[i]->library) {
			candidate->offers[i]->library = library;
			library->symbol_count++;
		}
	}
	buffer_add(&finder->chosen, &library, sizeof library);
}

/* These come first: others export their symbols too, such as sanitizers and allocators. */
static void choose_standard_libraries(struct finder *finder)
{
	static const struct {
		const char *file;
		bool is_implicit;
	} libraries[] = {
		{ "libc.so", true },	   { "libgcc_s.so", true }, { "libgcc.a", true },
		{ "libstdc++.so", false }, { "libm.so", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++) {
		struct candidate *candidate = NULL;

		for (size_t j = 0; !candidate && j < finder->folders.gl_pathc; j++)
			candidate = examine(finder, join(finder, finder->folders.gl_pathv[j], "/",
							 libraries[i].file));
		if (candidate) {
			candidate->library.is_implicit = libraries[i].is_implicit;
			choose(finder, candidate);
		}
	}
}

/* -l takes libx.so rather than the libx.a beside it. */
static bool is_library(struct finder *finder, const char *path)
{
	const char *extension = strrchr(basename(path), '.');

	if (!starts_with(basename(path), "lib") || !extension)
		return false;
	if (strcmp(extension, ".a") != 0)
		return strcmp(extension, ".so") == 0;

	const char *stem = arena_copy(finder->arena, path, extension - path);
	return stem && access(join(finder, stem, ".so", ""), F_OK) != 0;
}

static void gather_candidates(struct finder *finder, const char *folder)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		const char *path = join(finder, folder, "/", entries[i]->d_name);
		struct candidate *candidate =
			is_library(finder, path) ? examine(finder, path) : NULL;

		if (candidate)
			buffer_add(&finder->candidates, &candidate, sizeof candidate);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

static size_t count_useful_offers(const struct candidate *candidate)
{
	size_t count = 0;

	for (size_t i = 0; i < candidate->offer_count; i++)
		count += !candidate->offers[i]->library;
	return count;
}

/* A shared library brings its own dependencies; of equals, the smaller is the symbol's home. */
static bool is_better(const struct candidate *left, const struct candidate *right)
{
	if (left->is_static != right->is_static)
		return right->is_static;
	if (count_useful_offers(left) != count_useful_offers(right))
		return count_useful_offers(left) > count_useful_offers(right);
	return left->export_count < right->export_count;
}

static struct candidate *best_candidate(const struct finder *finder)
{
	struct candidate *const *candidates = (struct candidate *const *)finder->candidates.data;
	struct candidate *best = NULL;

	for (size_t i = 0; i < finder->candidates.size / sizeof *candidates; i++)
		if (count_useful_offers(candidates[i]) > 0 &&
		    (!best || is_better(candidates[i], best)))
			best = candidates[i];
	return best;
}

static bool any_is_unresolved(const struct audit *audit)
{
	for (size_t i = 0; i < audit->undefined_count; i++)
		if (!audit->undefined[i].library)
			return true;
	return false;
}

static uint16_t machine_of(const struct audit_set *set)
{
	for (size_t i = 0; i < set->audit->member_count; i++)
		if (set->members[i].object.machine != EM_NONE)
			return set->members[i].object.machine;

	/* Bitcode may be for anything; most likely it is for this machine. */
	bool is_bitcode = set->members[0].object.format == FORMAT_BITCODE;
	return is_bitcode ? EM_X86_64 : EM_NONE;
}

bool audit_find_libraries(const struct audit_set *set, const struct audit_request *request)
{
	struct audit *audit = set->audit;

	if (audit->undefined_count == 0)
		return true;

	struct finder finder = { .set = set, .arena = &audit->arena, .machine = machine_of(set) };
	list_folders(&finder, request);
	choose_standard_libraries(&finder);
	for (size_t i = 0; any_is_unresolved(audit) && i < finder.folders.gl_pathc; i++)
		gather_candidates(&finder, finder.folders.gl_pathv[i]);
	for (struct candidate *best; (best = best_candidate(&finder));)
		choose(&finder, best);

	finder.chosen.failed |= finder.candidates.failed;
	globfree(&finder.folders);
	buffer_release(&finder.candidates);
	buffer_release(&finder.offers);
	audit->library_count = finder.chosen.size / sizeof *audit->libraries;
	audit->libraries = list_keep(&finder.chosen, &audit->arena);
	return audit->libraries != NULL;
}
