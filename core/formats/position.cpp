#include "core/formats/position.hpp"

#include <map>
#include <regex>
#include <set>

#include "core/base/text.hpp"
#include "core/formats/movie.hpp"

namespace cellreel {
namespace {

std::string withoutFields(const std::string& name) {
  static const std::regex field(R"((^|[^a-z])(s|f|site|field|fld|fov|pos|position|point|xy|scene|tile)[ _-]?\d+)",
                                std::regex::icase);
  return std::regex_replace(name, field, "$1");
}

/// Such as "plate2" and "rep1".
std::string plateWordsIn(const std::string& name) {
  static const std::regex word(
      R"((?:^|[^a-z])((?:plate|exp|experiment|rep|replicate|run|batch)[ _-]?(?:\d+|[a-z](?![a-z]))))",
      std::regex::icase);
  std::vector<std::string> words;
  for (auto match = std::sregex_iterator(name.begin(), name.end(), word); match != std::sregex_iterator(); ++match)
    words.push_back(match->str(1));
  return joined(words, " ");
}

/// What the path of a movie with at most one well says.
struct WellFile {
  std::vector<Position*> positions;
  std::optional<WellInName> named{};
  /// The folder, and the words before the well; or the whole name, if that has no well.
  Path folder{};
  std::string prefix{};
  std::string plateWords{};
  bool namesAField = false;
};

void readWellFileNames(std::map<Path, WellFile>& files) {
  std::vector<std::string> stems;
  std::vector<std::string> folders;
  for (const auto& [path, file] : files) {
    stems.push_back(Path(withoutEnding(path.string())).filename().string());
    folders.push_back(path.parent_path().filename().string());
  }
  const auto inStems = wellsIn(stems);
  const auto inFolders = wellsIn(folders);
  const bool foldersDiffer = std::set(folders.begin(), folders.end()).size() > 1;
  for (std::size_t index = 0; auto& [path, file] : files) {
    const auto& [inStem, inFolder] = std::pair(inStems[index], inFolders[index]);
    const bool byFolder =
        foldersDiffer && inFolder && inFolder->plain && (!inStem || !inStem->plain || inStem->well == inFolder->well);
    const std::string name = byFolder ? folders[index] + "/" + stems[index] : stems[index];
    ++index;
    file.named = byFolder ? inFolder : inStem;
    const std::optional<Well> stated = file.positions.front()->well;
    if (stated && file.named && file.named->well != stated) file.named.reset();
    file.folder = byFolder ? path.parent_path().parent_path() : path.parent_path();
    file.prefix = withoutFields(name.substr(0, file.named ? file.named->start : name.size()));
    file.plateWords = plateWordsIn(name);
    file.namesAField = withoutFields(name) != name;
    for (Position* position : file.positions)
      if (!stated && file.named) position->well = file.named->well;
  }
}

bool namesMeanWells(const std::map<Path, WellFile>& files) {
  std::map<Well, std::set<std::string>> prefixes;
  std::size_t plain = 0;
  for (const auto& [path, file] : files) {
    if (!file.named || !file.named->plain) continue;
    if (file.namesAField || !file.plateWords.empty()) return true;
    prefixes[file.named->well].insert(file.prefix);
    ++plain;
  }
  if (prefixes.size() < 2 || 2 * plain <= files.size()) return false;
  return prefixes.begin()->first.row != prefixes.rbegin()->first.row ||
         std::ranges::all_of(prefixes, [](const auto& entry) { return entry.second.size() == 1; });
}

void tellPlatesApart(std::map<Path, WellFile>& files) {
  std::map<std::pair<Path, std::string>, std::set<std::optional<Well>>> wellsByPrefix;
  for (const auto& [path, file] : files) wellsByPrefix[{file.folder, file.prefix}].insert(file.positions.front()->well);
  std::map<std::pair<Path, Well>, std::set<std::string>> platesByWell;
  for (auto& [path, file] : files) {
    // A plate has several wells, so what stands before one alone is a running number or the like.
    if (file.named && wellsByPrefix[{file.folder, file.prefix}].size() == 1) file.prefix.clear();
    if (file.prefix.find(file.plateWords) == std::string::npos) file.prefix += file.plateWords;
    if (const auto well = file.positions.front()->well) platesByWell[{file.folder, *well}].insert(file.prefix);
  }
  std::set<Path> foldersOfSeveral;
  for (const auto& [place, plates] : platesByWell)
    if (plates.size() > 1) foldersOfSeveral.insert(place.first);
  for (const auto& [path, file] : files)
    for (Position* position : file.positions)
      position->plate =
          (position->well && foldersOfSeveral.contains(file.folder) ? file.folder / file.prefix : file.folder).string();
}

}  // namespace

std::string withoutEnding(const std::string& movie) {
  std::string path = replaced(movie, "\\", "/");
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  // A dot within a name, as in "0.5 uM", starts no ending.
  static const std::regex ending(
      R"((\.ome)?\.(tiff?|nd2?|czi|lif|lsm|stk|dv|ims|zarr|png|jpe?g|avi|mp4|mov|cellreel)$)", std::regex::icase);
  return std::regex_replace(path, ending, "");
}

void takeWellsFromNames(std::vector<Position>& ofOneMovie) {
  std::vector<std::string> names(ofOneMovie.size());
  std::ranges::transform(ofOneMovie, names.begin(), &Position::name);
  const auto found = wellsIn(names);
  std::set<int> rows;
  std::size_t count = 0;
  bool padded = true;
  for (const auto& each : found) {
    if (!each) continue;
    rows.insert(each->well.row);
    padded = padded && each->plain && each->end - each->start > 2;
    ++count;
  }
  if (2 * count <= names.size() || (names.size() == 1 && !padded)) return;
  // "F1", "F2" and "P01", "P02" are more likely fields and points than one row of a plate.
  const char row = static_cast<char>('A' + *rows.begin());
  if (rows.size() == 1 && (row >= 'P' || (!padded && (row == 'F' || row >= 'M')))) return;
  for (std::size_t index = 0; index < names.size(); ++index)
    if (found[index]) ofOneMovie[index].well = found[index]->well;
}

std::vector<Position> positionsOf(const MovieInfo& movie) {
  std::vector<Position> positions = movie.positionList;
  positions.resize(movie.positions);
  const auto isPlaced = [](const Position& position) { return position.well || !position.file.empty(); };
  if (std::ranges::none_of(positions, isPlaced)) takeWellsFromNames(positions);
  for (Position& position : positions)
    if (position.file.empty()) position.file = movie.location;
  return positions;
}

std::vector<Position> placedOnPlates(std::vector<Position> positions) {
  std::map<Path, WellFile> files;
  for (Position& position : positions) files[position.file].positions.push_back(&position);
  std::erase_if(files, [](const auto& entry) {
    const std::vector<Position*>& own = entry.second.positions;
    const bool isAPlate = std::ranges::count(own, own.front()->well, &Position::well) < std::ssize(own) ||
                          std::ranges::count(own, own.front()->plate, &Position::plate) < std::ssize(own);
    for (Position* position : own)
      if (isAPlate) position->plate = (position->plate.empty() ? entry.first : entry.first / position->plate).string();
    return isAPlate;
  });
  std::vector<Position*> withoutWell;
  for (Position& position : positions)
    if (!position.well) withoutWell.push_back(&position);
  readWellFileNames(files);
  const bool doubtful = !namesMeanWells(files);
  for (Position* position : withoutWell)
    position->wellIsDoubtful = position->well && (doubtful || !files.at(position->file).named->plain);
  tellPlatesApart(files);
  return positions;
}

}  // namespace cellreel
