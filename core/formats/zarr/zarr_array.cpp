#include "core/formats/zarr/zarr_array.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <numeric>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {

constexpr u64 checksumBytes = 4;

/// From NumPy's "<u2" and the like.
std::optional<SampleType> sampleTypeCoded(const std::string& code) {
  if (code == "|b1") return SampleType::UInt8;
  if (code.size() != 3) return {};
  const std::map<char, std::string> kinds{{'u', "uint"}, {'i', "int"}, {'f', "float"}};
  return kinds.contains(code[1]) ? sampleTypeNamed(kinds.at(code[1]) + std::to_string(8 * (code[2] - '0')))
                                 : std::nullopt;
}

}  // namespace

ZarrArray::ZarrArray(const Path& folder, std::size_t fewestAxes)
    : folder_(folder),
      description_(folder / (std::filesystem::exists(folder / "zarr.json") ? "zarr.json" : ".zarray")) {
  const LooseJson json = LooseJson::inFile(description_.path());
  for (const LooseJson& length : json["shape"].items()) shape_.push_back(length.count());
  if (shape_.size() < fewestAxes || shape_.size() > 5) refuse(fmt::format("{} axes", shape_.size()));
  order_.resize(shape_.size());
  std::iota(order_.begin(), order_.end(), 0);
  if (json["zarr_format"].count() == 3)
    describeVersion3(json);
  else
    describeVersion2(json);
  const std::map<std::string, double> spelt{{"NaN", NAN}, {"Infinity", HUGE_VAL}, {"-Infinity", -HUGE_VAL}};
  const LooseJson fill = json["fill_value"];
  fill_ = spelt.contains(fill.text()) ? spelt.at(fill.text()) : fill.number().value_or(0);

  auto bytes = static_cast<double>(bytesPerSample(type_));
  for (const i64 length : chunkShape_) bytes *= static_cast<double>(length);
  if (bytes > maxUnpackedBytes) refuse("chunks over " + formatBytes(maxUnpackedBytes));
  chunkBytes_ = static_cast<u64>(bytes);
  const auto chunksAlong = [&](std::size_t fromEnd) {
    if (fromEnd > shape_.size()) return 1.0;
    return static_cast<double>(shape_[shape_.size() - fromEnd]) /
           static_cast<double>(chunkShape_[shape_.size() - fromEnd]);
  };
  if (chunksAlong(1) * chunksAlong(2) > maxPlanes) refuse(fmt::format("over {} chunks in a plane", maxPlanes));
}

void ZarrArray::refuse(std::string_view feature) const {
  failToRead(folder_, fmt::format("Zarr arrays with {} are not supported. Write it again with zstd or Blosc and the "
                                  "usual settings, or as OME-TIFF",
                                  feature));
}

ZarrArray::Index ZarrArray::indexIn(const LooseJson& list) const {
  Index index;
  for (const LooseJson& item : list.items()) index.push_back(item.count());
  if (index.size() != shape_.size() || std::ranges::min(index) < 1)
    description_.fail("its chunks do not suit its shape");
  return index;
}

void ZarrArray::describeVersion2(const LooseJson& json) {
  chunkShape_ = indexIn(json["chunks"]);
  const std::string code = json["dtype"].text();
  const auto type = sampleTypeCoded(code);
  if (!type) refuse("the type " + json["dtype"].dump());
  type_ = *type;
  bigEndian_ = code.starts_with('>');
  if (json["order"].text() == "F") std::ranges::reverse(order_);
  separator_ = json["dimension_separator"].text() == "/" ? "/" : ".";
  if (json["filters"][0]) refuse(fmt::format("the filter '{}'", json["filters"][0]["id"].text()));
  if (json["compressor"]) addCodec(json["compressor"]["id"].text(), {});
}

void ZarrArray::describeVersion3(const LooseJson& json) {
  if (json["chunk_grid"]["name"].text() != "regular" || json["storage_transformers"][0]) refuse("an irregular grid");
  chunkShape_ = indexIn(json["chunk_grid"]["configuration"]["chunk_shape"]);
  const auto type = json["data_type"].text() == "bool" ? SampleType::UInt8 : sampleTypeNamed(json["data_type"].text());
  if (!type) refuse("the type " + json["data_type"].dump());
  type_ = *type;

  const LooseJson keys = json["chunk_key_encoding"];
  const bool likeVersion2 = keys["name"].text() == "v2";
  separator_ = keys["configuration"]["separator"].text();
  if (separator_ != "." && separator_ != "/") separator_ = likeVersion2 ? "." : "/";
  keyPrefix_ = likeVersion2 ? "" : "c" + separator_;

  LooseJson codecs = json["codecs"];
  if (codecs[0]["name"].text() == "sharding_indexed" && !codecs[1]) {
    const LooseJson sharding = codecs[0]["configuration"];
    chunksInAShard_ = std::exchange(chunkShape_, indexIn(sharding["chunk_shape"]));
    double chunks = 1;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (chunksInAShard_[axis] % chunkShape_[axis] != 0) description_.fail("its chunks do not suit its shards");
      chunks *= static_cast<double>(chunksInAShard_[axis] /= chunkShape_[axis]);
    }
    if (chunks > maxPlanes) refuse(fmt::format("over {} chunks in a shard", maxPlanes));
    shardIndexFirst_ = sharding["index_location"].text() == "start";
    for (const LooseJson& codec : sharding["index_codecs"].items())
      if (codec["name"].text() == "crc32c")
        shardIndexChecksumBytes_ += checksumBytes;
      else if (codec["name"].text() != "bytes" || codec["configuration"]["endian"].text() == "big")
        refuse("an unusual shard index");
    codecs = sharding["codecs"];
  }
  for (const LooseJson& codec : codecs.items()) addCodec(codec["name"].text(), codec["configuration"]);
}

void ZarrArray::addCodec(const std::string& name, const LooseJson& settings) {
  const std::map<std::string, std::optional<Packing>> packings{{"blosc", Packing::Blosc},
                                                               {"zstd", Packing::Zstd},
                                                               {"gzip", Packing::Deflate},
                                                               {"zlib", Packing::Deflate},
                                                               {"crc32c", {}}};
  if (packings.contains(name) && packings_.size() < 4) {
    packings_.push_back(packings.at(name));
  } else if (name == "bytes") {
    bigEndian_ = settings["endian"].text() == "big";
  } else if (name == "transpose") {
    Index order;
    for (const LooseJson& axis : settings["order"].items())
      order.push_back(axis.count() < std::ssize(order_) ? order_[axis.count()] : -1);
    if (!std::ranges::is_permutation(order, order_)) description_.fail("its order of axes is damaged");
    order_ = order;
  } else {
    refuse(fmt::format("the codec '{}'", name));
  }
}

std::vector<ZarrArray::Index> ZarrArray::chunksOf(const Index& index) const {
  const std::size_t y = shape_.size() - 2;
  const std::size_t x = y + 1;
  Index chunk(shape_.size());
  for (std::size_t axis = 0; axis < y; ++axis) chunk[axis] = index[axis] / chunkShape_[axis];
  std::vector<Index> chunks;
  for (chunk[y] = 0; chunk[y] * chunkShape_[y] < shape_[y]; ++chunk[y])
    for (chunk[x] = 0; chunk[x] * chunkShape_[x] < shape_[x]; ++chunk[x]) chunks.push_back(chunk);
  return chunks;
}

Path ZarrArray::fileOf(Index chunk) const {
  for (std::size_t axis = 0; axis < chunksInAShard_.size(); ++axis) chunk[axis] /= chunksInAShard_[axis];
  return folder_ / fmt::format("{}{}", keyPrefix_, fmt::join(chunk, separator_));
}

bool ZarrArray::lacksChunksOf(const Index& index) const {
  return std::ranges::any_of(chunksOf(index), [&](const Index& chunk) {
    return !std::filesystem::exists(fileOf(chunk)) || !placeOf(chunk, BinaryFile(fileOf(chunk)));
  });
}

std::optional<std::pair<u64, u64>> ZarrArray::placeOf(const Index& chunk, const BinaryFile& file) const {
  if (chunksInAShard_.empty()) return std::pair(u64{0}, file.size());
  u64 inShard = 0;
  u64 shardChunks = 1;
  for (std::size_t axis = 0; axis < chunksInAShard_.size(); ++axis) {
    inShard = inShard * chunksInAShard_[axis] + chunk[axis] % chunksInAShard_[axis];
    shardChunks *= chunksInAShard_[axis];
  }
  const u64 indexBytes = 16 * shardChunks + shardIndexChecksumBytes_;
  if (file.size() < indexBytes) file.fail("it is cut short or damaged");
  std::array<u64, 2> entry{};
  file.read((shardIndexFirst_ ? 0 : file.size() - indexBytes) + sizeof entry * inShard, entry.data(), sizeof entry);
  if (entry[0] == UINT64_MAX && entry[1] == UINT64_MAX) return {};
  return std::pair(entry[0], entry[1]);
}

UnpackedChunks::Bytes ZarrArray::chunkAt(const Index& chunk, bool keeping) const {
  const Path path = fileOf(chunk);
  if (!std::filesystem::exists(path)) return {};
  // A recording adds planes to its last chunk.
  const std::string stamp = keeping ? stampOf(path) : "";
  const BinaryFile file(path);
  const auto place = placeOf(chunk, file);
  if (!place) return {};
  if (!keeping) return std::make_shared<const std::string>(unpacked(file, *place));
  return unpacked_->of(keyOf(path.string(), stamp, place->first), chunkBytes_, [&] { return unpacked(file, *place); });
}

std::string ZarrArray::unpacked(const BinaryFile& file, std::pair<u64, u64> place) const {
  std::string bytes = file.bytes(place.first, place.second, maxUnpackedBytes);
  for (std::size_t step = packings_.size(); step-- > 0;)
    if (const auto packing = packings_[step])
      bytes = unpack(file.path(), *packing, bytes, step == 0 ? chunkBytes_ : 2 * chunkBytes_ + 1024);
    else
      bytes.resize(bytes.size() - lesser<u64>(bytes.size(), checksumBytes));
  if (bytes.size() != chunkBytes_) file.fail("it is cut short or damaged");
  return bytes;
}

std::vector<double> ZarrArray::allValues(std::size_t most) const {
  if (shape_.size() > 2) refuse(fmt::format("{} axes", shape_.size()));
  const bool isList = shape_.size() == 1;
  const auto [rows, width] = std::pair(shape_[0], isList ? 1 : shape_[1]);
  const auto [chunkRows, chunkWidth] = std::pair(chunkShape_[0], isList ? 1 : chunkShape_[1]);
  if (static_cast<double>(rows) * static_cast<double>(greater<i64>(width, 1)) > static_cast<double>(most))
    refuse(fmt::format("over {} values", most));
  std::vector<double> values;
  for (i64 top = 0; top < rows; top += chunkRows) {
    for (i64 left = 0; left < width; left += chunkWidth) {
      const auto bytes = chunkAt(isList ? Index{top / chunkRows} : Index{top / chunkRows, left / chunkWidth});
      values.resize(lesser(rows, top + chunkRows) * width, fill_);
      for (i64 row = 0; bytes && row < lesser(chunkRows, rows - top); ++row)
        for (i64 column = 0; column < lesser(chunkWidth, width - left); ++column) {
          const i64 place = order_[0] == 0 ? row * chunkWidth + column : column * chunkRows + row;
          values[(top + row) * width + left + column] =
              sampleAt(&bytes->at(place * bytesPerSample(type_)), type_, bigEndian_);
        }
    }
  }
  return values;
}

void ZarrArray::readPlane(const Index& index, const Frame& frame) const {
  const std::size_t y = shape_.size() - 2;
  const std::size_t x = y + 1;
  std::vector<u64> strides(shape_.size());
  u64 stride = bytesPerSample(type_);
  for (std::size_t place = order_.size(); place-- > 0;)
    strides[order_[place]] = std::exchange(stride, stride * chunkShape_[order_[place]]);
  // The part of a plane that one chunk holds.
  const Size part{static_cast<int>(lesser(chunkShape_[x], shape_[x])),
                  static_cast<int>(lesser(chunkShape_[y], shape_[y]))};
  u64 offset = 0;
  for (std::size_t axis = 0; axis < y; ++axis) offset += index[axis] % chunkShape_[axis] * strides[axis];
  const auto floatFill = static_cast<float>(!std::isfinite(fill_) ? fill_ : clamped<double>(fill_, -FLT_MAX, FLT_MAX));
  const auto wholeFill = static_cast<u16>(fill_ >= 0 ? lesser(fill_, 65535.0) : 0);
  const bool spansPlanes =
      std::any_of(chunkShape_.begin(), chunkShape_.end() - 2, [](i64 length) { return length > 1; });
  const u64 kept = spansPlanes ? unpacked_->mostBytesOfAPlane() / chunkBytes_ : 0;
  const std::vector<Index> chunks = chunksOf(index);
  parallelFor(static_cast<int>(chunks.size()), [&](int number) {
    const Index& chunk = chunks[number];
    const int left = static_cast<int>(chunk[x]) * part.width;
    const int top = static_cast<int>(chunk[y]) * part.height;
    if (const auto bytes = chunkAt(chunk, std::cmp_less(number, kept)))
      loadGrid(&bytes->at(offset), {type_, part, strides[x], strides[y], bigEndian_}, frame, left, top);
    else if (frame.type() == PixelType::F32)
      loadGrid(&floatFill, {SampleType::Float32, part, 0, 0}, frame, left, top);
    else
      loadGrid(&wholeFill, {SampleType::UInt16, part, 0, 0}, frame, left, top);
  });
  // Otherwise a store that has vanished would read as empty.
  description_.requireUnchanged();
}

}  // namespace cellreel
