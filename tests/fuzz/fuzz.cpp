// One libFuzzer target for each parser, chosen by CELLREEL_FUZZ. `packaging/dev fuzz` builds and runs them.
#include <unistd.h>

#include <zip.h>
#include <fstream>

#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_check.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/roi/roi_movie.hpp"
#include "core/formats/sequence/name_pattern.hpp"
#include "core/formats/source.hpp"
#include "core/formats/tracks/track_graph.hpp"
#include "core/jobs/session/project.hpp"
#include "core/methods/classifying/classifier.hpp"
#include "core/methods/learning/model.hpp"
#include "core/methods/signals/expression.hpp"
#include "core/methods/signals/moments.hpp"
#include "core/results/experiment/design.hpp"

namespace cellreel {
namespace {

void readEnds(const Path& path) {
  for (const int position : {0, 1}) {
    MovieOptions options;
    options.position = position;
    const auto movie = openMovie(path.string(), options);
    const MovieInfo& info = movie->info();
    // A large frame is allowed, and would only slow the search.
    if (info.size.pixels() > 1U << 18U) return;
    const Frame frame = Frame::onHost(info.size, loadedType(info.sampleType));
    for (const Plane plane : {Plane(), info.planeAt(info.planeCount() - 1)})
      if (movie->has(plane)) movie->read(plane, frame);
  }
}

void put(const Path& path, std::string_view bytes) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

/// The group's description, the array's and one chunk, with a form feed after each of the first two.
void fuzzZarr(const Path& folder, std::string_view bytes) {
  const auto take = [&] {
    const std::string_view part = bytes.substr(0, bytes.find('\f'));
    bytes.remove_prefix(lesser(bytes.size(), part.size() + 1));
    return part;
  };
  put(folder / ".zattrs", take());
  put(folder / "0/zarr.json", take());
  for (const char* chunk : {"0/0.0.0", "0/c/0/0/0"}) put(folder / chunk, bytes);
  readEnds(folder);
}

/// One name on each line.
void fuzzNames(const Path& folder, std::string_view bytes) {
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder);
  for (const std::string& name : split(bytes.substr(0, 240), std::string_view("\n/\0", 3)))
    put(folder / (name + ".tif"), {});
  readEnds(folder);
}

/// The index, and after three form feeds the file that it lists.
void fuzzNdTiff(const Path& folder, std::string_view bytes) {
  const std::string_view index = bytes.substr(0, bytes.find("\f\f\f"));
  put(folder / "NDTiff.index", index);
  put(folder / "run_NDTiffStack.tif", bytes.substr(lesser(bytes.size(), index.size() + 3)));
  readEnds(folder);
}

void fuzzConditions(const Conditions& conditions) {
  const std::vector<Site> sites = sitesPlacedByName({{"plate1/B02_s1.tif", 0}, {"plate2/B02.tif", 0}, {"a.tif", 0}});
  const Design design(layoutOf(parseConditions(conditions.csv()), sites));
}

/// The sheet, and after a form feed the shared texts.
void fuzzWorkbook(const Path& path, std::string_view bytes) {
  const std::string_view sheet = bytes.substr(0, bytes.find('\f'));
  put(path, {});
  zip_t* zip = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const auto& [name, text] : std::map<std::string, std::string_view>{
           {"xl/workbook.xml", R"(<workbook><sheets><sheet name="a" r:id="1"/></sheets></workbook>)"},
           {"xl/_rels/workbook.xml.rels", R"(<all><one Id="1" Target="a.xml"/></all>)"},
           {"xl/a.xml", sheet},
           {"xl/sharedStrings.xml", bytes.substr(lesser(bytes.size(), sheet.size() + 1))}})
    zip_file_add(zip, name.c_str(), zip_source_buffer(zip, text.data(), text.size(), 0), 0);
  zip_close(zip);
  fuzzConditions(readConditions(path));
}

/// The same bytes as each kind of index, beside the frames that it would describe.
void fuzzIndexes(const Path& folder, std::string_view bytes) {
  for (const auto& [index, frame] : {std::pair("a/Index.xml", "a/r02c03f01p01-ch1sk1fk1fl1.tiff"),
                                     {"b/MeasurementData.mlf", "b/p_B03_T0001F001L01A01Z01C01.tif"},
                                     {"c/MeasurementResult.ome.xml", "c/W0014F0001T0001Z001C1.tif"},
                                     {"d/run.nd", "d/run_w1488_s1_t1.tif"}}) {
    put(folder / index, bytes);
    put(folder / frame, {});
    try {
      readEnds(folder / index);
    } catch (const Error&) {
      continue;
    }
  }
}

void fuzzRoi(const Path& path, std::string_view bytes) {
  put(path, bytes);
  MovieInfo over;
  over.size = {64, 48};
  over.frames = 3;
  openRoiMovie(path, over)->read({}, Frame::onHost(over.size, PixelType::F32));
}

void fuzzTracks(const Path& path) {
  MovieInfo over;
  over.size = {64, 48};
  over.frames = 3;
  over.calibration = {0.5, 60};
  openTrackMovie(path, over)->read({}, Frame::onHost(over.size, PixelType::F32));
}

/// The files of a small store, with a form feed after each.
void fuzzGeff(const Path& folder, std::string_view bytes) {
  const auto take = [&] {
    const std::string_view part = bytes.substr(0, bytes.find('\f'));
    bytes.remove_prefix(lesser(bytes.size(), part.size() + 1));
    return part;
  };
  put(folder / ".zattrs", take());
  for (const std::string array : {"nodes/ids", "edges/ids", "nodes/props/t/values", "nodes/props/x/values",
                                  "nodes/props/o/values", "nodes/props/o/data"}) {
    put(folder / array / ".zarray", take());
    for (const std::string_view chunk = take(); const char* name : {"0", "0.0"}) put(folder / array / name, chunk);
  }
  fuzzTracks(folder);
}

void fuzzExpression(std::string_view bytes) {
  const Expression expression{std::string(bytes)};
  for (const std::string& variable : expression.variables()) expression.placeOf(variable);
  expression.unitFrom(std::vector(expression.variables().size(), ColumnUnit{"µm²"}));
}

void fuzzMoments(std::string_view bytes) {
  MovieInfo movie;
  movie.frames = 100;
  movie.calibration.frameIntervalS = 2;
  if (const auto moments = parseMoments(bytes)) timesOf(*moments, movie);
}

void fuzz(std::string_view bytes) {
  static const std::string target = std::getenv("CELLREEL_FUZZ") != nullptr ? std::getenv("CELLREEL_FUZZ") : "";
  static const Path folder = std::filesystem::temp_directory_path() / ("cellreel-fuzz-" + std::to_string(getpid()));
  if (target == "zarr") return fuzzZarr(folder, bytes);
  if (target == "names") return fuzzNames(folder, bytes);
  if (target == "ndtiff") return fuzzNdTiff(folder, bytes);
  if (target == "conditions") return fuzzConditions(parseConditions(bytes));
  if (target == "workbook") return fuzzWorkbook(folder / "input.xlsx", bytes);
  if (target == "index") return fuzzIndexes(folder, bytes);
  if (target == "pattern") return static_cast<void>(NamePattern(bytes).read("scan_Plate_B03_s2_w1GFP_t0007"));
  if (target == "expression") return fuzzExpression(bytes);
  if (target == "times") return fuzzMoments(bytes);
  if (target == "roi") return fuzzRoi(folder / "input.roi", bytes);
  if (target == "geff") return fuzzGeff(folder, bytes);
  put(folder / "input", bytes);
  if (target == "recipe")
    findProblem(loadRecipe((folder / "input").string()));
  else if (target == "model")
    decodeModel(bytes);
  else if (target == "classes")
    decodeClassifier(bytes, pixelClassifierType);
  else if (target == "trackmate")
    fuzzTracks(folder / "input");
  else if (target == "project")
    loadProject(folder / "input");
  else
    readEnds(folder / "input");
}

}  // namespace
}  // namespace cellreel

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    cellreel::fuzz({data, size});
  } catch (const cellreel::Error&) {
    return 0;  // any other exception is a message that names no cause
  }
  return 0;
}
