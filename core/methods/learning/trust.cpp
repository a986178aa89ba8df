#include "core/methods/learning/trust.hpp"

#include "core/methods/learning/size_trial.hpp"

namespace cellreel {

void Trust::add(Worker& worker, const Frame& weights, const CellPicture& picture, double diameter,
                std::size_t pictureCount) {
  // Several small parts tell as much as one large one.
  const double workingSide = 640 / std::sqrt(pictureCount);
  const auto hasCells = [](const SizeEstimate& found) { return found.count > 0; };
  const Agreement both = CheckedTrial(worker, weights, picture, diameter, workingSide, hasCells).agreement;
  compared_ += both.cells;
  agreementSum_ += both.cells * both.quality();
}

bool Trust::isPoor() const {
  constexpr double fewestCells = 3;
  constexpr double leastAgreement = 0.7;
  return compared_ >= 2 * fewestCells && agreementSum_ < leastAgreement * compared_;
}

}  // namespace cellreel
