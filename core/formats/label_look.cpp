#include "core/formats/label_look.hpp"

#include <fmt/format.h>
#include <cstring>
#include <map>
#include <set>

namespace cellreel {
namespace {

struct ValueSurvey {
  void add(const Frame& frame) {
    const FloatView pixels = frame.floats();
    for (int y = 0; y < frame.height(); ++y)
      for (int x = 0; x < frame.width(); ++x) {
        const float value = pixels(x, y);
        hasZero = hasZero || value == 0;
        if (value == 0) continue;
        whole = whole && value > 0 && value == std::round(value);
        ++marked;
        const float right = pixels.nearest(x + 1, y);
        const float below = pixels.nearest(x, y + 1);
        if ((right == value || right == 0) && (below == value || below == 0)) ++flat;
        if (values.size() < enough && (x == 0 || pixels(x - 1, y) != value) && !std::isnan(value)) values.insert(value);
      }
  }

  static constexpr std::size_t enough = 256;
  bool hasZero = false;
  bool whole = true;
  double marked = 0;
  double flat = 0;
  /// Apart from 0.
  std::set<float> values;
};

/// How many more patches than values a frame has. Specks beside a cell of the same number do not count.
struct PatchSurplus {
  explicit PatchSurplus(const Frame& frame) {
    const Patches patches(frame, 0);
    std::map<float, std::vector<double>> areas;
    for (std::size_t index = 0; index < patches.areas.size(); ++index)
      areas[patches.values[index]].push_back(patches.areas[index]);
    double largestOfAll = 0;
    for (auto& [value, own] : areas) {
      std::ranges::sort(own, std::greater());
      if (std::exchange(largestOfAll, greater(largestOfAll, own.front())) < own.front()) ofTheLargest = value;
      constexpr double speck = 4;
      // The largest may be a clump.
      const double least = greater(speck, own[own.size() > 2 ? 1 : 0] / 8);
      ofTheHighest = std::ranges::count_if(own.begin() + 1, own.end(), [&](double area) { return area >= least; });
      all += ofTheHighest;
    }
    values = std::ssize(areas);
  }

  i64 values = 0;
  i64 all = 0;
  i64 ofTheHighest = 0;
  float ofTheLargest = 0;
};

LabelLook greyLook() {
  return {LabelLook::Is::Grey,
          {"The file looks like a grey image, not like labels, which are flat patches on a background of 0."}};
}

}  // namespace

Patches::Patches(const Frame& frame, float background) : labels(Frame::onHost(frame.size(), PixelType::U32)) {
  std::memset(labels.data(), 0, labels.bytes());
  const FloatView pixels = frame.floats();
  const View<u32> numbers = labels.view<u32>();
  const Size size = frame.size();
  std::vector<std::pair<int, int>> open;
  for (int top = 0; top < size.rows(); ++top)
    for (int left = 0; left < frame.width(); ++left) {
      const float value = pixels(left, top);
      if (value == background || std::isnan(value) || numbers(left, top) != 0) continue;
      values.push_back(value);
      double& area = areas.emplace_back();
      const u32 number = numbers(left, top) = areas.size();
      for (open.emplace_back(left, top); !open.empty(); ++area) {
        const auto [column, row] = open.back();
        open.pop_back();
        const int slice = size.sliceOfRow(row);
        for (int tap = 0; tap < 27; ++tap) {
          const auto [x, y, z] =
              std::array{column + tap % 3 - 1, row % size.height + tap / 3 % 3 - 1, slice + tap / 9 - 1};
          if (!size.contains(x, y, z) || numbers(x, y, z) != 0 || pixels.slice(z)(x, y) != value) continue;
          numbers(x, y, z) = number;
          open.emplace_back(x, z * size.height + y);
        }
      }
    }
}

LabelLook lookOf(const Source& source) {
  return lookOf(source.frameCount(), [&](int frame) { return source.read(frame); });
}

LabelLook lookOf(int frameCount, const std::function<Frame(int)>& read) {
  using enum LabelLook::Is;
  constexpr double leastFlatShare = 0.6;
  constexpr std::size_t mostClasses = 12;
  constexpr std::size_t fewestInASheet = 8;
  const char* const ofAMask = "The file is a mask, so each of its separate objects is taken as a cell.";
  ValueSurvey survey;
  std::vector<Frame> frames;
  for (const int time : std::set{0, frameCount / 2, frameCount - 1})
    survey.add(frames.emplace_back(read(time)).stacked());
  const std::set<float>& values = survey.values;
  if (survey.flat < leastFlatShare * survey.marked || (!survey.whole && values.size() > mostClasses)) return greyLook();
  if (survey.hasZero && (values == std::set{1.F} || values == std::set{255.F} || values == std::set{65535.F}))
    return {Mask, {ofAMask}};

  const bool fillsEightBits = values.size() > 200 && *values.rbegin() == 255;
  for (const Frame& frame : values.size() <= mostClasses || fillsEightBits ? frames : std::vector<Frame>()) {
    const PatchSurplus surplus(frame);
    if (fillsEightBits && (surplus.ofTheHighest > 0 || surplus.all > 2))
      return {
          Shared,
          {"The numbers were clipped to 8 bits, so cells share a number. Each separate patch is taken as a cell; save "
           "the labels with 16 bits to keep their numbers, and the borders between such cells."}};
    if (values.size() == 1 && survey.hasZero && (surplus.all > 0 || !survey.whole)) return {Shared, {ofAMask}};
    if (!fillsEightBits && surplus.all >= greater<i64>(3, surplus.values)) {
      const float background = survey.hasZero ? 0 : surplus.ofTheLargest;
      return {Shared,
              {fmt::format("The file holds classes, not one number for each cell. Each separate patch of a class is "
                           "taken as a cell, and {} as the background.",
                           background)},
              background};
    }
  }
  return !survey.whole || (!survey.hasZero && values.size() < fewestInASheet) ? greyLook() : LabelLook();
}

}  // namespace cellreel
