/*
 * A link's text serves in the copy as long as its path stays on one side of the input's edge, or
 * crosses it only by another link of the input, which is itself copied. So the path is walked as
 * the kernel would walk it, and only what comes before its last other crossing is replaced.
 */
#include "inventory/links.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inventory/paths.h"
#include "lib/buffer.h"
#include "rewrite/triage.h"

struct crossing {
	char place[PATH_MAX]; /* where the walk is just after it */
	const char *rest;     /* of the text; NULL if there is no crossing */
};

static bool read_text(const char *link, char text[PATH_MAX])
{
	ssize_t size = readlink(link, text, PATH_MAX - 1);

	if (size >= 0)
		text[size] = '\0';
	return size >= 0;
}

/* The length of all before the last slash. */
static int folder_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? (int)(slash - path) : 0;
}

static bool join(char path[PATH_MAX], const char *folder, const char *name, int length)
{
	return snprintf(path, PATH_MAX, "%s/%.*s", folder, length, name) < PATH_MAX;
}

/* PLACE becomes the real path of PLACE/NAME. False at what is missing, and in a cycle. */
static bool step(char place[PATH_MAX], const char *name, int length)
{
	char path[PATH_MAX];

	return join(path, place, name, length) && realpath(path, place);
}

static bool is_link(const char *folder, const char *name, int length)
{
	char path[PATH_MAX];
	struct stat status;

	return join(path, folder, name, length) && lstat(path, &status) == 0 &&
	       S_ISLNK(status.st_mode);
}

/* PLACE is where the walk starts. */
static void find_last_crossing(struct crossing *last, char place[PATH_MAX], const char *text,
			       const char *input)
{
	for (const char *next = text; *next;) {
		const char *name = next + strspn(next, "/");
		int length = (int)strcspn(name, "/");
		bool was_inside = path_is_within(place, input);
		bool is_plain = !is_link(place, name, length);
		bool follows_crossing = next == last->rest;

		if (!length || !step(place, name, length))
			return;
		next = name + length;

		bool is_inside = path_is_within(place, input);

		/* Taking in the plain steps after a way out gives the shortest text. */
		if (is_inside ? !was_inside : is_plain && (was_inside || follows_crossing)) {
			memcpy(last->place, place, sizeof last->place);
			last->rest = next;
		}
	}
}

/* Add the steps from the folder FROM to TO, each after a slash. FROM is used up. */
static void add_steps(struct buffer *text, char *from, const char *to)
{
	for (; *from && !path_is_within(to, from); from[folder_length(from)] = '\0')
		buffer_add_text(text, "/..");
	if (strcmp(to, "/") != 0)
		buffer_add_text(text, to + strlen(from));
}

/* FROM is the folder that the text starts in, or NULL for an absolute one. */
static const char *spell(struct arena *arena, char *from, const char *to, const char *rest)
{
	struct buffer text = { 0 };
	const char *spelled = NULL;

	add_steps(&text, from ? from : (char[]){ "" }, to);
	buffer_add_text(&text, rest);
	if (!text.failed) {
		spelled = text.size ? text.data : "/";
		spelled += from ? strspn(spelled, "/") : 0;
		spelled = *spelled ? arena_copy(arena, spelled, strlen(spelled)) : ".";
	}
	buffer_release(&text);
	return spelled;
}

/* TEXT starts, if it is relative, in the entry's folder. NULL if memory runs out. */
static const char *move_text(struct move *move, const char *text)
{
	const char *relative = move->entry->relative;
	struct crossing last = { .rest = NULL };
	bool is_absolute = text[0] == '/';
	char place[PATH_MAX];

	snprintf(place, sizeof place, "%s", is_absolute ? "/" : move->input);
	if (is_absolute || step(place, relative, folder_length(relative)))
		find_last_crossing(&last, place, text, move->input);
	if (!last.rest)
		return arena_copy(&move->arena, text, strlen(text));

	char *copy = path_in_folder(&move->arena, move->output, relative);
	const char *to = last.place;

	if (strcmp(to, move->input) == 0)
		to = move->output;
	else if (path_is_within(to, move->input))
		to = path_in_folder(&move->arena, move->output, to + strlen(move->input) + 1);
	if (!copy || !to)
		return NULL;
	copy[folder_length(copy)] = '\0';
	return spell(&move->arena, is_absolute ? NULL : copy, to, last.rest);
}

const char *move_link_text(struct move *move)
{
	char text[PATH_MAX];

	return read_text(move->entry->path, text) ? move_text(move, text) : NULL;
}

/* What follows "$ORIGIN/", or NULL. */
static const char *skip_origin(const char *path)
{
	static const char *const spellings[] = { "$ORIGIN/", "${ORIGIN}/" };

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		if (strncmp(path, spellings[i], strlen(spellings[i])) == 0)
			return path + strlen(spellings[i]);
	return NULL;
}

/* NULL if it stays, or if the loader would take the new path for something else. */
static const char *move_one_path(struct move *move, const char *path)
{
	const char *relative = skip_origin(path);
	const char *text = relative ? relative + strspn(relative, "/") : path;
	const char *moved = relative || path[0] == '/' ? move_text(move, text) : NULL;

	if (!moved || strcmp(moved, text) == 0 || strpbrk(moved, ":$"))
		return NULL;
	return relative ? path_in_folder(&move->arena, "$ORIGIN", moved) : moved;
}

const char *move_loader_path(struct move *move, int64_t tag, const char *text)
{
	if (tag == DT_NEEDED)
		return move_one_path(move, text);

	char *folders = arena_copy(&move->arena, text, strlen(text));
	struct buffer list = { 0 };
	const char *result = NULL;

	for (const char *folder; (folder = strsep(&folders, ":"));) {
		const char *moved = move_one_path(move, folder);

		if (moved)
			buffer_printf(&list, "%s:", moved);
		buffer_printf(&list, "%s%s", folder, folders ? ":" : "");
	}
	if (!list.failed && list.size > strlen(text))
		result = arena_copy(&move->arena, list.data, list.size);
	buffer_release(&list);
	return result;
}

static bool must_move(int64_t tag, const char *text, void *move)
{
	return move_loader_path(move, tag, text);
}

bool move_changes_loader_paths(struct move *move)
{
	return triage_any_loader_path(move->entry->path, must_move, move);
}

/* A link to another link of the input leaves the leaving to that one. */
static bool leaves_input(const struct tree_entry *link, const char *input)
{
	char text[PATH_MAX];
	char folder[PATH_MAX];
	char end[PATH_MAX];

	if (!read_text(link->path, text) || !realpath(link->path, end))
		return false;
	snprintf(folder, sizeof folder, "%.*s", text[0] == '/' ? 0 : folder_length(link->path),
		 link->path);
	return !path_is_within(end, input) && step(folder, text, folder_length(text)) &&
	       !path_is_within(folder, input);
}

void links_follow_to_cuda(struct tree *tree)
{
	char input[PATH_MAX];

	if (!tree->count || !realpath(tree->items[0].path, input))
		return;
	for (size_t i = 1; i < tree->count; i++) {
		struct tree_entry *entry = &tree->items[i];
		struct stat status;

		if (S_ISLNK(entry->status.st_mode) && leaves_input(entry, input) &&
		    stat(entry->path, &status) == 0 && S_ISREG(status.st_mode) &&
		    triage_file(entry->path) == ROLE_CUDA_CODE) {
			entry->status = status;
			entry->is_followed = true;
		}
	}
	tree_find_hard_links(tree);
}
