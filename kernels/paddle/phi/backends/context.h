#pragma once

#include "paddle/common/errors.h"
#include "paddle/phi/common/place.h"

namespace phi {

struct DeviceContext {
  Place place;
};

struct CPUContext : DeviceContext {
  __device__ CPUContext() : DeviceContext{CPUPlace()} {}
};

struct XPUContext : DeviceContext {
  __device__ XPUContext() : DeviceContext{XPUPlace(0)} {}
};

// Tells a thread where it stands in the launch, and takes its errors.
struct GPUContext : DeviceContext {
  __device__ explicit GPUContext(int* errors = nullptr) : DeviceContext{GPUPlace(0)}, status(errors) {}

  __device__ int Block() const { return blockIdx.x; }
  __device__ int BlockSize() const { return blockDim.x; }
  __device__ int Thread() const { return blockIdx.x * blockDim.x + threadIdx.x; }
  __device__ int Threads() const { return gridDim.x * blockDim.x; }
  __device__ void Report(common::ErrorCode code) const { atomicMax(status, static_cast<int>(code)); }

  int* status;
};

struct DeviceContextPool {
  __device__ static DeviceContext Get(const Place& place) { return {place}; }
};

}  // namespace phi

// Spreads `count` steps over the threads of the caller's context.
#define KERNEL_LOOP(i, count) for (int i = ctx.Thread(); i < (count); i += ctx.Threads())
