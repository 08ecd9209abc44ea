#pragma once

#include "paddle/phi/backends/context.h"

namespace paddle {
namespace platform {
using DeviceContext = phi::DeviceContext;
using DeviceContextPool = phi::DeviceContextPool;
using CPUDeviceContext = phi::CPUContext;
using CUDADeviceContext = phi::GPUContext;
using XPUDeviceContext = phi::XPUContext;
}  // namespace platform
}  // namespace paddle
