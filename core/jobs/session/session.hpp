#pragma once

#include "core/engine/recipe/recipe_check.hpp"
#include "core/jobs/session/project.hpp"
#include "core/jobs/session/recipe_history.hpp"

namespace cellreel {

/// The open movie, the recipe, the view's settings, and how much of them is saved.
class Session {
 public:
  virtual ~Session() = default;

  /// Opens in the background and keeps the recipe. If it fails, the movie that is open stays.
  void openMovie(const MovieChoice& movie);
  /// Takes the project's recipe even if its movie does not open, but its name only with its movie, so that saving
  /// cannot spoil it.
  void openProject(const Project& project, const Path& path);
  void openPosition(int position);
  /// While it follows a recording, nothing goes through the whole movie. To stop opens the movie again as it then is.
  void setFollowing(bool following);
  bool following() const { return following_; }
  /// Takes the followed recording with its new frames. A view on the last frame moves on with them.
  void grow(const Source& longer);
  bool opening() const { return opening_.has_value(); }
  bool hasMovie() const { return source_.has_value(); }
  const MovieChoice& movie() const { return movie_; }
  /// The open movie as last asked for, so that quick corrections add up.
  const MovieChoice& wantedMovie() const {
    return opening_ && opening_->movie.location == movie_.location ? opening_->movie : movie_;
  }
  /// With the recipe's channel and z, as far as the movie has them. Throws without a movie.
  Source source() const;
  /// The voxel under a volume's crosshair.
  Point cursor() const;
  /// A flat movie is one slice.
  VolumeLayout volumeLayout() const {
    return source_ && source().isVolume() ? view_.volume.layout : VolumeLayout::Slice;
  }
  int frameCount() const { return source_ ? source_->frameCount() : 0; }
  Calibration calibration() const { return source_ ? source_->info().calibration : Calibration(); }

  const Recipe& recipe() const { return history_.recipe(); }
  const RecipeHistory& history() const { return history_; }
  void edit(const std::function<void(Recipe&)>& change);
  /// Replaces the recipe, as one step that can be undone. A taught model stays.
  void useRecipe(Recipe recipe);
  /// Puts corrections with the same effect in the place of another position's.
  void restateEditsOf(int position, const std::vector<Edit>& edits) { otherPositions_[position].edits = edits; }
  void beginGesture() { history_.beginGesture(); }
  void endGesture();
  void undo();
  void redo();

  /// The stages before the first one that cannot run, without the markup that changes no result.
  Recipe usableRecipe() const;
  /// -1 for the source.
  int selectedStage() const;
  void selectStage(int index);
  /// The number of stages whose result is on view.
  int shownStages() const;

  const ViewSettings& view() const { return view_; }
  void changeView(const std::function<void(ViewSettings&)>& change);
  int frame() const { return view_.frame; }
  void setFrame(int frame);
  FrameRange range() const { return view_.range.value_or(FrameRange{0, greater(0, frameCount() - 1)}); }

  Project project() const { return {movie_, recipe(), view_, otherPositions_, figures_, experiment_}; }
  const ReportOptions& figures() const { return figures_; }
  void changeFigures(const std::function<void(ReportOptions&)>& change);
  const std::vector<ExperimentMovie>& experiment() const { return experiment_; }
  /// The open movie is among them, unless there are none. Those that stay keep their corrections.
  void setExperiment(const std::vector<std::string>& locations);
  /// Opens one of the experiment's movies within the same project. Returns it as it is opened, or nothing if there is
  /// no such movie.
  std::optional<MovieChoice> openInExperiment(const MovieChoice& movie, int frame);
  const Path& projectPath() const { return projectPath_; }
  /// The recipe, the markup or a correction to the movie exists nowhere else.
  bool modified() const;
  /// Another window or program has written the project since this one opened or saved it.
  bool projectChangedElsewhere() const {
    return std::filesystem::exists(projectPath_) && stampOf(projectPath_) != projectStamp_;
  }
  /// What belongs to these movies, and would go with them: markup, the experiment and the choices of figures.
  bool markupUnsaved() const { return workOnMoviesUnsaved() || figures_ != saved_.figures; }
  bool workOnMoviesUnsaved() const {
    return recipe().markup != saved_.recipe.markup || otherPositions_ != saved_.otherPositions ||
           experiment_ != saved_.experiment;
  }
  void markRecipeSaved();
  void markProjectSaved(const Path& path);
  void markUnsaved();

 protected:
  enum class Change { Movie, Growth, Following, Recipe, View, Frame, Figures, Status };

  virtual void tell(Change change) = 0;
  virtual void notice(const std::string& message) = 0;
  /// Drops any earlier opening. This one ends with `endOpening`.
  virtual void startOpening(const MovieChoice& movie) = 0;
  /// Nothing if it has failed.
  void endOpening(const std::optional<Source>& source);

 private:
  struct Opening {
    MovieChoice movie;
    /// Nothing for a fresh view.
    std::optional<ViewSettings> view;
    bool keepsMarkup = true;
    std::optional<Path> project{};
    /// Another movie of the experiment.
    std::optional<ExperimentMovie> member{};
  };

  void open(const Opening& opening);
  /// True if the recipe had any.
  bool dropMarkup();
  void takeMember(const ExperimentMovie& member);
  void takeMarkupOf(int position);
  void keepStagesAsSaved();
  void adopt(const MovieChoice& movie, const Source& source, const std::optional<ViewSettings>& view, bool otherMarkup);
  void fitViewToMovie();
  Selection fitted(Selection selection) const;
  void noticeMissingSelection();

  MovieChoice movie_;
  std::optional<Source> source_;
  std::optional<Opening> opening_;
  bool following_ = false;
  RecipeHistory history_;
  /// The last recipe with a stage that takes a model.
  Recipe taught_;
  std::map<int, Markup> otherPositions_;
  ViewSettings view_;
  ReportOptions figures_;
  std::vector<ExperimentMovie> experiment_;
  Path projectPath_;
  std::string projectStamp_;
  /// As far as it is in a file. Its view does not count.
  Project saved_;
};

}  // namespace cellreel
