#include "core/jobs/export/table_files.hpp"
#include "core/methods/tracking/migration.hpp"

#include <ranges>

namespace cellreel {
namespace {

Path beside(const Path& path, const std::string& word) {
  return path.parent_path() / (path.stem().string() + "-" + word + path.extension().string());
}

}  // namespace

TableNames::TableNames(const Path& path, const Recipe& recipe)
    : firstTracks(beside(path, "tracks")), firstMsd(beside(path, "msd")) {
  std::set<int> trackers;
  for (const int stage : measuredStages(recipe)) {
    std::string id = idOf(recipe, stage);
    // An id is the user's text, and must not lead to another folder.
    std::ranges::replace_if(id, [](char c) { return c == '/' || c == '\\' || c == '\0'; }, '_');
    const Path cells = stages.empty() ? path : beside(path, id);
    stages.push_back({cells, beside(cells, "frames"), {}});
    if (const int tracker = trackerOf(recipe, stage); tracker >= 0 && trackers.insert(tracker).second) {
      const Path stem = trackers.size() == 1 ? path : cells;
      stages.back().tracks = beside(stem, "tracks");
      stages.back().msd = beside(stem, "msd");
    }
  }
}

std::vector<Path> TableNames::written() const {
  std::vector<Path> paths;
  for (const auto& [cells, frames, tracks, msd] : stages) paths.insert(paths.end(), {cells, frames, tracks, msd});
  std::erase(paths, Path());
  return paths;
}

std::vector<Path> TableNames::all() const {
  std::vector<Path> paths = written();
  if (std::ranges::count(stages, firstTracks, &OfStage::tracks) == 0)
    paths.insert(paths.end(), {firstTracks, firstMsd});
  return paths;
}

TableFiles::StageFiles::StageFiles(const TableNames::OfStage& names, bool overwrite)
    : path(names.cells),
      cellsFile(names.cells, overwrite),
      framesFile(names.frames, overwrite),
      stream(cellsFile.temporary(), std::ios::binary) {
  if (!names.tracks.empty()) tracksFile.emplace(names.tracks, overwrite);
  if (!names.msd.empty()) msdFile.emplace(names.msd, overwrite);
}

TableFiles::TableFiles(const TableNames& names, bool overwrite) {
  if (extensionOf(names.firstTracks).starts_with(".xls"))
    failToWrite(names.stages.front().cells, "tables are CSV, which Excel opens. End the name in .csv");
  for (const TableNames::OfStage& stage : names.stages) stages_.emplace_back(stage, overwrite);
  if (names.all() == names.written()) return;
  staleTracks_ = {names.firstTracks, names.firstMsd};
  for (const Path& stale : staleTracks_)
    if (std::error_code ignored; !overwrite && std::filesystem::exists(stale, ignored)) failAsExisting(stale);
}

TableFiles::Rows::Rows(FrameTables measured) : tables(std::move(measured)) {
  for (const StageTables& own : tables) cellTexts.push_back(own.cells.csvRows());
}

void TableFiles::add(int frame, const Rows& rows) {
  auto files = stages_.begin();
  auto text = rows.cellTexts.begin();
  for (const StageTables& own : rows.tables) {
    if (files->frames.columns.empty()) {
      files->frames.columns = own.frame.columns;
      files->stream << own.cells.csvHeader();
    }
    requireWritten(files->stream << *text++, files->path);
    files->frames.append(own.frame);
    if (files->tracksFile) files->census.add(frame, own.cells);
    ++files;
  }
}

void TableFiles::finish(const Plan& plan, FrameRange range, const MovieCheck& check) {
  auto stage = plan.measured().begin();
  for (StageFiles& files : stages_) {
    files.stream.close();
    requireWritten(files.stream, files.path);
    fillWarnings(files.frames, check);
    files.framesFile.write(files.frames.csv());
    if (const int tracker = trackerOf(plan, *stage++); files.tracksFile) {
      const Lineage kept = files.census.thatRemain(*lineageOf(*plan.stages()[tracker]));
      files.tracksFile->write(trackTable(kept, plan.source().info(), range).csv());
      files.msdFile->write(msdTable(kept, plan.source().info(), range).csv());
    }
  }
}

void TableFiles::commit() {
  for (const Path& stale : staleTracks_) std::filesystem::remove(stale);
  // The table that was asked for by name comes last.
  for (StageFiles& files : std::views::reverse(stages_)) {
    if (files.tracksFile) files.tracksFile->commit();
    if (files.msdFile) files.msdFile->commit();
    files.framesFile.commit();
    files.cellsFile.commit();
  }
}

}  // namespace cellreel
