#include "lib/scan.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/macros.h"

typedef uint8_t byte_lanes __attribute__((vector_size(16)));
typedef uint64_t word_lanes __attribute__((vector_size(16)));

void scan_forget(const void *start, size_t size)
{
	size_t into_page = (uintptr_t)start % sysconf(_SC_PAGESIZE);

	if (size)
		madvise((char *)start - into_page, into_page + size, MADV_DONTNEED);
}

/* Whether the text's first and last bytes fit at any of the places that one vector covers. */
static bool may_start_near(const uint8_t *place, const char *text, size_t size)
{
	byte_lanes firsts;
	byte_lanes lasts;

	memcpy(&firsts, place, sizeof firsts);
	memcpy(&lasts, place + size - 1, sizeof lasts);

	word_lanes fits =
		(word_lanes)((firsts == (uint8_t)text[0]) & (lasts == (uint8_t)text[size - 1]));

	return fits[0] | fits[1];
}

/* Try COUNT places. For a short text this is several times as fast as memmem. */
static const uint8_t *try_places(const uint8_t *start, size_t count, const char *text, size_t size)
{
	size_t done = 0;

	for (; count - done >= sizeof(byte_lanes); done += sizeof(byte_lanes)) {
		if (!may_start_near(start + done, text, size))
			continue;
		for (size_t lane = 0; lane < sizeof(byte_lanes); lane++)
			if (start[done + lane] == (uint8_t)text[0] &&
			    memcmp(start + done + lane, text, size) == 0)
				return start + done + lane;
	}
	return memmem(start + done, count - done + size - 1, text, size);
}

const uint8_t *scan_find(const uint8_t *start, const uint8_t *end, const char *text, size_t size)
{
	while ((size_t)(end - start) >= size) {
		size_t count = MIN(SCAN_WINDOW, end - start - size + 1);
		const uint8_t *found = try_places(start, count, text, size);

		if (found)
			return found;
		if (count == SCAN_WINDOW)
			scan_forget(start, count);
		start += count;
	}
	return NULL;
}

bool scan_holds(const uint8_t *start, size_t size, const char *text)
{
	return scan_find(start, start + size, text, strlen(text));
}
