/*
 * In a kernel whose blocks may wait for each other, a work-item sets a waiting block aside, and
 * starts or resumes another. Each block that has started has a slot of the scratch memory. A
 * work-item begins with one, and takes more from a pool that has enough for any one of them to hold
 * all the resident blocks: so nothing depends on how many work-items the device runs at once.
 */

/* It lies at the end of a slot, in LAUNCH_RECORD_ROOM. Slots are numbered from 1. */
typedef struct {
	block_barriers barriers;
	uint x, y, z;
	uint next; /* in a queue or a list of free slots, or 0 */
} block_record;

typedef struct {
	ulong slots, slot_bytes;
	volatile global uint *counters;
	uint width, height, depth;
	uint resident, idle_limit;
	uint slot;		 /* of the block that runs */
	bool is_resumed;
	uint first, last, count; /* those that are set aside */
	uint free;
	uint stalls; /* rounds in which a block waited, since one last began or ended */
	ulong idle;  /* the same, in turns of groups */
	ulong stuck; /* those of them since a block last began to wait */
	bool has_claimed_all;
} block_queue;

/* The word of the scratch header that counts the slots that the pool has given out. */
#define POOL_COUNTER 4

/* The one that holds the number of work-items at work, and above it a queue that one has left. */
#define CREW_WORD 5

/* The one that counts the blocks that have come to long work, a wait or their end. */
#define PACE_COUNTER 6

#define CREW_BITS 16

/* How many stalls to sit out before another block is started: within a fair share, and beyond it. */
#define SHARE_PATIENCE 64

#define POOL_PATIENCE 32768

#define slot_record(queue, slot) ((global block_record *)((queue)->slots + (slot) * (queue)->slot_bytes - LAUNCH_RECORD_ROOM))

INLINE block_queue queue_start(const struct launch_header *header, ulong bias)
{
	block_queue queue = { header->scratch + bias + LAUNCH_SCRATCH_HEADER, header->worker_bytes,
			      (global uint *)(header->scratch + bias),
			      header->grid[0], header->grid[1], header->grid[2],
			      header->resident_blocks, header->idle_limit, get_global_id(0) + 1 };

	if (queue.idle_limit)
		atomic_inc(&queue.counters[CREW_WORD]);
	return queue;
}

INLINE void queue_add(block_queue *queue, uint slot)
{
	slot_record(queue, slot)->next = 0;
	if (queue->count++)
		slot_record(queue, queue->last)->next = slot;
	else
		queue->first = slot;
	queue->last = slot;
}

INLINE bool queue_claim(block_queue *queue, block_cursor *cursor)
{
	uint workers = get_global_size(0);

	if (queue->has_claimed_all)
		return false;
	if (queue->free) {
		queue->slot = queue->free;
		queue->free = slot_record(queue, queue->slot)->next;
	} else if (queue->counters[POOL_COUNTER] + 1 < queue->resident) {
		uint taken = atomic_inc(&queue->counters[POOL_COUNTER]) + 1;

		if (taken >= queue->resident)
			return false;
		queue->slot = workers + taken;
	} else {
		return false;
	}
	queue->has_claimed_all =
		!claim_blocks(cursor, queue->counters, queue->width, queue->height, queue->depth, 1, workers);
	if (!queue->has_claimed_all)
		queue->stalls = queue->idle = queue->stuck = 0;
	return !queue->has_claimed_all;
}

INLINE void queue_adopt(block_queue *queue)
{
	uint crew = queue->counters[CREW_WORD];
	uint slot = crew >> CREW_BITS;

	if (!slot || atomic_cmpxchg(&queue->counters[CREW_WORD], crew, crew - (slot << CREW_BITS)) != crew)
		return;
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	for (uint next; slot; slot = next) {
		next = slot_record(queue, slot)->next;
		queue_add(queue, slot);
	}
	queue->idle = queue->stuck = 0;
}

/* It fails if blocks would be left with no work-item to run them. */
INLINE bool queue_leave(block_queue *queue)
{
	uint crew = queue->counters[CREW_WORD];
	uint left = queue->count ? queue->first << CREW_BITS : 0;

	if (crew >> CREW_BITS || (left && crew == 1))
		return false;
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	if (atomic_cmpxchg(&queue->counters[CREW_WORD], crew, crew - 1 + left) != crew)
		return false;
	if (crew == 1)
		queue->counters[PACE_COUNTER] = 0;
	if (!queue->has_claimed_all)
		finish_claiming(queue->counters, get_global_size(0));
	return true;
}

/*
 * What the blocks wait for may be another kernel or a copy, which a CPU can run only on a core that
 * this kernel gives up. Each core that it has given up makes it four times as slow to give the next.
 * Waits that end, as at a barrier of the grid, count for little.
 */
INLINE bool queue_is_idle(const block_queue *queue)
{
	uint gone = get_global_size(0) - (queue->counters[CREW_WORD] & ((1u << CREW_BITS) - 1));
	ulong turns = queue->stuck + queue->idle / 128;

	return queue->stalls > POOL_PATIENCE + 1 && turns >> min(2 * gone, 62u) > queue->idle_limit;
}

INLINE bool queue_is_impatient(const block_queue *queue)
{
	bool has_share = (queue->count + 1) * get_global_size(0) > queue->resident + get_global_size(0) - 1;

	return queue->stalls > (has_share ? POOL_PATIENCE : SHARE_PATIENCE);
}

/* Where blocks may race and all have a slot, none gets beyond long work until all have come to it. */
INLINE bool queue_awaits_blocks(block_queue *queue)
{
	bool awaits = queue->idle_limit && queue->resident == (ulong)queue->width * queue->height * queue->depth &&
		      queue->counters[PACE_COUNTER] < queue->resident;

	if (awaits)
		queue->stalls = max(queue->stalls, (uint)SHARE_PATIENCE);
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	return awaits;
}

INLINE bool is_ahead_of_blocks(block_barriers *barriers, ulong work)
{
	if (!barriers->awaits_blocks)
		return is_ahead(barriers, work);
	wait_for_pace(barriers, work);
	barriers->someone_waits = true;
	return true;
}

/* When a block is set aside, or has ended. */
INLINE void queue_count_block(block_queue *queue, block_barriers *barriers)
{
	if (barriers->awaits_blocks && !barriers->is_counted)
		atomic_inc(&queue->counters[PACE_COUNTER]);
	barriers->is_counted = true;
}

/* After a round of GROUPS turns in which the block waited. */
INLINE bool queue_sets_aside(block_queue *queue, block_barriers *barriers, uint groups)
{
	queue->stalls++;
	queue->idle += groups;
	queue->stuck = barriers->wait_is_new ? 0 : queue->stuck + groups;
	barriers->wait_is_new = false;
	return queue->count || queue->stalls > SHARE_PATIENCE;
}

/* Choose the block to run next, once the last has ended or is to wait. False if there is none. */
OUT_OF_LINE bool queue_next(block_queue *queue, block_cursor *cursor, block_barriers *barriers, bool waits)
{
	global block_record *record = slot_record(queue, queue->slot);
	bool is_impatient = queue_is_impatient(queue);

	if (waits) {
		record->barriers = *barriers;
		record->x = cursor->x;
		record->y = cursor->y;
		record->z = cursor->z;
		queue_add(queue, queue->slot);
	} else {
		record->next = queue->free;
		queue->free = queue->slot;
		queue->stalls = queue->idle = queue->stuck = 0;
	}
	queue->is_resumed = false;
	if ((!queue->count || (waits && is_impatient)) && queue_claim(queue, cursor))
		return true;
	if (!queue->idle_limit && !queue->count)
		return false;
	while (queue->idle_limit) {
		queue_adopt(queue);
		if ((!queue->count || queue_is_idle(queue)) && queue_leave(queue))
			return false;
		if (queue->count)
			break;
	}
	queue->slot = queue->first;
	record = slot_record(queue, queue->slot);
	queue->first = record->next;
	queue->count--;
	queue->is_resumed = true;
	*barriers = record->barriers;
	cursor->x = record->x;
	cursor->y = record->y;
	cursor->z = record->z;
	return true;
}
