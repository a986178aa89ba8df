#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/jobs/report/make_report.hpp"

namespace cellreel {
namespace {

std::string stagesText(const Recipe& recipe) {
  Words stages;
  for (const Stage& stage : recipe.stages) {
    Words values;
    for (const Parameter& parameter : stage.type->parameters)
      if (const Value& value = stage.arguments.values.at(parameter.name);
          parameter.appliesTo(stage.arguments) && value != parameter.fallback) {
        const std::string text =
            parameter.type == ParameterType::File ? Path(textOf(value)).filename().string() : textOf(value);
        values.emplace_back(trimmed(replaced(parameter.name, "_", " ") + " " + text + " " +
                                    (std::holds_alternative<double>(value) ? nameOf(parameter.unit) : "")));
      }
    if (stage.enabled)
      stages.push_back(lowerCase(stage.type->title) + (values.empty() ? "" : " (" + joined(values) + ")"));
  }
  return joined(stages, "; ");
}

std::string analysisText(const SiteRecord& record) {
  const Recipe& recipe = record.project.recipe;
  std::string text =
      fmt::format("Movies were analysed with {}{}: {}. Other parameters had their defaults.", record.program,
                  recipe.name.empty() ? "" : ", starting from its recipe " + recipe.name, stagesText(recipe));
  if (!record.models.empty()) text += fmt::format(" The model was {}.", joined(record.models));
  return text + " Intensities were measured in the unfiltered pixels.";
}

std::string statisticsText(const Study& study, const Report& report) {
  const Design& design = *study.design;
  std::string text = fmt::format(
      "Cells were averaged within each field, and fields within each replicate; n counts {} ({} for each condition). "
      "Blank, blurred and "
      "flashing frames were left out of time courses. Means have 95% confidence intervals from Student's t where n is "
      "2 or more.",
      design.replicateWord, countText(design.counts()));
  if (study.choices.normalisation == Normalisation::Start)
    text += " Time courses were divided by each field's first value.";
  if (study.choices.normalisation == Normalisation::Control)
    text += " Values were divided by the control's mean at the same time.";
  if (design.control && design.groups.size() > 1)
    text += fmt::format(
        " Conditions were compared with {} by Welch's two-sided t-test, with Holm's correction within each measure.",
        design.groups[*design.control].title());
  if (design.control && design.positive)
    text += fmt::format(" Z′ was taken between that and {}.", design.groups[*design.positive].title());
  if (!report.doseResponses.rows.empty())
    text +=
        " Four-parameter logistic curves were fitted to the replicates by least squares, and the interval of each EC50 "
        "comes from the standard error of its logarithm.";
  return text;
}

}  // namespace

std::string methodsOf(const Study& study, const Report& report, const std::optional<SiteRecord>& record) {
  Words parts{record ? analysisText(*record)
                     : "Cells were measured with Cellreel; the tables do not say by which recipe."};
  if (std::ranges::any_of(study.digests, [](const SiteDigest& digest) { return !digest.turns.times.empty(); }))
    parts.push_back(fmt::format(
        "Speed is a track's length over its duration, for tracks of three frames or more. Mean squared displacement "
        "and direction "
        "autocorrelation were pooled over all pairs of points of each field, binned by the time between them. The "
        "exponent is the slope of the first on "
        "logarithmic axes, and the persistence time comes from an exponential fitted to the second. The forward "
        "migration index is the displacement "
        "toward {:g}° over the track's length. Cycle lengths come from cells whose birth and division were both seen.",
        study.choices.directionDeg));
  const auto reports = [&](const char* part) {
    return std::ranges::any_of(study.measures,
                               [&](const Measure& measure) { return measure.name.find(part) != std::string::npos; });
  };
  if (reports("doubling_time"))
    parts.emplace_back(
        "Doubling times come from a line through the logarithms of each field's counts. Unless frames were chosen for "
        "the fit, a slow start and a plateau were cut off automatically.");
  if (reports("_closed_per_"))
    parts.emplace_back("Closing rates come from a line through the frames with an open wound.");
  parts.push_back(statisticsText(study, report));
  parts.emplace_back("The statistics and figures were made with Cellreel " CELLREEL_VERSION ".");
  return joined(parts, " ");
}

}  // namespace cellreel
