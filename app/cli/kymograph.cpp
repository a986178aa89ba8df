#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/jobs/probe/line_profile.hpp"
#include "core/jobs/probe/still_image.hpp"
#include "core/methods/markup/cell_edits.hpp"

namespace cellreel::cli {

void drawKymograph(Engines& engines, const KymographArguments& arguments) {
  MovieArguments movie = arguments.movie;
  const Recipe recipe = RecipeChoice{arguments.recipe}.load(unfoldProject(movie));
  const Source source = openSource(movie, recipe.selection);
  if (source.isVolume()) throw InputError("A kymograph needs one slice or a projection. Choose it with --z.");
  const Size size = source.size();
  for (const Point point : arguments.line.points)
    if (point.length() > 2 * maxFrameSide || !pixelAt(point, size))
      throw InputError(fmt::format("The line's point {},{} lies outside the frame, whose pixels are 0,0 to {},{}.",
                                   point.x, point.y, size.width - 1, size.height - 1));
  if (extensionOf(arguments.out) != ".csv") requireStillName(arguments.out, source.info());
  if (!arguments.overwrite && isThere(arguments.out)) failAsExisting(arguments.out);

  TerminalProgress progress;
  Size drawn;
  const BackendChoice backend = recipe.converts() ? BackendChoice::Cpu : arguments.backend;
  const bool fellBack = runOrFallBack(engines, backend, recipe, size, [&](Engine& engine) {
    Lane lane = Lane::inBackground(engine, progress.stopToken());
    RawFrames frames(lane, source, recipe, [&](const std::string& task, double share) { progress.show(task, share); });
    const Kymograph kymograph(frames, arguments.line, source.channel(),
                              arguments.frames.value_or(FrameRange{0, source.frameCount() - 1}));
    kymograph.save(arguments.out, source.info(), arguments.overwrite);
    drawn = kymograph.image.size();
  });
  progress.erase();
  if (fellBack) printNotices({fellBackNotice});
  printNotices(source.notices());
  fmt::print(stderr, "{} frames of {} pixels along the line, written to {}.\n", drawn.height, drawn.width,
             inQuotes(arguments.out));
}

}  // namespace cellreel::cli
