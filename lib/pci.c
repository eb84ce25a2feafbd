#include "lib/pci.h"

#include <stdlib.h>
#include <string.h>

/* Go past a number, and past its colon if one must follow. */
static bool read_field(uint32_t *field, const char **text, bool is_last)
{
	char *end;

	*field = strtoul(*text, &end, 16);
	if (end == *text || (is_last ? *end && *end != '.' : *end != ':'))
		return false;
	*text = end + !is_last;
	return true;
}

bool pci_address_read(struct pci_address *address, const char *text)
{
	bool has_domain = strchr(text, ':') != strrchr(text, ':');

	address->domain = 0;
	return (!has_domain || read_field(&address->domain, &text, false)) &&
	       read_field(&address->bus, &text, false) && read_field(&address->device, &text, true);
}
