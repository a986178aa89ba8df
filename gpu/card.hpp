#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "core/base/on_exit.hpp"
#include "core/base/parallel.hpp"
#include "gpu/driver.hpp"

namespace cellreel::gpu {

/// A card's context, which other libraries in the process share, and the kernels that are loaded in it. It lasts as
/// long as the process. Safe from any thread.
class Card {
 public:
  /// Starts it on first use. The driver must have started.
  static Card& numbered(int number);
  static int attributeOf(int number, CUdevice_attribute attribute);

  int number() const { return number_; }

  /// Calls the driver in this context, and leaves the thread's own as it was.
  template <class... Parameters>
  CUresult attempt(CUresult (*function)(Parameters...), std::type_identity_t<Parameters>... values) const {
    if (const CUresult status = enter(); status != CUDA_SUCCESS) return status;
    const OnExit leaving(leave);
    return function(values...);
  }

  /// The same, but it throws a MemoryError or a DeviceError unless the call succeeds.
  template <class... Parameters>
  void call(CUresult (*function)(Parameters...), std::type_identity_t<Parameters>... values) {
    check(attempt(function, values...));
  }
  void check(CUresult status);

  /// Set once an error has broken the context for good.
  std::string failure() const;
  /// `kernel` is a `__global__` function.
  CUfunction functionOf(const void* kernel);

 private:
  explicit Card(int number);
  CUresult enter() const;
  static void leave();

  int number_;
  CUcontext context_ = nullptr;
  std::atomic<CUresult> lastingError_ = CUDA_SUCCESS;
  std::mutex loading_;
  std::map<const void*, CUmodule> modules_;
  std::map<const void*, CUfunction> functions_;
};

class Stream {
 public:
  Stream(Card& card, Priority priority);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();
  CUstream get() const { return handle_; }

 private:
  Card& card_;
  CUstream handle_ = nullptr;
};

}  // namespace cellreel::gpu
