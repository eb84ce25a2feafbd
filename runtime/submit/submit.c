#include "runtime/submit/submit.h"

#include "runtime/graph/capture.h"
#include "runtime/submit/children.h"
#include "runtime/submit/run.h"

cudaError_t stream_run(struct stream *stream, const struct operation *operation)
{
	return children_may_follow(operation) ? children_run_family(stream, operation)
					      : stream_run_alone(stream, operation);
}

cudaError_t stream_submit(struct stream *stream, const struct operation *operation)
{
	bool is_captured;

	TRY(capture_intercept(stream, operation, &is_captured));
	return is_captured ? cudaSuccess : stream_run(stream, operation);
}
