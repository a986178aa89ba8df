#include "core/methods/measuring/score.hpp"
#include "core/formats/provenance.hpp"

#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/formats/ctc_tracks.hpp"
#include "core/methods/measuring/track_score.hpp"

namespace cellreel::cli {

namespace {

int firstFrameOf(const Source& source) {
  const std::string& provenance = source.info().provenance;
  return factsIn(provenance) ? parseJson(provenance).value("first_frame", 0) : 0;
}

Source wholeOf(const Path& path, SlicesAs slicesAs) {
  return Source(openMovie(path.string(), {.slicesAs = slicesAs})).with({{}, Selection::volume});
}

}  // namespace

void showScore(const std::string& resultLocation, const std::string& truthLocation, bool json) {
  const Path resultPath = trackedFolderOf(resultLocation);
  const Path truthPath = trackedFolderOf(truthLocation);
  const auto foundParents = readParents(resultPath);
  const auto trueParents = readParents(truthPath);
  Source result = wholeOf(resultPath, SlicesAs::Unstated);
  Source truth = wholeOf(truthPath, SlicesAs::Unstated);
  // A plain stack may be either, and is what the other one is.
  const auto asTheOther = [](Source& own, const Path& path, const Source& other) {
    if (!own.isVolume() && other.frameCount() == 1 && own.frameCount() == other.size().depth)
      own = wholeOf(path, SlicesAs::Depth);
  };
  asTheOther(truth, truthPath, result);
  asTheOther(result, resultPath, truth);
  // A part of a movie lines up with the whole by the frame at which it starts.
  const int ahead = result.frameCount() == truth.frameCount() ? 0 : firstFrameOf(result) - firstFrameOf(truth);
  Score score;
  int frames = 0;
  std::vector<Matching> matchings;
  for (int frame = greater(0, -ahead); frame < lesser(result.frameCount(), truth.frameCount() - ahead); ++frame) {
    if (!result.has(frame) || !truth.has(frame + ahead)) continue;
    Matching matching = score.add(result.read(frame), truth.read(frame + ahead));
    if (trueParents) matchings.push_back(std::move(matching));
    ++frames;
  }
  if (frames == 0) throw InputError("The result and the truth share no frame.");
  if (frames < greater(result.frameCount(), truth.frameCount()))
    printNotices({fmt::format("The result has {} frames and the truth {}; the {} that both hold are compared.",
                              result.frameCount(), truth.frameCount(), frames)});
  Json facts{{"f1", score.f1()},          {"seg", score.seg()},
             {"matches", score.matches},  {"found", score.foundObjects},
             {"true", score.trueObjects}, {"frames", frames}};
  std::string text = fmt::format("F1 {:.3f}\nSEG {:.3f}\n{} of {} found objects match one of {} true ones\n",
                                 score.f1(), score.seg(), score.matches, score.foundObjects, score.trueObjects);
  if (trueParents) {
    if (!foundParents) printNotices({"The result has no res_track.txt, so it has no divisions. Write it with --ctc."});
    const TrackScore tracks(matchings, foundParents.value_or(TrackScore::Parents()), *trueParents);
    facts.update({{"tra", tracks.tra},
                  {"division_f1", tracks.divisionF1()},
                  {"matched_divisions", tracks.matchedDivisions},
                  {"found_divisions", tracks.foundDivisions},
                  {"true_divisions", tracks.trueDivisions}});
    text +=
        fmt::format("TRA {:.4f}\nDivision F1 {:.3f}\n{} of {} found divisions match one of {} true ones\n", tracks.tra,
                    tracks.divisionF1(), tracks.matchedDivisions, tracks.foundDivisions, tracks.trueDivisions);
  }
  fmt::print("{}", json ? jsonText(facts) + "\n" : text);
}

}  // namespace cellreel::cli
