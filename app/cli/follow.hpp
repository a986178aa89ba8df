#pragma once

#include "app/cli/commands.hpp"

namespace cellreel::cli {

/// Reports each frame of a recording as it comes, and returns once that has been quiet for `arguments.followS`.
/// `onFirstFrames` may throw, so that a mistake shows while there is time to mend it.
void followOnTheTerminal(Engines& engines, const RunArguments& arguments, const Recipe& recipe,
                         const std::function<void(const Source&)>& onFirstFrames);

}  // namespace cellreel::cli
