#include "runtime/cpu/objects.h"

cl_icd_dispatch opencl_cpu_functions;
