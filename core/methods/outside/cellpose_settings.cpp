#include "core/methods/outside/cellpose_settings.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/system/machine.hpp"

namespace cellreel {

Path CellposeSettings::file() {
  return settingsFolder().empty() ? Path() : settingsFolder() / "cellpose.json";
}

CellposeSettings CellposeSettings::load() {
  if (!isThere(file())) return {};
  constexpr std::size_t mostBytes = 1U << 20U;
  const std::string text = readTextFile(file(), "settings", mostBytes);
  try {
    const Json json = parseJson(text);
    return {json.value("python", ""), json.value("trusted", std::map<std::string, std::string>())};
  } catch (const std::exception&) {
    throw InputError(fmt::format("The settings in {} are damaged. Mend or delete that file.", inQuotes(file())));
  }
}

void CellposeSettings::save() const {
  if (file().empty()) throw IoError("There is no folder for the settings, since HOME is not set.");
  makeFolder(file().parent_path());
  writeTextFile(file(), jsonText({{"python", python.string()}, {"trusted", trusted}}) + "\n");
}

Path pythonAt(const Path& path) {
  // Links stay as they are, since a virtual environment's Python is one.
  if (!isFolder(path)) return path;
  for (const Path& python : systemNames().pythons)
    if (isThere(path / python)) return path / python;
  return path / systemNames().pythons.back();
}

Path cellposePython() {
  Path python = pathInVariable(cellposeVariable);
  const bool overridden = !python.empty();
  if (!overridden) python = CellposeSettings::load().python;
  if (!python.empty() && !isFullPath(python))
    throw InputError(fmt::format("{} must give the full path of Cellpose's Python, not {}.",
                                 overridden ? cellposeVariable : inQuotes(CellposeSettings::file()), inQuotes(python)));
  return pythonAt(python);
}

}  // namespace cellreel
