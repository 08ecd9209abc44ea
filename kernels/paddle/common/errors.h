#pragma once

namespace common {

enum class ErrorCode { kNone, kInvalidArgument, kOutOfRange };

namespace errors {
__device__ inline ErrorCode InvalidArgument() { return ErrorCode::kInvalidArgument; }
__device__ inline ErrorCode OutOfRange() { return ErrorCode::kOutOfRange; }
}  // namespace errors

}  // namespace common
