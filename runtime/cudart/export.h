/* Defining the functions of the runtime API. Each must have its row in api/cudart.def. */
#ifndef COCL_RUNTIME_CUDART_EXPORT_H
#define COCL_RUNTIME_CUDART_EXPORT_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "api/cudart.h"
#include "api/export.h"
#include "runtime/base/status.h"
#include "runtime/cudart/error.h"
#include "runtime/workarounds/shutdown.h"

static inline void api_restore_cancellation(const int *state)
{
	pthread_setcancelstate(*state, NULL);
}

/* Until the block ends. A thread that was cancelled within a call would keep its locks. */
#define POSTPONE_CANCELLATION()                                                    \
	__attribute__((cleanup(api_restore_cancellation))) int cancellation_state; \
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation_state)

/* A forked child may have inherited any lock as held. */
#define UNLESS_FORKED(result) (shutdown_by_fork ? cudaErrorInitializationError : (result))

/* An export whose result is that of the expression RESULT. */
#define API_FUNCTION(name, parameters, result) \
	API_STATELESS(name, parameters, UNLESS_FORKED(result))

/* One that a forked child may call too. */
#define API_STATELESS(name, parameters, result)   \
	EXPORT(cudaError_t, name, parameters)     \
	{                                         \
		POSTPONE_CANCELLATION();          \
		return api_return(#name, result); \
	}

/*
 * An export and its twin for the per-thread default stream. In RESULT, `default_stream` is what the
 * null stream means, and OR_DEFAULT(stream) applies that.
 */
#define API_TWINS(name, suffix, parameters, result)          \
	API_TWIN(name, cudaStreamLegacy, parameters, result) \
	API_TWIN(name##suffix, cudaStreamPerThread, parameters, result)

#define API_TWIN(name, null_stream, parameters, result)          \
	EXPORT(cudaError_t, name, parameters)                    \
	{                                                        \
		cudaStream_t default_stream = null_stream;       \
                                                                 \
		POSTPONE_CANCELLATION();                         \
		return api_return(#name, UNLESS_FORKED(result)); \
	}

/* The same, for a form that only older toolkits have. */
#define API_OLD_TWINS(name, suffix, form, parameters, result)      \
	API_TWIN(name##form, cudaStreamLegacy, parameters, result) \
	API_TWIN(name##suffix##form, cudaStreamPerThread, parameters, result)

/* One function under two names. */
#define API_RENAMED(name, other_name, parameters, result) \
	API_FUNCTION(name, parameters, result)            \
	API_FUNCTION(other_name, parameters, result)

#define API_RENAMED_TWINS(name, other_name, suffix, parameters, result) \
	API_TWINS(name, suffix, parameters, result)                     \
	API_TWINS(other_name, suffix, parameters, result)

/* Before a parameter that changes nothing here. */
#define IGNORED __attribute__((unused))

#define OR_DEFAULT(stream) ((stream) ? (stream) : default_stream)

#endif
