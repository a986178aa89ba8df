#pragma once

#include <stdexcept>
#include <stop_token>

namespace cellreel {

/// Every message is a whole sentence for the user and names the file, frame or parameter at fault.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class InputError : public Error {
 public:
  using Error::Error;
};

class IoError : public Error {
 public:
  using Error::Error;
};

class MemoryError : public Error {
 public:
  using Error::Error;
};

/// The GPU's memory or its budget, so the CPU may still do the work.
class GpuMemoryError : public MemoryError {
 public:
  using MemoryError::MemoryError;
};

class DeviceError : public Error {
 public:
  using Error::Error;
};

class Cancelled : public Error {
 public:
  Cancelled() : Error("Cancelled.") {}
};

inline void throwIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace cellreel
