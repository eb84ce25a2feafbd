/* Where a device is on the PCI bus. */
#ifndef COCL_LIB_PCI_H
#define COCL_LIB_PCI_H

#include <stdbool.h>
#include <stdint.h>

struct pci_address {
	uint32_t domain;
	uint32_t bus;
	uint32_t device;
};

/* False unless TEXT is [DOMAIN:]BUS:DEVICE[.FUNCTION], in hexadecimal. */
bool pci_address_read(struct pci_address *address, const char *text);

#endif
