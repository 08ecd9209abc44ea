// Takes the place of each of Paddle's headers that the operator includes.
#pragma once
#include <cstdint>
#include <initializer_list>
#include <vector>
#ifndef __CUDACC__
#define __host__
#define __device__
#endif

namespace common::errors {
const char* InvalidArgument(const char* message);
}

namespace phi {
namespace errors = ::common::errors;
namespace dtype {
struct float16 {
  __host__ __device__ explicit float16(float value) : bits(value * 1024) {}
  __host__ __device__ explicit operator float() const { return bits / 1024.f; }
  int16_t bits;
};
struct bfloat16 {
  __host__ __device__ explicit bfloat16(float value) : bits(value * 128) {}
  __host__ __device__ explicit operator float() const { return bits / 128.f; }
  int16_t bits;
};
}  // namespace dtype
using float16 = dtype::float16;
using bfloat16 = dtype::bfloat16;
enum class DataType { FLOAT16, BFLOAT16 };
struct Place { int GetDeviceId() const; };
struct CPUContext {
  CPUContext();
  const Place& GetPlace() const;
};
[[noreturn]] void Fail(const char* check, const char* message, const char* file, int line);
}  // namespace phi

namespace paddle {
struct Tensor {
  template <typename T> T* data() const;
  int64_t numel() const;
  phi::DataType dtype() const;
  bool is_cpu() const;
};
Tensor empty_like(const Tensor& x);
struct OpBuilder {
  explicit OpBuilder(const char* name);
  OpBuilder& Inputs(std::initializer_list<const char*> names);
  OpBuilder& Outputs(std::initializer_list<const char*> names);
  OpBuilder& Attrs(std::initializer_list<const char*> names);
  OpBuilder& SetKernelFn(std::vector<Tensor> (*kernel)(const Tensor&, float));
};
}  // namespace paddle

#define PD_CHECK(condition) if (!(condition)) ::phi::Fail(#condition, "", __FILE__, __LINE__)
#define PADDLE_ENFORCE_GT(a, b, error) if (!((a) > (b))) ::phi::Fail(#a " > " #b, error, __FILE__, __LINE__)
#define PADDLE_ENFORCE_EQ(a, b, error) if (!((a) == (b))) ::phi::Fail(#a " == " #b, error, __FILE__, __LINE__)
#define PD_BUILD_OP(name) static ::paddle::OpBuilder op_##name = ::paddle::OpBuilder(#name)
#define PD_KERNEL(function) function
