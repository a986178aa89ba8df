#include "core/jobs/export/refusals.hpp"

#include "core/engine/recipe/recipe_paths.hpp"
#include "core/formats/sinks.hpp"
#include "core/jobs/export/table_files.hpp"

namespace cellreel {

std::vector<Path> pathsWrittenBy(const ExportRequest& request) {
  std::vector<Path> paths{request.path, request.geff, request.trackMate,
                          request.ctc.empty() ? Path() : request.ctc / "mask###.tif"};
  if (request.table.empty()) return paths;
  const TableNames names(request.table, request.recipe);
  std::ranges::copy(names.all(), std::back_inserter(paths));
  if (request.overwrite) std::ranges::copy(names.leftOfTheEarlierRun(), std::back_inserter(paths));
  return paths;
}

void refuseClashes(const ExportRequest& request, std::vector<Path> others) {
  std::ranges::copy(pathsWrittenBy(request), std::back_inserter(others));
  others.push_back(request.ctc);
  std::set<Path> seen;
  for (const Path& path : others)
    if (!path.empty() && !seen.insert(resolved(path)).second)
      throw InputError(fmt::format("{} is named for two things. Give each result a name of its own.", inQuotes(path)));
}

void refuseToReplace(const MovieInfo& movie, const Path& path) {
  if (path.empty() || movie.files.empty()) return;
  const bool store = isFolder(movie.files.front());
  if (const auto frames = NumberedName::in(path);
      frames && !store && movie.allFiles().size() > 1 &&
      resolved(frames->folder) == resolved(movie.files.front()).parent_path())
    throw InputError(
        fmt::format("{} would be part of the movie, whose frames lie there. Choose another folder.", inQuotes(path)));
  const auto asFolder = [](const Path& of) { return (resolved(of) / "").string(); };
  std::set<std::string> replaced;
  if (isFile(path)) replaced.insert(asFolder(path));
  for (const Path& old : replacedBy(path)) replaced.insert(asFolder(old));
  if (replaced.empty() && !store) return;
  const std::string target = asFolder(path);
  // A hard link needs no check: a new file takes over the name, and the movie keeps its own.
  // A batch asks this of each position's record, and to compare that with the whole plate would take too long.
  const bool image = extensionOf(path) != ".json";
  for (const Path& file : image ? movie.allFiles() : movie.files)
    if (const std::string own = asFolder(file); replaced.contains(own) || target.starts_with(own) ||
                                                (extensionOf(resolved(path)) == ".zarr" && own.starts_with(target)))
      throw InputError(fmt::format("{} is part of the movie itself. Choose another name.", inQuotes(path)));
}

void refuseToReplace(const ExportRequest& request, const Path& path) {
  refuseToReplace(request.source.info(), path);
  for (const Path& file : filesReadBy(request.recipe, request.source.info()))
    if (!path.empty() && (resolved(path) / "").string().starts_with((resolved(file) / "").string()))
      throw InputError(fmt::format("{} is read by the recipe itself. Choose another name.", inQuotes(path)));
}

}  // namespace cellreel
