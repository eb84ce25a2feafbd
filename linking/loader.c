#include "linking/loader.h"

#include <sys/auxv.h>

#include "linking/folders.h"
#include "linking/hwcaps.h"

#define CACHE_PATH "/etc/ld.so.cache"
#define CACHE_MAGIC "glibc-ld.so.cache1.1"

enum {
	CACHE_HEADER_SIZE = 48
};

const char *found_by_name(enum found_by found_by)
{
	static const char *const names[] = { "its path", "RPATH",	"LD_LIBRARY_PATH",
					     "RUNPATH",	 "ld.so.cache", "the default folders" };

	return names[found_by];
}

static const char *replace_token(const char *text, const char *token, const char *value)
{
	text = text_replace(text, text_format("${%s}", token), value);
	return text_replace(text, text_format("$%s", token), value);
}

/* $LIB is where the C library is, such as "lib64" or "lib/x86_64-linux-gnu". */
static const char *library_token(void)
{
	struct words paths = loader_cache_lookup("libc.so.6");
	const char *folder = paths.count ? strstr(path_folder(paths.items[0]), "/lib") : NULL;

	return folder ? folder + 1 : "lib";
}

static const char *expand_tokens(const char *text, const char *origin)
{
	const char *platform = (const char *)getauxval(AT_PLATFORM);

	if (!strchr(text, '$'))
		return text;
	text = replace_token(text, "LIB", library_token());
	text = replace_token(text, "PLATFORM", platform ? platform : "");
	return replace_token(text, "ORIGIN", origin);
}

struct words loader_expand_path(const char *path, const char *origin)
{
	struct words folders = { 0 };

	/* An empty entry means the working folder. */
	for (const char *at = path && *path ? path : NULL; at; at = strchr(at, ':')) {
		at += at != path || folders.count;

		const char *entry = text_until(at, ":");
		ZONE_ADD(&folders, *entry ? expand_tokens(entry, origin) : ".");
	}
	return folders;
}

static const char *cache_text(const struct reader *cache, uint32_t offset)
{
	struct reader text = reader_slice(cache, offset, cache->size - offset);

	return reader_text(&text);
}

/* An entry is flags, the offsets of its name and path, an unused word and hardware bits. */
struct words loader_cache_lookup(const char *name)
{
	struct binary *file = binary_open(CACHE_PATH);
	const struct member *member = file ? binary_unit(file)->member : NULL;
	const uint8_t *start =
		member ? memmem(member->data, member->size, CACHE_MAGIC, strlen(CACHE_MAGIC))
		       : NULL;
	struct words paths = { 0 };

	if (!start)
		return paths;

	struct reader cache = reader_over(start, member->data + member->size - start);
	reader_take(&cache, strlen(CACHE_MAGIC));
	uint32_t count = reader_u32(&cache);
	reader_take(&cache, CACHE_HEADER_SIZE - cache.position);
	for (uint32_t i = 0; i < count && !cache.failed; i++) {
		reader_u32(&cache);
		const char *key = cache_text(&cache, reader_u32(&cache));
		const char *path = cache_text(&cache, reader_u32(&cache));

		reader_take(&cache, sizeof(uint32_t) + sizeof(uint64_t));
		if (path && text_is(key, name))
			ZONE_ADD(&paths, path);
	}
	return paths;
}

/* Returns true once the search is over. A file that is not ELF ends it, in failure. */
static bool try_file(const struct address_space *space, struct module *module, const char *path)
{
	struct binary *binary = binary_open(path);

	if (!binary)
		return false;
	if (binary->content == CONTENT_SHARED &&
	    architecture_suits(binary_architecture(binary),
			       binary_architecture(space->program->binary))) {
		module->binary = binary;
		return true;
	}
	if (!module->skipped || binary->content != CONTENT_SHARED)
		module->skipped = binary;
	return binary->content != CONTENT_SHARED;
}

/* Where to look under each folder, in order. The last is the folder itself. */
static struct words subfolders(const struct address_space *space)
{
	struct words folders = { 0 };

	if (space->settings.is_for_this_processor)
		folders = hwcaps_folders(binary_architecture(space->program->binary));
	ZONE_ADD(&folders, ".");
	return folders;
}

static bool try_cache(const struct address_space *space, struct module *module)
{
	struct words cached = loader_cache_lookup(module->name), inner = subfolders(space);

	module->found_by = FOUND_BY_CACHE;
	FOR_EACH (subfolder, &inner)
		FOR_EACH (path, &cached) {
			bool is_there = strstr(path, "/glibc-hwcaps/")
						? text_ends(path_folder(path), subfolder)
						: text_is(subfolder, ".");

			if (is_there && try_file(space, module, path))
				return true;
		}
	return false;
}

static bool try_folders(const struct address_space *space, struct module *module,
			const struct words *folders, enum found_by found_by)
{
	struct words inner = subfolders(space);

	module->found_by = found_by;
	FOR_EACH (folder, folders)
		FOR_EACH (subfolder, &inner)
			if (try_file(space, module,
				     path_join(folder, path_join(subfolder, module->name))))
				return true;
	return false;
}

static bool try_search_path(const struct address_space *space, struct module *module,
			    const char *path, const struct module *owner, enum found_by found_by)
{
	struct words folders = loader_expand_path(path, owner->origin);

	if (folders.count)
		ZONE_ADD(&module->searched, text_format("%s (%s)", words_join(&folders, ":"),
							found_by_name(found_by)));
	return try_folders(space, module, &folders, found_by);
}

static void search(const struct address_space *space, struct module *module)
{
	const struct module *parent = module->parent;

	if (strchr(module->name, '/')) {
		ZONE_ADD(&module->searched, "that path only");
		try_file(space, module, expand_tokens(module->name, parent->origin));
		return;
	}
	for (const struct module *owner = parent; owner && !parent->facts.runpath;
	     owner = owner->parent)
		if (!owner->facts.runpath &&
		    try_search_path(space, module, owner->facts.rpath, owner, FOUND_BY_RPATH))
			return;
	if (try_search_path(space, module, space->settings.library_path, space->program,
			    FOUND_BY_VARIABLE) ||
	    try_search_path(space, module, parent->facts.runpath, parent, FOUND_BY_RUNPATH) ||
	    parent->facts.skips_default_folders)
		return;

	struct words defaults =
		folders_of_system(binary_architecture(space->program->binary), false);
	words_add_all(&module->searched,
		      WORDS(found_by_name(FOUND_BY_CACHE), found_by_name(FOUND_BY_DEFAULT)));
	if (!try_cache(space, module))
		try_folders(space, module, &defaults, FOUND_BY_DEFAULT);
}

static void add_module(struct address_space *space, struct module *module)
{
	ZONE_ADD(&space->modules, module);
	if (module->parent)
		ZONE_ADD(&module->parent->children, module);
	if (!module->binary)
		return;

	const char *path = module->binary->path,
		   *soname = binary_unit(module->binary)->object.soname;
	module->facts = binary_dynamic_facts(module->binary);
	module->origin = path_folder(module->parent ? path : path_resolve_briefly(path));
	if (soname && !map_get_name(&space->by_name, soname))
		*zone_slot(&space->by_name, soname) = module;
}

static void require(struct address_space *space, struct module *parent, const char *name)
{
	void **slot = zone_slot(&space->by_name, name);

	if (*slot)
		return;

	struct module *module = ZONE_NEW(struct module);
	*module = (struct module){ .name = name, .parent = parent };
	*slot = module;
	search(space, module);
	FOR_EACH (loaded, module->binary ? &space->modules : NULL)
		if (loaded->binary && path_is_same(loaded->binary->path, module->binary->path)) {
			*slot = loaded;
			return;
		}
	add_module(space, module);
}

/* Breadth first, from module FIRST on. */
static void load_needs(struct address_space *space, size_t first)
{
	for (size_t i = first; i < space->modules.count; i++) {
		struct module *module = space->modules.items[i];
		const struct object *object =
			module->binary ? &binary_unit(module->binary)->object : NULL;

		for (size_t j = 0; object && j < object->needed_count; j++)
			require(space, module, object->needed[j]);
	}
}

struct address_space *loader_load(struct binary *program, const struct load_settings *settings)
{
	struct address_space *space = ZONE_NEW(struct address_space);
	struct words preloads = words_split(settings->preload, ": ");

	space->settings = *settings;
	space->program = ZONE_NEW(struct module);
	*space->program = (struct module){ .name = program->path, .binary = program };
	add_module(space, space->program);
	FOR_EACH (name, &preloads)
		if (!strchr(name, '/') || path_exists(name))
			require(space, space->program, name);
	load_needs(space, 0);
	FOR_EACH (name, &settings->opened) {
		size_t count = space->modules.count;

		require(space, space->program, name);
		load_needs(space, count);
	}
	return space;
}

struct module *loader_bind(const struct address_space *space, const char *name, const char *version)
{
	FOR_EACH (module, &space->modules)
		if (module->binary && binary_find_export(module->binary, name, version))
			return module;
	return NULL;
}
