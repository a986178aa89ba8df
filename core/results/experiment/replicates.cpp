#include "core/results/experiment/replicates.hpp"

#include <map>

#include "core/base/statistics.hpp"
#include "core/results/experiment/headings.hpp"

namespace cellreel {
namespace {

/// By site; blank if there is no such column.
Words valuesAbout(const Layout& layout, Topic topic) {
  const auto column = columnAbout(topic, layout.columns);
  return column ? layout.valuesIn(*column) : Words(layout.sites.size());
}

bool differAmong(const Words& values, const std::vector<int>& sites) {
  std::set<std::string> seen;
  for (const int site : sites)
    if (!values[site].empty()) seen.insert(values[site]);
  return seen.size() > 1;
}

}  // namespace

std::vector<std::vector<Replicate>> replicatesOf(const Layout& layout, const std::vector<std::vector<int>>& groups) {
  const bool stated = columnAbout(Topic::Replicate, layout.columns).has_value();
  const Words series = valuesAbout(layout, stated ? Topic::Replicate : Topic::Specimen);
  const Words plates = valuesAbout(layout, Topic::Plate);
  const bool platesAreStated = std::set(plates.begin(), plates.end()).size() > 1;
  const auto wellColumn = std::ranges::find(layout.columns, "well");
  // If each group has one value, that names the run, and the wells are all that there is to count.
  const bool seriesCount = std::ranges::any_of(groups, [&](const auto& sites) { return differAmong(series, sites); });

  std::vector<std::vector<Replicate>> all;
  for (const std::vector<int>& sites : groups) {
    std::vector<Replicate>& replicates = all.emplace_back();
    std::map<Words, std::size_t> places;
    for (const int index : sites) {
      const Site& site = layout.sites[index];
      const auto named = wellColumn == layout.columns.end()
                             ? std::nullopt
                             : wellIn(layout.values[index][wellColumn - layout.columns.begin()]);
      const std::optional<Well> well = named ? named : site.sureWell();
      const Sample sample =
          well
              ? Sample{well->name(), well, platesAreStated ? plates[index] : site.place.plate}
              : Sample{Path(withoutEnding(site.place.file.string())).filename().string(), {}, site.place.file.string()};
      Words key{sample.plate, sample.name};
      // Replicates are often numbered anew on each plate, but a donor stays the same.
      if (!series[index].empty() && (seriesCount || (stated && !well)))
        key = {stated ? (well ? sample.plate : plates[index]) : "", "", series[index]};
      const auto [place, isNew] = places.try_emplace(key, replicates.size());
      if (isNew) replicates.push_back({sample.name, series[index]});
      Replicate& replicate = replicates[place->second];
      auto known = std::ranges::find_if(replicate.samples, [&](const Sample& other) {
        return other.name == sample.name && other.plate == sample.plate;
      });
      if (known == replicate.samples.end()) known = replicate.samples.insert(known, sample);
      known->sites.push_back(index);
      replicate.sites.push_back(index);
      if (replicate.samples.size() > 1) replicate.name = "replicate " + replicate.series;
    }
  }
  return all;
}

double meanOf(const Sample& sample, const std::vector<double>& bySite) {
  FiniteMean mean;
  for (const int site : sample.sites) mean.add(bySite[site]);
  return mean.value();
}

}  // namespace cellreel
