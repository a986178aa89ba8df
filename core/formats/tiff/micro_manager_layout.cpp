#include <set>

#include "core/base/text.hpp"
#include "core/formats/loose_json.hpp"
#include "core/formats/tiff/tiff_layout.hpp"
#include "core/formats/units.hpp"

namespace cellreel {
namespace {

constexpr u16 planeNotesTag = 51123;
constexpr u32 stackSignature = 54773648;

struct IndexedPlane {
  u32 channel = 0;
  u32 slice = 0;
  u32 frame = 0;
  u32 position = 0;
  u64 directory = 0;
};

u32 signatureOf(const BinaryFile& file) {
  return file.holds(8, 32) ? fieldAt<u32>(file, 8, file.bytes(0, 1) == "M") : 0;
}

/// A plane's notes run to many kilobytes, and parsing them all would hold up the opening.
std::optional<double> notedNumber(const std::string& notes, const std::string& key) {
  const auto found = notes.find('"' + key + '"');
  if (found == std::string::npos) return {};
  const auto start = notes.find_first_not_of(" :\"", found + key.size() + 2);
  return start == std::string::npos ? std::nullopt
                                    : parseNumber(notes.substr(start, notes.find_first_of(",}\"\n", start) - start));
}

std::string notesOf(const TiffFile& file, u64 directory) {
  return TiffDirectory(file.binary(), directory).text(planeNotesTag);
}

std::optional<double> notedPixelSize(const std::string& notes) {
  const auto size = toMicrometres(notedNumber(notes, "PixelSizeUm"), "um");
  return size ? size : toMicrometres(notedNumber(notes, "PixelSize_um"), "um");
}

/// What was really written: from the index, or from each page where a crash left none.
std::vector<IndexedPlane> planesIn(const BinaryFile& file) {
  constexpr u32 indexSignature = 3453623;
  constexpr u64 entryBytes = 20;
  const bool bigEndian = file.bytes(0, 1) == "M";
  std::vector<IndexedPlane> planes;
  if (const u64 offset = fieldAt<u32>(file, 12, bigEndian); file.holds(offset, 8)) {
    const Block header(file, offset, 8, bigEndian);
    const u64 bytes = header.at<u32>(4) * entryBytes;
    if (header.at<u32>(0) == indexSignature && file.holds(offset + 8, bytes)) {
      const Block index(file, offset + 8, bytes, bigEndian);
      for (u64 at = 0; at < bytes; at += entryBytes)
        if (index.at<u32>(at + 16) != 0)
          planes.push_back({index.at<u32>(at), index.at<u32>(at + 4), index.at<u32>(at + 8), index.at<u32>(at + 12),
                            index.at<u32>(at + 16)});
    }
  }
  if (!planes.empty()) return planes;

  const TiffFile tiff(file.path());
  for (const TiffPage& page : tiff.pages()) {
    const std::string notes = notesOf(tiff, page.directory);
    const auto index = [&](const char* key) {
      return static_cast<u32>(clamped<double>(notedNumber(notes, key).value_or(0), 0, UINT32_MAX));
    };
    if (notedNumber(notes, "FrameIndex") || notedNumber(notes, "Frame"))
      planes.push_back({index("ChannelIndex"), index("SliceIndex"), greater(index("FrameIndex"), index("Frame")),
                        index("PositionIndex"), page.directory});
  }
  return planes;
}

/// A stack goes on in a new file near 4 GB, and may have a file for each position.
std::map<Path, std::vector<IndexedPlane>> planesOfTheSet(const TiffFile& own) {
  std::map<Path, std::vector<IndexedPlane>> planes{{own.path(), planesIn(own.binary())}};
  constexpr std::string_view mark = "_MMStack";
  const std::string name = own.path().filename().string();
  if (name.find(mark) == std::string::npos) return planes;
  const std::string prefix = name.substr(0, name.rfind(mark) + mark.size());
  for (const auto& entry : std::filesystem::directory_iterator(fullPath(own.path()).parent_path())) {
    const std::string other = entry.path().filename().string();
    if (other == name || !other.starts_with(prefix) || !extensionOf(other).starts_with(".tif")) continue;
    if (const BinaryFile file(entry.path()); signatureOf(file) == stackSignature) planes[entry.path()] = planesIn(file);
  }
  return planes;
}

}  // namespace

void addMicroManagerNotes(const TiffFile& file, MovieInfo& info) {
  std::string notes = file.head().text(planeNotesTag);
  // Version 2 puts them into ImageJ's tag, as UTF-16.
  constexpr u16 imageJNotesTag = 50839;
  if (const auto entry = file.head().entry(imageJNotesTag);
      notes.empty() && entry.count < (1U << 20U) && file.binary().holds(entry.offset, entry.count)) {
    notes = file.binary().bytes(entry.offset, entry.count);
    std::erase(notes, '\0');
  }
  if (const auto size = notedPixelSize(notes)) info.calibration.pixelSizeUm = size;
  if (const auto ms = notedNumber(notes, "ElapsedTime-ms")) info.timesS = {*ms / 1000};
}

std::optional<TiffLayout> microManagerLayout(const TiffPointer& file, std::optional<int> position) {
  constexpr u32 ndTiffSignature = 483729;
  if (signatureOf(file->binary()) == ndTiffSignature)
    failToRead(file->path(), "it is a part of an NDTiff data set whose NDTiff.index is missing. Put that beside it");
  if (signatureOf(file->binary()) != stackSignature) return {};

  const auto planes = planesOfTheSet(*file);
  if (planes.at(file->path()).empty()) return {};
  std::set<u32> positions;
  for (const auto& [path, held] : planes)
    for (const IndexedPlane& plane : held) positions.insert(plane.position);
  TiffLayout layout;
  MovieInfo& info = layout.info;
  info.setPosition(
      position, std::ssize(positions),
      static_cast<int>(std::distance(positions.begin(), positions.find(planes.at(file->path()).front().position))));
  const u32 wanted = *std::next(positions.begin(), info.position);

  const bool bigEndian = file->head().bigEndian();
  const LooseJson summary(file->path(), file->binary().bytes(40, fieldAt<u32>(file->binary(), 36, bigEndian)));
  i64 frames = greater<i64>(1, summary["Frames"].count());
  i64 channels = 1;
  i64 slices = 1;
  for (const auto& [path, held] : planes)
    for (const IndexedPlane& plane : held) {
      frames = greater(frames, plane.frame + i64{1});
      channels = greater(channels, plane.channel + i64{1});
      slices = greater(slices, plane.slice + i64{1});
    }
  // Open-ended runs plan a huge number of frames.
  if (const i64 fitting = maxPlanes / channels / slices; frames == summary["Frames"].count() && frames > fitting)
    frames = fitting;
  info.setAxes(file->path(), frames, channels, slices);
  for (const LooseJson& name : summary["ChNames"].items()) info.channelNames.push_back(name.text());
  for (const LooseJson& place : summary[summary["StagePositions"] ? "StagePositions" : "InitialPositionList"].items())
    info.positionList.push_back({place["Label"].text()});
  info.calibration.zStepUm = toMicrometres(std::abs(summary["z-step_um"].number().value_or(0)), "um");
  info.calibration.frameIntervalS =
      toSeconds(summary[summary["Interval_ms"] ? "Interval_ms" : "WaitInterval"].number(), "ms");
  info.timesS.assign(info.frames, NAN);

  for (const auto& [path, held] : planes) {
    if (std::ranges::count(held, wanted, &IndexedPlane::position) == 0) continue;
    const TiffPointer holder = path == file->path() ? file : std::make_shared<TiffFile>(path);
    std::map<u64, const TiffPage*> pages;
    for (const TiffPage& page : holder->pages()) pages[page.directory] = &page;
    for (const IndexedPlane& plane : held) {
      if (plane.position != wanted || !pages.contains(plane.directory)) continue;
      if (plane.frame >= info.timesS.size()) info.setAxes(path, plane.frame + i64{1}, channels, slices);
      const i64 number = info.numberOf(
          {static_cast<int>(plane.frame), static_cast<int>(plane.channel), static_cast<int>(plane.slice)});
      layout.pages.resize(greater(std::ssize(layout.pages), number + 1));
      layout.pages[number] = {holder, *pages.at(plane.directory)};
      if (plane.channel != 0 || plane.slice != 0) continue;
      const std::string notes = notesOf(*holder, plane.directory);
      info.timesS.at(plane.frame) = notedNumber(notes, "ElapsedTime-ms").value_or(NAN) / 1000;
      if (!info.calibration.pixelSizeUm) info.calibration.pixelSizeUm = notedPixelSize(notes);
    }
  }
  if (!info.calibration.pixelSizeUm)
    info.calibration.pixelSizeUm = toMicrometres(summary["PixelSize_um"].number(), "um");
  return layout;
}

}  // namespace cellreel
