#include "app/cli/cellpose.hpp"

#include <fmt/format.h>

#include "app/cli/terminal.hpp"
#include "core/base/json.hpp"
#include "core/methods/outside/cellpose.hpp"
#include "core/methods/outside/cellpose_settings.hpp"

namespace cellreel::cli {

CLI::App* addCellposeCommand(CLI::App& app, CellposeArguments& arguments) {
  CLI::App* command = app.add_subcommand("cellpose", "Choose or check your Cellpose, and trust its model files");
  command->add_option("--python", arguments.python, "The environment that has Cellpose: its folder, or its Python")
      ->type_name("PATH");
  command->add_option("--trust", arguments.trust, "Let these model files be loaded, although they can hold code")
      ->type_name("MODEL");
  command->add_flag("--forget", arguments.forget, "Withdraw the trust in all earlier model files");
  return command;
}

void setUpCellpose(const CellposeArguments& arguments) {
  const TerminalProgress terminal;
  if (arguments.forget) CellposeSettings{CellposeSettings::load().python, {}}.save();
  Json version;
  if (!arguments.python.empty())
    version = chooseCellpose(arguments.python, terminal.stopToken());
  else if (arguments.trust.empty() && !arguments.forget)
    version = cellposeVersion(terminal.stopToken());
  for (const std::string& file : arguments.trust)
    trustCellposeModel(digestOfCellposeModel(file, terminal.stopToken()), file);

  const CellposeSettings settings = CellposeSettings::load();
  const Path inUse = cellposePython();
  if (!arguments.python.empty() && inUse != settings.python)
    printNotices({fmt::format("While {} is set, {} is used instead.", cellposeVariable, inQuotes(inUse))});
  Json shown{{"python", (arguments.python.empty() ? inUse : settings.python).string()}};
  if (!version.is_null()) shown["version"] = version;
  shown["trusted"] = settings.trusted;
  fmt::print("{}\n", jsonText(shown));
}

}  // namespace cellreel::cli
