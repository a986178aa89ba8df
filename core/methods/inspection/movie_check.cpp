#include "core/methods/inspection/movie_check.hpp"

#include <fmt/format.h>

#include <deque>
#include <ranges>

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/methods/mat.hpp"

namespace cellreel {
namespace {

using Record = MovieChecker::Record;
using Records = std::vector<Record>;
using Faults = std::map<int, u32>;

constexpr int framesCompared = 5;
constexpr double leastShareOfContrast = 0.15;
constexpr double leastShareOfSharpness = 0.7;

struct FaultText {
  Fault fault;
  const char* word;
  const char* notice;
};
constexpr std::array faultTexts{
    FaultText{Fault::Blank, "blank", "Blank, or nearly so"},
    FaultText{Fault::Blurred, "blurred", "Blurred, or out of focus"},
    FaultText{Fault::Repeated, "repeated", "Repeated from the frame before"},
    FaultText{Fault::Flash, "flash", "A flash or a dip in brightness"},
    FaultText{Fault::Jump, "jump", "A jump of the field, which the stage register corrects"},
    FaultText{Fault::Saturated, "saturated", "Saturated in over 2% of the pixels, so intensities are too low"},
    FaultText{Fault::ChangedForGood, "changed for good",
              "Suddenly empty or blurred to the end, which counts as biology unless you mark the frames as bad"}};

bool holds(u32 faults, Fault fault) {
  return (faults & static_cast<u32>(fault)) != 0;
}

void mark(Faults& faults, const Record& record, Fault fault) {
  faults[record.frame] |= static_cast<u32>(fault);
}

std::vector<double> valuesOf(const Records& records, const auto& valueOf) {
  std::vector<double> values(records.size());
  std::ranges::transform(records, values.begin(), valueOf);
  return values;
}

/// The median change from one frame to the next.
double usualStepOf(const std::vector<double>& values) {
  std::vector<double> steps;
  for (std::size_t index = 1; index < values.size(); ++index)
    steps.push_back(std::abs(values[index] - values[index - 1]));
  // One odd frame makes two steps, so in a short movie only the least is sure to be usual.
  return quantile(steps, steps.size() > 4 ? 0.5 : 0);
}

/// The light itself has changed, since the background follows the cells at least in proportion. A camera's offset hides
/// that in the level, but not in the noise.
bool backgroundFollows(const Record& dimmer, const Record& brighter) {
  const auto riseOf = [&](double Record::* measure) {
    return brighter.*measure / std::abs(dimmer.*measure + 1e-30) - 1;
  };
  constexpr double leastShare = 0.75;
  return greater(riseOf(&Record::background), riseOf(&Record::backgroundVariance)) >=
         leastShare * lesser(riseOf(&Record::contrast), 1e6);
}

/// Far more light is gone than the cells could have given.
bool lampFailed(const Record& before, const Record& after) {
  return before.background - after.background > 6 * before.contrast;
}

/// Frames in which a measure has fallen below a share of the last sound frames'.
struct Drop {
  std::size_t first = 0;
  std::size_t end = 0;
  /// The frame before it had not begun to fall.
  bool sudden = false;
  /// The frame after it is clearly above it, and does not merely hover about the limit.
  bool recovers = false;
};

std::vector<Drop> dropsIn(const Records& records, double Record::* measure, double share) {
  if (records.size() < 3) return {};
  const std::vector<double> values = valuesOf(records, measure);
  const double scatter =
      usualStepOf(valuesOf(records, [&](const Record& of) { return std::log(of.*measure + 1e-30); }));
  const double least = lesser(share, greater(share / 2, std::exp(-4 * scatter)));
  const auto opening = values.begin() + lesser<std::ptrdiff_t>(framesCompared, std::ssize(values));
  // Cells may be gone after the first frame, so its own level counts if the next are lower.
  std::deque<double> sound(values.begin(), opening);
  if (least * values.front() > median({values.begin(), opening})) sound.assign(sound.size(), values.front());
  std::vector<Drop> drops;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (values[index] >= least * median({sound.begin(), sound.end()})) {
      sound.push_back(values[index]);
      sound.pop_front();
    } else if (!drops.empty() && drops.back().end == index) {
      ++drops.back().end;
    } else {
      constexpr double steady = 0.85;
      const auto earlier = values.begin() + static_cast<std::ptrdiff_t>(index);
      drops.push_back(
          {index, index + 1,
           index < 2 || earlier[-1] >= steady * median({earlier - lesser<std::ptrdiff_t>(4, earlier - values.begin()),
                                                        earlier - 1})});
    }
  }
  for (Drop& drop : drops)
    drop.recovers =
        drop.end < values.size() && std::sqrt(least) * values[drop.end] >
                                        std::ranges::min(std::span(values).subspan(drop.first, drop.end - drop.first));
  return drops;
}

/// Marks a drop after which the picture is back, or that takes only the last frame and comes at once. One that lasts
/// may be biology, and a gradual one is.
void markDrop(const Records& records, Drop drop, Fault fault, Faults& faults) {
  const bool lasts = !drop.recovers;
  const bool dark = drop.first > 0 && lampFailed(records[drop.first - 1], records[drop.first]);
  if (lasts && !drop.sudden && !dark) return;
  const bool certain = !lasts || dark || (drop.first + 1 == records.size() && drop.first > 1);
  for (std::size_t index = drop.first; index < drop.end; ++index)
    mark(faults, records[index], certain ? fault : Fault::ChangedForGood);
}

/// The same cells still show on the same background, as when a reporter falls back to rest.
bool onlyDims(const Records& records, Drop drop) {
  constexpr double alike = 0.5;
  const Record& dim = records[drop.first];
  if (drop.first == 0) return false;
  const Record& before = records[drop.first - 1];
  // Hot pixels and dark corners are alike in a blank frame too, but it has none of the cells' detail.
  const bool sameCells = dim.shift.likeness > alike && dim.sharpness >= leastShareOfSharpness * before.sharpness;
  return sameCells && !lampFailed(before, dim) && dim.background > 0.5 * before.background &&
         !backgroundFollows(dim, before);
}

/// Leaves the frames that are a measure for others.
void takeOutDrops(Records& records, Faults& faults) {
  std::set<int> gone;
  const auto takeOut = [&](Drop drop, Fault fault) {
    markDrop(records, drop, fault, faults);
    for (std::size_t index = drop.first; index < drop.end; ++index) gone.insert(records[index].frame);
  };
  const auto isGone = [&](const Record& record) { return gone.contains(record.frame); };
  for (const Drop drop : dropsIn(records, &Record::contrast, leastShareOfContrast))
    if (!onlyDims(records, drop)) takeOut(drop, Fault::Blank);
  std::erase_if(records, isGone);
  for (const Drop drop : dropsIn(records, &Record::sharpness, leastShareOfSharpness)) {
    // The debris that cells leave is finer than they were, but blur never adds contrast.
    const bool losesCells =
        drop.end < records.size() && records[drop.first].contrast > 1.5 * records[drop.end].contrast;
    if (records[drop.first].showsSomething && !losesCells) takeOut(drop, Fault::Blurred);
  }
  std::erase_if(records, isGone);
}

/// How many frames came before the lamp was switched on: the next few all have far more contrast than any of them.
std::ptrdiff_t dimFramesAtTheStart(const Records& records) {
  double most = 0;
  for (std::ptrdiff_t count = 1; count < std::ssize(records); ++count) {
    most = greater(most, records[count - 1].contrast);
    const auto next = std::span(records).subspan(count, lesser<std::size_t>(3, records.size() - count));
    if (std::ranges::all_of(next, [&](const Record& record) {
          return record.showsSomething && most < leastShareOfContrast * record.contrast;
        }))
      return count;
  }
  return 0;
}

/// Dim frames at the start are no measure for the later ones. They are blank only if they hold mere noise, since a
/// reporter may be dim until it is stimulated.
void takeOutBlankAndBlurred(Records& records, Faults& faults) {
  const auto firstLit = records.begin() + dimFramesAtTheStart(records);
  Records dim(records.begin(), firstLit);
  records.erase(records.begin(), firstLit);
  if (std::ranges::none_of(dim, &Record::showsSomething))
    for (const Record& record : std::exchange(dim, {})) mark(faults, record, Fault::Blank);
  takeOutDrops(dim, faults);
  takeOutDrops(records, faults);
  records.insert(records.begin(), dim.begin(), dim.end());
}

/// How far each value lies from the median of those around it, which follows trends and lasting steps.
std::vector<double> departuresOf(const std::vector<double>& values) {
  std::vector<double> departures;
  departures.reserve(values.size());
  const auto last = std::ssize(values) - 1;
  for (std::ptrdiff_t index = 0; index <= last; ++index) {
    const auto reach = std::min<std::ptrdiff_t>({framesCompared / 2, index, last - index});
    departures.push_back(values[index] - median({values.begin() + index - reach, values.begin() + index + reach + 1}));
  }
  // An end may go on as steeply as the frames next to it do, or twice that.
  const auto atEnd = [&](std::ptrdiff_t end, std::ptrdiff_t inward) {
    const double next = values[end + inward] - departures[end + inward];
    const double trend = next - (values[end + 2 * inward] - departures[end + 2 * inward]);
    return values[end] - median({values[end], next, next + 2 * trend});
  };
  if (last >= 3) std::tie(departures.front(), departures.back()) = std::pair(atEnd(0, 1), atEnd(last, -1));
  return departures;
}

void markFlashes(const Records& records, Faults& faults) {
  const std::vector<double> levels = valuesOf(records, &Record::brightness);
  const double contrast = median(valuesOf(records, &Record::contrast));
  // A tenth of the level is plain to see in transmitted light, and so is the cells' own contrast over a dark field.
  const double plain = clamped(0.1 * std::abs(median(levels)), 0.15 * contrast, contrast);
  const double least = greater(plain, 6 * usualStepOf(levels));
  const std::vector<double> departures = departuresOf(levels);
  for (std::size_t index = 0; const double departure : departures) {
    if (contrast > 0 && std::abs(departure) > least) {
      // The nearest frame on the usual course shows whether only the cells have changed.
      const Record& usual =
          records[std::ranges::min(std::views::iota(std::size_t{0}, records.size()), {}, [&](std::size_t other) {
            return std::pair(std::abs(departures[other]) > least / 2, greater(other, index) - lesser(other, index));
          })];
      if (departure > 0 ? backgroundFollows(usual, records[index]) : backgroundFollows(records[index], usual))
        mark(faults, records[index], Fault::Flash);
    }
    ++index;
  }
}

/// A field that always drifts or shakes does not jump.
void markJumps(const Records& records, Size size, Faults& faults) {
  if (records.size() < 3) return;
  const std::vector<double> steps =
      valuesOf({records.begin() + 1, records.end()}, [](const Record& record) { return record.shift.length; });
  const double usual = quantile(steps, steps.size() > 4 ? 0.75 : 0);
  const double least = std::max({10.0, 0.005 * greater(size.width, size.height), 3 * usual});
  for (const Record& record : records)
    if (record.shift.certain && record.shift.length > least) mark(faults, record, Fault::Jump);
}

void noteChange(const FrameStatistics& earlier, const FrameStatistics& later, Record& ofLater) {
  ofLater.shift = later.shiftFrom(earlier);
  ofLater.repeated = later.fromCamera && later.pixels == earlier.pixels;
}

MovieCheck judge(Records records, Size size) {
  MovieCheck check;
  if (2 * std::ranges::count(records, true, &Record::fromCamera) <= std::ssize(records)) return check;
  const auto saturated = [](const Record& record) { return record.fromCamera && record.saturatedShare > 0.02; };
  const bool oftenSaturated = 4 * std::ranges::count_if(records, saturated) > std::ssize(records);
  for (const Record& record : records) {
    if (saturated(record)) mark(check.faults, record, Fault::Saturated);
    if (record.repeated) mark(check.faults, record, Fault::Repeated);
  }
  // An empty well is no fault, and its noise would look like one by chance.
  if (std::ranges::any_of(records, &Record::showsSomething)) takeOutBlankAndBlurred(records, check.faults);
  markFlashes(records, check.faults);
  markJumps(records, size, check.faults);
  for (const auto& [frame, faults] : check.faults)
    if ((faults &
         ~(static_cast<u32>(Fault::ChangedForGood) | (oftenSaturated ? static_cast<u32>(Fault::Saturated) : 0))) != 0)
      check.unfit.insert(frame);
  return check;
}

/// A volume is judged by its maximum projection.
Frame seenFromAbove(const Frame& frame) {
  if (!frame.isVolume()) return frame;
  Frame brightest = Frame::onHost(frame.size().slice(), frame.type());
  cv::Mat pixels = matOf(brightest);
  matOf(frame.slice(0)).copyTo(pixels);
  for (int z = 1; z < frame.depth(); ++z) cv::max(pixels, matOf(frame.slice(z)), pixels);
  return brightest;
}

}  // namespace

std::string MovieCheck::textAt(int frame) const {
  std::vector<std::string> words;
  for (const FaultText& text : faultTexts)
    if (faults.contains(frame) && holds(faults.at(frame), text.fault)) words.emplace_back(text.word);
  return joined(words);
}

std::vector<std::string> MovieCheck::notices() const {
  std::vector<std::string> found;
  for (const FaultText& text : faultTexts) {
    std::set<int> frames;
    for (const auto& [frame, own] : faults)
      if (holds(own, text.fault)) frames.insert(frame);
    if (frames.empty()) continue;
    const char* fits = frames.size() == 1 ? " Fits leave it out." : " Fits leave them out.";
    found.push_back(
        fmt::format("{}: {}.{}", text.notice, framesText(frames), std::ranges::includes(unfit, frames) ? fits : ""));
  }
  return found;
}

MovieChecker::MovieChecker(const Source& source, Frame shown, FrameRange range)
    : source_(source), shown_(std::move(shown)), seen_(range.count()) {
  for (int frame = range.first; frame <= range.last; ++frame)
    if (source.has(frame)) records_.emplace_back().frame = frame;
}

std::optional<FrameStatistics> MovieChecker::meet(std::size_t index, const FrameStatistics& statistics) {
  const std::scoped_lock lock(mutex_);
  if (index == 0 || index == records_.size() || waiting_.emplace(index, statistics).second) return {};
  return waiting_.extract(index).mapped();
}

void MovieChecker::add(int frame, const Frame& pixels) {
  const auto record = std::ranges::lower_bound(records_, frame, {}, &Record::frame);
  const std::size_t index = record - records_.begin();
  if (record == records_.end() || record->frame != frame || seen_[index].exchange(true)) return;
  const FrameStatistics now(seenFromAbove(pixels), shown_);
  static_cast<FrameLook&>(*record) = now;
  if (const auto earlier = meet(index, now)) noteChange(*earlier, now, *record);
  if (const auto later = meet(index + 1, now)) noteChange(now, *later, record[1]);
}

MovieCheck MovieChecker::finish(const std::function<void(double)>& report) {
  std::vector<int> unseen;
  for (std::size_t index = 0; index < records_.size(); ++index)
    if (!seen_[index]) unseen.push_back(records_[index].frame);
  constexpr std::size_t pixelsAtOnce = 1U << 25U;
  const std::size_t together = source_.info().readsInTurn
                                   ? 1
                                   : clamped<std::size_t>(pixelsAtOnce / source_.size().pixels(), 1, hardwareThreads());
  Arena threads(hardwareThreads(), Priority::Background);
  for (std::size_t first = 0; first < unseen.size(); first += together) {
    report(static_cast<double>(first) / static_cast<double>(unseen.size()));
    threads.execute([&] {
      parallelFor(static_cast<int>(lesser(together, unseen.size() - first)),
                  [&](int step) { add(unseen[first + step], source_.read(unseen[first + step])); });
    });
  }
  return judge(records_, source_.size().slice());
}

u32 RunningCheck::add(int frame, const Frame& pixels, const Frame& shown) {
  constexpr std::size_t framesRemembered = 32;
  const FrameStatistics now(seenFromAbove(pixels), shown);
  if (sound_.empty() && now.fromCamera && !now.showsSomething) return static_cast<u32>(Fault::Blank);
  Record& record = sound_.emplace_back();
  record.frame = frame;
  static_cast<FrameLook&>(record) = now;
  if (previous_) noteChange(*previous_, now, record);
  previous_ = now;

  const u32 faults = judge(sound_, pixels.size().slice()).faults[frame];
  if (holds(faults, Fault::Blank) || holds(faults, Fault::Blurred)) sound_.pop_back();
  if (const auto dim = dimFramesAtTheStart(sound_); dim > 0) {
    firstSharpness_.reset();
    if (std::ssize(sound_) - dim < framesCompared) return faults;
    sound_.erase(sound_.begin(), sound_.begin() + dim);
  }
  if (sound_.size() > framesRemembered) sound_.erase(sound_.begin());
  if (sound_.size() < framesCompared || !now.fromCamera || holds(faults, Fault::Blank)) return faults;

  const double sharpness = median(valuesOf({sound_.end() - framesCompared, sound_.end()}, &Record::sharpness));
  if (!firstSharpness_) firstSharpness_ = sharpness;
  return sharpness < leastShareOfSharpness * *firstSharpness_ ? faults | static_cast<u32>(Fault::Blurred) : faults;
}

}  // namespace cellreel
