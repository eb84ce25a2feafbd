#include "runtime/services/messages.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/buffer.h"
#include "runtime/base/log.h"
#include "runtime/services/format.h"
#include "runtime/stream/transfer.h"

enum {
	STRING_LIMIT = 4096,
	THREAD_FIELD_BITS = 10,
};

/* A copy of the chunks that have been taken and not yet read. */
struct unread {
	struct message_chunk *chunks;
	uint32_t first_ticket;
	uint32_t count;
};

static cudaError_t copy_unread(struct context *context, const struct device_services *services,
			       const struct unread *unread)
{
	const size_t size = sizeof *unread->chunks;
	uint32_t start = unread->first_ticket % services->chunk_count;
	uint32_t before_end = MIN(unread->count, services->chunk_count - start);

	TRY(transfer_read(context, unread->chunks, services->chunks + start * size,
			  before_end * size));
	if (before_end == unread->count)
		return cudaSuccess;
	return transfer_read(context, unread->chunks + before_end, services->chunks,
			     (unread->count - before_end) * size);
}

/* NULL if its thread had not yet written it. */
static const struct message_chunk *find_chunk(const struct unread *unread, uint32_t ticket)
{
	uint32_t index = ticket - unread->first_ticket;

	if (index >= unread->count || unread->chunks[index].ticket != ticket)
		return NULL;
	return &unread->chunks[index];
}

static bool gather_text(const struct unread *unread, const struct message_chunk *chunk,
			struct buffer *text)
{
	while ((int32_t)(chunk->next - chunk->ticket) > 0) {
		chunk = find_chunk(unread, chunk->next);
		if (!chunk)
			return false;
		buffer_add(text, chunk->body.text, MIN(chunk->size, sizeof chunk->body.text));
	}
	return true;
}

static bool print_text(const struct unread *unread, const struct message_chunk *first)
{
	struct buffer text = { 0 };
	struct buffer line = { 0 };
	bool is_whole = gather_text(unread, first, &text);

	if (is_whole)
		format_message(text.data, text.size, &line);
	if (line.size)
		fwrite(line.data, 1, line.size, stdout);
	buffer_release(&text);
	buffer_release(&line);
	return is_whole;
}

/* TEXT has STRING_LIMIT bytes. */
static const char *read_string(struct context *context, uint64_t address, char *text)
{
	struct allocation allocation;
	size_t size;

	if (!heap_find(address, &allocation))
		return "?";
	size = MIN(allocation.address + allocation.size - address, STRING_LIMIT - 1);
	text[size] = '\0';
	return transfer_read(context, text, address, size) == cudaSuccess ? text : "?";
}

/* In CUDA's words, which programs and their users look for. */
static void print_assertion(struct context *context, const struct failed_assertion *assertion)
{
	const uint32_t field = (1u << THREAD_FIELD_BITS) - 1;
	char file[STRING_LIMIT];
	char function[STRING_LIMIT];
	char condition[STRING_LIMIT];

	fprintf(stderr,
		"%s:%" PRIu32 ": %s: block: [%" PRIu32 ",%d,%d], thread: [%" PRIu32 ",%" PRIu32
		",%" PRIu32 "] Assertion `%s` failed.\n",
		read_string(context, assertion->file, file), assertion->line,
		read_string(context, assertion->function, function), assertion->block_x,
		assertion->block_y, assertion->block_z, assertion->thread & field,
		assertion->thread >> THREAD_FIELD_BITS & field,
		assertion->thread >> 2 * THREAD_FIELD_BITS,
		read_string(context, assertion->condition, condition));
}

/* Returns the first ticket whose message a running kernel has yet to finish. */
static uint32_t print_finished(struct context *context, const struct unread *unread)
{
	for (uint32_t ticket = unread->first_ticket;; ticket++) {
		const struct message_chunk *chunk = find_chunk(unread, ticket);

		if (!chunk || chunk->kind == CHUNK_UNFINISHED ||
		    (chunk->kind == CHUNK_PRINTF && !print_text(unread, chunk)))
			return ticket;
		if (chunk->kind == CHUNK_ASSERTION)
			print_assertion(context, &chunk->body.assertion);
	}
}

static void report_losses(struct context *context, const struct device_services *services)
{
	uint32_t lost = services->lost_messages - context->reported_lost_messages;

	if (lost)
		log_problem("%" PRIu32
			    " messages from kernels were lost: raise cudaLimitPrintfFifoSize",
			    lost);
	context->reported_lost_messages = services->lost_messages;
}

cudaError_t messages_print(struct context *context, const struct device_services *services)
{
	uint32_t count =
		MIN(services->tickets_taken - services->tickets_read, services->chunk_count);
	struct unread unread = { .first_ticket = services->tickets_taken - count, .count = count };
	uint32_t tickets_read;
	cudaError_t status;

	if (!unread.count)
		return cudaSuccess;
	unread.chunks = malloc(unread.count * sizeof *unread.chunks);
	if (!unread.chunks)
		return cudaErrorMemoryAllocation;
	status = copy_unread(context, services, &unread);
	tickets_read =
		status == cudaSuccess ? print_finished(context, &unread) : unread.first_ticket;
	free(unread.chunks);
	TRY(status);
	fflush(stdout);
	report_losses(context, services);
	return transfer_write(context,
			      context->services + offsetof(struct device_services, tickets_read),
			      &tickets_read, sizeof tickets_read);
}
