// Kernels whose results depend on which type each name means.
#include "paddle/fluid/platform/device_context.h"
#include "paddle/fluid/platform/place.h"
#include "paddle/phi/common/bfloat16.h"
#include "paddle/phi/common/complex.h"
#include "paddle/phi/common/float16.h"
#include "paddle/phi/common/float8.h"

namespace paddle {
namespace operators {

__device__ int PlaceCode(const platform::DeviceContext& ctx) { return 100 * ctx.place.kind + ctx.place.device; }

__global__ void PlaceCodes(int* out, int id) {
  const platform::Place places[] = {platform::CPUPlace(),   platform::CUDAPlace(id), platform::CUDAPinnedPlace(),
                                    platform::XPUPlace(id), platform::IPUPlace(id),  platform::CustomPlace(id)};
  for (const platform::Place& place : places) *out++ = PlaceCode(platform::DeviceContextPool::Get(place));
  *out++ = PlaceCode(platform::CPUDeviceContext());
  *out++ = PlaceCode(platform::CUDADeviceContext());
  *out++ = PlaceCode(platform::XPUDeviceContext());
}

__global__ void WidenPairs(const phi::dtype::float8_e4m3fn* a, const phi::dtype::float16* b,
                           const phi::dtype::float8_e5m2* c, const phi::dtype::bfloat16* d,
                           phi::dtype::complex<float>* out, int size) {
  const platform::CUDADeviceContext ctx;
  KERNEL_LOOP(i, size) out[i] = {a[i] * b[i], c[i] * d[i]};
}

}  // namespace operators
}  // namespace paddle
