#include "core/jobs/teach/taught_models.hpp"

#include <fmt/chrono.h>
#include <fstream>

#include "core/base/error.hpp"
#include "core/base/system/machine.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

Path folderOfTaughtModels() {
  return stateFolder() / "models";
}

/// The start of a safetensors file, up to its arrays.
std::string headOfModel(const Path& file) {
  std::ifstream stream(file, std::ios::binary);
  u64 headerBytes = 0;
  if (!stream.read(reinterpret_cast<char*>(&headerBytes), sizeof headerBytes) || headerBytes > maxModelBytes) return {};
  std::string head(sizeof headerBytes + headerBytes, '\0');
  return stream.seekg(0).read(head.data(), std::ssize(head)) ? head : std::string();
}

}  // namespace

std::string nameForModel(const Path& taughtFrom, std::time_t when) {
  const std::string date = fmt::format(", {:%Y-%m-%d %H:%M}", fmt::localtime(when));
  const Path named = taughtFrom.has_filename() ? taughtFrom : taughtFrom.parent_path();
  const std::string stem = plainModelName(named.stem().string(), longestModelName - date.size());
  return (stem.find_first_not_of('.') == std::string::npos ? "cells" : stem) + date;
}

std::string checkedModelName(const std::string& wanted) {
  std::string name = plainModelName(wanted);
  if (name.empty() || name != plainModelName(wanted, wanted.size()))
    throw InputError(fmt::format("A model's name needs from 1 to {} letters.", longestModelName));
  if (std::ranges::count(builtInModelNames(), name) > 0)
    throw InputError(fmt::format("'{}' is the name of a built-in model. Choose another.", name));
  return name;
}

Path keepTaughtModel(const Model& model) {
  makeFolder(folderOfTaughtModels());
  // Lessons that gain only from the diameter leave the weights as they were, so their models share a checksum.
  Path path = folderOfTaughtModels() / fmt::format("model-{}-{:.0f}{}", model.checksum, model.diameter, modelExtension);
  writeTextFile(path, encodeModel(model));
  return path;
}

Path renameModel(const Path& file, const std::string& name) {
  Model model = loadModel(file.string());
  model.name = checkedModelName(name);
  if (resolved(file).parent_path() != resolved(folderOfTaughtModels())) return keepTaughtModel(model);
  writeTextFile(file, encodeModel(model));
  return file;
}

std::optional<ListedModel> listedModel(const Path& file) {
  if (!isFile(file)) return {};
  try {
    return ListedModel{file, decodeModelCard(headOfModel(file))};
  } catch (const InputError&) {
    return {};
  }
}

std::vector<ListedModel> taughtModels() {
  std::multimap<std::filesystem::file_time_type, Path, std::greater<>> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folderOfTaughtModels(), ignored))
    if (extensionOf(entry.path()) == modelExtension && !isPending(entry.path()))
      files.emplace(stateOf(entry.path()).written, entry.path());
  std::vector<ListedModel> models;
  for (const auto& [time, file] : files)
    if (auto model = listedModel(file)) models.push_back(std::move(*model));
  return models;
}

}  // namespace cellreel
