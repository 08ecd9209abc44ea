#include "paddle/fluid/platform/device_context.h"
#include "paddle/fluid/platform/errors.h"
#include "paddle/phi/core/enforce.h"

namespace paddle {
namespace operators {

// `count` tuples of `rank` coordinates, each of which picks `slice` elements of a tensor.
struct Indices {
  const int* coordinates;
  const int* shape;
  int count, rank, slice;

  // Where the i-th picked element is in the tensor, or -1 if its tuple is out of range.
  __device__ int Locate(int i) const {
    int offset = 0;
    for (int axis = 0; axis < rank; ++axis) {
      const int coordinate = coordinates[i / slice * rank + axis];
      if (coordinate < 0 || coordinate >= shape[axis]) return -1;
      offset = offset * shape[axis] + coordinate;
    }
    return offset * slice + i % slice;
  }
};

template <typename T, typename Context>
__device__ void Gather(const Context& ctx, const T* x, Indices indices, T* out) {
  KERNEL_ENFORCE(indices.rank > 0, platform::errors::InvalidArgument());
  KERNEL_LOOP(i, indices.count * indices.slice) {
    const int at = indices.Locate(i);
    KERNEL_ENFORCE(at >= 0, phi::errors::OutOfRange());
    out[i] = x[at];
  }
}

template <typename T, typename Context>
__device__ void ScatterAdd(const Context& ctx, const T* updates, Indices indices, T* out) {
  KERNEL_LOOP(i, indices.count * indices.slice) {
    const int at = indices.Locate(i);
    KERNEL_ENFORCE(at >= 0, platform::errors::OutOfRange());
    atomicAdd(out + at, updates[i]);
  }
}

template <typename T>
__global__ void GatherNd(const T* x, T* out, int* status,
                         const int* coordinates, const int* shape, int count, int rank, int slice) {
  Gather(platform::CUDADeviceContext(status), x, {coordinates, shape, count, rank, slice}, out);
}

template <typename T>
__global__ void ScatterNdAdd(const T* updates, T* out, int* status,
                             const int* coordinates, const int* shape, int count, int rank, int slice) {
  ScatterAdd(platform::CUDADeviceContext(status), updates, {coordinates, shape, count, rank, slice}, out);
}

}  // namespace operators
}  // namespace paddle
