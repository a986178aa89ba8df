#include "core/compute/ops/logic_ops.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

std::optional<op::Arithmetic::Operation> arithmeticOf(const Arguments& given) {
  using enum op::Arithmetic::Operation;
  const std::map<std::string, op::Arithmetic::Operation> byName{
      {"add", Add}, {"subtract", Subtract}, {"multiply", Multiply}, {"divide", Divide}, {"min", Min}, {"max", Max}};
  const auto found = byName.find(given.text("operation"));
  return found == byName.end() ? std::nullopt : std::optional(found->second);
}

Frame combineInputs(const StageRun& run) {
  const Frame& input = run.input();
  const Frame& other = run.named.at("with");
  if (const auto operation = arithmeticOf(run.arguments)) return run(op::Arithmetic{input, other, *operation});
  if (!run.arguments.is("operation", "or"))
    return run(op::KeepWhere{input, other, run.arguments.is("operation", "and")});
  if (input.kind() == Kind::Labels) return run(op::Unite{input, other});
  return run(op::Convert{run(op::Arithmetic{input, other, op::Arithmetic::Operation::Max}), PixelType::U8});
}

std::string objectToKinds(const Arguments& given, const PortKinds& kinds) {
  const bool arithmetic = arithmeticOf(given).has_value();
  for (const auto& [port, kind] : kinds)
    if ((kind == Kind::Grey) != arithmetic)
      return fmt::format("The operation {} needs {}, but its '{}' gives {}.", given.text("operation"),
                         arithmetic ? "grey frames" : "masks or labels", port, nameOf(kind));
  if (given.is("operation", "or") && kinds.at(inputPort) == Kind::Labels && kinds.contains("with") &&
      kinds.at("with") == Kind::Mask)
    return "A mask has no numbers to add to labels. Label it first, or make it the input.";
  return {};
}

}  // namespace

std::vector<StageType> combiningStages() {
  return {
      {.name = "combine",
       .title = "Combine",
       .family = "Branches",
       .help =
           "Joins two results: arithmetic on grey frames, or logic on masks and labels, as in cells without nuclei.",
       .definition =
           "Pixel by pixel, with the input on the left. A quotient is 0 where the divisor is. Logic keeps the "
           "input's kind and numbers, and `or` fills its background from the other stage.",
       .accepts = {Kind::Grey, Kind::Mask, Kind::Labels},
       .output = PixelType::F32,
       .parameters = {Parameter::stage("with", std::string(sourceId), {Kind::Grey, Kind::Mask, Kind::Labels},
                                       "The other stage.")
                          .called("second picture"),
                      Parameter::choice("operation",
                                        {"add", "subtract", "multiply", "divide", "min", "max", "and", "or", "without"},
                                        "The last three are for masks and labels.")},
       .run = combineInputs,
       .ports = {.keepsKind = true, .objection = objectToKinds},
       .volumes = {OnVolumes::Whole, onePixel}}};
}

}  // namespace cellreel::stages
