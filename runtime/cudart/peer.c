/* Several devices: telling them apart, and access from one to another. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cudart/export.h"
#include "runtime/memory/memory-model.h"
#include "runtime/submit/lifetime.h"

static cudaError_t can_access(int *can, int ordinal, int peer_ordinal)
{
	const struct device *device;
	const struct device *peer;

	TRY(device_get(ordinal, &device));
	TRY(device_get(peer_ordinal, &peer));
	return STORE(can, memory_joins_peers(device, peer));
}

static cudaError_t get_attribute(int *value, enum cudaDeviceP2PAttr attribute, int ordinal,
				 int peer)
{
	TRY(can_access(value, ordinal, peer));
	if (ordinal == peer)
		return cudaErrorInvalidDevice;
	if (!attribute || attribute > cudaDevP2PAttrOnlyPartialNativeAtomicSupported)
		return cudaErrorInvalidValue;
	if (attribute == cudaDevP2PAttrPerformanceRank ||
	    attribute == cudaDevP2PAttrOnlyPartialNativeAtomicSupported)
		*value = 0;
	return cudaSuccess;
}

static cudaError_t enable_access(int peer, unsigned int flags)
{
	struct context *context;
	int can;

	TRY(context_current(&context));
	TRY(can_access(&can, context->device->ordinal, peer));
	if (flags)
		return cudaErrorInvalidValue;
	if (!can)
		return cudaErrorPeerAccessUnsupported;
	return atomic_fetch_or(&context->peers, 1U << peer) & 1U << peer
		       ? cudaErrorPeerAccessAlreadyEnabled
		       : cudaSuccess;
}

static cudaError_t disable_access(int peer)
{
	struct context *context;

	TRY(context_current(&context));
	TRY(device_check(peer));
	return atomic_fetch_and(&context->peers, ~(1U << peer)) & 1U << peer
		       ? cudaSuccess
		       : cudaErrorPeerAccessNotEnabled;
}

static cudaError_t get_bus_name(char *name, int size, int ordinal)
{
	const struct device *device;

	TRY(device_get(ordinal, &device));
	if (!name || size <= 0 ||
	    snprintf(name, size, "%04X:%02X:%02X.0", device->pci.domain, device->pci.bus,
		     device->pci.device) >= size)
		return cudaErrorInvalidValue;
	return cudaSuccess;
}

static cudaError_t find_by_bus_name(int *ordinal, const char *name)
{
	const struct device *device;
	struct pci_address address;

	if (!ordinal || !name || !pci_address_read(&address, name))
		return cudaErrorInvalidValue;
	for (int candidate = 0;; candidate++) {
		TRY(device_get(candidate, &device));
		if (memcmp(&address, &device->pci, sizeof address) == 0) {
			*ordinal = candidate;
			return cudaSuccess;
		}
	}
}

/* All devices report the same capability, and the best comes first. */
static cudaError_t choose(int *ordinal, const void *properties)
{
	const struct device *device;

	TRY(ordinal && properties ? device_get(0, &device) : cudaErrorInvalidValue);
	*ordinal = device->ordinal;
	return cudaSuccess;
}

API_FUNCTION(cudaDeviceCanAccessPeer, (int *can, int ordinal, int peer),
	     can_access(can, ordinal, peer))

API_FUNCTION(cudaDeviceGetP2PAttribute,
	     (int *value, enum cudaDeviceP2PAttr attribute, int ordinal, int peer),
	     get_attribute(value, attribute, ordinal, peer))

API_FUNCTION(cudaDeviceEnablePeerAccess, (int peer, unsigned int flags), enable_access(peer, flags))

API_FUNCTION(cudaDeviceDisablePeerAccess, (int peer), disable_access(peer))

API_FUNCTION(cudaDeviceGetPCIBusId, (char *name, int size, int ordinal),
	     get_bus_name(name, size, ordinal))

API_FUNCTION(cudaDeviceGetByPCIBusId, (int *ordinal, const char *name),
	     find_by_bus_name(ordinal, name))

API_RENAMED(cudaChooseDevice, cudaChooseDevice_cuda12, (int *ordinal, const void *properties),
	    choose(ordinal, properties))
