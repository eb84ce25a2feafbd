#include "run/static-tls.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "lib/buffer.h"
#include "lib/file.h"
#include "lib/list.h"
#include "run/mapped.h"

#define TUNABLES "GLIBC_TUNABLES"
#define ROOM_TUNABLE "glibc.rtld.optional_static_tls="
/* The loader ignores this one. It starts what was added to the user's. */
#define OUR_TUNABLE "cocl.added_tls="

enum {
	DEFAULT_ROOM = 512
};

static bool has_started;
static bool program_imports_tls;
static uint64_t bytes_needed;

/* A program reaches a library's variables only in static storage, and no flag says that it does. */
static bool imports_tls(const struct link_map *program)
{
	const Elf64_Rela *relocations = mapped_table(program, DT_RELA);
	size_t count = mapped_tag(program, DT_RELASZ) / sizeof(Elf64_Rela);

	for (size_t i = mapped_tag(program, DT_RELACOUNT); i < count; i++)
		if (ELF64_R_TYPE(relocations[i].r_info) == R_X86_64_TPOFF64)
			return true;
	return false;
}

static uint64_t read_tls_size(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	uint64_t size = 0;
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (file < 0)
		return 0;
	if (read(file, &header, sizeof header) != sizeof header)
		header.e_phnum = 0;
	for (size_t i = 0; i < header.e_phnum; i++)
		if (pread(file, &segment, sizeof segment,
			  (off_t)(header.e_phoff + i * sizeof segment)) == sizeof segment &&
		    segment.p_type == PT_TLS)
			size = segment.p_memsz + segment.p_align;
	close(file);
	return size;
}

static uint64_t tunable_value(const char *name, uint64_t otherwise)
{
	const char *found = strstr(getenv(TUNABLES) ?: "", name);

	return found ? strtoull(found + strlen(name), NULL, 0) : otherwise;
}

static void remove_our_tunables(void)
{
	char *tunables = getenv(TUNABLES);
	char *ours = tunables ? strstr(tunables, OUR_TUNABLE) : NULL;

	if (ours)
		ours[ours == tunables ? 0 : -1] = '\0';
}

static void add_tunables(uint64_t added)
{
	struct buffer tunables = { 0 };

	remove_our_tunables();

	const char *users = getenv(TUNABLES) ?: "";

	buffer_printf(&tunables, "%s%s" OUR_TUNABLE "%lu:" ROOM_TUNABLE "%lu", users,
		      *users ? ":" : "", added, added + tunable_value(ROOM_TUNABLE, DEFAULT_ROOM));
	if (!tunables.failed)
		setenv(TUNABLES, tunables.data, true);
	buffer_release(&tunables);
}

static bool read_command_line(struct buffer *text)
{
	int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
	char piece[4096];
	ssize_t size;

	if (file < 0)
		return false;
	while ((size = read(file, piece, sizeof piece)) > 0)
		buffer_add(text, piece, size);
	close(file);
	return size == 0 && !text->failed;
}

/* The name that it was started by, unless that is a script's or was given to the loader. */
static const char *find_program(char real_path[PATH_MAX])
{
	const char *named = (const char *)getauxval(AT_EXECFN);
	struct stat status;

	if (!realpath("/proc/self/exe", real_path) || stat(real_path, &status) != 0)
		return "/proc/self/exe";
	return named && path_leads_to(named, &status) ? named : real_path;
}

/* If this fails, the loader goes on, and names the library that it has no room for. */
static void start_again(uint64_t added)
{
	struct buffer text = { 0 };
	LIST(char *) words = { 0 };
	char path[PATH_MAX];

	if (read_command_line(&text)) {
		for (size_t place = 0; place < text.size; place += strlen(text.data + place) + 1)
			LIST_ADD(NULL, &words, text.data + place);
		LIST_ADD(NULL, &words, NULL);
		add_tunables(added);
		if (!words.failed && tunable_value(OUR_TUNABLE, 0) == added)
			execv(find_program(path), words.items);
	}
	LIST_RELEASE(&words);
	buffer_release(&text);
}

static bool needs_static_tls(const struct link_map *library)
{
	bool is_ours = strncmp(basename(library->l_name), "libcocl", strlen("libcocl")) == 0;

	return (mapped_tag(library, DT_FLAGS) & DF_STATIC_TLS) || (program_imports_tls && !is_ours);
}

void static_tls_make_room(const struct link_map *object)
{
	if (has_started)
		return;
	if (!*object->l_name)
		program_imports_tls |= imports_tls(object);
	else if (needs_static_tls(object))
		bytes_needed += read_tls_size(object->l_name);
	if (bytes_needed > DEFAULT_ROOM + tunable_value(OUR_TUNABLE, 0))
		start_again(bytes_needed + DEFAULT_ROOM);
}

/* Children do not inherit the room, which is taken from the stack of each thread. */
void static_tls_note_activity(unsigned int activity)
{
	if (activity != LA_ACT_CONSISTENT || has_started)
		return;
	has_started = true;
	remove_our_tunables();
}
