#pragma once

#include <memory>

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/base/portable.hpp"

namespace cellreel {

/// Another program's JSON. A part that is absent or of the wrong type reads as empty.
class LooseJson {
 public:
  LooseJson() = default;
  /// Throws, naming `source`, if the text is not JSON or is past the limits.
  LooseJson(const Path& source, std::string_view text);
  /// Empty if there is no such file.
  static LooseJson inFile(const Path& path);

  explicit operator bool() const { return json_ && !json_->is_null(); }
  LooseJson operator[](const std::string& key) const;
  LooseJson operator[](int index) const;
  std::vector<LooseJson> items() const;
  std::vector<std::string> keys() const;
  std::string text() const { return json_ && json_->is_string() ? json_->get<std::string>() : std::string(); }
  std::optional<double> number() const;
  /// A whole number from 0, or 0.
  i64 count() const { return static_cast<i64>(clamped(number().value_or(0), 0.0, 1e15)); }
  std::string dump() const {
    return json_ ? json_->dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) : std::string();
  }

 private:
  LooseJson partAt(const nlohmann::json& part) const;

  std::shared_ptr<const nlohmann::json> json_;
};

}  // namespace cellreel
