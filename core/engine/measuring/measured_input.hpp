#pragma once

#include "core/engine/measuring/measurer.hpp"

namespace cellreel {

/// Makes the table that a stage with `Ports::columns` is given, from further nodes that the stage reads.
class MeasuredInput {
 public:
  /// For the stage that comes after those of `plan`. Throws if the table of its input has no such column.
  MeasuredInput(Lane& lane, const Plan& plan, int input, std::vector<std::string> columns);

  /// False without columns, and while a pass that they need has not ended.
  bool ready() const { return tracks_ != nullptr; }
  /// Stands for all that the values depend on, besides the nodes.
  Key key() const { return key_; }
  std::map<std::string, int> nodesByPort() const;
  Table tableFor(const StageRun& run) const;

 private:
  std::vector<std::string> columns_;
  Measurer measurer_;
  std::shared_ptr<const Table> tracks_;
  std::map<int, std::string> ports_;
  Key key_{};
};

}  // namespace cellreel
