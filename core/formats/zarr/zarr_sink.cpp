#include <blosc.h>
#include <fmt/format.h>

#include "core/base/parallel.hpp"
#include "core/formats/readers.hpp"
#include "core/formats/sinks.hpp"
#include "core/formats/unpack.hpp"

namespace cellreel {
namespace {

/// OME-Zarr 0.4, which the most programs read: five axes, one level, Blosc.
class ZarrSink final : public FrameSink {
 public:
  ZarrSink(const Path& path, const SinkSpec& spec, bool overwrite)
      : folder_(path, overwrite, PendingFile::Shape::Folder),
        spec_(spec),
        chunk_{lesser(spec.size.width, chunkSide), lesser(spec.size.height, chunkSide)} {
    if (std::filesystem::exists(path) && !isZarr(path) && !std::filesystem::is_empty(path))
      failToWrite(path, "it is a folder, but no Zarr store, and is not replaced");
  }

  void write(const void* samples) override {
    for (int first = 0; first < chunksOfAPlane();) {
      const int count = lesser(chunksOfAPlane() - first, together_ - waiting_);
      parallelFor(count, [&](int index) {
        auto [name, rows] = placeOf(written_, first + index);
        Chunk& chunk = chunks_[waiting_ + index];
        chunk.name = std::move(name);
        if (rows.size() * rows.front().bytes < chunkBytes()) chunk.plain.clear();
        chunk.plain.resize(chunkBytes());
        for (const Row& row : rows)
          std::memcpy(&chunk.plain[row.inChunk], static_cast<const char*>(samples) + row.inPlane, row.bytes);
      });
      first += count;
      waiting_ += count;
      if (waiting_ == together_) storeWaiting();
    }
    ++written_;
  }

  void readBack(int plane, void* samples) override {
    storeWaiting();
    parallelFor(chunksOfAPlane(), [&](int number) {
      const auto [name, rows] = placeOf(plane, number);
      const Path path = folder_.temporary() / name;
      const std::string plain = unpack(
          path, Packing::Blosc, readTextFile(path, "chunk", 2 * chunkBytes() + BLOSC_MAX_OVERHEAD), chunkBytes());
      for (const Row& row : rows)
        std::memcpy(static_cast<char*>(samples) + row.inPlane, &plain[row.inChunk], row.bytes);
    });
  }

  void commit() override {
    storeWaiting();
    const std::string code = fmt::format("{}{}{}", spec_.type == SampleType::UInt8 ? '|' : '<',
                                         nameOf(spec_.type).front(), bytesPerSample(spec_.type));
    folder_.writeMember(".zgroup", jsonText({{"zarr_format", 2}}));
    folder_.writeMember(".zattrs", jsonText(attributes()));
    folder_.writeMember(
        "0/.zarray",
        jsonText(
            {{"zarr_format", 2},
             {"shape", {spec_.facts.frames, spec_.channels(), spec_.slices, spec_.size.height, spec_.size.width}},
             {"chunks", {1, 1, 1, chunk_.height, chunk_.width}},
             {"dtype", code},
             {"compressor", {{"id", "blosc"}, {"cname", "lz4"}, {"clevel", level}, {"shuffle", 1}, {"blocksize", 0}}},
             {"fill_value", 0},
             {"order", "C"},
             {"filters", nullptr},
             {"dimension_separator", "/"}}));
    folder_.commit();
  }

 private:
  /// Several to a large frame, so that they are packed side by side.
  static constexpr int chunkSide = 1024;
  static constexpr int level = 5;

  /// In bytes.
  struct Row {
    std::size_t inPlane;
    std::size_t inChunk;
    std::size_t bytes;
  };

  struct Chunk {
    std::string name;
    std::string plain;
    std::string packed;
  };

  int chunksOfAPlane() const {
    return divideUp(spec_.size.width, chunk_.width) * divideUp(spec_.size.height, chunk_.height);
  }
  std::size_t chunkBytes() const { return chunk_.pixels() * bytesPerSample(spec_.type); }

  void storeWaiting() {
    parallelFor(std::exchange(waiting_, 0), [&](int index) {
      auto& [name, plain, packed] = chunks_[index];
      packed.resize(plain.size() + BLOSC_MAX_OVERHEAD);
      const int bytes = blosc_compress_ctx(level, BLOSC_SHUFFLE, bytesPerSample(spec_.type), plain.size(), plain.data(),
                                           packed.data(), packed.size(), "lz4", 0, 1);
      if (bytes <= 0) failToWrite(folder_.temporary() / name, "it could not be packed");
      folder_.writeMember(name, std::string_view(packed).substr(0, bytes));
    });
  }

  /// A chunk's name, and where its rows lie.
  std::pair<std::string, std::vector<Row>> placeOf(int plane, int number) const {
    const std::size_t sampleBytes = bytesPerSample(spec_.type);
    const int across = divideUp(spec_.size.width, chunk_.width);
    const int channels = spec_.channels();
    const int left = number % across * chunk_.width;
    const int top = number / across * chunk_.height;
    std::vector<Row> rows(lesser(chunk_.height, spec_.size.height - top));
    for (std::size_t y = 0; y < rows.size(); ++y)
      rows[y] = {((top + y) * spec_.size.width + left) * sampleBytes, y * chunk_.width * sampleBytes,
                 lesser(chunk_.width, spec_.size.width - left) * sampleBytes};
    return {fmt::format("0/{}/{}/{}/{}/{}", plane / channels / spec_.slices, plane % channels,
                        plane / channels % spec_.slices, number / across, number % across),
            rows};
  }

  Json attributes() const {
    const auto [pixelSize, interval, aspect, zStep, zStepPx] = spec_.facts.calibration;
    const auto axis = [](const char* name, const char* type, const char* unit) {
      Json json{{"name", name}, {"type", type}};
      if (unit != nullptr) json["unit"] = unit;
      return json;
    };
    const char* length = pixelSize ? "micrometer" : nullptr;
    const Json scale{{"type", "scale"},
                     {"scale",
                      {interval.value_or(1), 1.0, zStep.value_or(zStepPx.value_or(1)), pixelSize.value_or(1) * aspect,
                       pixelSize.value_or(1)}}};
    const Json scales{
        {"version", "0.4"},
        {"name", spec_.channelName},
        {"axes",
         {axis("t", "time", interval ? "second" : nullptr), axis("c", "channel", nullptr),
          axis("z", "space", zStep ? "micrometer" : nullptr), axis("y", "space", length), axis("x", "space", length)}},
        {"datasets", Json::array({{{"path", "0"}, {"coordinateTransformations", Json::array({scale})}}})}};
    Json all{{"multiscales", Json::array({scales})}, {"cellreel", Json::parse(spec_.provenance)}};
    if (spec_.kind == Kind::Labels) all["image-label"] = {{"version", "0.4"}};
    for (int channel = 0; spec_.channels() > 1 && channel < spec_.channels(); ++channel) {
      const double most = spec_.type == SampleType::UInt8 ? 255 : 65535;
      all["omero"]["channels"].push_back({{"label", spec_.nameOfChannel(channel)},
                                          {"color", "FFFFFF"},
                                          {"window", {{"min", 0}, {"max", most}, {"start", 0}, {"end", most}}}});
    }
    return all;
  }

  PendingFile folder_;
  SinkSpec spec_;
  Size chunk_;
  int written_ = 0;
  int together_ = hardwareThreads();
  /// The first `waiting_` are packed together once there are enough.
  std::vector<Chunk> chunks_ = std::vector<Chunk>(together_);
  int waiting_ = 0;
};

}  // namespace

std::unique_ptr<FrameSink> openZarrSink(const Path& path, const SinkSpec& spec, bool overwrite) {
  return std::make_unique<ZarrSink>(path, spec, overwrite);
}

}  // namespace cellreel
