#include "api/compilers.h"

#include <string.h>

#include "lib/macros.h"

static const struct api_wrapper wrappers[] = {
#define WRAPPED(library, function) \
	{ library,                 \
	  "coclFacade_" #function, \
	  { .name = #function, .symbol = "coclImport_" #function, .family = API_DRIVER } },
#include "api/compilers.def"
#undef WRAPPED
};

const struct api_wrapper *api_wrapper_at(size_t index)
{
	return index < ARRAY_SIZE(wrappers) ? &wrappers[index] : NULL;
}

const struct api_wrapper *api_find_wrapper(const char *name)
{
	name += strspn(name, "_");
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++) {
		size_t length = strlen(wrappers[i].import.name);

		if (strncmp(name, wrappers[i].import.name, length) == 0 &&
		    !name[length + strspn(name + length, "_0123456789")])
			return &wrappers[i];
	}
	return NULL;
}

bool api_wrapper_is_for(const struct api_wrapper *wrapper, const struct api_library *library)
{
	return library && library->link_name && strcmp(library->link_name, wrapper->link_name) == 0;
}

bool api_library_is_wrapped(const struct api_library *library)
{
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++)
		if (api_wrapper_is_for(&wrappers[i], library))
			return true;
	return false;
}
