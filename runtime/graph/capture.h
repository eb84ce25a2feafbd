/*
 * Stream capture: operations become nodes of a graph, and events become its edges. A call that
 * capture forbids fails, and spoils the capture. Any thread may call, with no context locked.
 */
#ifndef COCL_RUNTIME_GRAPH_CAPTURE_H
#define COCL_RUNTIME_GRAPH_CAPTURE_H

#include "runtime/graph/graph.h"
#include "runtime/stream/event.h"

struct capture_facts {
	enum cudaStreamCaptureStatus status;
	uint64_t id;
	struct graph *graph;
	struct node_list frontier; /* what the next node will follow; good until the next call */
};

/* Capture into GRAPH, or into a new one if that is NULL. */
cudaError_t capture_begin(struct stream *stream, enum cudaStreamCaptureMode mode,
			  struct graph *graph);
cudaError_t capture_end(struct stream *stream, struct graph **graph);

cudaError_t capture_describe(struct stream *stream, struct capture_facts *facts);
cudaError_t capture_set_frontier(struct stream *stream, struct graph_node *const *nodes,
				 size_t count, bool replaces);
enum cudaStreamCaptureMode capture_exchange_mode(enum cudaStreamCaptureMode mode);

/* For stream_submit. If *IS_TAKEN, the operation is not to run. */
cudaError_t capture_intercept(struct stream *stream, const struct operation *operation,
			      bool *is_taken);

/* Add a node, even for an event. The stream must be capturing. */
cudaError_t capture_add(struct stream *stream, const struct graph_work *work);

/* Whether the host may now wait for these, or run work in the stream. */
cudaError_t capture_check_stream(struct stream *stream);
cudaError_t capture_check_event(const struct event *event);
cudaError_t capture_check_device(const struct context *context);

/* Whether the thread's mode allows a call, such as cudaMalloc, that a graph would not repeat. */
cudaError_t capture_check_unsafe_call(void);

/* Before these are destroyed. */
void capture_forget_stream(struct stream *stream);
void capture_forget_event(const struct event *event);
void capture_forget_device(const struct context *context);

#endif
