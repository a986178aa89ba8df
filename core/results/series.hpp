#pragma once

#include "core/base/table.hpp"
#include "core/engine/plan.hpp"

namespace cellreel {

/// The column `frame`, and one for each series that the stages found, named "ID.SERIES".
Table seriesOf(const std::vector<std::shared_ptr<const BoundStage>>& stages, int firstFrame, int lastFrame);

}  // namespace cellreel
