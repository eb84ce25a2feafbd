/* Walk the containers and entries of a fatbinary, and decompress their payloads. */
#include "libfatbin/fatbin.h"

#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "lib/reader.h"
#include "libfatbin/expansion.h"
#include "libfatbin/fatbin-format.h"
#include "libfatbin/hash.h"

enum {
	/* Later PTX brings instructions that only later NVIDIA hardware has a use for. */
	PREFERRED_ARCHITECTURE = 80,
	LZ4_BEST_RATIO = 255,
	/* Code compresses by less than 100. A large table with few values may do far better. */
	EXPANSION_RATIO = 1000,
	EXPANSION_ALLOWANCE = 256 << 20,
};

const char *fatbin_status_text(enum fatbin_status status)
{
	switch (status) {
	case FATBIN_OK:
		return "no error";
	case FATBIN_END:
		return "the fatbinary has no such entry";
	case FATBIN_NOT_FATBIN:
		return "not a fatbinary";
	case FATBIN_TRUNCATED:
		return "the fatbinary is truncated";
	case FATBIN_DAMAGED:
		return "the fatbinary is damaged";
	case FATBIN_TOO_LARGE:
		return "a fatbinary entry is larger than the limit of 1 GiB, or of " EXPANSION_LIMIT_TEXT;
	case FATBIN_UNSUPPORTED:
		return "the fatbinary has a version or a compression that is not supported";
	case FATBIN_NO_MEMORY:
		return "out of memory";
	}
	return "unknown status";
}

static uint64_t skip_padding(const uint8_t *data, uint64_t size, uint64_t offset)
{
	/* With no known end, a search could run off the mapping. */
	if (size == UINT64_MAX)
		return offset;
	while (offset < size && data[offset] == 0)
		offset++;
	return offset;
}

enum fatbin_status fatbin_next_container(const void *data, uint64_t size, uint64_t *offset,
					 struct fatbin_container *container)
{
	uint64_t start = skip_padding(data, size, *offset);

	if (start >= size)
		return FATBIN_END;

	struct reader reader = reader_over((const uint8_t *)data + start, size - start);

	if (reader_u32(&reader) != FATBIN_CONTAINER_MAGIC)
		return *offset ? FATBIN_DAMAGED : FATBIN_NOT_FATBIN;

	uint16_t version = reader_u16(&reader);
	uint16_t header_size = reader_u16(&reader);
	uint64_t entries_size = reader_u64(&reader);

	if (reader.failed)
		return FATBIN_TRUNCATED;
	if (version != CONTAINER_VERSION)
		return FATBIN_UNSUPPORTED;
	if (header_size != CONTAINER_HEADER_SIZE || entries_size > PTRDIFF_MAX / 2)
		return FATBIN_DAMAGED;
	if (!reader_take(&reader, entries_size))
		return FATBIN_TRUNCATED;

	*container = (struct fatbin_container){ .data = reader.data, .size = reader.position };
	*offset = start + container->size;
	return FATBIN_OK;
}

static enum fatbin_compression compression_of(uint64_t flags)
{
	switch (flags & (ENTRY_OLD_COMPRESSION | ENTRY_LZ4 | ENTRY_ZSTD | ENTRY_LTO_ENCODING)) {
	case 0:
		return FATBIN_PLAIN;
	case ENTRY_LZ4:
		return FATBIN_LZ4;
	case ENTRY_ZSTD:
		return FATBIN_ZSTD;
	default:
		return FATBIN_OPAQUE;
	}
}

/* Leaves the reader after the entry's payload. */
static enum fatbin_status read_entry(struct reader *reader, struct fatbin_entry *entry)
{
	entry->kind = reader_u16(reader);
	reader_u16(reader); /* the header's version */

	uint32_t header_size = reader_u32(reader);
	uint64_t padded_size = reader_u64(reader);
	uint32_t compressed_size = reader_u32(reader);

	reader_u32(reader); /* where the compiler's options are */
	entry->minor_version = reader_u16(reader);
	entry->major_version = reader_u16(reader);
	entry->architecture = reader_u32(reader);
	reader_u64(reader); /* where the source's name is */
	entry->flags = reader_u64(reader);
	reader_u64(reader); /* used by LTO IR only */

	uint64_t decompressed_size = reader_u64(reader);

	if (header_size < ENTRY_HEADER_SIZE)
		return FATBIN_DAMAGED;
	reader_take(reader, header_size - ENTRY_HEADER_SIZE);
	entry->stored = reader_take(reader, padded_size);
	entry->compression = compression_of(entry->flags);

	bool compressed = entry->compression != FATBIN_PLAIN;

	entry->stored_size = compressed && compressed_size ? compressed_size : padded_size;
	entry->size = compressed ? decompressed_size : padded_size;
	return reader->failed || entry->stored_size > padded_size ? FATBIN_DAMAGED : FATBIN_OK;
}

enum fatbin_status fatbin_next_entry(const struct fatbin_container *container, uint64_t *offset,
				     struct fatbin_entry *entry)
{
	uint64_t start = *offset ? *offset : CONTAINER_HEADER_SIZE;

	if (start >= container->size)
		return FATBIN_END;

	struct reader reader = reader_over(container->data + start, container->size - start);
	enum fatbin_status status = read_entry(&reader, entry);

	if (status == FATBIN_OK)
		*offset = start + reader.position;
	return status;
}

/* Each field decides only when those in the bits above it are equal. */
uint64_t fatbin_entry_rank(const struct fatbin_entry *entry)
{
	uint64_t unreadable = entry->compression == FATBIN_OPAQUE;
	uint64_t specific = (entry->flags & (FATBIN_FLAG_SPECIFIC | FATBIN_FLAG_FAMILY)) != 0;
	uint64_t distance = entry->architecture > PREFERRED_ARCHITECTURE
				    ? entry->architecture
				    : PREFERRED_ARCHITECTURE - entry->architecture;

	return unreadable << 33 | specific << 32 | distance;
}

enum fatbin_status fatbin_best_ptx(const struct fatbin_container *container,
				   struct fatbin_entry *entry)
{
	struct fatbin_entry candidate;
	enum fatbin_status status;
	uint64_t offset = 0;
	bool found = false;

	while ((status = fatbin_next_entry(container, &offset, &candidate)) == FATBIN_OK) {
		if (candidate.kind != FATBIN_PTX)
			continue;
		if (!found || fatbin_entry_rank(&candidate) < fatbin_entry_rank(entry))
			*entry = candidate;
		found = true;
	}
	return status == FATBIN_END && found ? FATBIN_OK : status;
}

/* Catch a false size before that much memory is taken for it. */
static bool size_is_possible(const struct fatbin_entry *entry)
{
	if (entry->compression == FATBIN_LZ4)
		return entry->size / LZ4_BEST_RATIO <= entry->stored_size;
	if (entry->compression != FATBIN_ZSTD)
		return true;

	unsigned long long claimed = ZSTD_getFrameContentSize(entry->stored, entry->stored_size);

	return claimed == entry->size || claimed == ZSTD_CONTENTSIZE_UNKNOWN;
}

bool expansion_is_allowed(const struct expansion *expansion)
{
	return expansion->size <= EXPANSION_ALLOWANCE + EXPANSION_RATIO * expansion->stored_size;
}

static enum fatbin_status check_entry(const struct fatbin_entry *entry)
{
	if (entry->compression == FATBIN_OPAQUE)
		return FATBIN_UNSUPPORTED;
	if (entry->size > FATBIN_ENTRY_LIMIT || entry->stored_size > FATBIN_ENTRY_LIMIT)
		return FATBIN_TOO_LARGE;
	if (!size_is_possible(entry))
		return FATBIN_DAMAGED;
	if (!expansion_is_allowed(&(struct expansion){ entry->stored_size, entry->size }))
		return FATBIN_TOO_LARGE;
	return FATBIN_OK;
}

void expansion_add(struct expansion *expansion, const struct fatbin_entry *entry)
{
	if (check_entry(entry) != FATBIN_OK)
		return;
	expansion->stored_size += entry->stored_size;
	expansion->size += entry->size;
}

static bool decompress(const struct fatbin_entry *entry, char *out)
{
	switch (entry->compression) {
	case FATBIN_LZ4:
		return LZ4_decompress_safe((const char *)entry->stored, out,
					   (int)entry->stored_size,
					   (int)entry->size) == (int)entry->size;
	case FATBIN_ZSTD:
		return ZSTD_decompress(out, entry->size, entry->stored, entry->stored_size) ==
		       entry->size;
	default:
		memcpy(out, entry->stored, entry->size);
		return true;
	}
}

enum fatbin_status fatbin_entry_read(const struct fatbin_entry *entry, char **data, size_t *size)
{
	enum fatbin_status status = check_entry(entry);

	*data = NULL;
	*size = 0;
	if (status != FATBIN_OK)
		return status;

	size_t length = entry->size;
	char *bytes = malloc(length + 1);

	if (!bytes)
		return FATBIN_NO_MEMORY;
	if (!decompress(entry, bytes)) {
		free(bytes);
		return FATBIN_DAMAGED;
	}
	while (entry->kind == FATBIN_PTX && length && bytes[length - 1] == '\0')
		length--;
	bytes[length] = '\0';
	*data = bytes;
	*size = length;
	return FATBIN_OK;
}

uint64_t fatbin_entry_identity(const struct fatbin_entry *entry)
{
	return stored_hash(entry->stored, entry->stored_size);
}
