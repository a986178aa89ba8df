#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <set>

#include "core/base/key.hpp"
#include "core/formats/movie.hpp"
#include "core/formats/selection.hpp"

namespace cellreel {

/// What a recipe reads: one channel of a movie, as one slice, a projection or a volume. Copies share their identity.
class Source {
 public:
  /// `opening` stands for how the movie was opened. With it, the identity lasts as long as the movie's files stay as
  /// they are, also from one run of the program to the next.
  explicit Source(std::shared_ptr<const Movie> movie, Selection selection = {}, Key opening = {});

  const MovieInfo& info() const { return isVolume() ? *asVolumes_ : movie_->info(); }
  bool isVolume() const { return z_ == Selection::volume; }
  /// Without a z step, a volume's slices lie one pixel apart.
  Size size() const;
  /// Throws unless a volume has a z step that can be worked with.
  void requireZStep() const;
  int frameCount() const { return info().frames; }
  int channel() const { return channel_; }
  int z() const { return z_; }
  PixelType type() const;
  /// Equal for sources that give the same pixels.
  std::string identity() const;
  bool hasPersistentIdentity() const { return shared_->lasts; }
  std::vector<std::string> notices() const;

  Source with(Selection selection) const;
  /// The same channel and slice of another position; nothing if the movie cannot be opened again.
  std::optional<Source> atPosition(int position) const;
  /// With the same identity, for the same recording once it has more frames.
  Source continuedBy(std::shared_ptr<const Movie> longer) const;
  /// With these frames treated as missing, and no others but those that are.
  Source skipping(std::set<int> frames) const;
  const std::set<int>& skipped() const { return skipped_; }
  /// For plain conversion, which must not touch NaN or infinity.
  Source keepingNonFinite() const;

  /// It is shown each frame that this source or a copy of it reads, on the thread that reads it.
  using Watcher = std::function<void(const Source& reader, int time, const Frame& frame)>;
  Source watchedBy(Watcher watcher) const;
  /// It is asked first for each frame that this source or a copy of it reads, and says whether it has filled it.
  using Supplier = std::function<bool(const Source& reader, int time, const Frame& frame)>;
  Source suppliedBy(Supplier supplier) const;

  /// False where a plane that the frame needs was never acquired.
  bool has(int time) const;
  /// `frame` is host memory of this source's size and type. The nearest frame that there is stands in for a missing
  /// one, as at the movie's ends, so that filters over time see no darkness.
  void read(int time, const Frame& frame) const;
  Frame read(int time) const;
  /// Some slices of a volume, from `first` on. No watcher sees them.
  void readSlices(int time, int first, const Frame& frame) const;
  /// See `Movie::readOnDevice`. Mixtures of planes, and frames that are skipped, give nothing.
  Frame readOnDevice(Worker& worker, int time) const;
  /// Throws if the files behind a frame have changed or vanished since they were opened.
  void requireUnchanged(int time) const;

 private:
  struct Shared {
    Key origin;
    bool lasts = false;
    int usualSlice = 0;
    std::atomic<bool> sawNonFinite = false;
  };

  void takeMovie(std::shared_ptr<const Movie> movie);
  void select(Selection selection);
  bool hasSlice(int time, int slice) const;
  int nearestSlice(int time, int slice) const;
  int nearestTo(int time) const;
  void readFromMovie(int time, const Frame& frame) const;
  void readSlice(int time, int slice, const Frame& frame) const;
  void project(int time, const Frame& frame) const;
  void replaceNonFinite(const Frame& frame) const;

  std::shared_ptr<const Movie> movie_;
  std::shared_ptr<const MovieInfo> asVolumes_;
  std::shared_ptr<Shared> shared_;
  Selection chosen_;
  int channel_ = 0;
  int z_ = 0;
  bool keepNonFinite_ = false;
  std::set<int> skipped_;
  Watcher watcher_;
  Supplier supplier_;
};

}  // namespace cellreel
