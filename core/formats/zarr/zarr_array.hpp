#pragma once

#include "core/formats/loose_json.hpp"
#include "core/formats/movie.hpp"
#include "core/formats/unpack.hpp"
#include "core/formats/unpacked_chunks.hpp"

namespace cellreel {

/// An array of Zarr version 2 or 3, whose last two axes are y and x. Reading is safe from any thread.
class ZarrArray {
 public:
  using Index = std::vector<i64>;

  explicit ZarrArray(const Path& folder, std::size_t fewestAxes = 2);

  const Index& shape() const { return shape_; }
  SampleType type() const { return type_; }
  u64 chunkBytes() const { return chunkBytes_; }
  /// `index` has an entry for each axis; those for y and x are ignored.
  void readPlane(const Index& index, const Frame& frame) const;

  /// Row by row, for an array of one or two axes. Throws if they are more than `most`.
  std::vector<double> allValues(std::size_t most) const;
  /// Whether any of the plane's chunks is not stored.
  bool lacksChunksOf(const Index& index) const;

  void requireUnchanged() const { description_.requireUnchanged(); }

 private:
  void describeVersion2(const LooseJson& json);
  void describeVersion3(const LooseJson& json);
  void addCodec(const std::string& name, const LooseJson& settings);
  Index indexIn(const LooseJson& list) const;
  [[noreturn]] void refuse(std::string_view feature) const;
  /// The chunks of a plane, row by row.
  std::vector<Index> chunksOf(const Index& index) const;
  Path fileOf(Index chunk) const;
  /// The offset and length of a chunk in its file; nothing if its shard lacks it.
  std::optional<std::pair<u64, u64>> placeOf(const Index& chunk, const BinaryFile& file) const;
  /// Null for a chunk that holds only the fill value.
  UnpackedChunks::Bytes chunkAt(const Index& chunk, bool keeping = false) const;
  std::string unpacked(const BinaryFile& file, std::pair<u64, u64> place) const;

  Path folder_;
  BinaryFile description_;
  Index shape_;
  Index chunkShape_;
  /// How many chunks one file holds along each axis; empty without sharding.
  Index chunksInAShard_;
  bool shardIndexFirst_ = false;
  u64 shardIndexChecksumBytes_ = 0;
  /// The axes as a chunk stores them, slowest first.
  Index order_;
  SampleType type_ = SampleType::UInt16;
  bool bigEndian_ = false;
  double fill_ = 0;
  /// In the order applied. Nothing stands for a checksum.
  std::vector<std::optional<Packing>> packings_;
  std::string keyPrefix_;
  std::string separator_;
  u64 chunkBytes_ = 0;
  std::shared_ptr<UnpackedChunks> unpacked_ = std::make_shared<UnpackedChunks>();
};

}  // namespace cellreel
