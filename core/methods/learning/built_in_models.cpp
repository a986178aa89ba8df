#include <fmt/format.h>
#include <algorithm>

#include "core/base/error.hpp"
#include "core/methods/learning/model.hpp"

// The assembler reads the file, since an array of this size would take the compiler long.
asm(".pushsection .rodata\n"
    "cellreelGeneral1:\n"
    ".incbin \"" GENERAL_1_PATH
    "\"\n"
    "cellreelGeneral1End:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char cellreelGeneral1[];
extern "C" [[gnu::visibility("hidden")]] const char cellreelGeneral1End[];

namespace cellreel {

const std::vector<std::string>& builtInModelNames() {
  static const std::vector<std::string> names{"general", "general-1"};
  return names;
}

Model loadModel(const std::string& nameOrPath) {
  if (std::ranges::count(builtInModelNames(), nameOrPath) > 0) {
    static const Model general1 = decodeModel({+cellreelGeneral1, +cellreelGeneral1End});
    return general1;
  }
  const std::string bytes = readTextFile(nameOrPath, "model", maxModelBytes);
  try {
    return decodeModel(bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("Cannot use the model {}. {}", inQuotes(nameOrPath), error.what()));
  }
}

}  // namespace cellreel
