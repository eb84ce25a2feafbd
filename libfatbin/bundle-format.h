/*
 * The stored form of a bundle. Patched files hold it.
 * Numbers are little-endian, and checksums are 64-bit XXH3.
 *
 *   header   u64 magic, u64 checksum of all from the next field to the end of the names,
 *            u32 format version, u32 item count, u64 size of the bundle, u32 size of the names,
 *            u32 translation version, u32 toolkit version, u32 zero
 *   index    for each item, sorted by key: u64 module, u32 kind, u32 variant, u32 offset in the
 *            names, u32 size, u64 offset in the blobs, u64 stored size, u64 checksum of the blob
 *   names    each ended by a zero byte
 *   blobs    one zstd frame each
 *
 * Opening reads no blob, so its cost does not grow with the size of the kernels.
 */
#ifndef COCL_LIBFATBIN_BUNDLE_FORMAT_H
#define COCL_LIBFATBIN_BUNDLE_FORMAT_H

#include "libfatbin/bundle.h"

#define BUNDLE_MAGIC UINT64_C(0x0a424b4c434f4389) /* "\x89COCLKB\n" */

enum {
	BUNDLE_FORMAT_VERSION = 1,
	BUNDLE_CHECKSUM_AT = 8,
	BUNDLE_CHECKED_FROM = 16,
	BUNDLE_HEADER_SIZE = 48,
	BUNDLE_ITEM_SIZE = 48,
};

struct bundle_item {
	struct bundle_key key;
	uint32_t size;
	const uint8_t *stored;
	uint64_t stored_size;
	uint64_t checksum;
};

/* The order of the index, in the manner of strcmp. */
int bundle_key_compare(const struct bundle_key *left, const struct bundle_key *right);

#endif
