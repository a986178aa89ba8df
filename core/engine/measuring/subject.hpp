#pragma once

#include "core/engine/bound_stage.hpp"
#include "core/methods/tracking/touchups.hpp"

namespace cellreel {

class PlanBuilder;

struct PlacedAssay {
  const Assay* assay = nullptr;
  std::shared_ptr<const BoundStage> stage;
  /// The stage's place in the recipe.
  int index = 0;
  /// By the names in `Assay::reads`.
  std::map<std::string, int> nodes{};

  ColumnLists columns(const Lengths& lengths) const {
    return assay->columns({stage->id, stage->arguments, stage->findings, lengths});
  }
};

/// A channel or a grey stage whose intensities are measured, with its nodes as in `MeasuredChannel`.
struct MeasuredPixels {
  IntensityName name;
  std::optional<int> channel;
  int values = 0;
  int corrected = 0;
};

/// A measured stage: the nodes that its tables are made from, and the assays that add to them.
struct Subject {
  std::string id;
  /// Before tracking, if that comes last, so that a corrected track leaves the measures as they are.
  int cells = 0;
  /// The tracks that then rename the rows, or null.
  std::shared_ptr<const Lineage> renaming;
  bool tracked = false;
  /// Its tracks, wherever they are made; null until their pass has ended.
  std::shared_ptr<const Lineage> lineage;
  /// Before any filter drops cells.
  int unfiltered = 0;
  /// What the result would cover if no filter dropped cells.
  int covered = 0;
  /// False for the gaps between cells.
  bool areCells = true;
  /// False for grey frames, whose tables only the assays fill.
  bool hasObjects = true;
  /// Its cells are found once for the whole movie.
  bool held = false;
  Numbers numbers = Numbers::ByFrame;
  /// The channel that its cells were found in, if any.
  std::optional<int> channel;
  std::vector<MeasuredPixels> pixels;
  std::vector<PlacedAssay> assays;
  /// Those with `Assay::ofTracks`, of all stages whose cells have its numbers.
  std::vector<PlacedAssay> trackAssays;

  /// What tracking changes in `cells`, besides their numbers.
  Touchups touchupsIn(int frame) const { return renaming ? Touchups::keepingLabels(*renaming, frame) : Touchups(); }
};

/// Adds the nodes that it names. Nothing unless the stage can be measured.
std::optional<Subject> addSubject(PlanBuilder& builder, int stage);

}  // namespace cellreel
