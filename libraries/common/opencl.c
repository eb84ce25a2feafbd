/* OpenCL's functions, for a library on top of libcocl: they are libcocl's, and not exported. */
#include "runtime/interop/interop.h"

#define MAKE(type, name, object, parameters, arguments) OWN(type, name, parameters, arguments)
#define CALL(name, object, parameters, arguments) OWN(cl_int, name, parameters, arguments)
#define OWN(type, name, parameters, arguments)       \
	type name parameters                         \
	{                                            \
		return coclOpencl()->name arguments; \
	}
#include "api/opencl.def"
