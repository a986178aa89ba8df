#include "core/methods/learning/trust.hpp"

#include "core/methods/learning/size_trial.hpp"

namespace cellreel {

void Trust::add(Worker& worker, const Frame& weights, const CellPicture& picture, double diameter,
                std::size_t pictureCount) {
  // Several small parts tell as much as one large one.
  const double workingSide = 640 / std::sqrt(pictureCount);
  constexpr double smaller = 1.4;
  const Point middle =
      busiestPlace(worker, picture.cells, workingSide / workingScaleFor(diameter, picture.cells.size()));
  const SizeTrial own(worker, weights, picture, diameter, middle, workingSide, false);
  if (own.found.cells.empty()) return;
  const Agreement both(worker, own, {worker, weights, picture, smaller * diameter, middle, workingSide / 1.2, true});
  compared_ += both.cells;
  agreementSum_ += both.cells * both.quality();
}

bool Trust::isPoor() const {
  constexpr double fewestCells = 3;
  constexpr double leastAgreement = 0.7;
  return compared_ >= 2 * fewestCells && agreementSum_ < leastAgreement * compared_;
}

}  // namespace cellreel
