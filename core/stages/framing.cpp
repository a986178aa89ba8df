#include <fmt/format.h>

#include "core/methods/registration/transform.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

Motion movesEverything(const Arguments& /*given*/) {
  return Motion::AllChannels;
}

Framing croppedFraming(const Arguments& given, Size frame) {
  const int left = given.integer("left");
  const int top = given.integer("top");
  if (!frame.contains(left, top))
    throw InputError(fmt::format("The crop starts at {}, {}, outside the frame of {} × {} pixels.", left, top,
                                 frame.width, frame.height));
  const auto side = [&](const char* name, int room) {
    return lesser(static_cast<int>(given.numberOr(name, room)), room);
  };
  return {{side("width", frame.width - left), side("height", frame.height - top)}, {1.0 * left, 1.0 * top}};
}

Findings noticeShortCrop(const AnalysisRun& run) {
  const Size size = croppedFraming(run.arguments, run.framing.size).size;
  Findings findings;
  if (run.arguments.numberOr("width", 0) > size.width || run.arguments.numberOr("height", 0) > size.height)
    findings.notices.push_back(
        fmt::format("The crop reaches past the frame, so it has only {} × {} pixels.", size.width, size.height));
  return findings;
}

StageType crop() {
  const auto start = [](const char* name, const char* help) {
    return Parameter::integer(name, 0, 0, maxFrameSide - 1, Unit::Pixels, help);
  };
  const auto side = [](const char* name, const char* help) {
    return Parameter::integer(name, "rest", 1, maxFrameSide, Unit::Pixels, help);
  };
  return {.name = "crop",
          .title = "Crop",
          .family = "Size",
          .help = "Keeps a rectangle of every channel.",
          .definition =
              "The pixels and their size stay as they are. Whatever a later stage reads or a table measures is cropped "
              "alike, and places count from the rectangle's corner. `rest` reaches to the frame's edge.",
          .accepts = {Kind::Grey, Kind::Mask, Kind::Labels},
          .parameters = {start("left", "The first column, from 0."), start("top", "The first row, from 0."),
                         side("width", "How many columns."), side("height", "How many rows.")},
          .run =
              [](const StageRun& run) {
                return run(op::Reframe{run.input(), croppedFraming(run.arguments, run.input().size())});
              },
          .analyses =
              {{"Fitting the crop", Reading::FewFrames, {"left", "top", "width", "height"}, always, noticeShortCrop}},
          .objection =
              [](const Arguments& given) {
                const auto inCells = [](const auto& entry) { return cellShareOf(entry.second).has_value(); };
                return std::ranges::any_of(given.values, inCells) ? "Give its rectangle in pixels, not in cells." : "";
              },
          .geometry = {.motion = movesEverything, .reframe = croppedFraming}};
}

Framing resampledFraming(const Arguments& given, Size frame) {
  const double factor = given.number("factor");
  const auto side = [&](int pixels) { return greater(1, static_cast<int>(std::lround(pixels * factor))); };
  const Size size{side(frame.width), side(frame.height)};
  if (greater(size.width, size.height) > maxFrameSide)
    throw InputError(fmt::format("Resampling by {} gives {} × {} pixels, and a side may have at most {}.", factor,
                                 size.width, size.height, maxFrameSide));
  return {size, {}, 1 / factor};
}

Frame resampled(const StageRun& run) {
  const Framing framing = resampledFraming(run.arguments, run.input().size());
  if (run.input().kind() != Kind::Grey) return run(op::Reframe{run.input(), framing});
  if (framing.step > 1) return run(op::MeanOfFootprint{run.input(), framing.size, static_cast<float>(framing.step)});
  return run(op::Warp{run.input(), Transform::of(framing).map(), framing.size});
}

/// A mean over a new pixel would take in the background at each cell's rim.
const StageType& resamplingToNearest() {
  static const StageType step = [] {
    StageType type = unlistedStep("resampling to the nearest", [](const StageRun& run) {
      return run(op::Reframe{run.input(), resampledFraming(run.arguments, run.input().size())});
    });
    type.geometry.reframe = resampledFraming;
    type.volumes.runs = OnVolumes::BySlice;
    return type;
  }();
  return step;
}

StageType resample() {
  return {
      .name = "resample",
      .title = "Resample",
      .family = "Size",
      .help = "Reduces or enlarges every channel, and keeps the calibration.",
      .definition =
          "Each side is multiplied by the factor and rounded, and the pixel size is divided by it. Reducing takes the "
          "mean of the area that a new pixel covers, and enlarging is bilinear. Masks and labels take the nearest "
          "pixel. Whatever a later stage reads or a table measures is resampled alike, so later sizes in pixels, and "
          "sums of intensity, count the new pixels. Tables take the nearest raw pixel too, so that a cell's rim is not "
          "mixed with the background.",
      .accepts = {Kind::Grey, Kind::Mask, Kind::Labels},
      .output = PixelType::F32,
      .parameters = {Parameter::number("factor", 0.5, 0.01, 8, Unit::None, "0.5 halves each side, and 2 doubles it.")},
      .run = resampled,
      .ports = {.keepsKind = true},
      .geometry = {.motion = movesEverything, .reframe = resampledFraming, .forMeasuring = &resamplingToNearest()}};
}

}  // namespace

std::vector<StageType> framingStages() {
  return {crop(), resample()};
}

}  // namespace cellreel::stages
