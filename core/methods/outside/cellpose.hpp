#pragma once

#include <stop_token>
#include <vector>

#include "core/base/files.hpp"
#include "core/compute/frame.hpp"

// The user's own Cellpose, in a process of its own. See resources/scripts/cellpose_server.py for the other side.
namespace cellreel {

/// A model that has loaded. The processes of the last few stay alive, since a start takes seconds.
class CellposeModel {
 public:
  /// Throws unless the user trusts the file's content.
  static CellposeModel inFile(const Path& file, const std::stop_token& stop);
  /// "default", one of Cellpose's own, or one that is registered there. A name never stands for a path.
  static CellposeModel named(const std::string& name, const std::stop_token& stop);

  /// Cellpose's version, and the model's name and checksum.
  const std::string& identity() const { return identity_; }

  /// From one or two planes of floats, all in host memory. A diameter of 0 leaves the scale to the model.
  /// Threads take turns.
  void segment(const std::vector<Frame>& planes, double diameterPx, const Frame& labels,
               const std::stop_token& stop) const;

 private:
  CellposeModel(Path file, std::string name, const std::stop_token& stop);

  Path python_;
  Path file_;
  std::string name_;
  std::string stamp_;
  std::string identity_;
};

/// Of the installation in use. Throws unless it works.
std::string cellposeVersion(const std::stop_token& stop);
/// Tries a Python or an environment's folder, and keeps it in the user's settings if it works. Returns its version.
std::string chooseCellpose(const Path& installation, const std::stop_token& stop);

/// Its SHA-256. Nothing is loaded from it.
std::string digestOfCellposeModel(const Path& file, const std::stop_token& stop);
/// Only the user's explicit consent may lead here.
void trustCellposeModel(const std::string& digest, const Path& file);

}  // namespace cellreel
