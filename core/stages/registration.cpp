#include <fmt/format.h>

#include "core/base/statistics.hpp"
#include "core/base/text.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/logic_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/ops/volume_ops.hpp"
#include "core/formats/frame_range.hpp"
#include "core/methods/registration/aligner.hpp"
#include "core/methods/registration/deformation.hpp"
#include "core/methods/registration/depth_drift.hpp"
#include "core/methods/registration/drift.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

struct PoseField {
  const char* name;
  double Pose::* value;
  AlignmentModel simplestModel;
};

constexpr std::array poseFields{PoseField{"shift_x_px", &Pose::shiftX, AlignmentModel::Translation},
                                PoseField{"shift_y_px", &Pose::shiftY, AlignmentModel::Translation},
                                PoseField{"angle_deg", &Pose::angleDeg, AlignmentModel::Rigid},
                                PoseField{"scale_x", &Pose::scaleX, AlignmentModel::Affine},
                                PoseField{"scale_y", &Pose::scaleY, AlignmentModel::Affine},
                                PoseField{"shear", &Pose::shear, AlignmentModel::Affine},
                                PoseField{"shift_z_slices", &Pose::shiftZ, AlignmentModel::Translation}};

bool correctsDrift(const Arguments& given) {
  return given.is("reference", "first") || given.is("reference", "previous");
}

bool isElastic(const Arguments& given) {
  return given.is("model", "elastic");
}

AlignmentSettings settingsOf(const Arguments& given, Size frame) {
  AlignmentSettings settings{.byPhaseAlone = given.is("metric", "phase"), .region = frame.slice()};
  if (!given.is("model", "translation"))
    settings.model = given.is("model", "rigid") ? AlignmentModel::Rigid : AlignmentModel::Affine;
  if (given.is("within", "region")) {
    settings.left = given.integer("left");
    settings.top = given.integer("top");
    settings.region = {lesser(given.integer("width"), frame.width - settings.left),
                       lesser(given.integer("height"), frame.height - settings.top)};
  }
  if (lesser(settings.region.width, settings.region.height) < Aligner::smallestSide)
    throw InputError(
        fmt::format("Registration needs at least {0} × {0} pixels, and its {1} has fewer inside the frame.",
                    Aligner::smallestSide, given.text("within")));
  return settings;
}

/// Whatever the series leave out stays as in a frame that has not moved.
void keepDrift(Findings& findings) {
  Drift drift;
  for (const PoseField& field : poseFields) {
    if (!findings.series.contains(field.name)) continue;
    const std::vector<double>& values = findings.series.at(field.name);
    drift.poses.resize(values.size());
    for (std::size_t frame = 0; frame < values.size(); ++frame) drift.poses[frame].*field.value = values[frame];
  }
  findings.keep(drift, drift.poses.size() * sizeof(Pose));
}

Findings findingsOf(const std::vector<Pose>& poses, AlignmentModel model, bool inDepth) {
  Findings findings;
  for (const PoseField& field : poseFields) {
    if (model < field.simplestModel || (field.value == &Pose::shiftZ && !inDepth)) continue;
    for (const Pose& pose : poses) findings.series[field.name].push_back(pose.*field.value);
  }
  keepDrift(findings);
  return findings;
}

/// Numbers change from frame to frame, so a mask or labels are matched by their shapes.
Frame appearanceOf(Worker& worker, const Frame& input) {
  constexpr double softening = 1.5;
  return input.kind() == Kind::Grey ? input : gaussianBlur(worker, worker.run(op::Interiors{input}), softening);
}

/// A volume's drift in x and y is that of its projection.
Frame projectionOf(Worker& worker, const Frame& input) {
  return input.isVolume() ? worker.run(op::ProjectDepth{input}) : input;
}

/// In mere noise, a pixel says nothing about its diagonal neighbour.
bool showsStructure(Worker& worker, const Frame& frame) {
  const Frame detail = worker.run(op::Combine{frame, boxBlur(worker, frame, 8)});
  return meanProductOf(worker, detail, detail, 1, 1) > 0.05 * meanProductOf(worker, detail, detail);
}

/// Follows the drift of a movie, frame by frame.
class DriftFollower {
 public:
  DriftFollower(const AnalysisRun& run, const AlignmentSettings& settings)
      : worker_(run.worker),
        size_(run.framing.size.slice()),
        aligner_(run.worker, settings),
        chained_(run.arguments.is("reference", "previous")),
        regional_(run.arguments.is("within", "region")) {}

  void follow(const Frame& input, const Aligner::Pyramid& moving) {
    if (poses.empty()) {
      poses.emplace_back();
      reference_ = moving;
      referenceIsSound_ = showsStructure(worker_, input);
      return;
    }
    auto found = aligner_.align(reference_, moving, sinceReference_);
    if (!chained_ && !regional_ && hasMovedOn(moving, found)) {
      refer(*std::exchange(lastAlike_, {}), sinceReference_ * toReference_);
      found = aligner_.align(reference_, moving, sinceReference_);
      hasMovedOn(moving, found);
    }
    unmatched += found ? 0 : 1;
    sinceReference_ = found.value_or(sinceReference_);
    const Transform drift = sinceReference_ * toReference_;
    poses.push_back(Pose::of(drift, size_));
    const bool replaces = found ? chained_ : (chained_ || !referenceIsSound_) && showsStructure(worker_, input);
    referenceIsSound_ = referenceIsSound_ || found || replaces;
    // A later reference is warped back first, so that a region stays on the same part of the sample.
    if (replaces && regional_)
      reference_ = aligner_.prepare(worker_.run(op::Warp{input, drift.map(), size_}));
    else if (replaces)
      refer(moving, drift);
  }

  std::vector<Pose> poses;
  int unmatched = 0;

 private:
  void refer(const Aligner::Pyramid& pyramid, const Transform& drift) {
    std::tie(reference_, toReference_, sinceReference_) = std::tuple(pyramid, drift, Transform());
    bestLikeness_ = 0;
  }

  /// Once cells have wandered off their places in the reference, the best match is that of a few of them.
  bool hasMovedOn(const Aligner::Pyramid& moving, const std::optional<Transform>& found) {
    constexpr double leastShareOfLikeness = 0.6;
    const double likeness = found ? aligner_.likenessOf(reference_, moving, *found) : 0;
    if (lastAlike_ && likeness < leastShareOfLikeness * bestLikeness_) return true;
    bestLikeness_ = greater(bestLikeness_, likeness);
    lastAlike_ = found ? std::optional(moving) : std::nullopt;
    return false;
  }

  Worker& worker_;
  Size size_;
  Aligner aligner_;
  bool chained_;
  bool regional_;
  Aligner::Pyramid reference_;
  bool referenceIsSound_ = false;
  Transform toReference_;
  Transform sinceReference_;
  double bestLikeness_ = 0;
  /// The frame before, if it matched.
  std::optional<Aligner::Pyramid> lastAlike_;
};

Findings followDrift(const AnalysisRun& run) {
  const AlignmentSettings settings = settingsOf(run.arguments, run.framing.size);
  DriftFollower follower(run, settings);
  DepthFollower inDepth(run.arguments.is("reference", "previous"));
  run.forEachInput(framesIn({0, run.frameCount - 1}), [&](Worker& worker, int frame, const Frame& given) -> Delivery {
    const Frame whole = appearanceOf(worker, given);
    const Frame input = projectionOf(worker, whole);
    return [&, frame, whole, input, moving = Aligner(worker, settings).prepare(input)] {
      follower.follow(input, moving);
      if (Pose& pose = follower.poses.back(); whole.isVolume()) pose.shiftZ = inDepth.follow({run.worker, whole, pose});
      run.report(static_cast<double>(frame) / run.frameCount);
    };
  });
  Findings findings = findingsOf(follower.poses, settings.model, run.framing.size.isVolume());
  if (const int unmatched = follower.unmatched; unmatched > 0)
    findings.notices.push_back(fmt::format("{} of {} frames matched nothing, and keep the shift of the frame before.{}",
                                           unmatched, run.frameCount,
                                           run.arguments.is("reference", "previous") || unmatched < 3
                                               ? ""
                                               : " If the field changes over time, set reference to previous."));
  return findings;
}

void addSeriesOf(const op::ShiftField& field, Findings& findings) {
  const auto count = static_cast<double>(field.size().pixels());
  Point mean;
  double squares = 0;
  for (const op::Shift shift : field.values.values<op::Shift>()) {
    mean = mean + Point{shift.x, shift.y} * (1 / count);
    squares += (shift.x * shift.x + shift.y * shift.y) / count;
  }
  findings.series["shift_x_px"].push_back(mean.x);
  findings.series["shift_y_px"].push_back(mean.y);
  findings.series["deformation_px"].push_back(std::sqrt(greater(0.0, squares - mean.dot(mean))));
}

Findings followDeformation(const AnalysisRun& run) {
  if (run.framing.size.isVolume()) throw InputError("Elastic registration cannot take volumes. Choose another model.");
  const OpticalFlow flow(run.arguments.number("scale"));
  DeformationFollower follower(run.worker, flow, run.framing.size, run.frameCount,
                               run.arguments.is("reference", "first"));
  Findings findings;
  Drift drift;
  std::set<int> blank;
  run.forEachInput(framesIn({0, run.frameCount - 1}), [&](Worker& worker, int frame, const Frame& given) -> Delivery {
    const Frame input = appearanceOf(worker, given);
    return [&, frame, input, sound = showsStructure(worker, input), pyramid = flow.prepare(worker, input)] {
      if (sound)
        follower.follow(input, pyramid);
      else
        blank.insert(frame);
      addSeriesOf(drift.deformations.emplace_back(follower.current()), findings);
      run.report(static_cast<double>(frame) / run.frameCount);
    };
  });
  if (!blank.empty())
    findings.notices.push_back(
        fmt::format("Nothing can be followed in {}, so the deformation stays as before.", framesText(blank)));
  findings.keep(drift, drift.deformations.size() * drift.deformations.front().values.bytes());
  return findings;
}

Findings alignChannels(const AnalysisRun& run) {
  const int channel = run.arguments.integer("reference");
  if (channel >= run.source.info().channels)
    throw InputError(fmt::format("There is no channel {} to register to: the movie has channels 0 to {}.", channel,
                                 run.source.info().channels - 1));
  const Size size = run.framing.size;
  const AlignmentSettings settings = settingsOf(run.arguments, size);
  const Aligner aligner(run.worker, settings);
  std::vector<Pose> samples;
  for (const int frame : run.sampleFrames) {
    const Frame reference = run.channel(channel, frame);
    const Frame moving = appearanceOf(run.worker, run.input(frame));
    const auto found = aligner.align(aligner.prepare(projectionOf(run.worker, reference)),
                                     aligner.prepare(projectionOf(run.worker, moving)), {});
    if (!found) continue;
    Pose& pose = samples.emplace_back(Pose::of(*found, size));
    if (size.isVolume()) pose.shiftZ = matchInDepth({run.worker, reference, {}}, {run.worker, moving, pose}).shift;
  }
  Pose pose;
  const Findings sampled = findingsOf(samples, AlignmentModel::Affine, true);
  for (const PoseField& field : poseFields)
    if (!samples.empty()) pose.*field.value = median(sampled.series.at(field.name));
  Findings findings = findingsOf({pose}, settings.model, size.isVolume());
  for (auto& [name, values] : findings.series) values = std::vector(run.frameCount, values.front());
  if (samples.empty())
    findings.notices.emplace_back("The two channels have nothing in common to align, so nothing is moved.");
  return findings;
}

Frame undoDrift(const StageRun& run) {
  const auto drift = run.findings.get<Drift>();
  return drift ? drift->undo(run.worker, run.frame, run.input()) : Drift{{Pose()}}.undo(run.worker, 0, run.input());
}

std::string objectionToRegistering(const Arguments& given) {
  if (given.is("metric", "phase") && !given.is("model", "translation"))
    return "Phase correlation finds shifts only. Use the metric nmi, or the model translation.";
  if (isElastic(given) && (!correctsDrift(given) || given.is("within", "region")))
    return "The elastic model follows the whole frame over time. Set reference to first or previous, and within to "
           "frame.";
  return {};
}

}  // namespace

std::vector<StageType> registrationStages() {
  const auto edge = [](const char* name, int fallback, const char* help) {
    return Parameter::integer(name, fallback, 0, 32768, Unit::Pixels, help).onlyWhen("within", {"region"});
  };
  const std::vector<std::string> all{"metric", "model", "reference", "within", "left", "top", "width", "height"};
  return {
      {.name = "register",
       .title = "Register",
       .family = "Time",
       .help = "Corrects drift in every channel, or aligns this channel to another.",
       .definition =
           "Phase correlation of reduced frames, on the CPU, gives a first shift; with `phase` it is then refined at "
           "full size. `nmi` goes on to maximise normalised mutual information from coarse to fine. Frames are "
           "resampled bilinearly; masks and labels are matched by their shapes, and take the nearest pixel. Whatever a "
           "later stage reads is moved alike. Once the field no longer resembles the `first` frame, a later one takes "
           "its place. A frame that matches nothing keeps the transform before it. A channel "
           "gets one transform for the whole movie. The series say how the content has moved: to the right, down, and "
           "clockwise about the centre. A volume is matched by its projection, and then along z by correlation. "
           "`elastic` goes by optical flow instead, and gives each frame the shape of the "
           "first; see [tissue](tissue.md#holding-a-tissue-still).",
       .accepts = {Kind::Grey, Kind::Mask, Kind::Labels},
       .output = PixelType::F32,
       .parameters = {Parameter::choice("metric", {"nmi", "phase"},
                                        "Mutual information is exact for any contrast; phase correlation is fast.")
                          .called("match by")
                          .rarely(),
                      Parameter::choice("model", {"translation", "rigid", "affine", "elastic"},
                                        "Shift; also turn; also stretch and shear; any smooth deformation.")
                          .called("kind of motion"),
                      Parameter::integer("reference", "first", 0, 63, Unit::None,
                                         "The first frame, the previous one, or the number of a channel to align to.")
                          .called("reference frame")
                          .orWords({"first", "previous"}),
                      Parameter::choice("within", {"frame", "region"},
                                        "Compare only a region that stands still, if the cells migrate together.")
                          .called("compare within"),
                      edge("left", 0, "The region's first column."), edge("top", 0, "The region's first row."),
                      edge("width", 256, "The region's width."), edge("height", 256, "The region's height."),
                      Parameter::number("scale", 12.0, 3, 200, Unit::Pixels, "Finer motion than this stays.")
                          .called("finest motion")
                          .onlyWhen("model", {"elastic"})},
       .run = undoDrift,
       .scratch = {.bytesPerPixel = 28},
       .analyses =
           {{"Following the drift", Reading::WholeMovie, all,
             [](const Arguments& given) { return correctsDrift(given) && !isElastic(given); }, followDrift, keepDrift},
            {"Following the deformation", Reading::WholeMovie, {"reference", "scale"}, isElastic, followDeformation},
            {"Aligning the channels", Reading::FewFrames, all, std::not_fn(correctsDrift), alignChannels}},
       .objection = objectionToRegistering,
       .ports = {.keepsKind = true},
       .geometry = {.motion =
                        [](const Arguments& given) {
                          return correctsDrift(given) ? Motion::AllChannels : Motion::OwnChannel;
                        }},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
