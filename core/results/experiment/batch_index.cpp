#include "core/results/experiment/batch_index.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "core/base/error.hpp"
#include "core/formats/binary_file.hpp"
#include "core/results/experiment/stored_table.hpp"

namespace cellreel {
namespace {

constexpr const char* indexName = "cellreel-batch.json";

Json jsonOfEntry(const BatchIndex::Entry& entry) {
  const Position& place = entry.site.place;
  return {{"movie", entry.site.movie},
          {"position", jsonOrNull(entry.site.position)},
          {"name", place.name},
          {"plate", place.plate},
          {"well", place.well ? Json(place.well->name()) : Json()},
          {"well_is_doubtful", place.wellIsDoubtful},
          {"field", place.field},
          {"file", place.file.string()},
          {"folder", entry.folder},
          {"origin", entry.origin}};
}

BatchIndex::Entry entryFromJson(const Json& json) {
  const Json& position = json.at("position");
  const Json& well = json.at("well");
  return {{json.at("movie"),
           position.is_null() ? std::nullopt : std::optional(position.get<int>()),
           {json.at("name"), json.at("plate"), well.is_null() ? std::nullopt : wellIn(well), json.at("field"),
            json.at("file").get<std::string>(), json.at("well_is_doubtful")}},
          Path(json.at("folder").get<std::string>()).filename().string(),
          json.at("origin")};
}

/// Versions up to 0.2.0 listed a batch's positions only in its summary.
std::vector<BatchIndex::Entry> entriesInSummary(const Path& folder) {
  const StoredTable summary(folder / summaryName);
  std::vector<Site> sites;
  std::vector<BatchIndex::Entry> entries;
  for (const StoredTable::Part& part : summary.parts({})) {
    if (summary.names().size() < 2 || summary.names()[1] != "folder") return {};
    const std::string own = Path(withoutGuard(part.texts[1])).filename().string();
    const Json record = readRecord(folder / own);
    sites.push_back(part.site);
    entries.push_back({{}, own, part.texts[0] != "done" ? "" : record.is_null() ? "gone" : checksumOfOrigin(record)});
  }
  for (std::size_t index = 0; const Site& site : sitesPlacedByName(sites)) entries[index++].site = site;
  return entries;
}

}  // namespace

BatchIndex BatchIndex::read(const Path& folder) {
  const Path path = folder / indexName;
  if (!isThere(path)) return {};
  // The first batches wrote these without listing them.
  BatchIndex index{{cellTableName, "cells-frames.csv", "cells-tracks.csv", summaryName}, {}};
  try {
    const Json json = parseJson(readTextFile(path, "batch's index", maxMetadataBytes));
    requireVersion(json, batchRecordVersion);
    for (const Json& name : json.value("tables", Json::array()))
      index.tables.insert(Path(name.get<std::string>()).filename().string());
    for (const Json& entry : json.value("positions", Json::array())) index.entries.push_back(entryFromJson(entry));
  } catch (const std::exception& error) {
    throw InputError(fmt::format("Cannot read {}, which lists the batch's files. {}", inQuotes(path), error.what()));
  }
  return index;
}

void BatchIndex::write(const Path& folder) const {
  Json json{{"version", batchRecordVersion}, {"tables", tables}};
  for (const Entry& entry : entries) json["positions"].push_back(jsonOfEntry(entry));
  writeTextFile(folder / indexName, jsonText(json) + "\n");
}

std::vector<BatchIndex::Entry> entriesOfBatch(const Path& folder, const BatchIndex& index) {
  const bool unlisted = index.entries.empty() && !index.tables.empty() && isThere(folder / summaryName);
  return unlisted ? entriesInSummary(folder) : index.entries;
}

Json readRecord(const Path& positionFolder) {
  try {
    const Json record = parseJson(readTextFile(positionFolder / recordName, "record", maxMetadataBytes));
    return record.at("bytes").is_object() && record.at("made_from").is_object() ? record : Json();
  } catch (const std::exception&) {
    return {};
  }
}

std::string checksumOfOrigin(const Json& record) {
  return checksumOf(jsonText(record.at("made_from")));
}

std::string checksumOf(std::string_view text) {
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

}  // namespace cellreel
