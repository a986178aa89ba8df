#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/methods/learning/model.hpp"

// The assembler reads the files, since arrays of this size would take the compiler long.
asm(".pushsection .rodata\n"
    "cellreelGeneral1:\n"
    ".incbin \"" MODELS_FOLDER
    "/general-1.safetensors\"\n"
    "cellreelGeneral2:\n"
    ".incbin \"" MODELS_FOLDER
    "/general-2.safetensors\"\n"
    "cellreelVolume1:\n"
    ".incbin \"" MODELS_FOLDER
    "/volume-1.safetensors\"\n"
    "cellreelModelsEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char cellreelGeneral1[];
extern "C" [[gnu::visibility("hidden")]] const char cellreelGeneral2[];
extern "C" [[gnu::visibility("hidden")]] const char cellreelVolume1[];
extern "C" [[gnu::visibility("hidden")]] const char cellreelModelsEnd[];

namespace cellreel {

const std::vector<std::string>& builtInModelNames() {
  static const std::vector<std::string> names{"general", "general-2", "general-1", "volume-1"};
  return names;
}

Model loadModel(const std::string& nameOrPath, bool forVolumes) {
  if (nameOrPath == "volume-1" || (nameOrPath == "general" && forVolumes)) {
    static const Model volume1 = decodeModel({+cellreelVolume1, +cellreelModelsEnd});
    return volume1;
  }
  if (nameOrPath == "general-1") {
    static const Model general1 = decodeModel({+cellreelGeneral1, +cellreelGeneral2});
    return general1;
  }
  if (nameOrPath == "general" || nameOrPath == "general-2") {
    static const Model general2 = decodeModel({+cellreelGeneral2, +cellreelVolume1});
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
