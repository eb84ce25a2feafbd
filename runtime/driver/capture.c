/* The first revisions of two functions for a stream's capture. Later ones have more parameters. */
#include "runtime/driver/call.h"

DRIVER_TWINS(cuStreamGetCaptureInfo, _ptsz,
	     (cudaStream_t stream, enum cudaStreamCaptureStatus *status, uint64_t *id),
	     cudaStreamGetCaptureInfo_v2(OR_DEFAULT(stream), status, id, NULL, NULL, NULL))

DRIVER_TWINS(cuStreamUpdateCaptureDependencies, _ptsz,
	     (cudaStream_t stream, struct graph_node *const *nodes, size_t count,
	      unsigned int flags),
	     cudaStreamUpdateCaptureDependencies_v2(OR_DEFAULT(stream), nodes, NULL, count, flags))
