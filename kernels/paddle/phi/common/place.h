#pragma once

namespace phi {

struct Place {
  int kind;
  int device;
};

struct CPUPlace : Place {
  __device__ CPUPlace() : Place{1, 0} {}
};
struct GPUPlace : Place {
  __device__ explicit GPUPlace(int id) : Place{2, id} {}
};
struct GPUPinnedPlace : Place {
  __device__ GPUPinnedPlace() : Place{3, 0} {}
};
struct XPUPlace : Place {
  __device__ explicit XPUPlace(int id) : Place{4, id} {}
};
struct IPUPlace : Place {
  __device__ explicit IPUPlace(int id) : Place{5, id} {}
};
struct CustomPlace : Place {
  __device__ explicit CustomPlace(int id) : Place{6, id} {}
};

}  // namespace phi
