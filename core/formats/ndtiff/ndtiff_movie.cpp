#include <map>

#include "core/base/text.hpp"
#include "core/formats/loose_json.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/units.hpp"

namespace cellreel {
namespace {

constexpr const char* ndTiffIndexName = "NDTiff.index";

/// One image, as the index lists it.
struct NdTiffEntry {
  double time = 0;
  double slice = 0;
  std::string channel;
  std::string position;
  std::string file;
  u64 pixels = 0;
  u64 notes = 0;
  u64 noteBytes = 0;
  /// Width, height and kind of pixel.
  std::array<u32, 3> shape{};
  /// Where the next entry of the index starts.
  u64 end = 0;
};

NdTiffEntry ndTiffEntryAt(const BinaryFile& index, const Block& block, u64 axesAt, u64 nameAt, u64 numbersAt) {
  const LooseJson axes(index.path(), block.text(axesAt, block.at<u32>(axesAt - 4)));
  const auto textOf = [](const LooseJson& value) { return value.number() ? value.dump() : value.text(); };
  NdTiffEntry entry;
  for (const std::string& axis : axes.keys())
    if (axis != "time" && axis != "z" && axis != "channel")
      entry.position += (entry.position.empty() ? "" : " ") + textOf(axes[axis]);
  entry.time = axes["time"].number().value_or(0);
  entry.slice = axes["z"].number().value_or(0);
  entry.channel = textOf(axes["channel"]);
  entry.file = Path(block.text(nameAt, block.at<u32>(nameAt - 4))).filename().string();
  const auto number = [&](u64 place) { return block.at<u32>(numbersAt + 4 * place); };
  if (number(4) != 0) index.fail("compressed NDTiff is not supported. Save it from Micro-Manager as TIFF");
  entry.pixels = number(0);
  entry.shape = {number(1), number(2), number(3)};
  entry.notes = number(5);
  entry.noteBytes = number(6);
  return entry;
}

/// A run that was stopped leaves zeros or half an entry at the end.
std::vector<NdTiffEntry> ndTiffEntriesOf(const BinaryFile& index, u64 start, u64 mostBytes) {
  constexpr u64 numberBytes = 32;
  const Block block(index, index.bytes(start, lesser(index.size() - start, mostBytes), 4 * maxMetadataBytes));
  std::vector<NdTiffEntry> entries;
  for (u64 at = 0; at + 4 <= block.size() && block.at<u32>(at) > 0;) {
    const u64 nameAt = at + 8 + block.at<u32>(at);
    if (nameAt > block.size()) break;
    const u64 numbersAt = nameAt + block.at<u32>(nameAt - 4);
    if (numbersAt + numberBytes > block.size()) break;
    entries.push_back(ndTiffEntryAt(index, block, at + 4, nameAt, numbersAt));
    at = numbersAt + numberBytes;
    entries.back().end = start + at;
  }
  return entries;
}

LooseJson notesOf(const NdTiffEntry& entry, const BinaryFile& stack) {
  return entry.noteBytes > 0 ? LooseJson(stack.path(), stack.bytes(entry.notes, entry.noteBytes)) : LooseJson();
}

double elapsedSecondsIn(const LooseJson& notes) {
  return notes["ElapsedTime-ms"].number().value_or(NAN) / 1000;
}

/// It reads on in the index, until that lists a later image like each of the last frame's.
struct NdTiffSequel {
  Path index;
  SampleGrid grid;
  int samples = 1;
  /// Channels run fastest.
  std::vector<NdTiffEntry> last{};

  std::optional<LaterFrame> operator()() {
    constexpr u64 bytesAtOnce = 1U << 14U;
    const BinaryFile file(index);
    std::vector<NdTiffEntry> next = last;
    std::size_t found = 0;
    for (u64 at = std::ranges::max(last, {}, &NdTiffEntry::end).end; found < last.size();) {
      const std::vector<NdTiffEntry> entries = ndTiffEntriesOf(file, at, bytesAtOnce);
      if (entries.empty()) return {};
      at = entries.back().end;
      for (const NdTiffEntry& entry : entries)
        for (std::size_t plane = 0; plane < last.size(); ++plane)
          if (next[plane].end == last[plane].end && continues(entry, last[plane])) {
            next[plane] = entry;
            ++found;
          }
    }
    if (std::ranges::count(next, next.front().time, &NdTiffEntry::time) < std::ssize(next)) return {};
    LaterFrame frame = frameOf(next);
    last = next;
    return frame;
  }

  static bool continues(const NdTiffEntry& entry, const NdTiffEntry& earlier) {
    const auto placeOf = [](const NdTiffEntry& of) { return std::tie(of.position, of.channel, of.slice, of.shape); };
    return entry.time > earlier.time && placeOf(entry) == placeOf(earlier);
  }

  /// Throws while the index is ahead of the images.
  LaterFrame frameOf(const std::vector<NdTiffEntry>& entries) const {
    LaterFrame frame;
    for (const NdTiffEntry& entry : entries) {
      const BinaryFile stack(index.parent_path() / entry.file);
      if (!stack.holds(entry.pixels, grid.rowStride * grid.size.height)) stack.fail("it is cut short");
      if (std::isnan(frame.timeS)) frame.timeS = elapsedSecondsIn(notesOf(entry, stack));
      for (int sample = 0; sample < samples; ++sample)
        frame.planes.emplace_back([stack, start = entry.pixels + sample, layout = grid](const Frame& pixels) {
          readGrid(stack, start, layout, pixels);
        });
    }
    return frame;
  }
};

/// Numbers an axis's values: numbers in rising order, and names in the order in which they were first taken.
template <class Value>
std::map<Value, int> numbersAlong(const std::vector<NdTiffEntry>& entries, Value NdTiffEntry::* axis) {
  std::map<Value, int> numbers;
  for (const NdTiffEntry& entry : entries) numbers.emplace(entry.*axis, static_cast<int>(numbers.size()));
  if constexpr (std::is_arithmetic_v<Value>)
    for (int next = 0; auto& [value, number] : numbers) number = next++;
  return numbers;
}

std::vector<std::string> namesInOrder(const std::map<std::string, int>& numbers) {
  std::vector<std::string> names(numbers.size());
  for (const auto& [name, number] : numbers) names[number] = name;
  return names;
}

class NdTiffMovie final : public FileMovie {
 public:
  NdTiffMovie(const Path& index, std::optional<int> position) : FileMovie(index) {
    std::vector<NdTiffEntry> entries = ndTiffEntriesOf(file_, 0, file_.size());
    if (entries.empty()) file_.fail("it lists no image");
    for (const NdTiffEntry& entry : entries)
      if (const auto [stack, added] = stacks_.try_emplace(entry.file, index.parent_path() / entry.file); added)
        info_.files.push_back(stack->second.path());
    for (const std::string& name : namesInOrder(numbersAlong(entries, &NdTiffEntry::position)))
      info_.positionList.push_back({name});
    info_.setPosition(position, std::ssize(info_.positionList));
    std::erase_if(entries,
                  [&](const NdTiffEntry& entry) { return entry.position != info_.positionList[info_.position].name; });
    describePixels(entries.front());
    readSummary(stacks_.at(entries.front().file));
    place(entries);
    keepWholeFrames(index);
  }

  bool has(Plane plane) const override { return images_.contains(keyOf(plane)); }
  void read(Plane plane, const Frame& frame) const override {
    const NdTiffEntry& entry = images_.at(keyOf(plane));
    readGrid(stacks_.at(entry.file), entry.pixels + plane.channel % samples_, grid_, frame);
  }

  Sequel sequel() const override {
    NdTiffSequel sequel{file_.path(), grid_, samples_};
    for (int slice = 0; slice < info_.slices; ++slice)
      for (int channel = 0; channel < info_.channels; channel += samples_) {
        const Plane plane{info_.frames - 1, channel, slice};
        if (!has(plane)) return {};
        sequel.last.push_back(images_.at(keyOf(plane)));
      }
    return sequel;
  }

 private:
  std::array<int, 3> keyOf(Plane plane) const { return {plane.time, plane.channel / samples_, plane.slice}; }

  void describePixels(const NdTiffEntry& first) {
    enum : u32 { EightBits = 0, Colour = 2, LastKnown = 6 };
    const auto [width, height, kind] = first.shape;
    if (kind > LastKnown) file_.fail("its kind of pixel is not supported. Save it from Micro-Manager as TIFF");
    info_.setSize(file_.path(), width, height);
    info_.sampleType = kind == EightBits || kind == Colour ? SampleType::UInt8 : SampleType::UInt16;
    info_.colour = kind == Colour;
    samples_ = info_.colour ? 3 : 1;
    grid_ = SampleGrid::dense(info_.sampleType, info_.size, samples_);
  }

  void readSummary(const BinaryFile& stack) {
    // It follows a mark and its length, and version 3 has one number more before them.
    constexpr u32 mark = 2355492;
    for (const u64 at : {16, 20})
      if (stack.holds(at, 8) && fieldAt<u32>(stack, at) == mark)
        summary_ = LooseJson(stack.path(), stack.bytes(at + 8, fieldAt<u32>(stack, at + 4)));
    info_.calibration.pixelSizeUm = toMicrometres(summary_["PixelSize_um"].number(), "um");
    info_.calibration.zStepUm = toMicrometres(std::abs(summary_["z-step_um"].number().value_or(0)), "um");
  }

  /// Where the index only numbers the channels, the summary or each image's notes name them.
  void nameChannel(const NdTiffEntry& entry, const BinaryFile& stack, std::string& name) const {
    const auto number = parseInteger(entry.channel);
    if (!number || name != entry.channel) return;
    const std::string listed = summary_["ChNames"][greater(0, *number)].text();
    const LooseJson notes = notesOf(entry, stack);
    for (const std::string& known : {notes["ChannelName"].text(), notes["Channel"].text(), listed})
      if (!known.empty()) name = known;
  }

  void place(const std::vector<NdTiffEntry>& entries) {
    const auto times = numbersAlong(entries, &NdTiffEntry::time);
    const auto channels = numbersAlong(entries, &NdTiffEntry::channel);
    const auto slices = numbersAlong(entries, &NdTiffEntry::slice);
    info_.setAxes(file_.path(), std::ssize(times), std::ssize(channels) * samples_, std::ssize(slices));
    if (!info_.colour) info_.channelNames = namesInOrder(channels);
    info_.timesS.assign(info_.frames, NAN);
    for (const NdTiffEntry& entry : entries) {
      if (entry.shape != entries.front().shape) file_.fail("its images differ in size or kind");
      const BinaryFile& stack = stacks_.at(entry.file);
      if (!stack.holds(entry.pixels, grid_.rowStride * grid_.size.height) || !stack.holds(entry.notes, entry.noteBytes))
        continue;
      const int time = times.at(entry.time);
      images_[{time, channels.at(entry.channel), slices.at(entry.slice)}] = entry;
      if (time == 0 && !info_.colour) nameChannel(entry, stack, info_.channelNames.at(channels.at(entry.channel)));
      if (!std::isnan(info_.timesS[time]) || entry.noteBytes == 0) continue;
      const LooseJson notes = notesOf(entry, stack);
      info_.timesS[time] = elapsedSecondsIn(notes);
      for (const char* key : {"PixelSizeUm", "PixelSize_um"})
        if (const auto size = toMicrometres(notes[key].number(), "um")) info_.calibration.pixelSizeUm = size;
    }
  }

  LooseJson summary_;
  std::map<std::string, BinaryFile> stacks_;
  std::map<std::array<int, 3>, NdTiffEntry> images_;
  SampleGrid grid_;
  int samples_ = 1;
};

}  // namespace

Path ndTiffIndexOf(const Path& path) {
  const std::string name = path.filename().string();
  const bool member = name == ndTiffIndexName || name.find("NDTiffStack") != std::string::npos;
  // Version 2 has a folder for each resolution.
  for (const Path& folder : {member ? path.parent_path() : path, path / "Full resolution"})
    if (isFile(folder / ndTiffIndexName)) return folder / ndTiffIndexName;
  return {};
}

MoviePointer openNdTiffMovie(const Path& index, std::optional<int> position) {
  return std::make_shared<NdTiffMovie>(index, position);
}

}  // namespace cellreel
