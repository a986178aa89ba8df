#include "core/formats/live/growing_movie.hpp"

#include <condition_variable>
#include <numeric>
#include <set>

#include "core/formats/corrected_movie.hpp"

namespace cellreel {
namespace {

using FileClock = std::filesystem::file_time_type::clock;

constexpr std::chrono::milliseconds betweenLooks{200};
/// By then a recording has shown all its channels and slices, and how its frames follow each other.
constexpr int framesBeforeASequel = 8;

void rest(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, betweenLooks, [] { return false; });
  throwIfStopped(stop);
}

/// An incubator may go on writing one long after the last frame.
bool isLog(const Path& file) {
  return std::set<std::string>{".log", ".txt", ".csv"}.contains(extensionOf(file));
}

}  // namespace

GrowingMovie::GrowingMovie(std::string location, MovieOptions options, Notify onProblem)
    : location_(std::move(location)), options_(std::move(options)), onProblem_(std::move(onProblem)) {}

std::shared_ptr<const Movie> GrowingMovie::waitForMore(double patienceS, const std::stop_token& stop) {
  const auto isQuiet = [&] {
    return std::chrono::duration<double>(FileClock::now() - quietSince_).count() >= patienceS;
  };
  // The last looks open the movie again, in case it went on in a way that the sequel does not see. A latest frame
  // takes two looks to settle.
  constexpr int lastLooks = 2;
  for (int quietLooks = 0; quietLooks <= lastLooks;) {
    rest(stop);
    const bool isFirst = given_ == 0;
    if (auto movie = look(quietLooks == 1)) {
      const double waitMs = std::exchange(sinceFrame_, {}).elapsedMs();
      if (!isFirst) longestWaitMs_ = greater(longestWaitMs_, waitMs);
      quietSince_ = FileClock::now();
      return movie;
    }
    if (isQuiet()) noteLatestWriting();
    quietLooks = isQuiet() ? quietLooks + 1 : 0;
  }
  return nullptr;
}

std::shared_ptr<const Movie> GrowingMovie::look(bool opensAgain) {
  constexpr double longestWritingMs = 5000;
  try {
    const StillRecording recording;
    if (opensAgain || needsOpening()) open();
    if (sequel_) readSequel();
  } catch (const std::runtime_error& error) {
    if (!sinceProblem_) sinceProblem_.emplace();
    if (onProblem_ && sinceProblem_->elapsedMs() > longestWritingMs) onProblem_(error.what());
  }
  return newFrames();
}

std::shared_ptr<const Movie> GrowingMovie::newFrames() {
  if (!stored_) return nullptr;
  const int count = whole_.countIn(*stored_);
  if (count <= given_ || count > stored_->info().frames) return nullptr;
  auto movie = firstFrames(count);
  if (!movie) return nullptr;
  given_ = count;
  sinceProblem_.reset();
  return movie;
}

bool GrowingMovie::needsOpening() const {
  // So that opening a long movie again takes a small share of the time.
  constexpr double restsForAnOpening = 10;
  if (sinceOpening_.elapsedMs() < restsForAnOpening * openingMs_) return false;
  // When a frame is overdue, the recording may have gone on in a way that the sequel does not see.
  const double overdueMs = 2 * longestWaitMs_ + 1000;
  return !sequel_ || lesser(sinceFrame_.elapsedMs(), sinceOpening_.elapsedMs()) > overdueMs;
}

void GrowingMovie::open() {
  sinceOpening_ = {};
  const auto opened = openStored(location_, options_);
  openingMs_ = sinceOpening_.elapsedMs();
  sinceProblem_.reset();
  if (stored_ && !(opened->info().hasPlanesLike(stored_->info()) && whole_.areStillIn(*opened))) {
    beginnings_ += given_ > 0 ? 1 : 0;
    whole_ = {};
    given_ = 0;
  }
  stored_.emplace(opened);
  sequel_ = opened->info().frames >= framesBeforeASequel ? opened->sequel() : Sequel();
}

void GrowingMovie::readSequel() {
  while (stored_->info().planeCount() < maxPlanes) {
    auto frame = sequel_();
    if (!frame) return;
    stored_->append(std::move(*frame));
  }
}

std::shared_ptr<const Movie> GrowingMovie::firstFrames(int count) const {
  const MovieInfo& info = stored_->info();
  // Planes that the user deals into channels or slices must come out even.
  if (options_.stackChannels || options_.stackSlices) {
    const i64 dealt =
        static_cast<i64>(options_.stackChannels.value_or(info.channels)) * options_.stackSlices.value_or(1);
    if (dealt > maxPlanes) return nullptr;
    count -= count % static_cast<int>(dealt / std::gcd(dealt, info.planeCount() / info.frames));
    if (count <= given_) return nullptr;
  }
  const auto whole = std::make_shared<ExtendedMovie>(*stored_);
  whole->shorten(count);
  MovieOptions options = options_;
  // Slices of a first time point are no frames here, since more time points will come.
  if (options.slicesAs == SlicesAs::Unstated && info.slices > 1) options.slicesAs = SlicesAs::Depth;
  return std::make_shared<CorrectedMovie>(whole, location_, options, 0);
}

void GrowingMovie::noteLatestWriting() {
  std::vector<Path> places{location_};
  if (stored_ && !std::filesystem::is_directory(location_))
    std::ranges::copy(stored_->info().allFiles(), std::back_inserter(places));
  auto latest = latestStamp_;
  try {
    for (const Path& place : places)
      for (const Path& file : filesUnder(place))
        if (!isLog(file)) latest = std::max(latest, stateOf(file).written);
  } catch (const std::filesystem::filesystem_error&) {
    return;  // the run on the finished movie will say why
  }
  // A file server's clock may differ from this one.
  if (std::exchange(latestStamp_, latest) != latest)
    quietSince_ = std::clamp(latest, quietSince_, std::max(quietSince_, FileClock::now()));
}

}  // namespace cellreel
