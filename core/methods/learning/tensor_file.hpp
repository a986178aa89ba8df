#pragma once

#include <algorithm>

#include "core/base/json.hpp"

// The safetensors files that hold models: named arrays, and a few facts as text.
namespace cellreel {

constexpr std::size_t maxModelBytes = std::size_t{16} << 20U;
constexpr const char* modelExtension = ".safetensors";

/// Its members throw an InputError with the cause.
class TensorReader {
 public:
  /// The bytes must outlive it.
  explicit TensorReader(std::string_view bytes);

  /// Throws unless the file is a model of this stage, and of no later version.
  void requireModelOf(std::string_view stage, int version) const;
  std::string fact(const std::string& name, const std::string& otherwise = {}) const;
  /// The length of an array's first axis.
  int rowsOf(const std::string& name) const;

  template <class T>
  std::vector<T> read(const std::string& name, const char* type, const std::vector<int>& shape) const {
    const std::string_view bytes = bytesOf(name, type, shape);
    std::vector<T> values(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
    return values;
  }

 private:
  std::string_view bytesOf(const std::string& name, const std::string& type, const std::vector<int>& shape) const;

  Json header_;
  std::string_view data_;
};

class TensorWriter {
 public:
  TensorWriter(std::string_view stage, int version);

  void setFact(const std::string& name, const std::string& text) { header_["__metadata__"][name] = text; }
  template <class T>
  void add(const std::string& name, const char* type, const std::vector<int>& shape, const std::vector<T>& values) {
    const std::size_t first = data_.size();
    data_.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    header_[name] = {{"dtype", type}, {"shape", shape}, {"data_offsets", {first, data_.size()}}};
  }
  std::string bytes() const;

 private:
  Json header_;
  std::string data_;
};

}  // namespace cellreel
