/* printf, assert, malloc and free. None of these waits. */

#define SERVICES_AT(address) ((volatile global struct device_services *)(address))

#define READING_NOTHING 0

#define READING_FORMAT 1

#define READING_CONVERSION 2

#define READING_ARGUMENT 3

#define READING_STRING 4

/* New messages push out old ones, as in CUDA. False if the oldest is still open, or an assertion. */
INLINE bool drop_oldest_chunk(volatile global struct device_services *all, ulong bias, uint oldest)
{
	volatile global struct message_chunk *chunk =
		(volatile global struct message_chunk *)(all->chunks + bias) + (oldest & (all->chunk_count - 1));
	int lead = chunk->ticket - oldest; /* positive if the host has set the count back */

	mem_fence(CLK_GLOBAL_MEM_FENCE);

	uint kind = lead ? CHUNK_LOST : chunk->kind;

	if (lead < 0 || kind == CHUNK_UNFINISHED || kind == CHUNK_ASSERTION)
		return all->tickets_read != oldest;
	if (atomic_cmpxchg(&all->tickets_read, oldest, oldest + 1) == oldest && kind == CHUNK_PRINTF)
		atomic_inc(&all->lost_messages);
	return true;
}

/* Returns null unless the ring can make room for it, and for SPARE more. */
OUT_OF_LINE global struct message_chunk *take_chunk(ulong services, ulong bias, uint kind, uint spare)
{
	volatile global struct device_services *all = SERVICES_AT(services + bias);
	uint ticket = all->tickets_taken;

	for (;;) {
		uint oldest = all->tickets_read;

		if ((int)(ticket - oldest + spare) >= (int)all->chunk_count) {
			if (spare < all->chunk_count && drop_oldest_chunk(all, bias, oldest))
				continue;
			atomic_inc(&all->lost_messages);
			return 0;
		}

		uint seen = atomic_cmpxchg(&all->tickets_taken, ticket, ticket + 1);

		if (seen == ticket)
			break;
		ticket = seen;
	}

	global struct message_chunk *chunk =
		(global struct message_chunk *)(all->chunks + bias) + (ticket & (all->chunk_count - 1));

	chunk->kind = kind;
	chunk->next = ticket;
	chunk->size = 0;
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	chunk->ticket = ticket;
	return chunk;
}

/* Room is kept for the text of open messages, or a crowd of threads would finish none. */
INLINE global struct message_chunk *open_message(ulong services, ulong bias)
{
	volatile global uint *open = &SERVICES_AT(services + bias)->open_messages;
	global struct message_chunk *first = take_chunk(services, bias, CHUNK_UNFINISHED, 4 * atomic_inc(open));

	if (!first)
		atomic_dec(open);
	return first;
}

INLINE void finish_message(ulong services, ulong bias, global struct message_chunk *first, uint kind)
{
	atomic_dec(&SERVICES_AT(services + bias)->open_messages);
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	first->kind = kind;
}

OUT_OF_LINE uint tell_assertion(ulong services, ulong bias, ulong condition, ulong file,
				ulong function, uint4 place)
{
	global struct message_chunk *chunk = open_message(services, bias);

	if (!chunk)
		return 0;
	chunk->body.assertion = (struct failed_assertion){ condition, file, function, place.x, place.y,
							   place.z, place.z >> 16, place.w };
	finish_message(services, bias, chunk, CHUNK_ASSERTION);
	return 0;
}

/* Returns the message for print_step, or 0 if there is no room for it. */
OUT_OF_LINE ulong print_begin(ulong services, ulong bias, ulong format, ulong arguments)
{
	global struct message_chunk *first = open_message(services, bias);

	if (first)
		first->body.print = (struct print_state){ format, arguments, 0, (ulong)first };
	return (ulong)first;
}

INLINE bool print_append(ulong services, ulong bias, global struct print_state *state, uchar byte)
{
	global struct message_chunk *last = (global struct message_chunk *)state->last_chunk;

	if (last->kind != CHUNK_TEXT || last->size == sizeof last->body.text) {
		global struct message_chunk *more = take_chunk(services, bias, CHUNK_TEXT, 0);

		if (!more)
			return false;
		last->next = more->ticket;
		last = more;
		state->last_chunk = (ulong)more;
	}
	last->body.text[last->size++] = byte;
	return true;
}

/* The size of the argument that a character of a conversion asks for, or 0. */
INLINE uint print_argument_size(uchar letter, bool is_long)
{
	uchar lower = letter | 0x20;

	if (letter == '*' || letter == 'c')
		return 4;
	if (letter == 'd' || letter == 'i' || letter == 'o' || letter == 'u' || lower == 'x')
		return is_long ? 8 : 4;
	if (letter == 'p' || letter == 's' || lower == 'a' || (lower >= 'e' && lower <= 'g'))
		return 8;
	return 0;
}

INLINE void print_read_conversion(global struct print_state *state, uchar letter)
{
	bool widens = letter == 'l' || letter == 'z' || letter == 'j' || letter == 't';
	bool qualifies = (letter >= '0' && letter <= '9') || letter == '-' || letter == '+' ||
			 letter == ' ' || letter == '#' || letter == '.' || letter == 'h' ||
			 letter == 'L';
	uint size = print_argument_size(letter, state->is_long);

	state->is_long |= widens;
	if (widens || qualifies)
		return;
	state->reading = size ? READING_ARGUMENT : READING_FORMAT;
	if (!size)
		return;
	state->arguments = (state->arguments + size - 1) & -(ulong)size;
	state->argument_count++;
	state->argument_size = size;
	state->argument_filled = 0;
	state->value = 0;
	state->letter = letter;
}

INLINE void print_read_argument(global struct print_state *state, uchar byte)
{
	state->value |= (ulong)byte << 8 * state->argument_filled++;
	state->arguments++;
	if (state->argument_filled < state->argument_size)
		return;
	if (state->letter == 's' && state->value)
		state->reading = READING_STRING;
	else
		state->reading = state->letter == '*' ? READING_CONVERSION : READING_FORMAT;
}

/*
 * Only the kernel can follow a generic pointer, so it feeds printf a byte at a time. Returns the
 * address of the next byte that is wanted or, at the end, printf's small result.
 */
OUT_OF_LINE ulong print_step(ulong services, ulong bias, ulong message, uint byte)
{
	global struct message_chunk *first = (global struct message_chunk *)message;

	if (!first)
		return -2;

	global struct print_state *state = &first->body.print;

	if (state->reading == READING_NOTHING) {
		state->reading = READING_FORMAT;
		if (state->format)
			return state->format;
		finish_message(services, bias, first, CHUNK_LOST);
		return -1;
	}
	if (!print_append(services, bias, state, byte)) {
		finish_message(services, bias, first, CHUNK_LOST);
		return -2;
	}

	if (state->reading == READING_ARGUMENT) {
		print_read_argument(state, byte);
	} else if (state->reading == READING_STRING) {
		state->value++;
		state->reading = byte ? READING_STRING : READING_FORMAT;
	} else if (!byte) {
		uint result = min(state->argument_count, 32u);

		finish_message(services, bias, first, CHUNK_PRINTF);
		return result;
	} else {
		state->format++;
		if (state->reading == READING_CONVERSION) {
			print_read_conversion(state, byte);
		} else if (byte == '%') {
			state->reading = READING_CONVERSION;
			state->is_long = false;
		}
	}

	if (state->reading == READING_ARGUMENT)
		return state->arguments;
	return state->reading == READING_STRING ? state->value : state->format;
}

#define GRANULE ((ulong)HEAP_GRANULE_BYTES)

/* The first granule from FIRST on whose bit differs from those of SKIPPED, or else END. */
INLINE uint heap_search(volatile global uint *map, uint first, uint end, uint skipped)
{
	for (uint granule = first; granule < end; granule = (granule | 31) + 1) {
		uint found = (map[granule / 32] ^ skipped) >> granule % 32;

		if (found)
			return min(granule + popcount(~found & (found - 1)), end);
	}
	return end;
}

/* The bits of GRANULE's word, from it on, that lie before END. */
INLINE uint heap_bits(uint granule, uint end)
{
	return ~0u >> (32 - min(end - granule, 32u)) << granule % 32;
}

INLINE void heap_release(volatile global uint *map, uint first, uint end)
{
	for (uint granule = first; granule < end; granule = (granule | 31) + 1)
		atomic_and(&map[granule / 32], ~heap_bits(granule, end));
}

/* Fails, and keeps nothing, if another thread gets to some of them first. */
INLINE bool heap_claim(volatile global uint *map, uint first, uint end)
{
	for (uint granule = first; granule < end; granule = (granule | 31) + 1) {
		uint wanted = heap_bits(granule, end);
		uint before = atomic_or(&map[granule / 32], wanted);

		if (before & wanted) {
			atomic_and(&map[granule / 32], ~(wanted & ~before));
			heap_release(map, first, granule);
			return false;
		}
	}
	return true;
}

/*
 * Claim COUNT granules in a row, looking from FIRST on. Returns the first of them, or TOTAL. A thread
 * that keeps losing to others can reach the end of a nearly empty heap, so the heap is full only
 * if a search of all of it lost no claim.
 */
OUT_OF_LINE uint heap_fit(volatile global uint *map, uint first, uint count, uint total)
{
	for (bool is_conclusive = first == 0;;) {
		first = heap_search(map, first, total, ~0u);
		if (count > total - first) {
			if (is_conclusive)
				return total;
			is_conclusive = true;
			first = 0;
			continue;
		}

		uint used = heap_search(map, first, first + count, 0);

		if (used < first + count)
			first = used;
		else if (heap_claim(map, first, first + count))
			return first;
		else
			is_conclusive = false;
	}
}

/*
 * An allocation follows a granule that says which granules are its own. Each thread starts its
 * search where the last one's is expected to end, so they seldom meet.
 */
OUT_OF_LINE ulong heap_allocate(ulong services, ulong bias, ulong size, ulong alignment)
{
	volatile global struct device_services *all = SERVICES_AT(services + bias);
	volatile global uint *map = (volatile global uint *)(all->granule_map + bias);
	uint total = all->granule_count;

	if (size >= GRANULE * total || alignment >= GRANULE * total || popcount(alignment) != 1)
		return 0;

	uint count = (size + GRANULE - 1) / GRANULE + (alignment + GRANULE - 1) / GRANULE;
	uint expected = atomic_add(&all->next_granule, count) % total;
	uint first = heap_fit(map, expected, count, total);

	if (first == total)
		return 0;
	if (first != expected)
		atomic_xchg(&all->next_granule, first + count);

	ulong pointer = (all->granules + GRANULE * first + GRANULE + alignment - 1) & -alignment;

	*(volatile global ulong *)(pointer - GRANULE + bias) = upsample(first + count, first);
	return pointer;
}

/* A pointer that malloc cannot have given is left alone. */
OUT_OF_LINE uint heap_free(ulong services, ulong bias, ulong pointer)
{
	volatile global struct device_services *all = SERVICES_AT(services + bias);

	if ((pointer - all->granules) / GRANULE - 1 >= all->granule_count)
		return 0;

	ulong range = *(volatile global ulong *)(pointer - GRANULE + bias);

	device_fence();
	heap_release((volatile global uint *)(all->granule_map + bias), (uint)range,
		     min((uint)(range >> 32), all->granule_count));
	return 0;
}
