#pragma once

#include "core/formats/open_movie.hpp"
#include "core/jobs/export/export.hpp"
#include "core/results/report/report_options.hpp"

namespace cellreel {

constexpr int projectVersion = 1;
constexpr std::string_view projectExtension = ".cellreel";

struct MovieChoice {
  std::string location;
  MovieOptions options{};
  bool operator==(const MovieChoice&) const = default;
};

struct Contrast {
  double low = 0;
  double high = 1;
  bool operator==(const Contrast&) const = default;
};

enum class OverlayStyle { Outline, Fill, Hidden };

/// How one channel or one stage's result is shown.
struct LayerStyle {
  /// Nothing for automatic contrast. For cells that are coloured by a measure, the ends of the colour bar.
  std::optional<Contrast> contrast;
  double gamma = 1;
  /// Empty for the usual one.
  std::string colourMap;
  bool visible = true;
  /// For masks and labels. Without these, the view's own hold.
  std::optional<OverlayStyle> overlay{};
  std::optional<double> opacity{};
  /// The column that colours the cells and their tracks, or nothing.
  std::string colourBy{};
  bool operator==(const LayerStyle&) const = default;
};

struct Camera {
  /// Screen pixels for each image pixel.
  double zoom = 1;
  double centreX = 0;
  double centreY = 0;
  bool operator==(const Camera&) const = default;
};

/// What the window shows of a volume.
enum class VolumeLayout { All, Slice, Rendered };

/// How a volume is seen in its three sections and in the rendered view.
struct VolumeSettings {
  VolumeLayout layout = VolumeLayout::All;
  /// The crosshair, in the movie's pixels and slices. Nothing for the middle of a telling slice.
  std::optional<Point> cursor;
  /// About the screen's upright axis, and then its level one. At 0, the view is along z.
  double turnDeg = 25;
  double tiltDeg = 20;
  /// At 1 the volume fits at any angle.
  double zoom = 1;
  /// Otherwise the brightest voxel along each ray shows.
  bool shaded = false;
  bool surfaces = true;
  /// The share of the volume that a plane facing the viewer cuts away.
  double clipped = 0;

  bool operator==(const VolumeSettings&) const = default;
};

struct ViewSettings {
  int frame = 0;
  std::optional<FrameRange> range;
  /// A stage's id or `sourceId`; anything else stands for the last stage.
  std::string selectedStage;
  /// Show the whole recipe's result, whichever stage is selected.
  bool pinResult = false;
  /// Otherwise only the recipe's own channel is shown.
  bool composite = false;
  std::map<std::string, LayerStyle> layers;
  OverlayStyle overlay = OverlayStyle::Outline;
  double opacity = 0.85;
  /// Where the before/after line is, as a share of the view's width.
  std::optional<double> split;
  bool scaleBar = true;
  bool timeStamp = true;
  /// How far back tracks are drawn.
  int tailFrames = 10;
  /// Nothing fits the frame to the view.
  std::optional<Camera> camera;
  /// The regions, lines and points that are drawn by hand.
  bool shapes = true;
  /// Of the cells.
  bool numbers = false;
  VolumeSettings volume{};
  /// The frames that rates are fitted through; nothing to let each fit choose.
  std::optional<FrameRange> fit{};
  bool operator==(const ViewSettings&) const = default;
};

/// One of the movies that a project compares.
struct ExperimentMovie {
  MovieChoice movie;
  /// By position. For the project's open movie, it and the options are as they were when that was opened.
  std::map<int, Markup> markup{};

  bool operator==(const ExperimentMovie&) const = default;
};

struct Project {
  MovieChoice movie;
  Recipe recipe;
  ViewSettings view;
  /// The markup of the movie's other positions.
  std::map<int, Markup> otherPositions{};
  /// With the conditions of the experiment.
  ReportOptions figures{};
  /// Empty, or all its movies with the open one among them.
  std::vector<ExperimentMovie> experiment{};

  bool isAnExperiment() const { return !experiment.empty(); }
  /// The same project with another of its movies open. Nothing about the one that is open now is lost.
  Project at(const ExperimentMovie& member) const;

  Markup markupAt(int position) const;
  bool operator==(const Project&) const = default;
};

/// With what the recipe says about the movie: one that starts from labels reads colours as numbers.
MovieOptions optionsFor(const Recipe& recipe, MovieOptions options);

/// Beside a batch's results.
constexpr const char* figureChoicesName = "figures.json";
void saveFigureChoices(const ReportOptions& options, const Path& path);
/// From such a file or a project.
ReportOptions loadFigureChoices(const Path& path);
Json toJson(const MovieChoice& movie);
MovieChoice movieFromJson(const Json& json);

/// The movie is stored by its full path and by its path from the project, so that the two can move together.
void saveProject(const Project& project, const Path& path);
Project loadProject(const Path& path);

/// With the options that `given` states in place of its own. Throws if it has corrections, but none for the position
/// given.
Project overridden(Project project, const MovieOptions& given);

}  // namespace cellreel
