#include "diagnose/evidence.h"

#include "diagnose/names.h"
#include "diagnose/source-text.h"
#include "lib/file.h"
#include "symbols/name-text.h"

/* A language or a standard gives these their names, and code often declares them for itself. */
#define STANDARD_LIBRARIES                                                                          \
	"c m mvec pthread dl rt util resolv crypt anl stdc++ stdc++fs supc++ c++ c++abi gcc gcc_s " \
	"gcc_eh gcov atomic gomp omp gfortran quadmath objc fl z blas cblas lapack openblas*"

/* Many programs have an event_init or a menu_init of their own. */
#define EVERYDAY_STEMS "event menu menuw form formw panel panelw history edit md log config hash"

/* Libiberty declares these, and a great many programs have their own. */
#define COMMON_HELPERS "x*alloc xfree xstr* xmem* xexit concat"

/* Large trees that declare no C library's functions. */
#define UNSEARCHED_HEADERS "*/c++/* */linux/* */llvm-[0-9]*/* */boost/* */node/* */asm*/* */bits/*"

enum {
	NAME_LIMIT = 8,		/* that are sought in headers, for one library */
	SEVERAL = 3,		/* this many names do not meet by chance */
	OWN_HEADER_MINIMUM = 5, /* a header that declares this many of its exports is a library's */
	PREFIX_MINIMUM = 3,
};

static size_t count_capitals(const char *name)
{
	size_t count = 0;

	for (; *name; name++)
		count += isupper((unsigned char)*name) != 0;
	return count;
}

static bool starts_word(const char *at)
{
	return isupper((unsigned char)at[0]) &&
	       (islower((unsigned char)at[-1]) || islower((unsigned char)at[1]));
}

/* "cuda" for "cudaMalloc", "SSL" for "SSL_new", and "LLVM" for "LLVMVerifyModule". */
static size_t first_word_size(const char *name)
{
	size_t size = 1;

	while (isalpha((unsigned char)name[size]) && !starts_word(name + size))
		size++;
	return size;
}

/* As curl_easy_init and libcurl, or cudaMalloc and libcudart. */
static bool is_named_after(const char *name, const char *stem)
{
	size_t stem_size = strcspn(stem, "0123456789-_."),
	       word_size = *name ? first_word_size(name) : 0;

	if (!name[word_size] || text_fits(text_copy(stem, stem_size), EVERYDAY_STEMS))
		return false;
	return (stem_size > 1 && strncasecmp(name, stem, stem_size) == 0) ||
	       (word_size >= PREFIX_MINIMUM && strncasecmp(name, stem, word_size) == 0);
}

/* Many programs have a class Timer or a namespace util of their own. */
static bool is_telling_cxx_name(const char *mangled, const char *stem)
{
	const char *class = name_class_of_table(mangled);
	struct words parts = words_split(class ? class : name_parse(mangled).generic, ":");

	if (class)
		ZONE_ADD(&parts, "");
	if (parts.count < 2)
		return parts.count && is_named_after(parts.items[0], stem);
	return parts.count > 2 || count_capitals(parts.items[0]) > 1 ||
	       strpbrk(parts.items[0], "_0123456789") || strcasestr(stem, parts.items[0]) ||
	       is_named_after(text_format("%s_", parts.items[0]), stem);
}

static bool names_tell(const struct claim *claim, const char *stem)
{
	size_t mangled_count = 0;

	FOR_EACH (name, &claim->names) {
		if (!text_starts(name, "_Z")) {
			if (text_fits(name, "_[_A-Z]*") || is_named_after(name, stem) ||
			    (name_is_cuda(name) && text_starts(stem, "cu")))
				return true;
		} else if (++mangled_count == SEVERAL || is_telling_cxx_name(name, stem)) {
			return true;
		}
	}
	return false;
}

/* Whether the file holds one of the words, and not as a part of a longer name. */
static bool file_has_word(const char *path, const struct words *words, size_t *bytes_read)
{
	struct mapped_file file;
	struct error error;
	bool has_word = false;

	if (!path_is_file(path) || !file_map(&file, path, &error))
		return false;

	const char *start = (const char *)file.data,
		   *end = start + MIN(file.size, SOURCE_SIZE_LIMIT);
	FOR_EACH (word, words) {
		size_t size = strlen(word);

		for (const char *at = start;
		     size && !has_word && (at = memmem(at, end - at, word, size)); at += size)
			has_word = (at == start || !is_name_character(at[-1])) &&
				   (at + size == end || !is_name_character(at[size]));
	}
	*bytes_read += end - start;
	file_unmap(&file);
	return has_word;
}

/* The shallowest first, and first those installed with the library. */
static struct words list_headers(const char *library)
{
	const char *folder = path_resolve(path_folder(library));
	struct words roots = { 0 }, headers = { 0 };

	FOR_EACH (root, WORDS(path_join(folder, "../include"), path_join(folder, "../../include"),
			      "/usr/include", "/usr/local/include"))
		if (path_exists(root))
			words_add_new(&roots, path_resolve(root));
	FOR_EACH (pattern, WORDS("*.h", "*/*.h", "*/*/*.h"))
		FOR_EACH (root, &roots) {
			struct words paths = path_glob(path_join(root, pattern));

			FOR_EACH (path, &paths)
				if (!text_fits(path + strlen(root), UNSEARCHED_HEADERS))
					ZONE_ADD(&headers, path);
		}
	return headers;
}

/* Several libraries often have the same everyday name, so what is found for it is kept. */
static const struct words *find_headers_with(struct nearby *nearby, const char *library,
					     const struct words *names)
{
	void **slot = zone_slot(&nearby->headers_by_names,
				text_format("%s %s",
					    folder_is_system(path_folder(library)) ? "" : library,
					    words_join(names, " ")));
	size_t bytes_read = 0;

	if (*slot)
		return *slot;

	struct words *found = *slot = ZONE_NEW(struct words), headers = list_headers(library);
	FOR_EACH (header, &headers)
		if (file_has_word(header, names, &bytes_read))
			ZONE_ADD(found, header);
	return found;
}

static bool is_projects_header(struct nearby *nearby, const char *name)
{
	const char *ending = text_format("/%s", name);

	FOR_EACH (path, nearby_sources(nearby))
		if (text_is(path, name) || text_ends(path, ending))
			return true;
	return false;
}

static bool is_included_by_project(struct nearby *nearby, const char *header)
{
	size_t bytes_read = 0;

	FOR_EACH (path, nearby_sources(nearby)) {
		if (bytes_read > SEARCH_TEXT_LIMIT ||
		    !file_has_word(path, WORDS(path_name(header)), &bytes_read))
			continue;

		struct source_text text = source_text_read(path);
		FOR_EACH (name, &text.included)
			if (text_ends(header, text_format("/%s", name)) &&
			    !is_projects_header(nearby, name))
				return true;
	}
	return false;
}

struct exports {
	const char *stem;
	struct map names;
	size_t count;
};

/* Those of NAMES that HEADER declares, provided that it is the library's. */
static struct words find_declared(const char *header, const struct words *names,
				  const struct exports *exports)
{
	struct source_text text = source_text_read(header);
	struct words declared = { 0 };
	struct map seen = { 0 };
	size_t count = 0;

	FOR_EACH (name, &text.mentioned) {
		if (!map_get_name(&exports->names, name) || !zone_mark(&seen, name))
			continue;
		count++;
		if (words_have(names, name))
			ZONE_ADD(&declared, name);
	}

	/* One name in common may be chance, unless the header is named for the library. */
	bool is_most = 2 * count >= exports->count && (count > 1 || strstr(header, exports->stem));
	if (count < OWN_HEADER_MINIMUM && !is_most)
		declared.count = 0;
	return declared;
}

/* The user may have written a function that is called list_add, but hardly XOpenDisplay. */
static bool are_uncommon(const struct words *names)
{
	size_t count = 0;

	FOR_EACH (name, names) {
		if (count_capitals(name))
			return true;
		count += !text_fits(name, COMMON_HELPERS);
	}
	return count >= SEVERAL;
}

struct evidence evidence_weigh(const struct claim *claim, struct nearby *nearby)
{
	const char *stem = path_library_stem(claim->library);
	struct evidence evidence = { .is_enough = text_fits(stem, STANDARD_LIBRARIES) ||
						  names_tell(claim, stem) };
	struct words names = claim->names, declared = { 0 };
	struct exports exports = { .stem = stem };
	const char *umbrella = text_format("/%s.h", stem); /* as event.h, which includes the rest */

	if (evidence.is_enough)
		return evidence;
	names.count = MIN(names.count, NAME_LIMIT);
	FOR_EACH (file, &claim->files)
		FOR_EACH (offer, binary_offers(file))
			exports.count += zone_mark(&exports.names, offer.name);
	FOR_EACH (header, find_headers_with(nearby, claim->library, &names)) {
		struct words own = find_declared(header, &names, &exports);

		if (!own.count)
			continue;
		if (!evidence.header)
			evidence.header = header;
		FOR_EACH (name, &own)
			words_add_new(&declared, name);
		if (claim->is_expected || are_uncommon(&declared) ||
		    is_included_by_project(nearby, header) ||
		    is_included_by_project(nearby, umbrella))
			return (struct evidence){ true, header };
	}
	return evidence;
}
