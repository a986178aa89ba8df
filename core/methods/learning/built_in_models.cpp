#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/methods/learning/model.hpp"

namespace cellreel {

/// The files of `resources/models`.
namespace embedded {
std::string_view general1();
std::string_view general2();
std::string_view volume1();
}  // namespace embedded

const std::vector<std::string>& builtInModelNames() {
  static const std::vector<std::string> names{"general", "general-2", "general-1", "volume-1"};
  return names;
}

Model loadModel(const std::string& nameOrPath, bool forVolumes) {
  if (nameOrPath == "volume-1" || (nameOrPath == "general" && forVolumes)) {
    static const Model volume1 = decodeModel(embedded::volume1());
    return volume1;
  }
  if (nameOrPath == "general-1") {
    static const Model general1 = decodeModel(embedded::general1());
    return general1;
  }
  if (nameOrPath == "general" || nameOrPath == "general-2") {
    static const Model general2 = decodeModel(embedded::general2());
    return general2;
  }
  const std::string bytes = readTextFile(nameOrPath, "model", maxModelBytes);
  try {
    return decodeModel(bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("Cannot use the model {}. {}", inQuotes(nameOrPath), error.what()));
  }
}

}  // namespace cellreel
