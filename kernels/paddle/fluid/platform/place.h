#pragma once

#include "paddle/phi/common/place.h"

namespace paddle {
namespace platform {
using Place = phi::Place;
using CPUPlace = phi::CPUPlace;
using CUDAPlace = phi::GPUPlace;
using CUDAPinnedPlace = phi::GPUPinnedPlace;
using XPUPlace = phi::XPUPlace;
using IPUPlace = phi::IPUPlace;
using CustomPlace = phi::CustomPlace;
}  // namespace platform
}  // namespace paddle
