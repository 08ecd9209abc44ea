#include "scale.h"
#include "paddle/phi/backends/cpu/cpu_context.h"
#include "paddle/phi/core/enforce.h"
namespace myops {
template <typename T, typename Context>
void ScaleOnCpu(const Context& ctx, const T* x, T* out, int64_t size, float factor) {
  PADDLE_ENFORCE_GT(size, 0, phi::errors::InvalidArgument("The input is empty."));
  PADDLE_ENFORCE_EQ(ctx.GetPlace().GetDeviceId(), 0, phi::errors::InvalidArgument("The place is wrong."));
  for (int64_t i = 0; i < size; ++i) out[i] = static_cast<T>(static_cast<float>(x[i]) * factor);
}
std::vector<paddle::Tensor> Scale(const paddle::Tensor& x, float factor) {
  paddle::Tensor out = paddle::empty_like(x);
  PD_CHECK(x.dtype() == phi::DataType::FLOAT16);
  if (x.is_cpu()) {
    const phi::CPUContext ctx;
    ScaleOnCpu(ctx, x.data<phi::dtype::float16>(), out.data<phi::dtype::float16>(), x.numel(), factor);
  } else {
    ScaleOnGpu(x, &out, {factor});
  }
  return {out};
}
}  // namespace myops
PD_BUILD_OP(half_scale).Inputs({"X"}).Outputs({"Out"}).Attrs({"factor: float"}).SetKernelFn(PD_KERNEL(myops::Scale));
