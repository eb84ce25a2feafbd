/*
 * Expand cudart.def to one API_EXPORT(symbol, name, last, support) for each exported symbol, twins
 * included. NAME is what programs call it, and LAST the last toolkit that it serves, or 0 for the
 * present form. Define API_EXPORT, then include this; it may be included again. To expand the table
 * of another API, define API_TABLE as its path too.
 */
#ifndef API_TABLE
#define API_TABLE "api/cudart.def"
#endif

#define API_TWIN_NONE(name, suffix, last, support)
#define API_TWIN_PTDS(name, suffix, last, support) \
	API_EXPORT(name##_ptds##suffix, name##_ptds, last, support)
#define API_TWIN_PTSZ(name, suffix, last, support) \
	API_EXPORT(name##_ptsz##suffix, name##_ptsz, last, support)
#define API_TWIN_WIDE(name, suffix, last, support) API_EXPORT(name##_64, name##_64, last, support)
#define API_TWIN_ALL_FORMS(name, suffix, last, support) \
	API_EXPORT(name##_v2, name##_v2, last, support) \
	API_TWIN_WIDE(name##_v2, suffix, last, support)

#define API_OLD(name, last, suffix, support, twin)    \
	API_EXPORT(name##suffix, name, last, support) \
	API_TWIN_##twin(name, suffix, last, support)
#define API(name, support, twin) API_OLD(name, 0, , support, twin)
#define API_SAME(name, twin_in_runtime, twin, ...) API(name, SAME_AS_##twin_in_runtime, twin)
#define API_SAME_IN_CONTEXT API_SAME

#include API_TABLE

#undef API
#undef API_EXPORT
#undef API_OLD
#undef API_SAME
#undef API_SAME_IN_CONTEXT
#undef API_TABLE
#undef API_TWIN_ALL_FORMS
#undef API_TWIN_NONE
#undef API_TWIN_PTDS
#undef API_TWIN_PTSZ
#undef API_TWIN_WIDE
