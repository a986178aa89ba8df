#include "core/methods/registration/transform.hpp"

#include <fmt/format.h>

#include "core/engine/plan_facts.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/open_movie.hpp"
#include "core/methods/registration/drift.hpp"
#include "tests/support/opencv.hpp"
#include "tests/support/plain.hpp"

namespace cellreel::test {
namespace {

/// The middle of `scene`, after its content has moved by `pose`.
Frame moved(const Frame& scene, const Pose& pose, bool inverted = false) {
  const Size size{scene.width() * 3 / 4, scene.height() * 3 / 4};
  const Transform forward = pose.transform(size) * Transform::shift(-scene.width() / 8.0, -scene.height() / 8.0);
  cv::Mat result;
  cv::warpAffine(toMat(scene), result,
                 cv::Matx23d(forward.xx, forward.xy, forward.x0, forward.yx, forward.yy, forward.y0),
                 {size.width, size.height}, cv::INTER_LANCZOS4, cv::BORDER_REFLECT);
  return makeFrame(size, PixelType::F32, ruleOf(inverted ? cv::Mat(65535 - result) : result));
}

class Registration : public OnBackend {
 protected:
  static Findings driftOf(const Source& source, const std::string& settings) {
    Lane lane(engine());
    return bindRecipe(lane, source, chain(R"({"type": "register", )" + settings + "}")).stages().front()->findings;
  }

  static void expectPose(const Findings& findings, int frame, const Pose& wanted) {
    const auto drift = findings.get<Drift>();
    const Pose found = drift->poses.at(drift->isSteady() ? 0 : frame);
    EXPECT_LT(std::hypot(found.shiftX - wanted.shiftX, found.shiftY - wanted.shiftY), 0.1)
        << frame << ": " << found.shiftX << " " << found.shiftY;
    EXPECT_NEAR(found.angleDeg, wanted.angleDeg, 0.05) << frame;
    for (const auto part : {&Pose::scaleX, &Pose::scaleY, &Pose::shear})
      EXPECT_NEAR(found.*part, wanted.*part, 1e-3) << frame;
  }

  static void expectRecovery(const Frame& scene) {
    const std::map<std::string, std::vector<Pose>> trials{
        {R"("metric": "phase")", {{0.3, -0.55}, {-31.4, 22.7}}},
        {R"("model": "translation")", {{0.3, -0.55}, {-31.4, 22.7}}},
        {R"("model": "rigid")", {{3.3, -1.6, 0.4}, {-12.4, 9.7, -5}}},
        {R"("model": "affine")", {{2.2, 4.4, 1, 1.02, 0.99, 0.01}, {-3.7, 1.2, -2, 0.98, 1.01}}}};
    for (const auto& [settings, poses] : trials) {
      SCOPED_TRACE(settings);
      const Findings findings =
          driftOf(sourceOf({moved(scene, {}), moved(scene, poses[0]), moved(scene, poses[1], true)}), settings);
      expectPose(findings, 1, poses[0]);
      expectPose(findings, 2, poses[1]);
    }
  }

  Frame scene_ = Source(makeDemo("demo:nuclei", {400, 320})).read(0);
};
CELLREEL_ON_BOTH_BACKENDS(Registration);

TEST_P(Registration, AStillSampleThatFadesStaysInPlace) {
  Frames frames;
  for (int frame = 0; frame < 12; ++frame) {
    const Frame noise = randomFrame(moved(scene_, {}).size(), PixelType::U16, frame, 40);
    frames.push_back(makeFrame(noise.size(), PixelType::F32, [&, still = moved(scene_, {})](int x, int y) {
      return still.floats()(x, y) * std::exp(-0.25 * frame) + noise.floats()(x, y);
    }));
  }
  const Findings findings = driftOf(sourceOf(frames), R"("model": "translation")");
  for (int frame = 0; frame < 12; ++frame) expectPose(findings, frame, {});
}

TEST_P(Registration, KnownTransformsAreRecoveredAlsoWithInvertedContrast) {
  expectRecovery(scene_);
}

TEST_P(Registration, KnownTransformsOfRealDataAreRecovered) {
  CELLREEL_NEED_DATA();
  for (const char* movie : {"epithelium/images", "phase/images/03.tif", "nuclei/images/02.tif"}) {
    SCOPED_TRACE(movie);
    expectRecovery(Source(openMovie((dataFolder() / "movies" / movie).string())).read(0));
  }
}

TEST_P(Registration, EmptyFramesDoNotThrowTheTrackOff) {
  const Size size = moved(scene_, {}).size();
  const Source source = sourceOf({randomFrame(size, PixelType::F32, 1, 99), moved(scene_, {}), moved(scene_, {4, 2}),
                                  constantFrame(size, PixelType::F32, 0), randomFrame(size, PixelType::F32, 2, 99),
                                  moved(scene_, {9.5, -3})});
  for (const char* settings :
       {R"("reference": "first")", R"("reference": "previous")", R"("reference": "previous", "metric": "phase")"}) {
    SCOPED_TRACE(settings);
    const Findings findings = driftOf(source, settings);
    for (const auto& [frame, pose] :
         std::map<int, Pose>{{1, {}}, {2, {4, 2}}, {3, {4, 2}}, {4, {4, 2}}, {5, {9.5, -3}}})
      expectPose(findings, frame, pose);
    EXPECT_THAT(findings.notices, testing::ElementsAre(testing::HasSubstr("matched nothing")));
  }
}

TEST_P(Registration, ARegionThatStandsStillOutvotesMigratingCells) {
  Frames frames;
  for (const double time : {0, 1, 2}) {
    const Frame still = moved(scene_, {1.5 * time, -time});
    const Frame migrating = moved(scene_, {-6 * time, 5 * time});
    frames.push_back(makeFrame(still.size(), PixelType::F32,
                               [&](int x, int y) { return (x < 110 ? still : migrating).floats()(x, y); }));
  }
  expectPose(driftOf(sourceOf(frames), R"("within": "region", "width": 95, "reference": "previous")"), 2, {3, -2});
  EXPECT_THAT(failureOf([&] { driftOf(sourceOf(frames), R"("within": "region", "left": 290)"); }),
              testing::HasSubstr("16 × 16"));
}

class TwoChannels final : public Movie {
 public:
  explicit TwoChannels(Frames planes) : planes_(std::move(planes)) {
    info_.size = planes_.front().size();
    info_.channels = 2;
    info_.frames = static_cast<int>(planes_.size() / 2);
    info_.sampleType = SampleType::Float32;
  }
  void read(Plane plane, const Frame& frame) const override {
    std::memcpy(frame.data(), planes_[info_.numberOf(plane)].data(), frame.bytes());
  }

 private:
  Frames planes_;
};

TEST_P(Registration, OneDriftMovesEveryChannelAndChannelsAlign) {
  const Source source(std::make_shared<TwoChannels>(
      Frames{moved(scene_, {}), moved(scene_, {2, 1}, true), moved(scene_, {5, -3}), moved(scene_, {7, -2}, true)}));
  Lane lane(engine());
  const Plan plan = bindRecipe(lane, source, chain(R"({"type": "register"})"));
  const int other = plan.channel(1).shown;
  const cv::Rect middle(20, 20, 200, 180);
  const cv::Mat registered = toMat(lane.worker().download(lane.frameOf(plan, other, 1)));
  EXPECT_LT(cv::norm(registered(middle), toMat(source.with({1, {}}).read(0))(middle), cv::NORM_INF), 20);
  expectPose(driftOf(source.with({1, {}}), R"("reference": 0)"), 1, {2, 1});
  EXPECT_THAT(failureOf([&] { driftOf(source, R"("reference": 2)"); }), testing::HasSubstr("no channel 2"));
}

TEST_P(Registration, ItLetsATemporalMedianWorkOnRealData) {
  CELLREEL_NEED_DATA();
  // The movie itself also deforms, which no registration undoes.
  const Frame sheet = Source(openMovie((dataFolder() / "movies/epithelium/images").string())).read(0);
  const Source source = sourceOf({moved(sheet, {}), moved(sheet, {9, -4}), moved(sheet, {2, 7})});
  Lane lane(engine());
  EXPECT_THAT(noticesOf(bindRecipe(lane, source, chain(R"({"type": "median_xyt"})"))), testing::SizeIs(1));
  EXPECT_THAT(noticesOf(bindRecipe(lane, source,
                                   chain(R"({"type": "register", "reference": "previous"}, {"type": "median_xyt"})"))),
              testing::IsEmpty());
}

}  // namespace
}  // namespace cellreel::test
