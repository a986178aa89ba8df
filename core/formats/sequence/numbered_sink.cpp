#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/formats/image/image_codecs.hpp"
#include "core/formats/open_movie.hpp"
#include "core/formats/sinks.hpp"

namespace cellreel {
namespace {

namespace fs = std::filesystem;

/// The frames gather in a hidden folder. A new folder appears in one step; into one that exists they are moved.
class NumberedSink final : public FrameSink {
 public:
  NumberedSink(NumberedName name, const SinkSpec& spec, bool overwrite, Companion companion)
      : companion_(std::move(companion)),
        name_(std::move(name)),
        spec_(spec),
        overwrite_(overwrite),
        intoExisting_(fs::exists(name_.folder)),
        staged_(intoExisting_ ? name_.folder / name_.of(spec.firstFrame).append("s") : name_.folder, false,
                PendingFile::Shape::Folder),
        png_(extensionOf(name_.of(0)) == ".png") {
    name_.digits =
        greater(name_.digits, static_cast<int>(std::to_string(spec.firstFrame + spec.facts.frames - 1).size()));
    if (png_ && bytesPerSample(spec.type) > 2)
      failToWrite(name_.folder / name_.of(spec.firstFrame),
                  "PNG holds only whole numbers up to 65,535. Write TIFF frames instead");
    if (png_ && spec.slices > 1)
      failToWrite(name_.folder / name_.of(spec.firstFrame), "PNG holds no volume. Write TIFF frames instead");
    refuseToReplace();
  }

  void write(const void* samples) override {
    const std::string name = name_.of(spec_.firstFrame + written_);
    if (png_) {
      staged_.writeMember(name, encodePng(samples, spec_.size, spec_.type));
      ++written_;
      return;
    }
    if (!writer_)
      writer_.emplace(staged_.temporary() / name, name_.folder / name,
                      imageJStack({.size = spec_.size,
                                   .type = spec_.type,
                                   .kind = spec_.kind,
                                   .facts = {.frames = 1, .calibration = spec_.facts.calibration},
                                   .slices = spec_.slices}));
    writer_->write(samples);
    if (++planes_ % spec_.slices != 0) return;
    writer_->close();
    writer_.reset();
    ++written_;
  }

  // PNG is never widened.
  void readBack(int plane, void* samples) override {
    const Path file = staged_.temporary() / name_.of(spec_.firstFrame + plane / spec_.slices);
    openStored(file.string(), {})
        ->read({0, 0, plane % spec_.slices},
               {spec_.size, PixelType::U16, Memory::Host, {std::shared_ptr<void>(), samples}});
  }

  void commit() override {
    const Path sidecar = sidecarNamed(name_.prefix + name_.suffix);
    staged_.writeMember(sidecar, spec_.provenance + "\n");
    const auto [companion, text] = companion_ ? companion_() : std::pair<Path, std::string>();
    if (companion_) staged_.writeMember(companion, text);
    if (!intoExisting_) {
      staged_.commit();
      return;
    }
    refuseToReplace();
    // The sidecar goes first and comes last, so that it vouches for a whole set.
    for (const Path& old : name_.existing()) fs::remove(old);
    for (int frame = spec_.firstFrame; frame < spec_.firstFrame + written_; ++frame) publish(name_.of(frame));
    if (companion_) publish(companion);
    publish(sidecar);
  }

 private:
  void publish(const Path& file) const {
    if (const auto error = moveInto(staged_.temporary() / file, name_.folder / file))
      failToWrite(name_.folder / file, error.message());
  }

  void refuseToReplace() const {
    if (const auto old = name_.existing(); !old.empty() && !overwrite_) failAsExisting(old.back());
  }

  Companion companion_;
  NumberedName name_;
  SinkSpec spec_;
  bool overwrite_;
  bool intoExisting_;
  PendingFile staged_;
  bool png_;
  std::optional<TiffWriter> writer_;
  int planes_ = 0;
  int written_ = 0;
};

}  // namespace

std::optional<NumberedName> NumberedName::in(const Path& path) {
  const std::string extension = extensionOf(path);
  if (extension.empty()) return NumberedName{path.has_filename() ? path : path.parent_path(), "t", 3, ".tif"};
  if (extension != ".tif" && extension != ".tiff" && extension != ".png") return {};

  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  const std::string name = path.filename().string();
  // One mark is usually part of a name, as in "dish #2".
  if (const auto first = name.find("##"); first != std::string::npos) {
    const auto end = name.find_first_not_of('#', first);
    return NumberedName{folder, name.substr(0, first), static_cast<int>(end - first), name.substr(end)};
  }
  if (const auto first = name.rfind('%'); first != std::string::npos)
    if (const auto end = name.find_first_not_of("0123456789", first + 1); name[end] == 'd' && end - first <= 3)
      return NumberedName{folder, name.substr(0, first),
                          parseInteger(name.substr(first + 1, end - first - 1)).value_or(1), name.substr(end + 1)};
  if (extension == ".png") return NumberedName{folder, path.stem().string() + "_", 3, path.extension().string()};
  return {};
}

std::string NumberedName::of(int frame) const {
  return fmt::format("{}{:0{}}{}", prefix, frame, digits, suffix);
}

std::vector<Path> NumberedName::existing() const {
  std::vector<Path> found;
  std::error_code ignored;
  if (const Path sidecar = folder / sidecarNamed(prefix + suffix); isThere(sidecar)) found.push_back(sidecar);
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if (name.size() > prefix.size() + suffix.size() && name.starts_with(prefix) && name.ends_with(suffix) &&
        name.find_first_not_of("0123456789", prefix.size()) >= name.size() - suffix.size())
      found.push_back(entry.path());
  }
  return found;
}

std::unique_ptr<FrameSink> openNumberedSink(NumberedName name, const SinkSpec& spec, bool overwrite,
                                            Companion companion) {
  return std::make_unique<NumberedSink>(std::move(name), spec, overwrite, std::move(companion));
}

}  // namespace cellreel
