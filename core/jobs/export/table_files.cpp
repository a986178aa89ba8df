#include "core/jobs/export/table_files.hpp"

namespace cellreel {
namespace {

Path beside(const Path& path, const std::string& word) {
  return path.parent_path() / (path.stem().string() + "-" + word + path.extension().string());
}

}  // namespace

TableNames::TableNames(const Path& path, const Recipe& recipe) : tracks(beside(path, "tracks")) {
  for (const int stage : measuredStages(recipe)) {
    std::string id = idOf(recipe, stage);
    // An id is the user's text, and must not lead to another folder.
    std::ranges::replace_if(id, [](char c) { return c == '/' || c == '\\' || c == '\0'; }, '_');
    if (stage >= 0 && stage == trackedStage(recipe)) tracked = cells.size();
    cells.push_back(cells.empty() ? path : beside(path, id));
    frames.push_back(beside(cells.back(), "frames"));
  }
}

std::vector<Path> TableNames::all() const {
  std::vector<Path> paths = cells;
  paths.insert(paths.end(), frames.begin(), frames.end());
  paths.push_back(tracks);
  return paths;
}

std::vector<Path> TableNames::written() const {
  std::vector<Path> paths = all();
  if (!tracked) paths.pop_back();
  return paths;
}

TableFiles::TableFiles(TableNames names, bool overwrite) : names_(std::move(names)) {
  if (extensionOf(names_.tracks).starts_with(".xls"))
    failToWrite(names_.cells.front(), "tables are CSV, which Excel opens. End the name in .csv");
  for (std::size_t index = 0; index < names_.cells.size(); ++index)
    stages_.emplace_back(names_.cells[index], names_.frames[index], overwrite);
  tracks_.emplace(names_.tracks, overwrite);
}

void TableFiles::add(int frame, const FrameTables& tables) {
  if (names_.tracked) census_.add(frame, tables.at(*names_.tracked).cells);
  auto files = stages_.begin();
  for (const StageTables& own : tables) {
    if (files->frames.columns.empty()) {
      files->frames.columns = own.frame.columns;
      files->stream << own.cells.csvHeader();
    }
    requireWritten(files->stream << own.cells.csvRows(), files->path);
    files->frames.append(own.frame);
    ++files;
  }
}

void TableFiles::finish(const Lineage* lineage, const MovieInfo& movie, FrameRange range) {
  for (StageFiles& files : stages_) {
    files.stream.close();
    requireWritten(files.stream, files.path);
    files.framesFile.write(files.frames.csv());
  }
  if (names_.tracked) tracks_->write(trackTable(census_.thatRemain(*lineage), movie, range).csv());
}

void TableFiles::commit() {
  if (names_.tracked)
    tracks_->commit();
  else
    std::filesystem::remove(names_.tracks);  // an earlier run's tracks would pass for these cells'
  // The table that was asked for by name comes last.
  for (auto files = stages_.rbegin(); files != stages_.rend(); ++files) {
    files->framesFile.commit();
    files->cellsFile.commit();
  }
}

}  // namespace cellreel
