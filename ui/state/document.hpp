#pragma once

#include <QObject>

#include "core/base/latest_runner.hpp"
#include "core/engine/recipe/chain_check.hpp"
#include "core/jobs/session/chain_history.hpp"
#include "core/jobs/session/project.hpp"
#include "ui/common/clock.hpp"

namespace cellreel::ui {

/// The open movie, the chain and the view's settings. Panels change it and follow its signals, never each other.
class Document : public QObject {
  Q_OBJECT

 public:
  Document();

  /// Opens in the background and keeps the chain. If it fails, the movie that is open stays.
  void openMovie(const MovieChoice& movie);
  /// Takes the project's chain even if its movie does not open, but its name only with its movie, so that saving cannot
  /// spoil it.
  void openProject(const Project& project, const Path& path);
  void openPosition(int position);
  /// While it follows a recording, nothing goes through the whole movie. To stop opens the movie again as it then is.
  void setFollowing(bool following);
  bool following() const { return following_; }
  /// Takes the followed recording with its new frames. A view on the last frame moves on with them.
  void grow(const Source& longer);
  bool opening() const { return opening_; }
  bool hasMovie() const { return source_.has_value(); }
  const MovieChoice& movie() const { return movie_; }
  /// The open movie as last asked for, so that quick corrections add up.
  const MovieChoice& wantedMovie() const { return opening_ && wanted_.location == movie_.location ? wanted_ : movie_; }
  /// With the recipe's channel and z, as far as the movie has them. Throws without a movie.
  Source source() const;
  int frameCount() const { return source_ ? source_->frameCount() : 0; }
  Calibration calibration() const { return source_ ? source_->info().calibration : Calibration(); }
  const Clock& clock() const { return clock_; }

  const Recipe& recipe() const { return history_.recipe(); }
  const ChainHistory& history() const { return history_; }
  void edit(const std::function<void(Recipe&)>& change);
  /// Replaces the chain, as one step that can be undone. A taught model stays.
  void useRecipe(Recipe recipe);
  /// Puts corrections with the same effect in the place of another position's.
  void restateEditsOf(int position, const std::vector<Edit>& edits) { otherPositions_[position].edits = edits; }
  void beginGesture() { history_.beginGesture(); }
  void endGesture();
  void undo();
  void redo();

  /// The stages before the first one that cannot run, without the shapes, which change no result.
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

  Project project() const { return {movie_, recipe(), view_, otherPositions_}; }
  const Path& projectPath() const { return projectPath_; }
  /// The chain, the markup or a correction to the movie exists nowhere else.
  bool modified() const;
  /// Another window or program has written the project since this one opened or saved it.
  bool projectChangedElsewhere() const {
    return std::filesystem::exists(projectPath_) && stampOf(projectPath_) != projectStamp_;
  }
  bool markupUnsaved() const { return recipe().markup != savedMarkup_ || otherPositions_ != savedOthers_; }
  void markRecipeSaved();
  void markProjectSaved(const Path& path);
  void markUnsaved();

 signals:
  void movieChanged();
  void movieGrew();
  void followingChanged();
  void recipeChanged();
  void viewChanged();
  void frameChanged();
  void statusChanged();
  void failed(const QString& message);
  void noticed(const QString& message);

 private:
  void startOpening(const MovieChoice& movie, const std::optional<ViewSettings>& view, bool keepMarkup,
                    const std::optional<Path>& project = {});
  void dropMarkup();
  void takeMarkupOf(int position);
  void keepChainAsSaved();
  void adopt(const MovieChoice& movie, const Source& source, const std::optional<ViewSettings>& view, bool otherMarkup);
  void fitViewToMovie();
  Selection fitted(Selection selection) const;
  void noticeMissingSelection();

  MovieChoice movie_;
  MovieChoice wanted_;
  std::optional<Source> source_;
  Clock clock_;
  ChainHistory history_;
  /// The last recipe with a stage that takes a model.
  Recipe taught_;
  std::map<int, Markup> otherPositions_;
  ViewSettings view_;
  Path projectPath_;
  std::string projectStamp_;
  std::vector<Stage> savedStages_;
  std::vector<std::string> savedMeasure_;
  bool savedAllPixels_ = false;
  MovieOptions savedOptions_;
  Markup savedMarkup_;
  std::map<int, Markup> savedOthers_;
  bool opening_ = false;
  bool following_ = false;
  u64 openings_ = 0;
  LatestRunner opener_;
};

}  // namespace cellreel::ui
