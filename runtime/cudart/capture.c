/* Stream capture, in each toolkit's form. Every edge is a full dependency, whatever its data. */
#include "runtime/graph/capture.h"
#include "runtime/base/status.h"
#include "runtime/cudart/export.h"
#include "runtime/submit/lifetime.h"

enum {
	SET_DEPENDENCIES = 1 /* rather than add to them */
};

/* Where to put what is known of a capture. All but the status may be NULL. */
struct answers {
	enum cudaStreamCaptureStatus *status;
	uint64_t *id;
	struct graph **graph;
	struct graph_node ***nodes;
	const void **edge_data;
	size_t *count;
};

static cudaError_t begin(cudaStream_t handle, enum cudaStreamCaptureMode mode, struct graph *graph)
{
	struct stream *stream;

	TRY(stream_find(handle, &stream));
	if (mode > cudaStreamCaptureModeRelaxed)
		return cudaErrorInvalidValue;
	return capture_begin(stream, mode, graph);
}

static cudaError_t set_dependencies(cudaStream_t handle, struct graph_node *const *nodes,
				    size_t count, unsigned int flags)
{
	struct stream *stream;

	TRY(stream_find(handle, &stream));
	if (flags > SET_DEPENDENCIES)
		return cudaErrorInvalidValue;
	return capture_set_frontier(stream, nodes, count, flags == SET_DEPENDENCIES);
}

static cudaError_t begin_in_graph(cudaStream_t handle, struct graph *graph,
				  struct graph_node *const *nodes, size_t count,
				  enum cudaStreamCaptureMode mode)
{
	TRY(graph_check(graph));
	TRY(graph_check_members(graph, nodes, count));
	TRY(begin(handle, mode, graph));
	return set_dependencies(handle, nodes, count, SET_DEPENDENCIES);
}

static cudaError_t end(cudaStream_t handle, struct graph **graph)
{
	struct stream *stream;
	struct graph *unwanted;

	TRY(stream_find(handle, &stream));
	return capture_end(stream, graph ? graph : &unwanted);
}

static cudaError_t describe(cudaStream_t handle, struct answers answers)
{
	static const uint64_t plain_edges[4096];
	struct capture_facts facts;
	struct stream *stream;

	TRY(stream_find(handle, &stream));
	if (!answers.status || (answers.edge_data && !answers.nodes))
		return cudaErrorInvalidValue;
	TRY(capture_describe(stream, &facts));
	if (answers.edge_data && facts.frontier.count > ARRAY_SIZE(plain_edges))
		return api_unsupported("the data of more than 4096 edges of a capture");
	*answers.status = facts.status;
	if (answers.id)
		*answers.id = facts.id;
	if (answers.graph)
		*answers.graph = facts.graph;
	if (answers.nodes)
		*answers.nodes = facts.frontier.items;
	if (answers.edge_data)
		*answers.edge_data = plain_edges;
	if (answers.count)
		*answers.count = facts.frontier.count;
	return cudaSuccess;
}

static cudaError_t exchange_mode(enum cudaStreamCaptureMode *mode)
{
	if (!mode || *mode > cudaStreamCaptureModeRelaxed)
		return cudaErrorInvalidValue;
	*mode = capture_exchange_mode(*mode);
	return cudaSuccess;
}

API_TWINS(cudaStreamBeginCapture, _ptsz, (cudaStream_t stream, enum cudaStreamCaptureMode mode),
	  begin(OR_DEFAULT(stream), mode, NULL))

API_TWINS(cudaStreamBeginCaptureToGraph, _ptsz,
	  (cudaStream_t stream, struct graph *graph, struct graph_node *const *nodes,
	   const void *edge_data UNUSED, size_t count, enum cudaStreamCaptureMode mode),
	  begin_in_graph(OR_DEFAULT(stream), graph, nodes, count, mode))

API_TWINS(cudaStreamEndCapture, _ptsz, (cudaStream_t stream, struct graph **graph),
	  end(OR_DEFAULT(stream), graph))

API_FUNCTION(cudaThreadExchangeStreamCaptureMode, (enum cudaStreamCaptureMode * mode),
	     exchange_mode(mode))

API_TWINS(cudaStreamIsCapturing, _ptsz, (cudaStream_t stream, enum cudaStreamCaptureStatus *status),
	  describe(OR_DEFAULT(stream), (struct answers){ .status = status }))

API_OLD_TWINS(cudaStreamGetCaptureInfo, _ptsz, _cuda12,
	      (cudaStream_t stream, enum cudaStreamCaptureStatus *status, uint64_t *id),
	      describe(OR_DEFAULT(stream), (struct answers){ .status = status, .id = id }))

API_TWINS(cudaStreamGetCaptureInfo_v2, _ptsz,
	  (cudaStream_t stream, enum cudaStreamCaptureStatus *status, uint64_t *id,
	   struct graph **graph, struct graph_node ***nodes, size_t *count),
	  describe(OR_DEFAULT(stream), (struct answers){ status, id, graph, nodes, NULL, count }))

API_RENAMED_TWINS(cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo_v3, _ptsz,
		  (cudaStream_t stream, enum cudaStreamCaptureStatus *status, uint64_t *id,
		   struct graph **graph, struct graph_node ***nodes, const void **edge_data,
		   size_t *count),
		  describe(OR_DEFAULT(stream),
			   (struct answers){ status, id, graph, nodes, edge_data, count }))

API_OLD_TWINS(cudaStreamUpdateCaptureDependencies, _ptsz, _cuda12,
	      (cudaStream_t stream, struct graph_node *const *nodes, size_t count,
	       unsigned int flags),
	      set_dependencies(OR_DEFAULT(stream), nodes, count, flags))

API_RENAMED_TWINS(cudaStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies_v2,
		  _ptsz,
		  (cudaStream_t stream, struct graph_node *const *nodes,
		   const void *edge_data UNUSED, size_t count, unsigned int flags),
		  set_dependencies(OR_DEFAULT(stream), nodes, count, flags))
