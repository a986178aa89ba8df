#include "core/methods/measuring/score.hpp"
#include "core/formats/provenance.hpp"

#include <fmt/format.h>

#include "app/cli/commands.hpp"

namespace cellreel::cli {

namespace {

int firstFrameOf(const Source& source) {
  const std::string& provenance = source.info().provenance;
  return factsIn(provenance) ? parseJson(provenance).value("first_frame", 0) : 0;
}

}  // namespace

void showScore(const std::string& resultLocation, const std::string& truthLocation, bool json) {
  const Source result(openMovie(resultLocation));
  const Source truth(openMovie(truthLocation));
  // A part of a movie lines up with the whole by the frame at which it starts.
  const int ahead = result.frameCount() == truth.frameCount() ? 0 : firstFrameOf(result) - firstFrameOf(truth);
  Score score;
  int frames = 0;
  for (int frame = greater(0, -ahead); frame < lesser(result.frameCount(), truth.frameCount() - ahead); ++frame) {
    if (!result.has(frame) || !truth.has(frame + ahead)) continue;
    score.add(result.read(frame), truth.read(frame + ahead));
    ++frames;
  }
  if (frames == 0) throw InputError("The result and the truth share no frame.");
  if (frames < greater(result.frameCount(), truth.frameCount()))
    printNotices({fmt::format("The result has {} frames and the truth {}; the {} that both hold are compared.",
                              result.frameCount(), truth.frameCount(), frames)});
  const Json facts{{"f1", score.f1()},          {"seg", score.seg()},
                   {"matches", score.matches},  {"found", score.foundObjects},
                   {"true", score.trueObjects}, {"frames", frames}};
  if (json)
    fmt::print("{}\n", jsonText(facts));
  else
    fmt::print("F1 {:.3f}\nSEG {:.3f}\n{} of {} found objects match one of {} true ones\n", score.f1(), score.seg(),
               score.matches, score.foundObjects, score.trueObjects);
}

}  // namespace cellreel::cli
