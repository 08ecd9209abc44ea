#pragma once
#include "paddle/extension.h"
#include "paddle/phi/common/bfloat16.h"
#include "paddle/phi/common/float16.h"
namespace myops {
template <typename T> struct Factor { T value; };
void ScaleOnGpu(const paddle::Tensor& x, paddle::Tensor* out, Factor<float> factor);
}
