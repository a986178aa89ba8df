#pragma once

#include <CLI/CLI.hpp>

namespace cellreel::cli {

struct CellposeArguments {
  std::string python;
  std::vector<std::string> trust;
  bool forget = false;
};

CLI::App* addCellposeCommand(CLI::App& app, CellposeArguments& arguments);
/// Changes the user's settings, and prints them.
void setUpCellpose(const CellposeArguments& arguments);

}  // namespace cellreel::cli
