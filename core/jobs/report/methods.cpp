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
  return text;
}

/// How the measures that the report has were taken.
Words measureSentences(const Study& study) {
  const auto any = [&](const std::function<bool(const Measure&)>& holds) {
    return std::ranges::any_of(study.measures, holds);
  };
  const auto has = [&](const Column& column) {
    return any([&](const Measure& measure) { return measure.column.name == column.name; });
  };
  const auto hasRate = [&](int timePower) {
    return std::ranges::any_of(study.results.columns.rates,
                               [&](const Column& rate) { return rate.unit.timePower == timePower && has(rate); });
  };
  const TrackMeasures tracks(study.digested);
  Words sentences;
  const auto say = [&](bool holds, const std::string& sentence) {
    if (holds) sentences.push_back(sentence);
  };
  say(any([](const Measure& measure) { return measure.column.unit.sign == ColumnUnit::grey().sign; }),
      "Intensities were measured in the unfiltered pixels.");
  say(std::ranges::any_of(study.digested.columns, has),
      "Cells were averaged within each field, without those that its edge cuts.");
  say(has("dff"), "ΔF/F is each cell's change over its resting level, and peaks are found by their prominence in it.");
  say(has(tracks.speed),
      "Speed is a track's length over its duration, for tracks of three frames or more, less the error of a place as "
      "the covariance of steps shows it. Tracks count by their duration.");
  say(has(tracks.exponent),
      "Mean squared displacement was pooled over all pairs of points of each field, binned by the time between them, "
      "and its exponent is its slope on logarithmic axes.");
  say(has(tracks.persistence),
      "The persistence time comes from an exponential fitted to the direction autocorrelation.");
  say(has(tracks.forward),
      fmt::format("The forward migration index is the displacement toward {:g}° over the track's length.",
                  study.choices.directionDeg));
  say(has(tracks.survival),
      "Survival is the Kaplan-Meier estimate in each field, in which cells that divide, leave or are lost are "
      "censored.");
  say(has(tracks.cycle), "Cycle lengths come from cells whose birth and division were both seen.");
  say(hasRate(1),
      "Doubling times come from a line through the logarithms of each field's counts. Unless frames were chosen for "
      "the fit, a slow start and a plateau were cut off automatically.");
  say(hasRate(-1), "Closing rates come from a line through the frames with an open wound.");
  say(any(&Measure::normalised), study.choices.normalisation == Normalisation::Start
                                     ? "Time courses were divided by each field's first value."
                                     : "Values were divided by the control's mean at the same time.");
  return sentences;
}

bool hasSpoiltFrames(const Study& study) {
  for (const Table& frames : study.results.frames)
    for (std::size_t row = 0; row < frames.rowCount(); ++row)
      if (isSpoilt(frames, row)) return true;
  return false;
}

Words statisticsSentences(const Study& study, const Report& report) {
  const Design& design = study.design;
  Words controls;
  Words positives;
  bool severalFields = false;
  for (const Design::Group& group : design.groups) {
    if (design.isControl(group)) controls.push_back(group.title());
    if (group.isPositive) positives.push_back(group.title());
    for (const Replicate& replicate : group.replicates) severalFields = severalFields || replicate.sites.size() > 1;
  }
  Words sentences{fmt::format("{}n counts {} ({} for each condition).",
                              severalFields ? "Fields were averaged within each replicate, and " : "The number ",
                              design.replicateWord, countText(design.counts()))};
  if (!design.factors.empty())
    sentences.push_back(fmt::format("Conditions were split by {}.", joined(design.factors, " and ")));
  if (hasSpoiltFrames(study))
    sentences.emplace_back("Blank, blurred and flashing frames were left out of time courses.");
  if (report.computed.intervals)
    sentences.emplace_back("Means have 95% confidence intervals from Student's t where n is 2 or more.");
  if (report.computed.tests)
    sentences.push_back(
        fmt::format("Conditions were compared with {} by {}{}.",
                    controls.size() == 1 ? controls.front() : "their own control (" + joined(controls, "; ") + ")",
                    study.choices.paired ? "a two-sided paired t-test" : "Welch's two-sided t-test",
                    report.computed.corrections ? ", with Holm's correction within each measure" : ""));
  if (!report.twoWay.rows.empty())
    sentences.emplace_back(
        "The two-way ANOVA has sums of squares of type II, and takes the replicates as independent.");
  if (report.computed.zPrimes)
    sentences.push_back(fmt::format("Z′ was taken between the control and {}.", joined(positives, "; ")));
  if (report.computed.curves)
    sentences.emplace_back(
        "Four-parameter logistic curves were fitted to the replicates by least squares, and the interval of each EC50 "
        "comes from the standard error of its logarithm.");
  return sentences;
}

}  // namespace

std::string methodsOf(const Study& study, const Report& report, const std::optional<SiteRecord>& record) {
  return joined(Words{record ? analysisText(*record)
                             : "Cells were measured with Cellreel; the tables do not say by which recipe."} +
                    measureSentences(study) + statisticsSentences(study, report) +
                    Words{"The statistics and figures were made with Cellreel " CELLREEL_VERSION "."},
                " ");
}

}  // namespace cellreel
