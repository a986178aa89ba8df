#include "core/results/experiment/stored_results.hpp"

#include <fmt/format.h>
#include <map>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/methods/tracking/track_table.hpp"
#include "core/results/movie_tables.hpp"
#include "core/results/rates.hpp"

namespace cellreel {
namespace {

Path cellTableOf(const Path& results) {
  Path cells = isFolder(results) ? results / cellTableName : results;
  for (const std::string ending : {"-frames", "-tracks", "-msd", "-peaks"})
    if (const std::string stem = cells.stem().string(); stem.ends_with(ending) && !isFile(tableBeside(cells, "frames")))
      cells.replace_filename(stem.substr(0, stem.size() - ending.size()) + cells.extension().string());
  return cells;
}

using SiteKey = std::tuple<std::string, std::optional<int>, std::string>;

SiteKey siteKeyOf(const Site& site) {
  return {site.movie, site.position, site.place.name};
}

/// For each site, its rows in a joined table, which need not exist.
std::vector<Table> rowsBySite(const Path& path, const std::vector<Column>& wanted, const std::vector<Site>& sites) {
  std::vector<Table> tables(sites.size(), {wanted, {}});
  if (!isFile(path)) return tables;
  std::map<SiteKey, std::size_t> indices;
  for (const Site& site : sites) indices.emplace(siteKeyOf(site), indices.size());
  for (StoredTable::Part& part : StoredTable(path).parts(wanted)) {
    if (part.site.movie.empty())
      tables.front() = std::move(part.rows);
    else if (const auto index = indices.find(siteKeyOf(part.site)); index != indices.end())
      tables[index->second] = std::move(part.rows);
  }
  return tables;
}

bool hasMovingTracks(const Path& cells) {
  const Path tracks = tableBeside(cells, "tracks");
  return isFile(tracks) && std::ranges::count(StoredTable(tracks).names(), "parent") > 0;
}

Json ratesIn(const Json& record) {
  Json rates = Json::object();
  for (const char* part : {"summary", "fits"})
    if (record.contains(part) && record.at(part).is_object()) rates.update(record.at(part));
  return rates;
}

Table rateRowOf(const std::vector<Column>& columns, const Json& values) {
  Table row{columns, {}};
  for (const Column& rate : columns)
    row.values.push_back(
        values.contains(rate.name) && values.at(rate.name).is_number() ? values.at(rate.name).get<double>() : NAN);
  return row;
}

/// A column that the table lacks is NaN.
Table wantedPartOf(const Table& table, const std::vector<Column>& wanted) {
  Table part{wanted, {}};
  part.addBlankRows(table.rowCount());
  for (const Column& column : wanted)
    if (table.has(column.name))
      part.fill(column.name, [&, from = table.indexOf(column.name)](std::size_t row) { return table.at(row, from); });
  return part;
}

}  // namespace

StoredResults::StoredResults(const Site& site, std::shared_ptr<const MovieMeasures> measures, StoredColumns about,
                             std::optional<FrameRange> fit)
    : layout(layoutOf({}, {site})),
      columns(std::move(about)),
      tracked(measures->lineage != nullptr),
      siteFolders(1),
      frames{measures->frames},
      calibrated{measures->cells.has("x_um")},
      inMemory_(std::move(measures)) {
  const MovieMeasures& own = *inMemory_;
  columns.add({own.cells.columns, own.frames.columns, own.tracks.columns, rateColumns(own.frames, own.rates)});
  RateSummary summary(own.frames, own.rates, {fit, own.unfit});
  summary.rates.update(summary.details);
  rates = {rateRowOf(columns.rates, summary.rates)};
}

StoredResults::StoredResults(const Path& results) : cells_(cellTableOf(results)) {
  folder = cells_.parent_path();
  BatchIndex index = BatchIndex::read(folder);
  const bool ofABatch = index.tables.contains(cells_.filename().string());
  index.entries = ofABatch ? entriesOfBatch(folder, index) : std::vector<BatchIndex::Entry>();
  for (const BatchIndex::Entry& entry : index.entries) {
    if (entry.origin.empty()) notices.push_back(entry.site.title() + " has no results, and is left out.");
    origin = checksumOf(origin + entry.origin);
  }
  std::erase_if(index.entries, [](const BatchIndex::Entry& entry) { return entry.origin.empty(); });
  joined_ = index.entries.empty() || !readPositions(index);
  if (!joined_) return;
  readJoined();
  // The joined tables have only the names of the positions.
  for (Site& site : layout.sites)
    for (const BatchIndex::Entry& entry : index.entries)
      if (siteKeyOf(entry.site) == siteKeyOf(site)) site = entry.site;
}

bool StoredResults::readPositions(const BatchIndex& batch) {
  std::vector<Json> records;
  Words changed;
  const Path name = cells_.filename();
  for (const BatchIndex::Entry& entry : batch.entries) {
    const Json& record = records.emplace_back(readRecord(folder / entry.folder));
    if (record.is_null() || checksumOfOrigin(record) != entry.origin || !isFile(folder / entry.folder / name) ||
        !isFile(tableBeside(folder / entry.folder / name, "frames")))
      changed.push_back(entry.site.title());
  }
  if (!changed.empty()) {
    notices.push_back(
        fmt::format("The joined tables are read, since these positions' own results have changed or are gone: {}.",
                    someOf(changed)));
    return false;
  }

  std::vector<Site> sites;
  for (std::size_t index = 0; const BatchIndex::Entry& entry : batch.entries) {
    const Path cells = siteFolders.emplace_back(folder / entry.folder) / name;
    const Json own = isFirstStage() ? ratesIn(records[index++]) : Json::object();
    Words rateNames;
    for (const auto& [rate, value] : own.items()) rateNames.push_back(rate);
    const Words cellNames = StoredTable(cells).names();
    columns.add(StoredColumns::readBeside(cells).describing(
        cellNames, StoredTable(tableBeside(cells, "frames")).names(), rateNames));
    calibrated.push_back(std::ranges::count(cellNames, "x_um") > 0);
    tracked = tracked || hasMovingTracks(cells);
    sites.push_back(entry.site);
  }
  requireOwnColumns();
  for (std::size_t site = 0; site < sites.size(); ++site) {
    frames.push_back(StoredTable(tableBeside(siteFolders[site] / name, "frames")).rows(columns.frames));
    rates.push_back(rateRowOf(columns.rates, ratesIn(records[site])));
  }
  const bool hasConditions = batch.tables.contains(layoutName) && isFile(folder / layoutName);
  layout = layoutOf(hasConditions ? readConditions(folder / layoutName) : Conditions(), sites);
  return true;
}

void StoredResults::readJoined() {
  for (const Path& needed : {cells_, tableBeside(cells_, "frames")})
    if (!isFile(needed))
      throw InputError(fmt::format(
          "There is no table {}. A report needs the folder of a batch that measured cells, or the tables of one run.",
          inQuotes(needed)));
  const StoredTable ofFrames(tableBeside(cells_, "frames"));
  const StoredColumns stored = StoredColumns::readBeside(cells_);
  Words rateNames;
  for (const auto& [name, value] : stored.fittedRates) rateNames.push_back(name);
  const bool hasSummary = rateNames.empty() && isFirstStage() && isFile(folder / summaryName);
  if (hasSummary) rateNames = StoredTable(folder / summaryName).names();
  columns = stored.describing(StoredTable(cells_).names(), ofFrames.names(), rateNames);
  requireOwnColumns();
  layout.columns = ofFrames.conditionColumns();
  for (StoredTable::Part& part : ofFrames.parts(columns.frames)) {
    if (part.site.movie.empty()) part.site.movie = cells_.stem().string();
    layout.sites.push_back(part.site);
    layout.values.push_back(part.conditions);
    frames.push_back(std::move(part.rows));
  }
  if (frames.empty()) throw InputError(fmt::format("{} has no rows.", inQuotes(tableBeside(cells_, "frames"))));
  layout.sites = sitesPlacedByName(layout.sites);
  siteFolders.resize(frames.size());
  tracked = hasMovingTracks(cells_);
  rates = rowsBySite(hasSummary ? folder / summaryName : Path(), columns.rates, layout.sites);
  if (!hasSummary && rates.size() == 1) rates = {rateRowOf(columns.rates, stored.fittedRates)};
  calibrated.assign(frames.size(), findColumn(columns.cells, "x_um") != nullptr);
  if (findColumn(columns.cells, "area_px2") == nullptr || !calibrated.front()) return;
  for (std::size_t site = 0; const Table& places : rowsBySite(cells_, {"x_um"}, layout.sites))
    calibrated[site++] = places.values.empty() || std::isfinite(places.values.front());
}

void StoredResults::requireOwnColumns() const {
  const auto has = [](const std::vector<Column>& list, const Words& names) {
    return std::ranges::all_of(names, [&](const std::string& name) { return findColumn(list, name) != nullptr; });
  };
  if (!has(columns.frames, {"frame", "time_s", "count"}) || !has(columns.cells, {"frame", "label", "x_px"}))
    throw InputError(fmt::format("{} is no table of cells as Cellreel writes them.", inQuotes(cells_)));
}

std::vector<Column> StoredResults::assayedTrackColumns() const {
  std::vector<Column> assayed = columns.tracks;
  for (const Calibration& calibration : {Calibration(), Calibration{1, {}}, Calibration{{}, 1}, Calibration{1, 1}}) {
    MovieInfo movie;
    movie.calibration = calibration;
    for (const Column& own : trackColumns(movie))
      std::erase_if(assayed, [&](const Column& column) { return column.name == own.name; });
  }
  return assayed;
}

void StoredResults::forEachSite(const std::vector<Column>& wanted, std::vector<Column> ofTracks,
                                const std::function<void(int, const Table&, const Table&)>& take) const {
  ofTracks.insert(ofTracks.begin(), {"label", "parent", "first_frame", "death_frame"});
  const auto count = static_cast<int>(layout.sites.size());
  if (inMemory_) {
    take(0, wantedPartOf(inMemory_->cells, wanted), wantedPartOf(inMemory_->tracks, ofTracks));
    return;
  }
  if (joined_) {
    const std::vector<Table> cells = rowsBySite(cells_, wanted, layout.sites);
    const std::vector<Table> tracks = rowsBySite(tableBeside(cells_, "tracks"), ofTracks, layout.sites);
    parallelFor(count, [&](int site) { take(site, cells[site], tracks[site]); });
    return;
  }
  parallelFor(count, [&](int site) {
    const Path cells = siteFolders[site] / cells_.filename();
    const Path tracks = tableBeside(cells, "tracks");
    take(site, StoredTable(cells).rows(wanted),
         isFile(tracks) ? StoredTable(tracks).rows(ofTracks) : Table{ofTracks, {}});
  });
}

}  // namespace cellreel
