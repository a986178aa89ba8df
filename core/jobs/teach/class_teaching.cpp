#include "core/jobs/teach/class_teaching.hpp"

#include <opencv2/imgproc.hpp>

#include "core/base/system/machine.hpp"
#include "core/engine/measuring/input_tables.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/formats/label_movie.hpp"
#include "core/formats/open_movie.hpp"
#include "core/methods/classifying/pixel_classes.hpp"
#include "core/methods/learning/tensor_file.hpp"
#include "core/methods/markup/cell_edits.hpp"
#include "core/stages/classifying.hpp"

namespace cellreel {
namespace {

/// Neighbours tell the forest much the same, so a sample serves as well as all.
void addPixelExamples(Worker& worker, Classifier& classifier, const Frame& frame, const Framing& framing,
                      std::vector<op::Pixel> pixels, std::size_t most, int ofClass, Classifier::Place place) {
  const auto chanceOf = [&](op::Pixel pixel) {
    return mixBits(static_cast<u64>(pixel.y) * frame.width() + pixel.x + 1);
  };
  const auto end = pixels.begin() + static_cast<std::ptrdiff_t>(lesser(most, pixels.size()));
  std::ranges::partial_sort(pixels, end, {}, chanceOf);
  pixels.erase(end, pixels.end());
  const std::vector<float> values = featuresAt(worker, frame, pixels);
  for (std::span<const float> rest = values; const auto [x, y, z] : pixels) {
    const Point inMovie = framing.toMovie({1.0 * x, 1.0 * y});
    place.x = static_cast<int>(std::lround(inMovie.x));
    place.y = static_cast<int>(std::lround(inMovie.y));
    classifier.add(rest.first(classifier.features.size()), ofClass, place);
    rest = rest.subspan(classifier.features.size());
  }
}

class ClassTeacher {
 public:
  ClassTeacher(Lane& lane, const Source& source, const Recipe& recipe, int stage, const ClassMark& mark)
      : lane_(lane),
        plan_(bindRecipe(lane, source, recipe.upTo(stage + 1), Passes::Finish)),
        stage_(stage),
        mark_(mark),
        place_{placeNumberOf(source.info()), mark.frame} {
    if (!plan_.has(plan_.output(), mark.frame)) throw InputError("This frame is missing or marked as bad.");
    if (const auto taught = plan_.stages()[stage]->findings.get<stages::TaughtClasses>())
      std::tie(classifier_, scaling_) = std::tie(taught->classifier, taught->scaling);
  }

  Classifier withPixels() {
    constexpr std::size_t mostOfAStroke = 500;
    const auto inputAt = [&](int frame) { return lane_.frameOf(plan_, plan_.inputOf(stage_), frame); };
    if (classifier_.features.empty()) {
      classifier_ = {std::string(pixelClassifierType), pixelFeatureNames()};
      classifier_.exposure = Exposure::of(lane_.worker(), sampleFramesOf(plan_), inputAt);
    }
    const cv::Mat1b painted = paintedWith(mark_.radius / plan_.framing().step);
    const std::vector<op::Pixel> pixels = pixelsUnder(painted);
    if (pixels.empty()) throw InputError("The stroke lies outside the frame.");
    overrule([&](int x, int y) { return painted(y, x) != 0; });
    addPixelExamples(lane_.worker(), classifier_, scaling_.apply(lane_.worker(), inputAt(mark_.frame)), plan_.framing(),
                     pixels, mostOfAStroke, classifier_.classNamed(mark_.className), place_);
    growForest(lane_.worker(), classifier_);
    return classifier_;
  }

  Classifier withCells() {
    const Table cells = cellTableOf(lane_, plan_, stage_, mark_.frame);
    const Frame labels = lane_.worker().download(lane_.frameOf(plan_, plan_.output(), mark_.frame));
    const int slice = clamped(cvRound(mark_.points.front().z), 0, labels.depth() - 1);
    std::map<u32, op::Pixel> marked;
    for (const op::Pixel pixel : pixelsUnder(paintedWith(0)))
      marked.try_emplace(labels.view<u32>()(pixel.x, pixel.y, slice), pixel);
    marked.erase(0);
    if (marked.empty()) throw InputError("There is no cell under the click.");
    if (classifier_.features.empty()) classifier_ = cellClassifierFor(plan_.source().info(), cells);
    const int ofClass = classifier_.classNamed(mark_.className);
    overrule([&](int x, int row) { return marked.contains(labels.view<u32>()(x, row)); });
    for (std::size_t row = 0; row < cells.rowCount(); ++row) {
      const auto cell = marked.find(static_cast<u32>(cells.at(row, cells.indexOf("label"))));
      if (cell == marked.end()) continue;
      std::vector<float> values(classifier_.features.size());
      std::ranges::transform(classifier_.features, values.begin(),
                             [&](const std::string& feature) { return cells.at(row, cells.indexOf(feature)); });
      const Point inMovie = plan_.framing().toMovie({1.0 * cell->second.x, 1.0 * cell->second.y});
      classifier_.add(
          values, ofClass,
          {place_.movie, place_.frame, cvRound(inMovie.x), cvRound(inMovie.y) + slice * plan_.source().size().height});
    }
    if (classifier_.exampleCount() > mostCellExamples)
      throw InputError(fmt::format("A model holds at most {} cells.", mostCellExamples));
    return classifier_;
  }

 private:
  cv::Mat1b paintedWith(double radius) const {
    const Framing framing = plan_.framing();
    std::vector<cv::Point> corners;
    corners.reserve(mark_.points.size() + 1);
    for (const Point point : mark_.points)
      corners.emplace_back(cvRound(framing.fromMovie(point).x), cvRound(framing.fromMovie(point).y));
    // A click is a line from its place to itself.
    corners.push_back(corners.back());
    cv::Mat1b painted = cv::Mat1b::zeros(framing.size.height, framing.size.width);
    cv::polylines(painted, corners, false, 1, greater(1, cvRound(2 * radius)));
    return painted;
  }

  static std::vector<op::Pixel> pixelsUnder(const cv::Mat1b& painted) {
    std::vector<cv::Point> points;
    cv::findNonZero(painted, points);
    std::vector<op::Pixel> pixels(points.size());
    std::ranges::transform(points, pixels.begin(), [](cv::Point point) { return op::Pixel{point.x, point.y}; });
    return pixels;
  }

  void overrule(const std::function<bool(int x, int row)>& isMarked) {
    const Framing framing = plan_.framing();
    classifier_.dropWhere([&](int example) {
      const Classifier::Place own = classifier_.places[example];
      const auto pixel = pixelAt(framing.fromMovie(own.inMovie(plan_.source().size())), framing.size);
      return own.movie == place_.movie && own.frame == place_.frame && pixel && isMarked(pixel->first, pixel->second);
    });
  }

  Lane& lane_;
  Plan plan_;
  int stage_;
  const ClassMark& mark_;
  Classifier::Place place_;
  Classifier classifier_;
  GreyScaling scaling_;
};

/// Calls `take` with each frame of the images that has labels.
void forEachLabelled(const LabelledImages& given,
                     const std::function<void(const Source& image, int frame, const Frame& labels)>& take) {
  for (const auto& [imagePath, labelPath] : pairsOf(given)) {
    const Source image(openMovie(imagePath.string()), given.selection);
    if (image.isVolume()) throw InputError("Classes of pixels are taught on slices. Choose one with --z.");
    const Source labels(openLabelMovie(labelPath, image, SingleFrame::IsRefused));
    if (labels.info().numberedByColour)
      throw InputError(
          fmt::format("{} is in colour. Save the classes as the numbers 1, 2 and so on.", inQuotes(labelPath)));
    for (int frame = 0; frame < image.frameCount(); ++frame)
      if (labels.has(frame)) take(image, frame, labels.read(frame));
  }
}

std::map<float, std::vector<op::Pixel>> pixelsByValue(const Frame& labels, bool partial) {
  std::map<float, std::vector<op::Pixel>> pixels;
  for (int y = 0; y < labels.height() && pixels.size() <= op::mostClasses; ++y)
    for (int x = 0; x < labels.width(); ++x)
      if (const float value = labels.floats()(x, y); value != 0 || !partial) pixels[value].push_back({x, y});
  return pixels;
}

}  // namespace

int placeNumberOf(const MovieInfo& movie) {
  return static_cast<int>(keyOf(resolved(movie.location).string(), movie.position).low >> 33U);
}

Classifier taughtWith(Lane& lane, const Source& source, const Recipe& recipe, int stage, const ClassMark& mark) {
  ClassTeacher teacher(lane, source, recipe, stage, mark);
  return recipe.stages.at(stage).type->display.learnsFrom == Examples::Cells ? teacher.withCells()
                                                                             : teacher.withPixels();
}

Classifier pixelClassifierFrom(Worker& worker, const LabelledImages& given) {
  std::map<float, std::size_t> framesByValue;
  forEachLabelled(given, [&](const Source& /*image*/, int /*frame*/, const Frame& labels) {
    for (const auto& [value, pixels] : pixelsByValue(labels, given.partial)) ++framesByValue[value];
    if (framesByValue.size() > op::mostClasses)
      throw InputError(fmt::format("The labels must number at most {} classes, and not each cell.", op::mostClasses));
  });
  if (framesByValue.size() < 2) throw InputError("The labels must mark at least two classes.");

  Classifier classifier{std::string(pixelClassifierType), pixelFeatureNames()};
  std::map<float, int> classes;
  for (const bool zero : {false, true})
    for (const auto& [value, frames] : framesByValue)
      if ((value == 0) == zero) {
        classes[value] = static_cast<int>(classifier.classNames.size());
        classifier.classNames.push_back(zero ? "background" : fmt::format("value {}", value));
      }
  constexpr std::size_t mostExamples = 16000;
  forEachLabelled(given, [&](const Source& image, int frame, const Frame& labels) {
    const Frame own = worker.upload(image.read(frame));
    const Exposure exposure = Exposure::of(worker, {frame}, [&](int /*frame*/) { return Frame(own); });
    if (!classifier.exposure) classifier.exposure = exposure;
    const Frame input = GreyScaling::between(exposure, *classifier.exposure).apply(worker, own);
    for (const auto& [value, pixels] : pixelsByValue(labels, given.partial))
      addPixelExamples(worker, classifier, input, {image.size()}, pixels,
                       1 + mostExamples / classes.size() / framesByValue.at(value), classes.at(value),
                       {placeNumberOf(image.info()), frame});
  });
  growForest(worker, classifier);
  return classifier;
}

Path keepClassifier(const Classifier& classifier) {
  // Each mark leaves a file, for undoing. Saving a recipe or a project copies the one in use.
  constexpr std::chrono::days keptFor{90};
  const Path folder = stateFolder() / "classes";
  makeFolder(folder);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
    if (const auto written = entry.last_write_time(ignored);
        !ignored && written < std::filesystem::file_time_type::clock::now() - keptFor)
      std::filesystem::remove(entry, ignored);
  Path path = folder / ("classes-" + classifier.checksum() + modelExtension);
  writeTextFile(path, encodeClassifier(classifier));
  return path;
}

}  // namespace cellreel
