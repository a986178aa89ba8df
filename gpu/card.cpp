#include "gpu/card.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "gpu/kernel_code.hpp"

namespace cellreel::gpu {

Card& Card::numbered(int number) {
  // Frames may be freed while the program ends, so the cards never are.
  static auto& cards = *new std::map<int, Card*>;
  static std::mutex starting;
  const std::scoped_lock lock(starting);
  Card*& card = cards[number];
  if (card == nullptr) card = new Card(number);
  return *card;
}

int Card::attributeOf(int number, CUdevice_attribute attribute) {
  int value = 0;
  CELLREEL_DRIVER(cuDeviceGetAttribute)(&value, attribute, number);
  return value;
}

Card::Card(int number) : number_(number) {
  check(CELLREEL_DRIVER(cuDevicePrimaryCtxRetain)(&context_, number));
}

CUresult Card::enter() const {
  return CELLREEL_DRIVER(cuCtxPushCurrent)(context_);
}

void Card::leave() {
  CUcontext left = nullptr;
  CELLREEL_DRIVER(cuCtxPopCurrent)(&left);
}

void Card::check(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  if (status == CUDA_ERROR_OUT_OF_MEMORY)
    throw GpuMemoryError(
        "The GPU is out of memory. Close other programs that use it, lower --gpu-memory, or use the CPU.");
  // Only an error that has broken the context fails every later call too.
  if (context_ == nullptr || attempt(CELLREEL_DRIVER(cuCtxSynchronize)) == CUDA_SUCCESS)
    throw DeviceError(fmt::format("The GPU reported an error: {}.", textOf(status)));
  lastingError_ = status;
  throw DeviceError(failure());
}

std::string Card::failure() const {
  const CUresult error = lastingError_;
  return error == CUDA_SUCCESS ? ""
                               : fmt::format("The GPU failed ({}) and is off until Cellreel restarts.", textOf(error));
}

CUfunction Card::functionOf(const void* kernel) {
  const std::scoped_lock lock(loading_);
  CUfunction& function = functions_[kernel];
  if (function != nullptr) return function;
  const auto [image, name] = codeOf(kernel);
  CUmodule& module = modules_[image];
  if (module == nullptr) call(CELLREEL_DRIVER(cuModuleLoadData), &module, image);
  call(CELLREEL_DRIVER(cuModuleGetFunction), &function, module, name);
  return function;
}

Stream::Stream(Card& card, Priority priority) : card_(card) {
  int lowest = 0;
  int highest = 0;
  card.call(CELLREEL_DRIVER(cuCtxGetStreamPriorityRange), &lowest, &highest);
  card.call(CELLREEL_DRIVER(cuStreamCreateWithPriority), &handle_, CU_STREAM_NON_BLOCKING,
            priority == Priority::Interactive ? highest : lowest);
}

Stream::~Stream() {
  card_.attempt(CELLREEL_DRIVER(cuStreamDestroy), handle_);
}

}  // namespace cellreel::gpu
