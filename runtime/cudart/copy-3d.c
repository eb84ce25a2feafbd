/* Copies and memsets in three dimensions, and copies between devices. */
#include "runtime/cudart/copy-3d.h"
#include "runtime/cudart/export.h"
#include "runtime/submit/copy.h"
#include "runtime/texture/array.h"

/* The corner of a box in pitched memory. Here, widths and x positions are in bytes. */
static cudaError_t find_corner(const struct cudaPitchedPtr *memory, const struct cudaPos *position,
			       const struct cudaExtent *extent, struct rows *rows,
			       uint64_t *slice_pitch)
{
	bool has_slices = extent->depth > 1 || position->z;
	bool has_rows = has_slices || extent->height > 1 || position->y;

	if (!extent->width || !extent->height || !extent->depth)
		return cudaSuccess;
	if (!memory->ptr)
		return cudaErrorInvalidValue;
	if (has_rows && extent->width > memory->pitch)
		return cudaErrorInvalidPitchValue;
	if ((has_rows && position->x > memory->pitch - extent->width) ||
	    (has_slices &&
	     (extent->height > memory->ysize || position->y > memory->ysize - extent->height)))
		return cudaErrorInvalidValue;
	*slice_pitch = memory->pitch * memory->ysize;
	rows->pitch = has_rows ? memory->pitch : extent->width;
	rows->address = (uintptr_t)memory->ptr + position->z * *slice_pitch +
			position->y * memory->pitch + position->x;
	return cudaSuccess;
}

static cudaError_t copy_of_pitched_box(const struct cudaMemcpy3DParms *box,
				       struct copy_request *request)
{
	*request = (struct copy_request){
		.extent = { box->extent.width, box->extent.depth ? box->extent.height : 0 },
		.slices.count = box->extent.depth,
		.kind = box->kind,
	};
	TRY(find_corner(&box->dstPtr, &box->dstPos, &box->extent, &request->destination,
			&request->slices.destination_pitch));
	return find_corner(&box->srcPtr, &box->srcPos, &box->extent, &request->source,
			   &request->slices.source_pitch);
}

cudaError_t copy_of_box(const struct cudaMemcpy3DParms *box, struct copy_request *request)
{
	struct cudaMemcpy3DParms pitched;

	if (!box)
		return cudaErrorInvalidValue;
	pitched = *box;
	TRY(array_resolve_box(&pitched));
	return copy_of_pitched_box(&pitched, request);
}

static cudaError_t copy_box(const struct cudaMemcpy3DParms *box, cudaStream_t handle,
			    enum copy_timing timing)
{
	struct copy_request request;

	TRY(copy_of_box(box, &request));
	return copy_submit(request, handle, timing);
}

static cudaError_t copy_peer_box(const struct cudaMemcpy3DPeerParms *box, cudaStream_t handle,
				 enum copy_timing timing)
{
	if (!box)
		return cudaErrorInvalidValue;
	TRY(device_check(box->dstDevice));
	TRY(device_check(box->srcDevice));
	return copy_box(&(struct cudaMemcpy3DParms){ box->srcArray, box->srcPos, box->srcPtr,
						     box->dstArray, box->dstPos, box->dstPtr,
						     box->extent, cudaMemcpyDeviceToDevice },
			handle, timing);
}

static cudaError_t copy_peer_bytes(void *to, int to_ordinal, const void *from, int from_ordinal,
				   size_t size, cudaStream_t handle, enum copy_timing timing)
{
	TRY(device_check(to_ordinal));
	TRY(device_check(from_ordinal));
	return copy_submit(copy_of_bytes(to, from, size, cudaMemcpyDeviceToDevice), handle, timing);
}

static cudaError_t fill_box(struct cudaPitchedPtr memory, int value, struct cudaExtent extent,
			    cudaStream_t handle, enum copy_timing timing)
{
	struct fill_operation fill = { .extent = { extent.width, extent.depth ? extent.height : 0 },
				       .value = (uint8_t)value,
				       .slices.count = extent.depth };

	if (find_corner(&memory, &(struct cudaPos){ 0 }, &extent, &fill.destination,
			&fill.slices.destination_pitch) != cudaSuccess)
		return cudaErrorInvalidValue;
	return fill_submit(fill, handle, timing);
}

API_TWINS(cudaMemcpy3D, _ptds, (const struct cudaMemcpy3DParms *box),
	  copy_box(box, default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpy3DAsync, _ptsz, (const struct cudaMemcpy3DParms *box, cudaStream_t stream),
	  copy_box(box, OR_DEFAULT(stream), COPY_ASYNCHRONOUS))

API_TWINS(cudaMemcpy3DPeer, _ptds, (const struct cudaMemcpy3DPeerParms *box),
	  copy_peer_box(box, default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemcpy3DPeerAsync, _ptsz,
	  (const struct cudaMemcpy3DPeerParms *box, cudaStream_t stream),
	  copy_peer_box(box, OR_DEFAULT(stream), COPY_ASYNCHRONOUS))

API_FUNCTION(cudaMemcpyPeer,
	     (void *to, int to_ordinal, const void *from, int from_ordinal, size_t size),
	     copy_peer_bytes(to, to_ordinal, from, from_ordinal, size, NULL, COPY_SYNCHRONOUS))

API_FUNCTION(cudaMemcpyPeerAsync,
	     (void *to, int to_ordinal, const void *from, int from_ordinal, size_t size,
	      cudaStream_t stream),
	     copy_peer_bytes(to, to_ordinal, from, from_ordinal, size, stream, COPY_ASYNCHRONOUS))

API_TWINS(cudaMemset3D, _ptds, (struct cudaPitchedPtr memory, int value, struct cudaExtent extent),
	  fill_box(memory, value, extent, default_stream, COPY_SYNCHRONOUS))

API_TWINS(cudaMemset3DAsync, _ptsz,
	  (struct cudaPitchedPtr memory, int value, struct cudaExtent extent, cudaStream_t stream),
	  fill_box(memory, value, extent, OR_DEFAULT(stream), COPY_ASYNCHRONOUS))
