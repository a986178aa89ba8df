#include "core/jobs/export/table_files.hpp"

#include <ranges>

#include "core/base/system/machine.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/methods/tracking/migration.hpp"
#include "core/results/stored_columns.hpp"

namespace cellreel {
namespace {

std::set<std::string> earlierFileEndings(const Path& cells) {
  try {
    return StoredColumns::readBeside(cells).fileEndings;
  } catch (const InputError&) {
    return {};  // it is about to be replaced
  }
}

}  // namespace

TableNames::TableNames(const Path& path, const Recipe& recipe)
    : firstTracks(tableBeside(path, "tracks")), firstMsd(tableBeside(path, "msd")) {
  std::set<int> followed;
  for (const int stage : measuredStages(recipe)) {
    std::string id = idOf(recipe, stage);
    // An id is the user's text, and must not lead to another folder.
    std::ranges::replace_if(
        id, [](char c) { return c == '\0' || systemNames().forbiddenInFileNames.find(c) != std::string_view::npos; },
        '_');
    const Path cells = stages.empty() ? path : tableBeside(path, id);
    stages.push_back({cells, tableBeside(cells, "frames")});
    const bool tracked = trackerOf(recipe, stage) >= 0;
    const std::vector<const Assay*> assays = trackAssaysOf(recipe, stage);
    if ((!tracked && assays.empty()) || !followed.insert(*numberingOf(recipe, stage)).second) continue;
    const Path stem = followed.size() == 1 ? path : cells;
    stages.back().tracks = tableBeside(stem, "tracks");
    if (tracked) stages.back().msd = tableBeside(stem, "msd");
    for (const Assay* assay : assays)
      if (!assay->eventsName.empty()) stages.back().events = tableBeside(stem, assay->eventsName);
  }
}

std::vector<Path> TableNames::written() const {
  std::vector<Path> paths;
  for (const auto& [cells, frames, tracks, msd, events] : stages)
    paths.insert(paths.end(), {cells, frames, tracks, msd, events});
  std::erase(paths, Path());
  return paths;
}

std::vector<Path> TableNames::stale() const {
  std::vector<Path> paths{firstTracks, firstMsd};
  for (const Path& path : written()) std::erase(paths, path);
  return paths;
}

std::vector<Path> TableNames::all() const {
  std::vector<Path> paths = written();
  std::ranges::copy(stale(), std::back_inserter(paths));
  return paths;
}

std::vector<Path> TableNames::leftOfTheEarlierRun() const {
  const Path& first = stages.front().cells;
  const std::vector<Path> own = all();
  const auto ended = stateOf(StoredColumns::pathBeside(first)).written;
  std::vector<Path> left;
  for (const std::string& ending : earlierFileEndings(first)) {
    if (!ending.starts_with('-') || Path(ending).filename() != ending) continue;
    const Path path = first.parent_path() / (first.stem().string() + ending);
    const auto describes = [&](const OfStage& stage) { return StoredColumns::pathBeside(stage.cells) == path; };
    // What has been written since is the user's, or another run's.
    if (isFile(path) && stateOf(path).written <= ended && std::ranges::count(own, path) == 0 &&
        std::ranges::none_of(stages, describes))
      left.push_back(path);
  }
  return left;
}

TableFiles::StageFiles::StageFiles(const TableNames::OfStage& names, bool overwrite)
    : cellsFile(names.cells, overwrite),
      framesFile(names.frames, overwrite),
      columnsFile(StoredColumns::pathBeside(names.cells), true),
      cellsText(cellsFile, names.cells) {
  if (!names.tracks.empty()) tracksFile.emplace(names.tracks, overwrite);
  if (!names.msd.empty()) msdFile.emplace(names.msd, overwrite);
  if (!names.events.empty()) eventsFile.emplace(names.events, overwrite);
}

TableFiles::TableFiles(const TableNames& names, bool overwrite) {
  if (extensionOf(names.firstTracks).starts_with(".xls"))
    failToWrite(names.stages.front().cells, "tables are CSV, which Excel opens. End the name in .csv");
  for (const TableNames::OfStage& stage : names.stages) stages_.emplace_back(stage, overwrite);
  stale_ = names.stale();
  for (const Path& stale : stale_)
    if (!overwrite && isThere(stale)) failAsExisting(stale);
  if (overwrite) std::ranges::copy(names.leftOfTheEarlierRun(), std::back_inserter(stale_));

  const std::string stem = names.stages.front().cells.stem().string();
  std::vector<Path> written = names.written();
  for (const TableNames::OfStage& stage : names.stages) written.push_back(StoredColumns::pathBeside(stage.cells));
  for (const Path& path : written) fileEndings_.insert(path.filename().string().substr(stem.size()));
}

TableFiles::Rows::Rows(FrameTables measured, bool withText) : tables(std::move(measured)) {
  if (!withText) return;
  for (const StageTables& own : tables) cellTexts.push_back(own.cells.csvRows());
}

void TableFiles::add(const Rows& rows) {
  for (std::size_t index = 0; StageFiles & files : stages_) {
    if (!std::exchange(files.hasHeader, true)) files.cellsText.append(rows.tables[index].cells.csvHeader());
    files.cellsText.append(rows.cellTexts[index++]);
  }
}

void TableFiles::finish(const std::vector<MovieTables>& tables, const MovieInfo& movie, FrameRange range,
                        const Recipe& recipe, const FitChoice& fit, const std::vector<std::string>& notices) {
  // The first stage's columns are written last, so that their date says when the run ended.
  for (std::size_t index = stages_.size(); StageFiles & files : std::views::reverse(stages_)) {
    const MovieTables& own = tables[--index];
    std::string columnsText;
    const std::array<std::function<void()>, 4> parts{
        [&] { files.cellsText.close(); },
        [&] {
          files.framesFile.write(own.frames.csv());
          StoredColumns columns{.cells = own.cells.columns,
                                .frames = own.frames.columns,
                                .tracks = own.ofTracks.tracks.columns,
                                .rates = rateColumns(own.frames, own.rates),
                                .stimuli = stimuliOf(recipe, movie),
                                .notices = notices,
                                .answer = recipe.answer};
          columns.fileEndings = fileEndings_;
          for (const Json fitted = RateSummary(own.frames, own.rates, fit).rates;
               const auto& [name, value] : fitted.items())
            if (value.is_number()) columns.fittedRates[name] = value;
          columns.add({.rates = own.meansOfTracks.columns});
          columnsText = columns.json();
          if (files.eventsFile) files.eventsFile->write(own.ofTracks.events.csv());
        },
        [&] { files.tracksFile->write(own.ofTracks.tracks.csv()); },
        [&] { files.msdFile->write(msdTable(*own.lineage, movie, range).csv()); }};
    parallelFor(2 + (files.tracksFile ? 1 : 0) + (files.msdFile ? 1 : 0), [&](int part) { parts.at(part)(); });
    files.columnsFile.write(columnsText);
  }
}

void TableFiles::commit() {
  for (const Path& stale : stale_) std::filesystem::remove(stale);
  // The table that was asked for by name comes last.
  for (StageFiles& files : std::views::reverse(stages_)) {
    if (files.tracksFile) files.tracksFile->commit();
    if (files.msdFile) files.msdFile->commit();
    if (files.eventsFile) files.eventsFile->commit();
    files.columnsFile.commit();
    files.framesFile.commit();
    files.cellsFile.commit();
  }
}

}  // namespace cellreel
