#include "core/measure/score.hpp"

#include <fmt/format.h>

#include "app/cli/commands.hpp"

namespace cellreel::cli {

void showScore(const std::string& resultLocation, const std::string& truthLocation, bool json) {
  const Source result(openMovie(resultLocation));
  const Source truth(openMovie(truthLocation));
  const int frames = lesser(result.frameCount(), truth.frameCount());
  if (result.frameCount() != truth.frameCount())
    printNotices({fmt::format("The result has {} frames and the truth {}; the first {} of each are compared.",
                              result.frameCount(), truth.frameCount(), frames)});
  Score score;
  for (int frame = 0; frame < frames; ++frame) score.add(result.read(frame), truth.read(frame));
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
