#pragma once

#include <any>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cellreel {

/// What analyses learnt about a movie. It outlives the frames that it came from.
struct Findings {
  /// A value named like a parameter replaces that parameter's "auto".
  std::map<std::string, double> values;
  /// One number for each frame. The window plots them and exports list them, so their names carry their units.
  std::map<std::string, std::vector<double>> series;
  std::vector<std::string> notices;
  /// The name and checksum of the model that the stage uses, which results record.
  std::string model;

  /// Findings that are one value.
  static Findings of(const std::string& name, double value);

  /// Keeps a result of the analysis's own type, such as a lineage, that takes about `bytes`.
  template <class T>
  void keep(T product, std::size_t bytes) {
    product_ = std::make_shared<const T>(std::move(product));
    productBytes_ = bytes;
  }
  /// Null unless one of this type was kept.
  template <class T>
  std::shared_ptr<const T> get() const {
    const auto* held = std::any_cast<std::shared_ptr<const T>>(&product_);
    return held != nullptr ? *held : nullptr;
  }

  std::optional<double> at(const std::string& name, int frame) const;
  void add(const Findings& more);
  std::size_t bytes() const;
  bool hasProduct() const { return product_.has_value(); }
  /// All but the product.
  void serialize(auto& archive) { archive(values, series, notices, model); }

 private:
  std::any product_;
  std::size_t productBytes_ = 0;
};

}  // namespace cellreel
