#pragma once

#include <ctime>

#include "core/methods/learning/model.hpp"

// The models that the user has taught: their names, and the folder that keeps them.
namespace cellreel {

/// "film, 2026-03-14 09:26", in local time. `taughtFrom` is a movie, a project or a folder.
std::string nameForModel(const Path& taughtFrom, std::time_t when = std::time(nullptr));
/// A name that the user gave, as a model holds it. Throws an InputError if it is empty, too long or a built-in model's.
std::string checkedModelName(const std::string& wanted);

/// Writes a model into the user's own folder, under a name made from its checksum and diameter.
Path keepTaughtModel(const Model& model);
/// Returns the file that has the new name. One outside the user's own folder may be a colleague's or a finished
/// project's, so it stays as it is and a copy is kept.
Path renameModel(const Path& file, const std::string& name);

struct ListedModel {
  Path file;
  ModelCard card;
};

/// It reads no weights. Nothing if the file is no model that finds cells.
std::optional<ListedModel> listedModel(const Path& file);
/// Those in the user's own folder, the latest first.
std::vector<ListedModel> taughtModels();

}  // namespace cellreel
