#include "runtime/graph/capture.h"

#include <stdlib.h>

#include "runtime/base/lock.h"

/* A stream or an event in a capture. */
struct member {
	struct capture *capture;
	struct stream *stream;
	struct event *event;
	struct node_list frontier;
	LIST_ENTRY(member) in_capture;
};

struct capture {
	uint64_t id;
	struct graph *graph;
	bool made_graph;
	struct stream *origin;
	enum cudaStreamCaptureMode mode;
	pthread_t thread;
	bool is_spoiled;
	LIST_HEAD(member_list, member) streams;
	struct member_list events;
	LIST_ENTRY(capture) in_list;
};

static struct lock lock = LOCK_INITIALIZER(LOCK_CAPTURES);
static LIST_HEAD(, capture) captures;
static atomic_size_t capture_count;
static uint64_t last_id;
static _Thread_local enum cudaStreamCaptureMode thread_mode;

/* Hold the lock. Nothing need be checked, or locked, while there is no capture. */
#define ONLY_WHILE_CAPTURING()      \
	if (!capture_count)         \
		return cudaSuccess; \
	HOLD_LOCK(&lock)

#define FOR_EACH_CAPTURE(capture)                                      \
	for (struct capture *capture = LIST_FIRST(&captures); capture; \
	     capture = LIST_NEXT(capture, in_list))

#define FOR_EACH_STREAM(member, capture)                                      \
	for (struct member *member = LIST_FIRST(&(capture)->streams); member; \
	     member = LIST_NEXT(member, in_capture))

/* Give one of STREAM and EVENT. */
static struct member *join(struct capture *capture, struct stream *stream, struct event *event)
{
	struct member *member = malloc(sizeof *member);

	if (!member)
		return NULL;
	*member = (struct member){ .capture = capture, .stream = stream, .event = event };
	if (stream) {
		LIST_INSERT_HEAD(&capture->streams, member, in_capture);
		stream->capture = capture;
		stream->member = member;
	} else {
		LIST_INSERT_HEAD(&capture->events, member, in_capture);
		event->member = member;
	}
	return member;
}

static void leave(struct member *member)
{
	if (!member)
		return;
	if (member->stream) {
		member->stream->capture = NULL;
		member->stream->member = NULL;
	} else {
		member->event->member = NULL;
	}
	LIST_REMOVE(member, in_capture);
	LIST_RELEASE(&member->frontier);
	free(member);
}

static cudaError_t spoil(struct capture *capture, cudaError_t status)
{
	capture->is_spoiled = true;
	return status;
}

static void dismiss_all(struct member_list *members)
{
	struct member *next;

	for (struct member *member = LIST_FIRST(members); member; member = next) {
		next = LIST_NEXT(member, in_capture);
		leave(member);
	}
}

static void close_capture(struct capture *capture, bool keeps_graph)
{
	dismiss_all(&capture->streams);
	dismiss_all(&capture->events);
	if (capture->made_graph && keeps_graph)
		capture->graph->is_borrowed = false;
	else if (capture->made_graph)
		graph_destroy(capture->graph);
	LIST_REMOVE(capture, in_list);
	capture_count--;
	free(capture);
}

cudaError_t capture_begin(struct stream *stream, enum cudaStreamCaptureMode mode,
			  struct graph *graph)
{
	HOLD_LOCK(&lock);
	struct capture *capture;

	if (stream->role == STREAM_LEGACY)
		return cudaErrorStreamCaptureUnsupported;
	if (stream->capture)
		return cudaErrorIllegalState;
	capture = malloc(sizeof *capture);
	if (!capture)
		return cudaErrorMemoryAllocation;
	*capture = (struct capture){ .id = ++last_id,
				     .graph = graph,
				     .origin = stream,
				     .mode = mode,
				     .thread = pthread_self() };
	LIST_INSERT_HEAD(&captures, capture, in_list);
	capture_count++;
	if (!graph && graph_create(&capture->graph) == cudaSuccess)
		capture->made_graph = capture->graph->is_borrowed = true;
	if (capture->graph && join(capture, stream, NULL))
		return cudaSuccess;
	close_capture(capture, false);
	return cudaErrorMemoryAllocation;
}

/* Whether the first stream has waited for all the work of the others. */
static bool is_joined(const struct capture *capture)
{
	uint64_t at_origin = node_list_mark(&capture->origin->member->frontier);

	FOR_EACH_STREAM (member, capture)
		FOR_EACH (node, &member->frontier)
			if (node->mark != at_origin && !node->dependents.count)
				return false;
	return true;
}

cudaError_t capture_end(struct stream *stream, struct graph **graph)
{
	HOLD_LOCK(&lock);
	struct capture *capture = stream->capture;
	cudaError_t status = cudaSuccess;

	*graph = NULL;
	if (!capture)
		return cudaErrorIllegalState;
	if (stream != capture->origin)
		return spoil(capture, cudaErrorStreamCaptureUnmatched);
	if (capture->mode != cudaStreamCaptureModeRelaxed &&
	    !pthread_equal(capture->thread, pthread_self()))
		status = cudaErrorStreamCaptureWrongThread;
	else if (capture->is_spoiled)
		status = cudaErrorStreamCaptureInvalidated;
	else if (!is_joined(capture))
		status = cudaErrorStreamCaptureUnjoined;
	else
		*graph = capture->graph;
	close_capture(capture, status == cudaSuccess);
	return status;
}

/* A capture that work in STREAM would have to wait for, by the default stream's rules. */
static struct capture *find_implied(const struct stream *stream)
{
	if (stream->role != STREAM_LEGACY)
		return NULL;
	FOR_EACH_CAPTURE (capture)
		FOR_EACH_STREAM (member, capture)
			if (member->stream->context == stream->context &&
			    !(member->stream->flags & cudaStreamNonBlocking))
				return capture;
	return NULL;
}

cudaError_t capture_describe(struct stream *stream, struct capture_facts *facts)
{
	*facts = (struct capture_facts){ 0 };
	ONLY_WHILE_CAPTURING();
	const struct member *member = stream->member;

	if (!member)
		return find_implied(stream) ? cudaErrorStreamCaptureImplicit : cudaSuccess;
	*facts = (struct capture_facts){ member->capture->is_spoiled
						 ? cudaStreamCaptureStatusInvalidated
						 : cudaStreamCaptureStatusActive,
					 member->capture->id, member->capture->graph,
					 member->frontier };
	return cudaSuccess;
}

static cudaError_t follow(struct member *member, struct graph_node *const *nodes, size_t count)
{
	return member && node_list_merge(&member->frontier, nodes, count)
		       ? cudaSuccess
		       : cudaErrorMemoryAllocation;
}

static cudaError_t find_active(const struct stream *stream, struct member **member)
{
	*member = stream->member;
	if (!*member)
		return cudaErrorIllegalState;
	return (*member)->capture->is_spoiled ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
}

cudaError_t capture_set_frontier(struct stream *stream, struct graph_node *const *nodes,
				 size_t count, bool replaces)
{
	HOLD_LOCK(&lock);
	struct member *member;

	TRY(find_active(stream, &member));
	TRY(graph_check_members(member->capture->graph, nodes, count));
	if (replaces)
		member->frontier.count = 0;
	return follow(member, nodes, count);
}

enum cudaStreamCaptureMode capture_exchange_mode(enum cudaStreamCaptureMode mode)
{
	enum cudaStreamCaptureMode earlier = thread_mode;

	thread_mode = mode;
	return earlier;
}

static cudaError_t add(const struct stream *stream, const struct graph_work *work)
{
	struct graph_node *node;
	struct member *member;

	TRY(find_active(stream, &member));
	if (work->type == cudaGraphNodeTypeHost && work->operation.host.callback)
		return spoil(member->capture, cudaErrorStreamCaptureUnsupported);
	TRY(graph_add_node(member->capture->graph, member->frontier.items, member->frontier.count,
			   work, &node));
	member->frontier.count = 0;
	return follow(member, &node, 1);
}

cudaError_t capture_add(struct stream *stream, const struct graph_work *work)
{
	HOLD_LOCK(&lock);
	return add(stream, work);
}

static cudaError_t record(const struct stream *stream, struct event *event)
{
	struct member *member;

	TRY(find_active(stream, &member));
	return follow(join(member->capture, NULL, event), member->frontier.items,
		      member->frontier.count);
}

/* Waiting for an event that is in a capture brings the stream into it. */
static cudaError_t await(struct stream *stream, struct event *event)
{
	const struct member *recorded = event->member;
	struct member *member = stream->member;

	if (!recorded)
		return event_is_recorded(event)
			       ? spoil(member->capture, cudaErrorStreamCaptureIsolation)
			       : cudaSuccess;
	if (recorded->capture->is_spoiled)
		return cudaErrorStreamCaptureInvalidated;
	if (stream->role == STREAM_LEGACY)
		return spoil(recorded->capture, cudaErrorStreamCaptureImplicit);
	if (member && member->capture != recorded->capture) {
		recorded->capture->is_spoiled = true;
		return spoil(member->capture, cudaErrorStreamCaptureMerge);
	}
	return follow(member ? member : join(recorded->capture, stream, NULL),
		      recorded->frontier.items, recorded->frontier.count);
}

static cudaError_t check_stream(const struct stream *stream)
{
	struct capture *implied = find_implied(stream);

	if (stream->capture)
		return spoil(stream->capture, cudaErrorStreamCaptureUnsupported);
	return implied ? spoil(implied, cudaErrorStreamCaptureImplicit) : cudaSuccess;
}

cudaError_t capture_intercept(struct stream *stream, const struct operation *operation,
			      bool *is_taken)
{
	*is_taken = false;
	ONLY_WHILE_CAPTURING();
	struct graph_work work = graph_work_of(stream->context, operation);

	if (operation->kind == OPERATION_RECORD)
		leave(operation->event->member);
	*is_taken =
		stream->capture || (operation->kind == OPERATION_WAIT && operation->event->member);
	if (!*is_taken)
		return check_stream(stream);
	if (operation->kind == OPERATION_WAIT)
		return await(stream, operation->event);
	return operation->kind == OPERATION_RECORD ? record(stream, operation->event)
						   : add(stream, &work);
}

cudaError_t capture_check_stream(struct stream *stream)
{
	ONLY_WHILE_CAPTURING();
	return check_stream(stream);
}

cudaError_t capture_check_event(const struct event *event)
{
	ONLY_WHILE_CAPTURING();
	const struct member *member = event->member;

	return member ? spoil(member->capture, cudaErrorCapturedEvent) : cudaSuccess;
}

cudaError_t capture_check_device(const struct context *context)
{
	ONLY_WHILE_CAPTURING();
	cudaError_t status = cudaSuccess;

	FOR_EACH_CAPTURE (capture)
		if (capture->origin->context == context)
			status = spoil(capture, cudaErrorStreamCaptureUnsupported);
	return status;
}

static bool forbids_unsafe_calls(const struct capture *capture)
{
	if (thread_mode == cudaStreamCaptureModeRelaxed ||
	    capture->mode == cudaStreamCaptureModeRelaxed)
		return false;
	return pthread_equal(capture->thread, pthread_self()) ||
	       (thread_mode == cudaStreamCaptureModeGlobal &&
		capture->mode == cudaStreamCaptureModeGlobal);
}

cudaError_t capture_check_unsafe_call(void)
{
	ONLY_WHILE_CAPTURING();
	cudaError_t status = cudaSuccess;

	FOR_EACH_CAPTURE (capture)
		if (forbids_unsafe_calls(capture))
			status = spoil(capture, cudaErrorStreamCaptureUnsupported);
	return status;
}

void capture_forget_stream(struct stream *stream)
{
	if (!stream->capture)
		return;
	lock_take(&lock);
	if (stream->capture && stream->capture->origin == stream)
		close_capture(stream->capture, false);
	else
		leave(stream->member);
	lock_release(&lock);
}

void capture_forget_event(const struct event *event)
{
	if (!capture_count)
		return;
	lock_take(&lock);
	leave(event->member);
	lock_release(&lock);
}

void capture_forget_device(const struct context *context)
{
	struct capture *next;

	lock_take(&lock);
	for (struct capture *capture = LIST_FIRST(&captures); capture; capture = next) {
		next = LIST_NEXT(capture, in_list);
		if (capture->origin->context == context)
			close_capture(capture, false);
	}
	lock_release(&lock);
}
