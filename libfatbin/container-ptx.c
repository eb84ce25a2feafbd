#include "libfatbin/container-ptx.h"

#include <stdlib.h>
#include <string.h>

#include "libfatbin/fatbin-format.h"

/* Replace BEST, if the entry carries PTX. */
static bool take_carried(const struct fatbin_entry *entry, struct buffer *best)
{
	struct reader texts;
	char *cubin;
	size_t size;
	bool carries = fatbin_entry_read(entry, &cubin, &size) == FATBIN_OK &&
		       cubin_carried_ptx(cubin, size, &texts);

	if (carries) {
		buffer_release(best);
		buffer_add(best, texts.data, texts.size);
	}
	free(cubin);
	return carries;
}

enum fatbin_status container_add_carried_ptx(const struct fatbin_container *container,
					     struct buffer *texts)
{
	struct buffer best = { 0 };
	uint64_t best_rank = UINT64_MAX;
	struct fatbin_entry entry;
	enum fatbin_status status;
	uint64_t offset = 0;

	while ((status = fatbin_next_entry(container, &offset, &entry)) == FATBIN_OK)
		if (entry.kind == FATBIN_CUBIN && fatbin_entry_rank(&entry) < best_rank &&
		    take_carried(&entry, &best))
			best_rank = fatbin_entry_rank(&entry);
	if (status == FATBIN_END && best.size) {
		buffer_add(texts, best.data, best.size);
		status = FATBIN_OK;
	}
	if (best.failed || texts->failed)
		status = FATBIN_NO_MEMORY;
	buffer_release(&best);
	return status;
}

enum fatbin_status container_add_ptx(const struct fatbin_container *container, struct buffer *texts)
{
	struct fatbin_entry entry;
	enum fatbin_status status = fatbin_best_ptx(container, &entry);
	char *text;
	size_t size;

	if (status == FATBIN_END)
		return container_add_carried_ptx(container, texts);
	if (status == FATBIN_OK)
		status = fatbin_entry_read(&entry, &text, &size);
	if (status != FATBIN_OK)
		return status;
	texts_add(texts, text, size);
	free(text);
	return texts->failed ? FATBIN_NO_MEMORY : FATBIN_OK;
}

struct fatbin_entry entry_of_text(const char *text)
{
	size_t size = strlen(text);

	return (struct fatbin_entry){ .kind = FATBIN_PTX,
				      .stored = (const uint8_t *)text,
				      .stored_size = size,
				      .size = size };
}
